"""Puts terms in school-year order, and leaves out results that only sum other terms up."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import chain, pairwise

import pandas as pd

from classlens.algorithms.arrays import natural_order
from classlens.configs.faults import Fault
from classlens.tasks.exports.cells import cells_of
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.term_names import SIGNED_NUMBER, TermName
from classlens.tasks.exports.validate.combine import ask_by_file, leave_out
from classlens.tasks.spelling import name_key, squeeze

_WINTER = ("season", 2)
_YEAR_LAST_DATE = re.compile(r"(?<!\d)(\d\d?)[-./](\d\d?)[-./](\d{4})(?!\d)")
_GIVE_AN_ORDER = (
    "Put the term's number and the school year in each file's name, or list the terms in order "
    "under `terms`. If these are not terms, say what they are with `file_names`. Take out a file "
    "or sheet that only repeats or averages the others."
)


def in_wanted_terms(frame: pd.DataFrame, starts: dict[str, str], job: ReadingJob) -> pd.DataFrame:
    """Sorted by time. `starts` has the first day of terms whose export states it."""
    # Schools that are compared apart may each keep their own calendar.
    is_apart = "school" in job.settings.compare_within
    schools = cells_of(frame, "school").map(lambda school: school if is_apart else "")
    seats = schools.pair(cells_of(frame, "term"))
    found = defaultdict(list)
    for school, term in seats.values:
        found[school].append(term)
    wanted = {school: _wanted(terms, job) for school, terms in found.items()}
    for school, terms in wanted.items():
        ordered = _in_time_order(terms, starts, job)
        for first, second in _unordered_pairs(ordered, starts, job):
            file = frame.loc[seats.test((school, first).__eq__), "file"].iloc[0]
            problem = f"nothing tells whether term {first} comes before or after term {second}"
            job.problems.refuse(file, Fault(file, problem, _GIVE_AN_ORDER))
        if _rests_on_first_month(ordered, starts, job):
            ask_by_file(
                frame, schools.test(school.__eq__), "first_month", job, terms=listed(ordered)
            )
    is_wanted = seats.test(lambda seat: seat[1] in wanted[seat[0]])
    if job.settings.terms and not is_wanted.any():
        fix = f"List terms that they have: {listed(term for _, term in seats.values)}."
        job.problems.refuse(None, Fault("terms", "the exports have none of these terms", fix))
    code = "unlisted_terms" if job.settings.terms else "overlapping_terms"
    frame = leave_out(frame, ~is_wanted, code, "term", job)
    order = _in_time_order(list(dict.fromkeys(chain(*wanted.values()))), starts, job)
    frame = frame.assign(term=frame["term"].cat.set_categories(order, ordered=True))
    if frame["term"].is_monotonic_increasing:
        return frame
    return frame.sort_values("term", kind="stable", ignore_index=True)


def _wanted(names: list[str], job: ReadingJob) -> list[str]:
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


def _in_time_order(names: list[str], starts: dict[str, str], job: ReadingJob) -> list[str]:
    years = _school_years(names, job)
    is_by_year = None not in years.values()
    if job.settings.terms:
        return sorted(names, key=lambda name: (is_by_year and years[name], _listed_at(name, job)))
    if by_date := _by_date(names, starts, job):
        return by_date
    # Of `test 1` and `test 2`, only some may look like a term.
    are_understood = all(job.terms.parse(name).part_text for name in names)
    if not are_understood and len({tuple(_natural(name)[::2]) for name in names}) == 1:
        return sorted(names, key=lambda name: (is_by_year and years[name], _natural(name)))

    def when(name: str) -> tuple[object, ...]:
        term = job.terms.parse(name)
        # The 2 of `Year 2 Term 1` outranks the term.
        return years[name] or 0, _natural(term.rest)[1::2], job.terms.position(term), _natural(name)

    return sorted(names, key=when)


def _by_date(names: list[str], starts: dict[str, str], job: ReadingJob) -> list[str]:
    """Their order if all have a first day, are numbers, or are dates; else an empty list."""
    if starts.keys() >= set(names):
        return sorted(
            names, key=lambda name: (starts[name], job.terms.position(job.terms.parse(name)))
        )
    if all(map(SIGNED_NUMBER.fullmatch, names)):
        return sorted(names, key=float)
    # Names such as 01/12/2025 have an order only if day first and month first agree on it.
    dates = {name: match for name in names if (match := _YEAR_LAST_DATE.search(name))}
    orders = set()
    for parts in ((3, 2, 1), (3, 1, 2)) if len(dates) == len(names) else ():
        with suppress(ValueError):
            days = {name: date(*map(int, dates[name].group(*parts))) for name in names}
            orders.add(tuple(sorted(names, key=days.__getitem__)))
    return list(orders.pop()) if len(orders) == 1 else []


def _unordered_pairs(
    ordered: list[str], starts: dict[str, str], job: ReadingJob
) -> Iterator[tuple[str, str]]:
    """Neighbours whose names do not tell which came first."""
    are_dated = bool(_by_date(ordered, starts, job))
    for first, second in pairwise(ordered):
        if job.settings.terms:
            is_known = _listed_at(first, job) != _listed_at(second, job)
        else:
            is_known = are_dated or _are_counted(first, second)
        if not is_known and not _can_compare(first, second, job):
            yield first, second


def _rests_on_first_month(ordered: list[str], starts: dict[str, str], job: ReadingJob) -> bool:
    """Whether a school year that starts in January would put them in another order."""
    if job.settings.school_year_starts or any(map(job.words.terms["northern"].search, ordered)):
        return False
    if not any(job.terms.parse(name).unit in ("season", "month") for name in ordered):
        return False
    in_january = ReadingJob(job.settings.model_copy(update={"school_year_starts": 1}))
    return _in_time_order(ordered, starts, in_january) != ordered


def _are_counted(first: str, second: str) -> bool:
    """`test 1` and `test 2`, or `1 mocks` and `2 finals`."""
    if _YEAR_LAST_DATE.search(first):
        return False
    one, other = _natural(first), _natural(second)
    if one[::2] == other[::2]:
        return True
    return all(re.match(r"\d\d?\D", name) for name in (first, second)) and one[1] != other[1]


def _can_compare(one: str, other: str, job: ReadingJob) -> bool:
    first, second = job.terms.parse(one), job.terms.parse(other)
    if first.school_year != second.school_year:
        return None not in (first.school_year, second.school_year)
    are_placed = bool(first.unit and second.unit) or not (
        first.unit or second.unit or first.stage is None or second.stage is None
    )
    return are_placed and job.terms.position(first) != job.terms.position(second)


def _listed_at(name: str, job: ReadingJob) -> int | None:
    """`HK1` in the config's `terms` stands for that term in every year."""
    term = job.terms.parse(name)
    entries = [job.terms.parse(entry) for entry in job.settings.terms]
    texts = list(map(name_key, job.settings.terms))
    for spelling in (name, name.replace(term.year_text, "")):
        if name_key(spelling) in texts:
            return texts.index(name_key(spelling))
    for index, entry in enumerate(entries):
        if entry.unit and entry.part == term.part and entry.school_year in (None, term.school_year):
            return index
    return None


def _school_years(names: list[str], job: ReadingJob) -> dict[str, int | None]:
    """Winter 2025 starts in January, unless the only school year around is that of Fall 2025."""
    terms = {name: job.terms.parse(name) for name in names}
    years = {name: term.school_year for name, term in terms.items()}
    winters = [name for name, term in terms.items() if term.part[:2] == _WINTER]
    others = {years[name] for name in names if name not in winters}
    later = {name: year + 1 for name in winters if (year := years[name])}
    is_december = others >= set(later.values()) and any(years[name] not in others for name in later)
    return years | later if is_december else years


def _natural(name: str) -> list[str | int]:
    """Text and numbers in turn, whatever the name's case and punctuation."""
    pieces = natural_order(name)[:-2]
    return [squeeze(piece) if isinstance(piece, str) else piece for piece in pieces]
