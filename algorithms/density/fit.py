"""A cohort's densities: fitted once, for the heat map and for every method that compares them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classlens.algorithms.arrays import Flags, Floats, Seed
from classlens.algorithms.classes import Classes
from classlens.algorithms.clustering.trees import Tree
from classlens.algorithms.density.grid import MOST_SUBJECTS, Masses
from classlens.algorithms.density.kernels import Bandwidth, Kernels, complete_rows, fit_kernels
from classlens.algorithms.density.masses import (
    affordable_grid,
    joint_masses,
    joint_masses_in_pieces,
    widths_of_masses,
)
from classlens.algorithms.density.subjects import SubjectKernels, chance_widths, subject_kernels
from classlens.algorithms.density.width_clustering import tree_of_masses
from classlens.algorithms.options import known_word
from classlens.algorithms.phrases import Remark, Skipped, remarks_that_hold
from classlens.algorithms.registry import DENSITY_FORMS

#: By default, densities are joint only if every class has this share of complete rows.
_COMPLETE_ENOUGH = 0.5


@dataclass(frozen=True, eq=False)
class Densities:
    """The kernels are fitted at once. What follows from them is worked out when first needed."""

    classes: Classes
    #: Whether the methods see one density of a class in all the subjects, or one in each.
    joint: bool
    #: Those that the methods see.
    kernels: Kernels
    by_subject: SubjectKernels
    seed: Seed

    @property
    def bandwidth(self) -> Bandwidth:
        return self.kernels.rule

    @cached_property
    def subject_widths(self) -> Floats:
        """Classes x classes: pair widths, averaged over the subjects that both classes take."""
        return self.by_subject.widths(self._subject_masses)

    @cached_property
    def chance_widths(self) -> Floats:
        """What `subject_widths` would be on average, were the students shuffled."""
        rng = np.random.default_rng(self.seed)
        return chance_widths(self.classes.marks, self.classes.sizes, rng)

    def share_a_subject(self) -> Flags:
        """Classes x classes. Where false, a width compares stand-ins and is not for showing."""
        return self.by_subject.takes @ self.by_subject.takes.T

    @cached_property
    def masses(self) -> Masses:
        return joint_masses(self.kernels, self.seed) if self.joint else self._subject_masses

    @cached_property
    def pair_widths(self) -> Floats:
        """Classes x classes: the widths of `masses`, which the methods group by."""
        if not self.joint and self.by_subject.takes.all():
            return self.subject_widths
        return widths_of_masses(self.masses)

    @cached_property
    def tree(self) -> Tree:
        return tree_of_masses(self.masses, self.pair_widths)

    @cached_property
    def remarks(self) -> tuple[str, ...]:
        return remarks_that_hold(
            {
                Remark.PER_SUBJECT: not self.joint and self.classes.marks.shape[1] > 1,
                Remark.SAMPLED: self.joint and not affordable_grid(self.kernels),
                Remark.FLAT_MARKS: self.kernels.floored,
            }
        )

    def parts(self) -> list[Kernels]:
        """The classes' joint densities alone, or their densities in each subject in turn."""
        if self.joint:
            return [self.kernels]
        return [self.kernels.only(rows) for rows in self.by_subject.rows.T]

    def shuffled_masses(self, rng: np.random.Generator) -> Iterable[Masses]:
        """In pieces, the masses of classes of the same sizes with the students dealt afresh."""
        if self.joint:
            return joint_masses_in_pieces(self.kernels.shuffled(rng), rng)
        return [self.by_subject.shuffled(rng).masses()]

    @cached_property
    def _subject_masses(self) -> Masses:
        return self.by_subject.masses()


def fit_densities(
    classes: Classes, form: str = "auto", seed: Seed = 0, bandwidth: Bandwidth = "scott"
) -> Densities:
    """Fit `joint` or `per_subject` densities. The seed decides chance levels and any sampling.

    `auto` is joint up to three subjects, if most of each class's students have every mark. With
    more subjects, a joint width of two ordinary classes is mostly noise.
    """
    joint = is_joint(classes, form)
    by_subject = subject_kernels(classes.marks, classes.sizes, bandwidth)
    kernels = fit_kernels(classes.marks, classes.sizes, bandwidth) if joint else by_subject.kernels
    return Densities(classes, joint, kernels, by_subject, seed)


def is_joint(classes: Classes, form: str) -> bool:
    """Whether this form means joint densities for these classes."""
    form = known_word(form, DENSITY_FORMS, "a form of density")
    if form == "per_subject" or (form == "auto" and classes.marks.shape[1] > MOST_SUBJECTS):
        return False
    complete = complete_rows(classes.marks, classes.sizes)[1]
    if form == "auto":
        return bool((complete >= np.maximum(_COMPLETE_ENOUGH * classes.sizes, 2)).all())
    if complete.min() < 2:
        raise Skipped(Remark.TOO_FEW_COMPLETE.value)
    return True
