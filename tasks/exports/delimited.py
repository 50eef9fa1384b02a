"""Reads CSV and its relatives, whatever their separator and line ends."""

import csv
import io
import re

import pandas as pd

from classlens.tasks.exports.cells import Cells
from classlens.tasks.exports.findings import Refusal
from classlens.tasks.exports.sheet import Sheet, check_size, column_letter, damaged, tidy

_SEPARATORS = "\t;|,"
#: How much of the start and the end shows the file's shape. Under the csv module's field limit.
_SAMPLE = 30_000
SHIFTED_ROW = (
    "the row has more cells than the header",
    "Put quotes around any value that holds the separator, such as a decimal comma, "
    "or give the extra column a header.",
)
_OPEN_QUOTE = ("a quote is opened and never closed", "Remove it, or export the file again.")


def read_delimited(text: str) -> Sheet:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\0", "")
    samples = {separator: _split(text[:_SAMPLE], separator) for separator in _SEPARATORS}
    # Decimal commas and commas in names are always fewer than the real separators.
    separator = max(samples, key=lambda candidate: sum(map(len, samples[candidate])))
    width = max(map(len, samples[separator]), default=1)
    check_size(text.count("\n") + 1, width)
    _check_last_line(text, separator)
    # One spare column takes the first cell of a row that has been pushed to the right.
    frame = _parse(text, separator, width + 1)
    columns = [Cells.from_series(frame[index]) for index in frame]
    _check_quotes(columns, separator, width)
    return Sheet("", [column.map(_unwrapped) for column in columns], is_delimited=True)


def _split(text: str, separator: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))


def _parse(text: str, separator: str, width: int) -> pd.DataFrame:
    # The parser takes its width from the first line, which may be a short title.
    ruler = separator.join(map(str, range(width)))
    try:
        return pd.read_csv(
            io.BytesIO(f"{ruler}\n{text}".encode(errors="replace")),
            sep=separator,
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise Refusal(*SHIFTED_ROW, at=f"row {int(line[1]) - 1}") from None
        if line := re.search(r"string starting at row (\d+)", str(error)):
            raise Refusal(*_OPEN_QUOTE, at=f"row {line[1]}") from None
        raise damaged() from None


def _check_last_line(text: str, separator: str) -> None:
    """A download that stopped part way ends in the middle of a row."""
    if text.endswith("\n"):
        return
    *earlier, last = _split("\n".join(text[-_SAMPLE:].split("\n")[-6:]), separator)
    widths = set(map(len, earlier))
    if len(widths) == 1 and 1 < len(last) < widths.pop():
        raise Refusal(
            "the last row is cut short, so the file seems incomplete",
            "Export or download it again.",
        )


def _check_quotes(columns: list[Cells[str]], separator: str, width: int) -> None:
    """Two stray quotes make one cell of all the rows between them."""
    for index, column in enumerate(columns):
        for cell in (cell for cell in column.values if "\n" in cell):
            ends_a_row = cell.partition("\n")[0].count(separator) == width - 1 - index
            if ends_a_row and cell.count(separator) >= max(width - 1, 1):
                row = int(column.test(cell.__eq__).argmax()) + 1
                raise Refusal(*_OPEN_QUOTE, at=f"row {row}, column {column_letter(index)}")


def _unwrapped(cell: str) -> str:
    """Some systems write `="007"` to keep Excel from dropping the zeros."""
    return tidy(cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell)
