"""Turns the text of one cell into a mark, no mark, or the reason why it is neither."""

import math
import re
import unicodedata
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from classlens.configs.scale import Scale
from classlens.tasks.exports.formats.sheet import UNCALCULATED
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.spelling import squeeze

_NUMBER = re.compile(
    r"'?(?P<number>[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,2})?)"
    r"(?: ?(?P<percent>%)| ?/ ?(?P<out_of>\d+(?:[.,]\d+)?))?",
    re.ASCII,
)
_LETTER, _GAP = r"(?P<letter>[a-fu][-+*]?)", r"(?: ?[(\[/|] ?| - |:? )"
_FIGURE = r"(?P<figure>\d[\d.,]*(?: ?%)?)"
#: `85 B+`, `85 (B+)`, `B+ 85` and the like.
_WITH_LETTER = [
    re.compile(rf"{first}{_GAP}{second}[)\]]?")
    for first, second in ((_FIGURE, _LETTER), (_LETTER, _FIGURE))
]
#: With its unit, or with a star that points to a footnote, such as grace marks.
_ANNOTATED = re.compile(r"(\d[\d.,]*) ?(?:\*|pts?|points?|marks?|điểm|分)")
_GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
#: GCSE combined science has two grades, as in 5-4.
_DOUBLE_AWARD = re.compile(r"([1-9u]) ?[-/:]? ?([1-9u])")
_TENDENCY = re.compile(r"[1-6] ?[+-]")
_DASHES = str.maketrans("−–—‐", "----")
#: With extra credit, a grade system's total may pass its maximum by this factor.
_EXTRA_CREDIT = 1.5


class Flaw(Enum):
    UNREADABLE = "unreadable"
    OFF_SCALE = "off scale"
    OVER_MAXIMUM = "over its stated maximum"
    OTHER_MAXIMUM = "out of a maximum that cannot be put on the scale"
    AMBIGUOUS = "ambiguous"
    UNCALCULATED = "uncalculated"


class Score(NamedTuple):
    #: NaN where there is no mark.
    value: float = math.nan
    flaw: Flaw | None = None
    #: The letter grade, as the scale's table spells it.
    letter: str = ""

    @property
    def is_sound(self) -> bool:
        return not math.isnan(self.value)


def read_score(
    text: str, scale: Scale | None, job: ReadingJob, extra_credit: bool = False
) -> Score:
    """With no scale, any number will do. `17/20` is put on the scale."""
    figure, letter = _figure_and_letter(text)
    if scale and scale.letters:
        for name, points in scale.letters.items():
            if _plain(name).replace(" ", "") == letter.replace(" ", ""):
                return Score(points, letter="" if scale.is_gcse else name)
    if scale and scale.is_gcse and (double := _DOUBLE_AWARD.fullmatch(figure)):
        first, second = (int(grade.replace("u", "0")) for grade in double.groups())
        if abs(first - second) <= 1:
            return Score((first + second) / 2)
    if text == UNCALCULATED:
        return Score(flaw=Flaw.UNCALCULATED)
    if is_no_mark(text, job):
        return Score()
    if scale and has_tendency(figure, scale):
        step = -0.3 if figure.endswith("+") else 0.3
        return Score(min(max(int(figure[0]) + step, scale.low), scale.high))
    number = _NUMBER.fullmatch(figure)
    if number is None or (scale and scale.letters and not scale.is_gcse):
        return Score(flaw=Flaw.UNREADABLE)
    return _on_scale(number, scale, _EXTRA_CREDIT if extra_credit else 1)


def has_tendency(text: str, scale: Scale) -> bool:
    """Whether it is a German mark such as 2+ or 3-."""
    is_german = (scale.worst, scale.best) == (6, 1) and not scale.letters
    return is_german and _TENDENCY.fullmatch(_plain(text)) is not None


@once_per_job
def is_no_mark(text: str, job: ReadingJob) -> bool:
    """A blank, a dash, or a code such as `Abs`."""
    codes = job.words.cells
    if not squeeze(text):
        return text != UNCALCULATED
    # Only as typed can a school's own code be a number: folding would make 1 of -1.
    if text in job.settings.vocabulary.missing:
        return True
    return not _NUMBER.fullmatch(text) and (text in codes["missing"] or text in codes["excused"])


@once_per_job
def is_mark(text: str, subject: str, job: ReadingJob) -> bool:
    """Whether it is written like a mark, on the scale or off it."""
    score = read_score(text, job.scale_of(subject), job)
    return score.is_sound or score.flaw not in (None, Flaw.UNREADABLE) or is_number(text)


def is_number(text: str) -> bool:
    return not math.isnan(number_in(text))


@lru_cache(maxsize=2**16)
def number_in(text: str) -> float:
    """The 17 of `17`, `17/20` or `17 B`. NaN if there is none."""
    number = _NUMBER.fullmatch(_figure_and_letter(text)[0])
    value = float(number["number"].replace(",", ".")) if number else math.nan
    return value if math.isfinite(value) else math.nan


def maximum_in(text: str) -> float | None:
    """The 20 of `17/20`."""
    number = _NUMBER.fullmatch(_plain(text))
    return number_in(number["out_of"]) if number and number["out_of"] else None


def out_of(text: str, maximum: str) -> str:
    """A bare number with its maximum, as in `17/20`. Any other text stays as it is."""
    number = _NUMBER.fullmatch(_figure_and_letter(text)[0])
    is_bare = number and not (number["percent"] or number["out_of"])
    return f"{number[0]}/{number_in(maximum):g}" if number and is_bare and maximum else text


def is_pass_fail(texts: list[str], subject: str, job: ReadingJob) -> bool:
    """Whether a subject's cells hold only verdicts. `F` alone may be a letter grade."""
    verdicts, scale = job.words.cells["pass_fail"], job.scale_of(subject)
    if not all(text in verdicts or is_no_mark(text, job) for text in texts):
        return False
    return any(text in verdicts and not read_score(text, scale, job).is_sound for text in texts)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_DASHES).casefold()


def _figure_and_letter(text: str) -> tuple[str, str]:
    """The two halves of `85 B+`. Any other text stands for both."""
    plain = _plain(text)
    if annotated := _ANNOTATED.fullmatch(plain):
        return annotated[1], plain
    for pattern in _WITH_LETTER:
        if both := pattern.fullmatch(plain):
            return both["figure"], both["letter"]
    return plain, plain


def _on_scale(number: re.Match[str], scale: Scale | None, allowance: float) -> Score:
    if grouped := _GROUPED_THOUSANDS.fullmatch(number["number"]):
        could_be_thousands = scale.high >= 1000 if scale else grouped[1] == ","
        if could_be_thousands:
            return Score(flaw=Flaw.AMBIGUOUS)
    value = number_in(number["number"])
    if math.isnan(value):
        return Score(flaw=Flaw.UNREADABLE)
    if scale is None:
        return Score(value)
    if number["percent"] and scale.high not in (1, 100):
        return Score(flaw=Flaw.OFF_SCALE)
    maximum = 100 if number["percent"] else number_in(number["out_of"] or "")
    if not math.isnan(maximum) and maximum != scale.high:
        if scale.worst != 0 or scale.letters or maximum == 0:
            return Score(flaw=Flaw.OTHER_MAXIMUM)
        if value > maximum * allowance:
            return Score(flaw=Flaw.OVER_MAXIMUM)
        value = round(value / maximum * scale.high, 6)
    is_within = scale.low <= value <= scale.high * (allowance if scale.high == 100 else 1)
    return Score(value) if is_within else Score(flaw=Flaw.OFF_SCALE)
