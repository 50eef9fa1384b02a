"""A district's overview: each school's marks, change and own findings. It ranks no school."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from classlens.reports.findings import first_screen, leading_findings, word_finding
from classlens.reports.findings.answers import Answer, Point
from classlens.reports.findings.summary import FINDINGS_ANCHOR, verdict_names
from classlens.reports.heading import heading_of
from classlens.reports.language import Words, words_for
from classlens.reports.pages import render_page
from classlens.reports.privacy import RecipientsCopy
from classlens.reports.saved.progress import Finding
from classlens.reports.sections.averages import average_cell
from classlens.reports.sections.section import Section
from classlens.reports.sections.sources import provenance_section, reading_section
from classlens.reports.tables import Cell, Link, Table
from classlens.reports.view import CohortView, cohorts_of, current, school_name

#: The rest of a school's findings are counted, and are in its own report.
_MOST_FINDINGS_OF_A_SCHOOL = 4


class School(NamedTuple):
    """One school of the district, in its own newest term."""

    name: str
    #: Its name for readers, which leads to its own report.
    link: Link
    #: The id of its findings in the overview.
    anchor: str
    cohorts: list[CohortView]
    findings: list[Finding]

    @property
    def term(self) -> str:
        return self.cohorts[0].now.term

    @property
    def needs_a_look(self) -> bool:
        return not all(map(_is_good_news, self.findings))


def render_overview_page(
    results: RecipientsCopy, language: str, links: Sequence[Link], pages: Mapping[str, str]
) -> bytes:
    """`pages` has the address of each school's own report."""
    words = words_for(language)
    every_term = cohorts_of(results, words)
    cohorts = current(every_term)
    schools = _schools(results, cohorts, pages, words)
    return render_page(
        "templates/overview.html.jinja",
        language,
        heading=heading_of(results, cohorts, words),
        invented=results.invented,
        links=links,
        first_screen=_leading_here(first_screen(results, cohorts, words), results, schools),
        marks=_marks_section(results, schools, words) if schools else None,
        findings=[(school, _points(school, words)) for school in schools if school.findings],
        findings_anchor=FINDINGS_ANCHOR,
        closing=[
            _groupings_section(schools, words),
            reading_section(results, every_term, words),
            provenance_section(results, words),
        ],
    ).encode()


def _schools(
    results: RecipientsCopy, cohorts: list[CohortView], pages: Mapping[str, str], words: Words
) -> list[School]:
    schools = {
        name: School(name, Link(school_name(name, words), page), f"school-{number}", [], [])
        for number, (name, page) in enumerate(pages.items(), start=1)
    }
    for cohort in cohorts:
        schools[cohort.now.school or ""].cohorts.append(cohort)
    for finding in results.findings:
        schools[finding.school or ""].findings.append(finding)
    return list(schools.values())


def _is_good_news(finding: Finding) -> bool:
    return finding.direction == "up" and finding.kind in ("progress", "apart", "shift", "school")


def _leading_here(
    answers: list[Answer], results: RecipientsCopy, schools: list[School]
) -> list[Answer]:
    """The leading findings link to their schools' findings, as the overview has no class cards."""
    anchors = {school.name: f"#{school.anchor}" for school in schools}
    points = list(answers[0].points)
    for place, finding in enumerate(leading_findings(results)):
        points[place] = replace(points[place], target=anchors[finding.school or ""])
    return [replace(answers[0], points=points), *answers[1:]]


def _points(school: School, words: Words) -> list[Point]:
    shown = school.findings[:_MOST_FINDINGS_OF_A_SCHOOL]
    points = [replace(word_finding(finding, school.cohorts), target="") for finding in shown]
    if rest := len(school.findings) - len(shown):
        points.append(
            Point(
                words.plural(
                    "{n} more is in its own report.", "{n} more are in its own report.", rest
                )
            )
        )
    return points


def _marks_section(results: RecipientsCopy, schools: list[School], words: Words) -> Section:
    say = words.say
    lead = words.plural(
        "{n} of {total} schools needs a look.",
        "{n} of {total} schools need a look.",
        sum(school.needs_a_look for school in schools),
        total=words.number(len(schools)),
    )
    text = [
        say(
            "A school needs a look when one of its findings is not good news. Schools are in the "
            "order of their names: their students and papers differ, so averages do not rank them."
        )
    ]
    if results.school_progress:
        text.append(
            say(
                "Beside each average is the school’s progress: how far it is above or below "
                "students with the same earlier marks in the other schools. Deeper shades are "
                "more unusual."
            )
        )
    table = _marks_table(results, schools, words)
    return Section("schools", say("The schools"), lead, text, tables=[table])


def _marks_table(results: RecipientsCopy, schools: list[School], words: Words) -> Table:
    say = words.say
    # Any cohort that takes a subject knows how its marks are written.
    takers = {
        subject: cohort
        for school in schools
        for cohort in school.cohorts
        for subject in cohort.subjects
    }
    progress = {
        (one.term, one.school, one.subject): one.progress for one in results.school_progress
    }
    several_terms = len({school.term for school in schools}) > 1
    rows = []
    for school in schools:
        averages = results.school_averages[school.term, school.name]
        found = {finding.subject for finding in school.findings if finding.kind == "school"}
        row: list[Cell] = [school.link, _findings_cell(school, words)]
        row += [school.term if several_terms else None]
        row += [sum(len(cohort.now.classes) for cohort in school.cohorts)]
        for subject, cohort in takers.items():
            made = progress.get((school.term, school.name, subject))
            is_found = bool(found & {subject, None})
            row.append(
                average_cell(cohort, subject, averages[subject], made, found=is_found)
                if subject in averages
                else None
            )
        rows.append(row)
    header = [say("School"), say("Findings"), say("Term"), say("Classes"), *takers]
    return Table(say("Average marks"), header, rows).without_empty_columns()


def _findings_cell(school: School, words: Words) -> Link | None:
    if not school.findings:
        return None
    text = words.say("⚑ Needs a look") if school.needs_a_look else words.say("Good news")
    return Link(text, f"#{school.anchor}")


def _groupings_section(schools: list[School], words: Words) -> Section:
    say, verdicts = words.say, verdict_names(words)
    rows: list[list[Cell]] = [
        [
            school.link,
            cohort.name if cohort.named else None,
            len(cohort.now.classes),
            cohort.students,
            verdicts.get(cohort.now.verdict),
        ]
        for school in schools
        for cohort in school.cohorts
    ]
    header = [say("School"), say("Year group"), say("Classes"), say("Students"), say("Finding")]
    table = Table(say("Findings by school"), header, rows, folded=True).without_empty_columns()
    return Section("groupings", say("Do each school’s classes differ?"), tables=[table])
