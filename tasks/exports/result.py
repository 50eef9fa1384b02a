"""What reading gives to the rest of the pipeline."""

from dataclasses import dataclass

import pandas as pd

from classlens.configs.faults import Fault
from classlens.configs.scale import Scale
from classlens.reports.saved.base import Note
from classlens.reports.saved.reading import FileCounts, HeldFile


@dataclass(frozen=True)
class Term:
    name: str
    #: The calendar year that its school year starts in, when the files say.
    school_year: int | None


@dataclass(frozen=True)
class Question:
    """A likely reading that was used, and that the operator has yet to confirm."""

    #: Stays the same from run to run. Listing it under the config's `confirmed` answers yes.
    key: str
    #: None if it concerns every school.
    school: str | None
    #: The question, and what to do if the answer is no. It quotes headers and files' names.
    text: str


@dataclass(frozen=True)
class Reading:
    """`marks` has one row per student, class and subject, with these columns:

    - `term` (ordered in time), `school`, `class`, `year`, `student_id`, `subject`: categories,
      "" where the files do not say;
    - `student`: one number for one person in one school;
    - `followed`: whether that number holds across terms;
    - `score`: in the file's own scale, NaN for an enrolled student without that mark;
    - `exam`: a second mark on the same scale, only if the config has `columns: {exam: ...}`;
    - `name_hash`: equal for equal names, 0 where there is none. It must never be stored;
    - a text column for each requested attribute that the files have.
    """

    marks: pd.DataFrame
    terms: tuple[Term, ...]
    #: By term name and subject.
    scales: dict[tuple[str, str], Scale]
    files: tuple[FileCounts, ...]
    notes: tuple[Note, ...]
    held: tuple[HeldFile, ...]
    held_faults: tuple[Fault, ...]
    questions: tuple[Question, ...] = ()
    #: Headers that `columns: {exam: ...}` could name.
    spare_exams: tuple[str, ...] = ()
