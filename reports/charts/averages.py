"""Class averages in real marks: as dots on a line in one term, and as lines across terms."""

from collections.abc import Sequence

from classlens.reports.charts.drawing import (
    PANEL,
    Axis,
    Box,
    Dot,
    Drawing,
    Label,
    Line,
    Point,
    add_badge,
    label_terms,
    rule_across,
    rule_up,
)
from classlens.reports.charts.palette import ACCENT, FAINT, INK
from classlens.reports.results import ClassResult, Subject
from classlens.reports.view import MOST_TERMS, CohortView, takers, weak_to_strong

#: An axis spans at least this many standard deviations of the marks either side of the mean, so
#: that a gap which is small beside the students' own differences also looks small.
_REACH = 1.5
_ROW, _LONE_ROW = 46, 76


def dots_chart(cohort: CohortView, subject: Subject, marked: ClassResult | None = None) -> Drawing:
    """A dot for each class, in a row for each group, and a stroke at the row's own average.

    A `marked` class stands out in colour and size, among all the classes in one row.
    """
    words, name = cohort.words, subject.name
    groups = () if marked else cohort.groups
    means = {group.letter: group.figures.get(name) for group in groups}
    rows = {
        letter: takers(name, members)
        for letter, members in (cohort.members if groups else {"": cohort.now.classes}).items()
    }
    row_height = _ROW if groups else _LONE_ROW
    bottom = len(rows) * row_height + 4
    description = words.say("The average of each class in {subject}", subject=name)
    drawing = Drawing(name, description, PANEL, bottom + 22)
    reach = _REACH * subject.figures.sd
    low, high = subject.axis
    marks = [result.means[name] for members in rows.values() for result in members]
    marks += [max(subject.figures.mean - reach, low), min(subject.figures.mean + reach, high)]
    ends = weak_to_strong(subject, *_padded(marks, subject))
    axis = Axis(*ends, 32 if groups else 14, PANEL - 14)
    rule_across(drawing, axis, 0, bottom, words)

    for row, (letter, members) in enumerate(rows.items()):
        y, room = row * row_height + row_height / 2 + 7, row_height / 2 - 10
        if letter:
            add_badge(drawing, 10, y, letter, cohort.colour(letter))
        if figures := means.get(letter, subject.figures):
            x = axis.at(figures.mean)
            drawing.boxes.append(Box(x - 1, y - room, 2, 2 * room, INK))
            text = cohort.mark(name, figures.mean)
            drawing.labels.append(Label(x, y - room - 8, text, colour=INK, bold=True))
        radius = 4.5 if cohort.few_classes else 2.5
        places = [axis.at(result.means[name]) for result in members]
        for result, x, lift in zip(members, places, _heap(places, radius, room - 3), strict=True):
            tip = f"{cohort.label(result)}: {cohort.mark(name, result.means[name])}"
            dot = Dot(x, y + lift, radius, cohort.colour(letter), tip)
            if result is marked:
                dot, text = (
                    dot._replace(radius=7, colour=ACCENT),
                    cohort.mark(name, result.means[name]),
                )
                drawing.labels.append(Label(x, dot.y + 16, text, colour=ACCENT, bold=True))
            drawing.dots.append(dot)
    return drawing


def _heap(places: Sequence[float], radius: float, room: float) -> list[float]:
    """Offsets that pile up dots which would cover each other, within `room` either side."""
    piles: list[list[int]] = []
    for index in sorted(range(len(places)), key=places.__getitem__):
        if piles and places[index] - places[piles[-1][0]] < 2 * radius:
            piles[-1].append(index)
        else:
            piles.append([index])
    lifts = [0.0] * len(places)
    for pile in piles:
        step = min(2 * radius, 2 * room / max(len(pile) - 1, 1))
        for level, index in enumerate(pile):
            lifts[index] = (level - (len(pile) - 1) / 2) * step
    return lifts


def trend_chart(cohort: CohortView, subject: Subject, marked: ClassResult | None = None) -> Drawing:
    """The cohort's average in each term, over a thin line for each class.

    The averages that are written out are the `marked` class's, or else the cohort's.
    """
    words, name = cohort.words, subject.name
    overall = [
        (place, term.subjects[name].figures.mean)
        for place, term in enumerate(cohort.terms)
        if name in term.subjects
    ]
    # In a large cohort, a line for each class would be a blur.
    classes = cohort.now.classes if cohort.few_classes else ()
    tracks = [averages_by_term(cohort, result, name) for result in classes if result is not marked]
    written = averages_by_term(cohort, marked, name) if marked else overall
    marks = [mean for track in [*tracks, written] for _, mean in track]
    marks += [mean + side * subject.figures.sd for _, mean in overall for side in (-1, 1)]

    description = words.say("The average in {subject}, term by term", subject=name)
    drawing = Drawing(name, description, PANEL, 176)
    across = Axis(0, len(cohort.terms) - 1, 56, PANEL - 30)
    up = Axis(*weak_to_strong(subject, *_padded(marks, subject)), 138, 18)
    rule_up(drawing, up, 32, across.end + 4, words)
    label_terms(drawing, [term.now.term for term in cohort.terms], across, 152)

    def points(track: Sequence[tuple[int, float]]) -> list[Point]:
        return [(across.at(place), up.at(mean)) for place, mean in track]

    drawing.lines.extend(Line(points(track), FAINT, 0.8) for track in tracks if len(track) > 1)
    drawing.lines.append(Line(points(overall), INK, 2.5))
    colour = ACCENT if marked else INK
    if marked:
        drawing.lines.append(Line(points(written), ACCENT, 2.5))
    for (place, mean), (x, y) in zip(written, points(written), strict=True):
        drawing.dots.append(Dot(x, y, 3.5, colour))
        if len(written) <= MOST_TERMS or place in (written[0][0], written[-1][0]):
            text = cohort.mark(name, mean)
            drawing.labels.append(Label(x, y - 11, text, colour=colour, bold=True))
    return drawing


def averages_by_term(
    cohort: CohortView, result: ClassResult, subject: str
) -> list[tuple[int, float]]:
    """(index in `cohort.terms`, average), as far back as the class can be followed."""
    return [
        (place, then.means[subject])
        for place, then in enumerate(cohort.track(result))
        if then and subject in then.means
    ]


def _padded(marks: Sequence[float], subject: Subject) -> tuple[float, float]:
    """The ends of an axis: a little beyond the marks, but never off the scale."""
    margin = (max(marks) - min(marks)) * 0.06 or 1
    return max(min(marks) - margin, subject.scale.low), min(max(marks) + margin, subject.scale.high)
