"""Follows classes from term to term: by their students, or by name when there are no ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from classlens.algorithms.verdict.descent import KNOWN_SHARE, Descent, descents
from classlens.tasks.analysis.cohorts import ClassName, natural_order
from classlens.tasks.exports import Reading

# With more of its students in several classes than this, a school teaches in sections.
_SECTIONS_SHARE = 0.2


@dataclass(frozen=True)
class Link:
    """Where one class came from."""

    previous_term: str
    linked_by: Literal["students", "names"]
    descent: Descent
    predecessor: str | None
    #: Students by the class that they were in, the largest first.
    sources: dict[str, int]
    joined: int | None
    left: int | None


@dataclass(frozen=True)
class Lineage:
    #: By term and class. A school's first term has none.
    links: dict[tuple[str, ClassName], Link]
    #: The classes that ended, each under the last term that it ran in.
    ended: set[tuple[str, ClassName]]


def trace_classes(reading: Reading) -> Lineage:
    lineage = Lineage({}, set())
    school_years = {term.name: term.school_year for term in reading.terms}
    for school, earlier, later in _consecutive_terms(reading):
        old_year, new_year = school_years[earlier.term], school_years[later.term]
        years_on = new_year - old_year if old_year and new_year else 0
        by_students = earlier.followed and later.followed
        shared = _shared(earlier, later) if by_students else _namesakes(earlier, later, years_on)
        for new, (descent, old) in enumerate(descents(shared, later.sizes)):
            counted = by_students and old is not None
            givers = np.argsort(-shared[:, new], kind="stable")[: np.count_nonzero(shared[:, new])]
            lineage.links[later.term, ClassName(school, later.names[new])] = Link(
                previous_term=earlier.term,
                linked_by="students" if by_students else "names",
                descent=descent,
                predecessor=None if old is None else earlier.names[old],
                sources={earlier.names[at]: int(shared[at, new]) for at in givers},
                joined=int(later.sizes[new] - shared[old, new]) if counted else None,
                left=int(earlier.sizes[old] - shared[old, new]) if counted else None,
            )
        least = KNOWN_SHARE * earlier.sizes if by_students else 1
        for old in np.flatnonzero(shared.sum(axis=1) < least).tolist():
            lineage.ended.add((earlier.term, ClassName(school, earlier.names[old])))
    return lineage


class _Roster:
    """One school's classes in one term."""

    def __init__(self, term: str, rows: pd.DataFrame) -> None:
        self.term = term
        names, codes = rows["class"].cat.categories, rows["class"].cat.codes.to_numpy()
        present = sorted(np.unique(codes), key=lambda code: natural_order(names[code]))
        self.names: list[str] = [names[code] for code in present]
        numbers = np.zeros(len(names), np.intp)
        numbers[present] = np.arange(len(present))
        classes = numbers[codes]
        self.years: list[str] = rows["year"].iloc[np.unique(classes, return_index=True)[1]].tolist()
        self.followed = bool(rows["followed"].mean() > 0.5)
        self.rows = pd.DataFrame(
            {"class": classes, "student": rows["student"], "subject": rows["subject"].cat.codes}
        )
        self.seats = self.rows[["class", "student"]].drop_duplicates()
        self.sizes = np.bincount(self.seats["class"])
        self.in_sections = self.seats["student"].duplicated().mean() > _SECTIONS_SHARE


def _consecutive_terms(reading: Reading) -> Iterator[tuple[str, _Roster, _Roster]]:
    latest: dict[str, _Roster] = {}
    for (school, term), rows in reading.marks.groupby(["school", "term"], observed=True):
        roster = _Roster(str(term), rows)
        if earlier := latest.get(str(school)):
            yield str(school), earlier, roster
        latest[str(school)] = roster


def _shared(earlier: _Roster, later: _Roster) -> np.ndarray:
    if earlier.in_sections or later.in_sections:
        # A student sits in a section of each course, so only the same course continues one.
        both = earlier.rows.merge(later.rows, on=["student", "subject"])
        both = both.drop_duplicates(["student", "class_x", "class_y"])
    else:
        both = earlier.seats.merge(later.seats, on="student")
    shared = np.zeros((len(earlier.names), len(later.names)), np.intp)
    np.add.at(shared, (both["class_x"], both["class_y"]), 1)
    return shared


def _namesakes(earlier: _Roster, later: _Roster, years_on: int) -> np.ndarray:
    """As if each class had kept its students. In a new school year, 10A1 is looked for as 11A1."""
    shared = np.zeros((len(earlier.names), len(later.names)), np.intp)
    places = {name: at for at, name in enumerate(later.names)}
    for old, (name, year) in enumerate(zip(earlier.names, earlier.years, strict=True)):
        if years_on:
            if not (year.isdecimal() and name.startswith(year)):
                continue
            name = f"{int(year) + years_on}{name.removeprefix(year)}"
        if name in places:
            shared[old, places[name]] = later.sizes[places[name]]
    return shared
