"""k-means, in batch rounds or by transferring one item at a time."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import (
    TIE,
    Floats,
    Ints,
    Seed,
    as_points,
    check_group_count,
    count_distinct,
    group_means,
    renumber,
)
from classlens.algorithms.clustering import seeding
from classlens.algorithms.clustering.self_updating import self_updating
from classlens.algorithms.compiling import compiled
from classlens.algorithms.options import known_word

#: Items assigned at once, so that their distances stay in cache.
_BLOCK = 512


@dataclass(frozen=True, eq=False)
class KMeans:
    #: Group g is the one that grew from the g-th starting centre.
    labels: Ints
    centres: Floats
    #: The sum of squared distances from items to their centres.
    inertia: float
    rounds: int
    settled: bool


def kmeans(
    points: ArrayLike,
    k: int,
    start: str | ArrayLike = "spread",
    *,
    starts: int = 10,
    algorithm: str = "batch",
    running_means: bool = False,
    limit: int = 100,
    seed: Seed = 0,
) -> KMeans:
    """Split items x variables into k groups with a locally least inertia.

    `start` is `spread` (as in SPSS), `su` (the self-updating groups), `plus_plus` or `random`
    (each tried `starts` times, keeping the best), k x variables centres, or one label per item.
    A `plus_plus` run ends by making any single move that lowers the inertia.
    `algorithm` is `batch` or `transfer`. `running_means` is SPSS's extra first pass.
    """
    rows = as_points(points)
    check_group_count(k, count_distinct(rows, k if k > 0 else len(rows)))
    if min(starts, limit) < 1:
        raise ValueError(f"starts and limit must be at least 1, not {starts} and {limit}.")
    in_batches = known_word(algorithm, ("batch", "transfer"), "a k-means algorithm") == "batch"
    columns = rows.T.copy()

    def run(first: Floats | Ints) -> KMeans:
        if first.ndim == 2:
            centres = first.astype(np.float64, order="C")
        elif in_batches or running_means:
            centres = group_means(rows, first.astype(np.intp))
        else:
            return _transfer(rows, first.astype(np.intp), limit)
        if running_means:
            centres = seeding.after_running_means(rows, centres)
        if in_batches:
            return _batch(columns, centres, limit)
        return _transfer(rows, _batch(columns, centres, 1).labels, limit)

    if isinstance(start, str):
        start = known_word(start, ("spread", "plus_plus", "random", "su"), "a k-means start")
    fits = [run(first) for first in _starts(rows, k, start, starts, seed)]
    if isinstance(start, str) and start == "plus_plus":
        fits = [_polished(rows, fit, limit) if fit.settled else fit for fit in fits]
    return min(fits, key=lambda fit: fit.inertia)


def _polished(rows: Floats, fit: KMeans, limit: int) -> KMeans:
    better = _transfer(rows, fit.labels.copy(), limit, by_inertia=True)
    return replace(better, rounds=fit.rounds + better.rounds) if better.settled else fit


def _starts(
    rows: Floats, k: int, start: str | ArrayLike, count: int, seed: Seed
) -> list[Floats | Ints]:
    """Each start, as centres or as a partition."""
    if not isinstance(start, str):
        return [_given_start(rows, k, np.asarray(start))]
    match start:
        case "spread":
            return [rows[seeding.spread_rows(rows, k)]]
        case "plus_plus":
            return list(rows[seeding.plus_plus_rows(rows, k, count, np.random.default_rng(seed))])
        case "random":
            rng = np.random.default_rng(seed)
            return [seeding.random_partition(len(rows), k, rng) for _ in range(count)]
        case _:
            return [self_updating(rows).tree().cut(k)]


def _given_start(rows: Floats, k: int, start: Floats | Ints) -> Floats | Ints:
    if start.shape == (k, rows.shape[1]):
        return as_points(start)
    if start.shape == (len(rows),) and (labels := renumber(start)).max() == k - 1:
        return labels
    raise ValueError(
        f"A start must be {k} x {rows.shape[1]} centres, or {len(rows)} labels of {k} groups."
    )


def _batch(columns: Floats, centres: Floats, limit: int) -> KMeans:
    labels, sizes = np.full(columns.shape[1], -1), np.empty(len(centres))
    room = np.zeros((3, len(labels)))
    rounds, settled, inertia = _batch_rounds(columns, centres, labels, limit, room, sizes)
    if not settled:
        inertia = float(((columns - centres.T.take(labels, axis=1)) ** 2).sum())
    return KMeans(labels, centres, inertia, rounds, settled)


@compiled
def _batch_rounds(
    columns: Floats, centres: Floats, labels: Ints, limit: int, room: Floats, sizes: Floats
) -> tuple[int, bool, float]:
    """Update `centres` and `labels` in place. Gives the rounds, and the inertia if it settled."""
    (k, variables), items = centres.shape, len(labels)
    gaps, least, nearest = room[0], room[1], room[2]
    for round_ in range(1, limit + 1):
        for first in range(0, items, _BLOCK):
            block = range(np.uintp(first), np.uintp(min(first + _BLOCK, items)))
            for group in range(k):
                for variable in range(variables):
                    middle = centres[group, variable]
                    for item in block:
                        gap = columns[variable, item] - middle
                        gaps[item] = gap * gap + (gaps[item] if variable else 0.0)
                for item in block:
                    closer = (group == 0) | (gaps[item] < least[item] * (1 - TIE))
                    least[item] = min(gaps[item], least[item] if group else np.inf)
                    nearest[item] += (group - nearest[item]) * closer
                sizes[group] = 0

        for item in range(items):
            sizes[np.uintp(nearest[item])] += 1
        for group in range(k):
            if sizes[group] == 0:  # it takes the farthest item that is not alone
                farthest, widest = 0, -1.0
                for item in range(items):
                    if least[item] > widest and sizes[np.uintp(nearest[item])] > 1:
                        farthest, widest = item, least[item]
                sizes[np.uintp(nearest[farthest])] -= 1
                sizes[group], nearest[farthest], least[farthest] = 1, group, 0

        moved, inertia = 0, 0.0
        for item in range(items):
            moved += labels[item] != nearest[item]
            labels[item] = nearest[item]
            inertia += least[item]
        if not moved:
            return round_, True, inertia

        for group in range(k):
            for variable in range(variables):
                centres[group, variable] = 0
        for item in range(items):
            own = np.uintp(labels[item])
            part = 1 / sizes[own]
            for variable in range(variables):
                centres[own, variable] += columns[variable, item] * part
    return limit, False, 0.0


def _transfer(rows: Floats, labels: Ints, limit: int, *, by_inertia: bool = False) -> KMeans:
    centres, sizes = group_means(rows, labels), np.bincount(labels)
    rounds, settled = 0, False
    while not settled and rounds < limit:
        settled = not _transfer_pass(rows, centres, labels, sizes, by_inertia)
        rounds += 1
    return KMeans(labels, centres, float(((rows - centres[labels]) ** 2).sum()), rounds, settled)


@compiled
def _transfer_pass(
    rows: Floats, centres: Floats, labels: Ints, sizes: Ints, by_inertia: bool
) -> bool:
    """Move each item in turn to a strictly nearer centre, if any. Says whether one moved.

    `by_inertia` is Hartigan's rule: it allows for how a move shifts both centres, and so makes
    every move that lowers the inertia.
    """
    moved = False
    for item in range(len(rows)):
        own = nearest = labels[item]
        if sizes[own] == 1:
            continue
        least = to_own = np.inf
        for group in range(len(centres)):
            gap = 0.0
            for variable in range(rows.shape[1]):
                gap += (rows[item, variable] - centres[group, variable]) ** 2
            if by_inertia:
                gap *= sizes[group] / (sizes[group] + (-1 if group == own else 1))
            if gap < least * (1 - TIE):
                nearest, least = group, gap
            if group == own:
                to_own = gap
        if least < to_own * (1 - TIE):
            labels[item], moved = nearest, True
            for group, change in ((own, -1), (nearest, 1)):
                sizes[group] += change
                for variable in range(rows.shape[1]):
                    pull = rows[item, variable] - centres[group, variable]
                    centres[group, variable] += change * pull / sizes[group]
    return moved
