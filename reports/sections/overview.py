"""Many comparisons in one table: a district's schools, or a school's courses. Never ranked."""

from collections import Counter
from collections.abc import Mapping, Sequence

from classlens.reports.charts.drawing import Drawing
from classlens.reports.charts.verdicts import counts_chart
from classlens.reports.findings.summary import verdict_names
from classlens.reports.language import Words
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Link, Table
from classlens.reports.view import CohortView, school_name


def schools_section(cohorts: list[CohortView], links: Mapping[str, str], words: Words) -> Section:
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


def chapters_section(cohorts: list[CohortView], links: Sequence[Link], words: Words) -> Section:
    """`links` lead to each cohort's chapter."""
    rows = [[link, *_outcome(cohort)] for link, cohort in zip(links, cohorts, strict=True)]
    header = [words.say("Comparison"), *_outcome_headings(words)]
    table = Table(words.say("Findings"), header, rows).without_empty_columns()
    return Section("overview", words.say("What the comparisons found"), tables=[table])


def verdicts_chart(cohorts: list[CohortView], words: Words) -> Drawing:
    found = Counter(cohort.now.verdict for cohort in cohorts)
    counts = {name: found[kind] for kind, name in verdict_names(words).items()}
    return counts_chart(words.say("What the comparisons found"), counts, words)


def schools_table(cohorts: list[CohortView], links: Mapping[str, str], words: Words) -> Table:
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
                *_outcome(cohort),
            ]
        )
    say = words.say
    header = [say("School"), say("Year group"), say("Term"), *_outcome_headings(words)]
    return Table(say("Findings by school"), header, rows).without_empty_columns()


def _outcome_headings(words: Words) -> list[str]:
    say = words.say
    return [say("Classes"), say("Students"), say("Finding"), say("Really changed"), say("Left out")]


def _outcome(cohort: CohortView) -> list[Cell]:
    return [
        len(cohort.now.classes),
        cohort.students,
        verdict_names(cohort.words)[cohort.now.verdict],
        cohort.listed(cohort.changed, 3) or None,
        cohort.listed(cohort.now.left_out, 3) or None,
    ]
