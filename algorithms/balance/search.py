"""Swaps students between classes, the most useful moves first.

Every move has a price, and a swap is made only when it gains more balance than its moves cost.
Swaps among students who have moved already are free, and sending one home earns the price back.
The price starts high and falls, so each placement on the way is a good one for its number of moves.
"""

import math
from collections.abc import Callable

import numpy as np

from classlens.algorithms.arrays import Flags, Floats, Ints
from classlens.algorithms.balance.seating import Seating
from classlens.algorithms.balance.traits import StudentTraits, Weights

# The first moves go to the gap in level, which is what a school sees. Then spread and shape catch
# up. At the end shape only has to stay within chance, while means and SDs are finely matched.
_LEVEL_FIRST = Weights(spread=0.5, shape=0.01)
_ALL_ROUND = Weights(spread=1, shape=0.1)
_FINE = Weights(spread=2, shape=0.005)
#: The prices at which each of those gives way to the next, and the search ends.
_LEVEL_PRICE, _ALL_ROUND_PRICE, _LAST_PRICE = 0.3, 0.01, 2e-5
_PRICE_FALL = 0.6
#: Even a free swap must gain this share of the price, or polishing would never end.
_LEAST_GAIN = 0.03

#: The search stops once class means and SDs are this close, in SDs of the whole year group.
_CLOSE_ENOUGH, _CLOSE_ENOUGH_IF_LARGE = 0.01, 0.0001
#: From this class size, one swap hardly shows, so swaps are made in batches first.
_LARGE_CLASS = 200
#: A batch is at most this share of a class.
_LARGEST_BATCH = 0.025
#: One step weighs at most this many parties of a class against this many others.
_MOST_OURS, _MOST_THEIRS = 64, 1024


def search(seating: Seating, traits: StudentTraits, rng: np.random.Generator) -> None:
    if np.count_nonzero(seating.sizes) < 2 or not traits.weighted(_FINE).any():
        return
    seating.set_traits(traits.weighted(_LEVEL_FIRST))
    if seating.sizes.max() < _LARGE_CLASS:
        # No move gains much more than that of the most unusual student.
        _swap(seating, _falling(float(seating.norms.max()), _LEVEL_PRICE), rng)
        seating.set_traits(traits.weighted(_ALL_ROUND))
        _swap(seating, _falling(_LEVEL_PRICE, _ALL_ROUND_PRICE), rng)
        weights, prices, tolerance = _FINE, _falling(_ALL_ROUND_PRICE, _LAST_PRICE), _CLOSE_ENOUGH
    else:
        _swap_in_batches(seating, _LEVEL_PRICE)
        seating.set_traits(traits.decorrelated())
        _swap_in_batches(seating, _LAST_PRICE)
        weights, prices, tolerance = _ALL_ROUND, [_LAST_PRICE], _CLOSE_ENOUGH_IF_LARGE

    def is_close_enough() -> bool:
        return traits.widest_gap(seating.means[seating.sizes > 0], weights) < tolerance

    seating.set_traits(traits.weighted(weights), traits.sample_correction(seating.sizes, weights))
    _swap(seating, prices, rng, until=is_close_enough)


def _falling(first: float, last: float) -> list[float]:
    count = math.ceil(math.log(last / max(first, last), _PRICE_FALL))
    return [first * _PRICE_FALL**step for step in range(count)]


def _swap(
    seating: Seating,
    prices: list[float],
    rng: np.random.Generator,
    until: Callable[[], bool] = lambda: False,
) -> None:
    """At each price, serves the class that is furthest out until none has a swap worth making."""
    for price in prices:
        unsettled = seating.sizes > 0
        while unsettled.any() and not until():
            imbalance = np.einsum("ij,ij->i", seating.sums, seating.means)
            here = int(np.where(unsettled, imbalance, -1).argmax())
            there = _make_best_swap(seating, here, price, rng)
            if there is None:
                unsettled[here] = False
            else:
                unsettled[there] = True


def _make_best_swap(
    seating: Seating, here: int, price: float, rng: np.random.Generator
) -> int | None:
    """Returns the other class of the swap, or None when no swap is worth its price."""
    inside = seating.class_of == here
    ours = _at_most(_MOST_OURS, np.flatnonzero(inside), rng)
    theirs = _at_most(_MOST_THEIRS, np.flatnonzero(~inside & (seating.barred[:, here] == 0)), rng)
    if not len(theirs):
        return None
    there = seating.class_of[theirs]
    change = imbalance_changes(seating, ours, theirs)
    our_moves = seating.away[ours] - seating.away[ours, here, None]
    their_moves = seating.away[theirs, here] - seating.away[theirs, there]
    cost = np.where(seating.barred[ours], np.inf, price * our_moves).take(there, axis=1)
    cost += price * their_moves
    cost += change
    if len(seating.party_sizes) < len(seating.party_of):
        cost[seating.party_sizes[ours, None] != seating.party_sizes[theirs]] = np.inf
    row, column = divmod(int(cost.argmin()), len(theirs))
    if cost[row, column] > -_LEAST_GAIN * price:
        return None
    seating.exchange(ours[[row]], theirs[[column]], -change[row, column])
    return int(there[column])


def imbalance_changes(seating: Seating, ours: Ints, theirs: Ints) -> Floats:
    """Ours x theirs: what each swap would add to the imbalance. `ours` share one class.

    A swap that brings traits d into our class adds 2 d.(our mean - their mean) + |d|^2 (1/our size
    + 1/their size). Written out, all swaps are one matrix product.
    """
    here, there = seating.class_of[ours[0]], seating.class_of[theirs]
    means, incoming = seating.means, seating.traits.take(theirs, axis=0)
    gap = (means[here] - means).take(there, axis=0)
    reach = seating.per_student[here] + seating.per_student[there]
    change: Floats = (-2 * seating.traits[ours]) @ (gap + reach[:, None] * incoming).T
    change += seating.norms[ours, None] * reach
    change += 2 * np.einsum("ij,ij->i", incoming, gap) + seating.norms[theirs] * reach
    return change


def _at_most(count: int, parties: Ints, rng: np.random.Generator) -> Ints:
    return parties if len(parties) <= count else rng.choice(parties, count, replace=False)


def _swap_in_batches(seating: Seating, price: float) -> None:
    """Between the two least alike classes, swaps the students who most make them differ."""
    is_free = (seating.party_sizes == 1) & ~seating.barred.any(axis=1)
    free_in_class = np.bincount(seating.class_of[is_free], minlength=len(seating.sizes))
    batches = (free_in_class * _LARGEST_BATCH).astype(int)
    large = np.flatnonzero(batches > 1)
    while len(large) > 1:
        means = seating.means[large]
        distances = ((means[:, None] - means) ** 2).sum(axis=2)
        first, second = divmod(int(distances.argmax()), len(large))
        pair, gap = large[[first, second]], means[first] - means[second]
        most = batches[pair].min()
        ours = _furthest(seating, is_free & (seating.class_of == pair[0]), gap, most)
        theirs = _furthest(seating, is_free & (seating.class_of == pair[1]), -gap, most)
        brought = (seating.traits[theirs] - seating.traits[ours]).cumsum(axis=0)
        gains = -2 * brought @ gap - seating.per_student[pair].sum() * (brought**2).sum(axis=1)
        count = int((gains - 2 * price * np.arange(1, most + 1)).argmax()) + 1
        if count == 1:
            return
        seating.exchange(ours[:count], theirs[:count], gains[count - 1])


def _furthest(seating: Seating, among: Flags, direction: Floats, count: int) -> Ints:
    """The parties that lie furthest in `direction`, the furthest first."""
    parties = np.flatnonzero(among)
    behind = seating.traits.take(parties, axis=0) @ -direction
    chosen = np.argpartition(behind, count)[:count]
    return parties[chosen[np.argsort(behind[chosen])]]
