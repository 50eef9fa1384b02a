"""Marking against the exam: the measure of progress, with the exam in place of earlier marks.

It is judged differently. One marker often has several of a year's few classes, and they would hide
each other from a test that sets aside one class at a time. So what is ordinary is taken from the
classes that agree most closely, as in the Qn scale of Rousseeuw and Croux.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

from classlens.algorithms.arrays import Floats
from classlens.algorithms.progress.comparison import Comparison, Flags, marks_per_sd
from classlens.algorithms.progress.leads import Cells, Leads, class_leads, gather_cells

#: The share of a school's reports that may name a class when all are marked alike.
_FALSE_REPORTS = 0.03
#: How far classes' marks usually lie from their exam, beyond chance, in student SDs. It counts for
#: as much as this many of the school's own classes.
_USUAL_WOBBLE, _USUAL_WEIGHT = 0.11, 6
#: A smaller lead, in student SDs, is not worth moderating however sure it is.
_SMALLEST_LEAD = 0.4
#: A class this many SDs from its paper's middle class is no yardstick for the others.
_SUSPECT = 2.5
#: Each class is paired with at most this many others, so that the work is linear.
_MOST_PARTNERS = 10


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
    out_of_line = _out_of_line(cells)
    # Else one generous marker would make all the others look strict.
    leads = class_leads(cells, _yardstick(cells, out_of_line))
    found = []
    parts = (_by_paper(cells, values) for values in (leads.estimate, leads.margin, out_of_line))
    for comparison, estimate, margin, flags in zip(school, *parts, strict=True):
        worth = marks_per_sd(comparison, estimate)
        found.append(Generosity(estimate * worth, margin * worth, flags))
    return found


def _out_of_line(cells: Cells) -> Flags:
    leads = class_leads(cells)
    # A lead over the mean of the others is longer than the distance from the mean of all.
    offsets = _by_paper(cells, leads.estimate * leads.others / (leads.others + 1))
    wobble, freedom = _ordinary_wobble(offsets, cells.sampling)

    def errors(leads: Leads) -> Floats:
        return np.sqrt(leads.sampling + leads.doubt + wobble * leads.wobbles)

    from_middle = np.concatenate([paper - np.median(paper) for paper in offsets])
    leads = class_leads(cells, _yardstick(cells, np.abs(from_middle) > _SUSPECT * errors(leads)))
    p_values = 2 * stdtr(freedom, -np.abs(leads.estimate) / errors(leads))
    # Two classes' leads mirror each other. The one whose marks are further from its exam is named.
    is_mirror = (np.bincount(cells.papers)[cells.papers] == 2) & (leads.estimate * cells.drift < 0)
    is_rare = p_values < _FALSE_REPORTS / len(p_values)
    out_of_line: Flags = is_rare & (np.abs(leads.estimate) >= _SMALLEST_LEAD) & ~is_mirror
    return out_of_line


def _ordinary_wobble(offsets: Sequence[Floats], sampling: Floats) -> tuple[float, float]:
    """Its variance, from the closest quarter of pairs of classes, and the degrees of freedom."""
    apart = [
        np.abs(paper[step:] - paper[:-step])
        for paper in offsets
        for step in range(1, min(len(paper), _MOST_PARTNERS + 1))
    ]
    variance = (np.quantile(np.concatenate(apart), 0.25) / ndtri(0.625)) ** 2 / 2
    measured, own = max(variance - sampling.mean(), 0), len(sampling) - len(offsets)
    freedom = own + _USUAL_WEIGHT
    return (own * measured + _USUAL_WEIGHT * _USUAL_WOBBLE**2) / freedom, freedom


def _yardstick(cells: Cells, is_suspect: Flags) -> Flags:
    """The cells that are not suspect, unless that leaves a paper with no majority, or only one."""
    left = np.bincount(cells.papers, ~is_suspect)
    is_enough = (left > 1) & (2 * left > np.bincount(cells.papers))
    ordinary: Flags = ~(is_suspect & is_enough[cells.papers])
    return ordinary


def _by_paper(cells: Cells, values: np.ndarray) -> list[np.ndarray]:
    return np.split(values, np.bincount(cells.papers).cumsum()[:-1])
