"""The grid of text that every file format is turned into, and the limits on its size."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from itertools import zip_longest

import numpy as np

from classlens.tasks.exports.cells import CodedCells, Indices
from classlens.tasks.exports.problems import Refusal

MEGABYTE = 2**20
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_ZIP_MEMBERS = 20_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 2_000
MAX_EMPTY_CELLS = 2_000_000
#: Stands for a formula that no spreadsheet program has worked out yet.
UNCALCULATED = "=?"
SPLIT_IT = "Export one term or one school at a time."
_INVISIBLE = dict.fromkeys(map(ord, "\0\u00ad\u200b\u200e\u200f\u2060\ufeff"))


@dataclass(frozen=True)
class Sheet:
    #: Empty in formats that have no sheets.
    name: str
    columns: list[CodedCells[str]]
    is_hidden: bool = False
    #: In separated text, a stray separator moves the rest of its row to the right.
    is_delimited: bool = False
    #: The code page that it was taken to be in, if it is text and not Unicode.
    guessed_encoding: str = ""
    has_hidden_cells: bool = False
    #: In the binary Excel formats, a cell that is shown as 85% comes as 0.85.
    hides_percent_signs: bool = False

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def filled_rows(self) -> Indices:
        is_filled = [column.is_filled() for column in self.columns]
        return np.flatnonzero(np.logical_or.reduce(is_filled))

    @property
    def is_blank(self) -> bool:
        return not any(any(column.values) for column in self.columns)

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.columns]


def columns_of(rows: Sequence[Sequence[object]]) -> list[CodedCells[str]]:
    check_size(len(rows), max(map(len, rows), default=0))
    return [CodedCells.of(column).map(as_text) for column in zip_longest(*rows, fillvalue="")]


def as_text(value: object) -> str:
    """A cell as it would be typed: 7 and not 7.0, and a date without its midnight."""
    if isinstance(value, float):
        return "" if value != value else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return "" if value is None else tidy(str(value))


def tidy(text: str) -> str:
    """Composed accents, single spaces and nothing invisible."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else " " for char in text.translate(_INVISIBLE))
    return " ".join(unicodedata.normalize("NFC", text).split())


def column_letter(index: int) -> str:
    leading, last = divmod(index, 26)
    return (column_letter(leading - 1) if leading else "") + chr(ord("A") + last)


def check_size(height: int, width: int) -> None:
    if width > MAX_COLUMNS or height * width > MAX_CELLS:
        raise Refusal(
            f"it spans {height:,} rows and {width:,} columns, past the limit of "
            f"{MAX_CELLS:,} cells or {MAX_COLUMNS:,} columns",
            f"Delete stray cells far from the table. {SPLIT_IT}",
        )


def check_sparseness(height: int, width: int, filled: int) -> None:
    """Calamine fills the whole rectangle, so one stray cell far away would exhaust memory."""
    check_size(height, width)
    if height * width > max(MAX_EMPTY_CELLS, 20 * filled):
        raise Refusal(
            f"it spans {height:,} rows and {width:,} columns that are nearly all empty, past the "
            f"limit of {MAX_EMPTY_CELLS:,} such cells",
            "Press Ctrl+End in the sheet to find the stray cell, delete it, and save.",
        )


def check_bytes(size: int, limit: int, verb: str) -> None:
    if size > limit:
        problem = f"it {verb} {size // MEGABYTE:,} MB, past the limit of {limit // MEGABYTE:,} MB"
        raise Refusal(problem, SPLIT_IT)


def damaged() -> Refusal:
    return Refusal("the file is damaged or incomplete", "Export or download it again.")
