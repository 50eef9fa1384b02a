"""Finds the listed rows that sum up a class, or give a mark to compare it with."""

import numpy as np

from classlens.tasks.exports.cells import Indices, Mask, Numbers, last_rows
from classlens.tasks.exports.detect.arithmetic import (
    BY_CHANCE,
    FEWEST_ROWS,
    chance_of_summing_up,
    is_their_mean,
    is_whole,
)
from classlens.tasks.exports.detect.columns import ID
from classlens.tasks.exports.detect.maxima import SHORT_OF_THE_SCALE
from classlens.tasks.exports.detect.rows import LONGEST_LIST
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Roles
from classlens.tasks.exports.problems import listed
from classlens.tasks.spelling import fold

#: How many rows may sum up one class.
_LONGEST_FOOTER = 8
#: As `BY_CHANCE`, for a row whose label is unlike the students'.
_STANDING_OUT = 0.01
#: Where so many lists of a long table have no summary, the rest are taken to have none.
_SAMPLED_LISTS = 20


def without_summaries(roles: Roles, job: ReadingJob) -> Roles:
    is_summary = _closing_averages(roles, job)
    if roles.who and not (all(roles.label("student_id").values) and all(roles.full_names.values)):
        is_summary = _unlisted_summaries(roles, is_summary, job)
    if is_summary.any():
        job.problems.note(roles.file, "summary_rows", names=listed(roles.rows[is_summary] + 1))
    return roles.take(~is_summary)


def _unlisted_summaries(roles: Roles, is_summary: Mask, job: ReadingJob) -> Mask:
    """Adds those among the rows with no id or number, and records the rows that leave a doubt."""
    ids, names = roles.label("student_id"), roles.full_names
    # The label may stand where the id would.
    is_label = ids.is_filled() & ~names.is_filled() & ~ids.fits(ID.pattern)
    is_label &= is_label.mean() < 0.4
    names = ids.where(is_label, names)
    is_listed = (ids.is_filled() & ~is_label) | roles.label("row_number").is_filled()
    if is_listed.all():
        return is_summary
    has_ids = bool(is_listed.mean() > 0.5)
    if has_ids:
        is_summary[~is_listed] |= names.take(~is_listed).test(lambda name: _has_word(name, job))
    marks = np.reshape([column.numbers for column in roles.numeric], (-1, roles.height)).T
    is_classless = ~roles.label("class").is_filled() & ~is_listed
    for row in np.flatnonzero(is_classless)[:_LONGEST_FOOTER].tolist() if roles.classes else ():
        is_summary[row] |= _gives_maxima(row, marks, True, job)
    is_odd = np.full(roles.height, has_ids)
    for at, rows in enumerate(_class_lists(roles, is_listed)):
        if roles.height > LONGEST_LIST and at == _SAMPLED_LISTS and not is_summary.any():
            break
        labels = [names[row] for row in rows]
        end = _footer_start(labels, marks[rows], is_listed[rows], has_ids, job)
        is_summary[rows[end:]] = True
        own = rows[:end]
        for edge in (edge for edge in (0, end - 1) if not is_listed[own[edge]]):
            is_odd[own[edge]] |= _is_odd(edge, labels[:end], marks[own], roles.rows[own], job)
            is_summary[own[edge]] |= _gives_maxima(edge, marks[own], has_ids, job)
    is_doubtful = is_odd & ~is_listed & ~is_summary & ~np.isnan(marks).all(axis=1)
    where = roles.source.where
    job.problems.odd_rows.update((where, row + 1) for row in roles.rows[is_doubtful].tolist())
    return is_summary


def _class_lists(roles: Roles, is_listed: Mask) -> list[Indices]:
    """Each class's run of rows, if one with no id opens or closes it. A spread of them is first."""
    edges = np.flatnonzero(np.diff(roles.papers, prepend=-1, append=-1))
    long_runs = np.flatnonzero(np.diff(edges) > 3)
    starts, ends = edges[long_runs], edges[long_runs + 1]
    is_open = ~(is_listed[starts] & is_listed[ends - 1])
    lists = list(map(np.arange, starts[is_open], ends[is_open]))[::-1]
    step = len(lists) // _SAMPLED_LISTS + 1
    return [rows for first in range(step) for rows in lists[first::step]]


def _closing_averages(roles: Roles, job: ReadingJob) -> Mask:
    """Even with an id, the last row of a class may be its average, or that of the whole table."""
    classes, names = roles.label("class").codes, roles.full_names
    is_average = np.zeros(roles.height, dtype=np.bool_)
    marks = [column.numbers for column in roles.numeric]
    for last in last_rows(classes).tolist():
        is_average[last] = names[last] in job.words.summary_rows and _has_word(names[last], job)
        if roles.height <= LONGEST_LIST and any(own[last] % 0.25 > 0 for own in marks):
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
