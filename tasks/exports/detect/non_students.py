"""Looks again at the listed rows: a summary, a leaver or a teacher may stand among the students."""

from collections.abc import Iterator

import numpy as np

from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.batch import TableSource
from classlens.tasks.exports.cells import Indices, Mask, Numbers
from classlens.tasks.exports.detect.arithmetic import (
    BY_CHANCE,
    FEWEST_ROWS,
    chance_of_summing_up,
    is_their_mean,
    is_whole,
)
from classlens.tasks.exports.detect.columns import ID
from classlens.tasks.exports.detect.headers import Column
from classlens.tasks.exports.detect.maxima import SHORT_OF_THE_SCALE
from classlens.tasks.exports.detect.roles import Roles
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.spelling import fold

#: How many rows may sum up one class.
_LONGEST_FOOTER = 8
#: As `BY_CHANCE`, for a row whose label is unlike the students'.
_STANDING_OUT = 0.01
#: Longer tables come from a system, which adds no average with an id.
_LONGEST_LIST = 5_000
#: A column with more values than this tells no status.
_MOST_STATUSES = 12


def summary_rows(roles: Roles, rows: Indices, source: TableSource, job: ReadingJob) -> Mask:
    """Rows that look like a student's, but sum up a class or give a mark to compare it with."""
    ids, names = roles.label("student_id"), roles.full_names
    is_summary = _closing_averages(roles, job)
    if (all(ids.values) and all(names.values)) or not any([*ids.values, *names.values]):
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
    numeric = [column.numbers for column in roles.others if column.is_numeric]
    marks = np.transpose(numeric) if numeric else np.empty((roles.height, 0))
    is_odd = np.full(roles.height, has_ids)
    edges = np.flatnonzero(np.diff(roles.papers, prepend=-1, append=-1))
    for long_run in np.flatnonzero(np.diff(edges) > 3):
        block = np.arange(edges[long_run], edges[long_run + 1])
        if not is_listed[block[[0, -1]]].all():
            labels = [names[row] for row in block]
            end = _footer_start(labels, marks[block], is_listed[block], has_ids, job)
            is_summary[block[end:]] = True
            own = block[:end]
            for at in (0, end - 1):
                is_odd[own[at]] |= _is_odd(at, labels[:end], marks[own], rows[own], job)
                if not is_listed[own[at]]:
                    is_summary[own[at]] |= _gives_maxima(at, marks[own], has_ids, job)
    is_doubtful = is_odd & ~is_listed & ~is_summary & ~np.isnan(marks).all(axis=1)
    job.problems.odd_rows.update((source.where, row + 1) for row in rows[is_doubtful].tolist())
    return is_summary


def _closing_averages(roles: Roles, job: ReadingJob) -> Mask:
    """Even with an id, the last row of a class may be its average, or that of the whole table."""
    classes, names = roles.label("class").codes, roles.full_names
    last_rows = np.zeros(classes.max() + 1, dtype=np.intp)
    last_rows[classes] = np.arange(roles.height)
    is_average = np.zeros(roles.height, dtype=np.bool_)
    marks = [column.numbers for column in roles.others if column.is_numeric]
    for last in last_rows.tolist():
        is_average[last] = names[last] in job.words.summary_rows and _has_word(names[last], job)
        if roles.height <= _LONGEST_LIST and any(own[last] % 0.25 > 0 for own in marks):
            own_class = np.flatnonzero(classes[:last] == classes[last])
            above = own_class if len(own_class) else np.arange(last)
            is_average[last] |= is_their_mean(last, above, marks)
    return is_average


def _has_word(label: str, job: ReadingJob) -> bool:
    return job.words.summary_words.search(label) is not None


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


def _is_all_summary_words(label: str, job: ReadingJob) -> bool:
    rest = job.words.summary_words.anywhere.sub("", fold(label))
    fillers = job.words.names["filler"], job.words.names["class_words"]
    is_filler = (word.isdecimal() or any(word in own for own in fillers) for word in rest.split())
    return _has_word(label, job) and all(is_filler)


def _is_one_word(at: int, labels: list[str]) -> bool:
    usual = labels[: max(at, FEWEST_ROWS)]
    return " " not in labels[at] and sum(" " in label for label in usual) > 0.7 * len(usual)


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


def outsiders(roles: Roles, marks: list[Column], source: TableSource, job: ReadingJob) -> Mask:
    """The rows that a column shows to be those of leavers or staff."""
    is_out = np.zeros(roles.height, dtype=np.bool_)
    others = [column for column in roles.others if column not in marks and column.labels]
    columns = [column for column in (*roles.statuses, *others) if not column.is_called("grade")]
    if not columns:
        return is_out
    numbers = np.array([column.numbers for column in marks])
    has_marks = np.any(numbers > 0, axis=0)
    is_zero = np.any(numbers == 0, axis=0) & ~has_marks
    for column in columns:
        found = _by_status(column, column in roles.statuses, has_marks, source, job)
        if not found.any() and is_zero.any():
            found = _with_only_zeros(column, is_zero & ~is_out, len(marks), source, job)
        if found.any() and not found.all():
            tell = job.problems.warn if np.any(found & has_marks) else job.problems.note
            # A text that stands only once may be a remark about a student.
            counts = column.cells.take(found).counts()
            statuses = listed(
                text if count > 1 or _is_known_status(text, job) else "…"
                for text, count in counts.items()
            )
            values = {"file": source.label, "column": column.title, "statuses": statuses}
            tell(source.file, "not_students", None, count=int(found.sum()), **values)
            is_out |= found
    return is_out


def _by_status(
    column: Column, is_status: bool, has_marks: Mask, source: TableSource, job: ReadingJob
) -> Mask:
    words, cells = job.words.standing, column.cells
    for header, answer in (("is_in", "no"), ("is_out", "yes")):
        if column.title in words[header]:
            return cells.test(words[answer].__contains__)
    if column.title in words["left_on"] and cells.is_filled().mean() < 0.5:
        if np.any(cells.is_filled() & has_marks):
            question = (
                f"Do the marks of students with a date under {quoted(column.title)} count? They "
                "are read. If not, export the current students only."
            )
            job.problems.ask(source.file, f"students with {column.title}", question)
        return cells.is_filled() & ~has_marks
    if (column.is_numeric and not is_status) or len(cells.values) > 5 * _MOST_STATUSES:
        return np.zeros(len(cells), dtype=np.bool_)
    is_out = cells.test(words["out"].__contains__)
    unknown = [text for text in cells.values if text and not _is_known_status(text, job)]
    if is_status:
        marked = cells.take(has_marks).values
        usual = max(cells.values, key=cells.counts().__getitem__)
        _ask_of_statuses(
            column, [text for text in marked if text in unknown and text != usual], source, job
        )
        return is_out
    is_stated = cells.test(job.settings.vocabulary.not_students.__contains__)
    if not unknown and any(text in words["in"] for text in cells.values):
        return is_out
    # Under another header, `Left` or `Teacher` may mean anything.
    if "" in cells.values:
        _ask_of_statuses(column, cells.take(is_out & has_marks & ~is_stated).values, source, job)
    return is_stated | (is_out & ~has_marks)


def _is_known_status(text: str, job: ReadingJob) -> bool:
    lists = (*job.words.standing.values(), *job.words.cells.values())
    return any(text in words for words in lists)


def _ask_of_statuses(
    column: Column, statuses: list[str], source: TableSource, job: ReadingJob
) -> None:
    for status in statuses[:_MOST_STATUSES]:
        question = (
            f"Are the rows with {quoted(status)} under {quoted(column.title)} current students? "
            f"They are read. If not, add `vocabulary: {{not_students: [{quoted(status)}]}}`."
        )
        job.problems.ask(source.file, f"students with {column.title} {status}", question)


def _with_only_zeros(
    column: Column, is_zero: Mask, subjects: int, source: TableSource, job: ReadingJob
) -> Mask:
    """In any language: a value that only stands beside zeros."""
    found = np.zeros_like(is_zero)
    for rows in _minorities(column):
        if not np.any(rows & ~is_zero) and rows.sum() * subjects >= 3:
            found |= rows
    if found.any():
        question = (
            f"Does {quoted(column.title)} mark leavers or staff? The rows that it sets apart have "
            "only zeros, and are left out. If not, add "
            f"`columns: {{ignore: {quoted(column.title)}}}`."
        )
        job.problems.ask(source.file, f"not students by {column.title}", question)
    return found


def _minorities(column: Column) -> Iterator[Mask]:
    """The rows with each uncommon value, or the few that have any, such as a leaving date."""
    cells = column.cells
    if cells.is_filled().mean() < 0.5:
        yield cells.is_filled()
    counts = cells.counts()
    if len(counts) <= _MOST_STATUSES and 2 * max(counts.values()) > len(cells):
        yield from (cells.test(text.__eq__) for text in counts if 2 * counts[text] < len(cells))
