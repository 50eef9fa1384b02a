"""Trees of merges: building them, cutting them, and the jumps between their heights."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster import hierarchy

from classlens.algorithms.arrays import TIE, Floats, Ints, check_group_count, renumber
from classlens.algorithms.distances import as_distances, numeric_distances
from classlens.algorithms.options import known_word


@dataclass(frozen=True, eq=False)
class Tree:
    """The n - 1 merges of n items. As in SciPy, step s makes the node numbered n + s."""

    #: Steps x 2: the nodes joined.
    merges: Ints
    heights: Floats
    #: Width tree: each merge's width when students are shuffled among the classes.
    chance: Floats | None = None
    #: Fuzzy tree, steps x 2: how firmly each of the two nodes belongs to the merge.
    memberships: Floats | None = None

    @property
    def items(self) -> int:
        return len(self.heights) + 1

    def cut(self, k: int) -> Ints:
        """Each item's group after n - k merges."""
        check_group_count(k, self.items)
        top = list(range(2 * self.items - k))
        made = self.merges[: self.items - k].tolist()
        for node, (left, right) in reversed(list(enumerate(made, start=self.items))):
            top[left] = top[right] = top[node]
        return renumber(top[: self.items])

    def members(self) -> list[list[int]]:
        """The sorted items of the cluster made at each step."""
        nodes = [[item] for item in range(self.items)]
        for left, right in self.merges.tolist():
            nodes.append(sorted(nodes[left] + nodes[right]))
        return nodes[self.items :]

    def jumps(self) -> dict[int, float]:
        """For k = 2..n-1, how much higher the merge that ends k groups is than the one before."""
        return dict(enumerate(np.diff(self.heights)[::-1].tolist(), start=2))

    def groups_at(self, height: float) -> int:
        """The number of groups left once every merge up to this height is made."""
        return 1 + int((self.heights > height + TIE * max(1, height)).sum())


def linkage(points: ArrayLike, method: str = "average", distance: str = "euclidean") -> Tree:
    """Single, complete, average or Ward linkage of items x variables.

    `distance` is any that `numeric_distances` takes, or `precomputed` when `points` is a square
    matrix of distances. Ward's method needs Euclidean distances. Ties fall as in SciPy.
    """
    method = known_word(method, ("single", "complete", "average", "ward"), "a linkage")
    if method == "ward" and distance not in ("euclidean", "precomputed"):
        raise ValueError(f"Ward's method needs Euclidean distance, not {distance}.")
    if distance == "precomputed":
        distances = as_distances(points)
    else:
        distances = numeric_distances(points, distance)
    if len(distances) == 1:
        return Tree(np.empty((0, 2), dtype=np.intp), np.empty(0))
    steps = hierarchy.linkage(distances[~np.tri(len(distances), dtype=bool)], method)
    return Tree(steps[:, :2].astype(np.intp), steps[:, 2].copy())


def agglomerate(distances: Floats, join: Callable[[int, int, Ints], Floats]) -> Tree:
    """Merge the closest two clusters until one is left, for linkages that SciPy lacks.

    A cluster is known by its first item. `join(kept, gone, others)` is told of each merge, and
    returns the new cluster's distance to each of the others. Ties go to the first pair.
    """
    count = len(distances)
    # Rows stand in for columns below, so not even rounding may tell the two apart.
    distances = np.minimum(distances, distances.T)
    np.fill_diagonal(distances, np.inf)
    nearest = distances.min(axis=1)
    alive = np.ones(count, dtype=bool)
    nodes = list(range(count))
    merges, heights = np.empty((count - 1, 2), dtype=np.intp), np.empty(count - 1)
    for step in range(count - 1):
        height = nearest.min()
        tied = height + TIE * abs(height)
        kept = int((nearest <= tied).argmax())
        gone = int((distances[kept] <= tied).argmax())
        merges[step], heights[step] = (nodes[kept], nodes[gone]), height
        nodes[kept] = count + step

        alive[kept] = alive[gone] = False
        others = np.flatnonzero(alive)
        alive[kept] = True
        stale = np.minimum(distances[kept], distances[gone]) <= nearest
        stale[kept] = True  # in a tie, its nearest need not have been the one that it joins
        distances[gone] = distances[:, gone] = nearest[gone] = np.inf
        distances[kept, others] = distances[others, kept] = join(kept, gone, others)
        np.minimum(nearest, distances[kept], out=nearest)
        stale &= alive
        nearest[stale] = distances[stale].min(axis=1)
    return Tree(merges, heights)
