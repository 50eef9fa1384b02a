"""The yardstick that proposals for new classes are tested and benchmarked with."""

import numpy as np

from classlens.algorithms.arrays import z_scores
from classlens.algorithms.moments import class_moments


def between_class_variance(marks, classes):
    """The share of the marks' variance that lies between classes, with subjects weighted alike."""
    scores = z_scores(marks)
    return 1 - class_moments(scores, classes).squares.sum() / np.nansum(scores**2)
