"""Square matrices of distances between rows of numbers, of counts, of flags, or of all sorts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from classlens.algorithms.arrays import TIE, Floats, as_points, renumber
from classlens.algorithms.options import known_word
from classlens.algorithms.registry import DISTANCES


def as_distances(distances: ArrayLike) -> Floats:
    matrix = as_points(distances)
    square = matrix.shape[0] == matrix.shape[1]
    if not square or matrix.min() < 0 or np.abs(matrix - matrix.T).max() > 1e-9 * matrix.max():
        raise ValueError("Distances must be a square, symmetric matrix with no negative entry.")
    return matrix


def numeric_distances(
    points: ArrayLike,
    distance: str = "euclidean",
    *,
    power: float = 3,
    covariance: ArrayLike | None = None,
) -> Floats:
    """Distances between the rows of items x variables.

    `power` is Minkowski's. `covariance` is Mahalanobis's; by default, that of the rows.
    """
    rows = as_points(points)
    matrix: Floats
    match known_word(distance, DISTANCES["means"], "a numeric distance"):
        case "pearson":
            return _angles(rows, rows - rows.mean(axis=1, keepdims=True))
        case "cosine":
            return _angles(rows, rows)
        case "mahalanobis":
            if covariance is None:
                covariance = covariance_of(rows, max(len(rows) - 1, 1))
            return numeric_distances((rows - rows[0]) @ whitening(as_points(covariance)))
        case "minkowski":
            if not power >= 1:
                raise ValueError(f"Minkowski's power must be at least 1, not {power}.")
            matrix = cdist(rows, rows, "minkowski", p=power)
        case "squared_euclidean":
            matrix = cdist(rows, rows, "sqeuclidean")
        case other:
            matrix = cdist(rows, rows, other)
    return matrix


def covariance_of(rows: Floats, divisor: int) -> Floats:
    shifted = rows - rows[0]  # makes a constant column's variance exactly 0
    centred = shifted - shifted.mean(axis=0)
    return np.asarray(centred.T @ centred / divisor)


def whitening(covariance: Floats) -> Floats:
    """The square W for which W W' is the inverse of a covariance matrix, or a pseudo-inverse."""
    # By way of correlations, or a variable in small units would look like rounding.
    deviations = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), np.inf))
    variances, directions = np.linalg.eigh(covariance / np.outer(deviations, deviations))
    return np.asarray(
        directions / np.outer(deviations, np.sqrt(np.where(variances > TIE, variances, np.inf)))
    )


def _angles(rows: Floats, directions: Floats) -> Floats:
    """1 - cosine. A row with no direction is at 0 from its equals and at 1 from the rest."""
    lengths = np.linalg.norm(directions, axis=1)
    pointed = lengths > TIE * np.abs(rows).max(axis=1)
    units = directions / np.where(pointed, lengths, np.inf)[:, None]
    unequal = cdist(rows, rows, "chebyshev") > 0
    angles = cdist(units, units, "sqeuclidean") / 2
    return np.asarray(np.where(np.outer(pointed, pointed), angles, unequal))


def count_distances(counts: ArrayLike, distance: str = "chi_square") -> Floats:
    """The root of chi-square, or phi, between the rows of items x categories.

    Given items x tables x categories, such as classes x subjects x grade bands, it adds up the
    tables' chi-squares.
    """
    distance = known_word(distance, DISTANCES["bands"], "a distance between counts")
    tables = np.asarray(counts, dtype=np.float64)
    tables = tables[:, None] if tables.ndim == 2 else tables
    if tables.ndim != 3 or as_points(tables.reshape(len(tables), -1)).min() < 0:
        raise ValueError("Counts must be a table of items by categories, with no negative entry.")
    totals = tables.sum(axis=2)
    if not totals.all():
        raise ValueError(f"Row {np.argwhere(totals == 0)[0, 0]} counts nothing. Leave it out.")
    chi_square = np.zeros((len(tables), len(tables)))
    for table, total in zip(tables.transpose(1, 2, 0), totals.T, strict=True):
        for column in table:
            # Of two rows, a column adds A B (a/A - b/B)^2 / (a + b), with A and B the row totals.
            both = np.add.outer(column, column)
            gap = np.subtract.outer(column / total, column / total)
            chi_square += np.outer(total, total) * gap**2 / np.where(both > 0, both, 1)
    if distance == "phi":
        chi_square /= np.add.outer(totals.sum(axis=1), totals.sum(axis=1))
    return np.sqrt(chi_square)


def binary_similarities(flags: ArrayLike, measure: str = "jaccard") -> Floats:
    """Similarities between rows of 0s and 1s. Where 0/0 arises, equal rows give 1, others 0."""
    rows = as_points(flags)
    if not ((rows == 0) | (rows == 1)).all():
        raise ValueError("Binary measures need rows of 0s and 1s.")
    variables, ones = rows.shape[1], rows.sum(axis=1)
    both = rows @ rows.T
    differ = np.add.outer(ones, ones) - 2 * both
    match known_word(measure, DISTANCES["flags"], "a binary measure"):
        case "jaccard":
            part, whole = both, both + differ
        case "dice":
            part, whole = 2 * both, 2 * both + differ
        case "ochiai":
            part, whole = both, np.sqrt(np.outer(ones, ones))
        case "rogers_tanimoto":
            part, whole = variables - differ, variables + differ
        case "russell_rao":
            part, whole = both, np.full_like(both, variables)
        case _:
            part, whole = both - np.outer(ones, ones) / variables, np.full_like(both, variables)
    similarities: Floats = np.divide(part, whole, out=1.0 * (differ == 0), where=whole > 0)
    return similarities


def binary_distances(flags: ArrayLike, measure: str = "jaccard") -> Floats:
    """1 - similarity, with every row at 0 from itself."""
    distances = 1 - binary_similarities(flags, measure)
    np.fill_diagonal(distances, 0)
    return distances


def mixed_distances(rows: Sequence[Sequence[Any]], kinds: Sequence[str]) -> Floats:
    """The root mean square of gaps scaled to 0-1, over the variables that both rows have.

    Each variable's kind is `numeric`, `ordinal`, `nominal` or `binary`. None or NaN is no value.
    """
    if any(len(row) != len(kinds) for row in rows):
        raise ValueError(f"Every row needs {len(kinds)} values, one for each of the kinds.")
    total, shared = np.zeros((2, len(rows), len(rows)))
    for column, kind in zip(zip(*rows, strict=True), kinds, strict=True):
        present = np.flatnonzero([value is not None and value == value for value in column])
        if len(present):
            pairs = np.ix_(present, present)
            total[pairs] += _squared_gaps([column[row] for row in present], kind)
            shared[pairs] += 1
    if not shared.all():
        first, second = np.argwhere(shared == 0)[0]
        raise ValueError(f"Rows {first} and {second} have no variable in common.")
    distances: Floats = np.sqrt(total / shared)
    return distances


def _squared_gaps(values: list[Any], kind: str) -> Floats:
    kind = known_word(kind, ("numeric", "ordinal", "nominal", "binary"), "a kind of variable")
    if kind in ("nominal", "binary"):
        codes = renumber(values)
        return np.asarray(codes[:, None] != codes, dtype=np.float64)
    numbers = as_points(np.unique(values, return_inverse=True)[1] if kind == "ordinal" else values)
    return ((numbers - numbers.T) / (np.ptp(numbers) or 1)) ** 2
