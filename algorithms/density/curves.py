"""Densities in real marks, smoothed enough to publish: no bump shows one student."""

from dataclasses import replace
from statistics import median

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, mark_counts
from classlens.algorithms.density.kernels import floored_kernels

CURVE_POINTS = 49
#: This many marks at each end of a class are pulled in to the next one before a curve is drawn.
_HIDDEN_EXTREMES = 2
#: Curves worked out at once.
_BATCH = 200


def class_curves(scores: Floats, sizes: Ints, axes: Floats) -> Floats:
    """Classes x subjects x points: densities along each subject's axis, summing to their marks.

    `scores` is students x subjects, class after class, with NaN for no mark. `axes` is
    subjects x (lowest, highest).
    """
    present, counts = ~np.isnan(scores.T), mark_counts(scores, sizes).T
    takes = counts > 0
    curves = np.zeros((*counts.shape, CURVE_POINTS))
    if takes.any():
        # On axes that all run from 0 to 1, every subject's classes are fitted together.
        shares = ((scores - axes[:, 0]) / (axes[:, 1] - axes[:, 0])).T
        # The floor keeps whole-number marks from drawing one spike each.
        floors = np.clip([0.7 * mark_step(column) for column in shares], 1 / 30, 1 / 7)
        floors = floors.repeat(takes.sum(axis=1))[:, None]
        kernels = floored_kernels(shares[present][:, None], counts[takes], floors)
        kernels = replace(kernels, marks=_pulled_in(shares[present], kernels.sizes)[:, None])
        batches = np.array_split(np.arange(len(kernels)), 1 + len(kernels) // _BATCH)
        points = np.linspace(0, 1, CURVE_POINTS)
        heights = np.concatenate([kernels.only(batch).heights(points) for batch in batches])
        curves[takes] = heights * (kernels.sizes / heights.sum(axis=1))[:, None]
    return curves.transpose(1, 0, 2)


def mark_step(marks: Floats) -> float:
    """The usual distance between neighbouring marks: 1 for whole numbers, 0.25 for quarters."""
    ordered = np.sort(marks)
    gaps = ordered[1:] - ordered[:-1]
    return float(median(gaps[gaps > 0].tolist() or [0]))


def _pulled_in(marks: Floats, sizes: Ints) -> Floats:
    owners = np.arange(len(sizes)).repeat(sizes)
    ordered = marks[np.lexsort([marks, owners])]
    hidden, ends = np.minimum(_HIDDEN_EXTREMES, (sizes - 1) // 2), sizes.cumsum()
    lowest, highest = ordered[ends - sizes + hidden], ordered[ends - 1 - hidden]
    return np.clip(ordered, lowest[owners], highest[owners])
