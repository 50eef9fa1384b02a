"""How one table is to be read. Detection decides all of it, and applying it decides nothing."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, reduce
from pathlib import PurePosixPath

import numpy as np

from classlens.tasks.exports.cells import CodedCells, Indices, Mask, Numbers, number_groups
from classlens.tasks.exports.formats.sheet import column_letter
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.scores import number_in
from classlens.tasks.exports.term_names import TermName
from classlens.tasks.exports.vocabulary import Profile, unbracketed
from classlens.tasks.spelling import squeeze

_ROLE_NAMES = {
    "student_id": "Ids",
    "school": "School",
    "school_year": "School year",
    "term": "Term",
    "year": "Year group",
    "class": "Class",
    "subject": "Subject",
}
#: More distinct values than a column of marks has.
_MANY_VALUES = 20_000
#: Found in a cell that could be a header.
WORDY = re.compile(r"[^\W\d_]|[%#]")
#: Columns that claim one role, each with its rank.
Rivals = list[tuple[int, "Column"]]


@dataclass(frozen=True)
class TableSource:
    """Where a table stands."""

    file: str
    path: PurePosixPath
    sheet: str = ""
    #: Whether the workbook has other tables, so that the sheet's name must tell them apart.
    is_one_of_several: bool = False

    @property
    def where(self) -> str:
        return f"{self.file}, sheet {self.sheet}" if self.sheet else self.file

    @property
    def label(self) -> str:
        """The same without English, for notes that are translated."""
        return f"{self.file} [{self.sheet}]" if self.is_one_of_several else self.file


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    #: The header's cells from top to bottom, with merged ones spread over their columns.
    labels: tuple[str, ...]
    cells: CodedCells[str]

    @cached_property
    def numbers(self) -> Numbers:
        """NaN where a cell is no number."""
        return self.cells.numbers(number_in)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most of its filled cells are numbers."""
        if len(self.cells.values) > _MANY_VALUES:
            return self.take(np.arange(_MANY_VALUES)).is_numeric
        return bool(2 * np.count_nonzero(~np.isnan(self.numbers)) > self.cells.is_filled().sum())

    @property
    def highest(self) -> float:
        return float(np.nanmax(self.numbers))

    @property
    def is_empty(self) -> bool:
        return not any(self.cells.values)

    @property
    def is_sparse(self) -> bool:
        return bool(self.cells.is_filled().mean() < 0.5)

    @property
    def title(self) -> str:
        """The header, without notes such as `(HS 1)`."""
        return " / ".join((self.words or self.labels)[-2:])

    @property
    def words(self) -> list[str]:
        return _words(self.labels)

    @property
    def letter(self) -> str:
        return column_letter(self.index)

    @property
    def place(self) -> str:
        return f"{self.letter} ({self.title})" if self.labels else self.letter

    def is_called(self, name: str) -> bool:
        """Whether a name from the config, such as `Toán` or `column D`, means this column."""
        return squeeze(name) in _names(self.labels, self.index)

    def take(self, rows: Indices | Mask) -> "Column":
        return replace(self, cells=self.cells.take(rows))

    def map(self, rule: Callable[[str], str]) -> "Column":
        return replace(self, cells=self.cells.map(rule))


@lru_cache(maxsize=4096)
def _words(labels: tuple[str, ...]) -> list[str]:
    return [label for label in labels if WORDY.search(unbracketed(label))]


@lru_cache(maxsize=4096)
def _names(labels: tuple[str, ...], index: int) -> set[str]:
    names = (*labels, *map(unbracketed, labels), " ".join(labels), f"column {column_letter(index)}")
    return set(map(squeeze, names)) - {""}


@dataclass(frozen=True)
class Roles:
    """The columns of one table, by the part that each plays."""

    source: TableSource
    #: The positions in the sheet, from 0, of the rows that the columns hold.
    rows: Indices
    #: The one column for each role or attribute that the table has.
    labels: dict[str, Column]
    #: What each role rests on: "config", "vendor", "vocabulary", "arithmetic" or "likely".
    bases: dict[str, str]
    names: list[Column]
    #: All that may give the class. Only the students' rows can show which does.
    classes: Rivals
    #: The class column of each subject that has its own, by the subject's key.
    sets: dict[Hashable, Column]
    statuses: list[Column]
    #: Columns that may hold marks, and those that lost their role to a better one.
    others: list[Column]
    unused: list[Column]
    profile: Profile | None = None
    #: What each assignment is out of, by column index, where the mark is a percent of points.
    points: list[str] = field(default_factory=list)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def file(self) -> str:
        return self.source.file

    @property
    def who(self) -> list[Column]:
        """The columns that tell one student from another."""
        return [*self.names, *self.columns("student_id")]

    @property
    def numeric(self) -> list[Column]:
        return [column for column in self.others if column.is_numeric]

    def columns(self, *roles: str) -> list[Column]:
        return [self.labels[role] for role in roles if role in self.labels]

    def values(self, role: str) -> list[str]:
        return self.labels[role].cells.values if role in self.labels else []

    def label(self, role: str, otherwise: str = "") -> CodedCells[str]:
        if role not in self.labels:
            return CodedCells.repeat(otherwise, self.height)
        cells = self.labels[role].cells
        return cells.map(lambda text: text or otherwise) if otherwise else cells

    @cached_property
    def full_names(self) -> CodedCells[str]:
        def join(left: CodedCells[str], right: CodedCells[str]) -> CodedCells[str]:
            return left.pair(right).map(lambda parts: " ".join(parts).strip())

        parts = [column.cells for column in self.names]
        return reduce(join, parts) if parts else CodedCells.repeat("", self.height)

    @cached_property
    def papers(self) -> Indices:
        """A number for each class, and in a long table for each of its terms and subjects."""
        return self.group_by(self.columns("school", "term", "class", "subject"))

    def group_by(self, columns: list[Column]) -> Indices:
        keys = [column.cells.codes for column in columns]
        return number_groups(*keys) if keys else np.zeros(self.height, dtype=np.intp)

    def divides(self, column: Column, keys: list[Column]) -> bool:
        """Whether the column often changes among rows that agree in the keys."""
        return bool(self.group_by([*keys, column]).max() > 1.3 * self.group_by(keys).max())

    def rows_with(self, columns: list[Column], rule: Callable[[str], object]) -> Mask:
        """The rows in which the rule holds for a cell of one of the columns."""
        passes = (column.cells.test(rule) for column in columns)
        return reduce(np.logical_or, passes, np.zeros(self.height, dtype=np.bool_))

    def with_label(self, role: str, column: Column, basis: str = "") -> "Roles":
        others = [other for other in self.others if other is not column]
        labels, bases = self.labels | {role: column}, self.bases | {role: basis or self.bases[role]}
        return replace(self, labels=labels, bases=bases, others=others)

    def take(self, rows: Mask) -> "Roles":
        if rows.all():
            return self
        take = cache(lambda column: column.take(rows))
        return replace(
            self,
            rows=self.rows[rows],
            labels={role: take(column) for role, column in self.labels.items()},
            names=list(map(take, self.names)),
            classes=[(rank, take(column)) for rank, column in self.classes],
            sets={subject: take(column) for subject, column in self.sets.items()},
            statuses=list(map(take, self.statuses)),
            others=list(map(take, self.others)),
        )


@dataclass(frozen=True)
class Maximum:
    #: For each student, as text.
    values: CodedCells[str]
    #: The number, or the header of its column.
    name: str
    is_certain: bool = True


@dataclass(frozen=True, eq=False)
class Measure:
    """One subject's marks in one table. Subject and term are "" unless its header gives them."""

    subject: str
    term: str
    #: The column that it comes from, or those of its formula.
    columns: tuple[Column, ...]
    basis: str
    #: "circular_22" or "percent_of_points", if it is worked out.
    formula: str = ""
    #: For the latter, what each column is out of.
    points: tuple[float, ...] = ()
    maximum: Maximum | None = None
    #: A teacher's correction, which counts wherever it is filled in.
    override: "Measure | None" = None
    #: The second mark that the config asks for.
    exam: "Measure | None" = None
    #: The students whose number is no mark, and those whose 0.85 stands for 85%.
    is_excused: Mask | None = None
    is_fraction: Mask | None = None

    @property
    def all_columns(self) -> list[Column]:
        others = filter(None, (self.override, self.exam))
        return [*self.columns, *(column for other in others for column in other.columns)]

    def __str__(self) -> str:
        text = " + ".join(column.title for column in self.columns)
        text += f" out of {self.maximum.name}" if self.maximum else ""
        return text + (f" unless {self.override}" if self.override else "")


@dataclass(frozen=True)
class Clues:
    """What is said of a whole table; "" where nothing is."""

    school: str = ""
    class_name: str = ""
    subject: str = ""
    term: TermName = field(default_factory=TermName)
    #: The school year, which may stand apart from the term.
    year: TermName = field(default_factory=TermName)


@dataclass(frozen=True)
class Placing(Clues):
    #: Names that nothing explains, outermost first. One may be the school's.
    unexplained: tuple[str, ...] = ()
    year_group: str = ""
    #: For `check`: where the class, subject and term come from.
    origins: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Layout:
    #: The rows that list a person, and the columns that say who and what each is about.
    roles: Roles
    #: Which of those rows are current students'.
    is_student: Mask
    #: Where each subject's marks are.
    measures: list[Measure]
    #: The columns that give nothing, each with the reason if the numbers show one.
    unread: dict[Column, str]
    #: What no column says.
    placing: Placing

    def decisions(self) -> Iterator[str]:
        """Each with its basis, in words that are the same for all files of one kind."""
        roles = self.roles
        if roles.profile:
            yield f"System: {roles.profile.name} (by its headers)"
        for role, name in _ROLE_NAMES.items():
            if role in roles.labels:
                yield f"{name}: column {roles.labels[role].title} ({roles.bases[role]})"
            elif role in self.placing.origins:
                yield f"{name}: from {self.placing.origins[role]}"
        if roles.sets:
            titles = listed(column.title for column in roles.sets.values())
            yield f"Subjects' own classes: column {titles} (vocabulary)"
        for basis in dict.fromkeys(measure.basis for measure in self.measures):
            own = (measure for measure in self.measures if measure.basis == basis)
            yield f"Marks: column {listed(own)} ({basis})"
        if exams := [measure.exam for measure in self.measures if measure.exam]:
            yield f"Exam marks: column {listed(exams)} (config)"
        unread = [
            (column.title or column.letter) + (f" ({reason})" if reason else "")
            for column, reason in self.unread.items()
        ]
        if unread:
            yield f"Not read: {listed(unread)}"
