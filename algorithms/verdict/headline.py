"""The verdict on a cohort, its one headline grouping, and how sure each class's place is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, z_scores
from classlens.algorithms.phrases import Aspect
from classlens.algorithms.verdict.differences import Contrast, Differences, find_differences
from classlens.algorithms.verdict.groups import (
    Space,
    cut_labels,
    find_bands,
    find_groups,
    ward_trees,
)
from classlens.algorithms.verdict.traits import (
    LEAN,
    MEAN,
    SPLIT,
    SPREAD,
    real_traits,
    resampled_traits,
    shuffled_traits,
)

SHUFFLES = 999
RESAMPLES = 500
SCATTERS = 999
#: Traits come in units of their noise. These bring each near its effect on the marks themselves.
_WEIGHTS = {MEAN: 1.0, SPREAD: 0.7, LEAN: 0.4, SPLIT: 0.4}
#: Readers take bands for levels, so another trait must vary this many times more to lead them.
_LEAD_OVER_MEANS = 4


@dataclass(frozen=True)
class Headline:
    verdict: Literal["alike", "continuum", "groups"]
    #: Group 0 is the strongest.
    labels: Ints
    #: (classes, groups): the share of resamples in which a class is nearest to each group.
    nearness: Floats
    p_differ: float
    p_groups: float | None
    differ_in: tuple[Aspect, ...]
    #: (classes - 1, 3): two nodes, numbered as in SciPy, and a height. Empty when alike.
    tree: Floats


def judge_classes(
    marks: Floats,
    sizes: Ints,
    rng: np.random.Generator,
    groups: int | None = None,
    averages: Floats | None = None,
) -> Headline:
    """Say whether classes are alike, on a continuum or in groups.

    `marks` is (students, subjects), class after class, higher is stronger, NaN where missing.
    `groups` fixes the number of groups or bands, but only when the classes differ.
    Groups are numbered by their classes' `averages`, or else by their standardised marks.
    """
    scores = z_scores(marks)
    real = real_traits(scores, sizes)
    differences = find_differences(
        real,
        shuffled_traits(scores, sizes, SHUFFLES, rng),
        partial(resampled_traits, scores, sizes, RESAMPLES, rng),
    )
    if not differences.contrasts:
        one_group, sure = np.zeros(len(sizes), np.intp), np.ones((len(sizes), 1))
        return Headline("alike", one_group, sure, differences.p, None, (), np.empty((0, 3)))

    weights = real.counts[0].mean(axis=1)
    space = _space(differences, differences.contrasts, weights)
    tree = ward_trees(space.points[None], weights)[0]
    p_groups, labels = find_groups(space, tree, SCATTERS, rng)
    grouped = labels is not None
    if labels is None:
        space = _main_line(differences, space)
        tree = ward_trees(space.points[None], weights)[0]
        labels = find_bands(space, tree)
    if groups is not None:
        labels = cut_labels(space, tree, min(groups, len(sizes)))
    if averages is None:
        averages = real.values[0, MEAN].mean(axis=1)
    labels = _strongest_first(labels, averages, weights)
    tree[:, 2] = np.sqrt(tree[:, 2] / tree[:, 2].sum())
    return Headline(
        verdict="groups" if grouped else "continuum",
        labels=labels,
        nearness=_nearness(space, labels),
        p_differ=differences.p,
        p_groups=p_groups,
        differ_in=tuple(dict.fromkeys(contrast.aspect for contrast in differences.contrasts)),
        tree=tree,
    )


def _space(differences: Differences, contrasts: Sequence[Contrast], weights: Floats) -> Space:
    """The principal axes of those contrasts that stand above sampling noise, and at least one."""
    (points,), errors = (
        np.concatenate([_WEIGHTS[one.trait] * one.of(values) for one in contrasts], axis=2)
        for values in (differences.values, differences.errors)
    )
    points = points - weights @ points / weights.sum()
    _, lengths, axes = np.linalg.svd(points * np.sqrt(weights)[:, None], full_matrices=False)
    errors = np.tensordot(errors, axes.T, axes=1)
    noise = weights @ (errors * errors).mean(axis=0)
    # Noise alone stretches its longest axis by this much (the Marchenko-Pastur edge).
    stretch = (1 + np.sqrt(points.shape[1] / (len(points) - 1))) ** 2
    real = lengths**2 > stretch * noise + 1e-9
    real[0] |= not real.any()
    return Space(points @ axes[real].T, errors[:, :, real], weights)


def _main_line(differences: Differences, space: Space) -> Space:
    """Bands follow one trait, so that each can be put in words: stronger, or more spread out."""
    traits, weights = sorted({contrast.trait for contrast in differences.contrasts}), space.weights
    if len(traits) > 1:
        spaces, variances = [], []
        for trait in traits:
            contrasts = [contrast for contrast in differences.contrasts if contrast.trait == trait]
            spaces.append(_space(differences, contrasts, weights))
            variance = weights @ spaces[-1].points[:, 0] ** 2
            variances.append(variance * _LEAD_OVER_MEANS if trait == MEAN else variance)
        space = spaces[np.argmax(variances)]
    return Space(space.points[:, :1], space.errors[:, :, :1], weights)


def _strongest_first(labels: Ints, levels: Floats, weights: Floats) -> Ints:
    group_levels = np.bincount(labels, levels * weights) / np.bincount(labels, weights)
    return np.argsort(np.argsort(-group_levels, kind="stable"))[labels]


def _nearness(space: Space, labels: Ints) -> Floats:
    points = space.points + space.errors
    members = space.members(labels)
    totals, sums = members.sum(axis=1), members @ points
    distances = np.stack(
        [
            ((points - sums[:, [group]] / total) ** 2).sum(axis=2)
            for group, total in enumerate(totals)
        ]
    )
    # A class would otherwise pull its own group's centre along. Alone, it keeps its real place.
    others = (totals[labels] - space.weights)[:, None]
    without = (sums[:, labels] - points * space.weights[:, None]) / np.maximum(others, 1e-9)
    own = np.where(others > 1e-9, without, space.points)
    distances[labels, :, np.arange(len(labels))] = ((points - own) ** 2).sum(axis=2).T
    nearest = distances.argmin(axis=0)
    return np.stack([(nearest == group).mean(axis=0) for group in range(len(totals))], axis=1)
