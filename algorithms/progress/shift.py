"""Whether a whole cohort's marks in a subject moved, and which such moves are news."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from classlens.algorithms.arrays import Flags, Floats, Ints

# In student SDs.
_SMALLEST_SHIFT, _SMALLEST_NEWS = 0.1, 0.3
# With this many papers, a school shows how much its papers ordinarily differ from term to term.
_PAPERS_FOR_A_SPREAD = 6
_NEWS_SDS = 2.5
_SDS_PER_MEDIAN_DEVIATION = 1.4826


@dataclass(frozen=True)
class MeanShift:
    change: float
    #: Half its 95% interval.
    margin: float
    real: bool


def mean_shift(
    before: Floats, after: Floats, pairs: tuple[Ints, Ints], gains: Floats, false_shifts: float
) -> MeanShift:
    """The change from the mean of all `before` to that of all `after`.

    `pairs` gives the two places of each student who is in both. `gains` are the classes' own
    changes: a shift that most of them do not share is one class's doing, or that of who sat it.
    """
    old, new = ((m - m.mean()) / np.sqrt(len(m) * max(len(m) - 1, 1)) for m in (before, after))
    variance = old @ old + new @ new - 2 * old[pairs[0]] @ new[pairs[1]]
    error, freedom = np.sqrt(max(variance, 1e-18)), max(min(len(old), len(new)) - 1, 1)
    change = after.mean() - before.mean()
    real = (
        2 * stdtr(freedom, -abs(change) / error) <= false_shifts
        and abs(change) > _SMALLEST_SHIFT * after.std()
        and (len(gains) == 0 or np.mean(gains / change > 0.5) > 0.5)
    )
    return MeanShift(float(change), float(stdtrit(freedom, 0.975) * error), bool(real))


def shifts_are_news(sizes: Floats) -> Flags:
    """Which of a school's shifts, in student SDs, are beyond how its papers ordinarily differ."""
    least = _SMALLEST_NEWS
    if len(sizes) >= _PAPERS_FOR_A_SPREAD:
        spread = _SDS_PER_MEDIAN_DEVIATION * np.median(np.abs(sizes - np.median(sizes)))
        least = max(least, _NEWS_SDS * spread)
    return np.abs(sizes) >= least
