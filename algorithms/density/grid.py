"""A grid shared by the densities of several classes, in one to three subjects.

Three things keep it small for its accuracy:

- Each axis is fine only near the classes whose bandwidth is small, so one class with constant
  marks, or one far from the rest, adds a few nodes and not a few thousand.
- Of the full product of the fine axes it keeps a lattice: a few coarse grids, called slabs,
  shifted against each other. Every node of every axis is still used, so a difference in a single
  subject is resolved finely.
- The kernel is a product and is short, so a student adds one small outer product to a slab.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classlens.algorithms.arrays import Floats, Ints, compiled
from classlens.algorithms.density.kernels import Kernels

#: Classes x cells: the share of each class's density that lies in each cell.
Masses = NDArray[np.float32]

MOST_SUBJECTS = 3
#: Bandwidths beyond which a kernel is dropped.
_REACH = 4.2
#: Bandwidths beyond a class's marks at which the step starts to grow, and how fast it then does.
_MARGIN, _GROWTH = 1.0, 0.25
#: By number of subjects: fine nodes per bandwidth, slabs, and each axis's shift from slab to slab.
_LATTICES = {1: (24, 1, (1,)), 2: (12, 5, (1, 2)), 3: (9, 13, (1, 3, 5))}
_PEAK = 1 / math.sqrt(2 * math.pi)
#: Masses worked on at once, unless a single slab holds more.
_PIECE = 1 << 19
#: With many classes it pays to drop the cells in which none has this much mass.
_EMPTY, _MANY_CLASSES = 1e-7, 32


@dataclass(frozen=True, eq=False)
class Grid:
    kernels: Kernels
    #: The fine nodes of each subject's axis, with a spare one at either end.
    axes: list[Floats]
    #: Slabs x subjects: the fine node at which each slab starts.
    offsets: Ints

    @property
    def slabs(self) -> int:
        return len(self.offsets)

    @property
    def shape(self) -> list[int]:
        """Cells of one slab along each axis."""
        return [(len(axis) - 2) // self.slabs for axis in self.axes]

    @property
    def cells(self) -> int:
        return self.slabs * math.prod(self.shape)

    def nodes(self) -> tuple[Floats, Floats]:
        """Cells x subjects: where each cell is, and how long its sides are."""
        corners = np.indices(self.shape).reshape(len(self.axes), 1, -1) * self.slabs
        fine = (corners + self.offsets.T[:, :, None]).reshape(len(self.axes), -1)
        places, sides = np.take_along_axis(self._padded_axes(), fine[None], axis=2)
        return places.T, sides.T

    def pieces(self) -> Iterator[Masses]:
        """The classes' masses, a few slabs at a time. Side by side, each row sums to about 1."""
        kernels, shape = self.kernels, self.shape
        padded = self._padded_axes()
        reach = _REACH * kernels.bandwidths.repeat(kernels.sizes, axis=0).T
        marks = np.ascontiguousarray(kernels.marks.T)
        windows = np.array(
            [
                axis[1:-1].searchsorted((middle - half, middle + half))
                for axis, middle, half in zip(self.axes, marks, reach, strict=True)
            ]
        )
        sharpness = np.ascontiguousarray(1 / kernels.bandwidths)
        bumps = np.ones((MOST_SUBJECTS, max(shape)), dtype=np.float32)
        spans = np.array([[0, 1]] * MOST_SUBJECTS, dtype=np.uintp)
        box = [1] * (MOST_SUBJECTS - len(shape)) + shape
        at_once = max(_PIECE // (len(kernels) * math.prod(shape)), 1)
        for first in range(0, self.slabs, at_once):
            offsets = self.offsets[first : first + at_once]
            masses = np.zeros((len(kernels), len(offsets), *box), dtype=np.float32)
            _add_students(
                marks,
                kernels.sizes,
                sharpness,
                windows,
                padded,
                offsets,
                self.slabs,
                bumps,
                spans,
                masses,
            )
            piece = masses.reshape(len(kernels), -1)
            if len(kernels) >= _MANY_CLASSES:
                piece = piece.compress(piece.max(axis=0) > _EMPTY, axis=1)
            yield piece

    def _padded_axes(self) -> Floats:
        """2 x subjects x fine nodes: each node's place, and the side of a cell around it."""
        padded = np.zeros((2, len(self.axes), max(map(len, self.axes))))
        # A cell of the lattice is 1 / slabs of a coarse cell, whose sides are `slabs` fine steps.
        stretch = self.slabs ** (1 - 1 / len(self.axes)) / 2
        for subject, axis in enumerate(self.axes):
            padded[0, subject, : len(axis) - 2] = axis[1:-1]
            padded[1, subject, : len(axis) - 2] = (axis[2:] - axis[:-2]) * stretch
        return padded


def lay_grid(kernels: Kernels, fineness: float = 1) -> Grid:
    """Lay a grid under these densities. Nothing large is made until its masses are asked for."""
    per_bandwidth, slabs, shifts = _LATTICES[kernels.subjects]
    starts, widths = kernels.starts, kernels.bandwidths
    lowest = np.minimum.reduceat(kernels.marks, starts)
    highest = np.maximum.reduceat(kernels.marks, starts)
    zones = np.array([lowest - _MARGIN * widths, highest + _MARGIN * widths, widths]).T.copy()
    firsts = (lowest - _REACH * widths).min(axis=0)
    lasts = (highest + _REACH * widths).max(axis=0)
    axes = [
        _axis(zone, first, last, per_bandwidth * float(fineness), slabs)
        for zone, first, last in zip(zones, firsts, lasts, strict=True)
    ]
    return Grid(kernels, axes, np.arange(slabs)[:, None] * shifts % slabs)


def _axis(zones: Floats, first: float, last: float, per_bandwidth: float, slabs: int) -> Floats:
    room = 1024
    while (count := _walk(zones, first, last, per_bandwidth, slabs, nodes := np.empty(room))) < 0:
        room *= 4
    return nodes[:count]


@compiled
def _walk(
    zones: Floats, place: float, last: float, per_bandwidth: float, slabs: int, nodes: Floats
) -> int:
    """Step along an axis, as finely as the most demanding class nearby asks; -1 if out of room.

    A row of `zones` holds where a class needs its finest step, from and to, and its bandwidth.
    """
    for node in range(len(nodes)):
        nodes[node] = place
        if place >= last and node > 1 and (node - 1) % slabs == 0:
            return node + 1
        finest = np.inf
        for zone in range(len(zones)):
            below, above = zones[zone, 0] - place, place - zones[zone, 1]
            away = below if below > 0 else above if above > 0 else 0.0
            asked = zones[zone, 2] + _GROWTH * away
            finest = asked if asked < finest else finest
        place += finest / per_bandwidth
    return -1


@compiled
def _add_students(
    marks: Floats,
    sizes: Ints,
    sharpness: Floats,
    windows: Ints,
    axes: Floats,
    offsets: Ints,
    slabs: int,
    bumps: Masses,
    spans: NDArray[np.uintp],
    masses: Masses,
) -> None:
    """Add each student's kernel to `masses`, which is classes x slabs x three axes.

    `windows` holds the fine nodes that each kernel reaches. `bumps` and `spans` are room for one
    kernel's values on each axis and the cells that they cover. With fewer than three subjects,
    the first axes have one cell.
    """
    unused = MOST_SUBJECTS - len(marks)
    start = 0
    for owner in range(len(sizes)):
        share = np.float32(1 / sizes[owner])
        for slab in range(len(offsets)):
            box = masses[owner, slab]
            for student in range(start, start + sizes[owner]):
                for subject in range(len(marks)):
                    axis, offset = unused + subject, offsets[slab, subject]
                    spans[axis, 0] = (windows[subject, 0, student] - offset + slabs - 1) / slabs
                    spans[axis, 1] = (windows[subject, 1, student] - offset + slabs - 1) / slabs
                    mark, sharp = marks[subject, student], sharpness[owner, subject]
                    for cell in range(spans[axis, 0], spans[axis, 1]):
                        node = np.uintp(offset) + cell * np.uintp(slabs)
                        gap = (axes[0, subject, node] - mark) * sharp
                        # exp(gap^2 / 2) as a short series to the 16th power: quicker than exp.
                        part = gap * gap * (1 / 32)
                        fall = 1 + part * (1 + part * (1 / 2 + part * (1 / 6 + part * (1 / 24))))
                        side = axes[1, subject, node] * sharp
                        bumps[axis, cell] = _PEAK * side / fall**16
                for x in range(spans[0, 0], spans[0, 1]):
                    for y in range(spans[1, 0], spans[1, 1]):
                        weight = share * bumps[0, x] * bumps[1, y]
                        for z in range(spans[2, 0], spans[2, 1]):
                            box[x, y, z] += weight * bumps[2, z]
        start += sizes[owner]
