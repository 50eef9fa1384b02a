"""Many swaps at a step, for classes so large that one swap hardly shows."""

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.balance.seating import Seating

#: A batch is at most this share of a class.
_LARGEST_BATCH = 0.025


def swap_in_batches(seating: Seating, price: float) -> None:
    """Between the two least alike classes, swaps the students who most make them differ."""
    is_free = (seating.heads == 1) & ~seating.barred.any(axis=1)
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
        gains = -2 * brought @ gap - seating.per_head[pair].sum() * (brought**2).sum(axis=1)
        count = int((gains - 2 * price * np.arange(1, most + 1)).argmax()) + 1
        if count == 1:
            return
        seating.exchange(ours[:count], theirs[:count], gains[count - 1])


def _furthest(seating: Seating, among: np.ndarray, direction: Floats, count: int) -> Ints:
    """The parties that lie furthest in `direction`, the furthest first."""
    parties = np.flatnonzero(among)
    behind = seating.traits.take(parties, axis=0) @ -direction
    chosen = np.argpartition(behind, count)[:count]
    return parties[chosen[np.argsort(behind[chosen])]]
