"""One cohort's classes, and the ways in which a method can look at them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classlens.algorithms.arrays import Floats, Ints

#: Means are rounded, so that marks out of 10 and out of 100 break ties in the same way.
_DECIMALS = 10


@dataclass(frozen=True, eq=False)
class Classes:
    """Every class has at least two marks in every subject, but perhaps no complete row."""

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
        """Classes x subjects, standardised."""
        return class_means(self.marks, self.sizes).round(_DECIMALS)

    def mean_shares(self) -> Floats:
        return class_means(self.shares, self.sizes).round(_DECIMALS)

    def flags(self) -> Floats:
        """1 where a class's mean is above that of all the cohort's students, else 0."""
        lead = self.means() - np.nanmean(self.marks, axis=0)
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


def class_means(marks: Floats, sizes: Ints) -> Floats:
    """Classes x subjects, each over every mark that the class has in the subject."""
    starts = np.cumsum(sizes) - sizes
    present = ~np.isnan(marks)
    totals = np.add.reduceat(np.where(present, marks, 0), starts)
    means: Floats = totals / np.add.reduceat(present, starts, dtype=np.intp)
    return means


def _as_numbers(column: tuple[str | None, ...]) -> Floats | None:
    try:
        numbers = np.array([np.nan if value is None else float(value) for value in column])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).sum() == len(column) - column.count(None) else None
