"""Which year group each class is in."""

import re
from collections import defaultdict

from classlens.tasks.exports.cells import CodedCells

_LEADING_YEAR = re.compile(r"0?(1[0-3]|[1-9])(?=\D)")
_ROMAN_YEARS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
YEAR_GROUP = re.compile(
    r"(?i)(?:[^\W\d]+[ .-]?)?(0?[1-9]|1[0-3])(?:st|nd|rd|th|[º°ª.]\D*)?|[kr]g?|[ivx]+"
)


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
        is_stream = is_mixed and re.fullmatch(r"\D+|[A-D]?\d\d?", name)
        if year and (is_stream or (name in sets and len(by_year) > 1 and not year_of(name))):
            gap = "/" if name.isdecimal() else "" if re.fullmatch(r"\w\d*", name) else " "
            return year + gap + name, year
        return name, usual

    settled = entries.map(settle)
    return settled.map(lambda pair: pair[0]), settled.map(lambda pair: pair[1])
