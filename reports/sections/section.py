"""The shape that every section has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from classlens.reports.charts.drawing import Drawing
from classlens.reports.tables import Table


class Key(NamedTuple):
    """An entry of a legend: a group's letter, or else a sample of a line."""

    text: str
    colour: str = ""
    width: float = 2
    dash: str = ""
    letter: str = ""


class CardLine(NamedTuple):
    subject: str
    mean: str
    #: The class's curve as an SVG path, and the view box around it.
    path: str
    frame: str
    #: Index in `Deck.backdrops`.
    backdrop: int


class Card(NamedTuple):
    name: str
    letter: str
    size: str
    subjects: Sequence[CardLine]
    highlight: str
    note: str


class Deck(NamedTuple):
    #: Cards under a title, which shows only when they are folded.
    piles: Sequence[tuple[str, Sequence[Card]]]
    #: The whole cohort's curve in each subject, as SVG paths.
    backdrops: Sequence[str]
    folded: bool


@dataclass(frozen=True)
class Section:
    """Its parts are shown in this order."""

    id: str
    title: str
    lead: str = ""
    text: Sequence[str] = ()
    drawings: Sequence[Drawing] = ()
    legend: Sequence[Key] = ()
    deck: Deck | None = None
    tables: Sequence[Table] = ()
    folded: Sequence["Section"] = ()
    help: Sequence[str] = ()
