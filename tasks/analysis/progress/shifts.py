"""Adds each cohort's shift in each subject, from the averages that the report publishes anyway.

An average over only the students who stayed would give a leaver's mark by subtraction.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.progress.shift import mean_shift
from classlens.configs.scale import ObservedScale, Scale
from classlens.reports.results import Analysis
from classlens.reports.saved.progress import Shift
from classlens.tasks.analysis.cohorts import Cohort

_FALSE_SHIFTS = 0.05


def with_shifts(
    cohorts: Sequence[Cohort], analyses: Sequence[Analysis], fewest: int
) -> list[Analysis]:
    pairs = list(zip(cohorts, analyses, strict=True))
    by_name = {(analysis.term, analysis.cohort): (cohort, analysis) for cohort, analysis in pairs}
    done = []
    for cohort, analysis in pairs:
        if since := analysis.since:
            shifts = dict(_shifts(*by_name[since.term, since.cohort], cohort, analysis, fewest))
            since = since.model_copy(update={"shifts": shifts})
        done.append(analysis.model_copy(update={"since": since}))
    return done


def _shifts(
    before: Cohort, earlier: Analysis, after: Cohort, later: Analysis, fewest: int
) -> Iterator[tuple[str, Shift]]:
    old_subjects = {subject.name: subject for subject in earlier.by_subject}
    old_means = {entry.key: entry.means for entry in earlier.classes}
    old_marks, new_marks = _marks(before), _marks(after)
    for subject in later.by_subject:
        name, old_subject = subject.name, old_subjects.get(subject.name)
        if not old_subject or not _is_same_scale(old_subject.scale, subject.scale):
            continue
        old, old_students, _ = old_marks[name]
        new, new_students, classes = new_marks[name]
        _, old_rows, new_rows = np.intersect1d(old_students, new_students, return_indices=True)
        if same_students := len(new_rows) >= fewest:
            stayers = np.bincount(classes[new_rows])
            sums = np.bincount(classes[new_rows], new[new_rows] - old[old_rows])
            gains = sums[stayers > 0] / stayers[stayers > 0]
        else:
            gains = np.array(
                [
                    entry.means[name] - old_means[entry.key][name]
                    for entry in later.classes
                    if name in entry.means and name in old_means.get(entry.key, ())
                ]
            )
        false_shifts = _FALSE_SHIFTS / len(later.by_subject)
        shift = mean_shift(old, new, (old_rows, new_rows), gains, false_shifts)
        yield (
            name,
            Shift(
                before=old_subject.figures.mean,
                after=subject.figures.mean,
                interval=(
                    round(shift.change - shift.margin, 3),
                    round(shift.change + shift.margin, 3),
                ),
                real=shift.real,
                same_students=same_students,
            ),
        )


def _is_same_scale(old: Scale, new: Scale) -> bool:
    """An observed scale's ends follow the marks, so they say nothing of a change of scale."""
    observed = isinstance(old, ObservedScale) or isinstance(new, ObservedScale)
    return observed or (old.worst, old.best) == (new.worst, new.best)


def _marks(cohort: Cohort) -> dict[str, tuple[Floats, Ints, Ints]]:
    """The marks given in each subject, with their students and classes."""
    students, marks = cohort.students["student"].to_numpy(), {}
    for subject, scores in zip(cohort.subjects, cohort.scores.T, strict=True):
        marked = ~np.isnan(scores)
        marks[subject.name] = scores[marked], students[marked], cohort.classes[marked]
    return marks
