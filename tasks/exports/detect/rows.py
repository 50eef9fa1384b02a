"""Tells students' rows from the totals, footers and signatures around them."""

import numpy as np

from classlens.tasks.exports.cells import Indices, Mask, Numbers, first_rows, last_rows
from classlens.tasks.exports.detect.arithmetic import (
    BY_CHANCE,
    FEWEST_ROWS,
    chance_of_summing_up,
    is_their_mean,
    is_whole,
)
from classlens.tasks.exports.detect.columns import ID
from classlens.tasks.exports.detect.maxima import SHORT_OF_THE_SCALE
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Roles
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.scores import is_mark
from classlens.tasks.spelling import fold

#: As `ID`, with four characters or more.
_LONG_ID = r"[\d@][^ ]{3,}|[^ ][\d@][^ ]{2,}|[^ ]{2}[\d@][^ ]+|[^ ]{3,}[\d@][^ ]*"
#: How many rows may sum up one class.
_LONGEST_FOOTER = 8
#: As `BY_CHANCE`, for a row whose label is unlike the students'.
_STANDING_OUT = 0.01
#: Longer tables come from a system, which adds no average with an id, and treats classes alike.
_LONGEST_LIST = 5_000
_SAMPLED_LISTS = 20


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
    if roles.height <= _LONGEST_LIST or _has_footer_label(_ends_of_lists(roles), job).any():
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
    is_listed &= (
        roles.rows_with(who, bool) | (has_mark & is_numbered) if who else _until_last(has_mark)
    )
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


def without_summaries(roles: Roles, job: ReadingJob) -> Roles:
    if (is_summary := _summary_rows(roles, job)).any():
        job.problems.note(roles.file, "summary_rows", names=listed(roles.rows[is_summary] + 1))
    return roles.take(~is_summary)


def _summary_rows(roles: Roles, job: ReadingJob) -> Mask:
    """Rows that look like a student's, but sum up a class or give a mark to compare it with."""
    ids, names = roles.label("student_id"), roles.full_names
    is_summary = _closing_averages(roles, job)
    if not roles.who or (all(ids.values) and all(names.values)):
        return is_summary
    # The label may stand where the id would.
    is_label = ids.is_filled() & ~names.is_filled() & ~ids.fits(ID.pattern)
    is_label &= is_label.mean() < 0.4
    names = ids.where(is_label, names)
    is_listed = (ids.is_filled() & ~is_label) | roles.label("row_number").is_filled()
    if is_listed.all():
        return is_summary
    has_ids = is_listed.mean() > 0.5
    if has_ids:
        is_summary[~is_listed] |= names.take(~is_listed).test(lambda name: _has_word(name, job))
    numeric = [column.numbers for column in roles.numeric]
    marks = np.transpose(numeric) if numeric else np.empty((roles.height, 0))
    is_odd = np.full(roles.height, has_ids)
    edges = np.flatnonzero(np.diff(roles.papers, prepend=-1, append=-1))
    starts, ends = edges[:-1], edges[1:]
    is_open = (ends - starts > 3) & ~(is_listed[starts] & is_listed[ends - 1])
    lists = list(map(np.arange, starts[is_open], ends[is_open]))

    def examine(rows: Indices) -> None:
        labels = [names[row] for row in rows]
        end = _footer_start(labels, marks[rows], is_listed[rows], has_ids, job)
        is_summary[rows[end:]] = True
        own = rows[:end]
        for at in (0, end - 1):
            is_odd[own[at]] |= _is_odd(at, labels[:end], marks[own], roles.rows[own], job)
            if not is_listed[own[at]]:
                is_summary[own[at]] |= _gives_maxima(at, marks[own], has_ids, job)

    # Of a long table, the other classes are looked at only if a sample has such rows.
    sample = (
        lists[:: -(len(lists) // _SAMPLED_LISTS + 1)] if roles.height > _LONGEST_LIST else lists
    )
    for rows in sample:
        examine(rows)
    for rows in lists if len(sample) < len(lists) and is_summary.any() else ():
        examine(rows)
    is_doubtful = is_odd & ~is_listed & ~is_summary & ~np.isnan(marks).all(axis=1)
    job.problems.odd_rows.update(
        (roles.source.where, row + 1) for row in roles.rows[is_doubtful].tolist()
    )
    return is_summary


def _closing_averages(roles: Roles, job: ReadingJob) -> Mask:
    """Even with an id, the last row of a class may be its average, or that of the whole table."""
    classes, names = roles.label("class").codes, roles.full_names
    is_average = np.zeros(roles.height, dtype=np.bool_)
    marks = [column.numbers for column in roles.numeric]
    for last in last_rows(classes).tolist():
        is_average[last] = names[last] in job.words.summary_rows and _has_word(names[last], job)
        if roles.height <= _LONGEST_LIST and any(own[last] % 0.25 > 0 for own in marks):
            own_class = np.flatnonzero(classes[:last] == classes[last])
            above = own_class if len(own_class) else np.arange(last)
            is_average[last] |= is_their_mean(last, above, marks)
    return is_average


def _footer_start(
    labels: list[str], marks: Numbers, is_listed: Mask, has_ids: bool, job: ReadingJob
) -> int:
    """Whatever follows the first row that sums up a class is no student either."""
    start = len(labels)
    for at in range(len(labels) - 1, max(len(labels) - 1 - _LONGEST_FOOTER, 2), -1):
        if is_listed[at]:
            break
        stands_out = has_ids or _is_one_word(at, labels) or _has_word(labels[at], job)
        # Among the students, only decimals that none of them could have give a row away.
        limit = _STANDING_OUT if stands_out else BY_CHANCE if start == at + 1 else 0
        is_figure = chance_of_summing_up(marks[at], marks[:at]) <= limit
        if is_figure or _is_all_summary_words(labels[at], job):
            start = min(start, at)
        elif (
            not is_listed[at - 1]
            and _is_one_word(at - 1, labels)
            and chance_of_summing_up(marks[at], marks[: at - 1]) == 0
        ):
            start = at - 1  # a count of passes stands between the students and their mean
    return start


def _gives_maxima(at: int, marks: Numbers, has_ids: bool, job: ReadingJob) -> bool:
    """Whether no mark passes the row's numbers, and they are unlike a best student's."""
    row, scale = marks[at][~np.isnan(marks[at])], job.scale_of("")
    if not len(row) or not is_whole(row) or row.min() < 10 or np.any(marks > marks[at]):
        return False
    is_round = not np.any(row % 5)
    if not has_ids:
        return is_round and bool(row.min() <= 0.6 * row.max())
    is_short = scale is not None and row.min() <= SHORT_OF_THE_SCALE * scale.high
    if len(row) == 1:
        return bool(is_short and is_round)
    return bool((is_short or at == 0) if is_round else (is_short and np.ptp(row) == 0))


def _is_odd(at: int, labels: list[str], marks: Numbers, rows: Indices, job: ReadingJob) -> bool:
    """In a list of bare names: unlike the others in its label, its numbers or its place."""
    row, others = marks[at], np.delete(marks, at, axis=0)
    if len(labels) < FEWEST_ROWS:
        return False
    # A target is one round number in every subject, where no student's marks are so even.
    is_level = len(row) > 2 and np.ptp(row) == 0 and row[0] % 5 == 0
    is_level = is_level and not np.any(np.ptp(others, axis=1) <= 1)
    has_decimals = is_whole(others) and not is_whole(row)
    is_figure = at > 0 and chance_of_summing_up(row, others) < 10 * BY_CHANCE
    stands_out = _is_one_word(at, labels) or _has_word(labels[at], job)
    ends_small = [label.rpartition(" ")[2].islower() for label in labels]
    is_phrase = ends_small[at] and sum(ends_small) == 1
    gaps = np.diff(rows) > 1
    stands_apart = gaps[max(at - 1, 0)] and gaps.sum() == 1
    return bool(stands_out or is_phrase or stands_apart or is_level or has_decimals or is_figure)


def _has_word(label: str, job: ReadingJob) -> bool:
    return job.words.summary_words.search(label) is not None


def _is_all_summary_words(label: str, job: ReadingJob) -> bool:
    rest = job.words.summary_words.anywhere.sub("", fold(label))
    fillers = job.words.names["filler"], job.words.names["class_words"]
    is_filler = (word.isdecimal() or any(word in own for own in fillers) for word in rest.split())
    return _has_word(label, job) and all(is_filler)


def _is_one_word(at: int, labels: list[str]) -> bool:
    usual = labels[: max(at, FEWEST_ROWS)]
    return " " not in labels[at] and sum(" " in label for label in usual) > 0.7 * len(usual)
