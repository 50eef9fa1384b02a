"""Product-kernel density estimates: one Gaussian per student, one bandwidth per subject."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import Floats, Ints, as_points

#: Kernel values held at once while evaluating a density; about the size of a processor's cache.
_BLOCK = 1 << 16


@dataclass(frozen=True, eq=False)
class Kernels:
    """The densities of several classes in the same subjects."""

    #: Students x subjects, class after class, with no gaps.
    marks: Floats
    sizes: Ints
    #: Classes x subjects.
    bandwidths: Floats
    #: Whether any class's marks were so alike that its bandwidth was raised to the floor.
    floored: bool = False

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def subjects(self) -> int:
        return int(self.marks.shape[1])

    @property
    def starts(self) -> Ints:
        return self.sizes.cumsum() - self.sizes

    def only(self, classes: Ints) -> "Kernels":
        """Some of the classes, given in rising order."""
        rows = np.isin(np.arange(len(self)), classes).repeat(self.sizes)
        return Kernels(self.marks[rows], self.sizes[classes], self.bandwidths[classes])

    def log_density(self, points: ArrayLike) -> Floats:
        """Classes x points: ln of each density, exact however far out the point is."""
        at = as_points(points)
        if at.shape[1] != self.subjects:
            raise ValueError(f"Points need {self.subjects} columns, but have {at.shape[1]}.")
        return np.array(list(self.each_log_density(at)))

    def each_log_density(self, points: Floats) -> Iterator[Floats]:
        columns = np.ascontiguousarray(points.T)
        for marks, widths in zip(
            np.split(self.marks, self.starts[1:]), self.bandwidths, strict=True
        ):
            # -|x - p|^2 / 2 = x.p - |x|^2 / 2 - |p|^2 / 2, and the first term is a matrix product.
            middle = marks.mean(axis=0)
            students = (marks - middle) / widths
            places = (columns - middle[:, None]) / widths[:, None]
            own = (students**2).sum(axis=1, keepdims=True) / 2
            logs = -np.einsum("ij,ij->j", places, places) / 2
            step = max(_BLOCK // len(marks), 1)
            for start in range(0, len(points), step):
                terms = students @ places[:, start : start + step] - own
                largest = terms.max(axis=0)
                terms -= largest
                total = np.exp(terms.clip(min=-80), dtype=np.float32).sum(axis=0, dtype=np.float64)
                logs[start : start + step] += largest + np.log(total)
            yield logs - np.log(len(marks)) - np.log(widths * np.sqrt(2 * np.pi)).sum()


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
        if table.ndim != 2 or table.shape[1] != tables[0].shape[1]:
            raise ValueError(
                f"Class {place} has shape {table.shape}. "
                "Every class must be students x subjects, with the same subjects."
            )
    return fit_kernels(np.concatenate(tables), np.array([len(table) for table in tables]))


def fit_kernels(marks: Floats, sizes: Ints) -> Kernels:
    """`kde` for classes that are already stacked."""
    if not np.isfinite(marks).all():
        if np.isinf(marks).any():
            raise ValueError("A mark is infinite. Use NaN for a missing mark.")
        taken = ~np.isnan(marks).all(axis=0)
        marks, sizes = complete_rows(marks[:, taken] if taken.any() else marks, sizes)
    if sizes.min() < 2 or marks.size == 0:
        raise ValueError(
            f"Class {sizes.argmin()} has fewer than 2 students with every mark, "
            "so it has no density. Leave it out."
        )
    starts, counts, subjects = sizes.cumsum() - sizes, sizes[:, None], marks.shape[1]
    gaps = marks - (np.add.reduceat(marks, starts) / counts).repeat(sizes, axis=0)
    deviations = np.sqrt(np.add.reduceat(gaps * gaps, starts) / (counts - 1))
    # Scott's rule, whose constant is rounded by custom for one subject.
    constant = 1.06 if subjects == 1 else (4 / (subjects + 2)) ** (1 / (subjects + 4))
    bandwidths = constant * deviations * counts ** (-1 / (subjects + 4))
    floor = _mark_steps(marks) / 2
    return Kernels(marks, sizes, np.maximum(bandwidths, floor), bool((bandwidths < floor).any()))


def complete_rows(marks: Floats, sizes: Ints) -> tuple[Floats, Ints]:
    complete = ~np.isnan(marks).any(axis=1)
    owners = np.arange(len(sizes)).repeat(sizes)
    return marks[complete], np.bincount(owners[complete], minlength=len(sizes))


def _mark_steps(marks: Floats) -> Floats:
    """The least gap between two marks in each subject, not counting rounding error."""
    ordered = np.sort(marks.T)
    gaps = ordered[:, 1:] - ordered[:, :-1]
    size = np.maximum(-ordered[:, 0], ordered[:, -1])
    noise = np.maximum(1e-7 * (ordered[:, -1] - ordered[:, 0]), 1e-13 * size)
    steps = np.where(gaps > noise[:, None], gaps, np.inf).min(axis=1)
    # Where all have one mark, any step gives every class the same curve.
    return np.where(steps < np.inf, steps, np.maximum(size, 1))
