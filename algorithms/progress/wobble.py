"""Which classes stand out from what a school's classes ordinarily do.

Classes wobble beyond the luck of which students sat a paper: in one subject, with its marker, and
as a whole. Both are measured from the school's own classes, as in the overdispersed funnel plot of
Spiegelhalter (2005). Units are student SDs.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.progress.comparison import Flags
from classlens.algorithms.progress.leads import Cells, Leads, class_leads

#: The share of reports that may name a class when nothing has changed.
FALSE_REPORTS = 0.05
# A smaller lead is not worth anyone's attention, however sure.
_SMALLEST_LEAD = 0.3
# Wobble's usual SD: in one subject, of a whole class, and of a class that has only one subject.
_USUAL_IN_SUBJECT, _USUAL_IN_CLASS, _USUAL_ALONE = 0.16, 0.16, 0.22
# The usual value counts for as much as this many of the school's own.
_USUAL_WEIGHT = 8
# No value counts for more than this many SDs, which leaves a bell curve this much of its variance.
_CAP, _CAPPED_VARIANCE = 2.5, 0.9776
_WOBBLES_TRIED = np.linspace(0, 1.2, 41) ** 4
# A change in a whole class shows in at least this share of its subjects.
_MOST_SUBJECTS = 0.7
# One class in this many is set aside at a time.
_CLASSES_PER_ROUND = 40


@dataclass(frozen=True)
class Standout:
    """A class that stands out, in one subject or in all."""

    #: The cells that it rests on: one, or all of the class's.
    cells: Ints
    lead: float


@dataclass(frozen=True)
class Judgement:
    standouts: tuple[Standout, ...]
    #: Each cell's lead over the ordinary classes, in SDs of what those do.
    unusualness: Floats
    #: The lead from which each cell would stand out four times in five.
    detectable: Floats


def judge_cells(cells: Cells, false_reports: float = FALSE_REPORTS) -> Judgement:
    """With nothing but wobble, anything at all stands out with a chance of `false_reports`.

    One class's fall lifts the leads of all its neighbours. So the clearest is set aside, and the
    rest are judged again without it.
    """
    classes = np.unique(cells.classes, return_inverse=True)[1]
    ordinary = np.ones(len(classes), bool)
    school = _School(cells, classes, ordinary)
    limits = school.limits(false_reports)
    standouts: list[Standout] = []
    while True:
        wobble = school.wobble()
        suspects = school.standouts(wobble, limits, leniency=100)
        if not suspects:
            break
        # The clearest takes no part in saying what is ordinary.
        rest = _School(cells, classes, _without(ordinary, suspects[:1]))
        if not (found := school.standouts(rest.wobble(), limits)):
            break
        standouts += found
        ordinary = _without(ordinary, found)
        school = _School(cells, classes, ordinary)
    return Judgement(tuple(standouts), *school.yardsticks(wobble, limits))


def ordinary_wobble(values: Floats, variances: Floats, freedom: float, usual: float) -> float:
    """The variance of `values` about zero beyond their own `variances`, pulled towards `usual`².

    `freedom` is how many independent values they amount to.
    """
    if not len(values):
        return usual**2
    squares = values**2 / (variances + _WOBBLES_TRIED[:, None])
    excess = np.minimum(squares, _CAP**2).mean(axis=1) / _CAPPED_VARIANCE
    measured = np.interp(-1, -excess, _WOBBLES_TRIED)
    return float((freedom * measured + _USUAL_WEIGHT * usual**2) / (freedom + _USUAL_WEIGHT))


@dataclass(frozen=True)
class _Wobble:
    """Variances, and the degrees of freedom behind them."""

    in_subject: float
    subject_freedom: float
    #: For each class.
    in_class: Floats
    class_freedom: Floats


@dataclass(frozen=True)
class _Limits:
    """The chance below which one cell, or one whole class, stands out."""

    cell: float
    whole: float


def _without(ordinary: Flags, standouts: list[Standout]) -> Flags:
    rest = ordinary.copy()
    for standout in standouts:
        rest[standout.cells] = False
    return rest


class _School:
    """The leads of a school's cells, once those that are not `ordinary` are set aside."""

    def __init__(self, cells: Cells, classes: Ints, ordinary: Flags) -> None:
        self.cells, self.classes = cells, classes
        self.leads: Leads = class_leads(cells, ordinary)
        self.judged = ordinary & (self.leads.others > 0)
        self.subjects = np.bincount(classes, self.judged)
        self.alone = np.bincount(classes) == 1
        self.mean = self._by_class(self.leads.estimate)
        self.wobbles = self._by_class(self.leads.wobbles)
        self.own_sampling = (1 - cells.shared) * self.leads.sampling
        self.shared_sampling = self._by_class(cells.shared * self.leads.sampling + self.leads.doubt)
        # Of k leads over each other, only k - 1 are free.
        self.freedom = self.leads.others / (self.leads.others + 1)

    def _by_class(self, values: Floats) -> Floats:
        means: Floats = np.bincount(self.classes, values * self.judged) / self.subjects.clip(1)
        return means

    def limits(self, false_reports: float) -> _Limits:
        """Bonferroni's: half for single subjects, and half for whole classes if there are any."""
        tests = np.where(self.leads.others == 1, 0.5, 1)
        wholes = self._by_class(tests)[~self.alone].sum()
        share = false_reports / 2 if wholes else false_reports
        return _Limits(share / tests.sum(), share / max(wholes, 1))

    def wobble(self) -> _Wobble:
        leads, subjects = self.leads, self.subjects[self.classes]
        used = self.judged & (subjects > 1)
        kept = 1 - 1 / subjects[used]
        subject_freedom = float(self.freedom[used] @ kept)
        in_subject = ordinary_wobble(
            (leads.estimate - self.mean[self.classes])[used] / np.sqrt(kept * leads.wobbles[used]),
            (self.own_sampling / leads.wobbles)[used],
            subject_freedom,
            _USUAL_IN_SUBJECT,
        )
        variance = self.shared_sampling + self._own_in_mean(in_subject)
        in_class, class_freedom = np.zeros((2, len(self.mean)))
        for kind, usual in ((self.alone, _USUAL_ALONE), (~self.alone, _USUAL_IN_CLASS)):
            used = kind & (self.subjects > 0)
            class_freedom[kind] = freedom = self._by_class(self.freedom)[used].sum()
            scale = self.wobbles[used]
            in_class[kind] = ordinary_wobble(
                self.mean[used] / np.sqrt(scale), variance[used] / scale, freedom, usual
            )
        return _Wobble(
            in_subject, subject_freedom + _USUAL_WEIGHT, in_class, class_freedom + _USUAL_WEIGHT
        )

    def _own(self, in_subject: float) -> Floats:
        """The variance of each cell that the class's other subjects do not share."""
        own: Floats = (
            self.own_sampling + in_subject * self.leads.wobbles * ~self.alone[self.classes]
        )
        return own

    def _own_in_mean(self, in_subject: float) -> Floats:
        own: Floats = self._by_class(self._own(in_subject)) / self.subjects.clip(1)
        return own

    def _shared(self, wobble: _Wobble) -> Floats:
        """The variance that each class's subjects have in common."""
        return self.shared_sampling + wobble.in_class * self.wobbles

    def _in_one_subject(self, wobble: _Wobble) -> tuple[Floats, Floats, Floats]:
        """Each lead beyond what its class's other subjects suggest, its SD, and their freedom."""
        at, estimate = self.classes, self.leads.estimate
        own, shared = self._own(wobble.in_subject), self._shared(wobble)[at]
        weights = self.judged / own
        others_weight = np.bincount(at, weights)[at] - weights
        others_total = np.bincount(at, weights * estimate)[at] - weights * estimate
        unknown = shared / (1 + shared * others_weight)
        variance = own + unknown
        own_freedom = np.where(self.alone[at], wobble.class_freedom[at], wobble.subject_freedom)
        freedom = variance / (own / own_freedom + unknown**2 / variance / wobble.class_freedom[at])
        freedom = np.where(self.alone[at], own_freedom, freedom)
        return estimate - unknown * others_total, np.sqrt(variance), freedom

    def standouts(self, wobble: _Wobble, limits: _Limits, leniency: float = 1) -> list[Standout]:
        """The clearest few, the clearest first, and at most one for a class."""
        leads, at = self.leads, self.classes
        # Two classes' leads mirror each other. The one that moved with the paper is named.
        mirrored = (leads.others == 1) & (leads.estimate * self.cells.drift < 0)

        beyond, error, freedom = self._in_one_subject(wobble)
        cell_z = np.abs(beyond) / error
        cell_passes = (
            (2 * stdtr(freedom, -cell_z) <= leniency * limits.cell)
            & (leads.estimate * np.sign(beyond) >= _SMALLEST_LEAD)
            & self.judged
            & ~mirrored
        )
        whole_variance = self._shared(wobble) + self._own_in_mean(wobble.in_subject)
        whole_z = np.abs(self.mean) / np.sqrt(whole_variance.clip(1e-12))
        both_mirrored = (leads.others == 1) * self.mean[at] * self.cells.drift
        whole_passes = (
            (2 * stdtr(wobble.class_freedom, -whole_z) <= leniency * limits.whole)
            & (np.abs(self.mean) >= _SMALLEST_LEAD)
            & (self.subjects > 1)
            & ((self._by_class(both_mirrored) >= 0) | (self._by_class(leads.others) > 1))
        )

        passing = [(cell_z[cell], at[cell], cell) for cell in np.flatnonzero(cell_passes).tolist()]
        passing += [(whole_z[number], number, -1) for number in np.flatnonzero(whole_passes)]
        found: dict[int, list[Standout]] = {}
        for _, number, cell in sorted(passing, reverse=True):
            if len(found) > len(self.mean) // _CLASSES_PER_ROUND:
                break
            if number not in found:
                found[number] = self._whole(number) if cell < 0 else [self._single(cell)]
        return [standout for standouts in found.values() for standout in standouts]

    def _single(self, cell: int) -> Standout:
        return Standout(np.array([cell]), float(self.leads.estimate[cell]))

    def _whole(self, number: int) -> list[Standout]:
        """The whole class, or else the few subjects that carry its mean."""
        cells, mean = np.flatnonzero(self.judged & (self.classes == number)), self.mean[number]
        shares = self.leads.estimate[cells] / mean
        if np.mean(shares > 0.4) >= _MOST_SUBJECTS:
            return [Standout(cells, float(mean))]
        return [self._single(cell) for cell in cells[shares >= 1]]

    def yardsticks(self, wobble: _Wobble, limits: _Limits) -> tuple[Floats, Floats]:
        """`Judgement.unusualness` and `Judgement.detectable`."""
        leads, at = self.leads, self.classes
        wobbles = wobble.in_subject * ~self.alone[at] + wobble.in_class[at]
        spread = np.sqrt(leads.sampling + leads.doubt + wobbles * leads.wobbles)
        _, error, freedom = self._in_one_subject(wobble)
        detectable = (ndtri(0.8) - stdtrit(freedom, limits.cell / 2)) * error
        return leads.estimate / spread * (leads.others > 0), detectable.clip(_SMALLEST_LEAD)
