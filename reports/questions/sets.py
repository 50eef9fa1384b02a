"""Ability sets are meant to differ. What is told is their order, and how far they overlap."""

from collections.abc import Sequence

from classlens.reports.answers import BulletPoint
from classlens.reports.charts.drawing import Drawing
from classlens.reports.questions.ranges import MOST_CHARTS, RangeRow, ranges_chart
from classlens.reports.results import ClassResult
from classlens.reports.saved.questions import NeighbouringSets
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Table, percent, stack
from classlens.reports.view import CohortView, weak_to_strong


def _classes(cohort: CohortView, pair: NeighbouringSets) -> tuple[ClassResult, ClassResult]:
    return cohort.by_name[pair.school, pair.upper], cohort.by_name[pair.school, pair.lower]


def sets_points(cohort: CohortView) -> list[BulletPoint]:
    """What a summary says in place of "the classes differ"."""
    return [
        BulletPoint(_order_sentence(cohort, subject, pairs), links=cohort.links())
        for subject, pairs in cohort.now.questions.sets.items()
    ]


def _order_sentence(cohort: CohortView, subject: str, pairs: Sequence[NeighbouringSets]) -> str:
    words = cohort.words

    def named(order: str) -> str:
        found = (_classes(cohort, pair) for pair in pairs if pair.order == order)
        return words.join((f"{cohort.label(a)} / {cohort.label(b)}" for a, b in found), most=3)

    if reversed_pairs := named("reversed"):
        return words.say(
            "The sets in {subject} are out of order: "
            "in {pairs}, the lower set is clearly stronger.",
            subject=subject,
            pairs=reversed_pairs,
        )
    if level_pairs := named("level"):
        return words.say(
            "No set in {subject} is clearly out of order, "
            "but these neighbours are about level: {pairs}.",
            subject=subject,
            pairs=level_pairs,
        )
    return words.say("The sets in {subject} are in order.", subject=subject)


def sets_section(cohorts: Sequence[CohortView]) -> Section | None:
    in_sets = [cohort for cohort in cohorts if cohort.in_sets]
    if not in_sets:
        return None
    words = in_sets[0].words
    drawings = [
        _chart(cohort, subject, pairs)
        for cohort in in_sets
        for subject, pairs in cohort.now.questions.sets.items()
        if cohort.few_classes
    ]
    table = stack(words.say("Neighbouring sets"), [({}, sets_table(cohort)) for cohort in in_sets])
    return Section(
        f"sets-{cohorts[0].number}",
        words.say("Are the sets still in order?"),
        points=[point for cohort in in_sets for point in sets_points(cohort)],
        drawings=drawings[:MOST_CHARTS],
        tables=[table],
        help=[
            words.say(
                "Each dot is a set’s average, and about two of its students in three lie along its "
                "line. Neighbours always overlap, since no paper measures exactly. At 50%, two "
                "sets cannot be told apart. This assumes that all the sets sat the same paper."
            ),
            words.say(
                "The order is that of the sets’ numbers or, where those give none, of their "
                "students’ marks last term."
            ),
        ],
    )


def _chart(cohort: CohortView, name: str, pairs: Sequence[NeighbouringSets]) -> Drawing:
    subject = cohort.subjects[name]
    low, high = subject.axis
    out_of_order = {(pair.school, pair.lower) for pair in pairs if pair.order == "reversed"}
    top_first = {(c.school, c.name): c for pair in pairs for c in _classes(cohort, pair)}
    rows = []
    for key, entry in top_first.items():
        mean, sd = entry.figures[name].mean, entry.figures[name].sd
        ends = max(mean - sd, low), min(mean + sd, high)
        rows.append(RangeRow(cohort.label(entry), mean, ends, key in out_of_order))
    return ranges_chart(name, rows, weak_to_strong(subject, low, high), cohort.words)


def sets_table(cohort: CohortView) -> Table:
    say = cohort.words.say
    orders = {"in_order": say("in order"), "level": say("about level"), "reversed": say("reversed")}
    header = [say("Subject"), say("Upper set"), say("Lower set"), say("Order")]
    header += [
        say("Lower set’s students above the upper’s average"),
        say("Upper set’s students below the lower’s average"),
    ]
    rows: list[list[Cell]] = [
        [
            subject,
            *map(cohort.link, _classes(cohort, pair)),
            orders[pair.order],
            percent(pair.lower_above),
            percent(pair.upper_below),
        ]
        for subject, pairs in cohort.now.questions.sets.items()
        for pair in pairs
    ]
    return Table("", header, rows)
