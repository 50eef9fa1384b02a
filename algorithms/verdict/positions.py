"""Places on a flat map, on which alike classes lie close together."""

import numpy as np

from classlens.algorithms.arrays import Floats


def map_positions(widths: Floats) -> Floats:
    """(classes, 2) places whose distances come close to the widths, by classical scaling."""
    squares = widths**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    return _two_axes((vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1])


def principal_positions(points: Floats) -> Floats:
    """(classes, 2) places from the classes' means alone, for when the pairs are too many."""
    left, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return _two_axes(left * lengths)


def _two_axes(longest_first: Floats) -> Floats:
    positions = np.column_stack([longest_first[:, :2], np.zeros(len(longest_first))])[:, :2]
    # An eigenvector's sign is arbitrary; fix it so that equal input gives an equal map.
    farthest = positions[np.abs(positions).argmax(axis=0), [0, 1]]
    oriented: Floats = positions * np.where(farthest < 0, -1, 1)
    return oriented
