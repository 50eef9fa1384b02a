"""What reading gives to the rest of the pipeline."""

from dataclasses import dataclass, field

import pandas as pd

from classlens.configs.faults import Fault
from classlens.configs.scale import Scale
from classlens.reports.saved.base import Note
from classlens.reports.saved.reading import FileCounts, HeldFile, Question


@dataclass(frozen=True)
class Term:
    name: str
    #: The calendar year that its school year starts in, when the files say.
    school_year: int | None
    #: Its place in the school year, as in `HK2`. 0 if unknown, or for a part of a term.
    number: int = 0


@dataclass(frozen=True)
class Reading:
    """`marks` has one row per student, class and subject, with these columns:

    - `term` (ordered in time), `school`, `class`, `year`, `student_id`, `subject`: categories,
      "" where the files do not say;
    - `course`: the subject where the class exists for that subject alone, and otherwise "";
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
    #: By term and school, the subjects that are listed but have no mark at all.
    unmarked: dict[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)
    #: Headers that `columns: {exam: ...}` could name.
    spare_exams: tuple[str, ...] = ()
    #: The subjects that the vocabulary knows to be taught all year, such as mathematics.
    main_subjects: frozenset[str] = frozenset()
