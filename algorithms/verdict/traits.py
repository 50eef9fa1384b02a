"""A class as four numbers per subject, for the real classes and for resampled ones.

The four are its mean, spread, lean and split. All follow from sums of powers of the marks, so a
thousand shuffles are one sparse matrix product. Unlike the values of a density curve, they move
in a straight line as a class's level rises, so a continuum does not bend into false groups.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from classlens.algorithms.arrays import Floats, Ints

MEAN, SPREAD, LEAN, SPLIT = range(4)
# Added to a class's variance (the cohort's is 1), so that equal marks give finite traits.
_VARIANCE_FLOOR = 0.05
_DRAWS_PER_BATCH = 1_000_000


@dataclass(frozen=True)
class Traits:
    #: (draws, trait, classes, subjects)
    values: Floats
    #: Marks behind each value: (draws, classes, subjects).
    counts: Floats


def real_traits(marks: Floats, sizes: Ints) -> Traits:
    """`marks` is (students, subjects), class after class, with NaN for a missing mark."""
    return _drawn(marks, sizes, 1, lambda _: np.arange(len(marks))[None])


def shuffled_traits(marks: Floats, sizes: Ints, draws: int, rng: np.random.Generator) -> Traits:
    """Traits after dealing the students at random into classes of the same sizes."""

    def deal(count: int) -> Ints:
        rows = np.tile(np.arange(len(marks)), (count, 1))
        return rng.permuted(rows, axis=1, out=rows)

    return _drawn(marks, sizes, draws, deal)


def resampled_traits(marks: Floats, sizes: Ints, draws: int, rng: np.random.Generator) -> Traits:
    """Traits after redrawing each class from its own students, with replacement."""
    first, size = np.repeat(np.cumsum(sizes) - sizes, sizes), np.repeat(sizes, sizes)

    def redraw(count: int) -> Ints:
        return first + (rng.random((count, len(marks))) * size).astype(np.intp)

    return _drawn(marks, sizes, draws, redraw)


def _drawn(marks: Floats, sizes: Ints, draws: int, draw: Callable[[int], Ints]) -> Traits:
    present = ~np.isnan(marks)
    deviation = np.nanstd(marks, axis=0)
    scores = (marks - np.nanmean(marks, axis=0)) / np.where(deviation > 1e-12, deviation, np.inf)
    scores[~present] = 0
    squares = scores * scores
    powers = np.hstack([present, scores, squares, squares * scores, squares * squares])

    values = np.empty((draws, 4, len(sizes), marks.shape[1]))
    counts = np.empty((draws, len(sizes), marks.shape[1]))
    step = max(1, _DRAWS_PER_BATCH // len(marks))
    for start in range(0, draws, step):
        rows = draw(min(step, draws - start))
        bounds = np.concatenate([[0], np.cumsum(np.tile(sizes, len(rows)))])
        membership = csr_array(
            (np.ones(rows.size), rows.ravel(), bounds), shape=(len(bounds) - 1, len(marks))
        )
        sums = (membership @ powers).reshape(len(rows), len(sizes), 5, -1)
        sums = np.ascontiguousarray(np.moveaxis(sums, 2, 0))
        counts[start : start + step] = sums[0]
        values[start : start + step] = _from_power_sums(sums)
    return Traits(values, counts)


def _from_power_sums(sums: Floats) -> Floats:
    mean, raw2, raw3, raw4 = sums[1:] / np.maximum(sums[0], 1)
    mean2 = mean * mean
    central2 = raw2 - mean2
    central3 = raw3 - mean * (3 * raw2 - 2 * mean2)
    central4 = raw4 - mean * (4 * raw3 - mean * (6 * raw2 - 3 * mean2))
    # The moments of the marks blurred by a normal curve with the floor's variance.
    variance = central2 + _VARIANCE_FLOOR
    kurtosis = (central4 + 3 * _VARIANCE_FLOOR * (central2 + variance)) / (variance * variance)
    skewness = central3 / (variance * np.sqrt(variance))
    # Both are bounded, so that one stray mark cannot make a class an outlier. The split is 1/3
    # for a bell curve and nears 1 for two separate halves.
    lean = skewness / np.sqrt(kurtosis)
    split = 1 / (kurtosis - skewness * skewness)
    return np.stack([mean, np.log(variance) / 2, lean, split], axis=1)
