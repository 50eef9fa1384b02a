"""How each class changed against the other classes between two terms, and how surely."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from classlens.algorithms.arrays import Floats, Ints, class_sums, z_scores

#: The expected share of reported changes that are noise.
FALSE_CHANGES = 0.05
# In student standard deviations. A smaller change is not worth anyone's attention.
_SMALLEST_CHANGE = 0.2
# A class's own noise estimate is blended with this many students' worth of the cohort's.
_BORROWED_STUDENTS = 15
_CLASSES_FOR_A_SLOPE = 6
# A trend within this many standard errors of none would only add noise.
_TREND_ERRORS = 2


@dataclass(frozen=True)
class TermMarks:
    #: (students, subjects); higher is stronger, NaN is missing.
    marks: Floats
    #: Each student's class, numbered alike in both terms.
    classes: Ints


@dataclass(frozen=True)
class Changes:
    """One entry per class."""

    #: Allows for looking at every subject, but not for looking at every class.
    p: Floats
    #: What changed most surely: 0 is the level, 1 the spread, 2 onwards the subjects.
    view: Ints
    #: In student standard deviations.
    size: Floats
    #: The same, among the students who were in the class in both terms.
    size_in_stayers: Floats


LEVEL_VIEW, SPREAD_VIEW, FIRST_SUBJECT_VIEW = range(3)


def class_changes(before: TermMarks, after: TermMarks, stayers: tuple[Ints, Ints]) -> Changes:
    """`stayers` gives the rows, before and after, of the students who stayed in their class."""
    count, subjects = int(after.classes.max()) + 1, after.marks.shape[1]
    old, new = _views(before, count), _views(after, count)
    old_means, new_means = (
        means_by_class(old, before.classes, count),
        means_by_class(new, after.classes, count),
    )

    # Each student's pull on the change. A stayer's two pulls largely cancel.
    old_pulls, new_pulls = _pulls(old, before.classes, count), _pulls(new, after.classes, count)
    new_pulls[stayers[1]] -= old_pulls[stayers[0]]
    old_pulls[stayers[0]] = 0
    students = np.bincount(after.classes)[:, None]
    own = class_sums(old_pulls**2, before.classes, count) + class_sums(
        new_pulls**2, after.classes, count
    )
    usual = (own * students).mean(axis=0) / students
    freedom = students + _BORROWED_STUDENTS
    variance = (own * students + usual * _BORROWED_STUDENTS) / freedom
    variance += np.pi / 2 * variance.mean(axis=0) / count  # the median class's own noise

    change = _beyond_the_cohort(new_means - old_means, old_means, variance.mean(axis=0))
    p = 2 * stdtr(freedom, -np.abs(change) / np.sqrt(variance + 1e-12))
    p[np.abs(change) < _SMALLEST_CHANGE] = 1
    p /= [0.6, 0.15, *[0.25 / subjects] * subjects]
    view = p.argmin(axis=1)
    stayed = means_by_class(new[stayers[1]] - old[stayers[0]], after.classes[stayers[1]], count)
    in_stayers = change + stayed - (new_means - old_means)
    chosen = np.arange(count), view
    return Changes(np.minimum(p[chosen], 1), view, change[chosen], in_stayers[chosen])


def discoveries(p: Floats) -> Ints:
    """The entries that pass Benjamini and Hochberg's rule at `FALSE_CHANGES`."""
    ranked = np.sort(p)
    passing = ranked[ranked <= FALSE_CHANGES * np.arange(1, len(p) + 1) / len(p)]
    return np.flatnonzero(p <= passing.max(initial=-1))


def _beyond_the_cohort(change: Floats, start: Floats, variance: Floats) -> Floats:
    """What is left of each change after all that the classes share.

    A harder paper moves every class. Classes picked by their marks all drift back towards the
    middle, and a ceiling holds back all the strong ones: so a change must also stand out from any
    trend (Theil and Sen's) of change against starting point.
    """
    beyond: Floats = change - np.median(change, axis=0)
    if len(change) < _CLASSES_FOR_A_SLOPE:
        return beyond
    one, other = np.triu_indices(len(change), 1)
    run = start[one] - start[other]
    slopes = (change[one] - change[other]) / np.where(np.abs(run) > 1e-9, run, np.inf)
    slope = np.median(slopes, axis=0)
    is_trend = slope**2 * start.var(axis=0) * len(start) > _TREND_ERRORS**2 * variance
    untrended = change - slope * is_trend * start
    untrended -= np.median(untrended, axis=0)
    lesser: Floats = np.clip(untrended, np.minimum(beyond, 0), np.maximum(beyond, 0))
    return lesser


def _views(term: TermMarks, count: int) -> Floats:
    """(students, views): values whose class means are the level, the spread and each subject."""
    scores = z_scores(term.marks)
    distances = np.abs(scores - means_by_class(scores, term.classes, count)[term.classes])
    marked = (~np.isnan(scores)).sum(axis=1)
    taken = np.where(marked > 0, marked, np.nan)
    return np.column_stack(
        [np.nansum(scores, axis=1) / taken, np.nansum(distances, axis=1) / taken, scores]
    )


def _counts(values: Floats, classes: Ints, count: int) -> Floats:
    return class_sums(1.0 - np.isnan(values), classes, count)


def means_by_class(values: Floats, classes: Ints, count: int) -> Floats:
    totals = class_sums(np.nan_to_num(values), classes, count)
    return totals / np.maximum(_counts(values, classes, count), 1)


def _pulls(values: Floats, classes: Ints, count: int) -> Floats:
    counts = _counts(values, classes, count)
    residuals = np.nan_to_num(values - means_by_class(values, classes, count)[classes])
    pulls: Floats = residuals / np.sqrt(np.maximum(counts * (counts - 1), 1))[classes]
    return pulls
