"""Puts terms in school-year order, and leaves out results that only sum other terms up."""

import re
from collections.abc import Iterator
from itertools import pairwise

from classlens.configs.vocabulary import squeeze
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.term_names import PER_YEAR, TermName

#: How far through the school year each season ends.
_SEASON_ENDS = (0.35, 0.55, 0.8, 1.0)
_WINTER = ("season", 2)


def wanted_terms(names: list[str], job: Job) -> list[str]:
    """Those that the config lists. By default: all but whole years, and quarters of a semester."""
    if job.settings.terms:
        return [name for name in names if _listed_at(name, job) is not None]
    terms = {name: job.terms.parse(name) for name in names}
    parts = {(term.school_year, term.unit, term.number) for term in terms.values() if term.unit}

    def is_covered(term: TermName) -> bool:
        is_bare_year = term.year_text and not (term.part_text or squeeze(term.rest))
        if term.is_whole_year or is_bare_year:
            return any(year == term.school_year for year, _, _ in parts)
        semester = term.school_year, "semester", (term.number + 1) // 2
        return term.unit == "quarter" and semester in parts

    return [name for name in names if not is_covered(terms[name])]


def in_time_order(names: list[str], starts: dict[str, str], job: Job) -> list[str]:
    """`starts` has the first day of terms whose export states it."""
    years = _school_years(names, job)
    if job.settings.terms:
        is_by_year = None not in years.values()
        return sorted(names, key=lambda name: (is_by_year and years[name], _listed_at(name, job)))
    if starts.keys() >= set(names):
        return sorted(names, key=lambda name: (starts[name], _position(job.terms.parse(name))))

    def when(name: str) -> tuple[object, ...]:
        term = job.terms.parse(name)
        # The 2 of `Year 2 Term 1` outranks the term.
        return years[name] or 0, _natural(term.rest)[1::2], _position(term), _natural(name)

    return sorted(names, key=when)


def unordered_pairs(
    ordered: list[str], starts: dict[str, str], job: Job
) -> Iterator[tuple[str, str]]:
    """Neighbours whose names do not tell which came first."""
    for first, second in pairwise(ordered):
        if job.settings.terms:
            is_known = _listed_at(first, job) != _listed_at(second, job)
        else:
            is_known = starts.keys() >= set(ordered) or _are_counted(first, second)
        if not is_known and not _can_compare(job.terms.parse(first), job.terms.parse(second)):
            yield first, second


def _are_counted(first: str, second: str) -> bool:
    """`test 1` and `test 2`, or `1 mocks` and `2 finals`."""
    one, other = _natural(first), _natural(second)
    if one[::2] == other[::2]:
        return True
    return all(re.match(r"\d\d?\D", name) for name in (first, second)) and one[1] != other[1]


def _can_compare(first: TermName, second: TermName) -> bool:
    if first.school_year != second.school_year:
        return None not in (first.school_year, second.school_year)
    are_placed = bool(first.unit and second.unit) or not (
        first.unit or second.unit or first.stage is None or second.stage is None
    )
    return are_placed and _position(first) != _position(second)


def _listed_at(name: str, job: Job) -> int | None:
    """`HK1` in the config's `terms` stands for that term in every year."""
    term = job.terms.parse(name)
    entries = [job.terms.parse(entry) for entry in job.settings.terms]
    texts = list(map(squeeze, job.settings.terms))
    for spelling in (name, name.replace(term.year_text, "")):
        if squeeze(spelling) in texts:
            return texts.index(squeeze(spelling))
    for index, entry in enumerate(entries):
        if entry.unit and entry.part == term.part and entry.school_year in (None, term.school_year):
            return index
    return None


def _school_years(names: list[str], job: Job) -> dict[str, int | None]:
    """Winter 2025 starts in January, unless the only school year around is that of Fall 2025."""
    terms = {name: job.terms.parse(name) for name in names}
    years = {name: term.school_year for name, term in terms.items()}
    winters = [name for name, term in terms.items() if term.part[:2] == _WINTER]
    others = {years[name] for name in names if name not in winters}
    later = {name: year + 1 for name in winters if (year := years[name])}
    is_december = others >= set(later.values()) and any(years[name] not in others for name in later)
    return years | later if is_december else years


def _position(term: TermName) -> tuple[float, int, int]:
    """When in the year it ends. Of two that end together, the shorter comes first."""
    unit, number, stage = term.part
    if unit == "season":
        return _SEASON_ENDS[number - 1], 0, stage
    return (number / PER_YEAR[unit], -PER_YEAR[unit], stage) if unit else (0, 0, stage)


def _natural(name: str) -> list[str]:
    """Text and numbers in turn, so that `test 2` sorts before `test 10`."""
    pieces = re.split(r"(\d+)", name)
    return [piece.zfill(12) if index % 2 else squeeze(piece) for index, piece in enumerate(pieces)]
