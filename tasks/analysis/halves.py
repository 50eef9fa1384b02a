"""Classes and groups whose students fall into a strong and a weak half."""

from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.density.curves import mark_step
from classlens.algorithms.moments import class_moments
from classlens.algorithms.verdict.halves import find_split
from classlens.algorithms.verdict.headline import Headline
from classlens.reports.results import Halves
from classlens.tasks.analysis.cohorts import Cohort


@dataclass(frozen=True)
class CohortHalves:
    of_classes: dict[int, Halves]
    of_groups: dict[int, Halves]


def find_halves(cohort: Cohort, z: Floats, headline: Headline, fewest: int) -> CohortHalves:
    """`z` holds the z-scores of `cohort.core_marks`.

    No student is cut twice: a group's halves less its classes' could leave one student's marks.
    """
    levels, classes = np.nanmean(z, axis=1), cohort.classes[cohort.core_rows]
    step = mark_step(levels)
    # Skewed marks split the odd class by chance, so classes are cut one by one only where they
    # differ in spread or shape.
    by_class = bool({"spread", "shape"} & set(headline.differ_in))
    owners = classes if by_class else headline.labels[classes]
    by_owner = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])
    sides, cut = np.zeros(len(levels), np.intp), {}
    for owner, rows in enumerate(by_owner):
        if (split := find_split(levels[rows], fewest, step)) is not None:
            sides[rows] = levels[rows] > split
            if halves := _halves(cohort, rows, sides, fewest):
                cut[owner] = halves

    found = CohortHalves(cut, {}) if by_class else CohortHalves({}, cut)
    for label in range(headline.labels.max() + 1):
        members = np.flatnonzero(headline.labels == label).tolist()
        if not by_class and len(members) == 1 and label in cut:
            found.of_classes[members[0]] = cut[label]
        elif by_class and all(at in cut for at in members):
            rows = np.concatenate([by_owner[at] for at in members])
            shown = set.intersection(*(set(cut[at].weak_means) for at in members))
            if halves := _halves(cohort, rows, sides, fewest, shown):
                found.of_groups[label] = halves
    return found


def _halves(
    cohort: Cohort, rows: Ints, sides: Ints, fewest: int, only: set[str] | None = None
) -> Halves | None:
    """`sides` is 0 for a student of the weak half, and 1 for one of the strong."""
    moments = class_moments(cohort.scores[cohort.core_rows[rows]], sides[rows])
    names = {at: cohort.subjects[at].name for at in sorted(cohort.core)}
    shown = [
        at
        for at, name in names.items()
        if moments.counts[:, at].min() >= fewest and (only is None or name in only)
    ]
    if not shown:
        return None
    weak, strong = (
        {names[at]: round(means[at], 2) for at in shown} for means in moments.means.tolist()
    )
    weak_students, strong_students = np.bincount(sides[rows]).tolist()
    return Halves(
        weak_students=weak_students,
        strong_students=strong_students,
        weak_means=weak,
        strong_means=strong,
    )
