"""Densities as masses in shared cells, and the overlaps from which every width follows."""

import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from classlens.algorithms.arrays import Floats, Ints, Seed
from classlens.algorithms.compiling import compiled
from classlens.algorithms.density.grid import MOST_SUBJECTS, Grid, Masses, lay_grid
from classlens.algorithms.density.kernels import Kernels

#: Classes x cells beyond which a grid is not held whole.
MOST_MASSES = 1 << 27
#: Widths below this are the rounding of single precision.
ROUNDING = 2e-6
#: Cells summed at once: few enough to stay in cache and to keep single precision exact enough.
_RUN = 2048
#: From this many classes on, masses are rounded to whole units, so many cells at a time.
_WORTH_ROUNDING, _ROUNDED_RUN = 128, 1024
#: What is added to each cell before it is rounded down. These spread evenly from 0 to 1, so small
#: masses are not all lost, and are the same for every class, so that no overlap is biased.
_DITHER = (np.arange(_ROUNDED_RUN) * (5**0.5 - 1) / 2 % 1).astype(np.float32)
#: Where there can be no grid: draws in all, and the fewest for each class however many there are.
_DRAWS, _DRAWS_PER_CLASS = 1 << 16, 64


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
    return normalised(cast(Masses, np.exp(logs, out=logs)))


def joint_masses_in_pieces(kernels: Kernels, seed: Seed) -> Iterator[Masses]:
    """The cells of `joint_masses` a part at a time, for sums that need not hold them all."""
    if grid := affordable_grid(kernels):
        yield from map(grid.masses, grid.pieces())
    else:
        yield joint_masses(kernels, seed)


def sampled_log_masses(kernels: Kernels, rng: np.random.Generator) -> Floats:
    """Classes x draws: ln of each class's share of the mixture, at draws from that mixture.

    Up to a factor for each row, these are the classes' masses in cells around the draws.
    """
    logs = kernels.log_density(_draw(kernels, rng), np.float32)
    logs -= logs.max(axis=0)
    logs -= np.log(sum(np.exp(row) for row in logs))
    return logs


def _draw(kernels: Kernels, rng: np.random.Generator) -> Floats:
    """As many draws from each class, spread evenly over its students, in mirrored pairs."""
    pairs = math.ceil(max(_DRAWS / len(kernels), _DRAWS_PER_CLASS) / 2)
    along = (np.arange(pairs) + rng.random((len(kernels), 1))) / pairs
    students = kernels.starts[:, None] + (along * kernels.sizes[:, None]).astype(np.intp)
    centres = kernels.marks[students]
    noise = rng.standard_normal(centres.shape) * kernels.bandwidths[:, None]
    return np.concatenate([centres + noise, centres - noise]).reshape(-1, kernels.subjects)


def normalised(masses: Masses) -> Masses:
    masses /= masses.sum(axis=1, keepdims=True)
    return masses


def overlaps(masses: Masses) -> Floats:
    """For each pair of rows, the sum of the smaller mass in each cell."""
    lower = np.zeros((len(masses), len(masses)))
    _add_overlaps(masses, masses, np.arange(len(masses)), True, 1.0, lower)
    return mirrored(lower)


def widths_of_masses(masses: Masses) -> Floats:
    return widths_of_overlaps(overlaps(masses))


def add_overlaps(masses: Masses, lower: Floats) -> None:
    """Add these cells' overlaps to the diagonal and the lower triangle of a matrix.

    Many classes are compared in 16-bit whole numbers, of which a processor takes twice as many at
    once. That moves a width by about 0.0001.
    """
    rows = np.arange(len(masses))
    if len(masses) < _WORTH_ROUNDING:
        _add_overlaps(masses, masses, rows, True, 1.0, lower)
        return
    # Rows that start on a cache line, every 64 bytes, are read a fifth faster.
    room = np.empty(len(masses) * _ROUNDED_RUN + 32, dtype=np.uint16)
    run = room[-room.ctypes.data % 64 // 2 :][: len(room) - 32].reshape(len(masses), -1)
    for start in range(0, masses.shape[1], _ROUNDED_RUN):
        unit = _round_run(masses, start, _DITHER, run)
        _add_overlaps(run, run, rows, True, unit, lower)


def mirrored(lower: Floats) -> Floats:
    return np.where(np.tri(len(lower), dtype=bool), lower, lower.T)


def overlaps_with(row: Masses, masses: Masses, others: Ints) -> Floats:
    """The overlap of one row with each of some others."""
    result = np.zeros((len(others), 1))
    _add_overlaps(masses, row[None], others, False, 1.0, result)
    return result[:, 0]


def widths_of_overlaps(overlap: Floats) -> Floats:
    """Half the L1 distance of each pair, from a matrix whose diagonal holds the rows' totals."""
    halves = overlap.diagonal() / 2
    return tidied(np.add.outer(halves, halves) - overlap).clip(max=1)


def tidied(widths: Floats, rounding: float = ROUNDING) -> Floats:
    """With 0 for what is only rounding."""
    return np.where(widths < rounding, 0, widths)


@compiled
def _round_run(masses: Masses, start: int, dither: Masses, run: NDArray[np.uint16]) -> float:
    """Fill `run` with the cells from `start` on, in the least unit in which no row overflows."""
    first, cells = np.uintp(start), range(np.uintp(min(run.shape[1], masses.shape[1] - start)))
    heaviest = np.float32(ROUNDING)
    for row in range(len(masses)):
        total = np.float32(0)
        for cell in cells:
            total += masses[row, first + cell]
        heaviest = max(heaviest, total)
    per_mass = np.float32((2**16 - 1 - run.shape[1]) / heaviest)
    for row in range(len(masses)):
        run[row, len(cells) :] = 0
        for cell in cells:
            run[row, cell] = np.int32(masses[row, first + cell] * per_mass + dither[cell])
    return 1 / float(per_mass)


@compiled
def _add_overlaps(
    tall: NDArray[Any], wide: NDArray[Any], rows: Ints, triangle: bool, unit: float, result: Floats
) -> None:
    """result[i, j] += unit * the sum of min(tall[rows[i]], wide[j]).

    Four rows meet two columns at a time, so that each mass that is loaded is used several times.
    At an edge the last row or column stands in for the missing ones, and is not stored twice.
    """
    last_row, last_column, cells = len(rows) - 1, len(wide) - 1, tall.shape[1]
    # Sums stay in the masses' own type, which numba would otherwise widen.
    narrow = tall.dtype.type
    for start in range(0, cells, _RUN):
        run = range(np.uintp(start), np.uintp(min(start + _RUN, cells)))
        for i in range(0, last_row + 1, 4):
            a, b = rows[i], rows[min(i + 1, last_row)]
            c, d = rows[min(i + 2, last_row)], rows[min(i + 3, last_row)]
            for j in range(0, min(i + 3 if triangle else last_column, last_column) + 1, 2):
                k = min(j + 1, last_column)
                aj = bj = cj = dj = ak = bk = ck = dk = narrow(0)
                for cell in run:
                    in_j, in_k = wide[j, cell], wide[k, cell]
                    aj = narrow(aj + min(tall[a, cell], in_j))
                    ak = narrow(ak + min(tall[a, cell], in_k))
                    bj = narrow(bj + min(tall[b, cell], in_j))
                    bk = narrow(bk + min(tall[b, cell], in_k))
                    cj = narrow(cj + min(tall[c, cell], in_j))
                    ck = narrow(ck + min(tall[c, cell], in_k))
                    dj = narrow(dj + min(tall[d, cell], in_j))
                    dk = narrow(dk + min(tall[d, cell], in_k))
                with_j, with_k = (aj, bj, cj, dj), (ak, bk, ck, dk)
                for step in range(min(4, last_row + 1 - i)):
                    result[i + step, j] += unit * with_j[step]
                    if k > j:
                        result[i + step, k] += unit * with_k[step]
