"""Finds what marks are out of: in their header, in a column, in a row or in a title."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from classlens.tasks.exports.cells import CodedCells, Numbers, any_in
from classlens.tasks.exports.detect.arithmetic import is_constant_in
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.exports.layout import Column, Maximum, Measure, Roles
from classlens.tasks.exports.scores import is_number, number_in
from classlens.tasks.exports.vocabulary import BUNDLED
from classlens.tasks.spelling import fold

#: Marks that all stay below this share of the scale may be out of something else.
SHORT_OF_THE_SCALE = 0.8
_ROUND = range(10, 2001, 5)
_FIGURE = r"\d{1,4}(?:[.,]\d{1,2})?(?![\d/])"
_WORDS = f"{BUNDLED.maximum['before'].pattern}|{BUNDLED.maximum['labels'].pattern}"
_BEFORE = rf"(?<![a-z])(?:{_WORDS}) ?[:=-]? ?(?:up to )?"
_IN_TITLE = re.compile(rf"(?i){_BEFORE}(?P<figure>{_FIGURE})(?! percentage)")
#: `/50`, `max 50` or `50 marks`, with any brackets.
_STATED = re.compile(
    rf"(?i) ?[(\[（]? ?(?:(?:(?<!\d)/ ?|{_BEFORE})(?P<after>{_FIGURE})(?! percentage)"
    rf"|(?P<before>{_FIGURE}) ?(?:{BUNDLED.maximum['after'].pattern})(?!\w)) ?[)\]）]?"
)
#: `(50)`, `[20.0]`, `(60%)` or `(von 40)` may also be a code, a coefficient or a weight.
_BARE = re.compile(
    rf" ?(?:[(\[（](?:(?:0 ?[-–] ?|[^\W\d]+\.? )(?=(?:[2-9]|\d\d)[05]\b))?|^)"
    rf"({_FIGURE}) ?%?(?:[)\]）]|$)$"
)
_PERCENT = re.compile(r"(?<![\d ]) ?%|percent|pct", re.IGNORECASE)


@lru_cache(maxsize=4096)
def without_maximum(label: str) -> str:
    spaced = label.replace("_", " ")
    rest = _STATED.sub("", spaced) if _STATED.search(spaced) else label
    return _BARE.sub("", rest).strip() or label


@lru_cache(maxsize=4096)
def stated_in(labels: tuple[str, ...]) -> str:
    """The 50 of `Maths /50`; "" if the header states no maximum."""
    matches = filter(None, (_STATED.search(label.replace("_", " ")) for label in labels))
    return next((match["after"] or match["before"] for match in matches), "")


def is_only_maximum(label: str) -> bool:
    return _STATED.fullmatch(label) is not None


def is_percentage(column: Column) -> bool:
    return any(_PERCENT.search(label) for label in column.labels[-1:])


class Surroundings(NamedTuple):
    """The rows around a table's students, nearest first."""

    #: Between the header and the students.
    above: list[list[str]]
    #: Footers, then titles.
    others: list[list[str]]


def with_maximum(
    measure: Measure, roles: Roles, around: Surroundings, is_only: bool, job: ReadingJob
) -> Measure:
    """`is_only`: whether the table has no other subject's."""
    if measure.formula:
        return measure
    column, scale = measure.columns[0], job.scale_of(measure.subject)
    top = scale.high if scale else 0
    maximum = _find(column, roles, around, is_only, top, job)
    if maximum and not maximum.is_certain:
        if scale and set(map(number_in, maximum.values.values)) != {top}:
            job.problems.ask(roles.file, "maximum", header=column.title, maximum=maximum.name)
        else:
            maximum = None
    is_unscaled = scale and roles.profile and column.labels[-1] in roles.profile.unscaled
    if is_unscaled and column.is_numeric and not 0.9 * top < _best_possible(column, roles) <= top:
        place = {"label": roles.source.label, "where": roles.source.where}
        job.problems.ask(roles.file, "no_maximum", header=column.title, top=f"{top:g}", **place)
    override, exam = (
        own and with_maximum(own, roles, around, False, job)
        for own in (measure.override, measure.exam)
    )
    return replace(measure, maximum=maximum, override=override, exam=exam)


def _best_possible(total: Column, roles: Roles) -> float:
    """The least that it is out of. Where it adds up pieces of work, the best in each counts."""
    work = [column for column in roles.numeric if ":" in column.title]  # as in `Quiz: Cells`
    gaps = np.abs(np.nansum([column.numbers for column in work], axis=0) - total.numbers)
    return total.highest if np.any(gaps > 0.1) else round(sum(own.highest for own in work), 2)


def with_fractions(measure: Measure, roles: Roles, job: ReadingJob) -> Measure:
    """For formats that drop the percent sign: out of 100, 0.85 is 85%, and beside it 1 is 100%."""
    scale, marks = job.scale_of(measure.subject), measure.columns[0].numbers
    if measure.formula or measure.maximum or not scale or scale.high != 100:
        return measure
    is_between = (marks > 0) & (marks < 1)
    if np.any(is_between & any_in(roles.papers, marks > 1.5)):
        job.problems.ask(roles.file, "fractions", header=measure.columns[0].title)
    is_whole = (marks == 1) & any_in(roles.papers, is_between)
    exam = measure.exam and with_fractions(measure.exam, roles, job)
    return replace(measure, is_fraction=is_between | is_whole, exam=exam)


def _find(
    column: Column, roles: Roles, around: Surroundings, is_only: bool, top: float, job: ReadingJob
) -> Maximum | None:
    """`top` is the highest mark of the scale."""

    def for_all(figure: str, is_certain: bool = True) -> Maximum | None:
        cells = CodedCells.repeat(figure, roles.height)
        return Maximum(cells, figure, is_certain) if figure else None

    if stated := stated_in(column.labels):
        return for_all(stated)
    if any(stated_in((subject,)) for subject in roles.values("subject")):
        subjects = roles.labels["subject"]
        return Maximum(subjects.cells.map(lambda name: stated_in((name,))), subjects.title)
    if is_percentage(column):
        return None
    return (
        _in_a_column(column, roles, is_only, top, job)
        or for_all(_in_a_row(column, roles, [*around.above, *around.others], job))
        or for_all(_likely_figure(column, roles, around, top), is_certain=False)
    )


def _likely_figure(column: Column, roles: Roles, around: Surroundings, top: float) -> str:
    """A number in the header's brackets, or in a row under an unknown label, that marks reach."""
    near = [match[1] for match in map(_BARE.search, column.labels) if match]
    near += [row[column.index] for row in around.above if not np.any(_headroom(row, roles) < 0)]
    # A footer may as well hold the highest marks, or the share who passed.
    rooms = ((row, _headroom(row, roles)) for row in around.others)
    footers = [row for row, room in rooms if np.any(room > 0) and not np.any(room < 0)]
    near += [row[column.index] for row in footers if _are_round(row)]
    for figure in filter(is_number, (*near, *(row[column.index] for row in footers))):
        most = number_in(figure)
        is_short = re.fullmatch(r"[1-9]\d+", figure) and most <= SHORT_OF_THE_SCALE * top
        if (is_short or (most in _ROUND and figure in near)) and _is_reached(column, most):
            return figure
    return ""


def _are_round(row: list[str]) -> bool:
    is_summary = BUNDLED.summary_words.search(" ".join(row))
    return not is_summary and all(number_in(cell) in _ROUND for cell in filter(is_number, row))


def _headroom(row: list[str], roles: Roles) -> Numbers:
    """For each column of numbers, how far the row's is above the students' highest."""
    return np.array([number_in(row[column.index]) - column.highest for column in roles.numeric])


def _in_a_column(
    column: Column, roles: Roles, is_only: bool, top: float, job: ReadingJob
) -> Maximum | None:
    header = fold(" ".join(column.words)).split()
    rest = [other for other in roles.numeric if other is not column]
    # Of several, the nearest on the right is its own.
    for other in sorted(rest, key=lambda other: (other.index < column.index, other.index)):
        start = _before_maximum(" ".join(other.words), job)
        if start is None:
            may_be = is_only or other.highest <= top
            if may_be and _behaves_as_maximum(other, column, roles, top, job):
                is_total = other.title in job.words.measures["overall"]
                return Maximum(other.cells, other.title, is_certain=is_total)
        elif start and header[: len(start)] != start:
            continue
        elif other.words[-1] in job.words.maximum["or_highest"] and np.any(other.numbers % 5 > 0):
            continue  # each student's highest mark
        elif start or is_only or other.index == column.index + 1:
            return Maximum(other.cells, other.title)
        elif _is_reached(column, other.highest):
            return Maximum(other.cells, other.title, is_certain=False)
    return None


@once_per_job
def _before_maximum(header: str, job: ReadingJob) -> list[str] | None:
    """The words before `Max` or `Out of`. None if the header does not end in such words."""
    words = fold(header).split()
    ends = (at for at in range(len(words)) if " ".join(words[at:]) in job.words.maximum["labels"])
    return next((words[:at] for at in ends), None)


def _behaves_as_maximum(
    other: Column, column: Column, roles: Roles, top: float, job: ReadingJob
) -> bool:
    """One number for each paper, round or within the scale, which no mark passes."""
    is_total = any(word in job.words.measures["overall"] for word in other.words[-1:])
    if job.words.not_marks.search(other.title) and not is_total:
        return False
    most = other.numbers
    if job.is_subject(other.title) or np.any(np.isnan(most) & ~np.isnan(column.numbers)):
        return False
    if np.any((most % np.where(most > top, 5, 1) > 0) | (most < 10) | (column.numbers > most)):
        return False
    return _is_reached(column, other.highest) and is_constant_in(most, roles.papers)


def _in_a_row(column: Column, roles: Roles, rows: list[list[str]], job: ReadingJob) -> str:
    for row in rows:
        labels = [cell.rstrip(": ") for cell in row if cell and not is_number(cell)]
        label = next((label for label in labels if label in job.words.maximum["labels"]), "")
        if label in job.words.maximum["or_highest"] and not np.any(_headroom(row, roles) > 0):
            continue
        if label and number_in(row[column.index]) > 0:
            return row[column.index]
        if not is_number(row[column.index]):
            pairs = (" ".join(filter(None, row[at : at + 2])) for at in range(len(row)))
            if title := next(filter(None, map(_IN_TITLE.search, pairs)), None):
                return title["figure"] if _is_reached(column, number_in(title["figure"])) else ""
    return ""


def _is_reached(column: Column, maximum: float) -> bool:
    """Whether the best mark is in its upper half."""
    return column.is_numeric and maximum / 2 <= column.highest <= maximum
