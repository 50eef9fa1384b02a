"""What the rules share: how many students count, and the notes that they make."""

from collections.abc import Iterable, Iterator

import numpy as np

from classlens.algorithms.arrays import Flags, natural_order
from classlens.reports.saved.base import Note
from classlens.tasks.mail.marksheet import Marksheet

#: The code of every note that holds the mail.
GAP = "gap"
#: No rule rests on fewer students, so no note names a "class" that is one stray row.
FEWEST_STUDENTS = 5
#: Chance seldom takes this many from one class.
MANY_STUDENTS = 8


def gap_note(message: str, sheet: Marksheet, **values: str) -> Note:
    return Note(
        message=message,
        code=GAP,
        values={"term": sheet.term} | values,
        warning=True,
        school=sheet.school,
        for_recipients=True,
    )


def gaps_by_subjects(message: str, sheet: Marksheet, at_fault: Flags) -> Iterator[Note]:
    """One note for the classes (rows) that are at fault in the same subjects (columns)."""
    classes: dict[str, list[str]] = {}
    for row in np.flatnonzero(at_fault.any(axis=1)):
        subjects = chosen_names(sheet.subjects, at_fault[row])
        classes.setdefault(subjects, []).append(sheet.class_names[row])
    for subjects, names in classes.items():
        yield gap_note(message, sheet, subjects=subjects, classes=joined_names(names))


def chosen_names(names: list[str], is_chosen: Flags) -> str:
    return joined_names(names[index] for index in np.flatnonzero(is_chosen))


def joined_names(names: Iterable[str]) -> str:
    return ", ".join(sorted(filter(None, names), key=natural_order))
