"""Averages, and the difference of two. A missing value is NaN, and counts towards nothing."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from classlens.algorithms.arrays import TIE, Flags, Floats


@dataclass(frozen=True)
class Difference:
    """A group's average minus that of all the others."""

    estimate: float
    variance: float
    freedom: float
    students: int

    @property
    def interval(self) -> tuple[float, float]:
        margin = float(stdtrit(self.freedom, 0.975)) * self.variance**0.5
        return self.estimate - margin, self.estimate + margin

    @property
    def p_value(self) -> float:
        return float(2 * stdtr(self.freedom, -abs(self.estimate) / self.variance**0.5))


def difference(values: Floats, in_group: Flags) -> Difference:
    """Welch's comparison. Each side needs a value."""
    known = np.isfinite(values)
    sides = values[known & in_group], values[known & ~in_group]
    sizes = np.array([len(side) for side in sides])
    freedoms = np.maximum(sizes - 1, 1)
    variances = np.array([side.var() for side in sides]) / freedoms + TIE
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    estimate = sides[0].mean() - sides[1].mean()
    return Difference(float(estimate), float(variances.sum()), float(freedom), int(sizes.sum()))


def student_means(values: Floats) -> Floats:
    """The mean of each row; NaN for a student who has no value."""
    counts = np.isfinite(values).sum(axis=1)
    means: Floats = np.nansum(values, axis=1) / np.where(counts, counts, np.nan)
    return means
