"""Class averages in real marks: as dots on a line in one term, and as lines across terms."""

from collections.abc import Sequence

from classlens.reports.charts.drawing import (
    LINE_HEIGHT,
    PANEL,
    Axis,
    Box,
    Dot,
    Drawing,
    Label,
    Line,
    add_badge,
    label_terms,
    rule_across,
    rule_up,
    shorten,
    spread_out,
    text_width,
)
from classlens.reports.charts.palette import ACCENT, FAINT, INK, group_colour
from classlens.reports.results import ClassResult, Subject
from classlens.reports.view import CohortView, real_change, weak_to_strong

#: An axis spans at least this many standard deviations of the marks either side of the mean, so
#: that a gap which is small beside the students' own differences also looks small.
_REACH = 1.5
_ROW, _LONE_ROW = 46, 76
_MOST_NAMED = 4


def dots_chart(cohort: CohortView, subject: Subject) -> Drawing:
    """A dot for each class, in a row for each group, and a stroke at the row's own average."""
    words, name = cohort.words, subject.name
    means = {group.letter: group.figures.get(name) for group in cohort.groups}
    rows = {
        letter: [each for each in members if name in each.means]
        for letter, members in cohort.members.items()
    }
    row_height = _ROW if cohort.groups else _LONE_ROW
    bottom = len(rows) * row_height + 4
    description = words.say("The average of each class in {subject}", subject=name)
    drawing = Drawing(name, description, PANEL, bottom + 22)
    reach = _REACH * subject.figures.sd
    low, high = subject.axis
    marks = [each.means[name] for members in rows.values() for each in members]
    marks += [max(subject.figures.mean - reach, low), min(subject.figures.mean + reach, high)]
    ends = weak_to_strong(subject, *_padded(marks))
    axis = Axis(*ends, 32 if cohort.groups else 14, PANEL - 14)
    rule_across(drawing, axis, 0, bottom, words)

    for row, (letter, members) in enumerate(rows.items()):
        y, room = row * row_height + row_height / 2 + 7, row_height / 2 - 10
        if letter:
            add_badge(drawing, 10, y, letter, group_colour(letter))
        if figures := means.get(letter, subject.figures):
            x = axis.at(figures.mean)
            drawing.boxes.append(Box(x - 1, y - room, 2, 2 * room, INK))
            text = cohort.mark(name, figures.mean)
            drawing.labels.append(Label(x, y - room - 8, text, colour=INK, bold=True))
        radius = 4.5 if cohort.few_classes else 2.5
        places = [axis.at(each.means[name]) for each in members]
        for each, x, lift in zip(members, places, _heap(places, radius, room - 3), strict=True):
            tip = f"{cohort.label(each)}: {cohort.mark(name, each.means[name])}"
            drawing.dots.append(Dot(x, y + lift, radius, group_colour(letter), tip))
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


def trend_chart(cohort: CohortView, subject: Subject) -> Drawing:
    """The cohort's average in each term, over a thin line for each class."""
    words, name = cohort.words, subject.name
    overall = [
        (place, term.subjects[name].figures.mean)
        for place, term in enumerate(cohort.terms)
        if name in term.subjects
    ]
    tracks = _tracks(cohort, name)
    named = [each for each, _ in tracks if _changed_in(cohort, each, name)][:_MOST_NAMED]
    names = [shorten(each.name, 60) for each in named]
    marks = [mean for _, track in tracks for _, mean in track]
    marks += [mean + side * subject.figures.sd for _, mean in overall for side in (-1, 1)]

    description = words.say("The average in {subject}, term by term", subject=name)
    drawing = Drawing(name, description, PANEL, 196)
    right = PANEL - max(30, 8 + max(map(text_width, names), default=0))
    across = Axis(0, len(cohort.terms) - 1, 52, right)
    up = Axis(*weak_to_strong(subject, *_padded(marks)), 158, 10)
    rule_up(drawing, up, 32, right + 4, words)
    label_terms(drawing, [term.now.term for term in cohort.terms], across, 172)

    ends = []
    for each, track in sorted(tracks, key=lambda pair: pair[0] in named):
        points = [(across.at(place), up.at(mean)) for place, mean in track]
        if each in named:
            drawing.lines.append(Line(points, ACCENT, 2, "5 2"))
            ends.append(points[-1][1])
        else:
            drawing.lines.append(Line(points, FAINT, 0.8))
    for y, text in zip(spread_out(ends, LINE_HEIGHT, 8, 158), names, strict=True):
        drawing.labels.append(Label(right + 5, y, text, "start", ACCENT, bold=True))

    points = [(across.at(place), up.at(mean)) for place, mean in overall]
    drawing.lines.append(Line(points, INK, 2.5))
    for (place, mean), (x, y) in zip(overall, points, strict=True):
        drawing.dots.append(Dot(x, y, 3.5, INK))
        if len(overall) <= 6 or place in (overall[0][0], overall[-1][0]):
            text = cohort.mark(name, mean)
            drawing.labels.append(Label(x - 6, y - 11, text, colour=INK, bold=True))
    return drawing


def _tracks(cohort: CohortView, subject: str) -> list[tuple[ClassResult, list[tuple[int, float]]]]:
    """Each class's (term, average). None in a large cohort, where they would be a blur."""
    tracks = []
    for each in cohort.now.classes if cohort.few_classes else ():
        track = [
            (place, then.means[subject])
            for place, then in enumerate(cohort.track(each))
            if then and subject in then.means
        ]
        if len(track) > 1 and subject in each.means:
            tracks.append((each, track))
    return tracks


def _changed_in(cohort: CohortView, each: ClassResult, subject: str) -> bool:
    changes = [real_change(then) for then in cohort.track(each) if then]
    return any(
        change and change.aspect != "spread" and change.subject in (None, subject)
        for change in changes
    )


def _padded(marks: Sequence[float]) -> tuple[float, float]:
    margin = (max(marks) - min(marks)) * 0.06 or 1
    return min(marks) - margin, max(marks) + margin
