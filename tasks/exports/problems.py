"""Collects the faults, questions and notes of one reading, so that all are reported together."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from classlens.configs.faults import Fault
from classlens.reports.saved.base import N_, Note
from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.vocabulary import load_yaml

#: How many cells, rows or names one message lists before it only counts the rest.
MOST_LISTED = 50
NO_MARKS = ("it holds no marks", "Export it again once the marks are entered, or remove it.")
#: How the marks were worked out. These name no file, sheet, column or cell.
_FOR_RECIPIENTS = {
    "circular_22": N_(
        "Each mark is the Circular 22 average: regular marks count once, the midterm twice and "
        "the final exam three times."
    ),
    "percent_of_points": N_(
        "Each mark is the points earned as a percentage of those possible in marked work."
    ),
    "letters": N_("Letter grades count as: {table}."),
    "tendencies": N_("A plus or minus counts as 0.3: 2+ is 1.7, and 2- is 2.3."),
    "copied_classes": N_(
        "In {term}, these classes have the same marks, row for row, and look copied: {classes}."
    ),
    "dropped_marks": N_("Faulty marks were left out ({count})."),
}
_FOR_THE_OPERATOR = {
    "passed_over": N_("Passed over, as they are not grade exports: {files}."),
    "hidden_sheet": N_("Sheet {sheet} is hidden and was left out."),
    "empty_sheet": N_("Sheet {sheet} holds no marks."),
    "unread_sheet": N_("In {file}, no students' marks were found in sheet {sheet}."),
    "stray_rows": N_(
        "In {file}, these rows hold numbers but no student, and were left out: {rows}."
    ),
    "not_subjects": N_("Left out as not subjects: {names}."),
    "pass_fail": N_("Left out as pass/fail subjects: {names}."),
    "repeated_sheet": N_("Sheet {sheet} only repeats other sheets, and was left out."),
    "hidden_cells": N_("There are hidden rows or columns. They were read like the others."),
    "summary_rows": N_("Left out as rows that sum up a class: {names}."),
    "not_students": N_(
        "In {file}, rows were left out as leavers or staff ({count}), since {column} says: "
        "{statuses}."
    ),
    "classes_as_dates": N_(
        "In {file}, the class names in column {column} had been turned into dates. They were "
        "read as {classes}. Format that column as Text to keep them as typed."
    ),
    "two_sections": N_("A student who is listed in {classes} is counted once, in {counted}."),
    "no_class": N_("Rows with no class were left out: {names}."),
    "no_term": N_("Rows with no term were left out: {names}."),
    "no_subject": N_("Rows with no subject were left out: {names}."),
    "overlapping_terms": N_("Left out because it sums up or overlaps other terms: {names}."),
    "unlisted_terms": N_("Not in the config's terms: {names}."),
    "unlisted_subjects": N_("Not in the config's subjects: {names}."),
    "dropped_cells": N_(
        "In {file}, faulty marks were left out ({count}), in these cells: {cells}."
    ),
    "empty_subjects": N_("In {file}, these subjects have no marks and were left out: {subjects}."),
    "roll_numbers": N_(
        "Ids start again in each class, so students are not followed beyond {names}."
    ),
    "no_ids": N_("Students without an id are not followed beyond {names}."),
    "repeated_rows": N_("Repeated rows were counted once: {names}."),
    "two_classes": N_(
        "In {term}, some students ({count}) are listed in more than one of: {classes}."
    ),
    "small_classes": N_(
        "In {terms}, these classes have marks for fewer than {size} students, too few to show: "
        "{classes}."
    ),
    "electives": N_("In {terms}, only some classes of a year have marks in: {subjects}."),
}
_QUESTIONS = load_yaml("questions.yaml")
_FIELD = re.compile(r'"\$(\w+)"|\$(\w+)')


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
    #: The sheet and number of each row without an id that is unlike the students' rows.
    odd_rows: set[tuple[str, int]] = field(default_factory=set)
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

    def ask(self, file: str, code: str, /, **values: str) -> None:
        """Records a likely reading, in the words of `configs/questions.yaml`."""

        def filled(field: re.Match[str]) -> str:
            return quoted(values[field[1]]) if field[1] else values[field[2]]

        key, text = (_FIELD.sub(filled, _QUESTIONS[code][part]) for part in ("key", "text"))
        self.questions.setdefault(key, (text, set()))[1].add(file)

    def note(
        self, file: str | None, code: str, /, school: str | None = None, **values: str | int
    ) -> None:
        self.notes.setdefault(file, []).append(_new_note(code, values, school, warning=False))

    def warn(
        self, file: str | None, code: str, /, school: str | None = None, **values: str | int
    ) -> None:
        self.notes.setdefault(file, []).append(_new_note(code, values, school, warning=True))


def _new_note(code: str, values: dict[str, str | int], school: str | None, warning: bool) -> Note:
    return Note(
        code=code,
        message=_FOR_RECIPIENTS.get(code) or _FOR_THE_OPERATOR[code],
        values=values,
        school=school,
        warning=warning,
        for_recipients=code in _FOR_RECIPIENTS,
    )
