"""A district's schools in one table, in the order read and never ranked."""

from collections import Counter
from collections.abc import Mapping

from classlens.reports.charts.drawing import Drawing
from classlens.reports.charts.verdicts import counts_chart
from classlens.reports.cohorts import Cohort, school_name
from classlens.reports.findings.summary import verdict_names
from classlens.reports.language import Words
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Link, Table


def schools_section(cohorts: list[Cohort], links: Mapping[str, str], words: Words) -> Section:
    """`links` has the address of each school's report, where the reader can reach it."""
    if links:
        lead = words.say("Choose a school’s name to open its own report.")
    else:
        lead = words.say("Each school has its own report, which is kept with this overview.")
    return Section(
        "schools",
        words.say("The schools"),
        lead,
        drawings=[verdicts_chart(cohorts, words)],
        tables=[schools_table(cohorts, links, words)],
    )


def verdicts_chart(cohorts: list[Cohort], words: Words) -> Drawing:
    found = Counter(cohort.now.verdict for cohort in cohorts)
    counts = {name: found[kind] for kind, name in verdict_names(words).items()}
    return counts_chart(words.say("What the comparisons found"), counts, words)


def schools_table(cohorts: list[Cohort], links: Mapping[str, str], words: Words) -> Table:
    say, findings = words.say, verdict_names(words)
    several_terms = len({cohort.now.term for cohort in cohorts}) > 1
    rows: list[list[Cell]] = []
    for cohort in cohorts:
        school = cohort.now.school or ""
        name = school_name(school, words)
        rows.append(
            [
                Link(name, links[school]) if school in links else name,
                cohort.name if cohort.named else None,
                cohort.now.term if several_terms else None,
                len(cohort.now.classes),
                cohort.students,
                findings[cohort.now.verdict],
                cohort.listed(cohort.changed, 3) or None,
                cohort.listed(cohort.now.left_out, 3) or None,
            ]
        )
    header = [say("School"), say("Year group"), say("Term"), say("Classes"), say("Students")]
    header += [say("Finding"), say("Really changed"), say("Left out")]
    return Table(say("Findings by school"), header, rows).without_empty_columns()
