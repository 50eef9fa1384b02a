"""Follows classes from term to term: by their students, or by name when there are no ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from classlens.algorithms.arrays import Ints, natural_order
from classlens.algorithms.phrases import Descent
from classlens.algorithms.verdict.descent import KNOWN_SHARE, descents
from classlens.tasks.analysis.cohorts import ClassName
from classlens.tasks.exports import Reading


@dataclass(frozen=True)
class Origin:
    """Where one class came from."""

    previous_term: str
    linked_by: Literal["students", "names"]
    descent: Descent
    predecessor: ClassName | None
    #: Students by the class that they were in, the largest first.
    sources: dict[ClassName, int]
    joined: int | None
    left: int | None


@dataclass(frozen=True)
class Lineage:
    #: By term and class. A school's first term has none.
    links: dict[tuple[str, ClassName], Origin]
    #: The classes that ended, each under the last term that it ran in.
    ended: set[tuple[str, ClassName]]
    #: Students listed in each class that has a later term, by term and class.
    sizes: dict[tuple[str, ClassName], int]


def trace_classes(reading: Reading) -> Lineage:
    lineage = Lineage({}, set(), {})
    school_years = {term.name: term.school_year for term in reading.terms}
    for earlier, later in _consecutive_terms(reading):
        old_year, new_year = school_years[earlier.term], school_years[later.term]
        years_on = new_year - old_year if old_year and new_year else 0
        by_students = earlier.followed and later.followed
        shared = _shared(earlier, later) if by_students else _namesakes(earlier, later, years_on)
        for new, (descent, old) in enumerate(descents(shared, later.sizes)):
            counted = by_students and old is not None
            givers = np.argsort(-shared[:, new], kind="stable")[: np.count_nonzero(shared[:, new])]
            lineage.links[later.term, later.names[new]] = Origin(
                previous_term=earlier.term,
                linked_by="students" if by_students else "names",
                descent=descent,
                predecessor=None if old is None else earlier.names[old],
                sources={earlier.names[at]: int(shared[at, new]) for at in givers},
                joined=int(later.sizes[new] - shared[old, new]) if counted else None,
                left=int(earlier.sizes[old] - shared[old, new]) if counted else None,
            )
        for name, size in zip(earlier.names, earlier.sizes.tolist(), strict=True):
            lineage.sizes[earlier.term, name] = size
        least = KNOWN_SHARE * earlier.sizes if by_students else 1
        for old in np.flatnonzero(shared.sum(axis=1) < least).tolist():
            lineage.ended.add((earlier.term, earlier.names[old]))
    return lineage


class _Roster:
    """One school's classes in one term."""

    def __init__(self, term: str, school: str, rows: pd.DataFrame) -> None:
        self.term = term
        names, courses = rows["class"].cat, rows["course"].cat
        pairs = names.codes.to_numpy(np.intp) * len(courses.categories) + courses.codes.to_numpy()
        _, first, classes = np.unique(pairs, return_index=True, return_inverse=True)
        facts = rows[["class", "course", "year"]].iloc[first].to_numpy().tolist()
        order = sorted(range(len(facts)), key=lambda at: [*map(natural_order, facts[at])])
        self.names = [ClassName(school, *facts[at][:2]) for at in order]
        self.years: list[str] = [facts[at][2] for at in order]
        self.followed = bool(rows["followed"].mean() > 0.5)
        self.has_courses = any(name.course for name in self.names)
        self.rows = pd.DataFrame(
            {
                "class": np.argsort(order)[classes],
                "student": rows["student"].to_numpy(),
                "subject": rows["subject"].cat.codes.to_numpy(),
            }
        )
        self.seats = self.rows[["class", "student"]].drop_duplicates()
        self.sizes = np.bincount(self.seats["class"])


def _consecutive_terms(reading: Reading) -> Iterator[tuple[_Roster, _Roster]]:
    latest: dict[str, _Roster] = {}
    for (school, term), rows in reading.marks.groupby(["school", "term"], observed=True):
        roster = _Roster(str(term), str(school), rows)
        if earlier := latest.get(str(school)):
            yield earlier, roster
        latest[str(school)] = roster


def _shared(earlier: _Roster, later: _Roster) -> Ints:
    if earlier.has_courses or later.has_courses:
        # A student sits in a group for each subject, so only the same subject continues one.
        both = earlier.rows.merge(later.rows, on=["student", "subject"])
        both = both.drop_duplicates(["student", "class_x", "class_y"])
    else:
        both = earlier.seats.merge(later.seats, on="student")
    shared = np.zeros((len(earlier.names), len(later.names)), np.intp)
    np.add.at(shared, (both["class_x"], both["class_y"]), 1)
    return shared


def _namesakes(earlier: _Roster, later: _Roster, years_on: int) -> Ints:
    """As if each class had kept its students. In a new school year, 10A1 is looked for as 11A1."""
    shared = np.zeros((len(earlier.names), len(later.names)), np.intp)
    places = {key: at for at, key in enumerate(later.names)}
    for old, (key, year) in enumerate(zip(earlier.names, earlier.years, strict=True)):
        if years_on:
            if not (year.isdecimal() and key.name.startswith(year)):
                continue
            key = key._replace(name=f"{int(year) + years_on}{key.name.removeprefix(year)}")
        if key in places:
            shared[old, places[key]] = later.sizes[places[key]]
    return shared
