"""A district's overview page."""

from collections.abc import Mapping, Sequence

from classlens.reports.findings import first_screen
from classlens.reports.heading import heading_of
from classlens.reports.language import words_for
from classlens.reports.pages import render_page
from classlens.reports.results import Results
from classlens.reports.sections.overview import schools_section
from classlens.reports.sections.sources import provenance_section, reading_section
from classlens.reports.tables import Link
from classlens.reports.view import cohorts_of, current


def render_overview_page(
    results: Results, language: str, links: Sequence[Link], pages: Mapping[str, str]
) -> bytes:
    words = words_for(language)
    every_term = cohorts_of(results, words)
    cohorts = current(every_term)
    return render_page(
        "templates/report.html.jinja",
        language,
        heading=heading_of(results, cohorts, words),
        invented=results.invented,
        links=links,
        first_screen=first_screen(results, cohorts, words),
        sections=[schools_section(cohorts, pages, words)] if cohorts else [],
        chapters=[],
        closing=[reading_section(results, every_term, words), provenance_section(results, words)],
    ).encode()
