"""Invented classes, and slow but plain references for the fast routines."""

from functools import reduce
from itertools import combinations

import numpy as np

from classlens.algorithms import Classes, kde


def invented_samples(rng, levels, subjects=3, students=30, spreads=None):
    """One class for each level, with subjects correlated 0.6."""
    spreads = np.ones(len(levels)) if spreads is None else spreads
    correlation = 0.6 + 0.4 * np.eye(subjects)
    return [
        level + spread * rng.multivariate_normal(np.zeros(subjects), correlation, students)
        for level, spread in zip(levels, spreads, strict=True)
    ]


def as_classes(samples, attributes=(), top=None):
    """A cohort as the pipeline hands it over: z-scores, shares of the scale, and four bands."""
    marks, sizes = np.concatenate(samples), np.array([len(sample) for sample in samples])
    low, high = (np.nanmin(marks) - 1, np.nanmax(marks) + 1) if top is None else (0, top)
    shares = (marks - low) / (high - low)
    counts = [
        [np.histogram(column.round(9), [0, 0.35, 0.5, 0.65, 1])[0] for column in part.T]
        for part in np.split(shares, sizes.cumsum()[:-1])
    ]
    spread = np.nanstd(marks, axis=0)
    standard = (marks - np.nanmean(marks, axis=0)) / np.where(spread > 0, spread, 1)
    return Classes(standard, shares, sizes, np.array(counts), attributes)


def all_partitions(items):
    """Partitions x items: the labels of every way to group the items."""
    partitions = [[0]]
    for _ in range(items - 1):
        partitions = [[*labels, new] for labels in partitions for new in range(max(labels) + 2)]
    return np.array(partitions)


def reference_masses(samples):
    """Each class's masses on a plain, even and fine grid."""
    fitted = kde(samples)
    per_bandwidth = {1: 40, 2: 10, 3: 6}[fitted.subjects]
    axes = [
        np.arange(marks.min() - 5 * h.max(), marks.max() + 5 * h.max(), h.min() / per_bandwidth)
        for marks, h in zip(fitted.marks.T, fitted.bandwidths.T, strict=True)
    ]
    rows = []
    for marks, h in zip(np.split(fitted.marks, fitted.starts[1:]), fitted.bandwidths, strict=True):
        *first, last = (
            np.exp(-(((axis - marks[:, [j]]) / h[j]).clip(-9, 9) ** 2) / 2)
            for j, axis in enumerate(axes)
        )
        outer = reduce(
            lambda left, right: (left[:, :, None] * right[:, None]).reshape(len(marks), -1),
            first,
            np.ones((len(marks), 1)),
        )
        density = (outer.T @ last).ravel()
        rows.append(density / density.sum())
    return rows


def reference_widths(samples):
    masses = reference_masses(samples)
    widths = np.zeros((len(masses), len(masses)))
    for i, j in combinations(range(len(masses)), 2):
        widths[i, j] = widths[j, i] = 1 - np.minimum(masses[i], masses[j]).sum()
    return widths
