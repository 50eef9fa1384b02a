"""A class as four numbers per subject, for the real classes and for resampled ones.

The four are its mean, spread, lean and split. All follow from sums of powers of the marks, so a
thousand shuffles cost little. Unlike the values of a density curve, they move
in a straight line as a class's level rises, so a continuum does not bend into false groups.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, z_scores
from classlens.algorithms.compiling import compiled

MEAN, SPREAD, LEAN, SPLIT = range(4)
# Added to a class's variance (the cohort's is 1), so that equal marks give finite traits.
_VARIANCE_FLOOR = 0.05
_DRAWS_PER_BATCH = 50_000
_CELLS_AT_ONCE, _FEWEST_DRAWS_AT_ONCE = 1_000_000, 50


@dataclass(frozen=True)
class Traits:
    #: (draws, trait, classes, subjects)
    values: Floats
    #: Marks behind each value: (draws, classes, subjects).
    counts: Floats
    #: Whether every class has marks in every subject.
    is_complete: bool


def real_traits(marks: Floats, sizes: Ints) -> Traits:
    """`marks` is (students, subjects), class after class, with NaN for a missing mark."""
    return _drawn(marks, sizes, 1, lambda _: np.arange(len(marks))[None])


def shuffled_traits(
    marks: Floats, sizes: Ints, draws: int, rng: np.random.Generator
) -> Iterator[Traits]:
    """Traits after dealing the students at random into classes of the same sizes.

    The draws come in rounds that fit in memory; a school's all fit in one.
    """

    def deal(count: int) -> Ints:
        rows = np.tile(np.arange(len(marks)), (count, 1))
        return rng.permuted(rows, axis=1, out=rows)

    at_once = max(_FEWEST_DRAWS_AT_ONCE, _CELLS_AT_ONCE // (len(sizes) * marks.shape[1]))
    for done in range(0, draws, at_once):
        yield _drawn(marks, sizes, min(at_once, draws - done), deal)


def resampled_traits(marks: Floats, sizes: Ints, draws: int, rng: np.random.Generator) -> Traits:
    """Traits after redrawing each class from its own students, with replacement."""
    first, size = np.repeat(np.cumsum(sizes) - sizes, sizes), np.repeat(sizes, sizes)

    def redraw(count: int) -> Ints:
        return first + (rng.random((count, len(marks))) * size).astype(np.intp)

    return _drawn(marks, sizes, draws, redraw)


def _drawn(marks: Floats, sizes: Ints, draws: int, draw: Callable[[int], Ints]) -> Traits:
    present = ~np.isnan(marks)
    scores = np.where(present, z_scores(marks), 0)
    squares = scores * scores
    powers = np.hstack([present, scores, squares, squares * scores, squares * squares]).copy("C")

    values = np.empty((draws, 4, len(sizes), marks.shape[1]))
    counts = np.empty((draws, len(sizes), marks.shape[1]))
    step, sums = max(1, _DRAWS_PER_BATCH // len(marks)), np.empty(powers.shape[1])
    for start in range(0, draws, step):
        rows, batch = draw(min(step, draws - start)), slice(start, start + step)
        _fill(powers, rows, sizes, sums, values[batch], counts[batch])
    takes = np.add.reduceat(present, np.cumsum(sizes) - sizes, dtype=np.intp) > 0
    # A class that lacks a subject is placed by those that it has, in shuffles as in reality.
    for owner in np.flatnonzero(~takes.all(axis=1)):
        has, traits, marked = takes[owner], values[:, :, owner], counts[:, owner]
        traits[..., ~has] = traits[..., has].mean(axis=-1, keepdims=True)
        marked[..., ~has] = marked[..., has].mean(axis=-1, keepdims=True)
    return Traits(values, counts, is_complete=bool(takes.all()))


@compiled
def _fill(
    powers: Floats, rows: Ints, sizes: Ints, sums: Floats, values: Floats, counts: Floats
) -> None:
    """`rows` (draws, students) seats the students, class after class. `sums` is working room."""
    subjects = counts.shape[2]
    for draw in range(len(rows)):
        start = 0
        for owner in range(len(sizes)):
            for column in range(len(sums)):
                sums[column] = 0
            for seat in range(start, start + sizes[owner]):
                student = rows[draw, seat]
                for column in range(len(sums)):
                    sums[column] += powers[student, column]
            start += sizes[owner]

            for subject in range(subjects):
                counts[draw, owner, subject] = sums[subject]
                share = 1 / max(sums[subject], 1.0)
                mean, raw2 = share * sums[subjects + subject], share * sums[2 * subjects + subject]
                raw3, raw4 = (
                    share * sums[3 * subjects + subject],
                    share * sums[4 * subjects + subject],
                )
                second = raw2 - mean * mean
                third = raw3 - mean * (3 * raw2 - 2 * mean * mean)
                fourth = raw4 - mean * (4 * raw3 - mean * (6 * raw2 - 3 * mean * mean))
                # The moments of the marks blurred by a normal curve with the floor's variance.
                variance = second + _VARIANCE_FLOOR
                kurtosis = (fourth + 3 * _VARIANCE_FLOOR * (second + variance)) / (
                    variance * variance
                )
                skewness = third / (variance * math.sqrt(variance))
                values[draw, MEAN, owner, subject] = mean
                values[draw, SPREAD, owner, subject] = math.log(variance) / 2
                # Both are bounded, so that one stray mark cannot make a class an outlier. The
                # split is 1/3 for a bell curve and nears 1 for two separate halves.
                values[draw, LEAN, owner, subject] = skewness / math.sqrt(kurtosis)
                values[draw, SPLIT, owner, subject] = 1 / (kurtosis - skewness * skewness)
