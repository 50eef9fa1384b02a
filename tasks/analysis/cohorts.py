"""Sorts the marks table into cohorts: the classes compared with each other in one term."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classlens.algorithms.arrays import Floats, Ints
from classlens.configs import Config, Fault, InputError
from classlens.reports.results import LeftOut
from classlens.tasks.analysis.subjects import MarkedSubject, marked_subject, shares_of
from classlens.tasks.exports import Reading

CORE_SHARE = 0.8
#: Every pair of a cohort's classes is compared, so the work grows with the square of this.
MAX_CLASSES = 5000


class ClassName(NamedTuple):
    school: str
    name: str

    @property
    def spellings(self) -> tuple[str, str]:
        """How a config may name it: in every school, or in this one only."""
        return self.name, f"{self.school}/{self.name}"

    def is_among(self, names: Collection[str]) -> bool:
        return any(spelling in names for spelling in self.spellings)


@dataclass(frozen=True)
class Place:
    term: str
    school: str | None
    year: str | None
    course: str | None

    @property
    def name(self) -> str:
        parts = (self.school, self.year and f"Year {self.year}", self.course)
        return ", ".join(part for part in parts if part) or "All classes"


@dataclass(frozen=True)
class Member:
    """A class that is compared."""

    key: ClassName
    enrolled: int
    students: int
    selective: bool
    attributes: tuple[str | None, ...]


@dataclass(frozen=True, eq=False)
class Cohort:
    """Rows are students, class after class, in an order that the files' row order cannot change."""

    place: Place
    #: The first `core` subjects are those that the classes are compared on.
    subjects: tuple[MarkedSubject, ...]
    core: int
    members: tuple[Member, ...]
    left_out: tuple[LeftOut, ...]
    #: Rows in each class.
    sizes: Ints
    students: Ints
    #: Real marks; NaN where missing, or where a class has too few to show.
    scores: Floats
    #: Where each score stands in the marks table.
    rows: Ints

    @cached_property
    def classes(self) -> Ints:
        """Each row's index in `members`."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def core_rows(self) -> tuple[Ints, Ints]:
        """The students with a mark in a core subject, and how many of them each class has."""
        rows = np.flatnonzero(~np.isnan(self.scores[:, : self.core]).all(axis=1))
        return rows, np.bincount(self.classes[rows])

    @cached_property
    def shares(self) -> Floats:
        shares = np.empty_like(self.scores)
        for column, subject in enumerate(self.subjects):
            shares[:, column] = shares_of(self.scores[:, column], subject.scale)
        return shares

    @cached_property
    def digest(self) -> str:
        """Covers all that this cohort's results depend on; students' numbers are not part of it."""
        facts = (self.place, self.subjects, self.core, self.members, self.left_out)
        content = repr(facts).encode() + self.sizes.tobytes() + self.scores.tobytes()
        return hashlib.sha256(content).hexdigest()


def natural_order(text: str) -> list[str | int]:
    """A sort key that puts 10A2 before 10A10."""
    parts = re.split(r"([0-9]{1,18})", text)
    return [*(int(part) if index % 2 else part for index, part in enumerate(parts)), -1, text]


def form_cohorts(reading: Reading, config: Config) -> list[Cohort]:
    """Every cohort of every term, in time order."""
    marks = reading.marks.reset_index(drop=True)
    keys = ["term", *(key for key in ("school", "year") if key in config.compare_within)]
    term_order = {term.name: index for index, term in enumerate(reading.terms)}
    cohorts: list[Cohort] = []
    for values, rows in marks.groupby(keys, observed=True, sort=False):
        found = dict(zip(keys, map(str, values), strict=True))
        place = Place(found["term"], found.get("school") or None, found.get("year") or None, None)
        cohorts.extend(_cohorts(place, _sheet(rows), reading, config))
    return sorted(
        cohorts,
        key=lambda cohort: (term_order[cohort.place.term], natural_order(cohort.place.name)),
    )


@dataclass(frozen=True)
class _Sheet:
    """A row per student of a class, and a column per subject."""

    names: list[ClassName]
    subjects: list[str]
    classes: Ints
    students: Ints
    scores: Floats
    #: Each cell's row in the marks table; -1 where the exports have not even an empty cell.
    rows: Ints

    def count(self, flags: NDArray[np.bool_] | np.bool_) -> Ints:
        """In each class, the students who are flagged."""
        return np.bincount(self.classes[flags], minlength=len(self.names))


def _sheet(rows: pd.DataFrame) -> _Sheet:
    school, name, subject = (rows[column].cat for column in ("school", "class", "subject"))
    width = len(name.categories)
    class_codes, classes = np.unique(
        school.codes.to_numpy(np.int64) * width + name.codes.to_numpy(), return_inverse=True
    )
    names = [
        ClassName(school.categories[code // width], name.categories[code % width])
        for code in class_codes
    ]
    subject_codes, columns = np.unique(subject.codes.to_numpy(), return_inverse=True)
    students = rows["student"].to_numpy()
    _, first, seats = np.unique(
        students * len(names) + classes, return_index=True, return_inverse=True
    )
    scores = np.full((len(first), len(subject_codes)), np.nan)
    scores[seats, columns] = rows["score"].to_numpy()
    places = np.full(scores.shape, -1)
    places[seats, columns] = rows.index
    subjects = [subject.categories[code] for code in subject_codes]
    return _Sheet(names, subjects, classes[first], students[first], scores, places)


def _cohorts(place: Place, sheet: _Sheet, reading: Reading, config: Config) -> Iterator[Cohort]:
    marked = ~np.isnan(sheet.scores)
    marks = np.column_stack([sheet.count(column) for column in marked.T])
    students = sheet.count(marked.any(axis=1))
    large = students >= config.min_class_size
    takes = (marks >= config.min_class_size) | (2 * marks > students[:, None])
    columns = sorted(range(len(sheet.subjects)), key=lambda at: natural_order(sheet.subjects[at]))
    core = [at for at in columns if takes[large, at].sum() >= CORE_SHARE * large.sum() - 1e-9]
    if core:
        others = [at for at in columns if at not in core]
        everyone = np.ones(len(sheet.classes), bool)
        yield _cohort(place, sheet, everyone, core, others, reading, config)
        return
    for at in columns:
        in_course = (sheet.rows[:, at] >= 0) & ((marks[:, at] > 0) | (students == 0))[sheet.classes]
        if in_course.any():
            course = Place(place.term, place.school, place.year, sheet.subjects[at])
            yield _cohort(course, sheet, in_course, [at], [], reading, config)


def _cohort(
    place: Place,
    sheet: _Sheet,
    seats: NDArray[np.bool_],
    core: list[int],
    others: list[int],
    reading: Reading,
    config: Config,
) -> Cohort:
    names = [sheet.subjects[at] for at in core + others]
    scores = sheet.scores[:, core + others]
    marked = ~np.isnan(scores) & seats[:, None]
    enough = np.column_stack([sheet.count(column) for column in marked.T]) >= config.min_class_size
    lacks = [tuple(compress(names[: len(core)], ~has)) for has in enough]
    counts = np.column_stack([sheet.count(seats), sheet.count(marked.any(axis=1))]).tolist()
    present = [at for at, (enrolled, _) in enumerate(counts) if enrolled]
    present.sort(key=lambda at: [*map(natural_order, sheet.names[at])])
    compared = [at for at in present if not lacks[at]]
    _check_size(place, len(compared))
    rank = np.full(len(sheet.names), -1)
    rank[compared] = np.arange(len(compared))

    marked &= enough[sheet.classes] & (rank[sheet.classes] >= 0)[:, None]
    rows, shown = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    scores = np.where(marked, scores, np.nan)[np.ix_(rows, shown)]
    subjects = tuple(
        marked_subject(names[at], reading.scales[place.term, names[at]], config) for at in shown
    )
    classes = rank[sheet.classes[rows]]
    directions = [subject.direction for subject in subjects]
    order = np.lexsort([*(scores * directions).T, classes])
    return Cohort(
        place=place,
        subjects=subjects,
        core=len(core) if compared else 0,
        members=tuple(_member(sheet.names[at], counts[at], config) for at in compared),
        left_out=tuple(
            _left_out(sheet.names[at], counts[at], lacks[at], config) for at in present if lacks[at]
        ),
        sizes=np.bincount(classes, minlength=len(compared)),
        students=sheet.students[rows[order]],
        scores=scores[order],
        rows=sheet.rows[np.ix_(rows[order], np.array(core + others)[shown])],
    )


def _check_size(place: Place, classes: int) -> None:
    if classes > MAX_CLASSES:
        problem = f"{classes:,} classes would be compared together, over {MAX_CLASSES:,}"
        fix = "Split them with `compare_within: [school, year]`."
        raise InputError([Fault(f"{place.term}, {place.name}", problem, fix)])


def _left_out(key: ClassName, counts: list[int], lacks: tuple[str, ...], config: Config) -> LeftOut:
    enrolled, students = counts
    small = students < config.min_class_size
    return LeftOut(
        school=key.school,
        name=key.name,
        enrolled=enrolled,
        students=students,
        reason="too_small" if small else "lacks_subject",
        lacks=() if small else lacks,
    )


def _member(key: ClassName, counts: list[int], config: Config) -> Member:
    enrolled, students = counts
    given: dict[str, str] = {}
    for spelling in key.spellings:
        given |= config.class_attributes.get(spelling, {})
    kinds = sorted({kind for facts in config.class_attributes.values() for kind in facts})
    selective = key.is_among(config.selective)
    return Member(key, enrolled, students, selective, tuple(given.get(kind) for kind in kinds))
