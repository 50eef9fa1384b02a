"""What the numbers show of a column or a row, whatever the language of its label.

Each array has a number for each student, and NaN where there is none.
"""

import numpy as np

from classlens.tasks.exports.cells import Indices, Numbers, first_rows

#: With fewer students, any pattern may be chance.
FEWEST_ROWS = 8
#: A row that a student would have less often than this is no student's.
BY_CHANCE = 0.0002
#: With fewer students, a hard paper may look like a count of absences.
_FEWEST_COUNTS = 20
#: Two real subjects may put a dozen students in the same order.
_FEWEST_STEPS = 12
#: Enough students to show how one column is made from others.
_SAMPLE = 2_000


def is_whole(values: Numbers) -> bool:
    return not np.any(values % 1 > 0)


def counts_rows(values: Numbers, classes: Indices) -> bool:
    """Whether it only rises, or only falls, down each class's list."""
    order = np.argsort(classes, kind="stable")
    order = order[~np.isnan(values[order])]
    steps = np.diff(values[order])[np.diff(classes[order]) == 0]
    if len(steps) < FEWEST_ROWS or not is_whole(values) or not (all(steps > 0) or all(steps < 0)):
        return False
    # A short list that is sorted by a mark may have no ties, but its steps are long and uneven.
    return len(steps) >= 30 or np.median(np.abs(steps)) <= 2 or np.ptp(steps) == 0


def is_constant_in(values: Numbers, classes: Indices) -> bool:
    has_value = ~np.isnan(values)
    distinct = np.unique(np.column_stack([classes, values])[has_value], axis=0)
    sizes = np.bincount(classes[has_value])
    is_telling = has_value.sum() - len(distinct) >= FEWEST_ROWS // 2
    return bool(is_telling and len(distinct) == np.count_nonzero(sizes))


def is_count(values: Numbers, subjects: list[Numbers]) -> bool:
    """Whether it stays at or near 0, as absences do, far below the subjects' marks."""
    values, marks = values[~np.isnan(values)], [own[~np.isnan(own)] for own in subjects]
    usual = max((np.median(own) for own in marks if len(own)), default=0)
    if len(values) < _FEWEST_COUNTS or not usual or not is_whole(values):
        return False
    is_often_zero = np.mean(values == 0) >= 0.1 and np.median(values) <= usual / 5
    return bool(is_often_zero or values.max() <= 4 < usual)


def is_ranking(values: Numbers, classes: Indices) -> bool:
    """Whether it holds the places 1, 2, 2, 4... in each class, or in the whole table."""

    def are_places(own: Numbers) -> bool:
        places = np.sort(own[~np.isnan(own)])
        return bool(np.all(places == np.searchsorted(places, places) + 1))

    if np.count_nonzero(values > 1) < FEWEST_ROWS // 2:
        return False
    in_classes = (values[classes == number] for number in range(classes.max() + 1))
    return are_places(values) or all(map(are_places, in_classes))


def follows(values: Numbers, other: Numbers, classes: Indices) -> bool:
    """Whether it puts each class in the other's order, as a rank or a percentile does."""
    rows = np.flatnonzero(~np.isnan(values + other))[:_SAMPLE]
    for own in (values, -values):
        order = rows[np.lexsort((own[rows], other[rows].round(6), classes[rows]))]
        in_class = np.diff(classes[order]) == 0
        steps, is_tie = np.diff(own[order])[in_class], np.diff(other[order])[in_class] < 1e-6
        changes, broken_ties = np.count_nonzero(steps[~is_tie]), np.count_nonzero(steps[is_tie])
        if np.all(steps >= 0) and changes >= _FEWEST_STEPS and changes >= 4 * broken_ties:
            return True
    return False


def row_means(columns: list[Numbers]) -> Numbers:
    """Over the marks that each student has."""
    counts = np.sum(~np.isnan(columns), axis=0)
    return np.asarray(np.nansum(columns, axis=0) / np.where(counts, counts, np.nan))


def is_made_from(values: Numbers, others: list[Numbers]) -> bool:
    """Whether it is the sum, mean, weighted mean or best of the others."""
    values, parts = values[:_SAMPLE], [other[:_SAMPLE] for other in others]
    has_value = ~np.isnan(values)
    if len(parts) < 2 or has_value.sum() < FEWEST_ROWS:
        return False
    spread = values[has_value].std()
    # On a coarse scale a real subject is often within half a mark of the mean.
    is_telling = spread > 2 or has_value.sum() > 40
    rounding = 0.5 if is_whole(values) and is_telling else 0.05
    may_be_extreme = has_value.sum() > 20 and (is_telling or not is_whole(values))
    extremes = [np.fmax.reduce(parts), np.fmin.reduce(parts)] if may_be_extreme else []
    for made in (row_means(parts), np.nansum(parts, axis=0), *extremes):
        if np.mean(np.abs(made - values)[has_value] <= rounding + 1e-6) >= 0.98:
            return True
    rows = has_value & ~np.isnan(parts).any(axis=0)
    if (freedom := rows.sum() - len(parts)) < FEWEST_ROWS - 2:
        return False
    from scipy.optimize import nnls  # slow to import, and only unknown headers come here

    weights, misfit = nnls(np.transpose(parts)[rows], values[rows], maxiter=100 * len(parts))
    is_exact = misfit / np.sqrt(freedom) < 0.05 * spread
    return bool(is_exact and np.sum(weights > 0.02) > 1)


def are_bands(values: Numbers, groups: Indices) -> bool:
    """Whether the groups are cuts of these marks, which real classes hardly ever are."""
    has_value = ~np.isnan(values)
    count, marks, members = len(first_rows(groups)), values[has_value], groups[has_value]
    if count < 2 or len(marks) < max(FEWEST_ROWS, 4 * count) or len(np.unique(marks)) <= count:
        return False
    sizes = np.bincount(members)
    means = np.bincount(members, marks) / np.maximum(sizes, 1)
    places = np.argsort(np.argsort(means))[members]
    in_order = places[np.lexsort((places, marks))]
    return bool(np.mean(in_order == np.sort(in_order)) > 0.95)


def is_their_mean(row: int, others: Indices, columns: list[Numbers]) -> bool:
    """Whether the row has the others' mean in every column, which can hardly be chance."""
    for column in columns:
        marks = column[others]
        marks = marks[~np.isnan(marks)]
        if len(marks) < FEWEST_ROWS or not abs(marks.mean() - column[row]) <= 0.05 + 1e-6:
            return False
    table = np.transpose(columns)
    return chance_of_summing_up(table[row], table[others]) < BY_CHANCE


def chance_of_summing_up(row: Numbers, above: Numbers) -> float:
    """How often a student would look so like the mean, an extreme or the spread of those above.

    `above` has a row for each student and a column for each mark. It is 1 if the row does not.
    """
    is_used = ~np.isnan(row) & (np.sum(~np.isnan(above), axis=0) >= 3)
    row, above = row[is_used], above[:, is_used]
    if not len(row):
        return 1
    last = np.sum(~np.isnan(above), axis=0) - 1
    places = np.array([0 * last, last // 2, (last + 1) // 2, last])
    low, *halves, high = np.take_along_axis(np.sort(above, axis=0), places, axis=0)
    middles = [np.nanmean(above, axis=0), np.mean(halves, axis=0)]
    others = [low, high, high - low, np.nansum(above, axis=0)]
    others += [np.nanstd(above, axis=0, ddof=ddof) for ddof in (0, 1)]
    rounding = (0.5 if is_whole(row) and np.all(high - low > 10) else 0.05) + 1e-6
    is_middle, is_other = (
        np.all(np.abs(np.array(figures) - row) <= rounding, axis=1).any()
        for figures in (middles, others)
    )
    if not (is_middle or is_other):
        return 1
    step = next((step for step in (1, 0.5, 0.25, 0.1) if _are_multiples(above, step)), 0.01)
    if not _are_multiples(row, step):
        return 0  # no student has decimals that nobody else has
    # In each column: one of the marks that can be given, or a mark that many have.
    any_mark = np.minimum(1, 1.5 * max(step, rounding) / np.maximum(high - low, step))
    common = (np.sum(above == row, axis=0) - 1) / len(above)
    # Marks go together: a student may have full marks in everything, and many are middling.
    twins = np.all(above == row, axis=1).sum()
    is_level = len(row) > 1 and np.ptp(row) == 0
    if is_level or twins > 1 or (twins and any_mark.max() > 0.1):
        return 1
    chance = float(np.prod(np.maximum(any_mark, common)))
    if not is_middle:
        return chance
    return chance**0.6 if step <= 0.1 else max(chance**0.6, 2 * BY_CHANCE)


def _are_multiples(values: Numbers, step: float) -> bool:
    return not np.any(np.abs(values / step - np.round(values / step)) > 1e-6)
