"""Runs one clustering method on a cohort, and sets the methods' results side by side."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np

from classlens.algorithms import adjusted_rand
from classlens.algorithms.classes import Classes
from classlens.algorithms.clustering.trees import Tree
from classlens.algorithms.density.fit import Densities
from classlens.algorithms.indices import f_by_variable
from classlens.algorithms.phrases import Skipped
from classlens.algorithms.registry import view
from classlens.algorithms.run import run_method
from classlens.configs.methods import MethodChoice
from classlens.reports.results import Analysis
from classlens.reports.saved.methods import Evidence, Merge, MethodResult
from classlens.tasks.analysis.settings import AnalysisSettings

_DIGITS = 5


def apply_method(
    choice: MethodChoice, classes: Classes, densities: Densities | None, settings: AnalysisSettings
) -> MethodResult:
    groups, seed = settings.groups, settings.seed
    try:
        found = run_method(choice.name, choice.options, classes, groups, seed, densities)
    except Skipped as skipped:
        return without_groups(choice, "skipped", skipped.reason)
    return MethodResult(
        method=choice.name,
        status="ok",
        options=choice.options,
        sees=found.sees,
        labels=found.labels.tolist(),
        evidence=Evidence(
            rule=found.rule, scores=[(k, round(score, _DIGITS)) for k, score in found.scores]
        ),
        tree=_merges(found.tree) if found.tree else (),
        memberships=() if found.memberships is None else found.memberships.round(3).tolist(),
        indices={name: round(value, _DIGITS) for name, value in found.indices.items()},
        remarks=found.remarks,
    )


def with_methods(analysis: Analysis, methods: Mapping[str, MethodResult]) -> Analysis:
    """Adds the methods' results, with their F and their agreement with the headline and others."""
    labels = {name: method.labels for name, method in methods.items() if method.status == "ok"}
    headline, subjects = tuple(result.group for result in analysis.classes), analysis.subjects
    means = np.array(
        [[one.means.get(name, np.nan) for name in subjects] for one in analysis.classes]
    )

    # Many methods find the same groups, so both are worked out once for each grouping.
    @cache
    def agreement(one: tuple[int | str, ...], other: tuple[int, ...]) -> float:
        return round(adjusted_rand(one, other), 3)

    @cache
    def subject_f(groups: tuple[int, ...]) -> dict[str, float]:
        values = zip(subjects, f_by_variable(means, np.array(groups)).tolist(), strict=True)
        return {subject: round(f, _DIGITS) for subject, f in values if math.isfinite(f)}

    compared = {
        name: methods[name].model_copy(
            update={
                "subject_f": subject_f(own),
                "agreement": agreement(headline, own),
                "agreement_with": {
                    other: agreement(*sorted([own, theirs]))
                    for other, theirs in labels.items()
                    if other != name
                },
            }
        )
        for name, own in labels.items()
    }
    return analysis.model_copy(update={"methods": {**methods, **compared}})


def without_groups(choice: MethodChoice, status: str, reason: str) -> MethodResult:
    return MethodResult(
        method=choice.name,
        status=status,
        reason=reason,
        options=choice.options,
        sees=view(choice.name, choice.options),
    )


def _merges(tree: Tree) -> list[Merge]:
    heights, chances, memberships = (
        [None] * len(tree.heights) if column is None else column.round(_DIGITS).tolist()
        for column in (tree.heights, tree.chance, tree.memberships)
    )
    return [
        Merge(left=left, right=right, height=height, chance=chance, memberships=pair)
        for (left, right), height, chance, pair in zip(
            tree.merges.tolist(), heights, chances, memberships, strict=True
        )
    ]
