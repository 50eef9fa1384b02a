"""A cohort's densities: fitted once, and shared by every method that compares distributions."""

from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Floats, Seed
from classlens.algorithms.classes import Classes
from classlens.algorithms.density.grid import MOST_SUBJECTS, Masses
from classlens.algorithms.density.kernels import (
    Kernels,
    complete_rows,
    fit_kernels,
    subject_kernels,
)
from classlens.algorithms.density.masses import (
    affordable_grid,
    joint_masses,
    overlaps,
    subject_masses,
    widths_of_overlaps,
)
from classlens.algorithms.grouping import Skipped
from classlens.algorithms.options import known_word
from classlens.algorithms.phrases import Remark, holding
from classlens.algorithms.registry import DENSITY_FORMS

#: By default, densities are joint only if every class has this share of complete rows.
_COMPLETE_ENOUGH = 0.5


@dataclass(frozen=True, eq=False)
class Densities:
    #: Whether a class has one density in all the subjects, or one in each.
    joint: bool
    kernels: Kernels
    masses: Masses
    pair_widths: Floats
    remarks: tuple[str, ...]

    def parts(self) -> list[Kernels]:
        """The classes' joint densities alone, or their densities in each subject in turn."""
        runs = np.arange(len(self.kernels)).reshape(-1, len(self.masses))
        return [self.kernels.only(run) for run in runs]

    def shuffled_masses(self, rng: np.random.Generator) -> Masses:
        """The masses of classes of the same sizes, with the students dealt out afresh."""
        count = len(self.masses)
        return _masses(self.kernels.shuffled(rng, count), count, self.joint, rng)


def fit_densities(classes: Classes, form: str = "auto", seed: Seed = 0) -> Densities:
    """Fit `joint` or `per_subject` densities. The seed matters only to sampled joint ones.

    `auto` is joint up to three subjects, if most of each class's students have every mark. With
    more subjects, a joint width of two ordinary classes is mostly noise.
    """
    joint = is_joint(classes, form)
    kernels = (fit_kernels if joint else subject_kernels)(classes.marks, classes.sizes)
    masses = _masses(kernels, len(classes), joint, seed)
    remarks = holding(
        {
            Remark.PER_SUBJECT: not joint and classes.marks.shape[1] > 1,
            Remark.SAMPLED: joint and not affordable_grid(kernels),
            Remark.FLAT_MARKS: kernels.floored,
        }
    )
    return Densities(joint, kernels, masses, widths_of_overlaps(overlaps(masses)), remarks)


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


def _masses(kernels: Kernels, classes: int, joint: bool, seed: Seed) -> Masses:
    return joint_masses(kernels, seed) if joint else subject_masses(kernels, classes)
