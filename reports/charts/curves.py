"""How marks are spread: one smooth curve for each group or class."""

from collections.abc import Sequence
from typing import NamedTuple

from classlens.reports.charts.drawing import (
    PANEL,
    Axis,
    Drawing,
    Label,
    Line,
    add_badge,
    rule_across,
    spread_out,
)
from classlens.reports.charts.palette import ACCENT, INK, MUTED, NEUTRAL, key_dash
from classlens.reports.language import Words
from classlens.reports.results import ClassResult, Subject
from classlens.reports.view import CohortView, weak_to_strong

_HEIGHT, _TOP, _BOTTOM, _MARGIN = 170, 26, 146, 14


class Curve(NamedTuple):
    #: Heights at evenly spaced marks, from the lowest number on the axis to the highest.
    heights: Sequence[float]
    colour: str = NEUTRAL
    #: Written above the peak.
    letter: str = ""
    dash: str = ""
    #: A thin line with no fill, for one class among many.
    thin: bool = False


def occupied(heights: Sequence[float]) -> range:
    """The stretch of a curve worth drawing: all of it, unless over half of it is flat."""
    flat = max(heights) / 100
    raised = [place for place, height in enumerate(heights) if height > flat]
    if not raised or raised[-1] - raised[0] > len(heights) / 2:
        return range(len(heights))
    margin = len(heights) // 10
    return range(max(raised[0] - margin, 0), min(raised[-1] + margin + 1, len(heights)))


def spread_chart(
    cohort: CohortView,
    subject: Subject,
    marked: ClassResult | None = None,
    *,
    pass_mark: bool = False,
) -> Drawing:
    """A curve for each group, or the `marked` class's over that of all the classes."""
    curves = [
        Curve(figures.curve, cohort.colour(group.letter), group.letter, key_dash(group.key))
        for group in cohort.groups
        if (figures := group.figures.get(subject.name))
    ]
    if marked or pass_mark or not curves:
        curves = [Curve(subject.figures.curve, INK)]
    if marked:
        curves.append(Curve(marked.figures[subject.name].curve, ACCENT))
    shown = occupied(subject.figures.curve)
    marks = Axis(0, len(subject.figures.curve) - 1, *subject.axis)
    ends = weak_to_strong(subject, marks.at(shown[0]), marks.at(shown[-1]))
    curves = [curve._replace(heights=curve.heights[shown.start : shown.stop]) for curve in curves]
    drawing = curves_chart(subject.name, curves, ends, cohort.words)
    if pass_mark and subject.pass_mark is not None and min(ends) < subject.pass_mark < max(ends):
        x = Axis(*ends, _MARGIN, PANEL - _MARGIN).at(subject.pass_mark)
        drawing.lines.append(Line([(x, _TOP - 8), (x, _BOTTOM)], MUTED, dash="4 3"))
        drawing.labels.append(Label(min(max(x, 40), PANEL - 40), 10, cohort.words.say("Pass mark")))
    return drawing


def curves_chart(
    title: str,
    curves: Sequence[Curve],
    marks: tuple[float, float],
    words: Words,
    *,
    peak: float | None = None,
) -> Drawing:
    """`marks` are the left and right ends of the axis. Charts given one `peak` share a height."""
    description = words.say("How the marks are spread: {title}", title=title)
    drawing = Drawing(title, description, PANEL, _HEIGHT)
    across = Axis(*marks, _MARGIN, PANEL - _MARGIN)
    rise = (_BOTTOM - _TOP) / (peak or max(max(curve.heights) for curve in curves) or 1)
    rule_across(drawing, across, _TOP, _BOTTOM, words)

    left, right = across.at(min(marks)), across.at(max(marks))
    peaks = []
    for curve in curves:
        step = (right - left) / (len(curve.heights) - 1)
        heights = enumerate(_evened(curve.heights))
        points = [(left + place * step, _BOTTOM - rise * height) for place, height in heights]
        area = [(left, _BOTTOM), *points, (right, _BOTTOM)]
        if curve.thin:
            drawing.lines.append(Line(points, curve.colour, 0.8, curve.dash))
        else:
            drawing.lines.append(Line(area, curve.colour, 2, curve.dash, fill=0.1))
        if curve.letter:
            peaks.append((curve, min(points, key=lambda point: point[1])))

    places = spread_out([x for _, (x, _) in peaks], 20, _MARGIN, PANEL - _MARGIN)
    for x, (curve, (_, y)) in zip(places, peaks, strict=True):
        add_badge(drawing, x, y - 13, curve.letter, curve.colour)
    return drawing


def _evened(heights: Sequence[float]) -> list[float]:
    """Saved heights are whole numbers, whose rounding would show as a tremor in the line."""
    inner = zip(heights, heights[1:], heights[2:], strict=False)
    return [heights[0], *((one + 2 * two + three) / 4 for one, two, three in inner), heights[-1]]
