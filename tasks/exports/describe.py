"""What `classlens check` prints."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from classlens.reports.saved.base import Note
from classlens.reports.saved.reading import FileCounts, describe_questions
from classlens.tasks.exports.cells import (
    CodedCells,
    Indices,
    cells_of,
    first_rows,
    number_groups,
    pairs,
)
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.result import Reading

_MARKS_HEADER = ("term", "school", "class", "student_id", "subject", "score")
_MOST_FILES = 5


def describe_reading(reading: Reading) -> str:
    """What was read and left out, file by file, then the totals and the warnings."""
    schools = reading.marks["school"].cat.categories
    is_district = len(schools) > 1 or bool(reading.held)
    by_file = defaultdict(list)
    for counts in reading.files:
        by_file[counts.file].append(counts)
    blocks = [list(_file_lines(file, counts)) for file, counts in by_file.items()]
    blocks += _shared_lines(by_file)
    blocks.append([*_totals(reading), *_scale_lines(reading)])
    notes = sorted(reading.notes, key=lambda note: note.warning)
    blocks.append([_note_line(note, is_district) for note in notes])
    blocks.append(list(_held_lines(reading)))
    blocks.append(describe_questions(reading.questions).splitlines())
    return "\n\n".join("\n".join(block) for block in blocks if block)


def marks_csv(reading: Reading) -> str:
    """Every mark, in the files' own scale. Letter grades stay letters."""
    marks = reading.marks.dropna(subset="score")
    marks = marks.assign(**{"class": _class_names(marks).categorical()})
    columns = [cells_of(marks, name).map(spreadsheet_text).as_list() for name in _MARKS_HEADER[:-1]]
    grades = zip(marks["letter"].tolist(), marks["score"].tolist(), strict=True)
    scores = (letter or f"{score:.10g}" for letter, score in grades)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_MARKS_HEADER)
    writer.writerows(zip(*columns, scores, strict=True))
    return text.getvalue()


def _class_names(marks: pd.DataFrame) -> CodedCells[str]:
    """With its course, where one name stands for classes in several."""
    classes = pairs(marks, "course", "class")
    uses = Counter(name for course, name in classes.values if course)
    return classes.map(lambda pair: " ".join(pair).strip() if uses[pair[1]] > 1 else pair[1])


def spreadsheet_text(cell: str) -> str:
    """Keeps a spreadsheet from running a name as a formula."""
    is_formula = cell.startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-[0-9.]+", cell)
    return f"'{cell}" if is_formula else cell


def _file_lines(file: str, schools: list[FileCounts]) -> Iterator[str]:
    def total(field: str) -> int:
        return sum(getattr(counts, field) for counts in schools)

    whose = _count(len(schools), "school") if len(schools) > 1 else schools[0].school
    yield f"{file} ({whose})" if whose else file
    if total("students"):
        yield f"  Terms: {listed(term for counts in schools for term in counts.terms)}"
        yield f"  Subjects: {listed(name for counts in schools for name in counts.subjects)}"
    yield (
        f"  {_count(total('classes'), 'class')}, {_count(total('students'), 'student')}, "
        f"{_count(total('marks'), 'mark')}, {total('missing'):,} missing"
    )


def _shared_lines(by_file: dict[str, list[FileCounts]]) -> list[list[str]]:
    """Each line of layout and each note once, under the files that it holds for."""
    files_by_line: dict[str, dict[str, None]] = defaultdict(dict)
    for file, schools in by_file.items():
        for counts in schools:
            for line in (*counts.layout, *map(str, counts.notes)):
                files_by_line[line][file] = None
    blocks: dict[tuple[str, ...], list[str]] = {}
    for line, files in files_by_line.items():
        names = list(files)
        more = f" and {len(names) - _MOST_FILES:,} more" if names[_MOST_FILES:] else ""
        whose = (
            "every file" if len(names) == len(by_file) > 1 else listed(names[:_MOST_FILES]) + more
        )
        blocks.setdefault(tuple(names), [f"In {whose}:"]).append(f"  {line}")
    return list(blocks.values())


def _totals(reading: Reading) -> Iterator[str]:
    marks = reading.marks
    yield f"Read {_count(int(marks['score'].count()), 'mark')}. Terms, in time order:"
    terms = marks["term"].cat.codes.to_numpy()

    def distinct(*columns: str) -> Indices:
        rows = first_rows(number_groups(terms, *(marks[column] for column in columns)))
        return np.bincount(terms[rows])

    counts = distinct("school", "class", "course"), distinct("student")
    scores = np.bincount(terms, marks["score"].notna()).astype(int)
    for term, classes, students, total in zip(reading.terms, *counts, scores, strict=True):
        figures = _count(classes, "class"), _count(students, "student"), _count(total, "mark")
        yield f"  {term.name}: {', '.join(figures)}"


def _scale_lines(reading: Reading) -> Iterator[str]:
    scales: dict[str, list[str]] = defaultdict(list)
    for (_, subject), scale in reading.scales.items():
        scales[subject].append(f"{scale.worst:g} (worst) to {scale.best:g} (best)")
    subjects = defaultdict(list)
    for subject, by_term in scales.items():
        subjects[listed(by_term)].append(subject)
    for text, names in subjects.items():
        yield f"Scale of {listed(names)}: {text}" if len(subjects) > 1 else f"Scale: {text}"


def _note_line(note: Note, is_district: bool) -> str:
    whose = f" (school {note.school})" if is_district and note.school else ""
    return f"{'Warning' if note.warning else 'Note'}{whose}: {note}"


def _held_lines(reading: Reading) -> Iterator[str]:
    for held in reading.held:
        whose = f"School {held.school} gets no report" if held.school else "Its school is unknown"
        yield f"Held back: {held.file} has {_count(held.faults, 'fault')}. {whose}."


def _count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"
