"""One subject in one cohort: each class's marks, less what its students' other marks predict.

Time is O(n log n) in the students and memory is linear. Higher marks are stronger throughout.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from classlens.algorithms.arrays import TIE, Flags, Floats, Ints, class_sums

# Classes that are this close to a perfect sort on some marks were formed from those marks.
_SORTED = 0.93
# Where the slope between streamed classes lies, as a mean and an SD: 0 is the slope within
# classes, which is right if they were sorted on these marks, and 1 keeps every class's lead.
_SORTED_ON_THESE_MARKS = (0.05, 0.15)
_SORTED_BEFORE_THESE_MARKS = (0.85, 0.25)
_SORTED_ON_ANYTHING = (0.65, 0.35)
# Keeping a lead takes a slope of about 1, and more where one class has narrowed the paper.
_STEEPEST = 1.15
# The share of their lead that streamed classes usually keep, and its SD. Without students to
# follow, nothing else is known of the slope.
_USUALLY_KEPT, _USUALLY_KEPT_SD = 0.8, 0.2
# A class's own noise is blended with this many students' worth of the cohort's.
_BORROWED_STUDENTS = 30
# No prediction is taken to be surer than this, though marks be copied from term to term.
_LEAST_VARIANCE = 0.01
# The share of a mark's variance that the student's general level usually explains.
_EXPLAINED = 0.55
# A share of the students.
_NEARLY_ALL = 0.8
# More rounds of `_straightened` change the scores little.
_STRAIGHTENINGS = 2
_GRID = np.linspace(0, 1, 100)
# Predictors that correlate beyond 0.98 count as one.
_ALL_BUT_THE_SAME = 0.01
# The share of the luck of the draw that a class's subjects have in common.
_SHARED_BY_STUDENTS, _SHARED_BY_NAME = 0.2, 0.55


@dataclass(frozen=True)
class Comparison:
    """The first five have an entry for each class compared. Units are student SDs."""

    #: The caller's numbers for the classes.
    classes: Ints
    students: Ints
    #: The class's mean, less the mean predicted for it.
    residual: Floats
    #: The variance of `residual` that comes from which students sat the papers.
    sampling: Floats
    #: How far `residual` moves if the slope between classes is one SD off.
    doubt: Floats
    #: The share of `sampling` that a class has in common with its other subjects.
    shared: float
    #: Whether the marks as a whole rose (1) or fell (-1). Of two classes, it tells which moved.
    drift: float
    #: Each student's mark, its score in SDs, and index in `classes`.
    marks: Floats
    scores: Floats
    seats: Ints


def compare_students(
    marks: Floats, predictors: Floats, classes: Ints, fewest: int, *, formed_before: bool = False
) -> Comparison | None:
    """Sets each class against the other classes' students with the same `predictors`.

    `predictors` is (students, any number). Its first column is the like of `marks`, on the same
    scale: last term's mark in the subject, say. Its last is known for those who do not take
    the subject too. A student with a NaN is left out, and then a class of under `fewest`. None if
    that leaves under two classes, or no two marks differ.
    `formed_before` says that the classes are older than the predictors, so not sorted on them.
    """
    known = ~np.isnan(marks + predictors.sum(axis=1))
    rows, numbers, seats = _large_classes(classes, known, fewest)
    if len(numbers) < 2 or np.ptp(marks[rows]) == 0 or np.ptp(predictors[rows, 0]) == 0:
        return None
    place, place_sd = _SORTED_BEFORE_THESE_MARKS if formed_before else _sorting(predictors, classes)
    range_taken = predictors[rows, -1].var() / max(float(np.nanvar(predictors[:, -1])), TIE)
    marks, predictors, sizes = marks[rows], predictors[rows], np.bincount(seats)

    # 1. Fit the slopes within classes, where no class's own progress can bend them.
    scores = np.column_stack([_straightened(column, seats) for column in (marks, *predictors.T)])
    means = class_sums(scores, seats) / sizes[:, None]
    within = scores - means[seats]
    products = within.T @ within
    inverse = np.linalg.pinv(products[1:, 1:], rcond=_ALL_BUT_THE_SAME, hermitian=True)
    slopes = inverse @ products[1:, 0]
    noise, sampling = _sampling(within[:, 0] - within[:, 1:] @ slopes, seats, len(slopes))

    # 2. Find the slope along the classes' intake. Within narrow streams there is little to fit
    # one to, so it leans on the usual slope.
    class_marks = means[:, 1:] - means[:, 1:].mean(axis=0)
    intake = class_marks.mean(axis=1)
    squares = max(intake @ intake, TIE)
    along = class_marks.T @ intake / squares
    fitted, fitted_variance = slopes @ along, noise * along @ inverse @ along
    leaning = fitted_variance / (fitted_variance + _USUALLY_KEPT_SD**2)
    slope = fitted + leaning * (_usual_slope(within) * along[0] - fitted)

    # 3. Streamed classes differ by more than noisy marks predict (Lord's paradox). The slope
    # between them may be steeper by up to `width`, at which every class keeps its lead.
    keeping_leads = min(np.sqrt(products[0, 0] / max(products[1, 1], TIE)), _STEEPEST) * along[0]
    squares_by_lot = within[:, 1:].mean(axis=1).var() * np.mean(1 / sizes) * (len(sizes) - 1)
    width = max(1 - squares_by_lot / squares, 0) * max(keeping_leads - slope, 0)
    predicted = class_marks @ slopes + (slope - fitted + place * width) * intake
    doubt = intake * np.sqrt((place_sd * width) ** 2 + (1 - leaning) * fitted_variance)

    # 4. The unit is the SD that the whole cohort would have with no class changed. A class that
    # falls far has widened this paper, and an elective of one stream has only part of the range.
    variance = np.var(within[:, 0] + predicted[seats]) / (1 - _EXPLAINED * (1 - range_taken))
    student_sd = np.sqrt(max(variance, _LEAST_VARIANCE))
    return Comparison(
        classes=numbers,
        students=sizes,
        residual=(means[:, 0] - predicted) / student_sd,
        sampling=sampling / student_sd**2,
        doubt=doubt / student_sd,
        shared=_SHARED_BY_STUDENTS,
        drift=np.sign(marks.mean() - predictors[:, 0].mean()),
        marks=marks,
        scores=scores[:, 0] / student_sd,
        seats=seats,
    )


def compare_namesakes(
    marks: Floats, classes: Ints, earlier: Floats, earlier_classes: Ints, fewest: int
) -> Comparison | None:
    """Where students cannot be followed: sets each class against its own earlier average.

    Both terms number the classes alike. The two terms' students count as different people, so
    the sampling variance errs on the large side.
    """
    numbers = np.intersect1d(
        _large_classes(classes, ~np.isnan(marks), fewest)[1],
        _large_classes(earlier_classes, ~np.isnan(earlier), fewest)[1],
    )
    if len(numbers) < 2:
        return None
    marks, seats = _marks_of(numbers, marks, classes)
    earlier, earlier_seats = _marks_of(numbers, earlier, earlier_classes)
    if np.ptp(marks) == 0 or np.ptp(earlier) == 0:
        return None
    scores = normal_scores(marks)
    means, sampling = _means_and_sampling(scores, seats)
    intake, earlier_sampling = _means_and_sampling(normal_scores(earlier), earlier_seats)
    return Comparison(
        classes=numbers,
        students=np.bincount(seats),
        residual=means - _USUALLY_KEPT * intake,
        sampling=sampling + _USUALLY_KEPT**2 * earlier_sampling,
        doubt=_USUALLY_KEPT_SD * intake,
        shared=_SHARED_BY_NAME,
        drift=np.sign(marks.mean() - earlier.mean()),
        marks=marks,
        scores=scores,
        seats=seats,
    )


def marks_per_sd(comparison: Comparison, leads: Floats) -> Floats:
    """What one SD of each class's lead is worth in marks, where that class's marks lie.

    Near a paper's ceiling it is worth little, and across an empty stretch of the scale, much.
    """
    scores, first = np.unique(comparison.scores, return_index=True)
    seats, reach = comparison.seats, np.maximum(np.abs(leads) / 2, 0.5)
    middle = comparison.scores - leads[seats] / 2
    high, low = (
        np.interp(middle + side * reach[seats], scores, comparison.marks[first]) for side in (1, -1)
    )
    worth: Floats = np.bincount(seats, high - low) / comparison.students / (2 * reach)
    return worth


def general_level(marks: Floats) -> Floats:
    """Each student's mean normal score in (students, subjects), or NaN for one with no mark.

    Only the subjects that nearly all take count: a rank in an elective depends on who chose it.
    """
    scores = np.column_stack([normal_scores(column) for column in _common(marks).T])
    counts = np.isfinite(scores).sum(axis=1)
    level: Floats = np.nansum(scores, axis=1) / np.where(counts, counts, np.nan)
    return level


def normal_scores(marks: Floats) -> Floats:
    """Where each mark would lie on a bell curve, by its rank. Ties share their mean; NaN stays."""
    scores, known = np.full(len(marks), np.nan), ~np.isnan(marks)
    _, ranks, counts = np.unique(marks[known], return_inverse=True, return_counts=True)
    edges = np.concatenate([[0], counts.cumsum()]) / max(len(ranks), 1)
    heights = np.exp(-(ndtri(edges) ** 2) / 2) / np.sqrt(2 * np.pi)
    scores[known] = ((heights[:-1] - heights[1:]) * len(ranks) / counts)[ranks]
    return scores


def _usual_slope(within: Floats) -> float:
    """The slope from earlier scores to these at which classes keep the usual share of a lead.

    Both have an SD of 1, but a class that falls far has widened this paper. So its SD without
    that fall is worked out from the spread within classes.
    """
    now, earlier = within[:, :2].var(axis=0)
    between_classes = _USUALLY_KEPT**2 * (1 - earlier)
    return float(_USUALLY_KEPT * np.sqrt(now / (1 - between_classes)))


def _straightened(marks: Floats, seats: Ints) -> Floats:
    """Scores in the marks' order that make each class a bell curve. Their SD is 1.

    That undoes a paper's ceiling, floor and spread. One bell curve for all the students would too,
    but it would also pull in a class that has fallen below everyone else.
    """
    _, ranks, counts = np.unique(marks, return_inverse=True, return_counts=True)
    sizes, shares = np.bincount(seats), (np.arange(len(marks)) + 0.5) / len(marks)
    scores = _standard(marks)
    for _ in range(_STRAIGHTENINGS):
        means = np.bincount(seats, scores) / sizes
        spread = max(1 - float(sizes @ means**2) / len(marks), _LEAST_VARIANCE) ** 0.5
        low, high = means.min() - 5 * spread, means.max() + 5 * spread
        grid = low + (high - low) * _GRID
        below = ndtr((grid[:, None] - means) / spread) @ sizes / len(marks)
        # The students, from the weakest up, take the places that such classes would fill.
        places = np.interp(shares, below, grid)
        scores = _standard((np.add.reduceat(places, counts.cumsum() - counts) / counts)[ranks])
    return scores


def _standard(values: Floats) -> Floats:
    """As `z_scores`, which is several times slower on so few values because it allows for NaN."""
    centred = values - values.sum() / len(values)
    standard: Floats = centred / max((centred @ centred / len(values)) ** 0.5, TIE)
    return standard


def _large_classes(classes: Ints, known: Flags, fewest: int) -> tuple[Flags, Ints, Ints]:
    """The known rows of classes that have `fewest` of them, those classes, and each row's index."""
    large = np.bincount(classes, known) >= max(fewest, 2)
    rows = known & large[classes]
    return rows, np.flatnonzero(large), (large.cumsum() - 1)[classes[rows]]


def _marks_of(numbers: Ints, marks: Floats, classes: Ints) -> tuple[Floats, Ints]:
    rows = ~np.isnan(marks) & np.isin(classes, numbers)
    return marks[rows], np.searchsorted(numbers, classes[rows])


def _means_and_sampling(scores: Floats, seats: Ints) -> tuple[Floats, Floats]:
    means = np.bincount(seats, scores) / np.bincount(seats)
    return means, _sampling(scores - means[seats], seats, 0)[1]


def _sampling(misses: Floats, seats: Ints, slopes: int) -> tuple[float, Floats]:
    """The variance of one student's miss, and of each class's mean miss."""
    sizes, squares = np.bincount(seats), np.bincount(seats, misses**2)
    noise = max(squares.sum() / max(len(seats) - len(sizes) - slopes, 1), _LEAST_VARIANCE)
    return noise, (squares + _BORROWED_STUDENTS * noise) / (sizes - 1 + _BORROWED_STUDENTS) / sizes


def _common(marks: Floats) -> Floats:
    """The columns that nearly all the students have."""
    takers = np.isfinite(marks).sum(axis=0)
    return marks[:, takers >= _NEARLY_ALL * takers.max()]


def _sorting(predictors: Floats, classes: Ints) -> tuple[float, float]:
    """Judged on the whole cohort: two far-apart streams of an elective always look sorted."""
    is_sorted = any(_is_sorted(column, classes) for column in _common(predictors).T)
    return _SORTED_ON_THESE_MARKS if is_sorted else _SORTED_ON_ANYTHING


def _is_sorted(marks: Floats, classes: Ints) -> bool:
    """Whether the classes differ nearly as much as sorting the students on `marks` would give."""
    rows, _, seats = _large_classes(classes, ~np.isnan(marks), 2)
    scores = normal_scores(marks[rows])
    sizes, sums = np.bincount(seats), np.bincount(seats, scores)
    order = np.argsort(sums / sizes)
    sorted_sums = np.bincount(np.repeat(order, sizes[order]), np.sort(scores))
    return bool((sums**2 / sizes).sum() > _SORTED * (sorted_sums**2 / sizes).sum())
