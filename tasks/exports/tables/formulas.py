"""Works out a term's mark for the two layouts that hold only its parts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from classlens.configs.scale import Scale
from classlens.tasks.exports.cells import Cells
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.scores import read_score
from classlens.tasks.exports.tables.layout import Column

#: For each column, the marks that one student has in it.
Parts = list[list[Decimal]]


@dataclass(frozen=True)
class Marks:
    """For each student, the mark as text and the column to blame if it is faulty."""

    texts: Cells[str]
    places: Cells[str]

    @staticmethod
    def of(column: Column) -> "Marks":
        return Marks(column.cells, Cells.repeat(column.place, len(column.cells)))


def circular_22(
    regular: list[Column], midterm: Column, final: Column, scale: Scale | None, job: Job
) -> Marks:
    """Vietnam's term average: regular marks count once, the midterm twice, the final thrice."""

    def average(parts: Parts) -> str:
        *regulars, midterms, finals = parts
        if not midterms or not finals:
            return ""
        marks = [mark for cell in regulars for mark in cell] + 2 * midterms + 3 * finals
        return str((sum(marks) / Decimal(len(marks))).quantize(Decimal("0.1"), ROUND_HALF_UP))

    return _worked_out([*regular, midterm, final], average, scale, job)


def percent_of_points(possible: dict[Column, float], job: Job) -> Marks:
    """Points earned over points possible, counting only the work that has been marked."""

    def percent(parts: Parts) -> str:
        marked = [(cell, most) for cell, most in zip(parts, possible.values(), strict=True) if cell]
        total = sum(most for _, most in marked)
        earned = sum(float(cell[0]) for cell, _ in marked)
        return f"{100 * earned / total:.4f}" if total else ""

    return _worked_out(list(possible), percent, None, job)


def _worked_out(
    columns: list[Column], formula: Callable[[Parts], str], scale: Scale | None, job: Job
) -> Marks:
    """A faulty part stands in for the result, so that it is reported like any faulty mark."""
    parsed = [column.cells.map(lambda text: _parts(text, scale, job)) for column in columns]
    everywhere = f"{columns[0].place} – {columns[-1].place}"
    texts, places = [], []
    for row, cells in enumerate(zip(*(column.as_list() for column in parsed), strict=True)):
        faulty = columns[cells.index(None)] if None in cells else None
        texts.append(faulty.cells[row] if faulty else formula([list(cell or ()) for cell in cells]))
        places.append(faulty.place if faulty else everywhere)
    return Marks(Cells.of(texts), Cells.of(places))


def _parts(text: str, scale: Scale | None, job: Job) -> tuple[Decimal, ...] | None:
    """The marks in one cell, which may hold several, as in `7 8 9`. None if one is faulty."""
    pieces = re.split(r"[ ;]+", text) if re.fullmatch(r"[\d.,; ]+", text) else [text]
    scores = [read_score(piece, scale, job) for piece in pieces]
    if any(score.flaw for score in scores):
        return None
    return tuple(Decimal(str(score.value)) for score in scores if score.is_sound)
