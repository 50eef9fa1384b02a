"""Matches the words of `configs/vocabulary.yaml` and the vendors of `configs/profiles.yaml`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from itertools import starmap
from typing import Any

from ruamel.yaml import YAML

from classlens.configs.reading import OwnVocabulary
from classlens.tasks.spelling import fold


def standing_alone(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern so that it matches only whole words of folded text."""
    return re.compile(rf"(?<![^\W\d])(?:{pattern})(?![^\W\d])")


class WordPatterns:
    """Patterns over folded text, in order of preference."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.lines = tuple(lines)
        self._ranks: dict[str, int | None] = {}

    def __contains__(self, text: str) -> bool:
        return self.rank(text) is not None

    def __bool__(self) -> bool:
        return bool(self.lines)

    def including(self, literals: Iterable[str]) -> "WordPatterns":
        added = [" ".join(map(re.escape, fold(text).split())) for text in literals]
        return WordPatterns([*self.lines, *filter(None, added)]) if added else self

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
    signatures: tuple[WordPatterns, ...]
    labels: dict[str, WordPatterns]
    marks: WordPatterns
    overrides: WordPatterns
    unscaled: WordPatterns
    points_row: WordPatterns
    not_students: WordPatterns
    file_names: tuple[str, ...]
    joins_classes: bool
    term_id_epoch: int | None
    advice: dict[str, str]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """vocabulary.yaml explains the fields."""

    labels: dict[str, WordPatterns]
    subject_classes: WordPatterns
    attributes: dict[str, WordPatterns]
    measures: dict[str, WordPatterns]
    maximum: WordPatterns
    not_marks: WordPatterns
    subjects: WordPatterns
    main_subjects: WordPatterns
    subject_words: dict[str, WordPatterns]
    homographs: dict[str, str]
    standing: dict[str, WordPatterns]
    cells: dict[str, WordPatterns]
    summary_rows: WordPatterns
    summary_words: WordPatterns
    terms: dict[str, WordPatterns]
    titles: dict[str, WordPatterns]
    names: dict[str, WordPatterns]
    profiles: tuple[Profile, ...]
    #: All of `labels`, since most cells are none of them.
    any_label: WordPatterns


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
    any_label = WordPatterns(line for lines in loaded["labels"].values() for line in lines)
    return Vocabulary(**sections, homographs=homographs, profiles=profiles, any_label=any_label)


def _profile(name: str, entry: dict[str, Any]) -> Profile:
    return Profile(
        name=name,
        signatures=tuple(map(WordPatterns, entry["signatures"])),
        labels=_words(entry["labels"]),
        marks=WordPatterns(entry.get("marks", ())),
        overrides=WordPatterns(entry.get("overrides", ())),
        unscaled=WordPatterns(entry.get("unscaled", ())),
        points_row=WordPatterns(entry.get("points_row", ())),
        not_students=WordPatterns(entry.get("not_students", ())),
        file_names=tuple(entry.get("file_names", ())),
        joins_classes=entry.get("joins_classes", False),
        term_id_epoch=entry.get("term_id_epoch"),
        advice=entry.get("advice", {}),
    )


def _words(section: list[str] | dict[str, list[str]]) -> Any:
    if isinstance(section, list):
        return WordPatterns(section)
    return {name: WordPatterns(lines) for name, lines in section.items()}


def _load(name: str) -> Any:
    return YAML(typ="safe").load(files("classlens.configs").joinpath(name).read_bytes())
