"""Class names: their year, and two ways in which exports spoil them."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta

from classlens.tasks.exports.batch import Source
from classlens.tasks.exports.cells import Cells
from classlens.tasks.exports.findings import Refusal, listed
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.tables.layout import Column

_LEADING_YEAR = re.compile(r"0?(1[0-3]|[1-9])(?=\D)")
#: A date cell, and the ways in which Excel writes one to CSV.
_DATE_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y")
#: A date that has lost its format is a count of days. These are 2015 to 2035.
_DAY_COUNTS = range(42_005, 49_675)
_DAY_ZERO = datetime(1899, 12, 30)
_AND = re.compile(r",? and |, ?")


def year_of(class_name: str) -> str:
    """The 10 of 10A1 or the 8 of 8/1. A bare number carries no year."""
    match = _LEADING_YEAR.match(class_name)
    return match[1] if match else ""


def plain_year(text: str) -> str:
    """`09`, `Grade 9` and `9th` are all year 9."""
    numbers = re.findall(r"\d+", text)
    return numbers[0].lstrip("0") or "0" if len(numbers) == 1 else text


def undo_dates(column: Column, source: Source, job: Job) -> Cells[str]:
    """Excel turns a typed 10/1 into 10 January or 1 October. Only one reading numbers from 1."""
    dates = {name: pair for name in column.cells.values if (pair := _day_and_month(name))}
    if not dates:
        return column.cells
    swapped = {name: (month, day) for name, (day, month) in dates.items()}
    readings = [each for each in (dates, swapped) if _numbers_from_one(list(each.values()))]
    if "".join(dates).isdecimal() and not (readings and len(dates) == len(column.cells.values) > 1):
        return column.cells
    if not readings or (len(readings) == 2 and dates != swapped):
        raise Refusal(
            "the class names have been turned into dates, and cannot be told from them",
            "Format the column as Text, type the names again, and save.",
            at=f"column {column.place}",
        )
    names = {name: f"{year}/{number}" for name, (year, number) in readings[0].items()}
    values = {"file": source.file, "column": column.title, "classes": listed(names.values())}
    job.findings.warn(source.file, "classes_as_dates", **values)
    return column.cells.map(lambda name: names.get(name, name))


def one_class_each(classes: Cells[str], source: Source, job: Job) -> Cells[str]:
    """`9A and Study Support` is a student in two sections, who counts in the larger."""
    sizes = classes.counts()
    main = {}
    for name in classes.values:
        parts = _AND.split(name)
        own = [part for part in parts if part in sizes] or list(filter(year_of, parts))
        if len(parts) > 1 and own:
            main[name] = max(own, key=lambda part: sizes.get(part, 0))
    for name, counted in main.items():
        job.findings.warn(source.file, "two_sections", classes=name, counted=counted)
    return classes.map(lambda name: main.get(name, name))


def with_years(
    classes: Cells[str], years: Cells[str], scopes: Cells[tuple[str, str]], sets: set[str]
) -> tuple[Cells[str], Cells[str]]:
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


def _day_and_month(text: str) -> tuple[int, int] | None:
    if text.isdecimal() and len(text) == 5 and int(text) in _DAY_COUNTS:
        date = _DAY_ZERO + timedelta(days=int(text))
        return date.day, date.month
    if text.isalnum():
        return None
    pieces = re.split(r"[-/., T]+", text)[:3]
    if len(pieces) == 2 and pieces[0].isdecimal() and pieces[1].isalpha():
        pieces.append("2024")  # Excel leaves the year out of `10-Jan`
    for form in _DATE_FORMATS if len(pieces) == 3 else ():
        with suppress(ValueError):
            date = datetime.strptime("-".join(pieces), form)
            return date.day, date.month
    return None


def _numbers_from_one(classes: list[tuple[int, int]]) -> bool:
    return all(year <= 13 and (year, 1) in classes for year, _ in classes)
