"""Finds what marks are out of: in their header, in a column, in a row or in a title."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from classlens.tasks.exports.cells import CodedCells
from classlens.tasks.exports.detect.arithmetic import is_constant_in
from classlens.tasks.exports.detect.headers import Column
from classlens.tasks.exports.detect.roles import Roles
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.exports.scores import is_number, number_in
from classlens.tasks.spelling import fold

_FIGURE = r"(\d{1,4}(?:[.,]\d{1,2})?)(?![\d/])"
_WORDS = (
    r"(?:\b(?:(?:marks )?out of|sur|sobre|tối đa|max(?:imum)?\.?(?: ?(?:marks?|points?|score|pts))?"
    r"|m\.?m\.?|full marks|total pts|thang(?: điểm)?)|满分) ?[:=-]? ?(?:up to )?"
)
_IN_WORDS = re.compile(rf"{_WORDS}{_FIGURE}(?! percentage)", re.IGNORECASE)
#: `/50`, `max 50` or `50 marks`, with any brackets.
_STATED = re.compile(
    rf" ?[(\[（]? ?(?:(?:(?<!\d)/ ?|{_WORDS}){_FIGURE}(?! percentage)"
    rf"|{_FIGURE} ?(?:marks|points|pts|punkte|p[ou]ntos|điểm|分)(?!\w)) ?[)\]）]?",
    re.IGNORECASE,
)
#: `(50)`, `[20.0]`, `(60%)` or `(von 40)` may also be a code, a coefficient or a weight.
_BARE = re.compile(
    rf" ?(?:[(\[（](?:(?:0 ?[-–] ?|[^\W\d]+\.? )(?=(?:[2-9]|\d\d)[05]\b))?|^)"
    rf"{_FIGURE} ?%?(?:[)\]）]|$)$"
)
_ROUND = range(10, 2001, 5)
_PERCENT = re.compile(r"(?<![\d ]) ?%|percent|pct", re.IGNORECASE)
_EXTREME = re.compile(r"max(imum)?( marks?| score)?\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Maximum:
    #: For each student, as text.
    values: CodedCells[str]
    #: For `check`: the number, or the header of its column.
    name: str
    is_certain: bool = True


@lru_cache(maxsize=4096)
def without_maximum(label: str) -> str:
    spaced = label.replace("_", " ")
    return (
        _BARE.sub("", _STATED.sub("", spaced) if _STATED.search(spaced) else label).strip() or label
    )


@lru_cache(maxsize=4096)
def stated_in(labels: tuple[str, ...]) -> str:
    """The 50 of `Maths /50`; "" if the header states no maximum."""
    matches = (match for label in labels if (match := _STATED.search(label.replace("_", " "))))
    return next((match[1] or match[2] for match in matches), "")


def is_percentage(column: Column) -> bool:
    return any(_PERCENT.search(label) for label in column.labels[-1:])


class Surroundings(NamedTuple):
    """The rows around a table's students, nearest first."""

    #: Between the header and the students.
    above: list[list[str]]
    #: Footers, then titles.
    others: list[list[str]]


def find_maximum(
    column: Column,
    roles: Roles,
    around: Surroundings,
    is_only_mark: bool,
    top: float,
    job: ReadingJob,
) -> Maximum | None:
    """`top` is the highest mark of the scale."""
    if stated := stated_in(column.labels):
        return Maximum(CodedCells.repeat(stated, roles.height), stated)
    if any(stated_in((subject,)) for subject in roles.values("subject")):
        subjects = roles.labels["subject"]
        return Maximum(subjects.cells.map(lambda name: stated_in((name,))), subjects.title)
    if is_percentage(column):
        return None
    if beside := _in_a_column(column, roles, is_only_mark, top, job):
        return beside
    if stated := _in_a_row(column, roles, [*around.above, *around.others], job):
        return Maximum(CodedCells.repeat(stated, roles.height), stated)
    figures = [match[1] for match in map(_BARE.search, column.labels) if match]
    figures += [row[column.index] for row in around.above if _is_never_passed(row, roles)]
    for figure in figures:
        if number_in(figure) in _ROUND and _is_reached(column, number_in(figure)):
            return Maximum(CodedCells.repeat(figure, roles.height), figure, is_certain=False)
    return None


def _in_a_column(
    column: Column, roles: Roles, is_only_mark: bool, top: float, job: ReadingJob
) -> Maximum | None:
    header = fold(" ".join(column.words)).split()
    rest = [other for other in roles.others if other is not column and other.is_numeric]
    # Of several, the nearest on the right is its own.
    for other in sorted(rest, key=lambda other: (other.index < column.index, other.index)):
        start = _before_maximum(" ".join(other.words), job)
        if start is None:
            if is_only_mark and _behaves_as_maximum(other, column, roles, top, job):
                is_total = other.title in job.words.measures["overall"]
                return Maximum(other.cells, other.title, is_certain=is_total)
        elif start and header[: len(start)] != start:
            continue
        elif _EXTREME.fullmatch(other.words[-1]) and np.any(other.numbers % 5 > 0):
            continue  # each student's highest mark
        elif start or is_only_mark or other.index == column.index + 1:
            return Maximum(other.cells, other.title)
        elif _is_reached(column, np.nanmax(other.numbers)):
            return Maximum(other.cells, other.title, is_certain=False)
    return None


@once_per_job
def _before_maximum(header: str, job: ReadingJob) -> list[str] | None:
    """The words before `Max` or `Out of`. None if the header does not end in such words."""
    words = fold(header).split()
    ends = (at for at in range(len(words)) if " ".join(words[at:]) in job.words.maximum)
    return next((words[:at] for at in ends), None)


def _behaves_as_maximum(
    other: Column, column: Column, roles: Roles, top: float, job: ReadingJob
) -> bool:
    """One number for each paper, round or within the scale, which no mark passes."""
    is_barred = job.words.not_marks.search(other.title)
    if is_barred and other.title not in job.words.measures["overall"]:
        return False
    most = other.numbers
    if (
        np.any(most % np.where(most > top, 5, 1) > 0)
        or np.any(most < 10)
        or np.any(column.numbers > most)
    ):
        return False
    return _is_reached(column, np.nanmax(most)) and is_constant_in(most, roles.papers)


def _in_a_row(column: Column, roles: Roles, rows: list[list[str]], job: ReadingJob) -> str:
    for row in rows:
        labels = [cell.rstrip(": ") for cell in row if cell and not is_number(cell)]
        label = next((label for label in labels if label in job.words.maximum), "")
        if label and _EXTREME.fullmatch(label) and _holds_the_highest(row, roles):
            continue
        if label and number_in(row[column.index]) > 0:
            return row[column.index]
        if not any(map(is_number, row[column.index : column.index + 1])):
            pairs = (" ".join(filter(None, row[at : at + 2])) for at in range(len(row)))
            if title := next(filter(None, map(_IN_WORDS.search, pairs)), None):
                return title[1] if _is_reached(column, number_in(title[1])) else ""
    return ""


def _is_never_passed(row: list[str], roles: Roles) -> bool:
    """Whether it has only round numbers, and no mark below one of them is higher."""
    figures = {column: number_in(row[column.index]) for column in roles.others if column.is_numeric}
    return not any(
        figure % 5 > 0 or np.any(column.numbers > figure) for column, figure in figures.items()
    )


def _holds_the_highest(row: list[str], roles: Roles) -> bool:
    figures = {column: number_in(row[column.index]) for column in roles.others if column.is_numeric}
    return not any(figure > np.nanmax(column.numbers) for column, figure in figures.items())


def _is_reached(column: Column, maximum: float) -> bool:
    """Whether the best mark is in its upper half."""
    return column.is_numeric and maximum / 2 <= float(np.nanmax(column.numbers)) <= maximum
