"""Cluster width (Vo Van Tai and Pham-Gia, 2010): the area under the highest density, minus 1."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, Seed
from classlens.algorithms.density.axes import extents
from classlens.algorithms.density.grid import MOST_SUBJECTS, Grid, lay_grid
from classlens.algorithms.density.kernels import Kernels, Samples, kde
from classlens.algorithms.density.masses import (
    add_overlaps,
    joint_masses,
    mirrored,
    overlaps_with,
    tidied,
    widths_of_masses,
    widths_of_overlaps,
)

#: Ordinary classes need a tenth of this many cells.
_MOST_CELLS = 1 << 19
#: Classes x cells beyond which threads save more than they cost.
_WORTH_THREADS, _MOST_THREADS = 1 << 21, 4


def pairwise_widths(samples: Samples, seed: Seed = 0) -> Floats:
    """The square matrix of pair widths: 0 for identical densities, 1 for no overlap.

    `samples` lists each class's students x subjects. Students who lack a mark are left out, and
    each class needs two who lack none. Up to three subjects, widths come from a grid and are
    within 0.002 of exact. With more, they are estimated from draws that `seed` decides.
    """
    kernels = kde(samples)
    if kernels.subjects > MOST_SUBJECTS:
        return widths_of_masses(joint_masses(kernels, seed))
    return _grid_widths(kernels)


def _grid_widths(kernels: Kernels) -> Floats:
    """One grid serves all the classes, unless sharp peaks in many places would make it huge.

    Then the sharpest classes are taken out, and each is compared on a small grid of its own.
    """
    grid, count = lay_grid(kernels), len(kernels)
    if grid.cells <= _MOST_CELLS:
        return widths_of_overlaps(_grid_overlaps(grid))
    sharpest_first, taken_out = np.log(kernels.bandwidths).sum(axis=1).argsort(), 0
    while grid.cells > _MOST_CELLS and taken_out < count - 1:
        taken_out = min(2 * taken_out + 1, count - 1)
        grid = lay_grid(kernels.only(sharpest_first[taken_out:]))
    widths, rest = np.ones((count, count)) - np.eye(count), sharpest_first[taken_out:]
    widths[np.ix_(rest, rest)] = widths_of_overlaps(_grid_overlaps(grid))
    lowest, highest = extents(kernels)
    for rank, sharp in enumerate(sharpest_first[:taken_out]):
        others = sharpest_first[rank + 1 :]
        meet = ((lowest[others] < highest[sharp]) & (highest[others] > lowest[sharp])).all(axis=1)
        if len(others := others[meet]):
            widths[sharp, others] = widths[others, sharp] = _widths_to(sharp, others, kernels)
    return widths


def _widths_to(one: int, others: Ints, kernels: Kernels) -> Floats:
    """A width is the part of one density that is above the other, so its own extent is enough."""
    grid = lay_grid(kernels.only(np.append(one, others)), covered=1)
    if grid.cells > _MOST_CELLS // 16 and len(others) > 1:
        halves = np.array_split(others, 2)
        return np.concatenate([_widths_to(one, half, kernels) for half in halves])
    masses = grid.all_masses()
    shared = overlaps_with(masses[0], masses, np.arange(len(masses)))
    return tidied(1 - shared[1:] / shared[0])


def _grid_overlaps(grid: Grid) -> Floats:
    """Add up the overlaps piece by piece, so that the grid's masses are never held whole."""
    large = len(grid.kernels) * grid.cells > _WORTH_THREADS
    threads = min(os.cpu_count() or 1, _MOST_THREADS) if large else 1
    # As many pieces for each thread as for the next.
    pieces = grid.pieces(threads * math.ceil(len(grid.pieces()) / threads))

    def share(thread: int) -> Floats:
        lower = np.zeros((len(grid.kernels), len(grid.kernels)))
        for piece in pieces[thread::threads]:
            add_overlaps(grid.masses(piece), lower)
        return lower

    if threads == 1:
        return mirrored(share(0))
    with ThreadPoolExecutor(threads) as pool:
        return mirrored(reduce(np.add, pool.map(share, range(threads))))


def cluster_width(samples: Samples, seed: Seed = 0) -> float:
    """The width of k classes together: 0 if all are identical, k - 1 if no two overlap."""
    highest = joint_masses(kde(samples), seed).max(axis=0)
    return float(tidied(np.asarray(highest.sum(dtype=np.float64) - 1)))


def glick_separation(samples: Samples, seed: Seed = 0) -> float:
    """Glick's separation in the L1 norm, which is twice the width."""
    return 2 * cluster_width(samples, seed)
