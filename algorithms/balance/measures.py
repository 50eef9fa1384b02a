"""How alike classes are. Missing marks are NaN, and count towards nothing."""

from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, class_sums


@dataclass(frozen=True)
class Moments:
    """Each is classes x subjects. A mean needs one mark and an SD two; otherwise it is NaN."""

    counts: Floats
    means: Floats
    sds: Floats


def class_moments(marks: Floats, classes: Ints) -> Moments:
    counts = class_sums(1.0 - np.isnan(marks), classes)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = class_sums(np.nan_to_num(marks), classes) / counts
        squares = class_sums(np.nan_to_num(marks - means[classes]) ** 2, classes)
        sds = np.where(counts > 1, np.sqrt(squares / (counts - 1)), np.nan)
    return Moments(counts, means, sds)


def standardised(marks: Floats) -> Floats:
    """Z-scores; 0 for a missing mark, and throughout a subject whose marks are all equal."""
    whole = class_moments(marks, np.zeros(len(marks), np.intp))
    varies = np.fmax.reduce(marks) > np.fmin.reduce(marks)
    return np.nan_to_num((marks - whole.means) / np.where(varies, whole.sds, np.nan))


def between_class_variance(marks: Floats, classes: Ints) -> float:
    """The share of the marks' variance that lies between classes, with subjects weighted alike."""
    scores = standardised(marks)
    counts = class_sums(1.0 - np.isnan(marks), classes)
    between = (class_sums(scores, classes) ** 2 / np.maximum(counts, 1)).sum()
    total = (scores**2).sum()
    return float(between / total) if total else 0.0
