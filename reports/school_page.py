"""A school's report page: the first screen, then each year group, then the account of the run."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from classlens.reports.findings import first_screen
from classlens.reports.findings.answers import Answer, answers
from classlens.reports.heading import heading_of, size_of
from classlens.reports.language import Words, words_for
from classlens.reports.pages import render_page
from classlens.reports.results import Results
from classlens.reports.sections.cards import cards_section
from classlens.reports.sections.groups import averages_section, bands_section, spread_section
from classlens.reports.sections.likeness import likeness_section
from classlens.reports.sections.section import Section
from classlens.reports.sections.sources import provenance_section, reading_section
from classlens.reports.sections.terms import earlier_section, flow_section, trend_section
from classlens.reports.tables import Link
from classlens.reports.view import CohortView, cohorts_of, current, ended

#: What is told of each cohort, in order. A section with nothing to show gives None.
SECTIONS: tuple[Callable[[CohortView], Section | None], ...] = (
    averages_section,
    flow_section,
    trend_section,
    spread_section,
    bands_section,
    likeness_section,
    cards_section,
)
#: A lone class has nothing to be compared with, but its own marks are still of use.
_LONE_CLASS_SECTIONS = (trend_section, bands_section, cards_section)


class Chapter(NamedTuple):
    """One of several cohorts in a report."""

    id: str
    title: str
    scope: str
    answers: list[Answer]
    sections: list[Section]


def render_school_page(results: Results, language: str, links: Sequence[Link] = ()) -> bytes:
    """`links` lead to the pages beside it, where the reader can reach those."""
    words = words_for(language)
    every_term = cohorts_of(results, words)
    cohorts = current(every_term)
    chapters = [_chapter(number, cohort, words) for number, cohort in enumerate(cohorts, start=1)]
    closing = [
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
        sections=chapters[0].sections if len(chapters) == 1 else [],
        chapters=chapters if len(chapters) > 1 else [],
        closing=list(filter(None, closing)),
    ).encode()


def _sections(cohort: CohortView) -> list[Section]:
    if not cohort.now.classes:
        return []
    builders = SECTIONS if cohort.compared else _LONE_CLASS_SECTIONS
    return list(filter(None, (build(cohort) for build in builders)))


def _chapter(number: int, cohort: CohortView, words: Words) -> Chapter:
    scope = size_of([cohort], words)
    return Chapter(f"part{number}", cohort.name, scope, answers(cohort), _sections(cohort))
