"""The questions that a config must ask for: marking, gaps between students, and ability sets.

`cohorts` and their `analyses` are in time order, and already followed across terms. Each school is
answered from its own marks alone.
"""

from collections import defaultdict
from collections.abc import Sequence

from classlens.configs import Config, InputError
from classlens.reports.results import Analysis
from classlens.reports.saved.progress import Finding
from classlens.reports.saved.questions import Questions
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.questions.gaps import (
    gap_findings,
    measure_gaps,
    student_group_faults,
    student_groups,
)
from classlens.tasks.analysis.questions.marking import marking_findings, measure_marking
from classlens.tasks.analysis.questions.school import SchoolTerms
from classlens.tasks.analysis.questions.sets import measure_sets, set_faults
from classlens.tasks.exports import Reading


def check_questions(reading: Reading, config: Config) -> None:
    """Raises `InputError` if the config asks what these exports cannot answer."""
    if faults := [*set_faults(reading, config), *student_group_faults(reading, config)]:
        raise InputError(faults)


def answer_questions(
    cohorts: Sequence[Cohort], analyses: Sequence[Analysis], config: Config
) -> tuple[list[Analysis], list[Finding]]:
    """The analyses with their `questions`, and the findings of each school's newest term."""
    answered, places, fewest = list(analyses), defaultdict(list), config.min_class_size
    findings: list[Finding] = []
    if not (config.columns.exam or config.student_groups or config.sets):
        return answered, findings
    for at, cohort in enumerate(cohorts):
        if cohort.members:
            places[cohort.place.school].append(at)
    for own in places.values():
        school = SchoolTerms([cohorts[at] for at in own], [analyses[at] for at in own])
        groups = {column: student_groups(school, column) for column in config.student_groups}
        measured = (
            measure_marking(school, fewest),
            measure_gaps(school, groups, fewest),
            measure_sets(school, config),
        )
        for at, marking, gaps, sets in zip(own, *measured, strict=True):
            questions = Questions(marking=marking, gaps=gaps, sets=sets)
            answered[at] = analyses[at].model_copy(update={"questions": questions})
        school = SchoolTerms(school.cohorts, [answered[at] for at in own])
        findings += [
            *marking_findings(school),
            *gap_findings(school, groups, fewest),
        ]
    return answered, findings
