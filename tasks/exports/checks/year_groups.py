"""Settles what `Year 2` in a file's name means: other students, or the same ones a year on."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

from classlens.tasks.exports.batch import Batch
from classlens.tasks.exports.classes import plain_year, year_of
from classlens.tasks.exports.job import ReadingJob

#: Shorter ids may be roll numbers, which every year group has.
_SHORTEST_OWN_ID = 4
_FIRST_YEAR = re.compile(r"y\D*0?1", re.IGNORECASE)


def with_named_years(batches: list[Batch], job: ReadingJob) -> list[Batch]:
    """Adds the year to the names of the terms, or else gives it to the classes."""
    named = [batch for batch in batches if batch.year_group]
    if len({plain_year(batch.year_group) for batch in named}) < 2:
        return batches
    terms = {job.terms.parse(term) for batch in named for term in batch["term"].values}
    if all(term.unit and not term.year_text for term in terms) and _share_students(named):
        return [_in_terms(batch) if batch.year_group else batch for batch in batches]
    years_by_term = defaultdict(set)
    for batch in named:
        years_by_term[batch["term"][0]].add(plain_year(batch.year_group))
    if all(len(years) == 1 for years in years_by_term.values()):
        return batches
    return [_in_classes(batch) if batch.year_group else batch for batch in batches]


def _share_students(batches: list[Batch]) -> bool:
    counts_from_one = any(_FIRST_YEAR.fullmatch(batch.year_group) for batch in batches)
    students: dict[str, set[object]] = defaultdict(set)
    for batch in batches:
        seats = batch["school"].pair(batch["student_id"]).pair(batch["class"].pair(batch["name"]))
        students[plain_year(batch.year_group)].update(
            (school, own_id) if len(own_id) >= _SHORTEST_OWN_ID else (school, own_id, seat)
            for (school, own_id), seat in seats.values
            if counts_from_one or len(own_id) >= _SHORTEST_OWN_ID
        )
    return any(
        2 * len(one & other) > min(len(one), len(other))
        for one, other in combinations(students.values(), 2)
    )


def _in_terms(batch: Batch) -> Batch:
    terms = batch["term"].map(lambda term: term and f"{batch.year_group} {term}")
    return replace(batch, fields=batch.fields | {"term": terms})


def _in_classes(batch: Batch) -> Batch:
    years = batch["class"].map(lambda name: year_of(name) or batch.year_group)
    own = batch["year"]
    return replace(batch, fields=batch.fields | {"year": own.where(own.is_filled(), years)})
