"""The appendix's charts: a method's tree, and its score for each number of groups."""

from collections.abc import Sequence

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
    shorten,
    text_width,
)
from classlens.reports.charts.palette import ACCENT, INK, MUTED, group_colour
from classlens.reports.language import Words
from classlens.reports.saved.methods import Merge
from classlens.reports.view import CohortView

#: A larger tree is shown from its root down to this many branches.
MOST_BRANCHES = 24
_ROW = 17


def branch_names(cohort: CohortView, tree: Sequence[Merge]) -> list[str]:
    """For each node: the class's name, or how many classes it holds."""
    sizes = [1] * len(cohort.now.classes)
    for merge in tree:
        sizes.append(sizes[merge.left] + sizes[merge.right])
    names = [each.name for each in cohort.now.classes]
    return names + [cohort.words.classes(size) for size in sizes[len(names) :]]


def tree_chart(cohort: CohortView, tree: Sequence[Merge]) -> Drawing:
    """Classes on the left, joined further to the right the more they differ."""
    words, classes = cohort.words, cohort.now.classes
    hidden = max(len(tree) + 1 - MOST_BRANCHES, 0)
    tips = _tips(tree, len(classes), len(classes) + hidden)
    names = branch_names(cohort, tree)
    texts = {node: shorten(names[node], 110) for node in tips}
    left = max(map(text_width, texts.values())) + 22
    bottom = len(tips) * _ROW + 4
    description = words.say("A tree that joins the most alike classes first")
    drawing = Drawing(words.say("The tree"), description, HALF, bottom + 22)
    heights = [0, *(merge.height for merge in tree)]
    axis = Axis(min(heights), max(heights) or 1, left, HALF - 24)
    rule_across(drawing, axis, 0, bottom, words)

    places = {node: (left, (row + 0.5) * _ROW) for row, node in enumerate(tips)}
    for node, (_, y) in places.items():
        drawing.labels.append(Label(left - 20, y, texts[node], "end", INK))
        if node < len(classes) and (letter := cohort.letter(classes[node])):
            drawing.labels.append(Label(left - 10, y, letter, "middle", group_colour(letter), True))
    for node, merge in enumerate(tree[hidden:], start=len(classes) + hidden):
        upper, lower, x = places[merge.left], places[merge.right], axis.at(merge.height)
        drawing.lines.append(Line([upper, (x, upper[1]), (x, lower[1]), lower], MUTED, 1.3))
        places[node] = (x, (upper[1] + lower[1]) / 2)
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
