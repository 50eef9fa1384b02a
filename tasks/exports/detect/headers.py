"""Finds the tables in a sheet: where each header is, and how many rows deep."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from classlens.tasks.exports.cells import CodedCells, Indices
from classlens.tasks.exports.formats.sheet import Sheet
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.exports.layout import WORDY, Column
from classlens.tasks.exports.scores import is_number
from classlens.tasks.exports.vocabulary import first_match

#: How many filled rows may stand above the header.
MAX_TITLE_ROWS = 40
MAX_HEADER_ROWS = 6
#: After this many rows of students, no better header is looked for.
_ENOUGH_RECORDS = 3
#: The roles that say whose row it is.
WHO = ("student_id", "name", "class", "row_number")
#: The rank of a role that the config gives.
STATED = -1


@dataclass(frozen=True)
class SheetTable:
    #: Of tables that stand side by side, each has a sheet with only its own columns filled.
    sheet: Sheet
    columns: list[Column]
    #: Positions in the sheet, from 0: where the header starts, and the rows below it.
    top: int
    rows: Indices
    #: What tells it from the tables beside or below it.
    heading: str = ""


def stated_role(column: Column, job: ReadingJob) -> tuple[str, int] | None:
    """The role that the config gives a column, which outranks any other."""
    met = [(role, name) for role, name in job.stated_roles if column.is_called(name)]
    job.problems.headers_met.update(name for _, name in met)
    return (met[0][0], STATED) if met else None


@once_per_job
def role_of(label: str, job: ReadingJob) -> tuple[str, int] | None:
    """The role that the vocabulary gives a header, and its rank among headers for that role."""
    return first_match(job.words.labels, [label])


def find_tables(sheet: Sheet, job: ReadingJob) -> list[SheetTable]:
    """One table for each time that the header stands in the sheet."""
    tables = _tables(sheet, job)
    above = [[*filter(None, own.sheet.row(own.top - 1))] if own.top else [] for own in tables]
    headings = [" ".join(row) for row in above if 0 < len(row) <= 2 and not is_number(row[-1])]
    if len(headings) == len(tables) and len(set(headings)) > 1:
        return [replace(own, heading=text) for own, text in zip(tables, headings, strict=True)]
    return tables


def _tables(sheet: Sheet, job: ReadingJob) -> list[SheetTable]:
    filled = sheet.filled_rows
    anchor = _best_header(sheet, filled[: MAX_TITLE_ROWS + 1].tolist(), job)
    if anchor is None:
        return []
    if len(pieces := _side_by_side(sheet, anchor, job)) > 1:
        return [table for piece in pieces for table in find_tables(piece, job)]
    who = [index for index, role in _roles(sheet.row(anchor), job).items() if role in WHO]
    key = sheet.columns[who[0]]
    headers: list[range] = []
    for row in np.flatnonzero(key.codes == key.codes[anchor]).tolist():
        is_below = row >= (headers[-1].stop if headers else 0)
        if row == anchor or (is_below and _roles(sheet.row(row), job).keys() >= set(who)):
            headers.append(range(_header_top(sheet, row, job), _header_end(sheet, row, who, job)))
    ends = [*(header.start for header in headers[1:]), sheet.height]
    return [
        _table(sheet, header, who, filled[slice(*np.searchsorted(filled, [header.stop, end]))])
        for header, end in zip(headers, ends, strict=True)
    ]


def _side_by_side(sheet: Sheet, anchor: int, job: ReadingJob) -> list[Sheet]:
    """Where the header that names the students stands again over other students."""
    header, roles = sheet.row(anchor), _roles(sheet.row(anchor), job)
    who = [index for index, role in roles.items() if role in ("student_id", "name")]
    repeats = [index for index in who if header[index] == header[who[0]]]
    if len(repeats) < 2 or np.diff(repeats).min() < 2:
        return [sheet]
    first, second = (
        sheet.columns[index].take(np.arange(anchor, sheet.height)) for index in repeats[:2]
    )
    if first.as_list() == second.as_list():
        return [sheet]
    lead = who[0] - next(index for index, cell in enumerate(header) if cell)
    edges = [0, *(index - lead for index in repeats[1:]), len(header)]
    blank = CodedCells.repeat("", sheet.height)
    return [
        replace(sheet, columns=[*[blank] * start, *sheet.columns[start:end]])
        for start, end in pairwise(edges)
    ]


def _best_header(sheet: Sheet, rows: list[int], job: ReadingJob) -> int | None:
    scores: dict[int, tuple[bool, int, int]] = {}
    records = 0
    for index in rows:
        row = sheet.row(index)
        # Once a header has named students, rows with numbers are those students.
        has_header = any(names_students for names_students, _, _ in scores.values())
        if has_header and any(map(is_number, row)):
            records += 1
            if records == _ENOUGH_RECORDS:
                break
            if 2 * sum(map(bool, map(WORDY.search, row))) <= sum(map(bool, row)):
                continue
        if score := _header_score(row, job):
            scores[index], records = score, 0
    return max(scores, key=scores.__getitem__, default=None)


def _roles(row: list[str], job: ReadingJob) -> dict[int, str]:
    roles = {}
    for index, cell in enumerate(row):
        if not WORDY.search(cell):
            continue
        stated = job.stated_roles and stated_role(Column(index, (cell,), CodedCells.of(())), job)
        if found := stated or role_of(cell, job):
            roles[index] = found[0]
    return roles


def _header_score(row: list[str], job: ReadingJob) -> tuple[bool, int, int] | None:
    """How much the row looks like a header; None if it cannot be one."""
    roles = set(_roles(row, job).values())
    texts = [cell for cell in row if WORDY.search(cell)]
    names_students = bool(roles & {"student_id", "name"})
    # `Class:` beside `10A1` is a title, unless every cell is written that way.
    is_title = len({cell.endswith(":") for cell in row if cell}) > 1
    if is_title or len(texts) < 2 or not (names_students or "class" in roles):
        return None
    return names_students, len(roles) + any(map(job.is_subject, texts)), len(texts)


def _header_top(sheet: Sheet, anchor: int, job: ReadingJob) -> int:
    """The row above belongs to the header if the header cannot be understood without it."""
    if anchor == 0:
        return anchor
    row, above = sheet.row(anchor), sheet.row(anchor - 1)
    groups = [cell for cell in above if cell]
    if len(groups) < 2:
        return anchor
    repeats = max(Counter(filter(None, row)).values()) > 1
    fills_gaps = any(not row[index] for index in _roles(above, job))
    names_parts = all(
        job.is_subject(cell) or job.terms.find(cell).part_text == cell for cell in groups
    )
    is_title = any(":" in cell or len(cell) > 40 for cell in groups)
    return anchor - ((repeats or fills_gaps or names_parts) and not is_title)


def _header_end(sheet: Sheet, anchor: int, who: list[int], job: ReadingJob) -> int:
    end = anchor + 1
    for index in range(end, min(anchor + MAX_HEADER_ROWS, sheet.height)):
        row = sheet.row(index)
        names_nobody = all(not row[column] or role_of(row[column], job) for column in who)
        names_nobody &= not _is_a_record(row, sheet.row(anchor))
        if not (names_nobody or _numbers_the_columns(row, who)):
            break
        if any(row):
            end = index + 1
    return end


def _is_a_record(row: list[str], header: list[str]) -> bool:
    """Words beside a number that is not one of a group's parts: a student who lacks an id."""
    following = [*header[1:], None]
    is_single = (
        label and after not in ("", label) for label, after in zip(header, following, strict=True)
    )
    has_mark = any(single and is_number(cell) for single, cell in zip(is_single, row, strict=True))
    return has_mark and any(map(WORDY.search, row))


def _numbers_the_columns(row: list[str], who: list[int]) -> bool:
    """Official forms put 1, 2, 3... under their headers, the names' included."""
    cells = [cell.strip("()[]-") for cell in row if cell]
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 4]
    if len(numbers) < max(len(cells) - 1, 5) or not any(row[index] for index in who):
        return False
    counts_up = sorted(set(numbers)) in (numbers, numbers[::-1])
    has_no_name = not any(WORDY.search(row[index]) for index in who)
    return counts_up and has_no_name and max(numbers) <= len(numbers) + 2


def _table(sheet: Sheet, header: range, who: list[int], rows: Indices) -> SheetTable:
    levels = [
        row for row in map(sheet.row, header) if any(row) and not _numbers_the_columns(row, who)
    ]
    paths = _spread([list(path) for path in zip(*levels, strict=True)])
    columns = [
        Column(index, tuple(dict.fromkeys(filter(None, path))), cells.take(rows))
        for index, (path, cells) in enumerate(zip(paths, sheet.columns, strict=True))
    ]
    return SheetTable(sheet, columns, header.start, rows)


def _spread(paths: list[list[str]]) -> list[list[str]]:
    """Gives a group's label to all its columns. A merged cell has it only in the first."""
    for left, path in pairwise(paths):
        for level, label in enumerate(path):
            if label or not (any(path[level + 1 :]) and any(left[level + 1 :])):
                break
            path[level] = left[level]
    return paths
