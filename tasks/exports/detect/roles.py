"""The columns of one table, by the part that each plays."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce

import numpy as np

from classlens.tasks.exports.cells import CodedCells, Indices, Mask, number_groups
from classlens.tasks.exports.detect.headers import Column
from classlens.tasks.exports.vocabulary import Profile

#: Columns that claim one role, each with its rank.
Rivals = list[tuple[int, Column]]


@dataclass(frozen=True)
class Roles:
    height: int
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
    profile: Profile | None
    #: What each assignment is out of, by column index, where the mark is a percent of points.
    points: dict[int, str]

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
        keys = [column.cells.codes for column in self.columns("school", "term", "class", "subject")]
        return number_groups(*keys) if keys else np.zeros(self.height, dtype=np.intp)

    def with_label(self, role: str, column: Column, basis: str) -> "Roles":
        others = [other for other in self.others if other is not column]
        labels, bases = self.labels | {role: column}, self.bases | {role: basis}
        return replace(self, labels=labels, bases=bases, others=others)

    def take(self, rows: Indices | Mask) -> "Roles":
        take = cache(lambda column: column.take(rows))
        return replace(
            self,
            height=int(rows.sum()) if rows.dtype == bool else len(rows),
            labels={role: take(column) for role, column in self.labels.items()},
            names=list(map(take, self.names)),
            classes=[(rank, take(column)) for rank, column in self.classes],
            sets={subject: take(column) for subject, column in self.sets.items()},
            statuses=list(map(take, self.statuses)),
            others=list(map(take, self.others)),
        )
