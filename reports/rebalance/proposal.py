"""All that the report of a proposal shows. It holds no student's id or single marks.

Averages, spreads and gaps are already rounded: exact ones, before and after, could give away the
marks of a student who moves.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from classlens.reports.results import Subject


class ClassSize(NamedTuple):
    name: str
    #: 0 for a new class.
    today: int
    leaving: int
    joining: int


class ClassMarks(NamedTuple):
    mean: float
    sd: float
    #: As in `Figures`.
    curve: tuple[int, ...]


class SubjectChange(NamedTuple):
    subject: Subject
    #: By class name, where the class has at least `min_class_size` marks.
    before: dict[str, ClassMarks]
    after: dict[str, ClassMarks]


class AttributeShares(NamedTuple):
    """The lowest and the highest share, in any class, of the students with one value."""

    attribute: str
    value: str
    before: tuple[float, float]
    after: tuple[float, float]


@dataclass(frozen=True)
class PoolChange:
    """Classes among which students move."""

    school: str
    #: Empty when the exports do not say.
    year: str
    #: The subject, for teaching groups.
    course: str
    classes: tuple[ClassSize, ...]

    @property
    def students(self) -> int:
        return sum(size.today for size in self.classes)

    @property
    def moves(self) -> int:
        return sum(size.leaving for size in self.classes)


@dataclass(frozen=True)
class MixedClasses(PoolChange):
    """Classes that are made alike."""

    subjects: tuple[SubjectChange, ...]
    #: The one of `subjects` whose classes are furthest apart today, for the length of its scale.
    widest: SubjectChange | None
    attributes: tuple[AttributeShares, ...]
    look_formed_by_ability: bool

    @property
    def undoes_sorting(self) -> bool:
        return self.look_formed_by_ability and self.moves > 0


@dataclass(frozen=True)
class SetMoves(PoolChange):
    """Ability sets, the top one first."""

    #: Why the marks could move nobody, if so.
    obstacle: Literal["one_term", "sets_alike"] | None


class UnmixedClass(NamedTuple):
    school: str
    year: str
    course: str
    name: str
    students: int
    #: Otherwise, no other class of its year takes the same subjects.
    by_request: bool


class Choice(NamedTuple):
    """A number of moves, and what it achieves."""

    moves: int
    #: The widest gap left between the averages of two classes that are mixed with each other.
    gap: float
    #: Those of the moves that are between ability sets, and so take nothing off that gap.
    set_moves: int


@dataclass(frozen=True)
class Choices:
    #: By rising number of moves.
    rows: tuple[Choice, ...]
    chosen: Choice
    #: The first row that does nearly all the good. None when no moves do any.
    enough: Choice | None
    gap_today: float
    #: Those that the gaps are measured in: the subjects on one scale with today's widest gap.
    subjects: tuple[Subject, ...]


@dataclass(frozen=True)
class Proposal:
    term: str
    mixed: tuple[MixedClasses, ...]
    sets: tuple[SetMoves, ...]
    unmixed: tuple[UnmixedClass, ...]
    #: None when no mixed classes have enough marks to show their averages.
    choices: Choices | None
    #: Schools with no usable marks in this term.
    absent_schools: tuple[str, ...]
    faulty_files: int
    min_class_size: int
    invented: bool

    @property
    def pools(self) -> tuple[PoolChange, ...]:
        return (*self.mixed, *self.sets)

    @property
    def students(self) -> int:
        """In the classes among which students may move. One who is in several counts in each."""
        return sum(pool.students for pool in self.pools)

    @property
    def moves(self) -> int:
        return sum(pool.moves for pool in self.pools)

    @property
    def schools(self) -> set[str]:
        return {pool.school for pool in self.pools} | {one.school for one in self.unmixed}
