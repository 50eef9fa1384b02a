"""Ways to choose the first centres of k-means."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from classlens.algorithms.arrays import TIE, Floats, Ints, first_least

#: Rows tested at once for whether they displace a seed.
_LOOK_AHEAD = 256


def spread_rows(points: Floats, k: int) -> Ints:
    """The rows that SPSS's QUICK CLUSTER picks in one pass, as far apart as it can find."""
    slots, row = np.arange(k), k
    while k > 1 and row < len(points):
        seeds = points[slots]
        apart = cdist(seeds, seeds)
        apart.flat[:: k + 1] = np.inf
        room = apart.min(axis=1) * (1 + TIE)
        gaps = cdist(points[row : row + _LOOK_AHEAD], seeds)
        nearest, ranked = gaps.argmin(axis=1), np.sort(gaps)
        far = ranked[:, 0] > room.min()
        displaces = far | (ranked[:, 1] > room[nearest])
        first = int(displaces.argmax())
        if not displaces[first]:
            row += _LOOK_AHEAD
            continue
        slot = nearest[first]
        if far[first]:
            one, other = divmod(first_least(apart), k)
            slot = other if gaps[first, other] * (1 + TIE) < gaps[first, one] else one
        slots[slot] = row + first
        row += first + 1
    return slots


def plus_plus_rows(points: Floats, k: int, starts: int, rng: np.random.Generator) -> Ints:
    """Starts x k rows, by greedy k-means++ (Arthur and Vassilvitskii, 2007), all starts at once."""
    trials, each = 2 + int(math.log(k)), np.arange(starts)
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
        tried = np.array([running[start].searchsorted(targets[start]) for start in each])
        outcomes = (left[tried.ravel()] @ right).reshape(starts, trials, -1)
        np.minimum(outcomes, nearest[:, None], out=outcomes)
        best = outcomes.sum(axis=2).argmin(axis=1)
        rows[:, slot], nearest = tried[each, best], outcomes[each, best]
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
