"""Each subject's axis of a grid: fine where some class's density has detail, coarse elsewhere.

So a class with constant marks, or one far from the rest, adds a few nodes and not a few thousand.
"""

import math

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.compiling import compiled
from classlens.algorithms.density.kernels import Kernels

#: Bandwidths beyond which a kernel is dropped.
REACH = 4.2
#: A class asks for its finest step within this many standard deviations of its mean,
_BULK = 1.5
#: and for a step this many times as long as far out as its most extreme marks.
_LOOSE = 2.5
#: How fast the detail that a class asks for grows with the distance beyond those zones.
_GROWTH = 0.35
#: Past this many details, where no kernel reaches, a step speeds up to a share of the distance.
_NEAR, _FASTEST = 6, 0.2
#: Marks heaped on one value or two make peaks as sharp as a kernel. A bell, known by its kurtosis
#: and by being wider than the kernel, is this much smoother.
_BELL_SMOOTHNESS, _BELL_KURTOSIS, _BELL_VARIANCE = 1.6, (1.4, 12), 1.5


def extents(kernels: Kernels) -> tuple[Floats, Floats]:
    """Classes x subjects: where each density begins, and where it ends."""
    marks, starts, reach = kernels.marks, kernels.starts, REACH * kernels.bandwidths
    return np.minimum.reduceat(marks, starts) - reach, np.maximum.reduceat(marks, starts) + reach


def lay_axes(
    kernels: Kernels, per_detail: float, multiple: int, covered: int | None
) -> tuple[Floats, list[int]]:
    """Subjects x nodes, padded on the right, and how many nodes each axis has.

    An axis spans the first `covered` classes, or all, with `per_detail` nodes across the finest
    detail nearby. Its nodes number a `multiple`, not counting a spare one at either end.
    """
    zones = np.empty((kernels.subjects, 3, 2 * len(kernels)))
    _fill_zones(kernels.marks, kernels.sizes, kernels.bandwidths, zones)
    lowest, highest = extents(kernels)
    ends = np.array([lowest[:covered].min(axis=0), highest[:covered].max(axis=0)])
    lengths = np.zeros(kernels.subjects, dtype=np.intp)
    nodes = np.zeros((kernels.subjects, 16 * multiple))
    while not _walk(zones, ends, float(per_detail), multiple, nodes, lengths):
        nodes = np.zeros((kernels.subjects, 4 * nodes.shape[1]))
    return nodes[:, : lengths.max() + 2], lengths.tolist()


@compiled
def _fill_zones(marks: Floats, sizes: Ints, bandwidths: Floats, zones: Floats) -> None:
    """`zones` is subjects x (from, to, size of detail) x each class's loose zone and its bulk."""
    start = 0
    for owner, size in enumerate(sizes):
        for subject in range(marks.shape[1]):
            own, width = marks[start : start + size, subject], bandwidths[owner, subject]
            mean, lowest, highest = 0.0, own[0], own[0]
            for mark in own:
                mean, lowest, highest = mean + mark / size, min(lowest, mark), max(highest, mark)
            variance = fourth = 0.0
            for mark in own:
                square = ((mark - mean) / width) ** 2
                variance, fourth = variance + square / size, fourth + square * square / size
            kurtosis = fourth / max(variance, 1) ** 2
            is_bell = variance > _BELL_VARIANCE and _BELL_KURTOSIS[0] < kurtosis < _BELL_KURTOSIS[1]
            bulk = _BULK * width * math.sqrt(variance + 1)
            detail = _BELL_SMOOTHNESS * width if is_bell else width
            for at, found in enumerate((lowest, highest, _LOOSE * width)):
                zones[subject, at, 2 * owner] = found
            for at, found in enumerate((mean - bulk, mean + bulk, detail)):
                zones[subject, at, 2 * owner + 1] = found
        start += size


@compiled
def _walk(
    zones: Floats, ends: Floats, per_detail: float, multiple: int, nodes: Floats, lengths: Ints
) -> bool:
    """Step along each axis as finely as the most demanding zone asks. False if out of room."""
    share = 1 / per_detail
    for subject in range(len(zones)):
        place, end = ends[0, subject], ends[1, subject]
        for node in range(nodes.shape[1]):
            nodes[subject, node] = place
            if place >= end and node % multiple == 1:
                lengths[subject] = node - 1
                break
            finest = np.inf
            for zone in range(zones.shape[2]):
                away = max(zones[subject, 0, zone] - place, place - zones[subject, 1, zone])
                away, detail = max(away, 0.0), zones[subject, 2, zone]
                growth = min(max(away / (_NEAR * detail), 1.0) * _GROWTH * share, _FASTEST)
                finest = min(finest, detail * share + growth * away)
            place += finest
        else:
            return False
    return True
