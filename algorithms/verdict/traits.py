"""A class as four numbers per subject, for the real classes and for resampled ones.

The four are its mean, spread, lean and split. All follow from sums of powers of the marks, so a
thousand shuffles cost little. Unlike the values of a density curve, they move
in a straight line as a class's level rises, so a continuum does not bend into false groups.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from classlens.algorithms.arrays import Floats, Ints, mark_counts
from classlens.algorithms.compiling import compiled

MEAN, SPREAD, LEAN, SPLIT = range(4)
# Added to a class's variance (the cohort's is 1), so that equal marks give finite traits.
_VARIANCE_FLOOR = 0.05
#: Few enough that their memory is reused: fresh memory costs more than the sums do.
_SEATS_AT_ONCE = 100_000
_CELLS_AT_ONCE, _FEWEST_DRAWS_AT_ONCE = 1_000_000, 50

#: (draws, students): the student in each seat, class after class.
_Seats = NDArray[np.uint32]


@dataclass(frozen=True)
class Traits:
    """In memory the draws lie side by side: NumPy is slow along an axis of a few subjects."""

    #: (draws, trait, classes, subjects)
    values: Floats
    #: Marks behind each value: (draws, classes, subjects).
    counts: Floats
    #: Whether every class has marks in every subject.
    is_complete: bool


def real_traits(scores: Floats, sizes: Ints) -> Traits:
    """`scores` holds z-scores: (students, subjects), class after class, NaN for no mark."""
    return _drawn(scores, sizes, 1, lambda _: np.arange(len(scores), dtype=np.uint32)[None])


def shuffled_traits(
    scores: Floats, sizes: Ints, draws: int, rng: np.random.Generator
) -> Iterator[Traits]:
    """Traits after dealing the students at random into classes of the same sizes.

    The draws come in rounds that fit in memory; a school's all fit in one.
    """
    at_once = max(_FEWEST_DRAWS_AT_ONCE, _CELLS_AT_ONCE // (len(sizes) * scores.shape[1]))
    deal = partial(permutations, len(scores), rng=rng)
    for done in range(0, draws, at_once):
        yield _drawn(scores, sizes, min(at_once, draws - done), deal)


def resampled_traits(scores: Floats, sizes: Ints, draws: int, rng: np.random.Generator) -> Traits:
    """Traits after redrawing each class from its own students, with replacement."""
    first = np.repeat(np.cumsum(sizes) - sizes, sizes).astype(np.uint32)
    size = np.repeat(sizes, sizes).astype(np.float64)

    def redraw(count: int) -> _Seats:
        picks = rng.random((count, len(scores)))
        picks *= size
        return first + picks.astype(np.uint32)

    return _drawn(scores, sizes, draws, redraw)


def permutations(students: int, count: int, rng: np.random.Generator) -> _Seats:
    """The shuffles that `rng.permuted` gives, in under half of its time."""
    seats = np.tile(np.arange(students, dtype=np.uint32), (count, 1))
    swaps, done = count * (students - 1), 0
    while done < swaps:
        done = _swap(seats, rng.integers(2**32, size=swaps - done, dtype=np.uint32), done)
    return seats


@compiled
def _swap(seats: _Seats, randoms: NDArray[np.uint32], done: int) -> int:
    """Go on with Fisher and Yates's shuffle of each row. Gives the number of swaps done by now.

    A random number picks a seat by its low bits. One that picks beyond the last seat swaps that
    seat with itself and is not counted, which is quicker than a branch that cannot be foreseen.
    """
    swaps, full_mask = seats.shape[1] - 1, 1
    while full_mask < swaps:
        full_mask = 2 * full_mask + 1
    row, last, mask = done // swaps, swaps - done % swaps, full_mask
    while last <= mask >> 1:
        mask >>= 1
    for random in randoms:
        pick = random & mask
        at, one, other = np.uintp(row), np.uintp(last), np.uintp(min(pick, last))
        seats[at, one], seats[at, other] = seats[at, other], seats[at, one]
        last -= pick <= last
        if last <= mask >> 1:
            mask >>= 1
            if last == 0:
                row, last, mask = row + 1, swaps, full_mask
    return int(row * swaps + swaps - last)


def _drawn(scores: Floats, sizes: Ints, draws: int, draw: Callable[[int], _Seats]) -> Traits:
    present = ~np.isnan(scores)
    columns, ones = np.where(present, scores, 0).T.copy(), present.T.astype(np.float64, order="C")
    sums = np.empty((5, len(sizes), scores.shape[1], draws))
    step = max(1, _SEATS_AT_ONCE // len(scores))
    for first in range(0, draws, step):
        _add_powers(columns, ones, sizes, draw(min(step, draws - first)), first, sums)
    _sums_to_traits(sums.reshape(5, -1))
    counts, values = sums[0].transpose(2, 0, 1), sums[1:].transpose(3, 0, 1, 2)
    np.log(values[:, SPREAD], out=values[:, SPREAD])

    takes = mark_counts(scores, sizes) > 0
    # A class that lacks a subject is placed by those that it has, in shuffles as in reality.
    for owner in np.flatnonzero(~takes.all(axis=1)):
        has, traits, marked = takes[owner], values[:, :, owner], counts[:, owner]
        traits[..., ~has] = traits[..., has].mean(axis=-1, keepdims=True)
        marked[..., ~has] = marked[..., has].mean(axis=-1, keepdims=True)
    return Traits(values, counts, is_complete=bool(takes.all()))


@compiled
def _add_powers(
    columns: Floats, ones: Floats, sizes: Ints, seats: _Seats, first: int, sums: Floats
) -> None:
    """Fill `sums` (powers 0 to 4, classes, subjects, draws), from the draw numbered `first` on.

    `columns` and `ones` are (subjects, students), and 0 for no mark.
    """
    for draw in range(len(seats)):
        start = 0
        for owner in range(len(sizes)):
            for subject in range(len(columns)):
                count = total = squares = cubes = fourths = 0.0
                for seat in range(np.uintp(start), np.uintp(start + sizes[owner])):
                    score = columns[subject, seats[draw, seat]]
                    square = score * score
                    count += ones[subject, seats[draw, seat]]
                    total += score
                    squares += square
                    cubes += square * score
                    fourths += square * square
                for power, found in enumerate((count, total, squares, cubes, fourths)):
                    sums[power, owner, subject, first + draw] = found
            start += sizes[owner]


@compiled
def _sums_to_traits(sums: Floats) -> None:
    """Overwrite the sums of powers 1 to 4 with the mean, standard deviation, lean and split."""
    for cell in range(sums.shape[1]):
        share = 1 / max(sums[0, cell], 1.0)
        mean, raw2 = share * sums[1, cell], share * sums[2, cell]
        raw3, raw4 = share * sums[3, cell], share * sums[4, cell]
        second = raw2 - mean * mean
        third = raw3 - mean * (3 * raw2 - 2 * mean * mean)
        fourth = raw4 - mean * (4 * raw3 - mean * (6 * raw2 - 3 * mean * mean))
        # The moments of the marks blurred by a normal curve with the floor's variance.
        variance = second + _VARIANCE_FLOOR
        deviation = math.sqrt(variance)
        kurtosis = (fourth + 3 * _VARIANCE_FLOOR * (second + variance)) / (variance * variance)
        skewness = third / (variance * deviation)
        sums[1 + MEAN, cell], sums[1 + SPREAD, cell] = mean, deviation
        # Both are bounded, so that one stray mark cannot make a class an outlier. The split is
        # 1/3 for a bell curve and nears 1 for two separate halves.
        sums[1 + LEAN, cell] = skewness / math.sqrt(kurtosis)
        sums[1 + SPLIT, cell] = 1 / (kurtosis - skewness * skewness)
