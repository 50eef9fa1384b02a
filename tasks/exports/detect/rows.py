"""Tells students' rows from the totals, footers and signatures around them."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.cells import Mask, number_groups
from classlens.tasks.exports.detect.arithmetic import is_count, made_from
from classlens.tasks.exports.detect.columns import ID
from classlens.tasks.exports.detect.headers import Column
from classlens.tasks.exports.detect.roles import Roles
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.scores import is_mark

#: As `ID`, with four characters or more.
_LONG_ID = r"[\d@][^ ]{3,}|[^ ][\d@][^ ]{2,}|[^ ]{2}[\d@][^ ]+|[^ ]{3,}[\d@][^ ]*"
_EXTREME = re.compile(r"(max|min)\.?", re.IGNORECASE)
#: A table with more is a system's list of courses, which has no averages among them.
_MOST_SUBJECTS = 30


def student_rows(roles: Roles, job: ReadingJob) -> tuple[Mask, Mask]:
    """The rows of students, and the rows that hold marks yet could not be given to one."""
    # Nearly every row has an id too long to be a footer's count. Only the rest need the slow look.
    is_student = _has_id(roles, _LONG_ID)
    is_stray, rest = np.zeros_like(is_student), ~is_student
    if rest.any():
        doubtful = roles.take(rest)
        has_id = is_student.copy()
        has_id[rest] = _has_id(doubtful, ID.pattern)
        above_an_id = _until_last(has_id)[rest] if has_id.any() else None
        is_student[rest], is_stray[rest] = _judge(doubtful, above_an_id, job)
    if roles.profile and (others := roles.profile.not_students):
        is_other = roles.full_names.test(others.__contains__)
        is_other |= _any(roles, roles.names, others.__contains__) & rest
        return is_student & ~is_other, is_stray & ~is_other
    return is_student, is_stray


def with_blocks_filled(roles: Roles) -> Roles:
    """Repeats a label that is written, or merged, once for a whole block of rows."""
    blocks = ["school", "school_year", "term", "year", "class", "subject"]
    # In a long table, a student's subjects may make a block too.
    is_long = "subject" in roles.labels and roles.labels["subject"].cells.is_filled().mean() > 0.5
    wanted = roles.labels.keys() & {*blocks, *(["student_id"] if is_long else [])}
    if not wanted:
        return roles
    labels = {role: _filled_down(roles.labels[role]) for role in wanted}
    names = list(map(_filled_down, roles.names)) if is_long else roles.names
    classes = [
        (rank, labels["class"] if column is roles.labels["class"] else column)
        for rank, column in roles.classes
    ]
    return replace(roles, labels=roles.labels | labels, names=names, classes=classes)


def _filled_down(column: Column) -> Column:
    cells = column.cells
    if "" not in cells.values:
        return column
    is_filled = cells.is_filled()
    written = cells.codes[is_filled]
    if not is_filled[0] or is_filled.mean() > 0.5 or (written[1:] == written[:-1]).any():
        return column
    return column.take(np.maximum.accumulate(np.where(is_filled, np.arange(len(cells)), 0)))


def _has_id(roles: Roles, shape: str) -> Mask:
    """An id, with something beside it that a heading or a count in that column would lack."""
    if "student_id" not in roles.labels:
        return np.zeros(roles.height, dtype=np.bool_)
    has_id = roles.labels["student_id"].cells.fits(shape)
    if beside := [*roles.names, *roles.columns("class", "subject")]:
        has_id &= np.logical_or.reduce([column.cells.is_filled() for column in beside])
    return has_id


def _judge(roles: Roles, above_an_id: Mask | None, job: ReadingJob) -> tuple[Mask, Mask]:
    """`above_an_id` is None where no row has one."""
    who, numbers = [*roles.names, *roles.columns("student_id")], roles.columns("row_number")
    has_class = _any(roles, roles.columns("class"), bool)
    has_mark = _any(roles, roles.others, lambda text: is_mark(text, "", job))
    is_numbered = _any(roles, numbers, lambda text: text.rstrip(".").isdecimal())
    is_footer = (_sums_up(roles, who, job) | _any(roles, numbers, _is_words)) & ~is_numbered
    is_footer |= _any(roles, who, job.words.maximum.__contains__) & ~_any(
        roles, who, _may_be_a_name
    )

    is_listed = is_numbered | has_class | _has_id(roles, ID.pattern)
    is_listed |= has_mark & _any(roles, roles.columns("student_id"), ID.fullmatch)
    if not numbers:
        # Under the last student, a name and marks are not enough: they may be a footer's.
        is_listed |= has_mark if above_an_id is None else has_mark & above_an_id
    if not roles.columns("row_number", "student_id", "class"):
        # In a bare list of names, one without marks is absent, unless it is `Class 7B`.
        is_heading = _any(roles, who, lambda text: any(map(str.isdigit, text)))
        is_listed |= _until_last(has_mark & ~is_footer) & ~is_heading
    is_someone = _any(roles, who, bool) | (has_mark & is_numbered) if who else _until_last(has_mark)
    in_summary = np.logical_or.accumulate(_heads_a_summary(roles, job))
    is_student = is_someone & is_listed & ~is_footer & ~in_summary
    in_list = _until_last(is_student) if above_an_id is None else above_an_id
    in_footer = np.logical_or.accumulate(is_footer & ~in_list)
    return is_student, has_mark & ~is_student & ~is_footer & ~in_footer


def _sums_up(roles: Roles, who: list[Column], job: ReadingJob) -> Mask:
    """A row labelled with a word such as `Average`. A student called Tống has a given name too."""
    words = job.words.summary_rows
    labels = [*who, *roles.columns("class", "school", "term")]
    has_name = _any(roles, who, lambda text: _is_words(text) and text not in words)
    sums_up = _any(roles, labels, words.__contains__) & ~has_name
    if ids := roles.columns("student_id"):
        # Max and Min are names too, but a student would have an id.
        is_extreme = _any(roles, ids, _EXTREME.fullmatch)
        is_extreme |= roles.full_names.test(_EXTREME.fullmatch)
        sums_up |= is_extreme & ~_any(roles, ids, ID.fullmatch)
    return sums_up


def _heads_a_summary(roles: Roles, job: ReadingJob) -> Mask:
    """The header of a second table, with a row for each class."""
    labels = [*roles.names, *roles.columns("student_id", "class", "row_number")]
    is_header = _any(roles, roles.others, job.words.subjects.__contains__)
    return is_header & _any(roles, labels, job.words.labels["class"].__contains__)


def without_other_subjects(roles: Roles, file: str, job: ReadingJob) -> tuple[Roles, Mask]:
    """A long table may list averages, attendance, or a total's parts among the subjects.

    Returns the roles with `Physics Total` renamed Physics, and the rows that are no subject's.
    """
    if "subject" not in roles.labels:
        return roles, np.zeros(roles.height, dtype=np.bool_)
    column, overall = roles.labels["subject"], job.words.measures["overall"]
    halves = (name.rpartition(" ") for name in column.cells.values)
    totals = {
        f"{start} {end}": start
        for start, _, end in halves
        if job.is_subject(start) and end in overall
    }
    starts = tuple(f"{subject} " for subject in totals.values())

    def is_no_subject(name: str) -> bool:
        is_other = name in job.words.not_marks or name in overall or name.startswith(starts)
        return is_other and not job.is_subject(name) and name not in totals

    rows = column.cells.test(is_no_subject)
    rows |= _worked_out_subjects(roles, rows, file, job)
    column = replace(column, cells=column.cells.map(lambda name: totals.get(name, name)))
    return replace(roles, labels=roles.labels | {"subject": column}), rows & ~rows.all()


def _worked_out_subjects(roles: Roles, is_other: Mask, file: str, job: ReadingJob) -> Mask:
    """The rows of an unknown subject that is each student's sum or mean. Counts are asked about."""
    subjects = roles.labels["subject"].cells
    is_known = np.array([job.is_subject(name) for name in subjects.values])
    unknown = np.unique(subjects.codes[~is_known[subjects.codes] & ~is_other])
    who = [*roles.names, *roles.columns("student_id")]
    found = np.zeros_like(is_other)
    if not (who and 0 < len(unknown) <= is_known.sum() <= _MOST_SUBJECTS):
        return found
    numeric = [column for column in roles.others if column.is_numeric]
    if len(numeric) != 1:
        return found
    keys = (*who, *roles.columns("school", "term", "class"))
    students = number_groups(*(column.cells.codes for column in keys))
    marks = np.full((len(is_known), students.max() + 1), np.nan)
    marks[subjects.codes, students] = numeric[0].numbers
    for code in unknown:
        name = subjects.values[code]
        if made_from(marks[code], list(marks[is_known])).any():
            found |= subjects.codes == code
        elif name and is_count(marks[code], list(marks[is_known])):
            question = (
                f"Is {quoted(name)} a subject? It is read as one, though its numbers are at or "
                "near 0. If it is not, list the real ones under `subjects`."
            )
            if job.is_wanted(name):
                job.problems.ask(file, f"subject {name}", question)
    return found


def _may_be_a_name(text: str) -> bool:
    return bool(_EXTREME.fullmatch(text) or ID.fullmatch(text))


def _is_words(text: str) -> bool:
    return text[:1].isalpha()


def _until_last(rows: Mask) -> Mask:
    return np.logical_or.accumulate(rows[::-1])[::-1]


def _any(roles: Roles, columns: list[Column], rule: Callable[[str], object]) -> Mask:
    """The rows in which the rule holds for a cell of one of the columns."""
    passes = (column.cells.test(rule) for column in columns)
    return reduce(np.logical_or, passes, np.zeros(roles.height, dtype=np.bool_))
