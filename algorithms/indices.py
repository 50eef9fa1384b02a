"""Figures that describe a partition, compare two, or count them all."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.special import betainc, betaln, hyp2f1

from classlens.algorithms.arrays import TIE, Floats, Ints, as_points, group_means, one_hot, renumber
from classlens.algorithms.compiling import compiled
from classlens.algorithms.distances import as_distances


@dataclass(frozen=True)
class Inertia:
    """Sums of squares within and between the groups of a partition."""

    within: float
    between: float
    items: int
    groups: int

    @property
    def total(self) -> float:
        return self.within + self.between

    @property
    def f(self) -> float:
        """The F statistic, or Calinski-Harabasz index. NaN unless 1 < groups < items."""
        if not 1 < self.groups < self.items or self.total == 0:
            return math.nan
        if self.within <= TIE**2 * self.total:
            return math.inf
        return (self.between / (self.groups - 1)) / (self.within / (self.items - self.groups))

    @property
    def log_tail(self) -> float:
        """ln of F's upper tail. It ranks numbers of groups, and is no significance level."""
        if not math.isfinite(self.f):
            return -self.f
        a, b = (self.items - self.groups) / 2, (self.groups - 1) / 2
        share = self.within / self.total
        if (tail := betainc(a, b, share)) > 1e-280:
            return math.log(tail)
        # The tail underflows, so take the logarithm of its series term by term.
        front = a * math.log(share) + b * math.log1p(-share) - math.log(a) - betaln(a, b)
        return float(front + math.log(hyp2f1(a + b, 1, a + 1, share)))


def inertia(points: ArrayLike, labels: ArrayLike, metric: ArrayLike | None = None) -> Inertia:
    """The inertia of a partition. A `metric` matrix M measures a gap v as v'Mv."""
    rows = as_points(points)
    groups = _labels_for(labels, len(rows))
    centres = group_means(rows, groups)[groups]

    def squares(gaps: Floats) -> float:
        return float(np.vdot(gaps, gaps if metric is None else gaps @ as_points(metric)))

    between = squares(centres - rows.mean(axis=0))
    return Inertia(squares(rows - centres), between, len(rows), int(groups.max()) + 1)


def f_by_variable(points: Floats, labels: Ints) -> Floats:
    """Each variable's own F, over the items that have it. NaN where F is not a finite number."""
    present, members = ~np.isnan(points), one_hot(labels)
    gaps = np.where(present, points - np.nanmean(points, axis=0), 0)
    counts = members.T @ present
    centres = members.T @ gaps / np.maximum(counts, 1)
    between = (counts * centres**2).sum(axis=0)
    within = (present * (gaps - centres[labels]) ** 2).sum(axis=0)
    groups, items = (counts > 0).sum(axis=0), counts.sum(axis=0)
    defined = (groups > 1) & (within > TIE * between)
    f: Floats = between * (items - groups) / np.where(defined, within * (groups - 1), np.nan)
    return f


def silhouette(distances: ArrayLike, labels: ArrayLike) -> float:
    """The mean silhouette, from -1 to 1, given a square matrix of distances.

    An item alone in its group counts 0, and so does a partition into one group.
    """
    matrix = as_distances(distances)
    return mean_silhouette(matrix, _labels_for(labels, len(matrix)))


def mean_silhouette(distances: Floats, labels: Ints) -> float:
    """`silhouette` for input that is known to be sound."""
    if not labels.any():
        return 0.0
    return _mean_silhouette(distances @ one_hot(labels), labels, np.bincount(labels))


@compiled
def _mean_silhouette(to_groups: Floats, labels: Ints, sizes: Ints) -> float:
    """`to_groups` is items x groups: the sum of the distances to the group's items."""
    total = 0.0
    for item, own in enumerate(labels):
        inside, outside = to_groups[item, own] / max(sizes[own] - 1, 1), np.inf
        for group in range(len(sizes)):
            if group != own:
                outside = min(outside, to_groups[item, group] / sizes[group])
        if sizes[own] > 1 and max(inside, outside) > 0:
            total += (outside - inside) / max(inside, outside)
    return total / len(labels)


def _labels_for(labels: ArrayLike, items: int) -> Ints:
    numbered = renumber(labels)
    if len(numbered) != items:
        raise ValueError(f"There are {items} items but {len(numbered)} labels.")
    return numbered


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    """Agreement of two labellings: 1 if they are the same partition, about 0 by chance."""
    ours, theirs = np.asarray(first).tolist(), np.asarray(second).tolist()
    if len(ours) != len(theirs):
        raise ValueError(f"One labelling has {len(ours)} items and the other {len(theirs)}.")
    in_ours, in_theirs, in_both = (
        sum([size * (size - 1) for size in Counter(labels).values()])
        for labels in (ours, theirs, zip(ours, theirs, strict=True))
    )
    pairs = len(ours) * (len(ours) - 1)
    by_chance = 2 * in_ours * in_theirs
    room = (in_ours + in_theirs) * pairs - by_chance
    return (2 * in_both * pairs - by_chance) / room if room else 1.0


def shared_items(first: Ints, second: Ints, weights: Floats | float = 1) -> Floats:
    """First labels x second labels: how many items have both, or their total weight."""
    shared = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(shared, (first, second), weights)
    return shared


def matched_groups(shared: Floats | Ints) -> dict[int, int]:
    """For each column of `shared_items`, the row that it continues, if any.

    No row is continued twice, and the matches keep as many items in their group as any could.
    """
    rows, columns = linear_sum_assignment(shared, maximize=True)
    return {int(new): int(old) for old, new in zip(rows, columns, strict=True) if shared[old, new]}


def stirling(n: int, k: int) -> int:
    """The number of ways to split n items into k groups."""
    row = _stirling_row(n)
    return row[k] if 0 <= k <= n else 0


def bell(n: int) -> int:
    """The number of ways to split n items into any number of groups."""
    return sum(_stirling_row(n))


def _stirling_row(n: int) -> list[int]:
    if n < 0:
        raise ValueError(f"Cannot split {n} items.")
    row = [1]
    for _ in range(n):
        row = [0, *(row[k - 1] + k * row[k] for k in range(1, len(row))), 1]
    return row
