"""The figures of the methods' page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

from classlens.reports.charts.curves import Curve, curves_chart
from classlens.reports.charts.drawing import (
    HALF,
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
    text_width,
)
from classlens.reports.charts.palette import (
    ACCENT,
    FAINT,
    GRID,
    INK,
    MUTED,
    NEUTRAL,
    WHITE,
    key_colour,
    shades,
)
from classlens.reports.language import Words
from classlens.reports.methods.grids import TileHistory, Track
from classlens.reports.methods.groups import membership_labels
from classlens.reports.results import ClassResult, Likeness
from classlens.reports.saved.methods import Merge, MethodResult
from classlens.reports.view import CohortView, weak_to_strong

#: A larger tree is shown from its root down to this many branches.
_MOST_BRANCHES = 24
#: Densities are drawn for this many subjects: those whose classes differ come first.
_MOST_SUBJECTS = 3
_MOST_SQUARES = 8
_ROW, _NAME_ROOM, _DASH = 17, 110, "5 4"


class Marker(NamedTuple):
    """How a figure shows a class's group."""

    text: str
    colour: str


def tree_chart(
    cohort: CohortView, tree: Sequence[Merge], markers: Sequence[Marker], *, cut: bool
) -> Drawing:
    """Classes on the left, joined further to the right the more they differ."""
    words, classes = cohort.words, cohort.now.classes
    # For each node, how many classes it holds, and their marker if they share one.
    sizes, shared = [1] * len(classes), list[Marker | None](markers)
    for merge in tree:
        sizes.append(sizes[merge.left] + sizes[merge.right])
        shared.append(shared[merge.left] if shared[merge.left] == shared[merge.right] else None)
    hidden = max(len(tree) + 1 - _MOST_BRANCHES, 0)
    names = {
        node: shorten(cohort.label(classes[node]), _NAME_ROOM)
        if sizes[node] == 1
        else words.classes(sizes[node])
        for node in _tips(tree, len(classes), len(classes) + hidden)
    }
    left, bottom = max(map(text_width, names.values())) + 34, len(names) * _ROW + 4
    description = words.say("A tree that joins the most alike classes first")
    drawing = Drawing(words.say("The tree"), description, HALF, bottom + 22)
    heights = [0, *(merge.height for merge in tree)]
    axis = Axis(min(heights), max(heights) or 1, left, HALF - 24)
    rule_across(drawing, axis, 0, bottom, words)

    places = {node: (left, (row + 0.5) * _ROW) for row, node in enumerate(names)}
    for node, (_, y) in places.items():
        drawing.labels.append(Label(left - 24, y, names[node], "end", INK))
        if marker := shared[node]:
            drawing.labels.append(Label(left - 12, y, marker.text, "middle", marker.colour, True))
    for node, merge in enumerate(tree[hidden:], start=len(classes) + hidden):
        upper, lower, x = places[merge.left], places[merge.right], axis.at(merge.height)
        colour = marker.colour if (marker := shared[node]) else MUTED
        drawing.lines.append(Line([upper, (x, upper[1]), (x, lower[1]), lower], colour, 1.3))
        places[node] = (x, (upper[1] + lower[1]) / 2)
    if cut:
        made = len(classes) - len(set(markers))
        x = axis.at(sum(heights[made : made + 2]) / 2) if made < len(tree) else axis.end + 10
        drawing.lines.append(Line([(x, 0), (x, bottom)], ACCENT, 1.5, _DASH))
    return drawing


def _tips(tree: Sequence[Merge], classes: int, first_shown: int) -> list[int]:
    """The nodes below `first_shown` that hang from the nodes above it, from top to bottom."""
    tips, waiting = [], [classes + len(tree) - 1]
    while waiting:
        node = waiting.pop()
        if node < first_shown:
            tips.append(node)
        else:
            waiting += [tree[node - classes].right, tree[node - classes].left]
    return tips


def scores_chart(scores: Sequence[tuple[int, float]], chosen: int, words: Words) -> Drawing:
    title = words.say("Score for each number of groups")
    drawing = Drawing(title, title, PANEL, 150)
    counts, values = zip(*scores, strict=True)
    across = Axis(min(counts), max(counts), 66, PANEL - 14)
    up = Axis(min(values), max(values), 118, 12)
    rule_up(drawing, up, 54, PANEL - 4, words)
    drawing.lines.append(Line([(across.at(k), up.at(score)) for k, score in scores], MUTED, 1.5))
    every = len(scores) // 12 + 1
    for count, score in scores:
        x, picked = across.at(count), count == chosen
        drawing.dots.append(Dot(x, up.at(score), 6 if picked else 3, ACCENT if picked else MUTED))
        if (count - chosen) % every == 0:
            drawing.labels.append(Label(x, 138, words.number(count), bold=picked))
    return drawing


def levels_chart(tree: Sequence[Merge], level: float, words: Words) -> Drawing:
    """A closure's last levels, and the number of groups from each to the next."""
    title = words.say("Groups at each level of the closure")
    drawing = Drawing(title, title, PANEL, 150)
    levels = [0, *(merge.height for merge in tree)][-_MOST_BRANCHES:]
    highest = 1.1 * max(levels[-1], level) or 1
    across, up = Axis(0, highest, 44, PANEL - 20), Axis(0, max(len(levels), 5), 126, 12)
    rule_up(drawing, up, across.start, across.end, words)
    rule_across(drawing, across, up.end, up.start, words)
    steps = [
        (across.at(end), up.at(len(levels) - made))
        for made, ends in enumerate(pairwise([*levels, highest]))
        for end in ends
    ]
    x = across.at(float(f"{level:.2g}"))  # as exact as the heights
    drawing.lines.append(Line(steps, NEUTRAL, 2))
    drawing.lines.append(Line([(x, up.end), (x, up.start)], ACCENT, 1.5, _DASH))
    return drawing


def memberships_chart(
    cohort: CohortView, method: MethodResult, colours: Mapping[int, str]
) -> Drawing:
    """A bar for each class, or for the least decided ones of a large cohort."""
    words, classes, shares = cohort.words, cohort.now.classes, method.memberships
    shown = sorted(range(len(classes)), key=lambda at: max(shares[at]))
    title = words.say("Each class’s share in each group")
    if not cohort.few_classes:
        shown, title = shown[:_MOST_BRANCHES], words.say("The least decided classes’ shares")
    shown.sort(key=lambda at: (method.labels[at], -max(shares[at])))
    names = [shorten(cohort.label(classes[at]), _NAME_ROOM) for at in shown]
    left, labels = max(map(text_width, names)) + 16, membership_labels(method)
    drawing = Drawing(title, title, HALF, len(shown) * _ROW + 2)
    for row, (at, name) in enumerate(zip(shown, names, strict=True)):
        x, y = left, (row + 0.5) * _ROW
        drawing.labels.append(Label(left - 6, y, name, "end", INK))
        for label in labels:
            width = shares[at][label] / sum(shares[at]) * (HALF - left)
            if width > 1:
                drawing.boxes.append(Box(x, y - 7.5, width - 1, 15, colours.get(label, FAINT)))
            text = f"{label + 1}: {words.percent(shares[at][label])}"
            if width > text_width(text) and label in colours:
                drawing.labels.append(Label(x + width / 2, y, text, colour=WHITE))
            x += width
    return drawing


def group_dots_chart(cohort: CohortView, markers: Sequence[Marker]) -> Drawing:
    """A line of dots for each subject, from its weakest class to its strongest."""
    words, classes = cohort.words, cohort.now.classes
    title = words.say("Class averages, coloured by group")
    names = [shorten(subject.name, _NAME_ROOM) for subject in cohort.core]
    left, row_height = max(map(text_width, names)) + 52, 40
    drawing = Drawing(title, title, HALF, len(names) * row_height)
    # Each group has its own height in a row, so that equal averages do not hide each other.
    groups = sorted(set(markers), key=lambda marker: int(marker.text))
    offsets = Axis(0, len(groups) - 1, -10, 10)
    heights = {marker: offsets.at(place) for place, marker in enumerate(groups)}
    for row, (subject, name) in enumerate(zip(cohort.core, names, strict=True)):
        y = (row + 0.5) * row_height
        means = {
            (result.means[subject.name], marker): cohort.label(result) if cohort.few_classes else ""
            for result, marker in zip(classes, markers, strict=True)
            if subject.name in result.means
        }
        axis = Axis(*weak_to_strong(subject, min(means)[0], max(means)[0]), left, HALF - 48)
        middle = axis.at(subject.figures.mean)
        drawing.lines.append(Line([(axis.start, y), (axis.end, y)], GRID))
        drawing.lines.append(Line([(middle, y - 15), (middle, y + 15)], MUTED))
        drawing.labels.append(Label(0, y, name, "start", INK))
        drawing.labels.append(Label(left - 10, y, cohort.mark(subject.name, axis.first), "end"))
        drawing.labels.append(Label(HALF - 38, y, cohort.mark(subject.name, axis.last), "start"))
        drawing.dots.extend(
            Dot(axis.at(mean), y + heights[marker], 5, marker.colour, class_name)
            for (mean, marker), class_name in means.items()
        )
    return drawing


def widths_chart(
    likeness: Likeness, method: MethodResult, colours: Mapping[int, str], words: Words
) -> Drawing:
    """A square for each two of the largest groups, with the mean width of their classes' pairs."""
    widths: dict[tuple[int, int], list[float]] = {}
    for (one, other), width in zip(combinations(method.labels, 2), likeness.widths, strict=True):
        widths.setdefault((max(one, other), min(one, other)), []).append(width)
    labels = sorted(label for label, _ in Counter(method.labels).most_common(_MOST_SQUARES))
    title, side, margin = words.say("Mean width within and between groups"), 34, 22
    drawing = Drawing(title, title, PANEL, margin + side * len(labels) + 24)
    steps = shades(11)
    for row, one in enumerate(labels):
        y = (row + 0.5) * side
        add_badge(drawing, margin / 2, y, str(one + 1), colours[one])
        add_badge(drawing, margin + y, side * len(labels) + 10, str(one + 1), colours[one])
        for column, other in enumerate(labels[: row + 1]):
            if pairs := widths.get((one, other)):
                mean, x = fmean(pairs), margin + column * side
                drawing.boxes.append(
                    Box(x, row * side, side - 1, side - 1, steps[round(mean * 10)])
                )
                ink = WHITE if mean > 0.55 else INK
                drawing.labels.append(Label(x + side / 2, y, words.number(mean, 2), colour=ink))
    chance = words.say("By chance: {width}", width=words.number(fmean(likeness.chance), 2))
    drawing.labels.append(Label(margin, drawing.height - 10, chance, "start"))
    return drawing


def density_charts(
    cohort: CohortView, members: Mapping[int, Sequence[ClassResult]], colours: Mapping[int, str]
) -> list[Drawing]:
    """For each subject, the average curve of each group's classes."""
    drawings = []
    for subject in sorted(cohort.core, key=lambda subject: not subject.differs)[:_MOST_SUBJECTS]:
        curves = []
        for label, classes in members.items():
            own = [
                one.figures[subject.name].curve for one in classes if subject.name in one.figures
            ]
            if own:
                heights = [sum(point) / len(own) for point in zip(*own, strict=True)]
                curves.append(Curve(heights, colours[label], str(label + 1)))
        marks = weak_to_strong(subject, *subject.axis)
        drawings.append(curves_chart(subject.name, curves, marks, cohort.words))
    return drawings


def history_chart(
    cohort: CohortView, title: str, history: TileHistory, tracks: Sequence[Track]
) -> Drawing:
    """For a large cohort: each term's groups as a bar, and lines for the classes that changed."""
    description = cohort.words.say("Groups over the terms: {title}", title=title)
    drawing = Drawing(title, description, HALF, 200)
    across = Axis(0, len(history) - 1, 44, HALF - 44)
    per_class, half_bar = 160 / max(map(len, history)), min(20, 120 / len(history))
    label_terms(drawing, [term.now.term for term in cohort.terms], across, 176)
    middles = {}
    for at, tiles in enumerate(history):
        sizes, top, x = Counter((tile.text, tile.colour) for tile in tiles), 2.0, across.at(at)
        for text, key in sorted(sizes, key=lambda group: (len(group[0]), group[0])):
            height, colour = sizes[text, key] * per_class, FAINT if key is None else key_colour(key)
            drawing.boxes.append(Box(x - half_bar, top, 2 * half_bar, max(height - 1, 0.5), colour))
            middles[at, text] = top + height / 2
            if height > 13:
                drawing.labels.append(Label(x, middles[at, text], text, colour=WHITE, bold=True))
            top += height
    changes: Counter[tuple[bool, int, str, str]] = Counter()
    for track in tracks:
        for at, (old, new) in enumerate(pairwise(track.places)):
            if old is not None and new is not None and history[at] and history[at + 1]:
                before, after = history[at][old], history[at + 1][new]
                if after.mark:
                    changes[after.mark == "moved", at, before.text, after.text] += 1
    for (real, at, source, target), classes in sorted(changes.items()):
        start = across.at(at) + half_bar, middles[at, source]
        end = across.at(at + 1) - half_bar, middles[at + 1, target]
        width = min(max(classes * per_class / 2, 2 if real else 0.4), 6)
        drawing.lines.append(Line([start, end], ACCENT if real else FAINT, width))
    return drawing
