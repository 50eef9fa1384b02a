"""Year groups: which one each class is in, and what `Year 2` in a file's name means."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

from classlens.tasks.exports.batch import Batch
from classlens.tasks.exports.cells import CodedCells
from classlens.tasks.exports.job import ReadingJob

_LEADING_YEAR = re.compile(r"0?(1[0-3]|[1-9])(?=\D)")
_ROMAN_YEARS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
#: Shorter ids may be roll numbers, which every year group has.
_SHORTEST_OWN_ID = 4
_FIRST_YEAR = re.compile(r"y\D*0?1", re.IGNORECASE)


def year_of(class_name: str) -> str:
    """The 10 of 10A1 or the 8 of 8/1. A bare number carries no year."""
    match = _LEADING_YEAR.match(class_name)
    return match[1] if match else ""


def plain_year(text: str) -> str:
    """`09`, `Grade 9` and `9th` are all year 9."""
    numbers = re.findall(r"\d+", text)
    if text.upper() in _ROMAN_YEARS:
        return str(_ROMAN_YEARS.index(text.upper()) + 1)
    return numbers[0].lstrip("0") or "0" if len(numbers) == 1 else text


def with_years(
    classes: CodedCells[str],
    years: CodedCells[str],
    scopes: CodedCells[tuple[str, str]],
    sets: set[str],
) -> tuple[CodedCells[str], CodedCells[str]]:
    """Gives each class one year, within each term and school.

    A stream such as `A` that runs through several years is several classes: 7A, 8A. So is a set.
    """
    if not any(years.values):
        return classes, classes.map(year_of)
    entries = scopes.pair(classes).pair(years.map(plain_year))
    sizes: dict[object, dict[str, int]] = defaultdict(dict)
    for (seat, year), size in entries.counts().items():
        if year:
            sizes[seat][year] = size

    def settle(entry: tuple[tuple[tuple[str, str], str], str]) -> tuple[str, str]:
        seat, year = entry
        name, by_year = seat[1], sizes[seat]
        usual = max(by_year, key=by_year.__getitem__, default=year_of(name))
        is_mixed = by_year.get(usual, 0) < 0.75 * sum(by_year.values())
        is_stream = is_mixed and re.fullmatch(r"\D+|\d\d?", name)
        if year and (is_stream or (name in sets and len(by_year) > 1 and not year_of(name))):
            return year + ("/" if name.isdecimal() else " " * (len(name) > 1)) + name, year
        return name, usual

    settled = entries.map(settle)
    return settled.map(lambda pair: pair[0]), settled.map(lambda pair: pair[1])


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
