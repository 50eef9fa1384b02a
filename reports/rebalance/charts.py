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
from classlens.reports.rebalance.findings import Averages
from classlens.reports.rebalance.proposal import MixedClasses, Proposal
from classlens.reports.results import Subject
from classlens.reports.view import decimals, weak_to_strong


def options_chart(proposal: Proposal, words: Words) -> Drawing:
    title = words.say("Imbalance left, as a percentage of today’s")
    drawing = Drawing(title, title, HALF, 250)
    options = proposal.options
    across = Axis(0, max(options[-1].moves, 6), 44, HALF - 16)
    up = Axis(0, 100 * max(1, *(each.imbalance for each in options)), 206, 12)
    rule_up(drawing, up, across.start, across.end, words)
    rule_across(drawing, across, up.end, up.start, words)
    drawing.labels.append(Label(across.at(across.last / 2), 240, words.say("Students moved")))
    points = [(across.at(each.moves), up.at(100 * each.imbalance)) for each in options]
    drawing.lines.append(Line(points, NEUTRAL, 2))
    for each, (x, y) in zip(options, points, strict=True):
        tip = f"{words.students(each.moves)}: {words.percent(each.imbalance)}"
        if each == proposal.chosen:
            drawing.dots.append(Dot(x, y, 6, ACCENT, tip))
            text, height = words.say("This proposal"), max(y - 14, up.end + 8)
            if x < HALF / 2:
                drawing.labels.append(Label(x + 10, height, text, "start", ACCENT, bold=True))
            else:
                drawing.labels.append(Label(x + 6, height, text, "end", ACCENT, bold=True))
        else:
            drawing.dots.append(Dot(x, y, 3, NEUTRAL, tip))
    return drawing


def averages_chart(averages: Averages, words: Words) -> Drawing:
    """A line for each class, from its average today to its proposed one."""
    subject, before, after = averages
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


def spread_charts(mixed: MixedClasses, subject: Subject, words: Words) -> list[Drawing]:
    """Every class's curve today, and as proposed, drawn to one height."""
    name = subject.name
    # Sorted, so that the page's source does not pair a named class's two curves.
    today = sorted(each.before[name].curve for each in mixed.classes if name in each.before)
    proposed = sorted(each.after[name].curve for each in mixed.classes if name in each.after)
    peak = max(map(max, today + proposed))
    ends = weak_to_strong(subject, *subject.axis)
    return [
        curves_chart(
            title, [Curve(each, colour, thin=True) for each in curves], ends, words, peak=peak
        )
        for title, curves, colour in [
            (words.say("{subject}: marks in each class today", subject=name), today, NEUTRAL),
            (words.say("{subject}: marks in each proposed class", subject=name), proposed, ACCENT),
        ]
    ]
