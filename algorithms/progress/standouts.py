"""Which classes stand out from ordinary wobble, with false claims limited over a whole school."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from classlens.algorithms.arrays import Flags, Floats, Ints
from classlens.algorithms.progress.leads import ClassCells
from classlens.algorithms.progress.wobble import USUAL_FOR_CLASSES, Deviations, SchoolLeads, Wobble

#: The share of reports that may name a class when nothing has changed. It is under 5% to leave
#: room for schools whose wobble is no bell curve.
FALSE_REPORTS = 0.03
# How that is spent: a missed fall costs more than a missed rise.
_ON_FALLS, _ON_WHOLE_CLASSES = 0.75, 0.4
# In student SDs. A smaller lead is not worth anyone's attention, however sure.
_SMALLEST_LEAD = 0.3
# A whole class has changed if this share of its subjects show this share of its mean lead.
_MOST_SUBJECTS, _PART_OF_THE_LEAD = 0.7, 0.4
# In a large school, one class in this many is set aside at a time, which keeps the work linear.
_CLASSES_PER_STANDOUT = 40


@dataclass(frozen=True)
class Standout:
    """A class that stands out, in one subject or in all."""

    #: The cells that it rests on: one, or all of the class's.
    cells: Ints
    #: In student SDs. Positive is stronger.
    lead: float


@dataclass(frozen=True)
class Judgement:
    standouts: tuple[Standout, ...]
    #: Each cell's lead over the ordinary classes, in SDs of what those do.
    unusualness: Floats
    #: The fall from which each cell would stand out four times in five, in student SDs.
    detectable: Floats


def judge_cells(
    cells: ClassCells, false_reports: float = FALSE_REPORTS, usual: float = USUAL_FOR_CLASSES
) -> Judgement:
    """With nothing but wobble, anything at all stands out with a chance of `false_reports`.

    One class's fall lifts the leads of all its neighbours. So the clearest is set aside, and the
    rest are judged again without it.
    """
    classes = np.unique(cells.classes, return_inverse=True)[1]
    ordinary = np.ones(len(classes), bool)
    school = SchoolLeads(cells, classes, ordinary, usual)
    limits, estimates = _limits(school, false_reports), school.leads.estimate
    directions = _directions(school, cells.drift)
    standouts: list[Standout] = []
    while True:
        wobble = school.wobble()
        unusualness = school.unusualness(wobble)
        if not (clearest := _standouts(school, directions, wobble, (1, 1))[:1]):
            break
        # The clearest takes no part in saying what is ordinary.
        without = SchoolLeads(cells, classes, _without(ordinary, clearest), usual).wobble()
        if not (found := _standouts(school, directions, without, limits)):
            unusualness[clearest[0].cells] = school.unusualness(without)[clearest[0].cells]
            break
        standouts += found
        ordinary = _without(ordinary, found)
        school = SchoolLeads(cells, classes, ordinary, usual)
    single = school.in_one_subject(wobble)
    detectable = (ndtri(0.8) - stdtrit(single.freedom, _ON_FALLS * limits[0])) * single.error
    # Beside a class that fell far, a lead may be all that class's doing.
    unusualness[unusualness * estimates < 0] = 0
    return Judgement(tuple(standouts), unusualness, detectable.clip(_SMALLEST_LEAD))


def _limits(school: SchoolLeads, false_reports: float) -> tuple[float, float]:
    """Bonferroni's chance for one cell, and for one whole class. Two classes make one test."""
    tests = np.where(school.leads.others == 1, 0.5, 1)
    wholes = school.by_class(tests)[~school.single].sum()
    on_wholes = false_reports * _ON_WHOLE_CLASSES if wholes else 0
    return (false_reports - on_wholes) / tests.sum(), on_wholes / max(wholes, 1)


def _directions(school: SchoolLeads, drift: Floats) -> tuple[Floats, Floats]:
    """The one way that each cell, and each class, may stand out: 1, -1, or 0 for neither.

    That is the way of its published lead, if sure. Two classes' leads mirror each other, and
    only the one that moved with the paper's average may be named.
    """
    leads, pair = school.leads, school.leads.others == 1
    cell = np.sign(leads.estimate) * (np.abs(leads.estimate) > leads.margin)
    whole, whole_pair = np.sign(school.mean), school.by_class(1.0 - pair) == 0
    cell[pair & (cell * drift < 0)] = 0
    whole[whole_pair & (whole * school.by_class(drift) < 0)] = 0
    return cell, whole


def _without(ordinary: Flags, standouts: list[Standout]) -> Flags:
    rest = ordinary.copy()
    for standout in standouts:
        rest[standout.cells] = False
    return rest


def _standouts(
    school: SchoolLeads,
    directions: tuple[Floats, Floats],
    wobble: Wobble,
    limits: tuple[float, float],
) -> list[Standout]:
    """The clearest few classes that are past the limits, the clearest first.

    `directions` and `limits` are each for cells, and then for whole classes.
    """
    single, whole = school.in_one_subject(wobble), school.in_all_subjects(wobble)
    pair = school.leads.others == 1
    cells = np.flatnonzero(
        _is_past(single, limits[0], pair)
        & (school.leads.estimate * directions[0] >= _SMALLEST_LEAD)
        & (single.value * directions[0] > 0)
        & school.judged
    )
    wholes = np.flatnonzero(
        _is_past(whole, limits[1], school.by_class(1.0 - pair) == 0)
        & (whole.value * directions[1] >= _SMALLEST_LEAD)
        & (school.subjects > 1)
    )
    clearness = np.abs(
        np.concatenate([(single.value / single.error)[cells], (whole.value / whole.error)[wholes]])
    )
    numbers = np.concatenate([school.classes[cells], wholes])
    found: dict[int, list[Standout]] = {}
    for at in np.argsort(-clearness, kind="stable"):
        if len(found) > len(school.mean) // _CLASSES_PER_STANDOUT:
            break
        if (number := numbers[at]) not in found:
            found[number] = (
                [_cell(school, cells[at])] if at < len(cells) else _class(school, number)
            )
    return [standout for standouts in found.values() for standout in standouts]


def _is_past(deviations: Deviations, limit: float, pair: Flags) -> Flags:
    """Of a pair, one's rise is the other's fall, so neither is favoured."""
    share = np.where(pair, 0.5, np.where(deviations.value < 0, _ON_FALLS, 1 - _ON_FALLS))
    chance = stdtr(deviations.freedom, -np.abs(deviations.value) / deviations.error)
    past: Flags = chance <= share * limit
    return past


def _cell(school: SchoolLeads, cell: int) -> Standout:
    return Standout(np.array([cell]), float(school.leads.estimate[cell]))


def _class(school: SchoolLeads, number: int) -> list[Standout]:
    """The whole class, or else the few subjects that carry its mean."""
    cells, mean = np.flatnonzero(school.judged & (school.classes == number)), school.mean[number]
    parts = school.leads.estimate[cells] / mean
    if np.mean(parts > _PART_OF_THE_LEAD) >= _MOST_SUBJECTS:
        return [Standout(cells, float(mean))]
    return [_cell(school, cell) for cell in cells[parts >= 1]]
