"""Describes each student by traits that add up to zero over the year group.

Classes are alike when each trait also adds up to zero within every class. A missing mark has all
its traits at zero, so it pulls no class either way and nothing is imputed.
"""

from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Flags, Floats, Ints, z_scores

#: Ten points more girls in a class count about as much as a quarter of an SD in three subjects.
_ATTRIBUTE_SCALE = 3.0


@dataclass(frozen=True)
class Weights:
    """How much a difference of each kind counts, against a difference in level."""

    spread: float
    shape: float


@dataclass(frozen=True)
class StudentTraits:
    """Each is students x traits."""

    level: Floats
    spread: Floats
    shape: Floats
    #: One column for each value of each attribute.
    attributes: Floats

    def weighted(self, weights: Weights) -> Floats:
        return np.hstack(
            [
                self.level,
                self.spread * weights.spread**0.5,
                self.shape * weights.shape**0.5,
                self.attributes,
            ]
        )

    def decorrelated(self) -> Floats:
        """With every independent direction counting alike, which batches even out far sooner."""
        traits = self.weighted(Weights(spread=1, shape=1))
        variances, axes = np.linalg.eigh(traits.T @ traits / len(traits))
        decorrelated: Floats = traits @ (axes / np.sqrt(variances + 0.01))
        return decorrelated

    def sample_correction(self, sizes: Ints, weights: Weights) -> Floats:
        """Classes x traits: what to add to a class's sums, so that zero means an equal sample SD.

        An SD divides by one less than the class size, which matters when sizes differ.
        """
        is_open = sizes > 0
        excess = (is_open - is_open.sum() * sizes / sizes.sum()) / 2
        n_subjects = self.level.shape[1]
        per_trait = np.zeros(2 * n_subjects + self.shape.shape[1] + self.attributes.shape[1])
        per_trait[n_subjects : 2 * n_subjects] = self.spread.any(axis=0) * weights.spread**0.5
        return np.outer(excess, per_trait)

    def widest_gap(self, class_means: Floats, weights: Weights) -> float:
        """Between any two classes' means or SDs, given their means of the weighted traits."""
        level, spread = np.ptp(class_means, axis=0)[: 2 * self.level.shape[1]].reshape(2, -1)
        return float(max(level.max(initial=0), spread.max(initial=0) / weights.spread**0.5))


def student_traits(marks: Floats, attributes: Ints | None) -> StudentTraits:
    present = ~np.isnan(marks)
    level, has_spread = np.zeros_like(marks), present.sum(axis=0) > 1
    level[:, has_spread] = np.nan_to_num(z_scores(marks[:, has_spread], ddof=1))
    shape = [_lean_and_tails(*subject) for subject in zip(level.T, present.T, strict=True)]
    if len(shape) > 1:
        # A slight lean that every subject shares is plain to see in the class as a whole.
        shape.append(np.sum(shape, axis=0) / len(shape) ** 0.5)
    # Students who lack marks are spread out too, or they could all end up in one class.
    gaps = ~present[:, ~present.all(axis=0)]
    shape.append(_centred(2.0 * gaps))
    kinds = [np.empty((len(marks), 0))]
    if attributes is not None:
        kinds += [column[:, None] == np.unique(column[column >= 0]) for column in attributes.T]
    return StudentTraits(
        level=level,
        # Halved, so that a class's mean of this trait is about its excess in SD.
        spread=_centred(level**2 / 2, present),
        shape=np.hstack(shape),
        attributes=_centred(np.hstack(kinds) * _ATTRIBUTE_SCALE),
    )


def _lean_and_tails(scores: Floats, present: Flags) -> Floats:
    """What the third and fourth powers add to the lower ones, scaled to a variance of 1.

    Moving only the extremes can equalise means and SDs, and still leave a class lopsided or split.
    """
    traits = np.zeros((len(scores), 2))
    # Marks with only n different values have only n independent powers.
    powers = min(5, len(np.unique(scores[present])))
    if powers > 3:
        basis = np.linalg.qr(np.vander(scores[present], powers, increasing=True))
        signed = basis.Q * np.sign(basis.R.diagonal())
        traits[present, : powers - 3] = signed[:, 3:] * present.sum() ** 0.5
    return traits


def _centred(values: Floats, present: Flags | None = None) -> Floats:
    """`values` must be zero where they are not `present`."""
    if present is None:
        present = np.ones((len(values), 1), bool)
    centred: Floats = (values - values.sum(axis=0) / np.maximum(present.sum(axis=0), 1)) * present
    return centred
