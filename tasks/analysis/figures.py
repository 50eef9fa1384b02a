"""Means, spreads, grade bands and density curves in real marks, for any set of classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.density.curves import class_curves
from classlens.algorithms.moments import Moments, class_moments
from classlens.reports.results import Figures
from classlens.tasks.analysis.subjects import MarkedSubject


@dataclass(frozen=True)
class Tally:
    """Sums for each class (axis 0) and subject (axis 1), which add up over any set of classes."""

    subjects: Sequence[MarkedSubject]
    moments: Moments
    #: For each subject, classes x bands.
    bands: list[Ints]
    curves: Floats

    def figures(self, classes: Ints | list[int]) -> dict[str, Figures]:
        """For those classes together, in each subject that any of them takes."""
        pooled = self.moments.pooled(classes)
        counts, means, margins = pooled.counts[0], pooled.means[0], pooled.margins()[0]
        numbers = np.column_stack([means, means - margins, means + margins, pooled.sds()[0]])
        curves = 1000 * self.curves[classes].sum(axis=0) / np.maximum(counts, 1)[:, None]
        return {
            subject.name: Figures(
                marks=count,
                mean=mean,
                interval=(low, high),
                sd=sd,
                bands=bands[classes].sum(axis=0).tolist(),
                curve=curve,
            )
            for subject, count, (mean, low, high, sd), bands, curve in zip(
                self.subjects,
                counts.tolist(),
                numbers.round(4).tolist(),
                self.bands,
                np.rint(curves).astype(int).tolist(),
                strict=True,
            )
            if count > 1
        }


def tally(scores: Floats, sizes: Ints, subjects: Sequence[MarkedSubject]) -> Tally:
    """`scores` is (students, subjects) in real marks, class after class, NaN where missing."""
    classes = np.repeat(np.arange(len(sizes)), sizes)
    bands = [subject.band_counts(scores[:, at], classes) for at, subject in enumerate(subjects)]
    curves = class_curves(scores, sizes, np.array([subject.axis for subject in subjects]))
    return Tally(subjects, class_moments(scores, classes), bands, curves)
