"""The share of students in each grade band, as one bar for each group."""

from classlens.reports.charts.drawing import PANEL, Box, Drawing, Label, add_badge, text_width
from classlens.reports.charts.palette import INK, WHITE, shades
from classlens.reports.privacy import withheld
from classlens.reports.results import Subject
from classlens.reports.view import CohortView, band_names

_ROW, _BAR, _KEY_ROW = 26, 20, 16


def bands_chart(cohort: CohortView, subject: Subject) -> Drawing:
    """Students whose band is withheld leave the end of a bar empty, and its shares unwritten."""
    words, names = cohort.words, band_names(subject, cohort.words)
    bars = {
        one.letter: one.figures[subject.name]
        for one in cohort.groups
        if subject.name in one.figures
    }
    key_top, left, colours = len(bars) * _ROW + 6, 26, shades(len(names))
    description = words.say(
        "The share of students at each grade in {subject}", subject=subject.name
    )
    drawing = Drawing(subject.name, description, PANEL, key_top + len(names) * _KEY_ROW)

    for row, (letter, figures) in enumerate(bars.items()):
        x, y = float(left), row * _ROW + _ROW / 2
        add_badge(drawing, 10, y, letter, cohort.colour(letter))
        for band, count in enumerate(figures.bands):
            share = count / figures.marks
            width, text = share * (PANEL - left), words.percent(share)
            if count:
                drawing.boxes.append(Box(x, y - _BAR / 2, max(width - 1, 1), _BAR, colours[band]))
            if width >= text_width(text) + 6 and not withheld(figures):
                ink = WHITE if band > (len(names) - 1) / 2 else INK
                drawing.labels.append(Label(x + width / 2, y, text, colour=ink))
            x += width

    for band, name in enumerate(names):
        y = key_top + (band + 0.5) * _KEY_ROW
        drawing.boxes.append(Box(left, y - 5, 10, 10, colours[band]))
        drawing.labels.append(Label(left + 14, y, name, "start"))
    return drawing
