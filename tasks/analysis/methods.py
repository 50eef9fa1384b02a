"""Runs one clustering method on a cohort, and sets the methods' results side by side."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from classlens.algorithms import adjusted_rand
from classlens.algorithms.classes import Classes
from classlens.algorithms.clustering.trees import Tree
from classlens.algorithms.phrases import Skipped
from classlens.algorithms.registry import view
from classlens.algorithms.run import Densities, run_method
from classlens.configs.methods import MethodChoice
from classlens.reports.results import Analysis
from classlens.reports.saved.methods import Evidence, Merge, MethodResult
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.settings import AnalysisSettings
from classlens.tasks.analysis.standardise import standardised

_DIGITS = 5


def classes_of(cohort: Cohort, settings: AnalysisSettings) -> Classes:
    """The cohort's core subjects, as the methods take them."""
    rows, sizes = cohort.core_rows
    shares = cohort.shares[rows, : cohort.core]
    core = cohort.subjects[: cohort.core]
    counts = np.zeros((len(sizes), len(core), 1 + max(len(s.band_edges) for s in core)), np.intp)
    for at, subject in enumerate(core):
        own = subject.band_counts(cohort.scores[:, at], cohort.classes)
        counts[:, at, : own.shape[1]] = own
    attributes = tuple(member.attributes for member in cohort.members)
    return Classes(standardised(shares, settings.standardise), shares, sizes, counts, attributes)


def apply_method(
    choice: MethodChoice, classes: Classes, densities: Densities | None, settings: AnalysisSettings
) -> MethodResult:
    rng = np.random.default_rng(settings.seed)
    try:
        found = run_method(choice.name, choice.options, classes, settings.groups, rng, densities)
    except Skipped as skipped:
        return _without_groups(choice, "skipped", skipped.reason)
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


def failed_method(choice: MethodChoice, reason: str) -> MethodResult:
    return _without_groups(choice, "failed", reason)


def with_methods(analysis: Analysis, methods: Mapping[str, MethodResult]) -> Analysis:
    """Adds the methods' results, with how far each agrees with the headline and the others."""
    labels = {label: method.labels for label, method in methods.items() if method.status == "ok"}
    agreements: dict[str, dict[str, float]] = {label: {} for label in labels}
    for one, other in combinations(labels, 2):
        agreement = round(adjusted_rand(labels[one], labels[other]), 3)
        agreements[one][other] = agreements[other][one] = agreement
    headline = [entry.group for entry in analysis.classes]
    compared = {
        label: methods[label].model_copy(
            update={
                "agreement": round(adjusted_rand(headline, labels[label]), 3),
                "agreement_with": agreements[label],
            }
        )
        for label in labels
    }
    return analysis.model_copy(update={"methods": {**methods, **compared}})


def _without_groups(choice: MethodChoice, status: str, reason: str) -> MethodResult:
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
