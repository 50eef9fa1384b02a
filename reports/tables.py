"""A table that can be shown both in a page and in a workbook."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from classlens.reports.charts.palette import NEUTRAL
from classlens.reports.language import Words


class Number(NamedTuple):
    """Rounded for the eye; a workbook keeps the whole value."""

    value: float
    digits: int = 0
    style: Literal["plain", "signed", "percent"] = "plain"


class Badge(NamedTuple):
    """A group's letter on its colour, and the text beside it."""

    letter: str
    text: str = ""
    colour: str = NEUTRAL


class Link(NamedTuple):
    text: str
    target: str


class Average(NamedTuple):
    """A class's average in one subject, with its progress. Only pages draw it."""

    mark: str
    #: With its sign; empty when there is nothing to compare with.
    progress: str = ""
    #: From -3 to 3: how unusual the progress is, and which way.
    shade: int = 0
    #: Whether a finding is about it.
    found: bool = False
    #: Its class and that class's group, where the row does not say.
    owner: Link | None = None
    group: Badge = Badge("")


class Averages(NamedTuple):
    """Several classes side by side in one cell."""

    classes: Sequence[Average]


class Bound(NamedTuple):
    """A figure that is only known as a limit, such as "≥ 83%". It lines up with the numbers."""

    text: str


Cell = str | int | Number | Bound | Badge | Link | Average | Averages | None


@dataclass(frozen=True)
class Table:
    """The first cell of a row names the row."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    #: Shown only when the reader asks.
    folded: bool = False
    #: Indices of the rows that sum up others.
    totals: frozenset[int] = frozenset()
    #: What a page writes across the table, above the row of each index.
    dividers: Mapping[int, Badge] = field(default_factory=dict)
    #: What a page writes above the header: each title, with the number of columns under it.
    spans: Sequence[tuple[str, int]] = ()
    #: The ids that a page gives to rows, by index, so that links can lead to them.
    anchors: Mapping[int, str] = field(default_factory=dict)

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        return [
            any(isinstance(row[column], int | Number | Bound | Average) for row in self.rows)
            for column in range(len(self.header))
        ]

    def without_empty_columns(self) -> "Table":
        kept = [
            column
            for column in range(len(self.header))
            if any(row[column] is not None for row in self.rows)
        ]
        if len(kept) == len(self.header):
            return self
        rows = [[row[column] for column in kept] for row in self.rows]
        return replace(self, header=[self.header[column] for column in kept], rows=rows)


def percent(share: float) -> Number:
    return Number(share, style="percent")


def cell_text(cell: Cell, words: Words) -> str:
    match cell:
        case str():
            return cell
        case int():
            return words.number(cell)
        case Number(value, _, "percent"):
            return words.percent(value)
        case Number(value, digits, style):
            return words.number(value, digits, signed=style == "signed")
        case Badge() | Link() | Bound():
            return cell.text
        case _:
            return "–"


def stack(title: str, parts: Iterable[tuple[Mapping[str, Cell], Table]]) -> Table:
    """Put tables under each other, matching columns by name. Each part's labels lead its rows."""
    columns: dict[tuple[str, int], int] = {}
    placed = []
    for labels, table in parts:
        names = [*labels, *table.header]
        # A subject may be called the same as another column, so repeats are numbered.
        keys = [(name, names[:at].count(name)) for at, name in enumerate(names)]
        places = [columns.setdefault(key, len(columns)) for key in keys]
        placed.append((places, [[*labels.values(), *row] for row in table.rows]))
    rows = [row for places, own in placed for row in _in_columns(own, places, len(columns))]
    return Table(title, [name for name, _ in columns], rows)


def _in_columns(rows: list[list[Cell]], places: list[int], width: int) -> list[list[Cell]]:
    """Each row's cells at `places`, and None in the other columns."""
    if places == list(range(width)):
        return rows
    sources = {place: source for source, place in enumerate(places)}
    order = [sources.get(column) for column in range(width)]
    return [[None if source is None else row[source] for source in order] for row in rows]
