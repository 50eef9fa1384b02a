"""How alike the classes are: as a map, and as a heat map of every pair."""

import cmath
import itertools
from bisect import bisect
from collections.abc import Iterator, Sequence
from statistics import fmean

from classlens.reports.charts.drawing import (
    HALF,
    LINE_HEIGHT,
    Box,
    Dot,
    Drawing,
    Label,
    Line,
    shorten,
    text_width,
)
from classlens.reports.charts.palette import FAINT, INK, WASH, WHITE, shades
from classlens.reports.results import ClassResult, Likeness
from classlens.reports.tables import Link
from classlens.reports.view import CohortView

#: How far a pair's width exceeds its chance level, where each darker shade starts.
WIDTH_STEPS = (0.1, 0.22, 0.38)
#: With more classes than this, a square of the heat map averages its neighbours.
MOST_SQUARES = 48
_MOST_NAMED = 26
_MAP_HEIGHT, _MAP_MARGIN = 340, 36
#: A map is drawn smaller until the widest pair has this width, so that noise fills no page.
_FULL_MAP_WIDTH = 0.45
#: The ways from a dot to its name, the best first.
_STRAIGHT = ((1, 0), (-1, 0), (0, -1), (0, 1))
_SLANTING = ((0.8, -0.8), (-0.8, 0.8), (0.8, 0.8), (-0.8, -0.8))


def pair_index(first: int, second: int, count: int) -> int:
    """Where a pair of different classes is in the lists of `Likeness`."""
    low, high = (first, second) if first < second else (second, first)
    return low * (2 * count - low - 3) // 2 + high - 1


def map_chart(cohort: CohortView, likeness: Likeness) -> Drawing:
    words, classes = cohort.words, cohort.now.classes
    description = words.say("A map on which alike classes lie close together")
    drawing = Drawing(words.say("Map of the classes"), description, HALF, _MAP_HEIGHT)
    drawing.boxes.append(Box(0, 0, HALF, _MAP_HEIGHT, WASH, radius=10))
    xs, ys = zip(*(result.position for result in classes), strict=True)
    scale = min(1, max(likeness.widths) / _FULL_MAP_WIDTH) / max(
        (max(xs) - min(xs)) / (HALF - 2 * _MAP_MARGIN),
        (max(ys) - min(ys)) / (_MAP_HEIGHT - 2 * _MAP_MARGIN),
        1e-12,
    )
    named = len(classes) <= _MOST_NAMED
    radius = 8 if named and cohort.groups else 5 if named else 3.5
    for result, x, y in zip(classes, xs, ys, strict=True):
        x = HALF / 2 + (x - (max(xs) + min(xs)) / 2) * scale
        y = _MAP_HEIGHT / 2 - (y - (max(ys) + min(ys)) / 2) * scale
        dot = Dot(x, y, radius, cohort.colour(cohort.letter(result)), cohort.label(result))
        drawing.dots.append(_clear_of(dot, drawing.dots) if named else dot)
    _mark_groups(drawing, [cohort.letter(result) for result in classes], named)
    if named:
        _name_dots(drawing, [_short_link(cohort, result, 90) for result in classes])
    return drawing


def _short_link(cohort: CohortView, result: ClassResult, width: float) -> Link:
    return Link(shorten(cohort.label(result), width), cohort.link(result).target)


def _mark_groups(drawing: Drawing, letters: Sequence[str], on_each_dot: bool) -> None:
    dots = list(zip(letters, drawing.dots, strict=True))
    if not on_each_dot:
        centres = []
        for letter in filter(None, dict.fromkeys(letters)):
            own = [dot for other, dot in dots if other == letter]
            x, y = fmean(dot.x for dot in own), fmean(dot.y for dot in own)
            centres.append((letter, Dot(x, y, 11, own[0].colour)))
        dots = centres
        drawing.dots.extend(dot for _, dot in centres)
    for letter, dot in dots:
        if letter:
            drawing.labels.append(Label(dot.x, dot.y, letter, colour=WHITE, bold=True))


def _clear_of(dot: Dot, others: Sequence[Dot]) -> Dot:
    """The dot moved along a tight spiral, just far enough to cover no other."""
    spiral = (
        complex(dot.x, dot.y) + cmath.rect(2 * step**0.5, 2.4 * step) for step in itertools.count()
    )
    place = next(
        place
        for place in spiral
        if all(abs(place - complex(other.x, other.y)) >= 2 * dot.radius for other in others)
    )
    return dot._replace(x=place.real, y=place.imag)


def _name_dots(drawing: Drawing, names: Sequence[Link]) -> None:
    """Each name goes in the nearest free place, with a line to its dot if that is some way off."""
    taken = [(dot.x, dot.y, 2 * dot.radius, 2 * dot.radius) for dot in drawing.dots]
    for dot, (text, target) in zip(drawing.dots, names, strict=True):
        width = text_width(text)
        for distance, x, y in _places_around(dot, width):
            inside = width / 2 < x < drawing.width - width / 2 and 8 < y < drawing.height - 8
            if inside and not any(
                2 * abs(x - other_x) < width + wide and 2 * abs(y - other_y) < LINE_HEIGHT + high
                for other_x, other_y, wide, high in taken
            ):
                taken.append((x, y, width, LINE_HEIGHT))
                drawing.labels.append(Label(x, y, text, colour=INK, target=target))
                if distance > 2:
                    edge = (
                        min(max(dot.x, x - width / 2), x + width / 2),
                        min(max(dot.y, y - LINE_HEIGHT / 2), y + LINE_HEIGHT / 2),
                    )
                    drawing.lines.append(Line([(dot.x, dot.y), edge], FAINT))
                break


def _places_around(dot: Dot, width: float) -> Iterator[tuple[int, float, float]]:
    for distance in (2, 12, 24, 40, 60, 85):
        reach = dot.radius + distance
        for right, down in _STRAIGHT + _SLANTING:
            x, y = dot.x + right * (reach + width / 2), dot.y + down * (reach + LINE_HEIGHT / 2)
            yield distance, x, y


def heat_chart(cohort: CohortView, likeness: Likeness) -> Drawing:
    words, count = cohort.words, len(likeness.order)
    ordered = [cohort.now.classes[index] for index in likeness.order]
    names = [_short_link(cohort, result, 80) for result in ordered] if count <= _MOST_NAMED else []
    margin = max((text_width(name.text) + 10 for name in names), default=0) + 4
    edge = margin + (16 if cohort.groups else 0)
    side = min(_MAP_HEIGHT + (40 if count > 20 else 0) - edge, count * 44)
    description = words.say("A square for each pair of classes, darker where they differ more")
    drawing = Drawing(words.say("Every pair of classes"), description, HALF, edge + side)

    rows = _shade_levels(likeness)
    cell, colours = side / len(rows), shades(len(WIDTH_STEPS) + 1)
    gap = 1 if names else 0
    for row, levels in enumerate(rows):
        for column, level in enumerate(levels):
            if level is not None:
                x, y = edge + column * cell, edge + row * cell
                drawing.boxes.append(Box(x, y, cell - gap + 0.2, cell - gap + 0.2, colours[level]))
    for place, (name, target) in enumerate(names):
        middle = edge + (place + 0.5) * cell
        drawing.labels.append(Label(margin - 4, middle, name, "end", INK, target=target))
        drawing.labels.append(
            Label(middle, margin - 4, name, "start", INK, upright=True, target=target)
        )
    if cohort.groups:
        letters = [result.group for result in ordered]
        _group_strips(drawing, cohort, letters, margin, edge, side / count)
    return drawing


def _group_strips(
    drawing: Drawing,
    cohort: CohortView,
    letters: Sequence[str],
    margin: float,
    start: float,
    row: float,
) -> None:
    for letter, run in itertools.groupby(letters):
        length, colour = len(list(run)) * row, cohort.colour(letter)
        drawing.boxes.append(Box(margin, start, 14, max(length - 1, 0.5), colour))
        drawing.boxes.append(Box(start, margin, max(length - 1, 0.5), 14, colour))
        if length >= 12:
            for x, y in [(margin + 7, start + length / 2), (start + length / 2, margin + 7)]:
                drawing.labels.append(Label(x, y, letter, colour=WHITE, bold=True))
        start += length


def _shade_levels(likeness: Likeness) -> list[list[int | None]]:
    """The shade of each square; None for a class against itself."""
    count = len(likeness.order)
    squares = min(count, MOST_SQUARES)
    blocks = [
        likeness.order[place * count // squares : (place + 1) * count // squares]
        for place in range(squares)
    ]

    def level(rows: Sequence[int], columns: Sequence[int]) -> int | None:
        pairs = [pair_index(one, other, count) for one in rows for other in columns if one != other]
        if not pairs:
            return None
        excess = sum(likeness.widths[pair] - likeness.chance[pair] for pair in pairs)
        return bisect(WIDTH_STEPS, excess / len(pairs))

    return [[level(rows, columns) for columns in blocks] for rows in blocks]
