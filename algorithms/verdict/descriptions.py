"""What sets each group apart, and which class stands far from all the others."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from classlens.algorithms.arrays import Flags, Floats, Ints
from classlens.algorithms.moments import Moments
from classlens.algorithms.phrases import Aspect

Level = Literal["higher", "middle", "lower"]
Spread = Literal["wider", "usual", "narrower"]

# A group stands out by at least this many student standard deviations and standard errors.
_NOTABLE, _CLEAR = 0.2, 2.5
_NOTABLE_SPREAD = 1.15
#: A level that holds more than this share of the students is the middle, by definition.
_MOST_STUDENTS = 0.75
# A class is apart when it is this many student standard deviations from the nearest class, and
# this many of the other classes' own standard deviations from their mean.
_APART_FROM_NEAREST, _APART_FROM_MEAN = 0.7, 3.5


@dataclass(frozen=True)
class GroupDescription:
    """Each trait holds for the group as a whole, and points the same way in each of its classes."""

    level: Level
    spread: Spread
    #: Subjects, by column, that stand out from the group's own general level.
    stronger_in: Ints
    weaker_in: Ints


def describe_groups(
    z: Moments, labels: Ints, differ_in: tuple[Aspect, ...]
) -> list[GroupDescription]:
    """`z` sums z-scores. Group 0 is the strongest."""
    groups = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    levels, no_subjects = _levels(z, groups), np.empty(0, np.intp)
    return [
        GroupDescription(
            level=level if "level" in differ_in else "middle",
            spread=_spread(z, classes) if "spread" in differ_in else "usual",
            stronger_in=_stands_out(z, classes, 1) if "profile" in differ_in else no_subjects,
            weaker_in=_stands_out(z, classes, -1) if "profile" in differ_in else no_subjects,
        )
        for level, classes in zip(levels, groups, strict=True)
    ]


def _levels(z: Moments, groups: list[Ints]) -> list[Level]:
    """Groups close in level get the same word."""
    class_leads, sizes = z.levels(), z.counts.max(axis=1)
    leads = np.array([z.pooled(classes).levels()[0] for classes in groups])
    students = np.array([sizes[classes].sum() for classes in groups])
    # A tier ends where a group is clearly below its first, however small each step down is.
    tiers, first = np.zeros(len(groups), np.intp), 0
    for group in range(1, len(groups)):
        clear = max(_NOTABLE, _CLEAR * np.sqrt(1 / students[first] + 1 / students[group]))
        if leads[first] - leads[group] > clear:
            tiers[group:] += 1
            first = group
    shares = np.bincount(tiers, students) / students.sum()
    levels: list[Level] = []
    for tier, classes in zip(tiers, groups, strict=True):
        is_minority = shares[tier] <= _MOST_STUDENTS
        if is_minority and tier == 0 and (class_leads[classes] > 0).all():
            levels.append("higher")
        elif is_minority and tier == tiers[-1] and (class_leads[classes] < 0).all():
            levels.append("lower")
        else:
            levels.append("middle")
    return levels


def _stands_out(z: Moments, classes: Ints, sign: int) -> Ints:
    """The subjects beyond the group's own level that way, and beyond the cohort's average too."""
    group = z.pooled(classes)
    notable = max(_NOTABLE, _CLEAR / np.sqrt(group.counts[group.counts > 0].mean()))
    leads = sign * z.means[classes]
    profiles = leads - sign * z.levels()[classes, None]
    in_every_class = ((leads > 0) & (profiles > 0) & (z.counts[classes] > 0)).all(axis=0)
    stands_out = sign * (group.means[0] - group.levels()[0]) > notable
    return np.flatnonzero(stands_out & in_every_class)


def _spread(z: Moments, classes: Ints) -> Spread:
    variances = np.where(z.counts > 0, z.squares / np.maximum(z.counts, 1), np.nan) + 1e-12
    # The median, so that one split class does not make all the others look close together.
    ratios = np.nanmean(variances / np.nanmedian(variances, axis=0), axis=1)[classes]
    sizes = z.counts[classes].max(axis=1)
    spread = np.log(np.average(ratios, weights=sizes)) / 2
    wide = max(np.log(_NOTABLE_SPREAD), _CLEAR / np.sqrt(2 * sizes.sum()))
    if spread > wide and (ratios > 1).all():
        return "wider"
    return "narrower" if spread < -wide and (ratios < 1).all() else "usual"


def find_apart(z: Moments, counted: Flags) -> dict[int, Literal["above", "below"]]:
    """The highest or lowest class, if it stands far from all the `counted` others."""
    student_sd = float(np.sqrt(z.squares.sum() / max((z.counts - (z.counts > 0)).sum(), 1)))
    levels: Floats = z.levels() / (student_sd + 1e-9)
    noise = 1 / np.sqrt(z.counts.max(axis=1))
    ends: dict[Literal["above", "below"], Floats] = {"above": levels, "below": -levels}
    apart: dict[int, Literal["above", "below"]] = {}
    for side, leads in ends.items():
        end = int(leads.argmax())
        others = leads[counted & (np.arange(len(leads)) != end)]
        if len(others) < 2:
            continue
        scatter = max(others.std(ddof=1), noise[end])
        is_far = leads[end] - others.mean() >= _APART_FROM_MEAN * scatter
        if is_far and leads[end] - others.max() >= _APART_FROM_NEAREST:
            apart[end] = side
    return apart
