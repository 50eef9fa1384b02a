"""A run's records: `run.json`, and the signatures of its terms in `terms.json`."""

from collections.abc import Container
from pathlib import PurePosixPath

from pydantic import JsonValue

from classlens.reports.saved.base import Note, Saved
from classlens.reports.saved.reading import Question

TERMS_FILE = "terms.json"


class Manifest(Saved):
    """What produced a run, and all that a later command needs without opening its results."""

    format: int = 2
    created: str
    #: Covers the exports, the settings and the code.
    fingerprint: str
    config: dict[str, JsonValue]
    inputs: dict[str, str]
    versions: dict[str, str]
    #: Each school's newest term, with the newest of all last.
    newest: dict[str, str]
    findings: tuple[str, ...]
    #: Why the newest term looks unfinished or wrong.
    gaps: tuple[Note, ...]
    #: Schools with a faulty export, and the faults without their values. "" is an unknown school.
    held_schools: tuple[str, ...]
    held_faults: tuple[str, ...]
    failed_methods: tuple[str, ...]
    #: Likely readings that the config does not confirm.
    questions: tuple[Question, ...] = ()
    #: What the operator, and no recipient, is warned of.
    warnings: tuple[str, ...] = ()


class Signature(Saved):
    """Tells one school's term from any other. No student's id, name or mark can be got from it."""

    school: str
    term: str
    school_year: int | None = None
    #: Its place in the school year, as in `HK2`. 0 if not known, or if it is a part of a term.
    number: int = 0
    #: Digests of the exports that it came from, and when the latest of them was saved (Unix time).
    files: tuple[str, ...] = ()
    saved: float = 0
    students: int = 0
    #: By class and subject, a short digest of the marks in no order. Small classes have none.
    classes: dict[str, dict[str, int]] = {}
    #: One digest of who has which mark. It and the sketches are empty for a run of format 1.
    digest: str = ""
    #: Bits, at most one a student, of which more agree the more two terms share.
    student_sketch: str = ""
    mark_sketch: str = ""


class RunTerms(Saved):
    format: int = 1
    #: In time order.
    terms: tuple[Signature, ...]


def export_of(file: str, exports: Container[str]) -> str | None:
    """The export that holds a file that was read: itself, or its zip."""
    paths = (file, *map(str, PurePosixPath(file).parents))
    return next((path for path in paths if path in exports), None)
