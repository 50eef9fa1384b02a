"""The groups in real marks: their averages, how their marks are spread, and the grade bands."""

from collections.abc import Iterator

from classlens.reports.charts.averages import dots_chart
from classlens.reports.charts.bands import bands_chart
from classlens.reports.charts.curves import Curve, curves_chart, occupied
from classlens.reports.charts.drawing import Axis, Drawing
from classlens.reports.charts.palette import FAINT, NEUTRAL, group_colour, group_dash
from classlens.reports.findings import sentences
from classlens.reports.language import capital
from classlens.reports.results import Figures, Subject
from classlens.reports.sections.section import Key, Section
from classlens.reports.tables import Badge, Cell, Shares, Table, percent
from classlens.reports.view import CohortView, band_names, weak_to_strong


def averages_section(cohort: CohortView) -> Section:
    words = cohort.words
    differing = [subject.name for subject in cohort.now.by_subject if subject.differs]
    if cohort.now.verdict == "alike":
        lead = words.say(
            "Taken together, the class averages lie as close as chance would put them."
        )
    elif differing:
        lead = words.say(
            "The class averages differ by more than chance in {subjects}.",
            subjects=words.join(differing, 8),
        )
    else:
        lead = words.say("In no single subject do the class averages differ by more than chance.")
    strokes = words.say("Each dot is a class. The stroke and its number show the row’s average.")
    return Section(
        "groups",
        words.say("The groups") if cohort.now.verdict == "groups" else words.say("Class averages"),
        f"{lead} {strokes}",
        drawings=[dots_chart(cohort, subject) for subject in cohort.now.by_subject],
        tables=[_overview_table(cohort)],
        help=[
            words.say(
                "Classes are grouped by all their marks, not only by averages: also by how far "
                "apart the students are, and by which subjects they are strong in."
            ),
            words.say(
                "A class’s marks depend mostly on who is in it. They do not measure its teachers."
            ),
        ],
    )


def _overview_table(cohort: CohortView) -> Table:
    words, subjects = cohort.words, cohort.now.by_subject
    rows: list[list[Cell]] = [
        [
            Badge(group.letter, capital(sentences.group_traits(cohort, group))),
            group.classes,
            group.students,
            *(
                cohort.mark_cell(each.name, figures.mean)
                if (figures := group.figures.get(each.name))
                else None
                for each in subjects
            ),
        ]
        for group in cohort.groups
    ]
    overall = [cohort.mark_cell(each.name, each.figures.mean) for each in subjects]
    rows.append([words.say("All classes"), len(cohort.now.classes), cohort.students, *overall])
    header = [cohort.group_heading, words.say("Classes"), words.say("Students"), *cohort.subjects]
    return Table(words.say("Average marks"), header, rows, totals=frozenset([len(rows) - 1]))


def figure_headings(cohort: CohortView) -> list[str]:
    say = cohort.words.say
    return [say("Students"), say("Average"), say("Likely from"), say("Likely to"), say("Spread")]


def figure_cells(cohort: CohortView, subject: str, figures: Figures) -> list[Cell]:
    marks = (figures.mean, *figures.interval, figures.sd)
    return [figures.marks, *(cohort.mark_cell(subject, mark) for mark in marks)]


def group_rows(cohort: CohortView, subject: Subject) -> Iterator[tuple[Badge, Figures]]:
    """Each group that has the subject, and then the whole cohort."""
    for group in cohort.groups:
        if figures := group.figures.get(subject.name):
            yield Badge(group.letter, capital(cohort.group_name(group.letter))), figures
    yield Badge("", cohort.words.say("All classes")), subject.figures


def _figures_table(cohort: CohortView) -> Table:
    words = cohort.words
    rows = [
        [subject.name, name, *figure_cells(cohort, subject.name, figures)]
        for subject in cohort.now.by_subject
        for name, figures in group_rows(cohort, subject)
    ]
    header = [words.say("Subject"), cohort.group_heading, *figure_headings(cohort)]
    return Table(words.say("Likely ranges and spread"), header, rows, folded=True)


def spread_section(cohort: CohortView) -> Section:
    words = cohort.words
    if cohort.groups:
        lead = words.say(
            "A curve is highest where most students are. Where curves overlap, the classes have "
            "students with the same marks."
        )
        legend = [
            Key(capital(sentences.group_traits(cohort, group)), letter=group.letter)
            for group in cohort.groups
        ]
    else:
        lead = words.say("A curve is highest where most students are.")
        legend = [Key(words.say("All classes"), NEUTRAL)]
        if cohort.few_classes:
            legend.append(Key(words.say("One class"), FAINT, 1))
    return Section(
        "spread",
        words.say("How marks are spread"),
        lead,
        text=[
            sentences.halves(cohort, capital(cohort.group_name(group.letter)), group.halves)
            for group in cohort.groups
            if group.halves
        ],
        drawings=[spread_chart(cohort, subject) for subject in cohort.now.by_subject],
        legend=legend,
        tables=[_figures_table(cohort)],
        help=[
            words.say(
                "A wide, low curve means that students are far apart. Two humps mean a stronger "
                "and a weaker half. Stronger marks are always to the right."
            ),
            words.say(
                "The curves are smoothed, and the most extreme marks are pulled in, so that no "
                "student can be picked out. Each class’s own curve is on its card."
            ),
            words.say(
                "An average has some luck in it; the likely range shows how much. The spread is "
                "how far a student’s mark typically lies from the average."
            ),
        ],
    )


def spread_chart(cohort: CohortView, subject: Subject) -> Drawing:
    curves = [
        Curve(figures.curve, group_colour(group.letter), group.letter, group_dash(group.letter))
        for group in cohort.groups
        if (figures := group.figures.get(subject.name))
    ]
    if not curves:
        classes = cohort.now.classes if cohort.few_classes else ()
        own = [each.figures[subject.name] for each in classes if subject.name in each.figures]
        curves = [Curve(figures.curve, FAINT, thin=True) for figures in own]
        curves.append(Curve(subject.figures.curve))
    shown = occupied(subject.figures.curve)
    marks = Axis(0, len(subject.figures.curve) - 1, *subject.axis)
    ends = weak_to_strong(subject, marks.at(shown[0]), marks.at(shown[-1]))
    curves = [curve._replace(heights=curve.heights[shown.start : shown.stop]) for curve in curves]
    return curves_chart(subject.name, curves, ends, cohort.words)


def bands_section(cohort: CohortView) -> Section:
    words, subject = cohort.words, cohort.telling_subject
    names, figures = band_names(subject, words), subject.figures
    lead = words.say(
        "In {subject}, {weak_share} of all students are {weakest} and {strong_share} are "
        "{strongest}.",
        subject=subject.name,
        weak_share=words.percent(figures.bands[0] / figures.marks),
        weakest=names[0],
        strong_share=words.percent(figures.bands[-1] / figures.marks),
        strongest=names[-1],
    )
    drawings = [
        bands_chart(
            each.name,
            band_names(each, words),
            [(name.letter, total.bands) for name, total in group_rows(cohort, each)],
            words,
        )
        for each in cohort.now.by_subject
    ]
    tables = [_bands_table(cohort, each) for each in cohort.now.by_subject]
    return Section(
        "bands",
        words.say("Students at each grade"),
        lead,
        drawings=drawings,
        tables=sorted(tables, key=lambda table: table.folded) if cohort.few_classes else [],
        help=[
            words.say(
                "The bars and the shaded rows give shares, so that groups of different sizes can "
                "be compared. A class’s row counts its students. The workbook has every count."
            )
        ],
    )


def _bands_table(cohort: CohortView, subject: Subject) -> Table:
    words = cohort.words
    rows: list[list[Cell]] = []
    totals = set()
    for name, total in group_rows(cohort, subject):
        for each in cohort.members.get(name.letter, []):
            if figures := each.figures.get(subject.name):
                rows.append([cohort.label(each), Shares(figures.bands), *figures.bands])
        totals.add(len(rows))
        rows.append([name, Shares(total.bands), *(percent(n / total.marks) for n in total.bands)])
    header = [words.say("Class"), words.say("Share of students"), *band_names(subject, words)]
    title = words.say("Students in each class: {subject}", subject=subject.name)
    return Table(title, header, rows, subject is not cohort.telling_subject, frozenset(totals))
