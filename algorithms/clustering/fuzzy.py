"""Fuzzy c-means (Dunn, 1973; Bezdek, 1981), its validity indices, and the fuzzy tree."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import entr

from classlens.algorithms.arrays import (
    Floats,
    Ints,
    as_points,
    check_group_count,
    compiled,
    count_distinct,
    one_hot,
)
from classlens.algorithms.clustering.kmeans import kmeans
from classlens.algorithms.clustering.self_updating import self_updating
from classlens.algorithms.clustering.trees import Tree, agglomerate
from classlens.algorithms.distances import whitening
from classlens.algorithms.options import known_word

#: Items updated at once, so that their distances stay in cache.
_BLOCK = 256
#: A squared distance that counts as none, and what stands in for it so as to outweigh any other.
_AT_CENTRE, _TINY = 1e-24, 1e-300


@dataclass(frozen=True)
class FuzzyIndices:
    objective: float
    #: From 1/c, when all memberships are equal, to 1, when they are crisp.
    partition_coefficient: float
    #: From 0, when memberships are crisp, to ln c.
    partition_entropy: float
    #: Lower is better for these two. Infinite for one group, or when centres coincide.
    xie_beni: float
    partition_index: float


@dataclass(frozen=True, eq=False)
class FuzzyPartition:
    points: Floats
    #: Items x groups; each row sums to 1.
    memberships: Floats
    #: The centres that gave these memberships.
    centres: Floats
    fuzziness: float
    #: W, such that W W' is the norm matrix.
    whitener: Floats
    rounds: int
    #: The largest change of a membership in the last round.
    change: float
    settled: bool

    @property
    def labels(self) -> Ints:
        labels: Ints = self.memberships.argmax(axis=1)
        return labels

    def squared_distances(self) -> Floats:
        """Items x groups, in the chosen norm."""
        return self._to_centres(self.points)

    def indices(self) -> FuzzyIndices:
        shares, items = self.memberships, len(self.points)
        spreads = (shares**self.fuzziness * self.squared_distances()).sum(axis=0)
        apart = self._to_centres(self.centres)
        closest = float(min(apart[~np.eye(len(apart), dtype=bool)], default=0))
        separations = shares.sum(axis=0) * apart.sum(axis=0)
        return FuzzyIndices(
            objective=float(spreads.sum()),
            partition_coefficient=float((shares**2).sum() / items),
            partition_entropy=float(entr(shares).sum() / items),
            xie_beni=float(spreads.sum()) / (items * closest) if closest else math.inf,
            partition_index=float((spreads / separations).sum()) if separations.all() else math.inf,
        )

    def _to_centres(self, points: Floats) -> Floats:
        squares: Floats = cdist(points @ self.whitener, self.centres @ self.whitener, "sqeuclidean")
        return squares


def fuzzy_cmeans(
    points: ArrayLike,
    c: int | None = None,
    start: ArrayLike | None = None,
    *,
    fuzziness: float = 2,
    norm: str = "euclidean",
    epsilon: float = 0.01,
    limit: int = 1000,
) -> FuzzyPartition:
    """Give each of items x variables a share in each of c groups.

    `start` is items x groups memberships. Without it, the start is the k-means groups if `c` is
    given, and the self-updating groups if not. `norm` is `euclidean`, `diagonal` or `mahalanobis`.
    It stops when no membership changes by more than `epsilon`, or after `limit` rounds.
    """
    rows = as_points(points)
    if not 1 < fuzziness < math.inf or limit < 1:
        raise ValueError(f"fuzziness must exceed 1 and limit 0; they are {fuzziness} and {limit}.")
    whitener = _whitener(rows, norm)
    columns = whitener.T @ rows.T
    if start is None:
        start = one_hot(self_updating(rows).labels if c is None else kmeans(columns.T, c).labels)
    shares = _as_memberships(start, len(rows), c)
    check_group_count(len(shares), count_distinct(rows, len(shares)))
    centres, rounds, change = _settle(columns, shares, fuzziness, epsilon, limit)
    if norm != "euclidean":
        middle = rows.mean(axis=0)
        centres = middle + (centres - middle @ whitener) @ np.linalg.pinv(whitener)
    return FuzzyPartition(
        rows, shares.T, centres, fuzziness, whitener, rounds, change, change <= epsilon
    )


def _whitener(rows: Floats, norm: str) -> Floats:
    norm = known_word(norm, ("euclidean", "diagonal", "mahalanobis"), "a norm")
    if norm == "euclidean":
        return np.eye(rows.shape[1])
    covariance = np.atleast_2d(np.cov(rows - rows[0], rowvar=False, bias=True))
    return whitening(covariance if norm == "mahalanobis" else np.diag(covariance.diagonal()))


def _as_memberships(start: ArrayLike, items: int, c: int | None) -> Floats:
    """A checked copy, as groups x items."""
    shares = as_points(start).T.copy()
    if shares.shape != (len(shares) if c is None else c, items):
        raise ValueError(f"The start must be {items} items x groups, not {shares.T.shape}.")
    if shares.min() < 0 or np.abs(shares.sum(axis=0) - 1).max() > 1e-6 or not shares.any(1).all():
        raise ValueError("In the start, each item's shares must sum to 1, and no group be empty.")
    return shares


def _settle(
    columns: Floats, shares: Floats, fuzziness: float, epsilon: float, limit: int
) -> tuple[Floats, int, float]:
    """Update groups x items `shares` in place. Gives the centres, rounds and last change."""
    weights = shares**fuzziness
    sums, totals = weights @ columns.T, weights.sum(axis=1)
    centres, room = np.zeros_like(sums), np.empty((len(shares) + 3, _BLOCK))
    rounds, change = _rounds(
        columns, shares, centres, sums, totals, float(fuzziness), float(epsilon), limit, room
    )
    return centres, rounds, change


@compiled
def _rounds(
    columns: Floats,
    shares: Floats,
    centres: Floats,
    sums: Floats,
    totals: Floats,
    fuzziness: float,
    epsilon: float,
    limit: int,
    room: Floats,
) -> tuple[int, float]:
    """Each round reads the items once: it finds their shares and sums up the next centres."""
    (groups, variables), items = centres.shape, columns.shape[1]
    least, whole, damping = room[groups], room[groups + 1], room[groups + 2]
    rounds, change = 0, np.inf
    while change > epsilon and rounds < limit:
        rounds, change = rounds + 1, 0.0
        for group in range(groups):
            for variable in range(variables):
                if totals[group] > 0:
                    centres[group, variable] = sums[group, variable] / totals[group]
                sums[group, variable] = 0
            totals[group] = 0
        for first in range(0, items, _BLOCK):
            block, at = range(np.uintp(min(_BLOCK, items - first))), np.uintp(first)
            for group in range(groups):
                for variable in range(variables):
                    middle = centres[group, variable]
                    for item in block:
                        gap = columns[variable, at + item] - middle
                        room[group, item] = gap * gap + (room[group, item] if variable else 0.0)
                for item in block:
                    square = room[group, item] if room[group, item] > _AT_CENTRE else _TINY
                    room[group, item] = square
                    least[item] = square if (group == 0) | (square < least[item]) else least[item]
            for group in range(groups):
                for item in block:
                    pull = least[item] / room[group, item]
                    pull = pull if fuzziness == 2 else pull ** (1 / (fuzziness - 1))
                    room[group, item] = pull
                    whole[item] = pull + (whole[item] if group else 0.0)
            for group in range(groups):
                total = 0.0
                for item in block:
                    share = room[group, item] / whole[item]
                    change = max(change, abs(share - shares[group, at + item]))
                    shares[group, at + item] = share
                    damping[item] = share * share if fuzziness == 2 else share**fuzziness
                    total += damping[item]
                totals[group] += total
                for variable in range(variables):
                    total = 0.0
                    for item in block:
                        total += damping[item] * columns[variable, at + item]
                    sums[group, variable] += total
    return rounds, change


def fuzzy_tree(points: ArrayLike) -> Tree:
    """The centroid-linkage tree, with how firmly the two sides belong to each merge.

    Heights can fall. Time grows with the cube of the number of items.
    """
    nodes = as_points(points).copy()
    sizes, memberships = np.ones(len(nodes)), []

    def join(kept: int, gone: int, others: Ints) -> Floats:
        columns = nodes[np.concatenate([[kept, gone], others])].T.copy()
        shares = np.eye(len(others) + 1, len(others) + 2, k=1)
        shares[0, 0] = 1
        _settle(columns, shares, fuzziness=2, epsilon=0.01, limit=1000)
        memberships.append(shares[0, :2].copy())
        sizes[kept] += sizes[gone]
        nodes[kept] += (nodes[gone] - nodes[kept]) * sizes[gone] / sizes[kept]
        distances: Floats = cdist(nodes[kept, None], nodes[others])[0]
        return distances

    tree = agglomerate(cdist(nodes, nodes), join)
    return replace(tree, memberships=np.array(memberships).reshape(-1, 2))
