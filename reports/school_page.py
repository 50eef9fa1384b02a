"""A school's report page: the first screen, each year group, the cards, and the run's account."""

from collections.abc import Sequence
from typing import NamedTuple

from classlens.reports.findings import first_screen
from classlens.reports.heading import heading_of, size_of
from classlens.reports.language import Words, words_for
from classlens.reports.methods.agreement import agreement_section
from classlens.reports.pages import render_page
from classlens.reports.questions.gaps import gaps_section
from classlens.reports.questions.marking import marking_section
from classlens.reports.questions.sets import sets_section
from classlens.reports.results import Results
from classlens.reports.sections.averages import averages_section, courses_section
from classlens.reports.sections.cards import cards_section
from classlens.reports.sections.findings import charts_section, more_findings_section
from classlens.reports.sections.grades import grades_section
from classlens.reports.sections.groups import groups_section
from classlens.reports.sections.section import Section
from classlens.reports.sections.sources import provenance_section, reading_section
from classlens.reports.sections.terms import earlier_section, flow_section
from classlens.reports.tables import Link
from classlens.reports.view import YearGroup, cohorts_of, current, ended, year_groups


class Chapter(NamedTuple):
    """One year group."""

    id: str
    title: str
    scope: str
    sections: list[Section]


def render_school_page(results: Results, language: str, links: Sequence[Link] = ()) -> bytes:
    """`links` lead to the pages beside it, where the reader can reach those."""
    words = words_for(language)
    every_term = cohorts_of(results, words)
    cohorts = current(every_term)
    years = year_groups(cohorts)
    opening = [
        charts_section(results, cohorts, words),
        more_findings_section(results, cohorts, words),
    ]
    closing = [
        *(cards_section(year, named=len(years) > 1) for year in years),
        agreement_section(cohorts),
        earlier_section(ended(every_term), words),
        reading_section(results, every_term, words),
        provenance_section(results, words),
    ]
    return render_page(
        "templates/report.html.jinja",
        language,
        heading=heading_of(results, cohorts, words),
        invented=results.invented,
        links=links,
        first_screen=first_screen(results, cohorts, words),
        sections=[section for section in opening if section],
        chapters=[_chapter(results, year, words) for year in years],
        closing=[section for section in closing if section],
    ).encode()


def _chapter(results: Results, year: YearGroup, words: Words) -> Chapter:
    forms = [cohort for cohort in year.forms if cohort.now.classes]
    sections: list[Section | None] = []
    for cohort in forms:
        sections += [averages_section(cohort), groups_section(cohort), flow_section(cohort)]
    if any(cohort.now.classes for cohort in year.courses):
        sections.append(courses_section(year))
    sections += [asked(year.cohorts) for asked in (marking_section, gaps_section, sets_section)]
    sections.append(grades_section(year))
    scope = size_of(results, year.cohorts, words)
    return Chapter(year.anchor, year.name, scope, [section for section in sections if section])
