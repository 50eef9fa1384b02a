"""Ways to choose the first centres of k-means."""

import math

import numpy as np

from classlens.algorithms.arrays import TIE, Floats, Ints, first_least
from classlens.algorithms.compiling import compiled


def spread_rows(points: Floats, k: int) -> Ints:
    """The rows that SPSS's QUICK CLUSTER picks in one pass, as far apart as it can find."""
    seeds = np.arange(k)
    if k > 1:
        _displace_seeds(points, seeds, np.empty(k), np.empty(k), np.empty(k, np.intp))
    return seeds


@compiled
def _displace_seeds(points: Floats, seeds: Ints, gaps: Floats, apart: Floats, beside: Ints) -> None:
    """Each later row takes a seed's place, if that spreads the seeds further.

    `gaps` is room for a row's distance to each seed, `apart` for each seed's to the seed nearest
    to it, and `beside` for which that is.
    """
    has_changed, closest = True, 0
    for row in range(len(seeds), len(points)):
        if has_changed:
            for slot in range(len(seeds)):
                beside[slot] = _nearest_seed(points, seeds[slot], seeds, gaps, slot)
                apart[slot] = gaps[beside[slot]]
                if slot == 0 or apart[slot] * (1 + TIE) < apart[closest]:
                    closest = slot
        nearest = _nearest_seed(points, row, seeds, gaps, len(seeds))
        second = _nearest_seed(points, row, seeds, gaps, nearest)
        has_changed = True
        if gaps[nearest] > apart[closest] * (1 + TIE):
            other = beside[closest]
            seeds[other if gaps[other] * (1 + TIE) < gaps[closest] else closest] = row
        elif gaps[second] > apart[nearest] * (1 + TIE):
            seeds[nearest] = row
        else:
            has_changed = False


@compiled
def _nearest_seed(points: Floats, row: int, seeds: Ints, gaps: Floats, but_not: int) -> int:
    """The slot of the nearest seed, `but_not` that one. Fills `gaps` with each seed's distance."""
    nearest = -1
    for slot, seed in enumerate(seeds):
        square = 0.0
        for variable in range(points.shape[1]):
            square += (points[row, variable] - points[seed, variable]) ** 2
        gaps[slot] = math.sqrt(square)
        if slot != but_not and (nearest < 0 or gaps[slot] * (1 + TIE) < gaps[nearest]):
            nearest = slot
    return nearest


def plus_plus_rows(points: Floats, k: int, starts: int, rng: np.random.Generator) -> Ints:
    """Starts x k rows, by greedy k-means++ (Arthur and Vassilvitskii, 2007), all starts at once."""
    trials, numbers = 2 + int(math.log(k)), np.arange(starts)
    rows = np.empty((starts, k), dtype=np.intp)
    rows[:, 0] = rng.integers(len(points), size=starts)
    # |x - y|^2 = (x, |x|^2, 1) . (-2y, 1, |y|^2), so one matrix product gives all the distances.
    centred = points - points.mean(axis=0)
    squares, ones = (centred**2).sum(axis=1), np.ones(len(points))
    left, right = (
        np.column_stack([centred, squares, ones]),
        np.vstack([-2 * centred.T, ones, squares]),
    )
    nearest = left[rows[:, 0]] @ right
    for slot in range(1, k):
        running = np.abs(nearest).cumsum(axis=1)
        targets = rng.random((starts, trials)) * running[:, -1:]
        tried = np.array([running[start].searchsorted(targets[start]) for start in numbers])
        outcomes = (left[tried.ravel()] @ right).reshape(starts, trials, -1)
        np.minimum(outcomes, nearest[:, None], out=outcomes)
        best = outcomes.sum(axis=2).argmin(axis=1)
        rows[:, slot], nearest = tried[numbers, best], outcomes[numbers, best]
    return rows


def random_partition(items: int, k: int, rng: np.random.Generator) -> Ints:
    """Labels for k groups of nearly equal size."""
    return rng.permutation(items) % k


def after_running_means(points: Floats, seeds: Floats) -> Floats:
    """The centres after one pass in which each row pulls its nearest centre towards itself."""
    centres, counts = seeds.copy(), np.ones(len(seeds))
    for point in points:
        nearest = first_least(((centres - point) ** 2).sum(axis=1))
        counts[nearest] += 1
        centres[nearest] += (point - centres[nearest]) / counts[nearest]
    return centres
