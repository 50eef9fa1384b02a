"""What a report, and the email that carries it, is called."""

from typing import NamedTuple

from classlens.reports.language import Words
from classlens.reports.results import Results
from classlens.reports.view import CohortView, school_name


class Heading(NamedTuple):
    #: The school, or how many schools.
    owner: str
    title: str
    term: str
    #: The term, and how many classes and students it covers.
    scope: str


def heading_of(results: Results, cohorts: list[CohortView], words: Words) -> Heading:
    """`cohorts` are those of the newest term."""
    if len(results.schools) == 1:
        owner = school_name(results.schools[0], words)
    else:
        owner = words.plural("{n} school", "{n} schools", len(results.schools))
    title = (
        words.say("District overview") if results.district else words.say("How the classes compare")
    )
    term = cohorts[-1].now.term if cohorts else ""
    name = cohorts[0].name if len(cohorts) == 1 and cohorts[0].named else ""
    return Heading(
        owner, title, term, " · ".join(filter(None, [term, name, size_of(cohorts, words)]))
    )


def size_of(cohorts: list[CohortView], words: Words) -> str:
    """Students are not counted across courses, where each would be counted several times."""
    sizes = {
        (each.school, each.name): each.students for cohort in cohorts for each in cohort.now.classes
    }
    if len(cohorts) > 1 and any(cohort.now.course for cohort in cohorts):
        return words.classes(len(sizes))
    return f"{words.classes(len(sizes))} · {words.students(sum(sizes.values()))}"
