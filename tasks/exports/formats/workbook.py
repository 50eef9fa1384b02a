"""Reads Excel and OpenDocument workbooks."""

import io
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from classlens.tasks.exports.formats.sheet import UNCALCULATED, Sheet, check_sparseness, columns_of

#: Row and column, from 0.
Position = tuple[int, int]
_WORKBOOK, _STYLES, _OPEN_DOCUMENT = "xl/workbook.xml", "xl/styles.xml", "content.xml"
_CELL = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"'
_FAR_RIGHT_CELL = re.compile(rb'c r="([A-Z]{2,})\d+"[^>]*(?<!/)>')
_FORMULA_CELL = re.compile(
    _CELL + rb"([^>]*)><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[^>]*>)(?:<(?:\w+:)?v>([^<]*))?"
)

_HIDDEN = re.compile(rb'<(?:\w+:)?(?:row|col) [^>]*hidden="(?:1|true)"')
#: The entry of a macro's module among the sheets.
_MODULE_SHEET = re.compile(rb'<(?:\w+:)?sheet [^>]*:id=""[^>]*/>')
_PERCENT_CELL = re.compile(rb'<table:table-cell [^>]*office:value-type="percentage"[^>]*>')


class _Details(NamedTuple):
    """What calamine does not tell of a sheet."""

    uncalculated: list[Position]
    percentages: list[Position]
    has_hidden_cells: bool


def read_workbook(data: bytes, package: ZipFile | None = None) -> list[Sheet]:
    """`package` is the same file opened as a zip, if it is one."""
    members = package.namelist() if package else []
    details: dict[str, _Details] = {}
    if package and _WORKBOOK in members:
        data = _rewritten(data, package, _WORKBOOK, _MODULE_SHEET, b"")
        details = _excel_details(package)
    if package and _OPEN_DOCUMENT in members:
        _check_repeats(package.read(_OPEN_DOCUMENT))
        data = _rewritten(data, package, _OPEN_DOCUMENT, _PERCENT_CELL, _as_shown)
    is_binary = not {_WORKBOOK, _OPEN_DOCUMENT} & set(members)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = []
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        own = details.get(about.name, _Details([], [], False))
        content = book.get_sheet_by_name(about.name, load_merged_cells=False)
        if content.end and is_binary:
            # A filled cell takes a byte of the file at the least.
            check_sparseness(content.end[0] + 1, content.end[1] + 1, len(data))
        rows = [
            [cell.value if type(cell) is CellError else cell for cell in row]
            for row in content.to_python(skip_empty_area=False, preserve_errors=True)
        ]
        for row, column in own.percentages:
            if isinstance(share := rows[row][column], int | float):
                rows[row][column] = f"{100 * share:.12g}%"
        for row, column in own.uncalculated:
            with suppress(IndexError):  # past the last cell that has a value
                rows[row][column] = UNCALCULATED
        sheets.append(
            Sheet(
                about.name,
                columns_of(rows),
                is_hidden=about.visible != SheetVisibleEnum.Visible,
                has_hidden_cells=own.has_hidden_cells,
                hides_percent_signs=is_binary,
            )
        )
    return sheets


def _rewritten(
    data: bytes,
    package: ZipFile,
    member: str,
    pattern: re.Pattern[bytes],
    replacement: bytes | Callable[[re.Match[bytes]], bytes],
) -> bytes:
    """The workbook with a change to one of its parts, for what calamine refuses or drops."""
    changed, count = pattern.subn(replacement, package.read(member))
    if not count:
        return data
    copy = io.BytesIO()
    with ZipFile(copy, "w") as archive:
        for name in package.namelist():
            archive.writestr(name, changed if name == member else package.read(name))
    return copy.getvalue()


def _as_shown(cell: re.Match[bytes]) -> bytes:
    """An OpenDocument percentage as the text `63%`."""
    share = re.search(rb' office:value="([^"]+)"', cell[0])
    if not share:
        return cell[0]
    text = b' office:string-value="%.12g%%"' % (100 * float(share[1]))
    return cell[0].replace(share[0], text).replace(b'"percentage"', b'"string"')


def _excel_details(package: ZipFile) -> dict[str, _Details]:
    awaits_calculation = b"fullCalcOnLoad" in package.read(_WORKBOOK)
    percent_styles = _percent_styles(package)
    details = {}
    for name, xml in _worksheets(package):
        _check_extent(xml)
        details[name] = _Details(
            _uncalculated(xml, awaits_calculation),
            _in_styles(xml, percent_styles),
            b' hidden="' in xml and bool(_HIDDEN.search(xml)),
        )
    return details


def _worksheets(package: ZipFile) -> list[tuple[str, bytes]]:
    """Each sheet's name and XML."""
    links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    book = ElementTree.fromstring(package.read(_WORKBOOK))
    return [
        (sheet.attrib["name"], package.read(posixpath.join("xl", targets[link]).lstrip("/")))
        for sheet in book.iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link
    ]


def _check_extent(xml: bytes) -> None:
    last_cell = re.search(_CELL, xml[max(xml.rfind(b"<c ", 0, xml.rfind(b"</c>")), 0) :])
    width = max((_column_index(far) + 1 for far in set(_FAR_RIGHT_CELL.findall(xml))), default=26)
    check_sparseness(int(last_cell[2]) if last_cell else 0, width, xml.count(b"</c>"))


def _check_repeats(xml: bytes) -> None:
    """In OpenDocument, a few bytes can repeat one cell a million times."""

    def repeats(part: bytes, what: bytes) -> int:
        """Those up to the last value. Empty cells after it are never filled in."""
        last_value = part.rfind(b"office:value-type")
        end = part.find(b">", last_value) if last_value >= 0 else 0
        return sum(map(int, re.findall(rb'number-%b-repeated="(\d+)' % what, part[:end])))

    for table in xml.split(b"</table:table>"):
        rows = table.split(b"</table:table-row>")
        width = max(repeats(row, b"columns") + row.count(b"office:value-type") for row in rows)
        check_sparseness(len(rows) + repeats(table, b"rows"), width, len(table) // 20)


def _uncalculated(xml: bytes, awaits_calculation: bool) -> list[Position]:
    """Programs that write formulas store no result for them, or 0 for every one."""
    has_formulas = b"<f" in xml or b":f>" in xml
    formulas = _FORMULA_CELL.findall(xml) if has_formulas else []
    all_zero = awaits_calculation and all(result == b"0" for *_, result in formulas)
    return [
        (int(row) - 1, _column_index(letters))
        for letters, row, attributes, result in formulas
        # A formula that was calculated and gave "" is typed as text.
        if all_zero or (not result and b't="str"' not in attributes)
    ]


def _percent_styles(package: ZipFile) -> list[bytes]:
    """The styles in which a cell that holds 0.85 is typed and shown as 85%."""
    if _STYLES not in package.namelist():
        return []
    styles = ElementTree.fromstring(package.read(_STYLES))
    formats = {"9", "10"} | {
        form.get("numFmtId")
        for form in styles.iterfind("{*}numFmts/*")
        if re.search(r"[0#] ?%", form.get("formatCode", ""))
    }
    used = enumerate(styles.iterfind("{*}cellXfs/*"))
    return [b"%d" % index for index, style in used if style.get("numFmtId") in formats]


def _in_styles(xml: bytes, styles: list[bytes]) -> list[Position]:
    """The cells that have a value and one of these styles."""
    styled = _CELL + rb' s="(?:%b)"[^>/]*>(?:<f\b[^>]*>(?:[^<]*</f>)?)?<v>[-\d]' % b"|".join(styles)
    cells = re.findall(styled, xml) if styles else []
    return [(int(row) - 1, _column_index(letters)) for letters, row in cells]


def _column_index(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0) - 1
