"""Affinities and distances between densities, other than the width.

They hang on the far tails, so they are worked out from exact log densities.
"""

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import Floats, Seed
from classlens.algorithms.density.kernels import Kernels, Samples, kde
from classlens.algorithms.density.masses import (
    MOST_MASSES,
    affordable_grid,
    sampled_log_masses,
    tidied,
)
from classlens.algorithms.density.widths import pairwise_widths
from classlens.algorithms.options import known_word
from classlens.algorithms.registry import DISTANCES

#: Differences below this are rounding.
_ROUNDING = 1e-12
#: These integrands are smooth, with none of the width's creases, so a coarser grid is as exact.
_FINENESS = 0.6


def affinity(samples: Samples, weights: ArrayLike | None = None, seed: Seed = 0) -> float:
    """Toussaint's affinity of all the classes: 1 if they are identical, 0 with no common ground.

    The weights are positive and sum to 1. Equal ones, the default, give Matusita's affinity.
    """
    kernels = kde(samples)
    powers = np.full(len(kernels), 1 / len(kernels)) if weights is None else np.asarray(weights)
    if powers.shape != (len(kernels),) or powers.min() <= 0 or not np.isclose(powers.sum(), 1):
        raise ValueError(f"Give {len(kernels)} weights above 0 that sum to 1.")
    return min(float(np.exp(powers @ _log_masses(kernels, seed)).sum()), 1)


def density_distances(
    samples: Samples, measure: str = "hellinger", *, weight: float = 0.5, seed: Seed = 0
) -> Floats:
    """The square matrix of a measure between each two classes' densities.

    `matusita` and `toussaint` give 1 minus that affinity. For `toussaint` and `chernoff`, the
    row's density is raised to `weight` and the column's to the rest, so only 0.5 is symmetric.
    `bhattacharyya` and `chernoff` stop at about 708, where the affinity is too small to hold.
    """
    measure = known_word(measure, DISTANCES["distributions"], "a measure between densities")
    if not 0 < weight < 1:
        raise ValueError(f"The weight must be between 0 and 1, not {weight}.")
    if measure in ("width", "glick"):
        return pairwise_widths(samples, seed) * (2 if measure == "glick" else 1)
    logs = _log_masses(kde(samples), seed)
    if measure == "divergence":
        cross = np.exp(logs) @ logs.T
        one_way = cross.diagonal()[:, None] - cross
        return tidied(one_way + one_way.T, _ROUNDING)
    weight = weight if measure in ("toussaint", "chernoff") else 0.5
    affinities = np.exp(weight * logs) @ np.exp((1 - weight) * logs).T
    if measure in ("bhattacharyya", "chernoff"):
        return tidied(-np.log(affinities.clip(min=np.finfo(np.float64).tiny)), _ROUNDING)
    distances = tidied(1 - affinities, _ROUNDING)
    return np.sqrt(distances) if measure == "hellinger" else distances


def _log_masses(kernels: Kernels, seed: Seed) -> Floats:
    """Classes x cells: ln of masses that sum to 1 in each row."""
    logs: Floats
    if grid := affordable_grid(kernels, _FINENESS, MOST_MASSES // 4):
        places, sides = grid.nodes()
        logs = kernels.log_density(places) + np.log(sides).sum(axis=1)
    else:
        logs = sampled_log_masses(kernels, np.random.default_rng(seed)).astype(np.float64)
    for row in logs:
        row -= np.log(np.exp(row).sum())
    return logs
