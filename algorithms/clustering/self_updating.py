"""The self-updating process (Chen and Shiu, 2007): points drift together and so form groups."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from classlens.algorithms.arrays import Floats, Ints, as_points
from classlens.algorithms.clustering.trees import Tree, linkage


@dataclass(frozen=True, eq=False)
class SelfUpdating:
    labels: Ints
    #: Where each item ended.
    positions: Floats
    #: The mean distance between items, beyond which they do not pull on each other.
    reach: float
    #: The distance over which the pull fades, and within which items end as one group.
    decay: float
    rounds: int
    settled: bool

    def tree(self) -> Tree:
        """Ward's tree of the final positions. Its cuts join or split the groups to make any k."""
        return linkage(self.positions, "ward")


def self_updating(points: ArrayLike, epsilon: float = 0.01, limit: int = 1000) -> SelfUpdating:
    """Move each item to a weighted mean of its neighbours until none moves more than `epsilon`.

    `epsilon` is in the data's units and is part of the model: a smaller one gives fewer groups.
    """
    positions = as_points(points)
    if not epsilon > 0:
        raise ValueError(f"epsilon must be above 0, not {epsilon}.")
    count = len(positions)
    reach = float(cdist(positions, positions).sum()) / max(count * (count - 1), 1)
    decay, rounds, settled = reach / 10, 0, reach == 0
    while not settled and rounds < limit:
        distances = cdist(positions, positions)
        pull = np.exp(distances / -decay) * (distances <= reach * (1 + 1e-12))
        moved = pull @ positions / pull.sum(axis=1, keepdims=True)
        settled = bool(np.abs(moved - positions).max() <= epsilon)
        positions, rounds = moved, rounds + 1
    chains = linkage(positions, "single")
    labels = chains.cut(chains.groups_at(decay))
    return SelfUpdating(labels, positions, reach, decay, rounds, settled)
