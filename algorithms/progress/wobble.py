"""How far a school's classes ordinarily lie from each other, and each class in those terms.

Classes wobble beyond the luck of which students sat a paper: in one subject, with its marker, and
as a whole. Both are measured from the school's own classes, as in the overdispersed funnel plot of
Spiegelhalter (2005). Units are student SDs.
"""

from dataclasses import dataclass, replace

import numpy as np

from classlens.algorithms.arrays import TIE, Flags, Floats, Ints
from classlens.algorithms.progress.comparison import Comparison
from classlens.algorithms.progress.leads import ClassCells, class_leads

#: Wobble's usual SD, in one subject and in all together alike.
USUAL_FOR_CLASSES, USUAL_FOR_SCHOOLS = 0.16, 0.09
_USUAL_CLASS_SIZE = 30
# The usual value counts for as much as this many of the school's own.
_USUAL_WEIGHT = 8
# No value counts for more than this many SDs, which leaves a bell curve this much of its variance.
_CAP, _CAPPED_VARIANCE = 2.5, 0.9776
_VARIANCES_TRIED = np.linspace(0, 1.2, 41) ** 4
# The share of the doubt about streaming that a class's subjects are sure to have in common.
_SHARED_DOUBT = 0.6


def with_class_wobble(schools: Comparison) -> Comparison:
    """A school's classes have good and bad terms, which average out only as far as it has many."""
    classes = np.maximum(schools.students / _USUAL_CLASS_SIZE, 1)
    return replace(schools, sampling=schools.sampling + USUAL_FOR_CLASSES**2 / classes)


def ordinary_wobble(values: Floats, variances: Floats, freedom: float, usual: float) -> float:
    """The variance of `values` about zero beyond their own `variances`, pulled towards `usual`².

    `freedom` is how many independent values they amount to.
    """
    if not len(values):
        return usual**2
    squares = values**2 / (variances + _VARIANCES_TRIED[:, None])
    excess = np.minimum(squares, _CAP**2).mean(axis=1) / _CAPPED_VARIANCE
    measured = np.interp(-1, -excess, _VARIANCES_TRIED)
    return float((freedom * measured + _USUAL_WEIGHT * usual**2) / (freedom + _USUAL_WEIGHT))


@dataclass(frozen=True)
class Wobble:
    """Variances, each with the degrees of freedom behind it."""

    in_subject: float
    subject_freedom: float
    #: For each class. One with a single subject has all its wobble here.
    in_class: Floats
    class_freedom: Floats


@dataclass(frozen=True)
class Deviations:
    """Values that follow Student's t, in units of `error`, when nothing has changed."""

    value: Floats
    error: Floats
    freedom: Floats


class SchoolLeads:
    """The leads of a school's cells over its `ordinary` cells. `classes` counts from 0."""

    def __init__(self, cells: ClassCells, classes: Ints, ordinary: Flags, usual: float) -> None:
        self.classes, self.usual = classes, usual
        self.leads = leads = class_leads(cells, ordinary)
        self.judged = ordinary & (leads.others > 0)
        #: By class: its subjects that are judged, and whether it ever had just one.
        self.subjects = np.bincount(classes, self.judged)
        self.single = np.bincount(classes) == 1

        least_doubt = np.full(len(self.single), leads.doubt.max())
        np.minimum.at(least_doubt, classes[self.judged], leads.doubt[self.judged])
        shared_doubt = np.where(self.single, 1, _SHARED_DOUBT) * least_doubt
        own_doubt = (leads.doubt - shared_doubt[classes]).clip(0)
        self._own_luck = (1 - cells.shared) * leads.sampling + own_doubt
        # A cell that is less sure counts for less in its class's mean.
        weights = self.judged / self._own(usual**2)
        self._weights = weights / np.bincount(classes, weights).clip(TIE)[classes]
        self._shared_luck = self.by_class(cells.shared * leads.sampling) + least_doubt
        self._class_wobbles = self.by_class(leads.wobbles)
        self.mean = self.by_class(leads.estimate)

    def by_class(self, values: Floats) -> Floats:
        """Each class's mean over its judged cells."""
        return np.bincount(self.classes, values * self._weights).astype(float)

    def wobble(self) -> Wobble:
        leads, subjects = self.leads, self.subjects[self.classes]
        # Of k leads over each other only k - 1 are free, and likewise of a class's subjects.
        free = leads.others / (leads.others + 1)
        used = self.judged & (subjects > 1)
        kept = 1 - 1 / subjects[used]
        subject_freedom = float(free[used] @ kept)
        in_subject = ordinary_wobble(
            (leads.estimate - self.mean[self.classes])[used] / np.sqrt(kept * leads.wobbles[used]),
            (self._own_luck / leads.wobbles)[used],
            subject_freedom,
            self.usual,
        )
        variance = self._shared_luck + self._own_in_mean(in_subject)
        in_class, class_freedom = np.zeros((2, len(self.mean)))
        for kind, usual in ((self.single, self.usual * 2**0.5), (~self.single, self.usual)):
            used = kind & (self.subjects > 0)
            class_freedom[kind] = freedom = self.by_class(free)[used].sum()
            scale = self._class_wobbles[used]
            in_class[kind] = ordinary_wobble(
                self.mean[used] / np.sqrt(scale), variance[used] / scale, freedom, usual
            )
        return Wobble(
            in_subject, subject_freedom + _USUAL_WEIGHT, in_class, class_freedom + _USUAL_WEIGHT
        )

    def in_one_subject(self, wobble: Wobble) -> Deviations:
        """Each cell's lead, beyond what the class's other subjects suggest."""
        at, estimate = self.classes, self.leads.estimate
        own, shared = self._own(wobble.in_subject), self._shared(wobble)[at]
        weights = self.judged / own
        others_weight = np.bincount(at, weights)[at] - weights
        others_total = np.bincount(at, weights * estimate)[at] - weights * estimate
        # What the other subjects leave unknown of the part that all of them share.
        unknown = shared / (1 + shared * others_weight)
        variance, class_freedom = own + unknown, wobble.class_freedom[at]
        freedom = variance / (own / wobble.subject_freedom + unknown**2 / variance / class_freedom)
        return Deviations(
            estimate - unknown * others_total,
            np.sqrt(variance),
            np.where(self.single[at], class_freedom, freedom),
        )

    def in_all_subjects(self, wobble: Wobble) -> Deviations:
        """Each class's mean lead."""
        variance = self._shared(wobble) + self._own_in_mean(wobble.in_subject)
        return Deviations(self.mean, np.sqrt(variance.clip(TIE)), wobble.class_freedom)

    def unusualness(self, wobble: Wobble) -> Floats:
        """Each cell's whole lead, in SDs of ordinary leads."""
        leads, at = self.leads, self.classes
        variance = wobble.in_subject * ~self.single[at] + wobble.in_class[at]
        spread = np.sqrt(leads.sampling + leads.doubt + variance * leads.wobbles)
        return np.where(leads.others > 0, leads.estimate / spread, 0)

    def _own(self, in_subject: float) -> Floats:
        """The variance of each cell that the class's other subjects do not share."""
        own: Floats = self._own_luck + in_subject * self.leads.wobbles * ~self.single[self.classes]
        return own

    def _own_in_mean(self, in_subject: float) -> Floats:
        return self.by_class(self._own(in_subject) * self._weights)

    def _shared(self, wobble: Wobble) -> Floats:
        """The variance that each class's subjects have in common."""
        shared: Floats = self._shared_luck + wobble.in_class * self._class_wobbles
        return shared
