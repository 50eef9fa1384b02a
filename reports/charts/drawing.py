"""The shapes that charts are made of, in pixels from the top left, and their shared layout."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from classlens.reports.charts.palette import FAINT, GRID, INK, MUTED, WHITE
from classlens.reports.language import Words
from classlens.reports.tables import Link

#: The width of a chart that fits a phone, and sits three abreast on a page.
PANEL = 300
#: The width of a chart that sits two abreast.
HALF = 440
#: The width of a chart that takes the whole page.
PAGE = 980
TEXT_SIZE = 12
LINE_HEIGHT = 14
#: 2025-2026, which charts write as 2025–26.
_SCHOOL_YEAR = re.compile(r"\b(\d{4})-(?:19|20)(\d\d)\b")

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    opacity: float = 1
    radius: float = 0


class Line(NamedTuple):
    points: Sequence[Point]
    colour: str
    width: float = 1
    dash: str = ""
    #: Opacity of the area that the line encloses.
    fill: float = 0


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str
    #: Shown when the pointer rests on it.
    name: str = ""


class Label(NamedTuple):
    """`y` is the middle of the text."""

    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = MUTED
    bold: bool = False
    #: Turned to read from the bottom up.
    upright: bool = False
    #: Where it leads in a page.
    target: str = ""


@dataclass(frozen=True)
class Drawing:
    """Boxes are painted first, then lines, dots and labels."""

    title: str
    #: What the chart shows, for a reader who cannot see it.
    description: str
    width: float
    height: float
    boxes: list[Box] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    #: The names in the title that a page turns into links.
    links: Sequence[Link] = ()


class Axis(NamedTuple):
    """Lays the values from `first` to `last` on the pixels from `start` to `end`."""

    first: float
    last: float
    start: float
    end: float

    def at(self, value: float) -> float:
        if self.first == self.last:
            return (self.start + self.end) / 2
        return self.start + (value - self.first) / (self.last - self.first) * (
            self.end - self.start
        )

    def ticks(self, most: int = 6) -> list[float]:
        """Round values within the axis."""
        low, high = sorted((self.first, self.last))
        if low == high:
            return [low]
        least_step = (high - low) / most
        power = 10.0 ** math.floor(math.log10(least_step))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
        return [
            count * step
            for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        ]


def rule_across(drawing: Drawing, axis: Axis, top: float, bottom: float, words: Words) -> None:
    """Draw a horizontal axis at `bottom`, with grid lines up to `top`."""
    for tick in axis.ticks():
        x = axis.at(tick)
        drawing.lines.append(Line([(x, top), (x, bottom + 3)], GRID))
        drawing.labels.append(Label(x, bottom + 13, words.short_number(tick)))
    drawing.lines.append(Line([(axis.start, bottom), (axis.end, bottom)], FAINT))


def rule_up(drawing: Drawing, axis: Axis, left: float, right: float, words: Words) -> None:
    """Draw a vertical axis at `left`, with grid lines across to `right`."""
    for tick in axis.ticks(5):
        y = axis.at(tick)
        drawing.lines.append(Line([(left, y), (right, y)], GRID))
        drawing.labels.append(Label(left - 5, y, words.short_number(tick), "end"))


def short_term(term: str) -> str:
    return _SCHOOL_YEAR.sub(r"\1–\2", term).replace("_", " ")


def label_terms(
    drawing: Drawing, terms: Sequence[str], axis: Axis, y: float, *, bold: bool = False
) -> None:
    """Name the newest term and as many others as there is room for, each on up to two lines."""
    terms = [short_term(term) for term in terms]
    step = axis.at(1) - axis.at(0)
    longest_word = max(text_width(word) for term in terms for word in term.split() or [""])
    every = math.ceil((min(longest_word, 80) + 4) / step)
    room = min(every * step - 4, 2 * axis.start + 8, 2 * (drawing.width - axis.end) + 8)
    letters = max(int(room / text_width("x")), 1)
    for place in range(len(terms) - 1, -1, -every):
        term = terms[place]
        line_length = letters if len(term) <= letters else min(letters, len(term) // 2 + 1)
        lines = textwrap.wrap(term, line_length, break_long_words=False, break_on_hyphens=False)
        for row, text in enumerate(filter(None, ["".join(lines[:1]), " ".join(lines[1:])])):
            label = Label(axis.at(place), y + row * LINE_HEIGHT, shorten(text, room))
            drawing.labels.append(label._replace(colour=INK, bold=True) if bold else label)


def text_width(text: str) -> float:
    """A generous guess, since the reader's font is not known."""
    return len(text) * TEXT_SIZE * 0.6


def shorten(text: str, width: float) -> str:
    """Cut out the middle, since similar names mostly differ at their ends."""
    room = max(int(width / text_width("x")), 3)
    if len(text) <= room:
        return text
    head = (room - 1) // 2
    return f"{text[:head]}…{text[head + 1 - room :]}"


def spread_out(places: Sequence[float], gap: float, low: float, high: float) -> list[float]:
    """Nudge labels along a line until they are `gap` apart and between `low` and `high`."""
    order = sorted(range(len(places)), key=places.__getitem__)
    moved = list(places)
    for index in order:
        moved[index] = max(moved[index], low)
        low = moved[index] + gap
    for index in reversed(order):
        moved[index] = min(moved[index], high)
        high = moved[index] - gap
    return moved


def add_badge(drawing: Drawing, x: float, y: float, letter: str, colour: str) -> None:
    drawing.dots.append(Dot(x, y, 9, colour))
    drawing.labels.append(Label(x, y, letter, colour=WHITE, bold=True))
