"""Makes the result: the marks, a count for each file, and each school's notes and questions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse
from typing import Any

import numpy as np
import pandas as pd

from classlens.reports.saved.base import Note
from classlens.reports.saved.reading import FileCounts, HeldFile, Question
from classlens.tasks.exports.apply import EXAM_FIELDS, FIELDS
from classlens.tasks.exports.cells import any_in, cells_of, first_rows, number_groups, pairs
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.result import Reading, Term
from classlens.tasks.exports.validate.classes import with_courses
from classlens.tasks.exports.validate.marks import Scales, final_scales

_LABELS = ["term", "school", "class", "year", "student_id", "subject", "letter"]
_RESULTS = ["student", "followed", "score", "exam", "name_hash"]
_WORKING = ["file", "where", "sheet", "table", "row", "is_bad"]
#: The names that a column of the config's `student_groups` cannot take.
OWN_COLUMNS = {*FIELDS, *EXAM_FIELDS, *_LABELS, *_RESULTS, *_WORKING}
#: Each file's schools, other than those that are held back.
_Schools = dict[str, list[str]]


def as_reading(
    frame: pd.DataFrame, scales: Scales, schools: _Schools, held: list[HeldFile], job: ReadingJob
) -> Reading:
    marks, problems = with_courses(_published(frame, job)), job.problems
    terms = {name: job.terms.parse(name) for name in marks["term"].cat.categories}
    subjects = set(marks["subject"].cat.categories).union(*problems.unmarked.values())
    return Reading(
        marks=marks,
        terms=tuple(
            Term(name, own.school_year, own.whole_term_number) for name, own in terms.items()
        ),
        scales=final_scales(marks, scales),
        files=tuple(_count_files(frame, schools, job)),
        notes=_general_notes(schools, job),
        held=tuple(held),
        held_faults=tuple(problems.all_faults()),
        questions=_open_questions(schools, job),
        unmarked=problems.unmarked,
        spare_exams=tuple(sorted(problems.spare_exams)),
        main_subjects=frozenset(name for name in subjects if name in job.words.main_subjects),
    )


def _count_files(frame: pd.DataFrame, schools: _Schools, job: ReadingJob) -> list[FileCounts]:
    owners = pairs(frame, "file", "school")

    def distinct(column: str) -> dict[tuple[str, str], int]:
        return owners.take(first_rows(number_groups(frame[column], owners.codes))).counts()

    def names(column: str) -> dict[tuple[str, str], list[str]]:
        found = defaultdict(list)
        for owner, name in owners.pair(cells_of(frame, column)).values:
            found[owner].append(name)
        return found

    has_mark = frame["score"].notna().to_numpy()
    marks = owners.take(has_mark).counts()
    is_missing = ~has_mark & ~frame["is_bad"].to_numpy(dtype=np.bool_)
    if is_missing.any():  # a class misses nothing in an elective that it does not take
        papers = number_groups(frame["term"], frame["school"], frame["class"], frame["subject"])
        is_main = cells_of(frame, "subject").test(job.words.main_subjects.__contains__)
        is_missing &= is_main | any_in(papers, has_mark)
    missing = owners.take(is_missing).counts()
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
            notes=_distinct(filterfalse(_is_general, _notes_for(file, school, job))),
        )
        for file in schools
        for school in schools[file]
    ]


def _general_notes(schools: _Schools, job: ReadingJob) -> tuple[Note, ...]:
    """All warnings, and the notes that are for recipients or about no one file."""
    kept = set().union(*schools.values())
    by_file = (_notes_for(file, school, job) for file in schools for school in schools[file])
    warnings = filter(_is_general, chain.from_iterable(by_file))
    general = [note for note in job.problems.notes.get(None, []) if note.school in {None, *kept}]
    return _distinct([*warnings, *general])


def _open_questions(schools: _Schools, job: ReadingJob) -> tuple[Question, ...]:
    """Those that the config has not confirmed, once for each school that they concern."""
    questions = []
    for key, (text, files) in job.problems.questions.items():
        by_school = defaultdict(list)
        for file in sorted(files):
            for school in schools.get(file, ()):
                by_school[school].append(file)
        if key not in job.settings.confirmed:
            questions += [
                Question(key=key, school=school or None, text=text, files=tuple(own))
                for school, own in by_school.items()
            ]
    return tuple(questions)


def _is_general(note: Note) -> bool:
    return note.warning or note.for_recipients


def _notes_for(file: str, school: str, job: ReadingJob) -> Iterator[Note]:
    for note in job.problems.notes.get(file, []):
        if note.school in (None, school):
            yield note.model_copy(update={"school": school})


def _distinct(notes: Iterable[Note]) -> tuple[Note, ...]:
    return tuple({(str(note), note.school): note for note in notes}.values())


def _published(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Leaves behind names, cell texts, and categories that only dropped rows had."""
    labels = {name: _without_unused(frame[name]) for name in _LABELS}
    extras = {name: frame[name].astype(str) for name in job.attributes if name in frame}
    return pd.DataFrame(labels | {name: frame[name] for name in _RESULTS if name in frame} | extras)


def _without_unused(labels: "pd.Series[Any]") -> "pd.Series[Any]":
    counts = np.bincount(labels.cat.codes, minlength=len(labels.cat.categories))
    return labels if counts.all() else labels.cat.remove_unused_categories()
