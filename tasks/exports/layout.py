"""How one table is to be read. Detection decides all of it, and applying it decides nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from classlens.tasks.exports.batch import TableSource
from classlens.tasks.exports.cells import Indices, Mask
from classlens.tasks.exports.detect.headers import Column
from classlens.tasks.exports.detect.measures import Measure
from classlens.tasks.exports.detect.placing import Placing
from classlens.tasks.exports.detect.roles import Roles
from classlens.tasks.exports.problems import listed

_ROLE_NAMES = {
    "student_id": "Ids",
    "school": "School",
    "school_year": "School year",
    "term": "Term",
    "year": "Year group",
    "class": "Class",
    "subject": "Subject",
}


@dataclass(frozen=True, eq=False)
class Layout:
    source: TableSource
    #: The positions in the sheet, from 0, of the rows that list a person.
    rows: Indices
    #: Which of those are current students.
    is_student: Mask
    #: The columns that say who and what each row is about.
    roles: Roles
    #: Where each subject's marks are.
    measures: list[Measure]
    #: The columns that give nothing, each with the reason if the numbers show one.
    unread: dict[Column, str]
    #: What no column says.
    placing: Placing = field(default_factory=Placing)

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
