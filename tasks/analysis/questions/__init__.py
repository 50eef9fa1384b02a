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
from classlens.tasks.analysis.questions.gaps import gap_findings, measure_gaps, student_group_faults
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
) -> list[Analysis]:
    """The analyses with their `questions`, where there is anything to say."""
    answered = list(analyses)
    for places, school in _schools(cohorts, analyses, config):
        answers = zip(
            measure_marking(school, config.min_class_size),
            measure_gaps(school, config),
            measure_sets(school, config),
            strict=True,
        )
        for at, (marking, gaps, sets) in zip(places, answers, strict=True):
            if marking or gaps or sets:
                questions = Questions(marking=marking, gaps=gaps, sets=sets)
                answered[at] = analyses[at].model_copy(update={"questions": questions})
    return answered


def question_findings(
    cohorts: Sequence[Cohort], answered: Sequence[Analysis], config: Config
) -> list[Finding]:
    """The `marking` and `gap` findings of each school's newest term."""
    findings: list[Finding] = []
    for _, school in _schools(cohorts, answered, config):
        findings += marking_findings(school)
        findings += gap_findings(school, config)
    return findings


def _schools(
    cohorts: Sequence[Cohort], analyses: Sequence[Analysis], config: Config
) -> list[tuple[list[int], SchoolTerms]]:
    """Each school with its places in `cohorts`; none if the config asks nothing."""
    if not (config.columns.exam or config.student_groups or config.sets):
        return []
    places = defaultdict(list)
    for at, cohort in enumerate(cohorts):
        if cohort.members:
            places[cohort.place.school].append(at)
    return [
        (own, SchoolTerms([cohorts[at] for at in own], [analyses[at] for at in own]))
        for own in places.values()
    ]
