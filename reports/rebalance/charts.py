"""The curve of balance against moves, and the classes before and after."""

from classlens.reports.charts.curves import Curve, curves_chart
from classlens.reports.charts.drawing import (
    HALF,
    PANEL,
    Axis,
    Dot,
    Drawing,
    Label,
    Line,
    rule_across,
    rule_up,
)
from classlens.reports.charts.palette import ACCENT, FAINT, INK, NEUTRAL
from classlens.reports.language import Words
from classlens.reports.rebalance.findings import gap_text
from classlens.reports.rebalance.proposal import Choices, SubjectChange
from classlens.reports.view import decimals, weak_to_strong


def choices_chart(choices: Choices, words: Words) -> Drawing:
    title = words.say("Widest gap between two classes’ averages, in marks")
    drawing = Drawing(title, title, HALF, 250)
    across = Axis(0, max(choices.rows[-1].moves, 6), 44, HALF - 16)
    up = Axis(0, max(choice.gap for choice in choices.rows) or 1, 206, 12)
    rule_up(drawing, up, across.start, across.end, words)
    rule_across(drawing, across, up.end, up.start, words)
    drawing.labels.append(Label(across.at(across.last / 2), 240, words.say("Students moved")))
    points = [(across.at(choice.moves), up.at(choice.gap)) for choice in choices.rows]
    drawing.lines.append(Line(points, NEUTRAL, 2))
    for choice, (x, y) in zip(choices.rows, points, strict=True):
        tip = f"{words.students(choice.moves)}: {gap_text(choice.gap, choices, words)}"
        if choice == choices.chosen:
            drawing.dots.append(Dot(x, y, 6, ACCENT, tip))
            text, height = words.say("This proposal"), max(y - 14, up.end + 8)
            # The curve falls, so above and to the right is clear of it.
            if x < 0.75 * HALF:
                drawing.labels.append(Label(x + 10, height, text, "start", ACCENT, bold=True))
            else:
                drawing.labels.append(Label(x + 6, height, text, "end", ACCENT, bold=True))
        else:
            drawing.dots.append(Dot(x, y, 6 if choice == choices.enough else 3, NEUTRAL, tip))
    return drawing


def averages_chart(change: SubjectChange, words: Words) -> Drawing:
    """A line for each class, from its average today to its proposed one."""
    subject = change.subject
    before = {name: marks.mean for name, marks in change.before.items()}
    after = {name: marks.mean for name, marks in change.after.items()}
    description = words.say("The average of each class in {subject}", subject=subject.name)
    drawing = Drawing(subject.name, description, PANEL, 180)
    # At least an SD either side, so that a gap which is small beside the students' looks small.
    marks = [subject.figures.mean + side * subject.figures.sd for side in (-1, 1)]
    marks += [*before.values(), *after.values()]
    up = Axis(*weak_to_strong(subject, min(marks), max(marks)), 150, 10)
    rule_up(drawing, up, 36, PANEL - 20, words)
    left, right = 76, PANEL - 60
    for name in before:
        if name in after:
            drawing.lines.append(
                Line([(left, up.at(before[name])), (right, up.at(after[name]))], FAINT)
            )
    for x, means, text, colour in [
        (left, before, words.say("Today"), NEUTRAL),
        (right, after, words.say("Proposed"), ACCENT),
    ]:
        drawing.labels.append(Label(x, 168, text, colour=INK, bold=True))
        for name, mean in means.items():
            tip = f"{name}: {words.number(mean, decimals(subject))}"
            drawing.dots.append(Dot(x, up.at(mean), 4, colour, tip))
    return drawing


def spread_charts(change: SubjectChange, words: Words) -> list[Drawing]:
    """Every class's curve today, and as proposed, drawn to one height."""
    subject, name = change.subject, change.subject.name
    # Sorted, so that the page's source does not pair a named class's two curves.
    today = sorted(marks.curve for marks in change.before.values())
    proposed = sorted(marks.curve for marks in change.after.values())
    peak = max(map(max, today + proposed))
    ends = weak_to_strong(subject, *subject.axis)
    return [
        curves_chart(
            title, [Curve(curve, colour, thin=True) for curve in curves], ends, words, peak=peak
        )
        for title, curves, colour in [
            (words.say("{subject}: marks in each class today", subject=name), today, NEUTRAL),
            (words.say("{subject}: marks in each proposed class", subject=name), proposed, ACCENT),
        ]
    ]
