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
_IN_WORDS = re.compile(rf"(?:{_WORDS}|total marks ?[:=] ?){_FIGURE}(?! percentage)", re.IGNORECASE)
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
#: Marks that all stay below this share of the scale may be out of something else.
SHORT_OF_THE_SCALE = 0.8
_ROUND = range(10, 2001, 5)
_PERCENT = re.compile(r"(?<![\d ]) ?%|percent|pct", re.IGNORECASE)
_MAX_LABEL = re.compile(r"max(imum)?( marks?| score)?\.?", re.IGNORECASE)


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
    if likely := _likely_figure(column, roles, around, top):
        return Maximum(CodedCells.repeat(likely, roles.height), likely, is_certain=False)
    return None


def _likely_figure(column: Column, roles: Roles, around: Surroundings, top: float) -> str:
    """A number in the header's brackets, or in a row under an unknown label, that marks reach."""
    near = [match[1] for match in map(_BARE.search, column.labels) if match]
    near += [row[column.index] for row in around.above if _is_never_passed(row, roles)]
    # A footer may as well hold the highest marks, or the share who passed.
    footers = [
        row[column.index]
        for row in around.others
        if is_number(row[column.index])
        and _is_never_passed(row, roles)
        and not _holds_the_highest(row, roles)
    ]
    for figure in filter(is_number, (*near, *footers)):
        most = number_in(figure)
        is_short = (
            figure.isdecimal() and figure[0] != "0" and 10 <= most <= SHORT_OF_THE_SCALE * top
        )
        if (is_short or (most in _ROUND and figure in near)) and _is_reached(column, most):
            return figure
    return ""


def _in_a_column(
    column: Column, roles: Roles, is_only_mark: bool, top: float, job: ReadingJob
) -> Maximum | None:
    header = fold(" ".join(column.words)).split()
    rest = [other for other in roles.others if other is not column and other.is_numeric]
    # Of several, the nearest on the right is its own.
    for other in sorted(rest, key=lambda other: (other.index < column.index, other.index)):
        start = _before_maximum(" ".join(other.words), job)
        if start is None:
            may_be = is_only_mark or np.nanmax(other.numbers) <= top
            if may_be and _behaves_as_maximum(other, column, roles, top, job):
                is_total = other.title in job.words.measures["overall"]
                return Maximum(other.cells, other.title, is_certain=is_total)
        elif start and header[: len(start)] != start:
            continue
        elif _MAX_LABEL.fullmatch(other.words[-1]) and np.any(other.numbers % 5 > 0):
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
    if job.is_subject(other.title) or np.any(np.isnan(most) & ~np.isnan(column.numbers)):
        return False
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
        if label and _MAX_LABEL.fullmatch(label) and _holds_the_highest(row, roles):
            continue
        if label and number_in(row[column.index]) > 0:
            return row[column.index]
        if not any(map(is_number, row[column.index : column.index + 1])):
            pairs = (" ".join(filter(None, row[at : at + 2])) for at in range(len(row)))
            if title := next(filter(None, map(_IN_WORDS.search, pairs)), None):
                return title[1] if _is_reached(column, number_in(title[1])) else ""
    return ""


def _is_never_passed(row: list[str], roles: Roles) -> bool:
    return not any(figure < highest for figure, highest in _beside_the_highest(row, roles))


def _holds_the_highest(row: list[str], roles: Roles) -> bool:
    return not any(figure > highest for figure, highest in _beside_the_highest(row, roles))


def _beside_the_highest(row: list[str], roles: Roles) -> list[tuple[float, float]]:
    """For each column of numbers, the row's number and the students' highest."""
    columns = (column for column in roles.others if column.is_numeric)
    return [(number_in(row[column.index]), np.nanmax(column.numbers)) for column in columns]


def _is_reached(column: Column, maximum: float) -> bool:
    """Whether the best mark is in its upper half."""
    return column.is_numeric and maximum / 2 <= float(np.nanmax(column.numbers)) <= maximum
