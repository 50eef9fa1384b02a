"""Whether a class's marks are in line with its exam marks. No teacher is named."""

from collections.abc import Sequence

from classlens.reports.answers import BulletPoint
from classlens.reports.charts.drawing import Drawing
from classlens.reports.questions.ranges import (
    MOST_CHARTS,
    RangeRow,
    estimate_cells,
    interval_headings,
    ranges_chart,
)
from classlens.reports.saved.progress import Finding
from classlens.reports.saved.questions import Marking
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Table, stack
from classlens.reports.view import CohortView, decimals, low_is_good


def word_marking(finding: Finding, cohort: CohortView) -> tuple[str, str]:
    words, key = cohort.words, (finding.school or "", finding.class_name or "")
    own = {
        subject: marking
        for subject in finding.after
        for marking in cohort.now.questions.marking[subject]
        if (marking.school, marking.name) == key
    }
    names = {
        "name": cohort.label(cohort.by_name[key]),
        "subject": finding.subject or words.join(own, most=3),
    }
    # Of several subjects, whose scales may differ, the figures are of the clearest.
    subject = max(
        own, key=lambda name: abs(own[name].estimate) / (cohort.subjects[name].figures.sd or 1)
    )
    mark, marking = finding.after[subject], own[subject]
    lead = -marking.estimate if low_is_good(cohort.subjects[subject]) else marking.estimate
    text = words.say(
        "Its marks in {subject} average {mark}, and its exam {exam}. In other classes, students "
        "with the same exam marks get about {elsewhere}. This is a case for moderation.",
        subject=subject,
        mark=cohort.mark(subject, mark),
        exam=cohort.mark(subject, marking.exam_mean),
        elsewhere=cohort.mark(subject, mark - lead),
    )
    if finding.direction == "up":
        return words.say("{name}’s marks in {subject} look generous beside its exam", **names), text
    return words.say("{name}’s marks in {subject} look strict beside its exam", **names), text


def marking_section(cohorts: Sequence[CohortView]) -> Section | None:
    marked = [cohort for cohort in cohorts if cohort.now.questions.marking]
    if not marked:
        return None
    words, points = cohorts[0].words, []
    for cohort in marked:
        for finding in cohort.findings:
            if finding.kind == "marking" and (result := cohort.class_of(finding)):
                title, text = word_marking(finding, cohort)
                points.append(BulletPoint(text, title=title, target=cohort.link(result).target))
    drawings = [
        _chart(cohort, subject, classes)
        for cohort in marked
        for subject, classes in cohort.now.questions.marking.items()
        if cohort.few_classes and any(marking.out_of_line for marking in classes)
    ]
    if points:
        lead = words.say("Some marks are out of line with the exam, and worth moderating.")
    else:
        lead = words.say(
            "No class’s marks are further from its exam marks than classes ordinarily are."
        )
    table = stack("", [({}, marking_table(cohort)) for cohort in marked])
    title = words.say("Every class and subject against the exam")
    return Section(
        f"marking-{cohorts[0].number}",
        words.say("Are marks in line with the exam?"),
        lead=lead,
        points=points,
        drawings=drawings[:MOST_CHARTS],
        tables=[Table(title, table.header, table.rows, folded=True).without_empty_columns()],
        help=[
            words.say(
                "Each class is set against students with the same exam mark in the other classes, "
                "so an exam that was hard for everyone changes nothing. Plus means more generous. "
                "The lines and ranges are 95% intervals."
            ),
            words.say(
                "The marks cannot say which is right: the class may have been marked differently, "
                "or may have had an unusual exam. A second marker’s look at some work can."
            ),
        ],
    )


def _chart(cohort: CohortView, subject: str, classes: Sequence[Marking]) -> Drawing:
    rows = [
        RangeRow(
            cohort.label(cohort.by_name[one.school, one.name]),
            one.estimate,
            one.interval,
            one.out_of_line,
        )
        for one in classes
    ]
    title = cohort.words.say(
        "{subject}: marks above others with the same exam mark", subject=subject
    )
    return ranges_chart(title, rows, None, cohort.words)


def marking_table(cohort: CohortView) -> Table:
    say = cohort.words.say
    header = [say("Class"), say("Subject"), say("Average mark"), say("Average exam mark")]
    header += [say("Above others with the same exam mark"), *interval_headings(cohort.words)]
    rows: list[list[Cell]] = []
    for subject, classes in cohort.now.questions.marking.items():
        for marking in classes:
            entry = cohort.by_name[marking.school, marking.name]
            rows.append(
                [
                    cohort.link(entry),
                    subject,
                    cohort.mark_cell(subject, entry.means.get(subject)),
                    cohort.mark_cell(subject, marking.exam_mean),
                    *estimate_cells(marking, decimals(cohort.subjects[subject])),
                    say("yes") if marking.out_of_line else None,
                ]
            )
    return Table("", [*header, say("Out of line")], rows)
