"""An invented high school, written as ordinary exports, with a few stories for the report to find.

Three year groups of ten classes take four subjects in common and three of six electives. After
the summer 10A1 becomes 11A1, and so on. Every paper, marker and class wobbles a little each term.
Today's Year 12 is streamed in three tiers, and the other years were dealt by lot. The stories:

- In the last term 11A6 falls in chemistry, and 12A9 rises in every subject.
- In the last term Year 10's maths paper is harder.
- 10A4 was made of a strong and a weak half.
"""

import csv
import io
from pathlib import Path
from typing import NamedTuple

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.tasks.store.folders import write_demo_files


class DemoNames(NamedTuple):
    school: str
    term: str
    columns: tuple[str, str]
    absent: str
    bands: str
    subjects: tuple[str, ...]


_NAMES = {
    "en": DemoNames(
        "Demo High School", "Term", ("Student ID", "Class"), "absent",
        "Fail, Pass, Good, Very good",
        ("Maths", "Literature", "English", "History",
         "Physics", "Chemistry", "Biology", "Computing", "Geography", "Economics"),
    ),
    "vi": DemoNames(
        "Trường THPT Minh Họa", "Học kỳ", ("Mã học sinh", "Lớp"), "vắng",
        "Chưa đạt, Đạt, Khá, Tốt",
        ("Toán", "Ngữ văn", "Tiếng Anh", "Lịch sử",
         "Vật lí", "Hóa học", "Sinh học", "Tin học", "Địa lí", "Kinh tế và pháp luật"),
    ),
}  # fmt: skip
_SUBJECTS = _NAMES["en"].subjects
_COMMON_SUBJECTS = 4
#: The electives of each class of a year group, from A1 to A10.
_ELECTIVES = (
    *[("Physics", "Chemistry", "Biology")] * 4,
    *[("Physics", "Chemistry", "Computing")] * 3,
    *[("Computing", "Geography", "Economics")] * 3,
)
#: Each term: the year in which its school year began, and its number.
_TERMS = ((2025, 1), (2025, 2), (2026, 1), (2026, 2))
#: Students are known by the year in which they entered Year 10.
_INTAKES = (2023, 2024, 2025, 2026)
#: Marks above the year group's average, for each class of a streamed intake.
_STREAMS = np.array([1.1] * 3 + [0] * 4 + [-1.1] * 3)
_STREAMED_INTAKE = 2024
_SPLIT_CLASS = (2026, 4)
#: The last term's changes: intake, class number, subject and marks. None means all.
_CHANGES = ((2025, 6, "Chemistry", -1.8), (2024, 9, None, 1.1), (2026, None, "Maths", -1.0))

_CONFIG = """\
# An invented school, written by `classlens demo`. No mark here is a real student's.
exports: exports
scale: {{worst: 0, best: 10}}
band_names: [{bands}]
school: {school}
invented: true
output: .
language: {language}
"""


def write_demo(folder: Path, language: str = "en") -> Path:
    """Writes the exports and a config into `folder`, and returns the config's path."""
    terms = _invent_terms(np.random.default_rng(2027))
    write_demo_files(folder, _demo_files(terms, language))
    return folder / "config.yaml"


class InventedStudent(NamedTuple):
    """One row of an export."""

    id: str
    class_name: str
    #: By the subject's English name. NaN where the student was absent.
    marks: dict[str, float]


def _demo_files(terms: list[list[InventedStudent]], language: str) -> dict[str, bytes]:
    names = _NAMES[language]
    config = _CONFIG.format(bands=names.bands, school=names.school, language=language)
    files = {"config.yaml": config}
    for (began, number), students in zip(_TERMS, terms, strict=True):
        text = io.StringIO()
        table = csv.writer(text)
        table.writerow([*names.columns, *names.subjects])
        for student in students:
            marks = [str(student.marks.get(subject, "")) for subject in _SUBJECTS]
            cells = [names.absent if mark == "nan" else mark for mark in marks]
            table.writerow([student.id, student.class_name, *cells])
        files[f"exports/{began}-{began + 1} {names.term} {number}.csv"] = text.getvalue()
    return {name: text.encode() for name, text in files.items()}


def _invent_terms(rng: np.random.Generator) -> list[list[InventedStudent]]:
    terms: list[list[InventedStudent]] = [[] for _ in _TERMS]
    for intake in reversed(_INTAKES):
        classes = np.repeat(np.arange(len(_ELECTIVES)), rng.integers(33, 42, len(_ELECTIVES)))
        lasting = _lasting_marks(rng, intake, classes)
        leaves_in_summer = rng.random(len(classes)) < 0.02
        for students, term in zip(terms, _TERMS, strict=True):
            year = 10 + term[0] - intake
            if year not in (10, 11, 12):
                continue
            marks = _term_marks(rng, lasting + _planted(intake, term)[classes], classes)
            has_left = leaves_in_summer & (term[0] > max(intake, _TERMS[0][0]))
            for row in np.flatnonzero(~has_left):
                taken = [*_SUBJECTS[:_COMMON_SUBJECTS], *_ELECTIVES[classes[row]]]
                own = {subject: float(marks[row, _SUBJECTS.index(subject)]) for subject in taken}
                name = f"{year}A{classes[row] + 1}"
                students.append(InventedStudent(f"S{intake}{row + 1:03}", name, own))
    return terms


def _lasting_marks(rng: np.random.Generator, intake: int, classes: Ints) -> Floats:
    """What each student would get in each subject, on an ordinary paper and an ordinary day."""
    ability = 0.8 * rng.standard_normal(len(classes))
    if intake == _STREAMED_INTAKE:
        ability = 0.7 * ability + _STREAMS[classes]
    if intake == _SPLIT_CLASS[0]:
        halves = 0.4 * ability + np.where(np.arange(len(classes)) % 2, 1.5, -1.5)
        ability = np.where(classes + 1 == _SPLIT_CLASS[1], halves, ability)
    talent = 0.5 * rng.standard_normal((len(classes), len(_SUBJECTS)))
    marks: Floats = rng.uniform(6.7, 7.2, len(_SUBJECTS)) + ability[:, None] + talent
    return marks


def _planted(intake: int, term: tuple[int, int]) -> Floats:
    """The stories' effect on each class in each subject."""
    effects = np.zeros((len(_ELECTIVES), len(_SUBJECTS)))
    for whose, number, subject, marks in _CHANGES:
        if whose == intake and term == _TERMS[-1]:
            rows = slice(None) if number is None else number - 1
            effects[rows, slice(None) if subject is None else _SUBJECTS.index(subject)] += marks
    return effects


def _term_marks(rng: np.random.Generator, expected: Floats, classes: Ints) -> Floats:
    papers = 0.08 * rng.standard_normal(len(_SUBJECTS))
    markers = 0.12 * rng.standard_normal((len(_ELECTIVES), len(_SUBJECTS)))
    moods = 0.06 * rng.standard_normal((len(_ELECTIVES), 1))
    luck = 0.55 * rng.standard_normal(expected.shape)
    marks: Floats = (expected + papers + (markers + moods)[classes] + luck).round(1).clip(0, 10)
    marks[rng.random(marks.shape) < 0.01] = np.nan
    return marks
