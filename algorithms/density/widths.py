"""Cluster width (Vo Van Tai and Pham-Gia, 2010): the area under the highest density, minus 1."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import Floats, Seed
from classlens.algorithms.density.grid import MOST_SUBJECTS, lay_grid
from classlens.algorithms.density.kernels import Kernels, Samples, kde
from classlens.algorithms.density.masses import (
    MOST_MASSES,
    add_overlaps,
    joint_masses,
    mirrored,
    overlaps,
    subject_kernels,
    subject_masses,
    tidied,
    widths_of_overlaps,
)


def pairwise_widths(samples: Samples, seed: Seed = 0) -> Floats:
    """The square matrix of pair widths: 0 for identical densities, 1 for no overlap.

    `samples` lists each class's students x subjects. Students who lack a mark are left out, and
    each class needs two who lack none. Up to three subjects, widths come from a grid and are
    within 0.002 of exact. With more, they are estimated from draws that `seed` decides.
    """
    kernels = kde(samples)
    if kernels.subjects > MOST_SUBJECTS:
        return widths_of_overlaps(overlaps(joint_masses(kernels, seed)))
    return _grid_widths(kernels)


def _grid_widths(kernels: Kernels) -> Floats:
    grid = lay_grid(kernels)
    matrix = np.zeros((len(kernels), len(kernels)))
    if grid.cells * len(kernels) <= MOST_MASSES or len(kernels) == 2:
        for piece in grid.pieces():
            add_overlaps(piece, matrix)
        return widths_of_overlaps(mirrored(matrix))
    # Sharp peaks in many places make one grid huge, and each half of the classes needs far less.
    for parts in combinations(np.array_split(np.arange(len(kernels)), min(len(kernels), 4)), 2):
        half = np.concatenate(parts)
        matrix[np.ix_(half, half)] = _grid_widths(kernels.only(half))
    return matrix


def subject_widths(marks: ArrayLike, sizes: ArrayLike) -> Floats:
    """The square matrix of one-subject pair widths, averaged over the subjects.

    `marks` is students x subjects, class after class, and `sizes` the rows in each class. Every
    mark is used (NaN is no mark), and each class needs two in each subject.
    """
    table, rows = np.asarray(marks, dtype=np.float64), np.asarray(sizes, dtype=np.intp)
    if table.ndim != 2 or rows.sum() != len(table):
        raise ValueError(f"The sizes add up to {rows.sum()}, but marks has shape {table.shape}.")
    return widths_of_overlaps(overlaps(subject_masses(subject_kernels(table, rows))))


def cluster_width(samples: Samples, seed: Seed = 0) -> float:
    """The width of k classes together: 0 if all are identical, k - 1 if no two overlap."""
    highest = joint_masses(kde(samples), seed).max(axis=0)
    return float(tidied(np.asarray(highest.sum(dtype=np.float64) - 1)))


def glick_separation(samples: Samples, seed: Seed = 0) -> float:
    """Glick's separation in the L1 norm, which is twice the width."""
    return 2 * cluster_width(samples, seed)
