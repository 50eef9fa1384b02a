"""Tells students' rows from the totals, footers and signatures around them."""

import numpy as np

from classlens.tasks.exports.cells import Mask, first_rows, last_rows
from classlens.tasks.exports.detect.columns import ID
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Roles
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.scores import is_mark, number_in

#: As `ID`, with four characters or more.
_LONG_ID = r"[\d@][^ ]{3,}|[^ ][\d@][^ ]{2,}|[^ ]{2}[\d@][^ ]+|[^ ]{3,}[\d@][^ ]*"
#: Longer tables come from a system, which adds no average with an id, and treats classes alike.
LONGEST_LIST = 5_000


def listed_rows(roles: Roles, job: ReadingJob) -> Roles:
    """Only the rows that list a person. Warns of any other that holds marks."""
    # Nearly every row has an id too long to be a footer's count. Only the rest need the slow look.
    has_id = _has_id(roles, _LONG_ID)
    is_listed, is_stray, rest = has_id.copy(), np.zeros_like(has_id), ~has_id
    if rest.any():
        doubtful = roles.take(rest)
        has_id[rest] = _has_id(doubtful, ID.pattern)
        above_an_id = _until_last(has_id)[rest] if has_id.any() else None
        is_listed[rest], is_stray[rest] = _judge(doubtful, above_an_id, job)
    if roles.profile and (others := roles.profile.not_students):
        is_other = roles.full_names.test(others.__contains__)
        is_other |= roles.rows_with(roles.names, others.__contains__) & rest
        is_listed, is_stray = is_listed & ~is_other, is_stray & ~is_other
    if is_stray.any():
        rows = listed(roles.rows[is_stray] + 1)
        job.problems.warn(roles.file, "stray_rows", file=roles.source.label, rows=rows)
    return roles.take(is_listed)


def _has_id(roles: Roles, shape: str) -> Mask:
    """An id, with something beside it that a heading or a count in that column would lack."""
    has_id = roles.label("student_id").fits(shape)
    if beside := [*roles.names, *roles.columns("class", "subject")]:
        has_id &= np.logical_or.reduce([column.cells.is_filled() for column in beside])
    return has_id


def _judge(roles: Roles, above_an_id: Mask | None, job: ReadingJob) -> tuple[Mask, Mask]:
    """People's rows, and stray ones with marks. `above_an_id` is None where no row has one."""
    who, numbers = roles.who, roles.columns("row_number")
    has_mark = roles.rows_with(roles.others, lambda text: is_mark(text, "", job))
    is_numbered = _is_numbered(roles)
    is_footer = np.zeros_like(has_mark)
    if roles.height <= LONGEST_LIST or _has_footer_label(_ends_of_lists(roles), job).any():
        is_footer = _has_footer_label(roles, job)

    is_listed = is_numbered | roles.label("class").is_filled() | _has_id(roles, ID.pattern)
    is_listed |= has_mark & roles.label("student_id").fits(ID.pattern)
    if not numbers:
        # Under the last student, a name and marks are not enough: they may be a footer's.
        is_listed |= has_mark if above_an_id is None else has_mark & above_an_id
    if not roles.columns("row_number", "student_id", "class"):
        # In a bare list of names, one without marks is absent, unless it is `Class 7B`.
        is_heading = roles.rows_with(who, lambda text: any(map(str.isdigit, text)))
        is_listed |= _until_last(has_mark & ~is_footer) & ~is_heading
    # The spare rows of a template have a number, and a 0 from each formula.
    has_points = roles.rows_with(roles.others, lambda text: text and number_in(text) != 0)
    is_someone = roles.rows_with(who, bool) & ~roles.rows_with(roles.names, "0".__eq__)
    is_someone |= has_mark & has_points & is_numbered
    is_listed &= is_someone if who else _until_last(has_mark)
    # A second table may follow, with a row for each class.
    is_header = roles.rows_with(roles.others, job.words.subjects.__contains__)
    if is_header.any():
        labels = [*who, *numbers, *roles.columns("class")]
        is_header &= roles.rows_with(labels, job.words.labels["class"].__contains__)
    is_listed &= ~is_footer & ~np.logical_or.accumulate(is_header)
    in_list = _until_last(is_listed) if above_an_id is None else above_an_id
    in_footer = np.logical_or.accumulate(is_footer & ~in_list)
    return is_listed, has_mark & ~is_listed & ~is_footer & ~in_footer


def _ends_of_lists(roles: Roles) -> Roles:
    """The first row of each class and its last two. Where these are students', all are."""
    last, is_end = last_rows(roles.papers), np.zeros(roles.height, dtype=np.bool_)
    is_end[np.concatenate([first_rows(roles.papers), last - 1, last])] = True
    return roles.take(is_end)


def _is_numbered(roles: Roles) -> Mask:
    return roles.rows_with(roles.columns("row_number"), lambda text: text.rstrip(".").isdecimal())


def _has_footer_label(roles: Roles, job: ReadingJob) -> Mask:
    """With a word such as `Average` or `Out of`. A student called Tống has a given name too."""
    who, words = roles.who, job.words.summary_rows
    labels = [*who, *roles.columns("class", "school", "term")]
    has_name = roles.rows_with(who, lambda text: text[:1].isalpha() and text not in words)
    sums_up = roles.rows_with(labels, words.__contains__) & ~has_name
    sums_up |= roles.rows_with(roles.columns("row_number"), lambda text: text[:1].isalpha())
    # Max and Min are names too, but a student would have an id.
    extremes = job.words.names["extremes"].__contains__
    if ids := roles.columns("student_id"):
        is_extreme = roles.rows_with(ids, extremes) | roles.full_names.test(extremes)
        sums_up |= is_extreme & ~roles.rows_with(ids, ID.fullmatch)
    gives_maxima = roles.rows_with(who, job.words.maximum["labels"].__contains__)
    if gives_maxima.any():
        gives_maxima &= ~roles.rows_with(who, lambda text: extremes(text) or ID.fullmatch(text))
    return (sums_up & ~_is_numbered(roles)) | gives_maxima


def _until_last(rows: Mask) -> Mask:
    return np.logical_or.accumulate(rows[::-1])[::-1]
