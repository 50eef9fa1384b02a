"""Where a class stands far lower in one subject than in its others. It takes only one term."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from classlens.algorithms.arrays import Flags, Floats

# In student SDs: below the class's own level, and below the subject's average.
_SMALLEST_LAG, _SMALLEST_DEFICIT = 0.7, 0.3
_FEWEST_OTHER_SUBJECTS, _FEWEST_OTHER_CLASSES = 2, 3
_FALSE_LAGS = 0.02


class WeakSubject(NamedTuple):
    row: int
    column: int
    #: The core subject that is typical of the class's others.
    typical_column: int
    #: In student SDs.
    lag: float


def weak_subjects(leads: Floats, errors: Floats, is_core: Flags, tests: int) -> list[WeakSubject]:
    """`leads` is classes x subjects: student SDs above the subject's average, NaN if not taken.

    `errors` are their standard errors, and `tests` is how many classes and subjects are looked at
    in all. Markers and intakes make every class a little uneven, so the yardstick is how uneven
    the other classes are.
    """
    lags = np.full_like(leads, np.nan)
    typical = np.zeros(leads.shape, np.intp)
    for row, own in enumerate(leads):
        taken = np.flatnonzero(~np.isnan(own))
        ranked = [at for at in taken[own[taken].argsort()].tolist() if is_core[at]]
        for column in taken.tolist():
            others = [at for at in ranked if at != column]
            if len(others) >= _FEWEST_OTHER_SUBJECTS:
                lower, upper = others[(len(others) - 1) // 2], others[len(others) // 2]
                lags[row, column] = (own[lower] + own[upper]) / 2 - own[column]
                typical[row, column] = upper
    candidates = (lags >= _SMALLEST_LAG) & (leads <= -_SMALLEST_DEFICIT)
    return [
        WeakSubject(row, column, int(typical[row, column]), float(lags[row, column]))
        for row, column in np.argwhere(candidates).tolist()
        if _chance(lags, row, column, errors[row, column]) <= _FALSE_LAGS / tests
    ]


def _chance(lags: Floats, row: int, column: int, error: float) -> float:
    """How often a class that is as uneven as the others would lag so far."""
    others = np.delete(lags, row, axis=0)
    takers = (~np.isnan(others)).sum(axis=0)
    if takers[column] < _FEWEST_OTHER_CLASSES:
        return 1.0
    usual = np.nansum(others, axis=0) / takers.clip(1)
    squares, freedom = np.nansum((others - usual) ** 2, axis=0), (takers - 1).clip(0)
    # Some subjects' markers differ more than the rest, so that subject's own scatter counts too.
    variance = max(squares.sum() / freedom.sum(), squares[column] / freedom[column], error**2)
    t = (lags[row, column] - usual[column]) / np.sqrt(variance * (1 + 1 / takers[column]) + 1e-12)
    return float(stdtr(freedom.sum(), -t))
