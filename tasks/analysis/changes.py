"""Compares a cohort's marks with last term's: the whole cohort's shift, and each class's change."""

from collections.abc import Collection

import numpy as np
from scipy.special import stdtr, stdtrit

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.verdict.change import (
    FIRST_SUBJECT_VIEW,
    LEVEL_VIEW,
    SPREAD_VIEW,
    TermMarks,
    class_changes,
    discoveries,
    means_by_class,
)
from classlens.reports.saved.progress import Change, Shift
from classlens.tasks.analysis.cohorts import Cohort

# A change of group is evidence in itself, so such a class needs no allowance for the many classes.
_WITH_A_NEW_GROUP = 0.02
_FALSE_SHIFTS = 0.05
#: In student standard deviations.
_SMALLEST_SHIFT = 0.1
_ASPECTS = {LEVEL_VIEW: "level", SPREAD_VIEW: "spread"}


def changes_of_classes(
    before: Cohort,
    after: Cohort,
    predecessors: dict[int, int],
    regrouped: Collection[int],
    *,
    by_students: bool,
) -> dict[int, Change]:
    """By index in `after`; `predecessors` gives each continuing class's index in `before`."""
    columns = _common_subjects(before, after, before.core, after.core)
    if not columns or len(predecessors) < 2:
        return {}
    old_columns, new_columns = map(list, zip(*columns.values(), strict=True))
    old, old_rows = _term_marks(before, list(predecessors.values()), old_columns)
    new, new_rows = _term_marks(after, list(predecessors), new_columns)
    old_seats = before.students[old_rows] * len(predecessors) + old.classes
    new_seats = after.students[new_rows] * len(predecessors) + new.classes
    changes = class_changes(old, new, _in_both(old_seats, new_seats, by_students=by_students))
    clear = set(discoveries(changes.p).tolist())

    gains = _class_means(new) - _class_means(old)
    gains -= np.median(gains, axis=0)
    names, found = list(columns), {}
    for at, index in enumerate(predecessors):
        view, size = int(changes.view[at]), changes.size[at]
        subject = names[view - FIRST_SUBJECT_VIEW] if view >= FIRST_SUBJECT_VIEW else None
        in_stayers = changes.size_in_stayers[at] * size >= size**2 / 2
        found[index] = Change(
            real=at in clear or (index in regrouped and changes.p[at] <= _WITH_A_NEW_GROUP),
            aspect=_ASPECTS.get(view, "subject"),
            subject=subject,
            upward=size > 0,
            cause="unknown" if not by_students else "same_students" if in_stayers else "membership",
            gains=dict(zip(names, gains[at].round(3).tolist(), strict=True)),
        )
    return found


def cohort_shifts(
    before: Cohort, after: Cohort, fewest: int, *, by_students: bool
) -> dict[str, Shift]:
    columns = _common_subjects(before, after, len(before.subjects), len(after.subjects))
    shifts = {}
    for name, (old_column, new_column) in columns.items():
        old, new = before.scores[:, old_column], after.scores[:, new_column]
        old_marked, new_marked = ~np.isnan(old), ~np.isnan(new)
        both = _in_both(
            before.students[old_marked], after.students[new_marked], by_students=by_students
        )
        shifts[name] = _shift(old[old_marked], new[new_marked], both, fewest, len(columns))
    return shifts


def _shift(old: Floats, new: Floats, both: tuple[Ints, Ints], fewest: int, subjects: int) -> Shift:
    same_students = len(both[0]) >= fewest
    means, pulls = [], []
    for marks, rows in zip((old, new), both, strict=True):
        # Leaving out only a few students would let a reader work out their marks from the
        # cohort's own mean, and so few hardly move it.
        counted = rows if same_students and len(marks) - len(rows) >= fewest else slice(None)
        kept, pull = marks[counted], np.zeros(len(marks))
        pull[counted] = (kept - kept.mean()) / np.sqrt(len(kept) * (len(kept) - 1))
        means.append(float(kept.mean()))
        pulls.append(pull)
    variance = pulls[0] @ pulls[0] + pulls[1] @ pulls[1] - 2 * pulls[0][both[0]] @ pulls[1][both[1]]
    error = max(float(variance), 1e-18) ** 0.5
    freedom = (len(both[0]) if same_students else min(len(old), len(new))) - 1
    change, margin = means[1] - means[0], stdtrit(freedom, 0.975) * error
    sure = 2 * stdtr(freedom, -abs(change) / error) <= _FALSE_SHIFTS / subjects
    return Shift(
        before=round(means[0], 4),
        after=round(means[1], 4),
        interval=(round(change - margin, 4), round(change + margin, 4)),
        real=bool(sure and abs(change) > _SMALLEST_SHIFT * new.std()),
        same_students=same_students,
    )


def _common_subjects(
    before: Cohort, after: Cohort, old_count: int, new_count: int
) -> dict[str, tuple[int, int]]:
    """Each subject among the first so many of both cohorts, with its two columns."""
    old = {subject.name: at for at, subject in enumerate(before.subjects[:old_count])}
    return {
        subject.name: (old[subject.name], at)
        for at, subject in enumerate(after.subjects[:new_count])
        if subject.name in old
    }


def _term_marks(cohort: Cohort, classes: list[int], columns: list[int]) -> tuple[TermMarks, Ints]:
    """Those classes' marks, turned so that higher is stronger, and their rows in the cohort."""
    numbers = np.full(len(cohort.members), -1)
    numbers[classes] = np.arange(len(classes))
    rows = np.flatnonzero(numbers[cohort.classes] >= 0)
    directions = [cohort.subjects[at].direction for at in columns]
    marks = cohort.scores[rows][:, columns] * directions
    return TermMarks(marks, numbers[cohort.classes[rows]]), rows


def _in_both(old: Ints, new: Ints, *, by_students: bool) -> tuple[Ints, Ints]:
    if not by_students:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    _, old_rows, new_rows = np.intersect1d(old, new, return_indices=True)
    order = old_rows.argsort()  # students' numbers follow the files' row order; rows do not
    return old_rows[order], new_rows[order]


def _class_means(term: TermMarks) -> Floats:
    return means_by_class(term.marks, term.classes, term.classes.max() + 1)
