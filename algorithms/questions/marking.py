"""Marking against the exam: the measure of progress, with the exam in place of earlier marks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from classlens.algorithms.arrays import Flags, Floats, Ints
from classlens.algorithms.progress.comparison import Comparison, marks_per_sd
from classlens.algorithms.progress.leads import ClassCells, class_leads, gather_cells
from classlens.algorithms.progress.standouts import judge_cells
from classlens.algorithms.progress.wobble import USUAL_FOR_CLASSES

#: The judge's limits on false reports, of which each uses only its own side's part. It is generous
#: marks that must not be missed.
_FOR_GENEROUS, _FOR_STRICT = 0.06, 0.02
#: Classes that are this far to one side of their paper's middle class, in student SDs, may share
#: a marker.
_FAR = 0.4
#: They can hide each other only if they are this share of all the school's cells.
_HIDING_SHARE = 0.05
#: They also bear each other out, so they are held to half the usual wobble.
_USUAL_TOGETHER = USUAL_FOR_CLASSES / 2
#: Two marks of one term rest on the same ability, which leaves this share of the doubt that there
#: is between terms about how far apart streamed classes should be.
_DOUBT_LEFT = 0.7
#: Few classes say little of how a paper's marks and exams line up. In simulations that adds this
#: much to a class's sampling variance, divided by the number of other classes.
_FEW_CLASSES_DOUBT = 1.5


class Generosity(NamedTuple):
    """One entry for each class of a comparison."""

    #: In marks, above students with the same exam mark in the other classes.
    estimate: Floats
    #: Half its 95% interval.
    margin: Floats
    out_of_line: Flags


def judge_marking(school: Sequence[Comparison]) -> list[Generosity]:
    """`school` compares marks with exam marks, in each subject of each of its cohorts."""
    cells = gather_cells(school)
    cells = replace(cells, doubt=_DOUBT_LEFT * cells.doubt)
    others = np.bincount(cells.papers)[cells.papers] - 1
    judged = replace(cells, sampling=cells.sampling * (1 + _FEW_CLASSES_DOUBT / others))
    out_of_line = _standing_out(judged, USUAL_FOR_CLASSES) | _standing_out_together(judged)
    # Against the ordinary classes, or one generous marker would make all the others look strict.
    ordinary_left = np.bincount(cells.papers, ~out_of_line)[cells.papers]
    leads = class_leads(cells, ~out_of_line | (ordinary_left < 2))
    found = []
    for comparison, own in zip(school, _papers(cells), strict=True):
        worth = marks_per_sd(comparison, leads.estimate[own])
        estimate, margin = leads.estimate[own] * worth, leads.margin[own] * worth
        found.append(Generosity(estimate, margin, out_of_line[own]))
    return found


def _standing_out(cells: ClassCells, usual: float) -> Flags:
    # The judge looks hardest for falls, so generous marks are turned into those.
    turned = replace(cells, residual=-cells.residual, drift=-cells.drift)
    flags = np.zeros(len(cells.papers), bool)
    for side, false_reports in ((-1, _FOR_GENEROUS), (1, _FOR_STRICT)):
        for standout in judge_cells(turned, false_reports, usual).standouts:
            flags[standout.cells] |= side * standout.lead > 0
    return flags


def _standing_out_together(cells: ClassCells) -> Flags:
    """One marker may have several of a year's few classes, and then they hide each other.

    So the least far of them is judged without the rest, and speaks for them all.
    """
    flags, kept = np.zeros(len(cells.papers), bool), np.ones(len(cells.papers), bool)
    teams = [team for team in _far_on_one_side(cells) if len(team) >= _HIDING_SHARE * len(kept)]
    if not teams:
        return flags
    for team in teams:
        kept[team[1:]] = False
    rest = ClassCells(**{name: values[kept] for name, values in vars(cells).items()})
    flags[kept] = _standing_out(rest, _USUAL_TOGETHER)
    together = np.zeros_like(flags)
    for team in teams:
        together[team] = flags[team[0]]
    return together


def _far_on_one_side(cells: ClassCells) -> Iterator[Ints]:
    """Two or more cells of a paper, but under half of them; the least far first."""
    leads = class_leads(cells)
    # A lead over the mean of the others is longer than the distance from the mean of all.
    offsets = leads.estimate * leads.others / (leads.others + 1)
    for own in _papers(cells):
        for side in (1, -1):
            distances = side * (offsets[own] - np.median(offsets[own]))
            far = np.flatnonzero(distances >= _FAR)
            if 1 < len(far) < len(own) / 2:
                yield own[far[np.argsort(distances[far])]]


def _papers(cells: ClassCells) -> list[Ints]:
    return np.split(np.arange(len(cells.papers)), np.bincount(cells.papers).cumsum()[:-1])
