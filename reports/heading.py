"""What a report, and the email that carries it, is called."""

from typing import NamedTuple

from classlens.reports.language import Words
from classlens.reports.results import Results
from classlens.reports.view import CohortView, school_name


class Heading(NamedTuple):
    #: The school, or how many schools, and the part of it that the report is cut to.
    owner: str
    title: str
    term: str
    #: The term, and how many classes and students it covers.
    scope: str


def heading_of(results: Results, cohorts: list[CohortView], words: Words) -> Heading:
    """`cohorts` are those of the newest term."""
    if len(results.schools) == 1:
        owners = [school_name(results.schools[0], words)]
    else:
        owners = [words.plural("{n} school", "{n} schools", len(results.schools))]
    if results.only_years:
        owners.append(words.join(dict.fromkeys(cohort.year_name for cohort in cohorts)))
    owners.append(words.join(results.only_subjects))
    title = (
        words.say("District overview") if results.district else words.say("How the classes compare")
    )
    term = cohorts[-1].now.term if cohorts else ""
    name = (
        cohorts[0].name if len(cohorts) == 1 and cohorts[0].named and not results.only_years else ""
    )
    scope = [term, name, size_of(results, cohorts, words)]
    return Heading(" · ".join(filter(None, owners)), title, term, " · ".join(filter(None, scope)))


def size_of(results: Results, cohorts: list[CohortView], words: Words) -> str:
    """A student in several teaching groups counts once."""
    classes = words.classes(sum(len(cohort.now.classes) for cohort in cohorts))
    if not any(cohort.now.course for cohort in cohorts):
        return f"{classes} · {words.students(sum(cohort.students for cohort in cohorts))}"
    places = {(cohort.now.term, cohort.now.school, cohort.now.year) for cohort in cohorts}
    students = sum(
        count.students
        for count in results.head_counts
        # A cohort that spans schools or years has None for those.
        if any(
            (count.term, school, year) in places
            for school in (count.school, None)
            for year in (count.year, None)
        )
    )
    return f"{classes} · {words.students(students)}" if students else classes
