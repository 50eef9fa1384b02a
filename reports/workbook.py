"""Tables as an Excel workbook, in which numbers are numbers and text is never a formula."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache
from io import BytesIO

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from classlens.reports.language import Words
from classlens.reports.tables import Cell, Number, Table, cell_text

_HEADER = {"bold": True, "bg_color": "#e8eef5", "text_wrap": True, "valign": "top"}
_WIDEST_COLUMN = 90
_NUMBER_WIDTH = 6
_ROWS_MEASURED = 60


def write_workbook(tables: Iterable[Table], words: Words) -> bytes:
    """One sheet for each table that has rows, named by its title."""
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        # A fixed date, so that equal tables give equal bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        heading, wrapped = book.add_format(_HEADER), book.add_format({"text_wrap": True})

        @cache
        def number_format(digits: int, style: str) -> Format:
            return book.add_format({"num_format": _pattern(digits, style)})

        for table in tables:
            if table.rows:
                sheet = book.add_worksheet(table.title)
                _lay_out(sheet, table, words, heading, wrapped)
                _fill(sheet, table, words, number_format)
    # A workbook refers to itself, so its cells would wait for the garbage collector.
    for sheet in book.worksheets():
        sheet.table.clear()
    return file.getvalue()


def _pattern(digits: int, style: str) -> str:
    plain = f"{0:.{digits}f}"
    return {"plain": plain, "signed": f"+{plain};-{plain};{plain}", "percent": "0%"}[style]


def _lay_out(
    sheet: Worksheet, table: Table, words: Words, heading: Format, wrapped: Format
) -> None:
    for column, name in enumerate(table.header):
        cells: list[Cell] = [row[column] for row in table.rows[:_ROWS_MEASURED]]
        texts = [cell_text(cell, words) for cell in cells if not isinstance(cell, (Number, int))]
        longest = max([min(len(name), 18) + 2, _NUMBER_WIDTH, *map(len, texts)])
        style = wrapped if longest > _WIDEST_COLUMN else None
        sheet.set_column(column, column, min(longest, _WIDEST_COLUMN) + 2, style)
        _write_text(sheet, 0, column, name, heading)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table.rows), len(table.header) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


def _fill(
    sheet: Worksheet, table: Table, words: Words, number_format: Callable[[int, str], Format]
) -> None:
    for line, row in enumerate(table.rows, start=1):
        for column, cell in enumerate(row):
            if isinstance(cell, Number):
                value, digits, style = cell
                sheet.write_number(line, column, value, number_format(digits, style))
            elif isinstance(cell, int):
                sheet.write_number(line, column, cell)
            elif cell:
                text = cell if isinstance(cell, str) else cell_text(cell, words)
                _write_text(sheet, line, column, text)


def _write_text(sheet: Worksheet, line: int, column: int, text: str, *style: Format) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it into the file unescaped.
        sheet.write_rich_string(line, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(line, column, text, *style)
