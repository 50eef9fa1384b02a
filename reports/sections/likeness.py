"""Which classes are most alike. A pair's overlap is one minus its width."""

from classlens.reports.charts.likeness import (
    MOST_SQUARES,
    WIDTH_STEPS,
    heat_chart,
    map_chart,
    pair_index,
)
from classlens.reports.charts.palette import shades
from classlens.reports.results import Likeness
from classlens.reports.sections.section import LegendEntry, Section
from classlens.reports.tables import Cell, Table, percent
from classlens.reports.view import CohortView


def likeness_section(cohort: CohortView) -> Section | None:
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
