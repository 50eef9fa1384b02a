"""Turns a saved result into the files that people read."""

from collections.abc import Iterator

from classlens.reports.cohorts import cohorts_of, current
from classlens.reports.findings import first_screen, headlines
from classlens.reports.heading import heading_of
from classlens.reports.language import words_for
from classlens.reports.pages import render_page
from classlens.reports.results import Results
from classlens.reports.tables import Table
from classlens.reports.workbook import write_workbook


def render_files(results: Results, language: str) -> Iterator[tuple[str, bytes]]:
    words = words_for(language)
    cohorts = current(cohorts_of(results, words))
    yield (
        "report.html",
        render_page(
            "templates/report.html.jinja",
            language,
            heading=heading_of(results, cohorts, words),
            invented=results.invented,
            first_screen=first_screen(results, cohorts, words),
            sections=[],
            chapters=[],
            closing=[],
        ).encode(),
    )
    yield (
        "report.xlsx",
        write_workbook(
            [Table("Findings", ["Finding"], [[line] for line in headlines(results, language)])],
            words,
        ),
    )
