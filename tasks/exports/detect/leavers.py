"""Finds the rows that a column shows to be those of leavers or staff, and test accounts."""

import re
from collections.abc import Iterator

import numpy as np

from classlens.tasks.exports.cells import Mask, Numbers
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Column, Roles
from classlens.tasks.exports.problems import listed

#: A column with more values than this tells no status.
_MOST_STATUSES = 12
#: What a teacher types after a name: `(left)`, `- withdrawn` or a star.
_REMARK = r".+(?:\((.+)\)| - (.+)|(\*))"


def outsiders(roles: Roles, marks: list[Column], job: ReadingJob) -> Mask:
    is_out = roles.full_names.fits(f"(?i:{job.words.names['test_accounts'].pattern})")
    is_out &= is_out.mean() <= 0.5  # or else all the names are made up
    if is_out.any():
        rows = listed(roles.rows[is_out] + 1)
        job.problems.warn(roles.file, "stray_rows", file=roles.source.label, rows=rows)
    others = [column for column in roles.others if column not in marks and column.labels]
    columns = [column for column in (*roles.statuses, *others) if not column.is_called("grade")]
    remarked = (own for own in roles.names if own.labels and own.cells.fits(_REMARK).any())
    columns += (names.map(_remark) for names in remarked)
    if not columns:
        return is_out
    numbers = np.array([column.numbers for column in marks])
    has_marks = np.any(numbers > 0, axis=0)
    is_zero = np.any(numbers == 0, axis=0) & ~has_marks
    for column in columns:
        found = _by_words(column, has_marks, roles, job)
        if not found.any() and is_zero.any():
            found = _beside_zeros(column, is_zero & ~is_out, len(marks))
            if found.any():
                job.problems.ask(roles.file, "only_zeros", header=column.title)
        if not found.any() and column not in roles.statuses:
            _ask_if_far_below(column, numbers, roles.file, job)
        if found.any() and not found.all():
            # A text that stands only once may be a remark about a student.
            counts = column.cells.take(found).counts()
            texts = [text if counts[text] > 1 or _is_known(text, job) else "…" for text in counts]
            values = {"file": roles.source.label, "column": column.title, "statuses": listed(texts)}
            tell = job.problems.warn if np.any(found & has_marks) else job.problems.note
            tell(roles.file, "not_students", None, count=int(found.sum()), **values)
            is_out |= found
    return is_out


def _remark(name: str) -> str:
    match = re.fullmatch(_REMARK, name)
    return next(filter(None, match.groups())) if match else ""


def _by_words(column: Column, has_marks: Mask, roles: Roles, job: ReadingJob) -> Mask:
    """Under a header such as `Active`, `Leaving date` or `Status`, or by cells such as `Left`."""
    words, cells, is_status = job.words.standing, column.cells, column in roles.statuses
    for header, answer in (("is_in", "no"), ("is_out", "yes")):
        if column.title in words[header]:
            return cells.test(words[answer].__contains__)
    if column.title in words["left_on"] and column.is_sparse:
        if np.any(cells.is_filled() & has_marks):
            job.problems.ask(roles.file, "leaving_date", header=column.title)
        return cells.is_filled() & ~has_marks
    if (column.is_numeric and not is_status) or len(cells.values) > 5 * _MOST_STATUSES:
        return np.zeros_like(has_marks)
    is_out = cells.test(words["out"].__contains__)
    is_unknown = cells.test(lambda text: text and not _is_known(text, job))
    if is_status or (any(text in words["in"] for text in cells.values) and not is_unknown.any()):
        is_doubtful = is_unknown & (cells.codes != np.bincount(cells.codes).argmax())
    else:
        # Under another header, `Left` or `Teacher` may mean anything.
        is_stated = cells.test(job.settings.vocabulary.not_students.__contains__)
        is_doubtful = is_out & ~is_stated & ("" in cells.values)
        is_out = is_stated | (is_out & ~has_marks)
    for status in cells.take(is_doubtful & has_marks).values[:_MOST_STATUSES]:
        job.problems.ask(roles.file, "status", header=column.title, status=status)
    return is_out


def _is_known(text: str, job: ReadingJob) -> bool:
    return any(text in words for words in (*job.words.standing.values(), *job.words.cells.values()))


def _beside_zeros(column: Column, is_zero: Mask, subjects: int) -> Mask:
    """In any language: the rows of a value that only stands beside zeros."""
    found = np.zeros_like(is_zero)
    for rows in _minorities(column):
        if not np.any(rows & ~is_zero) and rows.sum() * subjects >= 3:
            found |= rows
    return found


def _ask_if_far_below(column: Column, marks: Numbers, file: str, job: ReadingJob) -> None:
    """In any language: students with under half the others' marks may have left in mid-term."""
    is_barred = job.words.not_marks.search(column.title)
    if is_barred or len(column.cells.values) > 4 or column.is_numeric:
        return
    totals = np.nansum(marks, axis=0)
    for rows in _minorities(column):
        status, *others = column.cells.take(rows & (totals > 0)).values or [""]
        is_unknown = status and not others and not _is_known(status, job)
        if is_unknown and rows.sum() > 1 and totals[rows].mean() < np.median(totals[~rows]) / 2:
            job.problems.ask(file, "status", header=column.title, status=status)


def _minorities(column: Column) -> Iterator[Mask]:
    """The rows with each uncommon value, or the few that have any, such as a leaving date."""
    cells, counts = column.cells, column.cells.counts()
    if column.is_sparse:
        yield cells.is_filled()
    if len(counts) <= _MOST_STATUSES and 2 * max(counts.values()) > len(cells):
        yield from (cells.test(text.__eq__) for text in counts if 2 * counts[text] < len(cells))
