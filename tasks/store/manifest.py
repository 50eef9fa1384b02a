"""`run.json`: the record of one run."""

from pydantic import JsonValue

from classlens.reports.saved.base import Note, Saved


class Manifest(Saved):
    """What produced a run, and all that a later command needs without opening its results."""

    format: int = 1
    created: str
    #: Covers the exports, the settings and the code.
    fingerprint: str
    config: dict[str, JsonValue]
    inputs: dict[str, str]
    versions: dict[str, str]
    #: Each school's newest term, with the newest of all last.
    newest: dict[str, str]
    findings: tuple[str, ...]
    #: Why the newest term looks incomplete.
    gaps: tuple[Note, ...]
    #: Schools with a faulty export, and the faults without their values. "" is an unknown school.
    held_schools: tuple[str, ...]
    held_faults: tuple[str, ...]
    failed_methods: tuple[str, ...]
