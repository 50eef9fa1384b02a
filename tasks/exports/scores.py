"""Turns the text of one cell into a mark, no mark, or the reason why it is neither."""

import math
import re
import unicodedata
from enum import Enum
from typing import NamedTuple

from classlens.configs.scale import Scale
from classlens.configs.vocabulary import squeeze
from classlens.tasks.exports.formats.sheet import UNCALCULATED
from classlens.tasks.exports.job import Job

_NUMBER = re.compile(
    r"'?(?P<number>[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,2})?)"
    r"(?: ?(?P<percent>%)| ?/ ?(?P<out_of>\d+))?",
    re.ASCII,
)
_GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_TENDENCY = re.compile(r"[1-6] ?[+-]")
_DASHES = str.maketrans("−–—‐", "----")


class Flaw(Enum):
    UNREADABLE = "unreadable"
    OFF_SCALE = "off scale"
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


def read_score(text: str, scale: Scale | None, job: Job) -> Score:
    """With no scale, any number will do."""
    plain = _plain(text)
    if scale and scale.letters:
        for letter, points in scale.letters.items():
            if _plain(letter).replace(" ", "") == plain.replace(" ", ""):
                return Score(points, letter="" if scale.is_gcse else letter)
    if text == UNCALCULATED:
        return Score(flaw=Flaw.UNCALCULATED)
    if is_no_mark(text, job):
        return Score()
    if scale and has_tendency(plain, scale):
        step = -0.3 if plain.endswith("+") else 0.3
        return Score(min(max(int(plain[0]) + step, scale.low), scale.high))
    number = _NUMBER.fullmatch(plain)
    if number is None or (scale and scale.letters and not scale.is_gcse):
        return Score(flaw=Flaw.UNREADABLE)
    return _on_scale(number, scale)


def has_tendency(text: str, scale: Scale) -> bool:
    """Whether it is a German mark such as 2+ or 3-."""
    is_german = (scale.worst, scale.best) == (6, 1) and not scale.letters
    return is_german and _TENDENCY.fullmatch(_plain(text)) is not None


def is_no_mark(text: str, job: Job) -> bool:
    """A blank, a dash, or a code such as `Abs`."""
    codes = job.words.cells
    if not squeeze(text):
        return text != UNCALCULATED
    # Only as typed can a school's own code be a number: folding would make 1 of -1.
    if text in job.settings.vocabulary.missing:
        return True
    return not _NUMBER.fullmatch(text) and (text in codes["missing"] or text in codes["excused"])


def is_mark(text: str, job: Job, subject: str = "") -> bool:
    """Whether it is written like a mark, on the scale or off it."""
    score = read_score(text, job.scale_of(subject), job)
    return score.is_sound or score.flaw not in (None, Flaw.UNREADABLE) or is_number(text)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(_plain(text)) is not None


def is_pass_fail(texts: list[str], subject: str, job: Job) -> bool:
    """Whether a subject's cells hold only verdicts. `F` alone may be a letter grade."""
    verdicts, scale = job.words.cells["pass_fail"], job.scale_of(subject)
    if not all(text in verdicts or is_no_mark(text, job) for text in texts):
        return False
    return any(text in verdicts and not read_score(text, scale, job).is_sound for text in texts)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_DASHES).casefold()


def _on_scale(number: re.Match[str], scale: Scale | None) -> Score:
    if grouped := _GROUPED_THOUSANDS.fullmatch(number["number"]):
        could_be_thousands = scale.high >= 1000 if scale else grouped[1] == ","
        if could_be_thousands:
            return Score(flaw=Flaw.AMBIGUOUS)
    value = float(number["number"].replace(",", "."))
    if not math.isfinite(value):
        return Score(flaw=Flaw.UNREADABLE)
    if scale is None:
        return Score(value)
    if number["percent"] and scale.high == 1:
        return _within(value / 100, scale)
    out_of = "100" if number["percent"] else number["out_of"]
    if out_of and float(out_of) != scale.high:
        return Score(flaw=Flaw.OFF_SCALE)
    return _within(value, scale)


def _within(value: float, scale: Scale) -> Score:
    return Score(value) if scale.low <= value <= scale.high else Score(flaw=Flaw.OFF_SCALE)
