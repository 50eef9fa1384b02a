"""Accounts for each file in counts, and hands each note to the school that it concerns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from classlens.reports.saved.base import Note
from classlens.reports.saved.reading import FileCounts, Question
from classlens.tasks.exports.cells import CodedCells, first_rows, number_groups, pairs
from classlens.tasks.exports.job import ReadingJob


def count_files(
    frame: pd.DataFrame, schools: dict[str, set[str]], job: ReadingJob
) -> list[FileCounts]:
    """`schools` has each file's schools, also where nothing of theirs was kept."""
    owners = pairs(frame, "file", "school")

    def distinct(column: str) -> dict[tuple[str, str], int]:
        return owners.take(first_rows(number_groups(owners.codes, frame[column]))).counts()

    def names(column: str) -> dict[tuple[str, str], list[str]]:
        found = defaultdict(list)
        for owner, name in owners.pair(CodedCells.from_series(frame[column])).values:
            found[owner].append(name)
        return found

    has_mark = frame["score"].notna().to_numpy()
    marks = owners.take(has_mark).counts()
    missing = owners.take(~has_mark & ~frame["is_bad"].to_numpy(dtype=np.bool_)).counts()
    classes, students = distinct("class"), distinct("student")
    terms, subjects = names("term"), names("subject")
    return [
        FileCounts(
            file=file,
            layout=job.problems.layouts.get(file, ()),
            school=school,
            terms=tuple(terms[file, school]),
            subjects=tuple(subjects[file, school]),
            classes=classes.get((file, school), 0),
            students=students.get((file, school), 0),
            marks=marks.get((file, school), 0),
            missing=missing.get((file, school), 0),
            notes=_distinct(
                note
                for note in _notes_for(file, school, job)
                if not (note.warning or note.for_recipients)
            ),
        )
        for file in schools
        for school in sorted(schools[file])
    ]


def general_notes(schools: dict[str, set[str]], job: ReadingJob) -> tuple[Note, ...]:
    """All warnings, and the notes that are for recipients or about no one file."""
    kept = set().union(*schools.values())
    warnings = [
        note
        for file in schools
        for school in sorted(schools[file])
        for note in _notes_for(file, school, job)
        if note.warning or note.for_recipients
    ]
    general = [note for note in job.problems.notes.get(None, []) if note.school in {None, *kept}]
    return _distinct([*warnings, *general])


def open_questions(schools: dict[str, set[str]], job: ReadingJob) -> tuple[Question, ...]:
    """Those that the config has not confirmed, once for each school that they concern."""
    questions = []
    for key, (text, files) in job.problems.questions.items():
        by_school = defaultdict(list)
        for file in sorted(files):
            for school in sorted(schools.get(file, ())):
                by_school[school].append(file)
        if key not in job.settings.confirmed:
            questions += [
                Question(key=key, school=school or None, text=text, files=tuple(own))
                for school, own in by_school.items()
            ]
    return tuple(questions)


def _notes_for(file: str, school: str, job: ReadingJob) -> Iterator[Note]:
    for note in job.problems.notes.get(file, []):
        if note.school in (None, school):
            yield note.model_copy(update={"school": school})


def _distinct(notes: Iterable[Note]) -> tuple[Note, ...]:
    return tuple({(str(note), note.school): note for note in notes}.values())
