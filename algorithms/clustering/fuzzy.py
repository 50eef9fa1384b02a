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
from classlens.algorithms.clustering.fuzzy_rounds import settle
from classlens.algorithms.clustering.kmeans import kmeans
from classlens.algorithms.clustering.self_updating import self_updating
from classlens.algorithms.clustering.trees import Tree, agglomerate
from classlens.algorithms.distances import covariance_of, whitening
from classlens.algorithms.options import known_word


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
    centres, rounds, change = settle(columns, shares, fuzziness, epsilon, limit)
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
        settle(columns, shares, fuzziness=2, epsilon=0.01, limit=1000)
        memberships.append(shares[0, :2].copy())
        sizes[kept] += sizes[gone]
        nodes[kept] += (nodes[gone] - nodes[kept]) * sizes[gone] / sizes[kept]
        distances: Floats = cdist(nodes[kept, None], nodes[others])[0]
        return distances

    tree = agglomerate(cdist(nodes, nodes), join)
    return replace(tree, memberships=np.array(memberships).reshape(-1, 2))
