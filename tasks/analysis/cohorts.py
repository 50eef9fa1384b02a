"""A cohort: the classes that are set side by side in one term, with their students and marks."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
import pandas as pd

from classlens.algorithms.arrays import Flags, Floats, Ints, class_sums, natural_order
from classlens.configs import Config
from classlens.reports.results import LeftOut
from classlens.tasks.analysis.subjects import MarkedSubject, marked_subject, shares_of
from classlens.tasks.exports import Reading

if TYPE_CHECKING:
    from classlens.algorithms.classes import Classes


class ClassName(NamedTuple):
    school: str
    name: str
    #: The subject, for a teaching group; "" for a form class.
    course: str = ""

    @property
    def spellings(self) -> tuple[str, str]:
        """How a config may name it: in every school, or in this one only."""
        return self.name, f"{self.school}/{self.name}"

    def is_among(self, patterns: Collection[str]) -> bool:
        """In a pattern, `*` stands for any text and `?` for one character."""
        return any(
            fnmatchcase(spelling, pattern.replace("[", "[[]"))
            for pattern in patterns
            # A star must not run on from the school's name into the class's.
            for spelling in (self.spellings if "/" in pattern else [self.name])
        )


@dataclass(frozen=True)
class Place:
    term: str
    school: str | None
    year: str | None
    course: str | None
    #: Form classes that share no subject with the rest are compared by subject too.
    of_form_classes: bool = False

    @property
    def name(self) -> str:
        parts = (self.school, self.year and f"Year {self.year}", self.course)
        name = ", ".join(part for part in parts if part) or "All classes"
        return f"{name} (form classes)" if self.of_form_classes else name


@dataclass(frozen=True)
class Member:
    """One class of a cohort."""

    key: ClassName
    enrolled: int
    #: Those with a mark.
    students: int
    selective: bool
    attributes: tuple[str | None, ...]


@dataclass(frozen=True, eq=False)
class Cohort:
    """`students` and every matrix have a row for each student, class after class."""

    place: Place
    #: One for each column of the matrices, in the order of the config or the exports.
    subjects: tuple[MarkedSubject, ...]
    members: tuple[Member, ...]
    #: `class` (a place in `members`), `student` and `followed` as read, and any attributes.
    students: pd.DataFrame
    #: Real marks, NaN where missing.
    scores: Floats
    #: The marks of `columns.exam`, if the config names it.
    exams: Floats | None
    #: Each mark's row in the marks table; -1 where the exports have not even an empty cell.
    table_rows: Ints
    # `standardise` fills in the rest.
    #: The columns that the classes are grouped on, by name, so that their order changes no group.
    core: tuple[int, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    standardised: Floats = field(default_factory=lambda: np.empty((0, 0)))

    @cached_property
    def classes(self) -> Ints:
        """Each row's place in `members`."""
        return self.students["class"].to_numpy(np.intp)

    @cached_property
    def sizes(self) -> Ints:
        """Rows in each class."""
        return np.bincount(self.classes, minlength=len(self.members))

    @cached_property
    def mark_counts(self) -> Ints:
        """Classes x subjects."""
        marked = np.isfinite(self.scores).astype(np.float64)
        return class_sums(marked, self.classes, len(self.members)).astype(np.intp)

    def takes(self, fewest: int) -> Flags:
        """Classes x subjects. A class takes a subject if `fewest` or most of it have a mark."""
        students = np.array([member.students for member in self.members])
        return (self.mark_counts >= fewest) | (2 * self.mark_counts > students[:, None])

    @cached_property
    def shares(self) -> Floats:
        """The marks from 0, the worst on their scale, to 1."""
        shares = np.empty_like(self.scores)
        for column, subject in enumerate(self.subjects):
            shares[:, column] = shares_of(self.scores[:, column], subject.scale)
        return shares

    @cached_property
    def core_rows(self) -> Ints:
        """The students with a mark in a core subject."""
        return np.flatnonzero(np.isfinite(self.scores[:, self.core]).any(axis=1))

    @cached_property
    def core_marks(self) -> "Classes":
        """The core subjects, as the verdict and the methods take them."""
        from classlens.algorithms.classes import Classes  # late, since `check` needs no SciPy

        most_bands = 1 + max(len(self.subjects[column].band_edges) for column in self.core)
        bands = np.zeros((len(self.members), len(self.core), most_bands), np.intp)
        for at, column in enumerate(self.core):
            counts = self.subjects[column].band_counts(self.scores[:, column], self.classes)
            bands[:, at, : counts.shape[1]] = counts
        cells = np.ix_(self.core_rows, np.array(self.core))
        sizes = np.bincount(self.classes[self.core_rows])
        attributes = tuple(member.attributes for member in self.members)
        return Classes(self.standardised[cells], self.shares[cells], sizes, bands, attributes)

    @cached_property
    def digest(self) -> str:
        """Covers every field, but not the numbers of students and rows: other files shift those."""
        content = hashlib.sha256()
        for name in (each.name for each in fields(self) if each.name != "table_rows"):
            value = getattr(self, name)
            if isinstance(value, pd.DataFrame):
                value = {column: value[column].tolist() for column in value if column != "student"}
            is_matrix = isinstance(value, np.ndarray)
            content.update(value.tobytes() if is_matrix else repr(value).encode())
        return content.hexdigest()

    def only(self, classes: Sequence[int] | Ints) -> "Cohort":
        """Those classes, by their places in `members`, and in all subjects."""
        return self.cut(np.flatnonzero(np.isin(self.classes, classes)), range(len(self.subjects)))

    def cut(self, rows: Ints, columns: Sequence[int] | Ints) -> "Cohort":
        """Those students, given class after class, in those subjects. It is not standardised."""
        cells = np.ix_(rows, np.asarray(columns, np.intp))
        kept, classes = np.unique(self.classes[rows], return_inverse=True)
        students = {name: self.students[name].to_numpy()[rows] for name in self.students}
        return Cohort(
            place=self.place,
            subjects=tuple(self.subjects[column] for column in columns),
            members=tuple(self.members[at] for at in kept),
            students=pd.DataFrame(students | {"class": classes}),
            scores=self.scores[cells],
            exams=None if self.exams is None else self.exams[cells],
            table_rows=self.table_rows[cells],
        )

    def by_course(self) -> Iterator["Cohort"]:
        """A cohort for each subject, of the classes that have a mark in it."""
        for column, subject in enumerate(self.subjects):
            rows = np.flatnonzero(self.mark_counts[self.classes, column])
            if len(rows):
                place = replace(self.place, course=subject.name, of_form_classes=True)
                yield replace(self.cut(rows, [column]), place=place)


def gather_cohorts(
    reading: Reading, config: Config, split_by: Collection[str], attributes: Sequence[str]
) -> list[Cohort]:
    """Every class and mark of `reading`, by term, course and `split_by` (`school`, `year`)."""
    marks = reading.marks
    keys = ["term", "course", *(key for key in ("school", "year") if key in split_by)]
    table = _MarksTable(marks, attributes)
    cohorts = []
    groups = cast(dict[tuple[str, ...], Ints], marks.groupby(keys, observed=True).indices)
    for values, rows in groups.items():
        found = {key: str(value) or None for key, value in zip(keys, values, strict=True)}
        place = Place(str(values[0]), found.get("school"), found.get("year"), found["course"])
        cohorts.append(_cohort(place, table, rows, reading, config))
    return cohorts


class _MarksTable:
    """The columns of the marks table as arrays, which are far quicker to cut than a frame."""

    def __init__(self, marks: pd.DataFrame, attributes: Sequence[str]) -> None:
        labels = {name: marks[name].cat for name in ("school", "class", "subject")}
        self.names = {name: label.categories.tolist() for name, label in labels.items()}
        self.codes = {name: label.codes.to_numpy() for name, label in labels.items()}
        self.scores = marks["score"].to_numpy()
        self.exams = marks["exam"].to_numpy() if "exam" in marks else None
        self.students = {name: marks[name].to_numpy() for name in ("student", "followed")}
        self.attributes = {name: marks[name].to_numpy() for name in attributes if name in marks}

    def classes(self, rows: Ints, course: str) -> tuple[list[ClassName], Ints]:
        """The classes of those rows in natural order, and each row's place among them."""
        width = len(self.names["class"])
        pairs = self.codes["school"][rows].astype(np.intp) * width + self.codes["class"][rows]
        places, found = pd.factorize(pairs)
        schools, classes = self.names["school"], self.names["class"]
        names = [
            ClassName(schools[pair // width], classes[pair % width], course)
            for pair in found.tolist()
        ]
        order = sorted(range(len(names)), key=lambda at: [*map(natural_order, names[at])])
        return [names[at] for at in order], np.argsort(order)[places]


def _cohort(
    place: Place, table: _MarksTable, rows: Ints, reading: Reading, config: Config
) -> Cohort:
    names, classes = table.classes(rows, place.course or "")
    subject_codes, columns = np.unique(table.codes["subject"][rows], return_inverse=True)
    numbers = table.students["student"][rows]
    _, first, seats = np.unique(
        classes * (numbers.max() + 1) + numbers, return_index=True, return_inverse=True
    )
    table_rows = np.full((len(first), len(subject_codes)), -1)
    table_rows[seats, columns] = rows

    def matrix(values: Floats) -> Floats:
        return np.where(table_rows >= 0, values[table_rows], np.nan)

    students: dict[str, object] = {"class": classes[first]}
    students |= {name: values[rows[first]] for name, values in table.students.items()}
    for name, values in table.attributes.items():
        # Only some of a student's rows may have it, when each subject has a file of its own.
        given = pd.Series(values[rows]).mask(values[rows] == "").groupby(seats).first()
        students[name] = given.fillna("").to_numpy()
    scores = matrix(table.scores)
    enrolled = np.bincount(classes[first]).tolist()
    marked = np.bincount(classes[first], np.isfinite(scores).any(axis=1)).astype(int).tolist()
    subjects = (table.names["subject"][code] for code in subject_codes)
    return Cohort(
        place=place,
        subjects=tuple(
            marked_subject(name, reading.scales[place.term, name], config) for name in subjects
        ),
        members=tuple(
            _member(*facts, config) for facts in zip(names, enrolled, marked, strict=True)
        ),
        students=pd.DataFrame(students),
        scores=scores,
        exams=None if table.exams is None else matrix(table.exams),
        table_rows=table_rows,
    )


def _member(key: ClassName, enrolled: int, students: int, config: Config) -> Member:
    given: dict[str, str] = {}
    for spelling in key.spellings:
        given |= config.class_attributes.get(spelling, {})
    kinds = sorted({kind for facts in config.class_attributes.values() for kind in facts})
    selective = key.is_among(config.selective)
    return Member(key, enrolled, students, selective, tuple(given.get(kind) for kind in kinds))
