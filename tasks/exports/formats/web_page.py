"""Reads the HTML tables that web portals save under an .xls name."""

from html.parser import HTMLParser

from classlens.tasks.exports.formats.sheet import (
    MAX_COLUMNS,
    Sheet,
    check_size,
    columns_of,
    damaged,
)

_CELL_TAGS = ("td", "th")
_LINE_TAGS = ("p", "div", "br", "caption", "h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN_TAGS = ("style", "script", "title", "xml")


def read_web_page(text: str) -> Sheet:
    """All tables one below another, with the text between them as title rows."""
    page = _Page()
    page.feed(text)
    page.close()
    if page.open_tables:
        raise damaged()
    return Sheet("", columns_of(page.rows))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self.open_tables = 0
        #: Where in the last row text goes now; None between cells and lines.
        self._cell: int | None = None
        self._in_row = False
        self._is_unseen = False
        #: For each column, the last row that a cell from above reaches down to.
        self._covered_until: dict[int, int] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN_TAGS:
            self._is_unseen = True
        elif tag == "table":
            self.open_tables += 1
        elif tag == "tr":
            self._start_row()
        elif tag in _CELL_TAGS:
            spans = dict(attrs)
            self._start_cell(_span(spans.get("colspan")), _span(spans.get("rowspan")))
        elif tag in _LINE_TAGS:
            self._break_line()

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN_TAGS:
            self._is_unseen = False
        elif tag in ("tr", "table"):
            self._in_row, self._cell = False, None
            if tag == "table":
                self.open_tables = max(self.open_tables - 1, 0)
                self._covered_until.clear()
        elif tag in _CELL_TAGS:
            self._cell = None

    def handle_data(self, data: str) -> None:
        if self._is_unseen:
            return
        if self._cell is None and not self._in_row and data.strip():
            self.rows.append([""])
            self._cell = 0
        if self._cell is not None:
            self.rows[-1][self._cell] += data

    def _break_line(self) -> None:
        if self._in_row:
            self.handle_data(" ")
        else:
            self._cell = None

    def _start_row(self) -> None:
        self.rows.append([])
        self._in_row, self._cell = True, None

    def _start_cell(self, width: int, height: int) -> None:
        if not self._in_row:
            self._start_row()
        row = self.rows[-1]
        while self._covered_until.get(len(row), 0) >= len(self.rows):
            row.append("")
        self._cell = len(row)
        check_size(len(self.rows), len(row) + width)
        row += [""] * width
        if height > 1:
            last_row = len(self.rows) + height - 1
            self._covered_until |= dict.fromkeys(range(self._cell, len(row)), last_row)


def _span(attribute: str | None) -> int:
    digits = (attribute or "").strip()[:6]
    return min(max(int(digits), 1), MAX_COLUMNS) if digits.isdecimal() else 1
