"""A cohort's densities: fitted once, and shared by every method that compares distributions."""

from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Floats, Seed
from classlens.algorithms.classes import Classes
from classlens.algorithms.density.grid import MOST_SUBJECTS, Masses
from classlens.algorithms.density.kernels import Kernels, complete_rows, fit_kernels
from classlens.algorithms.density.masses import (
    affordable_grid,
    joint_masses,
    overlaps,
    subject_kernels,
    subject_masses,
    widths_of_overlaps,
)
from classlens.algorithms.grouping import Skipped
from classlens.algorithms.phrases import Remark

#: By default, densities are joint only if every class has this share of complete rows.
_COMPLETE_ENOUGH = 0.5


@dataclass(frozen=True, eq=False)
class Densities:
    #: Whether a class has one density in all the subjects, or one in each.
    joint: bool
    #: The classes' joint densities, or those of each subject.
    kernels: list[Kernels]
    masses: Masses
    pair_widths: Floats
    remarks: tuple[str, ...]


def fit_densities(classes: Classes, form: str = "auto", seed: Seed = 0) -> Densities:
    """Fit `joint` or `per_subject` densities. The seed matters only to sampled joint ones.

    `auto` is joint up to three subjects, if most of each class's students have every mark. With
    more subjects, a joint width of two ordinary classes is mostly noise.
    """
    joint = is_joint(classes, form)
    marks, sizes = classes.marks, classes.sizes
    kernels = [fit_kernels(marks, sizes)] if joint else subject_kernels(marks, sizes)
    masses = _masses(kernels, joint, seed)
    remarks = {
        Remark.PER_SUBJECT: not joint,
        Remark.SAMPLED: joint and not affordable_grid(kernels[0]),
        Remark.FLAT_MARKS: any(part.floored for part in kernels),
    }
    said = tuple(remark for remark, holds in remarks.items() if holds)
    return Densities(joint, kernels, masses, widths_of_overlaps(overlaps(masses)), said)


def is_joint(classes: Classes, form: str) -> bool:
    if form == "per_subject" or (form == "auto" and classes.marks.shape[1] > MOST_SUBJECTS):
        return False
    complete = complete_rows(classes.marks, classes.sizes)[1]
    if form == "auto":
        one_subject = classes.marks.shape[1] == 1
        return one_subject or bool(
            (complete >= np.maximum(_COMPLETE_ENOUGH * classes.sizes, 2)).all()
        )
    if complete.min() < 2:
        raise Skipped(Remark.TOO_FEW_COMPLETE.value)
    return True


def shuffled_masses(densities: Densities, rng: np.random.Generator) -> Masses:
    """The masses of classes of the same sizes, with the students dealt out among them afresh."""
    shuffled = [fit_kernels(rng.permutation(part.marks), part.sizes) for part in densities.kernels]
    return _masses(shuffled, densities.joint, rng)


def _masses(kernels: list[Kernels], joint: bool, seed: Seed) -> Masses:
    return joint_masses(kernels[0], seed) if joint else subject_masses(kernels)
