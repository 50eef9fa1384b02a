"""A district's overview: each school's marks, change and own findings. It ranks no school."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from classlens.reports.answers import Answer, BulletPoint
from classlens.reports.findings import first_screen, leading_findings, word_finding
from classlens.reports.findings.summary import FINDINGS_ANCHOR, verdict_names
from classlens.reports.heading import heading_of
from classlens.reports.language import Words, words_for
from classlens.reports.pages import render_page
from classlens.reports.privacy import RecipientsCopy
from classlens.reports.saved.progress import Finding
from classlens.reports.sections.averages import average_cell, shading_legend
from classlens.reports.sections.section import Section
from classlens.reports.sections.sources import provenance_section, reading_section
from classlens.reports.tables import Cell, Link, Table
from classlens.reports.view import (
    MOST_TERMS,
    CohortView,
    cohort_by_subject,
    cohorts_of,
    current,
    school_name,
)

#: The rest of a school's findings are counted, and are in its own report.
_MOST_FINDINGS_OF_A_SCHOOL = 4
#: With more schools, the tables that say less are folded.
_FEW_SCHOOLS = 8

YearAndSubject = tuple[str | None, str | None]


class SchoolSummary(NamedTuple):
    """One school of the district, in its own newest term."""

    name: str
    #: Its name for readers, which leads to its own report.
    link: Link
    #: The id of its findings in the overview.
    anchor: str
    cohorts: list[CohortView]
    findings: list[Finding]
    needs_a_look: bool

    @property
    def term(self) -> str:
        return self.cohorts[0].now.term


def render_overview_page(
    results: RecipientsCopy, language: str, links: Sequence[Link], pages: Mapping[str, str]
) -> bytes:
    """`pages` has the address of each school's own report."""
    words = words_for(language)
    every_term = cohorts_of(results, words)
    cohorts = [replace(one, page=pages.get(one.now.school or "")) for one in current(every_term)]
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
) -> list[SchoolSummary]:
    common_falls = _common_falls(results, len(pages))
    schools = []
    for number, (name, page) in enumerate(pages.items(), start=1):
        findings = [finding for finding in results.findings if finding.school == name]
        schools.append(
            SchoolSummary(
                name,
                Link(school_name(name, words), page),
                f"school-{number}",
                [cohort for cohort in cohorts if cohort.now.school == name],
                findings,
                any(_needs_a_look(finding, common_falls) for finding in findings),
            )
        )
    return schools


def _common_falls(results: RecipientsCopy, schools: int) -> set[YearAndSubject]:
    """Where most schools fell together, the paper is the likely cause."""
    fallen = Counter(
        (finding.year, finding.subject)
        for finding in results.findings
        if finding.kind == "shift" and finding.direction == "down"
    )
    return {paper for paper, count in fallen.items() if count > schools / 2}


def _needs_a_look(finding: Finding, common_falls: set[YearAndSubject]) -> bool:
    match finding.kind:
        case "shift" if (finding.year, finding.subject) in common_falls:
            return False
        case "shift" | "progress" | "apart" | "school":
            return finding.direction == "down"
        case "gap":
            return finding.direction == "up"
        case _:
            return True


def _leading_here(
    answers: list[Answer], results: RecipientsCopy, schools: list[SchoolSummary]
) -> list[Answer]:
    """A leading finding that names no class leads to its school's findings in the overview."""
    anchors = {school.name: f"#{school.anchor}" for school in schools}
    points = list(answers[0].points)
    for place, finding in enumerate(leading_findings(results)):
        if not finding.class_name:
            points[place] = replace(points[place], target=anchors.get(finding.school or "", ""))
    return [replace(answers[0], points=points), *answers[1:]]


def _points(school: SchoolSummary, words: Words) -> list[BulletPoint]:
    shown = school.findings[:_MOST_FINDINGS_OF_A_SCHOOL]
    points = [word_finding(finding, school.cohorts) for finding in shown]
    if rest := len(school.findings) - len(shown):
        points.append(
            BulletPoint(
                words.plural(
                    "{n} more is in its own report.", "{n} more are in its own report.", rest
                )
            )
        )
    return points


def _marks_section(results: RecipientsCopy, schools: list[SchoolSummary], words: Words) -> Section:
    say = words.say
    marked = [Link(one.link.text, f"#{one.anchor}") for one in schools if one.needs_a_look]
    names = f"{words.join(link.text for link in marked)}."
    lead = words.plural(
        "{n} of {total} schools needs a look.",
        "{n} of {total} schools need a look.",
        len(marked),
        total=words.number(len(schools)),
    )
    text = [say("Schools are in the order of their names. Their averages do not rank them.")]
    if results.school_progress:
        text.append(
            say(
                "The small number is progress: how much better (+) or worse (−) a school did than "
                "students in the other schools who had the same marks before."
            )
        )
    help_texts = [
        say(
            "A school needs a look when one of its findings is a fall, a need for support, a split "
            "class, marks out of line with an exam, or a growing gap. A fall that most schools "
            "share does not count, since the paper may have been harder."
        ),
        say(
            "Schools take in different students and may set different papers, so a higher average "
            "does not show better teaching. A few cells are always shaded; only a framed one is a "
            "finding."
        ),
    ]
    subjects = cohort_by_subject(cohort for school in schools for cohort in school.cohorts)
    return Section(
        "schools",
        say("The schools"),
        lead,
        text,
        points=[BulletPoint(names, title=say("⚑ Needs a look"), links=marked)] if marked else [],
        legend=shading_legend(words) if results.school_progress else [],
        tables=[
            _marks_table(results, schools, subjects, words, baseline=False),
            _marks_table(results, schools, subjects, words, baseline=True),
            _terms_table(results, schools, subjects, words),
        ],
        help=help_texts,
    )


def _marks_table(
    results: RecipientsCopy,
    schools: list[SchoolSummary],
    subjects: Mapping[str, CohortView],
    words: Words,
    *,
    baseline: bool,
) -> Table:
    """With progress since the previous term, or since the baseline if that is another term."""
    say, newest = words.say, {school.name: school.term for school in schools}
    progress = {
        (own.school, own.subject): made
        for own in results.school_progress
        if own.term == newest[own.school]
        and (made := own.progress_since_baseline if baseline else own.progress)
    }
    several_terms = len(set(newest.values())) > 1
    rows = []
    for school in schools if progress or not baseline else ():
        averages = results.school_averages[school.term, school.name]
        row: list[Cell] = [
            school.link,
            _findings_cell(school, words),
            school.term if several_terms else None,
            sum(len(cohort.now.classes) for cohort in school.cohorts),
        ]
        for subject, cohort in subjects.items():
            made = progress.get((school.name, subject))
            found = made is not None and _is_finding(school, subject, made.since)
            row.append(
                average_cell(cohort, subject, averages[subject], made, found=found)
                if subject in averages
                else None
            )
        rows.append(row)
    title = say("Average marks")
    if earlier := {made.since for made in progress.values()}:
        terms = words.join(term for term in results.terms if term in earlier)
        title = say("Average marks, and progress since {terms}", terms=terms)
    header = [say("School"), say("Findings"), say("Term"), say("Classes"), *subjects]
    folded = baseline and len(rows) > _FEW_SCHOOLS
    return Table(title, header, rows, folded).without_empty_columns()


def _is_finding(school: SchoolSummary, subject: str, since: str) -> bool:
    return any(
        finding.kind == "school" and finding.subject in (None, subject) and finding.since == since
        for finding in school.findings
    )


def _findings_cell(school: SchoolSummary, words: Words) -> Link | None:
    if school.needs_a_look:
        return Link(words.say("⚑ Needs a look"), f"#{school.anchor}")
    count = len(school.findings)
    text = words.plural("{n} finding", "{n} findings", count)
    return Link(text, f"#{school.anchor}") if count else None


def _terms_table(
    results: RecipientsCopy,
    schools: list[SchoolSummary],
    subjects: Mapping[str, CohortView],
    words: Words,
) -> Table:
    """The plain averages, in which a slow slide shows. Empty in the first term."""
    terms = results.terms[-MOST_TERMS:]

    def over_terms(school: SchoolSummary, subject: str) -> str | None:
        marks = [
            results.school_averages.get((term, school.name), {}).get(subject) for term in terms
        ]
        texts = ["–" if mark is None else subjects[subject].mark(subject, mark) for mark in marks]
        return " → ".join(texts) if marks.count(None) < len(marks) else None

    rows: list[list[Cell]] = [
        [school.link, *(over_terms(school, subject) for subject in subjects)]
        for school in (schools if len(terms) > 1 else ())
    ]
    title = words.say("Average marks, from {first} to {last}", first=terms[0], last=terms[-1])
    return Table(title, [words.say("School"), *subjects], rows, folded=len(rows) > _FEW_SCHOOLS)


def _groupings_section(schools: list[SchoolSummary], words: Words) -> Section:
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
    header = [say("School"), say("Year group"), say("Classes"), say("Students"), say("Comparison")]
    table = Table(say("Year groups and courses"), header, rows, folded=len(schools) > _FEW_SCHOOLS)
    title = say("Do each school’s classes differ?")
    return Section("groupings", title, tables=[table.without_empty_columns()])
