"""The proposed classes as a workbook, a sheet for each. It names students by id."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from classlens.reports.language import words_for
from classlens.reports.tables import Cell, Table
from classlens.reports.workbook import write_workbook

#: Excel's limit on a sheet's name, less room for a number that tells two alike names apart.
_LONGEST_NAME = 31 - len(" (999)")


class Placement(NamedTuple):
    school: str
    student_id: str
    from_class: str
    to_class: str
    #: Given only where classes of different subjects share a name.
    subject: str


def render_class_lists(placements: Sequence[Placement], language: str) -> bytes:
    words = words_for(language)
    header = [
        words.say("Student id"),
        words.say("Present class"),
        words.say("Proposed class"),
        words.say("Moves"),
        words.say("School"),
    ]
    moves = words.say("yes")
    classes: dict[tuple[str, str, str], list[list[Cell]]] = defaultdict(list)
    for school, student_id, old, new, subject in placements:
        classes[school, new, subject].append(
            [student_id, old, new, moves if old != new else "", school]
        )
    several_schools = len({school for school, *_ in classes}) > 1
    titles = _sheet_names(
        " ".join(filter(None, [name, subject, school if several_schools else ""]))
        for school, name, subject in classes
    )
    tables = [
        Table(title, header, rows) for title, rows in zip(titles, classes.values(), strict=True)
    ]
    return write_workbook(tables, words)


def _sheet_names(names: Iterable[str]) -> Iterator[str]:
    """Excel forbids some characters and the name History, and ignores letter case."""
    taken = {"", "history"}
    for name in names:
        legal = re.sub(r"[\[\]:*?/\\]", "-", name)[:_LONGEST_NAME].strip("' ")
        numbered = (f"{legal} ({number})" for number in count(2))
        title = next(title for title in chain([legal], numbered) if title.casefold() not in taken)
        taken.add(title.casefold())
        yield title
