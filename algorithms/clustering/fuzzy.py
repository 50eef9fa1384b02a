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
    Seed,
    as_points,
    check_group_count,
    count_distinct,
    one_hot,
)
from classlens.algorithms.clustering.kmeans import kmeans
from classlens.algorithms.clustering.self_updating import self_updating
from classlens.algorithms.clustering.trees import Tree, agglomerate
from classlens.algorithms.compiling import compiled
from classlens.algorithms.distances import covariance_of, whitening
from classlens.algorithms.options import known_word

#: Items updated at once, so that their distances stay in cache.
_BLOCK = 256
#: A squared distance that counts as none, and what stands in for it so as to outweigh any other.
_AT_CENTRE, _TINY = 1e-24, 1e-250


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
    seed: Seed = 0,
) -> FuzzyPartition:
    """Give each of items x variables a share in each of c groups.

    `start` is items x groups memberships. Without it, the start is the groups around k-means++
    seeds if `c` is given, and the self-updating groups if not.
    `norm` is `euclidean`, `diagonal` or `mahalanobis`.
    It stops when no membership changes by more than `epsilon`, or after `limit` rounds.
    """
    rows = as_points(points)
    if not 1 < fuzziness < math.inf or limit < 1:
        raise ValueError(f"fuzziness must exceed 1 and limit 0; they are {fuzziness} and {limit}.")
    covariance = _inverse_norm(rows, norm)
    whitener = np.eye(rows.shape[1]) if covariance is None else whitening(covariance)
    columns = whitener.T @ rows.T
    if start is not None:
        shares = _as_memberships(start, len(rows), c)
        check_group_count(len(shares), count_distinct(rows, len(shares)))
    elif c is None:
        shares = one_hot(self_updating(rows).labels).T.copy()
    else:
        seeded = kmeans(columns.T, c, "plus_plus", starts=1, limit=1, seed=seed)
        shares = one_hot(seeded.labels).T.copy()
    centres, rounds, change = _settle(columns, shares, fuzziness, epsilon, limit)
    if covariance is not None:
        middle = rows.mean(axis=0)
        centres = middle + (centres - middle @ whitener) @ whitener.T @ covariance
    return FuzzyPartition(
        rows, shares.T, centres, fuzziness, whitener, rounds, change, change <= epsilon
    )


def _inverse_norm(rows: Floats, norm: str) -> Floats | None:
    """The covariance whose inverse is the norm matrix; none for the plain Euclidean norm."""
    norm = known_word(norm, ("euclidean", "diagonal", "mahalanobis"), "a norm")
    if norm == "euclidean":
        return None
    covariance = covariance_of(rows, len(rows))
    return covariance if norm == "mahalanobis" else np.diag(covariance.diagonal())


def _as_memberships(start: ArrayLike, items: int, c: int | None) -> Floats:
    """A checked copy, as groups x items."""
    shares = as_points(start).T.copy()
    if shares.shape != (len(shares) if c is None else c, items):
        raise ValueError(f"The start must be {items} items x groups, not {shares.T.shape}.")
    if shares.min() < 0 or np.abs(shares.sum(axis=0) - 1).max() > 1e-6 or not shares.any(1).all():
        raise ValueError("In the start, each item's shares must sum to 1, and no group be empty.")
    return shares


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


def _settle(
    columns: Floats, shares: Floats, fuzziness: float, epsilon: float, limit: int
) -> tuple[Floats, int, float]:
    """Update groups x items `shares` in place, for variables x items `columns`.

    Gives the centres that the last shares came from, the rounds, and the last change.
    """
    weights = shares**fuzziness
    sums, totals = weights @ columns.T, weights.sum(axis=1)
    centres, room = np.zeros_like(sums), np.empty((2 * len(shares) + 4, _BLOCK))
    # The usual fuzziness needs no powers, and None has the compiler leave them out.
    excess = None if fuzziness == 2 else fuzziness - 1.0
    rounds, change = _rounds(
        columns, shares, centres, sums, totals, excess, float(epsilon), limit, room
    )
    return centres, rounds, change


@compiled
def _rounds(
    columns: Floats,
    shares: Floats,
    centres: Floats,
    sums: Floats,
    totals: Floats,
    excess: float | None,
    epsilon: float,
    limit: int,
    room: Floats,
) -> tuple[int, float]:
    """Each round reads the items once: it finds their shares and sums up the next centres.

    The loops are laid out so that the compiler can work on several items at once. With
    nearness = least squared distance / this one, pull = nearness ^ (1 / excess), and whole the sum
    of an item's pulls: share = pull / whole, and its weight share ^ (1 + excess) comes to
    share * nearness / whole ^ excess. Row g of `room` holds nearness, and row groups + g pull.
    """
    (groups, variables), items = centres.shape, columns.shape[1]
    least, whole, damping, weight = room[-1], room[-2], room[-3], room[-4]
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
                    pull = room[group, item] = least[item] / room[group, item]
                    if excess is not None:
                        pull = room[groups + group, item] = math.exp(math.log(pull) / excess)
                    whole[item] = pull + (whole[item] if group else 0.0)
            for item in block:
                damping[item] = whole[item] = 1 / whole[item]
                if excess is not None:
                    damping[item] = math.exp(math.log(whole[item]) * excess)

            for group in range(groups):
                total, pulls = 0.0, group if excess is None else groups + group
                for item in block:
                    share = room[pulls, item] * whole[item]
                    change = max(change, abs(share - shares[group, at + item]))
                    shares[group, at + item] = share
                    weight[item] = share * room[group, item] * damping[item]
                    total += weight[item]
                totals[group] += total
                for variable in range(variables):
                    total = 0.0
                    for item in block:
                        total += weight[item] * columns[variable, at + item]
                    sums[group, variable] += total
    return rounds, change
