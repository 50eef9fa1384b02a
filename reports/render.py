"""Turns a saved result into the files that people read."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from typing import NamedTuple

from classlens.reports.findings import first_screen
from classlens.reports.findings.answers import Answer, answers
from classlens.reports.findings.summary import MOST_COHORTS_TOLD
from classlens.reports.heading import heading_of, size_of
from classlens.reports.language import Words, words_for
from classlens.reports.pages import render_page
from classlens.reports.results import Results
from classlens.reports.scope import for_school
from classlens.reports.sections.cards import cards_section
from classlens.reports.sections.groups import averages_section, bands_section, spread_section
from classlens.reports.sections.likeness import likeness_section
from classlens.reports.sections.methods import methods_section
from classlens.reports.sections.overview import chapters_section, schools_section
from classlens.reports.sections.section import Section
from classlens.reports.sections.sources import provenance_section, reading_section
from classlens.reports.sections.terms import earlier_section, flow_section, trend_section
from classlens.reports.sheets import sheets
from classlens.reports.tables import Link
from classlens.reports.view import CohortView, cohorts_of, current, ended
from classlens.reports.workbook import write_workbook

#: What is told of each cohort, in order. A section with nothing to show gives None.
SECTIONS: tuple[Callable[[CohortView], Section | None], ...] = (
    averages_section,
    flow_section,
    trend_section,
    spread_section,
    bands_section,
    likeness_section,
    cards_section,
    methods_section,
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


def render_files(results: Results, language: str) -> Iterator[tuple[str, bytes]]:
    """Every file to publish, with its path under the output folder."""
    reported = {analysis.school for analysis in results.analyses} if results.district else set()
    folders = {each: f"schools/{_safe_name(each)}" for each in results.schools if each in reported}
    links = {school: f"{folder}/report.html" for school, folder in folders.items()}
    yield "report.html", render_report(results, language, links)
    yield "report.xlsx", render_workbook(results, language)
    for school, folder in folders.items():
        for name, content in render_files(for_school(results, school), language):
            yield f"{folder}/{name}", content


def render_report(results: Results, language: str, links: Mapping[str, str] | None = None) -> bytes:
    """One page. `links` lead from a district's overview to each school's report."""
    words = words_for(language)
    every_term = cohorts_of(results, words)
    cohorts = current(every_term)
    sections, chapters = _body(cohorts, results.district, links or {}, words)
    closing = [
        None if results.district else earlier_section(ended(every_term), words),
        reading_section(results, every_term, words),
        provenance_section(results, words),
    ]
    return render_page(
        "templates/report.html.jinja",
        language,
        heading=heading_of(results, cohorts, words),
        invented=results.invented,
        first_screen=first_screen(results, cohorts, words),
        sections=sections,
        chapters=chapters,
        closing=list(filter(None, closing)),
    ).encode()


def render_workbook(results: Results, language: str) -> bytes:
    words = words_for(language)
    return write_workbook(sheets(results, words), words)


def _body(
    cohorts: list[CohortView], district: bool, links: Mapping[str, str], words: Words
) -> tuple[list[Section], list[Chapter]]:
    """What follows the first screen."""
    if district and cohorts:
        return [schools_section(cohorts, links, words)], []
    if len(cohorts) == 1:
        return _sections(cohorts[0]), []
    chapters = [_chapter(number, each, words) for number, each in enumerate(cohorts, start=1)]
    if len(cohorts) <= MOST_COHORTS_TOLD:
        return [], chapters
    anchors = [Link(chapter.title, f"#{chapter.id}") for chapter in chapters]
    return [chapters_section(cohorts, anchors, words)], chapters


def _sections(cohort: CohortView) -> list[Section]:
    if not cohort.now.classes:
        return []
    builders = SECTIONS if cohort.compared else _LONE_CLASS_SECTIONS
    return list(filter(None, (build(cohort) for build in builders)))


def _chapter(number: int, cohort: CohortView, words: Words) -> Chapter:
    scope = size_of([cohort], words)
    return Chapter(f"part{number}", cohort.name, scope, answers(cohort), _sections(cohort))


def _safe_name(school: str) -> str:
    """Legal on any system. The digest keeps it unique, and the same whoever else is in the run."""
    plain = unicodedata.normalize("NFKD", school.lower().replace("đ", "d")).encode(
        "ascii", "ignore"
    )
    readable = re.findall("[a-z0-9]+", plain.decode()[:48])
    return "-".join([*readable, sha256(school.encode()).hexdigest()[:8]])
