"""Means, spreads, grade bands and density curves in real marks, for any set of classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtrit

from classlens.algorithms.arrays import Floats, Ints
from classlens.reports.results import Figures
from classlens.tasks.analysis.subjects import MarkedSubject

CURVE_POINTS = 49
#: This many marks at each end of a class are pulled in to the next one before a curve is drawn.
_HIDDEN_EXTREMES = 2


@dataclass(frozen=True)
class Tally:
    """Sums for each class (axis 0) and subject (axis 1), which add up over any set of classes."""

    subjects: Sequence[MarkedSubject]
    counts: Ints
    means: Floats
    #: Squared distances from the class's own mean.
    squares: Floats
    #: For each subject, classes x bands.
    bands: list[Ints]
    curves: Floats

    def figures(self, classes: Ints | list[int]) -> dict[str, Figures]:
        """For those classes together, in each subject that any of them takes."""
        counts, means = self.counts[classes], self.means[classes]
        total = np.maximum(counts.sum(axis=0), 1)
        mean = (counts * means).sum(axis=0) / total
        squares = (self.squares[classes] + counts * (means - mean) ** 2).sum(axis=0)
        freedom = np.maximum(total - 1, 1)
        sd = np.sqrt(squares / freedom)
        margin = stdtrit(freedom, 0.975) * sd / np.sqrt(total)
        numbers = np.column_stack([mean, mean - margin, mean + margin, sd]).round(4).tolist()
        curves = np.rint(1000 * self.curves[classes].sum(axis=0) / total[:, None]).astype(int)
        return {
            subject.name: Figures(
                marks=int(total[at]),
                mean=numbers[at][0],
                interval=numbers[at][1:3],
                sd=numbers[at][3],
                bands=self.bands[at][classes].sum(axis=0).tolist(),
                curve=curves[at].tolist(),
            )
            for at, subject in enumerate(self.subjects)
            if total[at] > 1
        }

    def p_equal_means(self) -> Floats:
        """For each subject, the p-value of a one-way analysis of variance."""
        classes, total = (self.counts > 0).sum(axis=0), self.counts.sum(axis=0)
        mean = (self.counts * self.means).sum(axis=0) / total
        between = (self.counts * (self.means - mean) ** 2).sum(axis=0)
        within = self.squares.sum(axis=0) / (total - classes)
        freedom = np.maximum(classes - 1, 1)
        p: Floats = fdtrc(freedom, total - classes, between / freedom / (within + 1e-12))
        return p


def tally(scores: Floats, sizes: Ints, subjects: Sequence[MarkedSubject]) -> Tally:
    """`scores` is (students, subjects) in real marks, class after class, NaN where missing."""
    starts, classes = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    marked = ~np.isnan(scores)
    counts = np.add.reduceat(marked, starts, dtype=np.intp)
    means = np.add.reduceat(np.where(marked, scores, 0), starts) / np.maximum(counts, 1)
    squares = np.add.reduceat(np.where(marked, scores - means[classes], 0) ** 2, starts)
    bands, curves = [], []
    for at, subject in enumerate(subjects):
        marks, owners = scores[marked[:, at], at], classes[marked[:, at]]
        bands.append(subject.band_counts(scores[:, at], classes))
        curves.append(_curves(marks, owners, counts[:, at], squares[:, at], subject))
    return Tally(subjects, counts, means, squares, bands, np.stack(curves, axis=1))


def mark_step(marks: Floats) -> float:
    """The usual distance between neighbouring marks: 1 for whole numbers, 0.25 for quarters."""
    gaps = np.diff(np.unique(marks[~np.isnan(marks)]))
    return float(np.median(gaps)) if len(gaps) else 0.0


def _curves(
    marks: Floats, owners: Ints, counts: Ints, squares: Floats, subject: MarkedSubject
) -> Floats:
    """(classes, points): each class's density on the subject's axis, summing to its count."""
    low, high = subject.axis
    curves = np.zeros((len(counts), CURVE_POINTS))
    if not len(marks):
        return curves
    ordered = marks[np.lexsort([marks, owners])]
    count, first = counts[owners], (np.cumsum(counts) - counts)[owners]
    hidden = np.minimum(_HIDDEN_EXTREMES, (count - 1) // 2)
    pulled_in = np.clip(ordered, ordered[first + hidden], ordered[first + count - 1 - hidden])

    # The floor keeps whole-number marks from drawing one spike each.
    floor = max(min(0.7 * mark_step(marks), (high - low) / 7), (high - low) / 30)
    bandwidth = np.maximum(1.06 * np.sqrt(squares[owners] / count) * count**-0.2, floor)
    distances = (np.linspace(low, high, CURVE_POINTS) - pulled_in[:, None]) / bandwidth[:, None]
    kernels = np.exp(-0.5 * distances * distances)
    sums = np.add.reduceat(kernels, np.unique(first))
    curves[counts > 0] = sums * (counts[counts > 0] / sums.sum(axis=1))[:, None]
    return curves
