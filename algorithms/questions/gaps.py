"""Gaps between a group of students and all the others, and whether they changed.

A change is measured on each student's own gain. Predicting this term's marks from earlier ones
would not do: each group falls back towards its own average, so a steady gap would seem to grow.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from classlens.algorithms.arrays import TIE, Flags, Floats, Ints
from classlens.algorithms.questions.averages import Difference, difference, student_means

#: The share of a school's reports that may say a gap changed when none did.
_FALSE_REPORTS = 0.028
#: How far a whole class's marks move in a term for no lasting reason, in student SDs.
_CLASS_WOBBLE = 0.2
#: A smaller change, in student SDs, is no news however sure it is.
_SMALLEST_CHANGE = 0.1
#: The p-value at which a change that is found in one way is borne out in another.
_SHOWS_IT = 0.01
#: A class's mean gain counts as wobble by its size against this many students.
_WOBBLE_STUDENTS = 10
_NOTHING_LEFT = 1e-6


def groups_to_show(columns: Sequence[Ints], classes: Ints, fewest: int) -> list[list[int]]:
    """For each column, the groups whose gaps give away no average of under `fewest` students.

    A column numbers each student's group from the commonest, with -1 for none. A reader can add
    and subtract the totals of the classes and of all the groups shown. So a group is hidden if
    those of the classes and of the groups before it add up to it but for a few students.
    """
    class_sizes = np.bincount(classes).clip(1)
    # What each shown group adds to those before it: at right angles, and of length 1.
    known = np.empty((0, len(classes)))
    shown: list[list[int]] = [[] for _ in columns]
    for groups, own in zip(columns, shown, strict=True):
        sizes = np.bincount(groups + 1)[1:]
        large = np.flatnonzero((sizes >= fewest) & (sizes <= len(classes) - fewest)).tolist()
        # Of two groups that make up the whole, one gap says it all.
        is_pair = len(large) == 2 and sizes[large].sum() == len(classes)
        for group in reversed(large[1:] if is_pair else large):
            in_group = groups == group
            left = in_group - (np.bincount(classes, in_group) / class_sizes)[classes]
            left -= known @ left @ known
            if (squares := left @ left) > _NOTHING_LEFT:
                strays = np.sum(in_group != (in_group - left > 0.5 + _NOTHING_LEFT))
                if max(strays, squares) < fewest:
                    continue
                known = np.vstack([known, left / squares**0.5])
            own.insert(0, group)
    return shown


@dataclass(frozen=True)
class GapChanges:
    """How far one group of a year gained on the other students, in student SDs."""

    #: By column, for the subjects with enough students on each side.
    by_subject: dict[int, Difference]
    #: None with only one such subject.
    overall: Difference | None
    #: False when the overall change is the work of one subject.
    is_general: bool


def gap_changes(gains: Floats, in_group: Flags, classes: Ints, fewest: int) -> GapChanges:
    """`gains` and `classes` are students x subjects. A gain is in student SDs, or NaN."""
    known = np.isfinite(gains)
    smaller_side = np.minimum(known[in_group].sum(axis=0), known[~in_group].sum(axis=0))
    subjects = np.flatnonzero(smaller_side >= max(fewest, 2)).tolist()
    wobble = {
        at: _wobble_variance(in_group[known[:, at]], classes[known[:, at], at]) for at in subjects
    }

    gains = gains.copy()
    for at in subjects:
        rows = known[:, at]
        gains[rows, at] -= _class_wobble(gains[rows, at], in_group[rows], classes[rows, at])

    def change(columns: list[int], allowed_for: Floats | float = 0) -> Difference:
        found = difference(student_means(gains[:, columns]) - allowed_for, in_group)
        allowance = sum(wobble[at] for at in columns) / len(columns)
        return replace(found, variance=found.variance + allowance)

    by_subject = {at: change([at]) for at in subjects}
    if len(subjects) < 2:
        return GapChanges(by_subject, None, is_general=False)
    for at, plain in by_subject.items():
        # Allowing for a student's term in the other subjects is surer. But a change in those must
        # not pass for one in this subject, so its own gains have to show it too.
        if plain.p_value < _SHOWS_IT:
            elsewhere = student_means(gains[:, [other for other in subjects if other != at]])
            surer = change([at], _predicted(gains[:, at], elsewhere))
            by_subject[at] = surer if surer.estimate * plain.estimate > 0 else plain
    overall = change(subjects)
    clearest = min(subjects, key=lambda at: by_subject[at].p_value)
    rest = change([at for at in subjects if at != clearest])
    # Without the clearest subject, the others must still show it.
    is_general = rest.estimate * overall.estimate > 0 and rest.p_value < _SHOWS_IT
    return GapChanges(by_subject, overall, is_general)


def _class_wobble(gains: Floats, in_group: Flags, classes: Ints) -> Floats:
    """For each student, how far their class gained beyond what its mix of the two sides gives."""
    beyond = gains - np.where(in_group, gains[in_group].mean(), gains[~in_group].mean())
    wobble: Floats = np.bincount(classes, beyond) / (np.bincount(classes) + _WOBBLE_STUDENTS)
    return wobble[classes]


def _predicted(gains: Floats, elsewhere: Floats) -> Floats:
    """The part of `gains` that goes with `elsewhere`, by least squares. NaN counts as usual."""
    gains, elsewhere = (np.nan_to_num(one - np.nanmean(one)) for one in (gains, elsewhere))
    return elsewhere * float(gains @ elsewhere / (elsewhere @ elsewhere + TIE))


def _wobble_variance(in_group: Flags, classes: Ints) -> float:
    """What classes' good and bad terms add, where a group is gathered in some of them."""
    inside, outside = np.bincount(classes, in_group), np.bincount(classes, ~in_group)
    unevenness = ((inside / inside.sum() - outside / outside.sum()) ** 2).sum()
    by_chance = 1 / inside.sum() + 1 / outside.sum()
    return float(2 * _CLASS_WOBBLE**2 * max(unevenness - by_chance, 0))


def changed_gaps(school: Sequence[GapChanges]) -> list[dict[int | None, Difference]]:
    """For each, the changes that stand out, by subject. None stands for all subjects together.

    Bonferroni's allowance for the whole school is shared by the square of the number of students,
    so that little of it goes to electives and years that are too small to show anything.
    """
    tested = [
        change
        for changes in school
        for change in (*changes.by_subject.values(), changes.overall)
        if change
    ]
    weights = sum(change.students**2 for change in tested)

    def stands_out(change: Difference) -> bool:
        limit = _FALSE_REPORTS * change.students**2 / weights
        return change.p_value < limit and abs(change.estimate) >= _SMALLEST_CHANGE

    found: list[dict[int | None, Difference]] = []
    for changes in school:
        if changes.overall and changes.is_general and stands_out(changes.overall):
            found.append({None: changes.overall})
        else:
            found.append({at: one for at, one in changes.by_subject.items() if stands_out(one)})
    return found
