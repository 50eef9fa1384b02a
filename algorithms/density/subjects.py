"""Densities in one subject at a time, their pair widths, and the widths that chance gives."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import Flags, Floats, Ints, mark_counts
from classlens.algorithms.classes import stand_ins_by_spread
from classlens.algorithms.density.grid import Masses, lay_grid
from classlens.algorithms.density.kernels import (
    Bandwidth,
    Kernels,
    check_sizes,
    floored_kernels,
    least_gaps,
    taken_subjects,
)
from classlens.algorithms.density.masses import normalised, overlaps, tidied, widths_of_masses

#: Averaging over subjects needs a quarter of the fineness of a lone subject's grid.
_FINENESS = 1 / 4
#: The chance level is fitted to this many pairs of shuffled classes, dealt so many at a time.
_PAIRS_WANTED, _MOST_DEALT = 200, 40


@dataclass(frozen=True, eq=False)
class SubjectKernels:
    """Each class's density in each subject that it takes, from every mark in it."""

    #: All as classes of a single subject, the first subject's first, and on one scale. That
    #: changes no width, and lets one grid serve every subject.
    kernels: Kernels
    #: Classes x subjects: whether the class takes the subject.
    takes: Flags
    #: Classes x subjects: which of `kernels` is the class's own, or else its stand-in's.
    rows: Ints

    def masses(self) -> Masses:
        """Each subject's masses side by side, so that any width is the mean of the subjects'."""
        masses = lay_grid(self.kernels, _FINENESS).all_masses()
        return normalised(masses[self.rows].reshape(len(self.rows), -1))

    def shuffled(self, rng: np.random.Generator) -> "SubjectKernels":
        """Fitted afresh after dealing out each subject's marks among the classes that take it."""
        breaks = self.takes.sum(axis=0).cumsum()[:-1].tolist()
        return replace(self, kernels=self.kernels.shuffled(rng, breaks))

    def widths(self, masses: Masses) -> Floats:
        """Pair widths over the subjects that both take. With none, stand-ins are compared."""
        widths = widths_of_masses(masses)
        if self.takes.all():
            return widths
        own = masses.reshape(*self.takes.shape, -1) * self.takes[:, :, None]
        in_shared = own.sum(axis=2, dtype=np.float64) @ self.takes.T
        whole = (in_shared + in_shared.T) / 2
        apart = whole - overlaps(own.reshape(masses.shape))
        return tidied(np.divide(apart, whole, out=widths, where=whole > 0))


def subject_kernels(marks: Floats, sizes: Ints, rule: Bandwidth = "scott") -> SubjectKernels:
    check_sizes(sizes, "students")
    marks = marks if np.isfinite(marks).all() else taken_subjects(marks)
    present, counts = ~np.isnan(marks.T), mark_counts(marks, sizes).T
    takes = counts > 0
    check_sizes(np.where(takes, counts, counts.max(axis=0)).min(axis=0), "marks in a subject")
    steps, lowest = least_gaps(marks), np.fmin.reduce(marks)
    spans = np.maximum(np.fmax.reduce(marks) - lowest, steps)
    floors = (steps / spans / 2).repeat(takes.sum(axis=1))[:, None]
    stacked = ((marks - lowest) / spans).T[present][:, None]
    own_rows = takes.cumsum().reshape(takes.shape).T - 1
    rows = np.take_along_axis(own_rows, stand_ins_by_spread(marks, sizes), axis=0)
    return SubjectKernels(floored_kernels(stacked, counts[takes], floors, rule), takes.T, rows)


def subject_widths(marks: ArrayLike, sizes: ArrayLike) -> Floats:
    """The square matrix of one-subject pair widths, averaged over the subjects that both take.

    `marks` is students x subjects, class after class, and `sizes` the rows in each class. Every
    mark is used (NaN is no mark). A class needs two marks in a subject, or none.
    """
    table, rows = np.asarray(marks, dtype=np.float64), np.asarray(sizes, dtype=np.intp)
    if table.ndim != 2 or not table.size or rows.sum() != len(table):
        raise ValueError(f"The sizes add up to {rows.sum()}, but marks has shape {table.shape}.")
    fitted = subject_kernels(table, rows)
    return fitted.widths(fitted.masses())


def chance_widths(marks: Floats, sizes: Ints, rng: np.random.Generator) -> Floats:
    """The mean of `subject_widths` for each pair of sizes, were the students shuffled.

    A width is noise from two classes, so it grows as a power of 1/n + 1/m. The power and its
    factor are fitted to classes of shuffled students that span the real sizes.
    """
    kept = np.sort(sizes)[np.unique(np.linspace(0, len(sizes) - 1, _MOST_DEALT).astype(int))]
    pairs = np.triu_indices(len(kept), 1)
    rounds = min(20, math.ceil(_PAIRS_WANTED / len(pairs[0])))
    # Each round's subjects count as further subjects, so that one fit averages over all of them.
    # They are dealt apart, so that no class goes short in any.
    columns = [column[~np.isnan(column)] for column in marks.T] * rounds
    seats = np.arange(kept.sum())
    dealt = np.array([rng.permutation(column).take(seats, mode="wrap") for column in columns]).T
    widths = subject_widths(dealt, kept)[pairs]
    if not widths.all():  # everyone has the same marks
        return np.full((len(sizes), len(sizes)), widths.mean())
    smallness = np.log(1 / kept[:, None] + 1 / kept)[pairs]
    centred = smallness - smallness.mean()
    # Similar sizes say little about the power, so it leans on the 0.4 of smoothed densities.
    lean = 0.05 * len(centred)
    power = (centred @ np.log(widths) + 0.4 * lean) / (centred @ centred + lean)
    factor = widths.mean() / np.exp(power * smallness).mean()
    chance: Floats = factor * (1 / sizes[:, None] + 1 / sizes) ** power
    return np.minimum(chance, 1)
