"""The share of students at or above each grade edge, which schools must report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from classlens.reports.language import Words
from classlens.reports.privacy import withheld
from classlens.reports.results import Figures, Subject
from classlens.reports.sections.section import Section
from classlens.reports.tables import Bound, Cell, Table, percent, stack
from classlens.reports.view import CohortView, YearGroup, grade, low_is_good

#: Columns of shares that fit across a printed page.
_MOST_COLUMNS = 12


def grades_section(year: YearGroup) -> Section | None:
    words = year.cohorts[0].words
    tables = [table for cohort in year.forms for table in _class_tables(cohort)]
    tables += _course_tables(year.courses)
    if not tables:
        return None
    lead = words.say("The share of students who reach each grade, or do better.")
    cells = (cell for table in tables for row in table.rows for cell in row)
    if any(isinstance(cell, Bound) for cell in cells):
        lead += " " + words.say(
            "Where nearly a whole class is in the weakest band, only a limit is given, so that "
            "no student’s grade can be told."
        )
    return Section(
        f"grades-{year.anchor}", words.say("Students at each grade"), lead, tables=tables
    )


def _edge_names(subject: Subject, words: Words) -> list[str]:
    """Each edge, with the name of the band that it opens."""
    sign = "≤" if low_is_good(subject) and not subject.scale.letters else "≥"
    edges = [
        f"{sign}\N{NO-BREAK SPACE}{grade(subject, edge, words)}" for edge in subject.band_edges
    ]
    names = subject.band_names[1:] or [""] * len(edges)
    return [f"{name} {edge}".strip() for name, edge in zip(names, edges, strict=True)]


def _edge_shares(figures: Figures, words: Words) -> list[Cell]:
    """Withheld students may be in any band, so with any of those a share is an upper limit."""
    reached = [figures.marks - sum(figures.bands[:band]) for band in range(1, len(figures.bands))]
    if withheld(figures):
        limits = [math.ceil(100 * count / figures.marks) / 100 for count in reached]
        return [Bound(f"≤{words.percent(limit)}") for limit in limits]
    return [percent(count / figures.marks) for count in reached]


def _class_tables(cohort: CohortView) -> Iterator[Table]:
    """As many tables, of a few subjects each, as it takes."""
    graded = [subject for subject in cohort.now.by_subject if subject.band_edges]
    if not graded:
        return
    abreast = max(_MOST_COLUMNS // max(len(subject.band_edges) for subject in graded), 1)
    for first in range(0, len(graded), abreast):
        yield _class_table(cohort, graded[first : first + abreast])


def _class_table(cohort: CohortView, subjects: Sequence[Subject]) -> Table:
    words = cohort.words
    rows: list[list[Cell]] = []
    for result in cohort.now.classes:
        shares: list[Cell] = []
        for subject in subjects:
            figures = result.figures.get(subject.name)
            shares += _edge_shares(figures, words) if figures else [None] * len(subject.band_edges)
        if any(share is not None for share in shares):
            rows.append([cohort.link(result), *shares])
    totals = [share for subject in subjects for share in _edge_shares(subject.figures, words)]
    rows.append([words.say("All classes"), *totals])
    return Table(
        words.join(subject.name for subject in subjects),
        [words.say("Class"), *(name for one in subjects for name in _edge_names(one, words))],
        rows,
        totals=frozenset([len(rows) - 1]),
        spans=[("", 1), *((subject.name, len(subject.band_edges)) for subject in subjects)],
    )


def _course_tables(courses: Sequence[CohortView]) -> list[Table]:
    """One with a row for each course, and a folded one with a row for each class."""
    by_course, by_class = [], []
    for cohort in courses:
        words = cohort.words
        for subject in (one for one in cohort.now.by_subject if one.band_edges):
            course = {words.say("Course"): subject.name}
            header = [words.say("Students"), *_edge_names(subject, words)]
            total = [subject.figures.marks, *_edge_shares(subject.figures, words)]
            by_course.append((course, Table("", header, [total])))
            rows = [
                [cohort.link(result), figures.marks, *_edge_shares(figures, words)]
                for result in cohort.now.classes
                if (figures := result.figures.get(subject.name))
            ]
            by_class.append((course, Table("", [words.say("Class"), *header], rows)))
    if not by_course:
        return []
    say = courses[0].words.say
    return [
        stack(say("Course by course"), by_course),
        replace(stack(say("Class by class"), by_class), folded=True),
    ]
