"""Loads the words and vendor profiles that exports are recognised by."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import starmap
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from classlens.configs.reading import OwnVocabulary


class _PlainLetters(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        letter = chr(code).lower()[0].replace("đ", "d")
        base = unicodedata.normalize("NFKD", letter)[0]
        is_kept = unicodedata.category(letter)[0] in "LMN" or letter in "%#+"
        self[code] = (base if base.isascii() else letter) if is_kept else " "
        return self[code]


_PLAIN_LETTERS = _PlainLetters()


def fold(text: str) -> str:
    """Lower case, without accents or punctuation. Each character keeps its position."""
    return text.translate(_PLAIN_LETTERS)


def squeeze(text: str) -> str:
    """What two spellings of one name have in common."""
    return fold(text).replace(" ", "")


def name_key(text: str) -> str:
    """As `squeeze`, but numbers stay what they are: `1 1` is not `11`, and `-1` is not `1`."""
    sign = "-" if re.match(r"[-−]\d", text) else ""
    return sign + re.sub(r"(?<=\d) +(?=\d)", ".", fold(text)).replace(" ", "")


def accents(text: str) -> Counter[str]:
    """Wherever they stand, since Hóa and Hoá are one word."""
    return Counter(filter(unicodedata.combining, unicodedata.normalize("NFD", text)))


def standing_alone(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern so that it matches only whole words of folded text."""
    return re.compile(rf"(?<![^\W\d])(?:{pattern})(?![^\W\d])")


class Words:
    """Patterns over folded text, in order of preference."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.lines = tuple(lines)
        self._ranks: dict[str, int | None] = {}

    def __contains__(self, text: str) -> bool:
        return self.rank(text) is not None

    def __bool__(self) -> bool:
        return bool(self.lines)

    def including(self, literals: Iterable[str]) -> "Words":
        added = [" ".join(map(re.escape, fold(text).split())) for text in literals]
        return Words([*self.lines, *filter(None, added)]) if added else self

    def rank(self, text: str) -> int | None:
        """The first line that matches the whole text."""
        if text not in self._ranks:
            match = self._whole.fullmatch(" ".join(fold(text).split()))
            self._ranks[text] = int(str(match.lastgroup)[4:]) if match else None
        return self._ranks[text]

    def search(self, text: str) -> re.Match[str] | None:
        """Finds the words inside a longer text. The match's span holds for the text itself."""
        return self.anywhere.search(fold(text))

    @cached_property
    def pattern(self) -> str:
        return "|".join(map(_loosely_spaced, self.lines)) or "(?!)"

    @cached_property
    def anywhere(self) -> re.Pattern[str]:
        return standing_alone(self.pattern)

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        lines = (f"(?P<line{at}>{_loosely_spaced(line)})" for at, line in enumerate(self.lines))
        return re.compile("|".join(lines) or "(?!)")


def _loosely_spaced(line: str) -> str:
    # A look-behind must keep its fixed width.
    return re.sub(r"(\(\?<[^)]*\))| ", lambda match: match[1] or " *", line)


@dataclass(frozen=True)
class Profile:
    """One grade system's layout; profiles.yaml explains the fields."""

    name: str
    signatures: tuple[Words, ...]
    labels: dict[str, Words]
    marks: Words
    overrides: Words
    unscaled: Words
    points_row: Words
    not_students: Words
    file_names: tuple[str, ...]
    joins_classes: bool
    term_id_epoch: int | None
    advice: dict[str, str]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """vocabulary.yaml explains the fields."""

    labels: dict[str, Words]
    subject_classes: Words
    attributes: dict[str, Words]
    measures: dict[str, Words]
    maximum: Words
    not_marks: Words
    subjects: Words
    subject_words: dict[str, Words]
    homographs: dict[str, str]
    standing: dict[str, Words]
    cells: dict[str, Words]
    summary_rows: Words
    summary_words: Words
    terms: dict[str, Words]
    titles: dict[str, Words]
    names: dict[str, Words]
    profiles: tuple[Profile, ...]
    #: All of `labels`, since most cells are none of them.
    any_label: Words


def load_vocabulary(own: OwnVocabulary) -> Vocabulary:
    """The bundled vocabulary with a school's additions."""
    bundled = _bundled()
    spellings = [name for subject, others in own.subjects.items() for name in (subject, *others)]
    return replace(
        bundled,
        subjects=bundled.subjects.including(spellings),
        cells=bundled.cells | {"excused": bundled.cells["excused"].including(own.missing)},
        standing=bundled.standing | {"out": bundled.standing["out"].including(own.not_students)},
        summary_rows=bundled.summary_rows.including(own.not_students),
        terms=bundled.terms | {"term": bundled.terms["term"].including(own.term_words)},
    )


@cache
def _bundled() -> Vocabulary:
    loaded = _load("vocabulary.yaml")
    homographs = loaded.pop("homographs")
    sections = {name: _words(lines) for name, lines in loaded.items()}
    profiles = tuple(starmap(_profile, _load("profiles.yaml").items()))
    any_label = Words(line for lines in loaded["labels"].values() for line in lines)
    return Vocabulary(**sections, homographs=homographs, profiles=profiles, any_label=any_label)


def _profile(name: str, entry: dict[str, Any]) -> Profile:
    return Profile(
        name=name,
        signatures=tuple(map(Words, entry["signatures"])),
        labels=_words(entry["labels"]),
        marks=Words(entry.get("marks", ())),
        overrides=Words(entry.get("overrides", ())),
        unscaled=Words(entry.get("unscaled", ())),
        points_row=Words(entry.get("points_row", ())),
        not_students=Words(entry.get("not_students", ())),
        file_names=tuple(entry.get("file_names", ())),
        joins_classes=entry.get("joins_classes", False),
        term_id_epoch=entry.get("term_id_epoch"),
        advice=entry.get("advice", {}),
    )


def _words(section: list[str] | dict[str, list[str]]) -> Any:
    if isinstance(section, list):
        return Words(section)
    return {name: Words(lines) for name, lines in section.items()}


def _load(name: str) -> Any:
    return YAML(typ="safe").load(Path(__file__).with_name(name))
