"""Each class's marks against its exam marks."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from classlens.algorithms.moments import class_moments
from classlens.algorithms.progress.comparison import Comparison, compare_students
from classlens.algorithms.questions.marking import judge_marking
from classlens.reports.results import Analysis
from classlens.reports.saved.progress import Finding
from classlens.reports.saved.questions import Marking
from classlens.tasks.analysis.questions.school import SchoolTerms


class _Paper(NamedTuple):
    """One subject of one cohort."""

    at: int
    column: int
    #: The school-wide number of the cohort's first class.
    first_class: int
    comparison: Comparison


def measure_marking(school: SchoolTerms, fewest: int) -> list[dict[str, tuple[Marking, ...]]]:
    """For each cohort, by subject. A term's classes are judged together."""
    measured: list[dict[str, tuple[Marking, ...]]] = [{} for _ in school.cohorts]
    terms = defaultdict(list)
    for paper in _papers(school, fewest):
        terms[school.analyses[paper.at].term].append(paper)
    for papers in terms.values():
        judged = judge_marking([paper.comparison for paper in papers])
        for (at, column, first_class, comparison), generosity in zip(papers, judged, strict=True):
            cohort, places = school.cohorts[at], comparison.classes - first_class
            assert cohort.exams is not None
            exam_means = class_moments(cohort.exams[:, [column]], cohort.classes).means[places, 0]
            measured[at][cohort.subjects[column].name] = tuple(
                Marking(
                    school=cohort.members[place].key.school,
                    name=cohort.members[place].key.name,
                    exam_mean=round(exam_mean, 4),
                    estimate=round(estimate, 4),
                    interval=(round(estimate - margin, 4), round(estimate + margin, 4)),
                    out_of_line=bool(out_of_line),
                )
                for place, exam_mean, estimate, margin, out_of_line in zip(
                    places, exam_means, *generosity, strict=True
                )
            )
    return measured


def _papers(school: SchoolTerms, fewest: int) -> Iterator[_Paper]:
    first_class = 0
    for at, cohort in enumerate(school.cohorts):
        if cohort.exams is None:
            continue
        for column, subject in enumerate(cohort.subjects):
            marks = subject.direction * cohort.scores[:, column]
            exams = subject.direction * cohort.exams[:, [column]]
            classes = first_class + cohort.classes
            if comparison := compare_students(marks, exams, classes, fewest, formed_before=True):
                yield _Paper(at, column, first_class, comparison)
        first_class += len(cohort.members)


def marking_findings(school: SchoolTerms) -> Iterator[Finding]:
    """One for each class and subject, or one for a class that is out of line in all of several."""
    for analysis in (school.analyses[at] for at in school.newest):
        by_class: dict[tuple[str, str], dict[str, Marking]] = defaultdict(dict)
        for subject, classes in analysis.questions.marking.items():
            for marking in classes:
                by_class[marking.school, marking.name][subject] = marking
        for subjects in by_class.values():
            flagged = {name: marking for name, marking in subjects.items() if marking.out_of_line}
            if len(flagged) == len(subjects):
                yield _finding(analysis, flagged)
            else:
                yield from (_finding(analysis, {name: flagged[name]}) for name in flagged)


def _finding(analysis: Analysis, subjects: dict[str, Marking]) -> Finding:
    first = next(iter(subjects.values()))
    entry = next(c for c in analysis.classes if (c.school, c.name) == (first.school, first.name))
    sds = {subject.name: subject.figures.sd for subject in analysis.by_subject}
    size = float(np.mean([marking.estimate / sds[name] for name, marking in subjects.items()]))
    return Finding(
        kind="marking",
        school=entry.school,
        year=analysis.year,
        class_name=entry.name,
        subject=next(iter(subjects)) if len(subjects) == 1 else None,
        direction="up" if size > 0 else "down",
        term=analysis.term,
        cohort=analysis.cohort,
        after={name: entry.means[name] for name in subjects},
        size=round(abs(size), 2),
    )
