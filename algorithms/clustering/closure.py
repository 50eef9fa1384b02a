"""Transitive closures of fuzzy relations (Pham Thanh Huyen, 2014)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import TIE, Floats, Ints, as_points
from classlens.algorithms.clustering.trees import Tree, linkage
from classlens.algorithms.distances import as_distances, numeric_distances
from classlens.algorithms.options import known_word


def relative_distances(memberships: ArrayLike, metric: str = "hamming") -> Floats:
    """The mean gap (`hamming`) or root mean square gap (`euclidean`) between rows in 0-1."""
    rows = as_points(memberships)
    if rows.min() < -TIE or rows.max() > 1 + TIE:
        raise ValueError("Memberships must lie from 0 to 1. Divide marks by the top of the scale.")
    if known_word(metric, ("hamming", "euclidean"), "a relative distance") == "hamming":
        return numeric_distances(rows, "cityblock") / int(rows.shape[1])
    return np.sqrt(numeric_distances(rows, "squared_euclidean") / int(rows.shape[1]))


@dataclass(frozen=True, eq=False)
class Closure:
    """The min-max closure of some distances. It is single linkage, so it is held as that tree."""

    distances: Floats
    tree: Tree

    def matrix(self) -> Floats:
        """For each pair, the least possible largest step on a path between them."""
        closure = np.zeros_like(self.distances)
        nodes = [[item] for item in range(len(closure))] + self.tree.members()
        for (left, right), height in zip(self.tree.merges, self.tree.heights, strict=True):
            closure[np.ix_(nodes[left], nodes[right])] = height
        return closure + closure.T

    def levels(self) -> Floats:
        """The closure's distinct values, from 0 up."""
        heights = np.append(0, self.tree.heights)
        is_new = np.diff(heights, prepend=-np.inf) > TIE * np.maximum(heights, 1)
        return np.asarray(heights[is_new])

    def cut(self, level: float) -> Ints:
        """Labels that group the items whose closure is at most `level`."""
        return self.tree.cut(self.tree.groups_at(level))

    def cuts(self) -> list[Ints]:
        """The nested partitions, one for each of `levels`."""
        return [self.cut(level) for level in self.levels()]

    def power(self) -> int:
        """The first min-max power of the distances that is the closure. Each costs n^3 steps."""
        closure, reached, power = self.matrix(), self.distances, 1
        while (reached > closure * (1 + TIE)).any():
            reached = np.array([np.maximum(row, self.distances).min(axis=1) for row in reached])
            power += 1
        return power


def minmax_closure(distances: ArrayLike) -> Closure:
    """The min-max closure of a square matrix of distances, found in n^2 steps."""
    matrix = as_distances(distances)
    return Closure(matrix, linkage(matrix, "single", "precomputed"))


def max_min_closure(similarities: ArrayLike) -> Floats:
    """For each pair, the strongest weakest link on a path between them."""
    return 1 - minmax_closure(1 - _as_similarities(similarities)).matrix()


def max_product_closure(similarities: ArrayLike) -> Floats:
    """For each pair, the largest product of similarities on a path between them."""
    closure = _as_similarities(similarities).copy()
    for via in range(len(closure)):
        np.maximum(closure, np.outer(closure[via], closure[via]), out=closure)
    return closure


def _as_similarities(similarities: ArrayLike) -> Floats:
    matrix = as_points(similarities)
    square = matrix.shape[0] == matrix.shape[1]
    if not square or matrix.min() < 0 or matrix.max() > 1 or not np.allclose(matrix, matrix.T):
        raise ValueError("Similarities must be a square, symmetric matrix of values from 0 to 1.")
    return matrix
