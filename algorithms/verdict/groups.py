"""Are there gaps between the classes, or do they only stretch along a continuum?"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, one_hot
from classlens.algorithms.clustering.trees import Tree
from classlens.algorithms.compiling import compiled

MAX_GROUPS = 8
MAX_BANDS = 3
#: At most this share of evenly scattered cohorts is called grouped; of bell-shaped ones, far less.
FALSE_GROUPS = 0.1
# Distances between two groups' centres, in standard deviations of their classes. Cutting an even
# scatter in two gives 3.5, however many classes there are; bands need only exceed sampling noise.
_GROUP_SEPARATION = 4.0
_BAND_SEPARATION = 3.0


@dataclass(frozen=True)
class Space:
    """The classes on the axes along which they really differ."""

    #: (classes, axes)
    points: Floats
    #: The sampling error of each point in each resample: (resamples, classes, axes).
    errors: Floats
    #: Students in each class.
    weights: Floats

    @cached_property
    def noise(self) -> Floats:
        """(classes, axes, axes): the covariance of each point's sampling error."""
        return self.errors.transpose(1, 2, 0) @ self.errors.transpose(1, 0, 2) / len(self.errors)

    def members(self, labels: Ints) -> Floats:
        """(groups, classes): a class's weight in its own group, and 0 in the others."""
        return one_hot(labels).T * self.weights

    def centres(self, labels: Ints) -> Floats:
        members = self.members(labels)
        centres: Floats = members @ self.points / members.sum(axis=1, keepdims=True)
        return centres


def cut_labels(space: Space, tree: Floats, groups: int) -> Ints:
    """The tree's groups, with each class then moved to its nearest group."""
    labels = Tree(tree[:, :2].astype(np.intp), tree[:, 2]).cut(groups)
    for _ in range(100):
        gaps = space.points[:, None] - space.centres(labels)
        nearest = (gaps * gaps).sum(axis=2).argmin(axis=1)
        if np.array_equal(nearest, labels) or len(np.unique(nearest)) < groups:
            break
        labels = nearest
    return labels


def find_groups(
    space: Space, tree: Floats, draws: int, rng: np.random.Generator
) -> tuple[float | None, Ints | None]:
    """The p-value of the clearest grouping, and its labels if it is significant.

    The null scatters the classes evenly over a box of their own extent, and adds their sampling
    noise: of all shapes with no gap, that one looks most grouped. The p-value is None when no cut
    is well separated.
    """
    count, axes = space.points.shape
    counts = range(2, min(MAX_GROUPS, (count + 1) // 2) + 1)
    cuts = [cut_labels(space, tree, groups) for groups in counts]
    separated = np.array(
        [_are_apart(space, labels, _GROUP_SEPARATION, with_scatter=True) for labels in cuts]
    )
    if not separated.any():
        return None, None

    noise = np.sqrt(space.noise.diagonal(axis1=1, axis2=2))
    true_variance = np.average(space.points**2 - noise**2, axis=0, weights=space.weights)
    box = np.sqrt(12 * np.maximum(true_variance, 0)) * rng.random((draws, count, axes))
    scattered = ward_trees(box + noise * rng.standard_normal(box.shape), space.weights)
    inertia = np.cumsum(np.concatenate([tree[None], scattered])[:, :, 2], axis=1)
    within = inertia[:, [count - groups - 1 for groups in counts]] / inertia[:, -1:]
    looseness = np.log(np.maximum(within, 1e-12))
    tightness = (looseness[1:].mean(axis=0) - looseness) / looseness[1:].std(axis=0)
    observed = np.where(separated, tightness[0], -np.inf)
    p = float((1 + (tightness[1:].max(axis=1) >= observed.max()).sum()) / (1 + draws))
    return p, cuts[int(observed.argmax())] if p <= FALSE_GROUPS else None


def find_bands(line: Space, tree: Floats) -> Ints:
    """As many bands as sampling noise lets us tell apart, and at least two."""
    # Cutting pure noise in two leaves its halves 1.6 apart, and by luck more when classes are few.
    least = min(1.6 + 5.5 / np.sqrt(len(line.points)), _BAND_SEPARATION)
    for bands in range(min(MAX_BANDS, len(line.points)), 2, -1):
        labels = cut_labels(line, tree, bands)
        if _are_apart(line, labels, least, with_scatter=False):
            return labels
    return cut_labels(line, tree, 2)


def _are_apart(space: Space, labels: Ints, least: float, *, with_scatter: bool) -> bool:
    """Whether every two groups lie at least `least` of their classes' standard deviations apart."""
    centres, sizes = space.centres(labels), np.bincount(labels)
    # Each group counts equally, so that a lone small class is held to its own large noise.
    noises = np.einsum("cg,cab->gab", one_hot(labels) / sizes, space.noise)
    scatter = space.points - centres[labels]
    for one, other in combinations(range(len(centres)), 2):
        line = centres[one] - centres[other]
        variance = line @ (noises[one] + noises[other]) @ line / 2
        if with_scatter and (classes := sizes[one] + sizes[other]) > 2:
            # The widest direction counts: classes far apart in any way are not one group.
            both = (labels == one) | (labels == other)
            weights = classes * space.weights[both] / space.weights[both].sum()
            squares = scatter[both].T * weights @ scatter[both]
            widest = np.linalg.eigvalsh(squares)[-1] / (classes - 2)
            variance = max(variance, widest * (line @ line))
        if line @ line < least * np.sqrt(variance + 1e-12):
            return False
    return True


def ward_trees(points: Floats, weights: Floats) -> Floats:
    """Ward's tree of classes weighted by their size, which SciPy's linkage cannot do.

    `points` is (sets, classes, axes), and the trees are (sets, classes - 1, 3). Each row is two
    nodes, numbered as in SciPy, and the inertia that merging them adds.
    """
    sets, count, _ = points.shape
    trees = np.empty((sets, count - 1, 3))
    _fill_trees(np.array(points, order="C"), np.tile(weights, (sets, 1)), trees)
    return trees


@compiled
def _fill_trees(points: Floats, weights: Floats, trees: Floats) -> None:
    """Overwrites `points`, and `weights`, which is (sets, classes)."""
    sets, count, axes = points.shape
    node = np.empty(count, np.int64)
    nearest = np.empty(count, np.int64)
    cost = np.empty(count, np.float64)
    for at in range(sets):
        centre, weight, tree = points[at], weights[at], trees[at]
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
            tree[step, 0], tree[step, 1] = node[kept], node[gone]
            tree[step, 2] = cost[kept]
            pull = weight[gone] / (weight[kept] + weight[gone])
            for axis in range(axes):
                centre[kept, axis] += pull * (centre[gone, axis] - centre[kept, axis])
            weight[kept] += weight[gone]
            weight[gone] = 0
            node[kept] = count + step
