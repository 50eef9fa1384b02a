"""Finds the tables in a sheet: where each header is, and how many rows deep."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from classlens.configs.vocabulary import squeeze
from classlens.tasks.exports.cells import Cells, Indices, Mask
from classlens.tasks.exports.formats.sheet import Sheet, column_letter
from classlens.tasks.exports.job import Job

#: How many filled rows may stand above the header.
MAX_TITLE_ROWS = 40
MAX_HEADER_ROWS = 6
#: The roles that say whose row it is.
WHO = ("student_id", "name", "class", "row_number")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    #: The header's cells from top to bottom, with merged ones spread over their columns.
    labels: tuple[str, ...]
    cells: Cells[str]

    @property
    def title(self) -> str:
        """The header, without notes such as `(HS 1)`."""
        return " / ".join((self.words or self.labels)[-2:])

    @property
    def words(self) -> list[str]:
        return [label for label in self.labels if re.search(r"[^\W\d_]|[%#]", unbracketed(label))]

    @property
    def letter(self) -> str:
        return column_letter(self.index)

    @property
    def place(self) -> str:
        return f"{self.letter} ({self.title})" if self.labels else self.letter

    def is_called(self, name: str) -> bool:
        """Whether a name from the config, such as `Toán` or `column D`, means this column."""
        names = (*self.labels, " ".join(self.labels), f"column {self.letter}")
        return squeeze(name) in map(squeeze, names)

    def take(self, rows: Indices | Mask) -> "Column":
        return replace(self, cells=self.cells.take(rows))


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    #: Positions in the sheet, from 0: where the header starts, and the rows below it.
    top: int
    rows: Indices


def unbracketed(label: str) -> str:
    return _BRACKETS.sub("", label).strip()


def role_of(label: str, job: Job) -> tuple[str, int] | None:
    """The role that the vocabulary gives a header, and its rank among headers for that role."""
    for role, words in job.words.labels.items():
        for text in (label, unbracketed(label)):
            if (rank := words.rank(text)) is not None:
                return role, rank
    return None


def find_tables(sheet: Sheet, job: Job) -> list[Table]:
    """One table for each time that the header stands in the sheet."""
    filled = np.flatnonzero(np.any([column.test(bool) for column in sheet.columns], axis=0))
    candidates = {int(row): _roles(sheet.row(row), job) for row in filled[: MAX_TITLE_ROWS + 1]}
    anchor = max(candidates, key=lambda row: _header_score(sheet.row(row), candidates[row], job))
    if not _header_score(sheet.row(anchor), candidates[anchor], job)[0]:
        return []
    who = [index for index, role in candidates[anchor].items() if role in WHO]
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


def _roles(row: list[str], job: Job) -> dict[int, str]:
    stated = {
        squeeze(name): role for role, names in job.settings.columns.by_role() for name in names
    }
    roles = {}
    for index, cell in enumerate(row):
        if role := stated.get(squeeze(cell)):
            roles[index] = role
        elif cell and (found := role_of(cell, job)):
            roles[index] = found[0]
        elif cell and (role := stated.get(squeeze(f"column {column_letter(index)}"))):
            roles[index] = role
    return roles


def _header_score(row: list[str], roles: dict[int, str], job: Job) -> tuple[bool, bool, int, int]:
    """Whether it can be a header at all, and then how much it looks like one."""
    # `Class:` beside `10A1` is a title, unless every cell is written that way.
    is_title = len({cell.endswith(":") for cell in row if cell}) > 1
    found = set() if is_title else set(roles.values())
    texts = sum(bool(re.search(r"[^\W\d_]", cell)) for cell in row)
    names_students = bool(found & {"student_id", "name"})
    is_header = texts > 1 and (names_students or "class" in found)
    return is_header, names_students, len(found) + any(map(job.is_subject, row)), texts


def _header_top(sheet: Sheet, anchor: int, job: Job) -> int:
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


def _header_end(sheet: Sheet, anchor: int, who: list[int], job: Job) -> int:
    end = anchor + 1
    for index in range(end, min(anchor + MAX_HEADER_ROWS, sheet.height)):
        row = sheet.row(index)
        names_nobody = all(not row[column] or role_of(row[column], job) for column in who)
        if not (names_nobody or _numbers_the_columns(row, who)):
            break
        if any(row):
            end = index + 1
    return end


def _numbers_the_columns(row: list[str], who: list[int]) -> bool:
    """Official forms put 1, 2, 3... under their headers, the names' included."""
    cells = [cell.strip("()[]-") for cell in row if cell]
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 4]
    if len(numbers) < max(len(cells) - 1, 5) or not any(row[index] for index in who):
        return False
    counts_up = sorted(set(numbers)) in (numbers, numbers[::-1])
    has_no_name = not any(re.search(r"[^\W\d]", row[index]) for index in who)
    return counts_up and has_no_name and max(numbers) <= len(numbers) + 2


def _table(sheet: Sheet, header: range, who: list[int], rows: Indices) -> Table:
    levels = [
        row for row in map(sheet.row, header) if any(row) and not _numbers_the_columns(row, who)
    ]
    paths = _spread([list(path) for path in zip(*levels, strict=True)])
    columns = [
        Column(index, tuple(dict.fromkeys(filter(None, path))), cells.take(rows))
        for index, (path, cells) in enumerate(zip(paths, sheet.columns, strict=True))
    ]
    return Table(columns, header.start, rows)


def _spread(paths: list[list[str]]) -> list[list[str]]:
    """Gives a group's label to all its columns. A merged cell has it only in the first."""
    for left, path in pairwise(paths):
        for level, label in enumerate(path):
            if label or not (any(path[level + 1 :]) and any(left[level + 1 :])):
                break
            path[level] = left[level]
    return paths
