"""Whether students fall into a weak and a strong part with few between them."""

from functools import cache

import numpy as np

from classlens.algorithms.arrays import Floats

# The share of variance that the best cut explains is 0.64 for a bell curve, 0.75 for an even one.
_CLEAN_CUT = 0.77
_FALSE_SPLITS = 0.001
_SIMULATIONS = 4000
# Beyond this many students, chance never reaches `_CLEAN_CUT`.
_LARGE = 150
_SMALLEST_PART = 0.25
# Between the parts' means, in the cohort's standard deviations.
_SMALLEST_GAP = 1.2


def find_split(levels: Floats, fewest: int, step: float) -> float | None:
    """The highest level in the weak part, or None if there is no clear split.

    `levels` are z-scores, `fewest` is the least size of a part, and `step` is the distance between
    neighbouring marks, which must not itself pass for a gap.
    """
    count = len(levels)
    fewest = max(fewest, int(np.ceil(count * _SMALLEST_PART)))
    if count < 2 * fewest:
        return None
    ordered = np.sort(levels)
    between = _between(ordered[None])[0]
    weak = int(between.argmax()) + 1
    explained = between.max() / (ordered.var() + step**2 / 12 + 1e-12)
    if (
        explained < _CLEAN_CUT
        or min(weak, count - weak) < fewest
        or ordered[weak:].mean() - ordered[:weak].mean() < _SMALLEST_GAP
        or (count < _LARGE and explained < _chance_limit(count))
    ):
        return None
    return float(ordered[weak - 1])


def _between(ordered: Floats) -> Floats:
    """The variance between the two parts, for every cut of each sorted row."""
    count = ordered.shape[1]
    weak = np.arange(1, count)
    sums = np.cumsum(ordered - ordered.mean(axis=1, keepdims=True), axis=1)[:, :-1]
    between: Floats = sums**2 / (weak * (count - weak))
    return between


@cache
def _chance_limit(count: int) -> float:
    bells = np.sort(np.random.default_rng(count).standard_normal((_SIMULATIONS, count)), axis=1)
    return float(np.quantile(_between(bells).max(axis=1) / bells.var(axis=1), 1 - _FALSE_SPLITS))
