"""The shape that every section has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from classlens.reports.answers import BulletPoint
from classlens.reports.charts.drawing import Drawing
from classlens.reports.tables import Badge, Link, Table


class LegendEntry(NamedTuple):
    """An entry of a legend: a group's letter, or else a sample of a line, in its colour."""

    text: str
    colour: str = ""
    width: float = 2
    dash: str = ""
    letter: str = ""


class CardCell(NamedTuple):
    mean: str
    #: The students in each grade band, weakest first.
    counts: str


class CardLine(NamedTuple):
    subject: str
    #: One for each of the card's terms.
    cells: Sequence[CardCell]
    #: The class's curve as an SVG path, and the view box around it.
    path: str
    frame: str
    #: The id of the whole cohort's curve.
    backdrop: str


class Card(NamedTuple):
    id: str
    name: Badge
    size: str
    terms: Sequence[str]
    #: Its group in each term, with its name then if that was another. Empty if there is neither.
    groups: Sequence[Badge]
    subjects: Sequence[CardLine]
    highlight: str
    note: str
    #: To the table that it is in.
    back: Link


class Deck(NamedTuple):
    cards: Sequence[Card]
    #: The whole cohort's curve in each subject, as an SVG path by its id.
    backdrops: Mapping[str, str]


@dataclass(frozen=True)
class Section:
    """Its parts are shown in this order."""

    id: str
    title: str
    lead: str = ""
    text: Sequence[str] = ()
    points: Sequence[BulletPoint] = ()
    drawings: Sequence[Drawing] = ()
    legend: Sequence[LegendEntry] = ()
    deck: Deck | None = None
    tables: Sequence[Table] = ()
    folded: Sequence["Section"] = ()
    help: Sequence[str] = ()
    #: The names in its sentences, legend and tables that a page turns into links.
    links: Sequence[Link] = ()
    #: False for what would fill pages of paper with little.
    printed: bool = True
