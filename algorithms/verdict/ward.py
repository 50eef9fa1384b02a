"""Ward's tree for classes weighted by their size, which SciPy's linkage cannot do."""

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.compiling import compiled


@compiled
def weighted_ward(points: Floats, weights: Floats, tree: Floats) -> None:
    """Fill `tree` (sets, classes - 1, 3) from `points` (sets, classes, axes), which it overwrites.

    Each row is two nodes, numbered as in SciPy, and the inertia that merging them adds.
    `weights` is (sets, classes) and is overwritten too.
    """
    sets, count, axes = points.shape
    node = np.empty(count, np.int64)
    nearest = np.empty(count, np.int64)
    cost = np.empty(count, np.float64)
    for each in range(sets):
        centre, weight = points[each], weights[each]
        for i in range(count):
            node[i], nearest[i] = i, -1
        kept = gone = -1
        for step in range(count - 1):
            best = -1
            for i in range(count):
                if weight[i] == 0:
                    continue
                # A merge never brings a cluster nearer, so only its own neighbours look again.
                if i == kept or nearest[i] == kept or nearest[i] == gone:
                    cost[i] = np.inf
                    for j in range(count):
                        if j == i or weight[j] == 0:
                            continue
                        squared = 0.0
                        for axis in range(axes):
                            gap = centre[i, axis] - centre[j, axis]
                            squared += gap * gap
                        added = squared * weight[i] * weight[j] / (weight[i] + weight[j])
                        if added < cost[i]:
                            cost[i], nearest[i] = added, j
                if best < 0 or cost[i] < cost[best]:
                    best = i
            kept, gone = best, nearest[best]
            tree[each, step, 0], tree[each, step, 1] = node[kept], node[gone]
            tree[each, step, 2] = cost[kept]
            pull = weight[gone] / (weight[kept] + weight[gone])
            for axis in range(axes):
                centre[kept, axis] += pull * (centre[gone, axis] - centre[kept, axis])
            weight[kept] += weight[gone]
            weight[gone] = 0
            node[kept] = count + step


def ward_trees(points: Floats, weights: Floats) -> Floats:
    """A tree for each of `points` (sets, classes, axes); see `weighted_ward`."""
    sets, count, _ = points.shape
    trees = np.empty((sets, count - 1, 3))
    weighted_ward(np.array(points, order="C"), np.tile(weights, (sets, 1)), trees)
    return trees
