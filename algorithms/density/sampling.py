"""Cells drawn at random, for more subjects than a grid can cover."""

import math

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.density.kernels import Kernels

#: Draws in all, and the fewest for each class however many there are.
_DRAWS, _DRAWS_PER_CLASS = 1 << 16, 64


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
