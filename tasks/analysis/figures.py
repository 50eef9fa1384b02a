"""Means, spreads, grade bands and density curves in real marks, for any set of classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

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
        bands = [counts[classes].sum(axis=0, keepdims=True) for counts in self.bands]
        curves = self.curves[classes].sum(axis=0, keepdims=True)
        return Tally(self.subjects, self.moments.pooled(classes), bands, curves).class_figures[0]

    @cached_property
    def class_figures(self) -> list[dict[str, Figures]]:
        """For each class, in each subject that it takes."""
        counts, means, margins = self.moments.counts, self.moments.means, self.moments.margins()
        numbers = np.dstack([means, means - margins, means + margins, self.moments.sds()]).round(4)
        curves = np.rint(1000 * self.curves / np.maximum(counts, 1)[:, :, None]).astype(int)
        figures: list[dict[str, Figures]] = [{} for _ in counts]
        for owner, column in np.argwhere(counts > 1).tolist():
            subject, (mean, low, high, sd) = self.subjects[column], numbers[owner, column].tolist()
            figures[owner][subject.name] = Figures(
                marks=int(counts[owner, column]),
                mean=mean,
                interval=(low, high),
                sd=sd,
                bands=self.bands[column][owner].tolist(),
                curve=curves[owner, column].tolist(),
            )
        return figures


def tally(scores: Floats, sizes: Ints, subjects: Sequence[MarkedSubject]) -> Tally:
    """`scores` is (students, subjects) in real marks, class after class, NaN where missing."""
    classes = np.repeat(np.arange(len(sizes)), sizes)
    bands = [subject.band_counts(scores[:, at], classes) for at, subject in enumerate(subjects)]
    curves = class_curves(scores, sizes, np.array([subject.axis for subject in subjects]))
    return Tally(subjects, class_moments(scores, classes), bands, curves)
