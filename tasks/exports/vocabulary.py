"""Matches the words of `configs/vocabulary.yaml` and the vendors of `configs/profiles.yaml`."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BaseModel, PlainValidator
from ruamel.yaml import YAML

from classlens.configs.reading import OwnVocabulary
from classlens.tasks.spelling import fold

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\|\d+$")


def standing_alone(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern so that it matches only whole words of folded text."""
    return re.compile(rf"(?<![^\W\d])(?:{pattern})(?![^\W\d])")


@lru_cache(maxsize=4096)
def unbracketed(label: str) -> str:
    shorter = _BRACKETS.sub("", label).strip()
    return label if shorter == label else unbracketed(shorter)


class WordPatterns:
    """Patterns over folded text, in order of preference."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.lines = tuple(lines)
        self._ranks: dict[str, int | None] = {}

    def __contains__(self, text: str) -> bool:
        return self.rank(text) is not None

    def including(self, literals: Iterable[str]) -> "WordPatterns":
        added = [" ".join(map(re.escape, fold(text).split())) for text in literals]
        return WordPatterns([*self.lines, *filter(None, added)]) if added else self

    def rank(self, text: str) -> int | None:
        """The first line that matches the whole text."""
        if text not in self._ranks:
            match = self._whole.fullmatch(" ".join(fold(text).split()))
            self._ranks[text] = int(str(match.lastgroup)[4:]) if match else None
        return self._ranks[text]

    def rank_among(self, labels: Iterable[str]) -> int | None:
        """The same for any of a header's labels, with its brackets or without."""
        texts = (text for label in labels for text in (label, unbracketed(label)))
        return next((rank for text in texts if (rank := self.rank(text)) is not None), None)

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


_Words = Annotated[WordPatterns, PlainValidator(WordPatterns)]


class Profile(BaseModel, frozen=True, extra="forbid"):
    """One grade system's layout; profiles.yaml explains the fields."""

    name: str
    signatures: tuple[_Words, ...]
    labels: dict[str, _Words]
    marks: _Words = WordPatterns()
    overrides: _Words = WordPatterns()
    unscaled: _Words = WordPatterns()
    points_row: _Words | None = None
    not_students: _Words | None = None
    file_names: tuple[str, ...] = ()
    joins_classes: bool = False
    term_id_epoch: int | None = None
    advice: dict[str, str] = {}


class Vocabulary(BaseModel, frozen=True, extra="forbid"):
    """vocabulary.yaml explains the fields."""

    labels: dict[str, _Words]
    two_meanings: dict[str, _Words]
    subject_classes: _Words
    attributes: dict[str, _Words]
    measures: dict[str, _Words]
    maximum: dict[str, _Words]
    not_marks: _Words
    subjects: _Words
    main_subjects: _Words
    subject_words: dict[str, _Words]
    homographs: dict[str, str]
    standing: dict[str, _Words]
    cells: dict[str, _Words]
    summary_rows: _Words
    summary_words: _Words
    terms: dict[str, _Words]
    titles: dict[str, _Words]
    names: dict[str, _Words]


def first_match(words: dict[str, WordPatterns], labels: Sequence[str]) -> tuple[str, int] | None:
    """The name of the first list that a header is in, and its rank there."""
    ranks = ((name, own.rank_among(labels)) for name, own in words.items())
    return next(((name, rank) for name, rank in ranks if rank is not None), None)


def load_vocabulary(own: OwnVocabulary) -> Vocabulary:
    """The bundled vocabulary with a school's additions."""
    spellings = [name for subject, others in own.subjects.items() for name in (subject, *others)]
    cells, standing, terms = BUNDLED.cells, BUNDLED.standing, BUNDLED.terms
    additions = {
        "subjects": BUNDLED.subjects.including(spellings),
        "cells": cells | {"excused": cells["excused"].including(own.missing)},
        "standing": standing | {"out": standing["out"].including(own.not_students)},
        "summary_rows": BUNDLED.summary_rows.including(own.not_students),
        "terms": terms | {"term": terms["term"].including(own.term_words)},
    }
    return BUNDLED.model_copy(update=additions)


def load_yaml(name: str) -> Any:
    return YAML(typ="safe").load(files("classlens.configs").joinpath(name).read_bytes())


BUNDLED = Vocabulary(**load_yaml("vocabulary.yaml"))
PROFILES = [Profile(name=name, **entry) for name, entry in load_yaml("profiles.yaml").items()]
