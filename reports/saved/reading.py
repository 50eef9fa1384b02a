"""The account of what was read, which is for the operator."""

from classlens.reports.saved.base import Note, Saved


class FileCounts(Saved):
    """What one file gave for one school, in counts to match against the grade system."""

    file: str
    school: str
    terms: tuple[str, ...]
    subjects: tuple[str, ...]
    classes: int
    students: int
    marks: int
    #: Blank, absent, exempt or withdrawn.
    missing: int
    notes: tuple[Note, ...] = ()


class HeldFile(Saved):
    """A faulty file in a district. Its school gets no report; the other schools do."""

    file: str
    #: None when the file is too damaged to tell.
    school: str | None
    faults: int
