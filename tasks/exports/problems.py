"""Collects the faults, questions and notes of one reading, so that all are reported together."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from classlens.configs.faults import Fault
from classlens.reports.saved.base import Note
from classlens.tasks.exports.notes import new_note

#: How many cells, rows or names one message lists before it only counts the rest.
MOST_LISTED = 50
NO_MARKS = ("it holds no marks", "Export it again once the marks are entered, or remove it.")


def listed(items: Iterable[object]) -> str:
    """Distinct items in a form that needs no translation."""
    texts = list(dict.fromkeys(map(str, items)))
    rest = len(texts) - MOST_LISTED
    return ", ".join(texts[:MOST_LISTED]) + (f", … (+{rest})" if rest > 0 else "")


class Refusal(Exception):
    """Ends the reading of one file or sheet. Whoever catches it knows which that is."""

    def __init__(self, problem: str, fix: str, at: str = "", found: str = "") -> None:
        super().__init__(problem)
        self.problem, self.fix, self.at, self.found = problem, fix, at, found


@dataclass
class Problems:
    """Each is kept under the name of its file, or under None if it concerns no one file."""

    faults: dict[str | None, dict[Fault, None]] = field(default_factory=dict)
    notes: dict[str | None, list[Note]] = field(default_factory=dict)
    #: For each question's key, its wording and the files that raise it.
    questions: dict[str, tuple[str, set[str]]] = field(default_factory=dict)
    #: The entries of the config's `columns` that some file had.
    headers_met: set[str] = field(default_factory=set)
    #: The headers of exam marks that stand beside the marks that were read.
    spare_exams: set[str] = field(default_factory=set)
    #: By term and school, the subjects without any mark.
    unmarked: dict[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)
    #: Each file's layout, as `check` shows it.
    layouts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: Files among the exports that are not tables.
    passed_over: list[str] = field(default_factory=list)
    #: The schools that each file was seen to hold, in case it is refused before it gives rows.
    schools: dict[str, set[str]] = field(default_factory=dict)

    @contextmanager
    def catching(self, file: str, where: str = "") -> Iterator[None]:
        """Records a `Refusal` and carries on with whatever comes next."""
        try:
            yield
        except Refusal as refusal:
            place = ", ".join(filter(None, (where or file, refusal.at)))
            self.refuse(file, Fault(place, refusal.problem, refusal.fix, refusal.found))

    def all_faults(self) -> list[Fault]:
        return [fault for faults in self.faults.values() for fault in faults]

    def schools_named(self, file: str, schools: Iterable[str]) -> None:
        self.schools.setdefault(file, set()).update(filter(None, schools))

    def refuse(self, file: str | None, fault: Fault) -> None:
        self.faults.setdefault(file, {})[fault] = None

    def ask(self, file: str, key: str, text: str) -> None:
        """Records a likely reading. `text` asks, and says what to do if the answer is no."""
        self.questions.setdefault(key, (text, set()))[1].add(file)

    def note(
        self, file: str | None, code: str, /, school: str | None = None, **values: str | int
    ) -> None:
        self.notes.setdefault(file, []).append(new_note(code, values, school, warning=False))

    def warn(
        self, file: str | None, code: str, /, school: str | None = None, **values: str | int
    ) -> None:
        self.notes.setdefault(file, []).append(new_note(code, values, school, warning=True))
