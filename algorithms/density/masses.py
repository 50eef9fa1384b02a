"""Densities as masses in shared cells, and the overlaps from which every width follows."""

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, Seed
from classlens.algorithms.compiling import compiled
from classlens.algorithms.density.grid import MOST_SUBJECTS, Grid, Masses, lay_grid
from classlens.algorithms.density.kernels import Kernels
from classlens.algorithms.density.sampling import sampled_log_masses

#: Classes x cells beyond which a grid is not held whole.
MOST_MASSES = 1 << 27
#: Widths below this are the rounding of single precision.
ROUNDING = 2e-6
#: Cells summed at once: few enough to stay in cache and to keep single precision exact enough.
_RUN = 2048


def affordable_grid(
    kernels: Kernels, fineness: float = 1, most_masses: int = MOST_MASSES
) -> Grid | None:
    """The classes' grid, unless they have too many subjects or too many sharp peaks for one."""
    if kernels.subjects > MOST_SUBJECTS:
        return None
    grid = lay_grid(kernels, fineness)
    return grid if grid.cells * len(kernels) <= most_masses else None


def joint_masses(kernels: Kernels, seed: Seed) -> Masses:
    """Classes x cells, each row summing to 1: on a grid if there can be one, else sampled."""
    if grid := affordable_grid(kernels):
        return normalised(grid.all_masses())
    logs = sampled_log_masses(kernels, np.random.default_rng(seed))
    return normalised(np.exp(logs, dtype=np.float32))


def normalised(masses: Masses) -> Masses:
    masses /= masses.sum(axis=1, keepdims=True)
    return masses


def overlaps(masses: Masses) -> Floats:
    """For each pair of rows, the sum of the smaller mass in each cell."""
    lower = np.zeros((len(masses), len(masses)))
    add_overlaps(masses, lower)
    return mirrored(lower)


def add_overlaps(masses: Masses, lower: Floats) -> None:
    """Add these cells' overlaps to the diagonal and the lower triangle of a matrix."""
    _add_overlaps(masses, masses, np.arange(len(masses)), True, lower)


def mirrored(lower: Floats) -> Floats:
    return np.where(np.tri(len(lower), dtype=bool), lower, lower.T)


def overlaps_with(row: Masses, masses: Masses, others: Ints) -> Floats:
    """The overlap of one row with each of some others."""
    result = np.zeros((len(others), 1))
    _add_overlaps(masses, row[None], others, False, result)
    return result[:, 0]


def widths_of_overlaps(overlap: Floats) -> Floats:
    """Half the L1 distance of each pair, from a matrix whose diagonal holds the rows' totals."""
    halves = overlap.diagonal() / 2
    return tidied(np.add.outer(halves, halves) - overlap).clip(max=1)


def tidied(widths: Floats) -> Floats:
    return np.where(widths < ROUNDING, 0, widths)


@compiled
def _add_overlaps(tall: Masses, wide: Masses, rows: Ints, triangle: bool, result: Floats) -> None:
    """result[i, j] += the sum of min(tall[rows[i]], wide[j]).

    Four rows meet two columns at a time, so that each mass that is loaded is used several times.
    At an edge the last row or column stands in for the missing ones, and is not stored twice.
    """
    last_row, last_column, cells = len(rows) - 1, len(wide) - 1, tall.shape[1]
    for start in range(0, cells, _RUN):
        run = range(np.uintp(start), np.uintp(min(start + _RUN, cells)))
        for i in range(0, last_row + 1, 4):
            a, b = rows[i], rows[min(i + 1, last_row)]
            c, d = rows[min(i + 2, last_row)], rows[min(i + 3, last_row)]
            for j in range(0, min(i + 3 if triangle else last_column, last_column) + 1, 2):
                k = min(j + 1, last_column)
                aj = bj = cj = dj = ak = bk = ck = dk = np.float32(0)
                for cell in run:
                    in_j, in_k = wide[j, cell], wide[k, cell]
                    aj += min(tall[a, cell], in_j)
                    ak += min(tall[a, cell], in_k)
                    bj += min(tall[b, cell], in_j)
                    bk += min(tall[b, cell], in_k)
                    cj += min(tall[c, cell], in_j)
                    ck += min(tall[c, cell], in_k)
                    dj += min(tall[d, cell], in_j)
                    dk += min(tall[d, cell], in_k)
                with_j, with_k = (aj, bj, cj, dj), (ak, bk, ck, dk)
                for step in range(min(4, last_row + 1 - i)):
                    result[i + step, j] += with_j[step]
                    if k > j:
                        result[i + step, k] += with_k[step]
