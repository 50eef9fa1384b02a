"""Timing and invented classes, for the benchmarks of the algorithms."""

import time
from collections.abc import Callable

import numpy as np

from classlens.algorithms.arrays import Floats


def best_seconds(job: Callable[[], object], fewest_runs: int = 3, patience: float = 0.5) -> float:
    """The least wall time of several runs, so that neither compiling nor other work counts.

    A quick job is repeated for `patience` seconds.
    """
    times: list[float] = []
    while len(times) < fewest_runs or sum(times) < patience:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def invented_classes(
    rng: np.random.Generator, count: int, subjects: int, students: int = 35
) -> list[Floats]:
    """Marks out of 10, in classes that differ in level and a little in each subject."""
    covariance = 1.44 * (0.6 + 0.4 * np.eye(subjects))
    means = rng.normal(6, 0.5, (count, 1)) + rng.normal(0, 0.2, (count, subjects))
    sizes = students + rng.integers(-3, 4, count)
    return [
        rng.multivariate_normal(mean, covariance, size).clip(0, 10).round(1)
        for mean, size in zip(means, sizes, strict=True)
    ]
