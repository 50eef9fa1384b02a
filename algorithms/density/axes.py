"""Each subject's axis of a grid: fine where some class's density has detail, coarse elsewhere.

So a class with constant marks, or one far from the rest, adds a few nodes and not a few thousand.
"""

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
    zones, (lowest, highest) = _zones(kernels), extents(kernels)
    ends = np.array([lowest[:covered].min(axis=0), highest[:covered].max(axis=0)])
    lengths = np.zeros(kernels.subjects, dtype=np.intp)
    nodes = np.zeros((kernels.subjects, 16 * multiple))
    while not _walk(zones, ends, float(per_detail), multiple, nodes, lengths):
        nodes = np.zeros((kernels.subjects, 4 * nodes.shape[1]))
    return nodes[:, : lengths.max() + 2], lengths.tolist()


def _zones(kernels: Kernels) -> Floats:
    """Subjects x (from, to, size of detail) x zones. Each class has a loose zone and a bulk."""
    marks, starts, widths = kernels.marks, kernels.starts, kernels.bandwidths
    counts = kernels.sizes[:, None]
    means = np.add.reduceat(marks, starts) / counts
    squares = ((marks - means.repeat(kernels.sizes, axis=0)) / widths.repeat(kernels.sizes, 0)) ** 2
    variances = np.add.reduceat(squares, starts) / counts
    kurtosis = np.add.reduceat(squares**2, starts) / counts / np.maximum(variances, 1) ** 2
    bell = (
        (variances > _BELL_VARIANCE)
        & (kurtosis > _BELL_KURTOSIS[0])
        & (kurtosis < _BELL_KURTOSIS[1])
    )
    bulk = _BULK * widths * np.sqrt(variances + 1)
    zones = [
        [np.minimum.reduceat(marks, starts), means - bulk],
        [np.maximum.reduceat(marks, starts), means + bulk],
        [_LOOSE * widths, np.where(bell, _BELL_SMOOTHNESS * widths, widths)],
    ]
    return np.array(zones).reshape(3, -1, kernels.subjects).transpose(2, 0, 1).copy()


@compiled
def _walk(
    zones: Floats, ends: Floats, per_detail: float, multiple: int, nodes: Floats, lengths: Ints
) -> bool:
    """Step along each axis as finely as the most demanding zone asks. False if out of room."""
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
                growth = min(max(away / (_NEAR * detail), 1.0) * _GROWTH / per_detail, _FASTEST)
                finest = min(finest, detail / per_detail + growth * away)
            place += finest
        else:
            return False
    return True
