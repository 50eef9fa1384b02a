"""Marking against the exam: the measure of progress, with the exam in place of earlier marks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.progress.comparison import Comparison, Flags, marks_per_sd
from classlens.algorithms.progress.leads import class_leads, gather_cells
from classlens.algorithms.progress.wobble import judge_cells

#: The share of a school's reports that may name a class when all are marked alike.
_FALSE_REPORTS = 0.05


class Generosity(NamedTuple):
    """One entry for each class of a comparison."""

    #: In marks, above students with the same exam mark in the other classes.
    estimate: Floats
    #: Half its 95% interval.
    margin: Floats
    out_of_line: Flags


def judge_marking(school: Sequence[Comparison]) -> list[Generosity]:
    """`school` compares marks with exam marks, in each subject of each of its cohorts."""
    if not school:
        return []
    cells = gather_cells(school)
    out_of_line = np.zeros(len(cells.papers), bool)
    for standout in judge_cells(cells, _FALSE_REPORTS).standouts:
        out_of_line[standout.cells] = True
    # Else one generous marker would make all the others look strict.
    leads = class_leads(cells, ~out_of_line)
    ends = np.cumsum([len(comparison.classes) for comparison in school])[:-1]
    parts = (np.split(values, ends) for values in (leads.estimate, leads.margin, out_of_line))
    found = []
    for comparison, estimate, margin, flags in zip(school, *parts, strict=True):
        worth = marks_per_sd(comparison, estimate)
        found.append(Generosity(estimate * worth, margin * worth, flags))
    return found
