"""All that the report of a proposal shows. It holds no student's id or single marks."""

from dataclasses import dataclass
from typing import NamedTuple

from classlens.reports.results import Figures, Subject


@dataclass(frozen=True)
class ClassChange:
    name: str
    #: Today; 0 for a new class.
    students: int
    joining: int
    leaving: int
    #: By subject, where the class has at least `min_class_size` marks.
    before: dict[str, Figures]
    after: dict[str, Figures]

    @property
    def proposed_students(self) -> int:
        return self.students + self.joining - self.leaving


class AttributeShares(NamedTuple):
    """The lowest and the highest share, in any class, of the students with one value."""

    attribute: str
    value: str
    before: tuple[float, float]
    after: tuple[float, float]


@dataclass(frozen=True)
class MixedClasses:
    school: str
    #: Empty when the exports do not say.
    year: str
    subjects: tuple[Subject, ...]
    classes: tuple[ClassChange, ...]
    attributes: tuple[AttributeShares, ...]

    @property
    def students(self) -> int:
        return sum(each.students for each in self.classes)

    @property
    def moves(self) -> int:
        return sum(each.leaving for each in self.classes)


class UnmixedClass(NamedTuple):
    school: str
    name: str
    students: int
    #: Otherwise, no other class of its year takes the same subjects.
    by_request: bool


class Option(NamedTuple):
    """A point on the curve of balance against moves."""

    moves: int
    #: The between-class variance, as a share of today's.
    imbalance: float


@dataclass(frozen=True)
class Proposal:
    term: str
    mixed: tuple[MixedClasses, ...]
    unmixed: tuple[UnmixedClass, ...]
    #: Schools with no usable marks in this term.
    absent_schools: tuple[str, ...]
    faulty_files: int
    max_moves: int | None
    #: By rising number of moves. Empty when today's classes have no imbalance to measure against.
    options: tuple[Option, ...]
    min_class_size: int
    invented: bool

    @property
    def students(self) -> int:
        """In the classes that are mixed."""
        return sum(each.students for each in self.mixed)

    @property
    def moves(self) -> int:
        return sum(each.moves for each in self.mixed)

    @property
    def chosen(self) -> Option | None:
        return next((each for each in self.options if each.moves == self.moves), None)

    @property
    def schools(self) -> set[str]:
        return {each.school for each in self.mixed} | {each.school for each in self.unmixed}
