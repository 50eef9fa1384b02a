"""A year group's groups in real marks, and the charts of its core subjects."""

from collections.abc import Iterator

from classlens.reports.charts.averages import dots_chart, trend_chart
from classlens.reports.charts.bands import bands_chart
from classlens.reports.charts.curves import spread_chart
from classlens.reports.charts.likeness import (
    MOST_SQUARES,
    WIDTH_STEPS,
    heat_chart,
    map_chart,
    pair_index,
)
from classlens.reports.charts.palette import shades
from classlens.reports.findings.grouping import (
    aspects,
    gap_points,
    group_label,
    name_classes,
    verdict,
)
from classlens.reports.language import capital
from classlens.reports.results import Likeness, Subject
from classlens.reports.sections.section import LegendEntry, Section
from classlens.reports.tables import Badge, Cell, Table, percent
from classlens.reports.view import CohortView

#: Subjects that are charted: two rows of three.
_MOST_CHARTS = 6


def groups_section(cohort: CohortView) -> Section:
    words, now = cohort.words, cohort.now
    subjects = (cohort.core or list(now.by_subject))[:_MOST_CHARTS]
    charts = [
        _dots_section(cohort, subjects) if len(now.classes) > 1 else None,
        _trend_section(cohort, subjects),
        _spread_section(cohort, subjects),
        _bands_section(cohort, subjects) if cohort.groups else None,
        _likeness_section(cohort),
    ]
    folded = [section for section in charts if section]
    anchor = f"groups-{cohort.number}"
    if not cohort.compared:
        return Section(anchor, words.say("Charts"), folded=folded, printed=False)
    points = list(gap_points(cohort))
    borderline = [result for result in now.classes if result.runner_up]
    if borderline and cohort.groups and now.verdict == "groups":
        title = words.say("Close to the line between two groups")
        points.append(name_classes(cohort, borderline, title))
    return Section(
        anchor,
        words.say("The groups") if cohort.groups else words.say("Do the classes differ?"),
        verdict(cohort),
        text=[" ".join(_evidence(cohort))],
        points=points,
        tables=[_groups_table(cohort)] if cohort.groups else [],
        folded=folded,
    )


def _evidence(cohort: CohortView) -> Iterator[str]:
    words, now = cohort.words, cohort.now
    yield words.say("Compared on {subjects}.", subjects=words.join(now.subjects, 20))
    if cohort.groups and now.tests and now.tests.differ_in:
        yield aspects(now.tests.differ_in, words)
    if now.verdict == "groups" and cohort.groups:
        yield words.say("Classes in the same group can share a teaching plan.")


def _groups_table(cohort: CohortView) -> Table:
    words = cohort.words
    rows: list[list[Cell]] = []
    for group in cohort.groups:
        means = {name: figures.mean for name, figures in group.figures.items()}
        label = capital(group_label(cohort, group.letter))
        rows.append(
            [
                Badge(group.letter, label, cohort.colour(group.letter)),
                group.classes,
                group.students,
                *(cohort.mark_cell(one.name, means.get(one.name)) for one in cohort.core),
            ]
        )
    header = [cohort.group_heading, words.say("Classes"), words.say("Students")]
    return Table(words.say("Average marks"), [*header, *(one.name for one in cohort.core)], rows)


def _group_keys(cohort: CohortView) -> list[LegendEntry]:
    return [
        LegendEntry(capital(group_label(cohort, letter)), cohort.colour(letter), letter=letter)
        for letter in cohort.members
        if letter
    ]


def _dots_section(cohort: CohortView, subjects: list[Subject]) -> Section:
    say = cohort.words.say
    return Section(
        "dots",
        say("Class averages"),
        text=[say("Each dot is a class. The stroke and its number show the row’s average.")],
        drawings=[dots_chart(cohort, subject) for subject in subjects],
        legend=_group_keys(cohort),
    )


def _trend_section(cohort: CohortView, subjects: list[Subject]) -> Section | None:
    say = cohort.words.say
    earlier = {name for term in cohort.terms[:-1] for name in term.subjects}
    drawings = [trend_chart(cohort, subject) for subject in subjects if subject.name in earlier]
    if not drawings:
        return None
    text = say(
        "When every line rises or falls together, an easier or harder paper is as likely a "
        "cause as the students. Look for a line that parts from the others."
    )
    return Section("trend", say("Each subject over time"), text=[text], drawings=drawings)


def _spread_section(cohort: CohortView, subjects: list[Subject]) -> Section:
    say = cohort.words.say
    return Section(
        "spread",
        say("How marks are spread"),
        text=[
            say(
                "A wide, low curve means that students are far apart. Two humps mean a stronger "
                "and a weaker half. Stronger marks are always to the right."
            ),
            say(
                "The curves are smoothed, and the most extreme marks are pulled in, so that no "
                "student can be picked out. Each class’s own curve is on its card."
            ),
        ],
        drawings=[spread_chart(cohort, subject) for subject in subjects],
        legend=_group_keys(cohort),
    )


def _bands_section(cohort: CohortView, subjects: list[Subject]) -> Section | None:
    drawings = [bands_chart(cohort, subject) for subject in subjects if subject.band_edges]
    title = cohort.words.say("Grades in each group")
    return Section("bands", title, drawings=drawings) if drawings else None


def _likeness_section(cohort: CohortView) -> Section | None:
    """A pair's overlap is one minus its width."""
    words, likeness = cohort.words, cohort.now.likeness
    if likeness is None or likeness.mean_width is None or likeness.mean_chance is None:
        return None
    count = len(cohort.now.classes)
    lead = words.say(
        "On average, the marks of two classes overlap by {overlap}. Classes made up at random "
        "would overlap by {chance}.",
        overlap=words.percent(1 - likeness.mean_width),
        chance=words.percent(1 - likeness.mean_chance),
    )
    if count == 2:
        return Section("likeness", words.say("How alike the classes are"), text=[lead])
    names = [
        words.say("Alike"),
        words.say("A little apart"),
        words.say("Clearly apart"),
        words.say("Far apart"),
    ]
    text = [words.say("On the map, alike classes lie close together.")]
    if cohort.now.verdict == "alike":
        text = [words.say("Chance could explain the gaps shown here.")]
    if count > MOST_SQUARES:
        text.append(words.say("Each square stands for several neighbouring classes."))
    return Section(
        "likeness",
        words.say("How alike the classes are"),
        text=[" ".join([lead, *text])],
        drawings=[map_chart(cohort, likeness), heat_chart(cohort, likeness)],
        legend=[
            LegendEntry(name, colour, 12)
            for name, colour in zip(names, shades(len(WIDTH_STEPS) + 1), strict=True)
        ],
        tables=[_nearest_table(cohort, likeness)],
        help=[
            words.say(
                "Overlap is the part that two classes’ curves have in common, averaged over the "
                "subjects. Even classes made up at random do not overlap fully, and small ones "
                "less so. That is why each overlap is shown beside what chance would give."
            ),
            words.say("The directions on the map have no meaning; only the distances do."),
        ],
    )


def _nearest_table(cohort: CohortView, likeness: Likeness) -> Table:
    say, classes = cohort.words.say, cohort.now.classes
    rows: list[list[Cell]] = []
    for one, other in enumerate(likeness.nearest):
        pair = pair_index(one, other, len(classes))
        overlaps = [percent(1 - likeness.widths[pair]), percent(1 - likeness.chance[pair])]
        rows.append([cohort.link(classes[one]), cohort.link(classes[other]), *overlaps])
    header = [say("Class"), say("Compared with"), say("Overlap"), say("Overlap by chance")]
    return Table(say("Each class’s closest match"), header, rows, folded=True)
