"""A figure with a range round it, as the rows of a chart or as the cells of a table."""

from collections.abc import Sequence
from typing import NamedTuple

from classlens.reports.charts.drawing import (
    HALF,
    Axis,
    Dot,
    Drawing,
    Label,
    Line,
    rule_across,
    shorten,
    text_width,
)
from classlens.reports.charts.palette import ACCENT, INK, MUTED, NEUTRAL
from classlens.reports.language import Words
from classlens.reports.saved.questions import Gap, Marking
from classlens.reports.tables import Cell, Number

#: A page draws this many charts for one question and year group; the tables hold the rest.
MOST_CHARTS = 4
_ROW, _LONGEST_NAME = 18, 130


class RangeRow(NamedTuple):
    name: str
    middle: float
    ends: tuple[float, float]
    stands_out: bool = False


def ranges_chart(
    title: str,
    rows: Sequence[RangeRow],
    ends: tuple[float, float] | None,
    words: Words,
    width: float = HALF,
) -> Drawing:
    """`ends` are the axis's. Without them the figures are differences, and zero is drawn."""
    bottom = _ROW * len(rows) + 6
    drawing = Drawing(title, title, width, bottom + 24)
    names = [shorten(row.name, _LONGEST_NAME) for row in rows]
    left = 1.15 * max(map(text_width, names)) + 4  # a name that stands out is bold
    reach = 1.1 * max(abs(end) for row in rows for end in row.ends) or 1
    axis = Axis(*(ends or (-reach, reach)), left + 10, width - 14)
    rule_across(drawing, axis, 0, bottom, words)
    if ends is None:
        drawing.lines.append(Line([(axis.at(0), 0), (axis.at(0), bottom)], MUTED))
    for place, (row, name) in enumerate(zip(rows, names, strict=True)):
        y, colour = _ROW * place + 12, ACCENT if row.stands_out else NEUTRAL
        drawing.labels.append(Label(left, y, name, "end", INK, bold=row.stands_out))
        drawing.lines.append(Line([(axis.at(end), y) for end in row.ends], colour, 2))
        drawing.dots.append(Dot(axis.at(row.middle), y, 4, colour, row.name))
    return drawing


def interval_headings(words: Words) -> list[str]:
    return [words.say("Could be as low as"), words.say("Could be as high as")]


def estimate_cells(measured: Gap | Marking, digits: int) -> list[Cell]:
    """The estimate, and the two ends of its interval."""
    return [Number(mark, digits, "signed") for mark in (measured.estimate, *measured.interval)]
