"""A grid shared by the densities of several classes, in one to three subjects.

The full product of the subjects' axes would be huge, so the grid is a lattice within it. Each axis
is cut into runs of 32 nodes, which cut the space into boxes, and a box keeps just 32 cells: one on
each of its nodes of each axis, evenly scattered. A difference in a single subject is therefore
still resolved finely. The kernel is a product, and short, so a student costs a few values for each
axis and then one multiplication of 32 numbers for each box within reach.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.compiling import compiled
from classlens.algorithms.density.axes import REACH, lay_axes
from classlens.algorithms.density.kernels import Kernels

#: Classes x cells: the share of each class's density that lies in each cell.
Masses = NDArray[np.float32]

MOST_SUBJECTS = 3
_BOX = 32
#: By number of subjects: nodes across the finest detail, and each axis's stride from cell to cell.
#: They are the coarsest that kept pair widths well within 0.002 on awkward classes.
_LATTICES = {1: (24, (1,)), 2: (28, (1, 12)), 3: (20, (1, 4, 10))}
#: Masses worked on at once, unless one layer of boxes holds more.
_PIECE = 1 << 24
#: With more masses than this, it pays to drop the boxes that are nearly empty for every class.
_WORTH_PRUNING = 1 << 19
#: Over the number of boxes, the most that a dropped box holds. Most of them hold nothing at all.
_PRUNED = 0.003
_PEAK = 1 / math.sqrt(2 * math.pi)


@dataclass(frozen=True, eq=False)
class Grid:
    kernels: Kernels
    #: Boxes along each axis.
    shape: tuple[int, ...]
    #: Subjects x boxes x 32: where each cell lies on that axis, and how long its side is.
    places: Floats
    sides: Floats
    #: Subjects x 2 x students: the first box that a kernel reaches, and the one past its last.
    windows: Ints

    @property
    def cells(self) -> int:
        return _BOX * math.prod(self.shape)

    def nodes(self) -> tuple[Floats, Floats]:
        """Cells x subjects: where each cell is, and how long its sides are."""
        subjects = len(self.shape)
        boxes = np.arange(subjects)[:, None], np.indices(self.shape).reshape(subjects, -1)
        return self.places[boxes].reshape(subjects, -1).T, self.sides[boxes].reshape(subjects, -1).T

    def pieces(self, fewest: int = 1) -> list[range]:
        """The first axis's boxes, in even stretches whose masses are small enough to work on."""
        layers = self.shape[0]
        count = min(max(math.ceil(len(self.kernels) * self.cells / _PIECE), fewest), layers)
        return [range(layers * at // count, layers * (at + 1) // count) for at in range(count)]

    def all_masses(self) -> Masses:
        return np.concatenate([self.masses(piece) for piece in self.pieces()], axis=1)

    def masses(self, piece: range) -> Masses:
        """The classes' masses in one piece. Over all the pieces, each row sums to about 1."""
        kernels = self.kernels
        boxes = (len(piece), *self.shape[1:], 1, 1)[:MOST_SUBJECTS]
        masses = np.zeros((len(kernels), *boxes, _BOX), dtype=np.float32)
        bumps = np.ones((MOST_SUBJECTS, max(self.shape), _BOX), dtype=np.float32)
        _add_students(
            kernels.marks,
            kernels.sizes,
            kernels.bandwidths,
            self.windows,
            self.places,
            self.sides,
            piece.start,
            bumps,
            masses,
        )
        masses = masses.reshape(len(kernels), -1, _BOX)
        if len(kernels) * self.cells > _WORTH_PRUNING:
            least = _PRUNED / max(math.prod(self.shape), 1000)
            kept = np.flatnonzero(masses.max(axis=0).sum(axis=1) > least)
            _move_to_front(masses, kept)
            masses = masses.ravel()[: len(kernels) * len(kept) * _BOX]
        return masses.reshape(len(kernels), -1)


def lay_grid(kernels: Kernels, fineness: float = 1, covered: int | None = None) -> Grid:
    """Lay a grid under the first `covered` densities, or all of them.

    Nothing large is made until its masses are asked for.
    """
    subjects = kernels.subjects
    per_detail, strides = _LATTICES[subjects]
    nodes, lengths = lay_axes(kernels, per_detail * fineness, _BOX, covered)
    shape = tuple(length // _BOX for length in lengths)

    scatter = np.multiply.outer(strides, np.arange(_BOX)) % _BOX
    firsts = np.add.outer(np.arange(subjects) * nodes.shape[1], np.arange(max(shape)) * _BOX)
    order, flat = firsts[:, :, None] + scatter[:, None] + 1, nodes.ravel()
    # A box is 32 steps long on each axis, and each of its cells takes a 32nd of its volume.
    sides = (flat[order + 1] - flat[order - 1]) * (_BOX ** (1 - 1 / subjects) / 2)

    reach = REACH * kernels.bandwidths.repeat(kernels.sizes, axis=0)
    ends = np.array([kernels.marks - reach, kernels.marks + reach]).transpose(2, 0, 1)
    windows = np.zeros((MOST_SUBJECTS, 2, len(kernels.marks)), dtype=np.intp)
    for subject, length in enumerate(lengths):
        windows[subject] = nodes[subject, 1 + _BOX : length : _BOX].searchsorted(ends[subject])
    windows[:, 1] += 1
    return Grid(kernels, shape, flat[order], sides, windows)


@compiled
def _move_to_front(masses: Masses, boxes: Ints) -> None:
    """Pack each class's masses in these boxes at the start of the array. A copy costs far more."""
    flat, end = masses.ravel(), np.uintp(0)
    for owner in range(len(masses)):
        for box in boxes:
            for cell in range(np.uintp(masses.shape[2])):
                flat[end + cell] = masses[owner, box, cell]
            end += np.uintp(masses.shape[2])


@compiled
def _add_students(
    marks: Floats,
    sizes: Ints,
    bandwidths: Floats,
    windows: Ints,
    places: Floats,
    sides: Floats,
    layer: int,
    bumps: Masses,
    masses: Masses,
) -> None:
    """Add each student's kernel to `masses`: classes x boxes on three axes x 32, from `layer` on.

    `bumps` is room for one kernel's values on each axis. An unused axis has one box, of ones.
    """
    # Unsigned indices spare numba a check for negative ones in each short loop.
    single, index = np.float32, np.uintp
    start, cells = 0, range(index(masses.shape[4]))
    for owner in range(len(sizes)):
        share, own = single(1 / sizes[owner]), masses[owner]
        for student in range(start, start + sizes[owner]):
            first = max(windows[0, 0, student], layer)
            last = min(windows[0, 1, student], layer + masses.shape[1])
            for subject in range(marks.shape[1] if first < last else 0):
                mark, sharpness = marks[student, subject], 1 / bandwidths[owner, subject]
                low, high = windows[subject, 0, student], windows[subject, 1, student]
                for box in range(
                    index(low if subject else first), index(high if subject else last)
                ):
                    for cell in cells:
                        gap = single((places[subject, box, cell] - mark) * sharpness)
                        # exp(gap^2 / 2) as a short series to the 16th power, which vectorises.
                        part = min(gap * gap, single(32)) * single(1 / 32)
                        tail = single(1 / 2) + part * (single(1 / 6) + part * single(1 / 24))
                        fall = single(1) + part * (single(1) + part * tail)
                        peak = single(sides[subject, box, cell] * (sharpness * _PEAK))
                        bumps[subject, box, cell] = (part < 1) * peak / fall**16
            for x in range(first, last):
                across, plane = bumps[0, x], own[x - layer]
                for y in range(index(windows[1, 0, student]), index(windows[1, 1, student])):
                    for z in range(index(windows[2, 0, student]), index(windows[2, 1, student])):
                        for cell in cells:
                            bump = across[cell] * bumps[1, y, cell] * bumps[2, z, cell]
                            plane[y, z, cell] += share * bump
        start += sizes[owner]
