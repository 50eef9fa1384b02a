"""Understands the names of terms: `HK1`, `Fall 2024`, `2024/25-2`, `term1_pre`."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache

from classlens.tasks.exports.vocabulary import WordPatterns, standing_alone
from classlens.tasks.spelling import fold, name_key, squeeze

Span = tuple[int, int]
#: How many of each unit make a school year.
_PER_YEAR = {"semester": 2, "term": 3, "quarter": 4, "season": 4, "month": 12}
#: The months in which autumn, winter, spring and summer terms end.
_NORTHERN_SEASONS, _SOUTHERN_SEASONS = (11, 2, 5, 7), (5, 8, 11, 12)
SIGNED_NUMBER = re.compile(r"[-+]?\d{1,9}(\.\d{1,9})?", re.ASCII)
END_STAGE = 2
_YEAR = r"(?:19[5-9]|20\d)\d"
_YEAR_RANGE = re.compile(
    rf"(?<!\d)(?:({_YEAR}) ?[-–—/_ ]? ?({_YEAR}|(?<=\D)\d\d)|(?!20\d)(2\d)[-–/_]?(2\d|30))"
    r"(?!\d|[-/.]\d\d\b)"
)
_LONE_YEAR = re.compile(rf"(?<!\d){_YEAR}(?!\d)")
#: Two digits are a year only in a name as short as `Fall 25`, `T3_25` or `25T3`.
_SHORT_YEAR = re.compile(r"(?:[^\W\d_]{3,}[ _'’-]*|[^\W\d_]+ ?\d[ _'’-]+)(2\d)|(2\d)[TSQ]\d")
_DATE = re.compile(
    rf"(?<!\d)(?:(?P<year>{_YEAR})[-_./]?(?P<month>0[1-9]|1[0-2])"
    r"(?:[-_./]?(?P<day>[0-3]\d)(?:[T_ -]\d\d[-_:.]?\d\d(?:[-_:.]?\d\d)?)?)?"
    rf"|(?:\d\d?[-./]\d\d?[-./]|(?i:ngày \d+ tháng \d+ năm )){_YEAR})(?!\d)"
)
#: Blanks out what has been understood. It folds to a space, so positions hold.
MASK = "\0"


@dataclass(frozen=True)
class TermName:
    """What a text says about a term. Every field may be empty."""

    #: The words that give the year, and those that give the part of the year.
    year_text: str = ""
    part_text: str = ""
    #: Both together, as written.
    text: str = ""
    school_year: int | None = None
    unit: str = ""
    number: int = 0
    #: From 0 at a term's start to `END_STAGE` at its end, or the day of a month.
    stage: int | None = None
    is_whole_year: bool = False
    #: The text with all of the above masked.
    rest: str = ""

    @property
    def is_numbered(self) -> bool:
        return self.unit in ("semester", "term", "quarter")

    @property
    def names_both_years(self) -> bool:
        return _year_range(self.year_text) is not None

    @property
    def part(self) -> tuple[str, int, int]:
        """Equal for all spellings of one part of the year."""
        return self.unit, self.number, END_STAGE if self.stage is None else self.stage

    @property
    def whole_term_number(self) -> int:
        """0 for a quarter, a month or a mid-term."""
        unit, number, stage = self.part
        return number if unit in ("semester", "term", "season") and stage == END_STAGE else 0

    def contradicts(self, other: "TermName") -> bool:
        units = {self.unit, other.unit}
        are_alike = "" not in units and (len(units) == 1 or units == {"semester", "term"})
        years = {name.school_year for name in (self, other) if name.names_both_years}
        return (are_alike and self.number != other.number) or len(years) > 1


def with_year(term: TermName, *years: TermName) -> str:
    """The term's name, with the first year on offer if it has none of its own."""
    year = next((year for year in years if year.year_text), None)
    if term.year_text or not year or not year.school_year:
        return term.text
    first = year.school_year
    label = f"{first}-{first + 1}" if year.names_both_years else year.year_text
    return f"{label} {term.text}".strip()


def masked(text: str, span: Span) -> str:
    return text[: span[0]] + MASK * (span[1] - span[0]) + text[span[1] :]


class TermParser:
    def __init__(self, words: dict[str, WordPatterns], first_month: int) -> None:
        self._words, self._first_month = words, first_month
        # A school year that starts in January or February is a southern one.
        self._season_ends = _SOUTHERN_SEASONS if first_month <= 2 else _NORTHERN_SEASONS
        unit = "|".join(words[name].pattern for name in ("semester", "term", "quarter"))
        stage, number = words["stages"].pattern, words["numbers"].pattern
        # `HKII` is a term, but `Si` and `Thai` are not S I and T Hai.
        after_a_word = r"(?<!\b\w)(?<!\b\w )"
        self._numbered = standing_alone(
            rf"(?<!\d)(?:(?P<stage>{stage}) *)??"
            rf"(?:(?P<unit>{unit}) *(?P<number>\d\d?(?!\d)|{after_a_word}(?:{number}))"
            rf"|(?P<number_first>{number}|\d) *(?P<unit_last>(?=\w\w)(?:{unit}))"
            rf"(?! *(?:\d|{number})\b))"
            rf"(?: *(?P<stage_last>{stage}))?"
        )
        self.find = lru_cache(maxsize=4096)(self._find)

    def parse(self, name: str) -> TermName:
        """Reads a text that is known to name a term, where even `2` or `II` will do."""
        found = self.find(name)
        if found.part_text:
            return found
        if SIGNED_NUMBER.fullmatch(name) and not name.isdecimal():
            return TermName(rest=name)
        if number := self._number(fold(found.rest).strip()):
            return replace(found, unit="term", number=number, part_text=name, text=name, rest="")
        return self.find_date(name) or found

    def verbatim(self, name: str) -> TermName:
        """The same, keeping the name just as it is written."""
        return replace(self.parse(name), text=name, part_text=name)

    def identity(self, name: str) -> Hashable:
        """Equal for all spellings of one term."""
        term = self.parse(name)
        if not term.unit:
            return name_key(name)
        return term.school_year, term.part, squeeze(term.rest)

    def position(self, term: TermName) -> tuple[float, int, int]:
        """When in the year it ends. Of two that end together, the shorter comes first."""
        unit, number, stage = term.part
        if month := self._last_month(term):
            return ((month - self._first_month) % 12 + 1) / 12, -_PER_YEAR[unit], stage
        return (number / _PER_YEAR[unit], -_PER_YEAR[unit], stage) if unit else (0, 0, stage)

    def _last_month(self, term: TermName) -> int | None:
        if term.unit == "season":
            return self._season_ends[term.number - 1]
        return term.number if term.unit == "month" else None

    def _find(self, text: str) -> TermName:
        """Looks for a term inside a longer text, such as a title or a file's name."""
        rest, year_span, school_year = self._with_short_year(text) or _without_years(text)
        part, part_span = self._part(rest)
        is_lone_year = not _year_range(text)
        # In `2025-2-spring` the school has counted its terms itself, from whichever season.
        is_counted = year_span and re.match(r"[-_. ]+[1-4][-_. ]", text[year_span[1] :])
        is_next_year = (self._last_month(part) or 12) < self._first_month and not is_counted
        if school_year and is_lone_year and is_next_year:
            school_year -= 1
        spans = sorted(span for span in (year_span, part_span) if span)
        rest = masked(rest, part_span) if part_span else rest
        is_unbroken = spans and not squeeze(rest[spans[0][0] : spans[-1][1]])
        pieces = [(spans[0][0], spans[-1][1])] if is_unbroken else spans
        return replace(
            part,
            year_text=text[slice(*year_span)] if year_span else "",
            part_text=text[slice(*part_span)] if part_span else "",
            text=" ".join(text[start:end] for start, end in pieces),
            school_year=school_year,
            rest=rest,
        )

    def _with_short_year(self, text: str) -> tuple[str, Span, int] | None:
        if match := _SHORT_YEAR.fullmatch(text):
            span = match.span(match.lastindex or 0)
            if self._part(rest := masked(text, span))[0].unit:
                return rest, span, 2000 + int(text[slice(*span)])
        return None

    def _part(self, text: str) -> tuple[TermName, Span | None]:
        words = self._words
        season = words["seasons"].search(text)
        if season and (named := self._named_part("season", season, text))[0].stage is not None:
            return named
        if match := self._numbered.search(fold(text)):
            word = match["unit"] or match["unit_last"]
            unit = next((unit for unit in ("term", "quarter") if word in words[unit]), "semester")
            number = self._number(match["number"] or match["number_first"])
            stage = match["stage"] or match["stage_last"] or ""
            # The initial of `GK1` or `CK1` is a stage only before its K.
            stage = {"g": "giua", "c": "cuoi"}.get(stage, stage)
            name = TermName(unit=unit, number=number, stage=words["stages"].rank(stage))
            return name, match.span()
        if match := words["semesters"].search(text):
            number = (words["semesters"].rank(match[0]) or 0) + 1
            return TermName(unit="semester", number=number), match.span()
        for unit in ("season", "month"):
            if match := words[f"{unit}s"].search(text):
                return self._named_part(unit, match, text)
        if match := words["whole_year"].search(text):
            return TermName(is_whole_year=True, stage=words["stages"].rank(match[0])), match.span()
        if (match := re.search(r"\S.*\S", fold(text))) and match[0] in words["whole_year"]:
            return TermName(is_whole_year=True), match.span()
        if match := words["stages"].search(text):
            return TermName(stage=words["stages"].rank(match[0])), match.span()
        return TermName(), None

    def _named_part(self, unit: str, match: re.Match[str], text: str) -> tuple[TermName, Span]:
        """A season or a month, with any stage or half beside it: `Fall midterm`, `Autumn 2`."""
        name = TermName(unit=unit, number=(self._words[f"{unit}s"].rank(match[0]) or 0) + 1)
        start, end = match.span()
        if word := re.match(r" (term|semester|quarter)\b", fold(text)[end:]):
            end += word.end()
        if half := re.match(r" ?([12])\b", fold(text)[end:]):
            return replace(name, stage=int(half[1])), (start, end + half.end())
        if stage := self._words["stages"].search(text):
            span = min(start, stage.start()), max(end, stage.end())
            return replace(name, stage=self._words["stages"].rank(stage[0])), span
        return name, (start, end)

    def _number(self, text: str) -> int:
        if text.isdecimal():
            return int(text) if len(text) <= 2 else 0
        rank = self._words["numbers"].rank(text)
        return 0 if rank is None else rank + 1

    def find_date(self, text: str) -> TermName | None:
        date = _DATE.search(text)
        if not date or not date["year"] or _year_range(text):
            return None
        month = int(date["month"])
        return TermName(
            year_text=date["year"],
            part_text=date[0],
            text=date[0],
            school_year=int(date["year"]) - (month < self._first_month),
            unit="month",
            number=month,
            stage=int(date["day"] or 31),
            rest=masked(text, date.span()),
        )


def _year_range(text: str) -> tuple[Span, int] | None:
    for match in _YEAR_RANGE.finditer(text):
        first, second = int(match[1] or f"20{match[3]}"), int(match[2] or match[4])
        if (first + 1) % 100 == second % 100:
            return match.span(), first
    return None


def _without_years(text: str) -> tuple[str, Span | None, int | None]:
    """Masks the year, and also dates, which tell when a file was made and not its term."""
    span, year = _year_range(text) or (None, None)
    rest = masked(text, span) if span else text
    rest = _DATE.sub(lambda date: MASK * len(date[0]), rest)
    if span is None and (lone := _LONE_YEAR.search(rest)):
        return masked(rest, lone.span()), lone.span(), int(lone[0])
    return rest, span, year
