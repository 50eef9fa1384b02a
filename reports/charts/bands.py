"""The share of students in each grade band, as one bar for each group."""

from collections.abc import Sequence

from classlens.reports.charts.drawing import PANEL, Box, Drawing, Label, add_badge, text_width
from classlens.reports.charts.palette import INK, WHITE, group_colour, shades
from classlens.reports.language import Words

_ROW, _BAR, _KEY_ROW = 26, 20, 18


def bands_chart(
    title: str, names: Sequence[str], bars: Sequence[tuple[str, Sequence[int]]], words: Words
) -> Drawing:
    """A bar is a group's letter, or an empty one for all classes, and its count in each band."""
    key_top = len(bars) * _ROW + 6
    key_rows = (len(names) + 1) // 2
    description = words.say("The share of students at each grade in {subject}", subject=title)
    drawing = Drawing(title, description, PANEL, key_top + key_rows * _KEY_ROW)
    everyone, colours = words.say("All"), shades(len(names))
    left = max(text_width(everyone) + 7, 26) if len(bars) > 1 else 0

    for row, (letter, counts) in enumerate(bars):
        x, y = left, row * _ROW + _ROW / 2
        if letter:
            add_badge(drawing, 10, y, letter, group_colour(letter))
        elif left:
            drawing.labels.append(Label(0, y, everyone, "start", INK, bold=True))
        for band, count in enumerate(counts):
            share = count / sum(counts)
            width = share * (PANEL - left)
            if count:
                drawing.boxes.append(Box(x, y - _BAR / 2, max(width - 1, 1), _BAR, colours[band]))
            if width >= text_width(text := words.percent(share)) + 6:
                ink = WHITE if band > (len(counts) - 1) / 2 else INK
                drawing.labels.append(Label(x + width / 2, y, text, colour=ink))
            x += width

    for band, name in enumerate(names):
        x = left + band % 2 * (PANEL - left) / 2
        y = key_top + (band // 2 + 0.5) * _KEY_ROW
        drawing.boxes.append(Box(x, y - 5, 10, 10, colours[band]))
        drawing.labels.append(Label(x + 14, y, name, "start"))
    return drawing
