"""Classes flowing from group to group across the terms, with the real moves standing out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from classlens.reports.charts.drawing import (
    PAGE,
    Axis,
    Box,
    Drawing,
    Label,
    Line,
    Point,
    add_badge,
    label_terms,
    shorten,
    text_width,
)
from classlens.reports.charts.palette import FAINT, INK, MUTED
from classlens.reports.results import ClassResult
from classlens.reports.view import MOST_TERMS, CohortView

#: With more classes than this in a term, ribbons stand for several classes each.
MOST_NAMED = 30

Passage = Literal["moved", "stayed", "redrawn", "remixed"]
#: Colour, width and dash of the line of one class. A class that is only in another group because
#: the groups were redrawn did not move, and gets no line.
STROKES: dict[Passage, tuple[str, float, str]] = {
    "stayed": (FAINT, 1.2, ""),
    "remixed": (MUTED, 1.2, "1 3"),
    "moved": (INK, 3, ""),
}
_TOP, _GAP, _ROW, _HEAD, _RIBBONS_HEIGHT = 40, 8, 16, 26, 260
#: A source is drawn when it gave at least this share of a regrouped class's students.
_LEAST_SHARE = 0.2


class Step(NamedTuple):
    before: ClassResult
    after: ClassResult
    passage: Passage


def steps(cohort: CohortView) -> Iterator[Step]:
    """How the classes of the previous term became those of this one."""
    before = cohort.before
    for result in cohort.now.classes:
        if not (before and result.history):
            continue
        if earlier := cohort.predecessor(result):
            if not (before.groups and cohort.groups):
                yield Step(earlier, result, "stayed")
            elif result.moved:
                yield Step(earlier, result, "moved")
            elif result.history.regrouped:
                yield Step(earlier, result, "redrawn")
            else:
                yield Step(earlier, result, "stayed")
            continue
        most = max((source.count for source in result.history.sources), default=0)
        for source in result.history.sources:
            earlier = before.by_name.get((result.school, source.name))
            if earlier and source.count >= min(most, _LEAST_SHARE * result.students):
                yield Step(earlier, result, "remixed")


def names_classes(cohort: CohortView) -> bool:
    return all(len(term.now.classes) <= MOST_NAMED for term in cohort.terms[-MOST_TERMS:])


def flow_chart(cohort: CohortView) -> Drawing:
    terms = cohort.terms[-MOST_TERMS:]
    named = names_classes(cohort)
    largest = max(len(term.now.classes) for term in terms)
    row, head = (_ROW, _HEAD) if named else (_RIBBONS_HEIGHT / largest, 0)
    longest = max(text_width(term.label(result)) for term in terms for result in term.now.classes)
    block_width = min(max(longest + 20, 92), 110 if len(terms) > 4 else 170)
    width = min(PAGE, len(terms) * (block_width + 220) - 220)
    across = Axis(0, len(terms) - 1, block_width / 2, width - block_width / 2)

    columns = [
        _Column(term, across.at(place), block_width, row, head) for place, term in enumerate(terms)
    ]
    description = cohort.words.say("The group of each class, term by term")
    drawing = Drawing("", description, width, max(column.bottom for column in columns))
    label_terms(drawing, [term.now.term for term in terms], across, 10, bold=True)
    for column in columns:
        column.draw(drawing, named, cohort)
    for left, right in pairwise(columns):
        drawing.lines.extend(_threads(left, right) if named else _ribbons(left, right))
    return drawing


class _Column:
    """One term: a block for each group, with a row for each class."""

    def __init__(self, cohort: CohortView, middle: float, width: float, row: float, head: float):
        self.cohort, self.row = cohort, row
        self.left, self.right = middle - width / 2, middle + width / 2
        self.blocks: dict[str, tuple[float, float]] = {}
        self.rows: dict[tuple[str, str], float] = {}
        self.bottom: float = _TOP
        for letter, members in cohort.members.items():
            first = self.bottom + (head if letter else 4)
            for place, result in enumerate(members):
                self.rows[result.school, result.name] = first + (place + 0.5) * row
            height = max(first - self.bottom + len(members) * row + 4, _HEAD)
            self.blocks[letter] = (self.bottom, height)
            self.bottom += height + _GAP

    def y(self, result: ClassResult) -> float:
        return self.rows[result.school, result.name]

    def draw(self, drawing: Drawing, named: bool, newest: CohortView) -> None:
        width = self.right - self.left
        for letter, (top, height) in self.blocks.items():
            members, colour = self.cohort.members[letter], self.cohort.colour(letter)
            drawing.boxes.append(Box(self.left, top, width, height, colour, 0.13, 6))
            middle = top + (14 if named else height / 2)
            if letter:
                add_badge(drawing, self.left + 16, middle, letter, colour)
            if not named:
                count = self.cohort.words.number(len(members))
                drawing.labels.append(Label(self.right - 10, middle, count, "end", INK, True))
            for result in members if named else ():
                name, target = newest.link_in(self.cohort, result)
                name = shorten(name, width - 14)
                label = Label(self.left + 9, self.y(result), name, "start", INK, bool(result.moved))
                drawing.labels.append(label._replace(target=target))


def _drawn_steps(cohort: CohortView) -> list[Step]:
    """Moves come last, so that they lie on top."""
    drawn = [step for step in steps(cohort) if step.passage in STROKES]
    return sorted(drawn, key=lambda step: step.passage == "moved")


def _threads(left: _Column, right: _Column) -> Iterator[Line]:
    for step in _drawn_steps(right.cohort):
        bend = _bend((left.right, left.y(step.before)), (right.left, right.y(step.after)))
        yield Line(bend, *STROKES[step.passage])


def _ribbons(left: _Column, right: _Column) -> Iterator[Line]:
    """A regrouped class counts once, from the group that gave it most students."""
    main: dict[tuple[str, str], Step] = {}
    for step in _drawn_steps(right.cohort):
        main.setdefault((step.after.school, step.after.name), step)
    counts = Counter(
        (left.cohort.letter(before), right.cohort.letter(after), passage == "moved")
        for before, after, passage in main.values()
    )
    starts, ends = list(left.blocks), list(right.blocks)
    order = sorted(counts, key=lambda key: (starts.index(key[0]), ends.index(key[1]), key[2]))
    leaving = _stack(left, [(key[0], counts[key]) for key in order])
    arriving = _stack(right, [(key[1], counts[key]) for key in order])
    for (letter, _, moved), start, end in zip(order, leaving, arriving, strict=True):
        upper, lower = (
            _bend((left.right, start[side]), (right.left, end[side])) for side in (0, 1)
        )
        colour, opacity = (INK, 0.9) if moved else (left.cohort.colour(letter), 0.22)
        yield Line([*upper, *reversed(lower)], colour, width=0, fill=opacity)


def _stack(column: _Column, ribbons: Sequence[tuple[str, int]]) -> Iterator[tuple[float, float]]:
    """The top and bottom of each ribbon at its block, squeezed if they would not fit."""
    totals: Counter[str] = Counter()
    for letter, count in ribbons:
        totals[letter] += count
    used: Counter[str] = Counter()
    for letter, count in ribbons:
        top, height = column.blocks[letter]
        row = min(column.row, (height - 8) / totals[letter])
        start = top + (height - row * totals[letter]) / 2 + used[letter] * row
        used[letter] += count
        yield start, start + count * row


def _bend(start: Point, end: Point) -> list[Point]:
    """An S-shaped line that leaves and arrives level."""
    if start[1] == end[1]:
        return [start, end]
    shares = [step / 20 for step in range(21)]
    return [
        (
            start[0] + (end[0] - start[0]) * share,
            start[1] + (end[1] - start[1]) * share * share * (3 - 2 * share),
        )
        for share in shares
    ]
