"""Product-kernel density estimates: one Gaussian per student, one bandwidth per subject."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classlens.algorithms.arrays import Floats, Ints, as_points

#: Kernel values held at once while evaluating a density; about the size of a processor's cache.
_BLOCK = 1 << 16

#: `scott`, `silverman`, or a factor by which to multiply Scott's bandwidths.
Bandwidth = str | float


@dataclass(frozen=True, eq=False)
class Kernels:
    """The densities of several classes in the same subjects."""

    #: Students x subjects, class after class, with no gaps.
    marks: Floats
    sizes: Ints
    #: Classes x subjects.
    bandwidths: Floats
    #: The least that the bandwidths may be.
    floors: Floats | float = 0
    rule: Bandwidth = "scott"

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def subjects(self) -> int:
        return int(self.marks.shape[1])

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @property
    def floored(self) -> bool:
        """Whether any class's marks are so alike that its bandwidth was raised to the floor."""
        return bool((self.bandwidths <= self.floors).any())

    def only(self, classes: Ints) -> "Kernels":
        """Some of the classes, in the order given."""
        sizes = self.sizes[classes]
        shifts = self.starts[classes] - (sizes.cumsum() - sizes)
        rows = np.arange(sizes.sum()) + shifts.repeat(sizes)
        return Kernels(self.marks[rows], sizes, self.bandwidths[classes])

    def shuffled(self, rng: np.random.Generator, breaks: Sequence[int] = ()) -> "Kernels":
        """Fitted afresh after dealing out the students, but never across a class in `breaks`."""
        runs = np.split(np.arange(len(self.marks)), self.starts[list(breaks)])
        rows = np.concatenate([rng.permutation(run) for run in runs])
        return floored_kernels(self.marks[rows], self.sizes, self.floors, self.rule)

    def log_density(self, points: ArrayLike, dtype: type[np.floating] = np.float64) -> Floats:
        """Classes x points: ln of each density, finite however far out the point is."""
        columns = as_points(points).T.copy()
        if len(columns) != self.subjects:
            raise ValueError(f"Points need {self.subjects} columns, but have {len(columns)}.")
        logs = np.empty((len(self), columns.shape[1]), dtype=dtype)
        classes = np.split(self.marks, self.starts[1:])
        for marks, widths, row in zip(classes, self.bandwidths, logs, strict=True):
            middle, step = marks.mean(axis=0), max(_BLOCK // len(marks), 64)
            students = ((marks - middle) / widths).astype(dtype)
            for first in range(0, len(row), step):
                places = (columns[:, first : first + step] - middle[:, None]) / widths[:, None]
                row[first : first + step] = _log_sum_of_kernels(students, places.astype(dtype))
            row -= np.log(len(marks)) + np.log(widths * np.sqrt(2 * np.pi)).sum()
        return cast(Floats, logs)

    def heights(self, points: Floats) -> Floats:
        """Classes x points, for one subject: each density up to a factor, with far tails at 0.

        Many small classes take a fraction of the time that `log_density` does.
        """
        gaps = np.subtract.outer(points, self.marks[:, 0], dtype=np.float32)
        gaps /= self.bandwidths[:, 0].astype(np.float32).repeat(self.sizes)
        gaps *= -gaps / 2
        return np.add.reduceat(np.exp(gaps, out=gaps), self.starts, axis=1).T.astype(np.float64)


def _log_sum_of_kernels(students: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    # -|x - p|^2 / 2 = x.p - |x|^2 / 2 - |p|^2 / 2, and the first term is a matrix product.
    terms = students @ places
    terms -= (students**2).sum(axis=1, keepdims=True) / 2
    largest = terms.max(axis=0)
    terms -= largest
    total = np.exp(terms, out=terms).sum(axis=0)
    return np.asarray(np.log(total) + largest - (places**2).sum(axis=0) / 2)


#: Each class's students x subjects (a flat list is one subject), or densities already fitted.
Samples = Sequence[ArrayLike] | Kernels


def kde(samples: Samples) -> Kernels:
    """Fit each class's density to its students who have every mark (NaN is no mark).

    A subject in which nobody has a mark is ignored.
    """
    if isinstance(samples, Kernels):
        return samples
    tables = [np.asarray(sample, dtype=np.float64) for sample in samples]
    tables = [table[:, None] if table.ndim == 1 else table for table in tables]
    if not tables:
        raise ValueError("There are no classes. Give a list of students x subjects arrays.")
    for place, table in enumerate(tables):
        if table.ndim != 2 or not 0 < table.shape[1] == tables[0].shape[1]:
            raise ValueError(
                f"Class {place} has shape {table.shape}. "
                "Every class must be students x subjects, with the same subjects."
            )
    return fit_kernels(np.concatenate(tables), np.array([len(table) for table in tables]))


def fit_kernels(marks: Floats, sizes: Ints, rule: Bandwidth = "scott") -> Kernels:
    """`kde` for classes that are already stacked."""
    if not np.isfinite(marks).all():
        marks, sizes = complete_rows(taken_subjects(marks), sizes)
    check_sizes(sizes, "students with every mark")
    return floored_kernels(marks, sizes, least_gaps(marks) / 2, rule)


def complete_rows(marks: Floats, sizes: Ints) -> tuple[Floats, Ints]:
    complete = ~np.isnan(marks).any(axis=1)
    owners = np.arange(len(sizes)).repeat(sizes)
    return marks[complete], np.bincount(owners[complete], minlength=len(sizes))


def taken_subjects(marks: Floats) -> Floats:
    if np.isinf(marks).any():
        raise ValueError("A mark is infinite. Use NaN for a missing mark.")
    taken = ~np.isnan(marks).all(axis=0)
    return marks[:, taken] if taken.any() else marks


def check_sizes(sizes: Ints, of_what: str) -> None:
    if sizes.min() < 2:
        raise ValueError(
            f"Class {sizes.argmin()} has fewer than 2 {of_what}, so it has no density. "
            "Leave it out."
        )


def floored_kernels(
    marks: Floats, sizes: Ints, floors: Floats | float, rule: Bandwidth = "scott"
) -> Kernels:
    """The kernels of marks with no gaps, whose bandwidths are at least `floors`."""
    marks = np.ascontiguousarray(marks)
    starts, counts, subjects = sizes.cumsum() - sizes, sizes[:, None], marks.shape[1]
    gaps = marks - (np.add.reduceat(marks, starts) / counts).repeat(sizes, axis=0)
    spreads = np.sqrt(np.add.reduceat(gaps * gaps, starts) / np.maximum(counts - 1, 1))
    # Scott's rule, whose constant is rounded by custom for one subject.
    constant = 1.06 if subjects == 1 else (4 / (subjects + 2)) ** (1 / (subjects + 4))
    if rule == "silverman":
        # His rule of thumb: 0.9 for 1.06, and the quartiles where far marks inflate the deviation.
        constant *= 0.9 / 1.06
        robust = np.array([_quartile_range(part) for part in np.split(marks, starts[1:])]) / 1.34
        spreads = np.where(robust > 0, np.minimum(spreads, robust), spreads)
    elif rule != "scott":
        constant *= float(rule)
    bandwidths = constant * spreads * counts ** (-1 / (subjects + 4))
    return Kernels(marks, sizes, np.maximum(bandwidths, floors, order="C"), floors, rule)


def _quartile_range(marks: Floats) -> Floats:
    lower, upper = np.percentile(marks, [25, 75], axis=0)
    return np.asarray(upper - lower)


def least_gaps(marks: Floats) -> Floats:
    """The least gap between two marks in each subject, not counting rounding error."""
    ordered = np.sort(marks.T)
    gaps = ordered[:, 1:] - ordered[:, :-1]
    lowest, highest = ordered[:, 0], np.fmax.reduce(ordered, axis=1)
    size = np.maximum(-lowest, highest)
    noise = np.maximum(1e-7 * (highest - lowest), 1e-12 * size)
    steps = np.where(gaps > noise[:, None], gaps, np.inf).min(axis=1)
    # Where all have one mark, any step gives every class the same curve.
    return np.where(steps < np.inf, steps, np.maximum(size, 1))
