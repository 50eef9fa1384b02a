"""The settings that decide how exports are read."""

import codecs
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from classlens.configs.scale import GRADE_POINTS, ScaleSetting
from classlens.configs.settings import Name, OneOrMany, Settings

Names = Annotated[tuple[Name, ...], OneOrMany]
#: A field of a file-name pattern, such as `<class>`.
PATTERN_FIELD = re.compile(r"<([^<>]*)>")


def _file_name_pattern(pattern: str) -> str:
    fields = PATTERN_FIELD.findall(pattern)
    known = {"school", "term", "class", "subject"}
    if not fields or len(set(fields)) < len(fields) or not known.issuperset(fields):
        raise ValueError(
            "this is not a file-name pattern. Use <school>, <term>, <class> or <subject>, "
            'each at most once, as in "<class> - <subject>"'
        )
    return pattern


def _letter_table(letters: dict[str, float]) -> dict[str, float]:
    if len(set(letters.values())) < 2:
        raise ValueError("the table has no range. Give each letter its number, as in {A: 4, B: 3}")
    return letters


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError("this is not a text encoding. Write one such as cp1251 or gbk") from None
    return codecs.lookup(name).name


class Columns(Settings):
    """Headers, or letters such as `column D`, for what is not recognised unaided."""

    student_id: Names = ()
    class_: Names = Field(default=(), alias="class")
    school: Names = ()
    year: Names = ()
    term: Names = ()
    school_year: Names = ()
    subject: Names = ()
    #: The mark, where a file offers several for one subject. `final_exam` names the usual headers.
    score: Names = ()
    #: A second mark, to hold the first against.
    exam: Names = ()
    ignore: Names = ()


class OwnVocabulary(Settings):
    """A school's additions to the bundled vocabulary."""

    #: Codes that stand for no mark.
    missing: Names = ()
    #: A status, or the label of a row, that marks the row as no student's.
    not_students: Names = ()
    #: Each subject's name, with its other spellings.
    subjects: dict[Name, Names] = Field(default_factory=dict)
    #: Words that a term's number follows, such as `Block` in `Block 2`.
    term_words: Names = ()


class ReadingSettings(Settings):
    #: The folder that holds the config file; set by the loader, not a key of the file.
    folder: Path = Field(default=Path(), exclude=True)
    exports: Annotated[tuple[str, ...], OneOrMany, Field(min_length=1)]
    #: None leaves it to exports that state their own scale.
    scale: ScaleSetting = None
    #: The table behind `scale: letters`; a higher number is better.
    letters: Annotated[dict[Name, float], AfterValidator(_letter_table)] = GRADE_POINTS
    #: Of text exports that are not Unicode. None leaves it to be detected.
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    #: The month, from 1 to 12. None is August, with a question where that decides the order.
    school_year_starts: int | None = Field(default=None, ge=1, le=12)
    school: Name | None = None
    subjects: Names = ()
    terms: Names = ()
    columns: Columns = Field(default_factory=Columns)
    #: Patterns such as `<term>/<class> - <subject>`, matched against the end of each path.
    file_names: Annotated[
        tuple[Annotated[Name, AfterValidator(_file_name_pattern)], ...], OneOrMany
    ] = ()
    vocabulary: OwnVocabulary = Field(default_factory=OwnVocabulary)
    #: Columns of the exports, such as gender, whose groups of students are compared.
    student_groups: Names = ()
    #: The keys of the questions about the exports that have been answered with yes.
    confirmed: Names = ()
    compare_within: Annotated[tuple[Literal["school", "year"], ...], OneOrMany] = ("school", "year")
    on_bad_marks: Literal["stop", "drop"] = "stop"
    min_class_size: int = Field(default=10, ge=2)
