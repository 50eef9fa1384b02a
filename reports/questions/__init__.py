"""Marking, gaps between students and ability sets, as sections, sheets and sentences."""

from collections.abc import Callable, Sequence

from classlens.reports.language import Words
from classlens.reports.questions.gaps import gaps_section, gaps_table, word_gap
from classlens.reports.questions.marking import marking_section, marking_table, word_marking
from classlens.reports.questions.sets import sets_points, sets_section, sets_table
from classlens.reports.saved.progress import Finding
from classlens.reports.sections.section import Section
from classlens.reports.tables import Table
from classlens.reports.view import CohortView

__all__ = ["question_sections", "question_tables", "sets_points", "word_question"]


def question_sections(cohorts: Sequence[CohortView], findings: Sequence[Finding]) -> list[Section]:
    """For the cohorts of one year group. `findings` may be the whole school's."""
    places = {(cohort.now.term, cohort.now.cohort) for cohort in cohorts}
    own = [finding for finding in findings if (finding.term, finding.cohort) in places]
    sections = (
        marking_section(cohorts, [finding for finding in own if finding.kind == "marking"]),
        gaps_section(cohorts, [finding for finding in own if finding.kind == "gap"]),
        sets_section(cohorts),
    )
    return [section for section in sections if section]


def question_tables(words: Words) -> list[tuple[str, Callable[[CohortView], Table]]]:
    """Each sheet's title, and what gives one cohort's rows in it."""
    return [
        (words.say("Marking"), marking_table),
        (words.say("Gaps"), gaps_table),
        (words.say("Ability sets"), sets_table),
    ]


def word_question(finding: Finding, cohorts: Sequence[CohortView]) -> tuple[str, str]:
    """A `marking` or `gap` finding: who and what, and then the marks."""
    in_term = [cohort for cohort in cohorts if cohort.now.term == finding.term]
    home = next(cohort for cohort in in_term if cohort.now.cohort == finding.cohort)
    if finding.kind == "marking":
        return word_marking(finding, home)
    year_group = home.now.school, home.now.year
    return word_gap(
        finding, [one for one in in_term if (one.now.school, one.now.year) == year_group]
    )
