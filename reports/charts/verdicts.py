"""How many of a district's comparisons came out each way."""

from collections import Counter

from classlens.reports.charts.drawing import PANEL, Axis, Box, Drawing, Label
from classlens.reports.charts.palette import INK, NEUTRAL
from classlens.reports.findings.summary import verdict_names
from classlens.reports.language import Words
from classlens.reports.view import CohortView

_ROW = 40


def verdicts_chart(cohorts: list[CohortView], words: Words) -> Drawing:
    found = Counter(cohort.now.verdict for cohort in cohorts)
    counts = {name: found[verdict] for verdict, name in verdict_names(words).items()}
    description = ", ".join(f"{name}: {words.number(count)}" for name, count in counts.items())
    title = words.say("What the comparisons found")
    drawing = Drawing(title, description, PANEL, len(counts) * _ROW)
    axis = Axis(0, max(*counts.values(), 1), 1, PANEL - 40)
    for row, (name, count) in enumerate(counts.items()):
        top, end = row * _ROW, axis.at(count)
        drawing.labels.append(Label(0, top + 8, name, "start"))
        drawing.boxes.append(Box(0, top + 18, end, 14, NEUTRAL, radius=2))
        drawing.labels.append(Label(end + 6, top + 25, words.number(count), "start", INK, True))
    return drawing
