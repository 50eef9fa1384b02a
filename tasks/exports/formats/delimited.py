"""Reads CSV and its relatives, whatever their separator and line ends."""

import csv
import io
import re
from itertools import zip_longest
from statistics import mode

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from classlens.tasks.exports.cells import CodedCells
from classlens.tasks.exports.formats.sheet import Sheet, check_size, column_letter, tidy
from classlens.tasks.exports.problems import Refusal

_SEPARATORS = "\t;|,"
#: How much of the start and the end shows the file's shape. Under the csv module's field limit.
_SAMPLE = 30_000
_OPEN_QUOTE = ("a quote is opened and never closed", "Remove it, or export the file again.")
#: Quotes after a space, or the `="007"` that keeps Excel from dropping zeros.
_STILL_QUOTED = re.compile(r'[ =]+"(.*)" *')


def read_delimited(text: str, data: bytes) -> Sheet:
    """`data` is the same text in UTF-8."""
    start = text[:_SAMPLE]
    present = [separator for separator in _SEPARATORS if separator in start]
    if ":" in start.partition("\n")[0] and not set(present) & set(start.partition("\n")[0]):
        present.append(":")  # one of Moodle's choices
    samples = {separator: _split(start, separator) for separator in present or ","}
    # Decimal commas and commas in names are always fewer than the real separators.
    separator = max(samples, key=lambda candidate: sum(map(len, samples[candidate])))
    width = mode(len(row) for row in [*samples[separator], [""]] if row)
    check_size(data.count(b"\n") or data.count(b"\r"), max(map(len, samples[separator])))
    _check_last_line(text, separator)
    is_whole = len(text) <= _SAMPLE and '"' not in text
    columns = _columns(samples[separator]) if is_whole else _parse(data, separator, width)
    for index, column in enumerate(columns):
        _check_quotes(column, index, separator, width)
    return Sheet("", list(map(_tidied, columns)), is_delimited=True)


def _split(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text, newline="")
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _columns(rows: list[list[str]]) -> list[CodedCells[str]]:
    return list(map(CodedCells.of, zip_longest(*rows, fillvalue="")))


def _parse(data: bytes, separator: str, width: int) -> list[CodedCells[str]]:
    """Arrow reads the rows of the usual width, and sets aside titles, footers and the like."""
    odd_rows: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd_rows[row.number - 1] = row.text
        return "skip"

    names = list(map(str, range(width)))
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2**22),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
        ),
    )
    columns = [CodedCells.from_arrow(column) for column in table.columns]
    return _put_back(odd_rows, columns, separator) if odd_rows else columns


def _put_back(
    odd_rows: dict[int, str], columns: list[CodedCells[str]], separator: str
) -> list[CodedCells[str]]:
    for number, text in odd_rows.items():
        if len(text) > _SAMPLE or ("\n" in text and text.count('"') % 2):
            raise Refusal(*_OPEN_QUOTE, at=f"row {number + 1}")
    rows = [(_split(text, separator) or [[]])[0] for text in odd_rows.values()]
    height, width = len(columns[0]) + len(rows), max(len(columns), *map(len, rows))
    check_size(height, width)
    is_odd = np.zeros(height, dtype=np.bool_)
    is_odd[list(odd_rows)] = True
    order = np.where(is_odd, len(columns[0]) + is_odd.cumsum(), (~is_odd).cumsum()) - 1
    padding = [CodedCells.repeat("", len(columns[0]))] * (width - len(columns))
    odd = _columns([[*row, *[""] * (width - len(row))] for row in rows])
    return [
        CodedCells.join(both).take(order) for both in zip([*columns, *padding], odd, strict=True)
    ]


def _check_last_line(text: str, separator: str) -> None:
    """A download that stopped part way ends in the middle of a row."""
    if text.endswith(("\n", "\r")):
        return
    *earlier, last = _split("\n".join(text[-_SAMPLE:].splitlines()[-6:]), separator) or [[]]
    widths = set(map(len, earlier))
    if len(widths) == 1 and 1 < len(last) < widths.pop():
        raise Refusal(
            "the last row is cut short, so the file seems incomplete",
            "Export or download it again.",
        )


def _check_quotes(column: CodedCells[str], index: int, separator: str, width: int) -> None:
    """A stray quote makes one cell of all the rows up to the next quote."""
    if separator not in "".join(column.values):
        return
    for cell in column.values:
        first, *others = cell.splitlines() or [""]
        ends_a_row = others and first.count(separator) == width - 1 - index
        if ends_a_row and cell.count(separator) >= max(width - 1, 1):
            row = int(column.test(cell.__eq__).argmax()) + 1
            raise Refusal(*_OPEN_QUOTE, at=f"row {row}, column {column_letter(index)}")


def _tidied(column: CodedCells[str]) -> CodedCells[str]:
    # Most columns are clean, which one look at all their values together shows.
    together = f"|{'|'.join(column.values)}|"
    if tidy(together) == together and not re.search(r'"| \||\| ', together):
        return column
    return column.map(
        lambda cell: tidy(quoted[1] if (quoted := _STILL_QUOTED.fullmatch(cell)) else cell)
    )
