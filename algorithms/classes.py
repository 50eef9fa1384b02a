"""One cohort's classes, and the ways in which a method can look at them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from classlens.algorithms.arrays import Floats, Ints, first_least, mark_counts, z_scores
from classlens.algorithms.moments import class_moments

#: Means are rounded, so that marks out of 10 and out of 100 break ties in the same way.
_DECIMALS = 10


@dataclass(frozen=True, eq=False)
class Classes:
    """A class has two or more marks in a subject, or lacks it. It may have no complete row."""

    #: Students x subjects, class after class, standardised. Higher is stronger; NaN is no mark.
    marks: Floats
    #: The same marks as shares of their scale, from 0 to 1.
    shares: Floats
    #: Rows of `marks` in each class.
    sizes: Ints
    #: Classes x subjects x grade bands.
    band_counts: NDArray[np.integer]
    #: For each class, its value of each attribute, such as stream or shift.
    attributes: tuple[tuple[str | None, ...], ...] = ()

    def __len__(self) -> int:
        return len(self.sizes)

    def means(self) -> Floats:
        """Classes x subjects, standardised. NaN where a class lacks the subject."""
        return self._means_of(self.marks)

    def points(self) -> Floats:
        """`means`, with a class beside its stand-in in a subject that it lacks."""
        return self._points

    def share_points(self) -> Floats:
        """`points` as shares of the scale."""
        return self._placed(self._means_of(self.shares))

    def band_points(self) -> NDArray[np.integer]:
        """`band_counts`, with a class beside its stand-in in a subject that it lacks."""
        stand_ins = stand_ins_by_spread(self.marks, self.sizes)
        return np.take_along_axis(self.band_counts, stand_ins[:, :, None], axis=0)

    def flags(self) -> Floats:
        """1 where a class's mean is above that of all the cohort's students, else 0."""
        lead = self.points() - np.nanmean(self.marks, axis=0)
        return np.asarray(lead > 10.0**-_DECIMALS, dtype=np.float64)

    def attribute_columns(self) -> list[tuple[str | None, ...]]:
        """Each attribute that at least one class has, with its value for every class."""
        return [column for column in zip(*self.attributes, strict=True) if any(column)]

    def split_attributes(self) -> tuple[Floats, list[tuple[str | None, ...]]]:
        """The all-numeric attributes as classes x attributes (NaN for none), and the others."""
        numeric, nominal = [], []
        for column in self.attribute_columns():
            if (numbers := _as_numbers(column)) is None:
                nominal.append(column)
            else:
                numeric.append(numbers)
        return np.array(numeric).reshape(-1, len(self)).T, nominal

    @cached_property
    def _points(self) -> Floats:
        return self._placed(self.means())

    def _placed(self, means: Floats) -> Floats:
        return np.take_along_axis(means, _find_stand_ins(means[:, :, None]), axis=0)

    def _means_of(self, marks: Floats) -> Floats:
        moments = class_moments(marks, np.arange(len(self)).repeat(self.sizes))
        return np.where(moments.counts > 0, moments.means.round(_DECIMALS), np.nan)


def _find_stand_ins(figures: Floats) -> Ints:
    """Classes x subjects: the class itself or, where it lacks the subject, its stand-in.

    `figures` is classes x subjects x figures, NaN where a class lacks the subject. The stand-in is
    the class that takes the subject and is nearest in the subjects that both take. So a class is
    placed by its own subjects, and no student is given a mark.
    """
    takes = ~np.isnan(figures[:, :, 0])
    stand_ins: Ints = np.indices(takes.shape)[0]
    if takes.all():
        return stand_ins
    overall = np.nanmean(figures, axis=1)
    for lacking in np.flatnonzero(~takes.all(axis=1)):
        shared = (takes & takes[lacking]).sum(axis=1)
        gaps = np.nansum((figures - figures[lacking]) ** 2, axis=(1, 2)) / np.maximum(shared, 1)
        overall_gaps = ((overall - overall[lacking]) ** 2).sum(axis=1)
        for subject in np.flatnonzero(~takes[lacking]):
            comparable = takes[:, subject] & (shared > 0)
            if comparable.any():
                distances = np.where(comparable, gaps, np.inf)
            else:
                distances = np.where(takes[:, subject], overall_gaps, np.inf)
            stand_ins[lacking, subject] = first_least(distances)
    return stand_ins


def stand_ins_by_spread(marks: Floats, sizes: Ints) -> Ints:
    """Stand-ins that are near in spread as well as in mean, for methods that see both."""
    takes = mark_counts(marks, sizes) > 0
    if takes.all():
        return np.tile(np.arange(len(sizes))[:, None], marks.shape[1])
    moments = class_moments(z_scores(marks), np.arange(len(sizes)).repeat(sizes))
    deviations = np.sqrt(moments.squares / np.maximum(moments.counts, 1))
    figures = np.stack([moments.means, deviations], axis=2).round(_DECIMALS)
    return _find_stand_ins(np.where(takes[:, :, None], figures, np.nan))


def _as_numbers(column: tuple[str | None, ...]) -> Floats | None:
    try:
        numbers = np.array([np.nan if value is None else float(value) for value in column])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).sum() == len(column) - column.count(None) else None
