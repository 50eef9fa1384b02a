"""The account of what was read, which is for the operator."""

import json
from collections.abc import Iterable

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
    #: Where the classes, terms and marks were found, each with its basis.
    layout: tuple[str, ...] = ()


class HeldFile(Saved):
    """A faulty file in a district. Its school gets no report; the other schools do."""

    file: str
    #: None when the file is too damaged to tell.
    school: str | None
    faults: int


class Question(Saved):
    """A likely reading that was used, and that the operator has yet to confirm."""

    #: Stays the same from term to term. Listing it under the config's `confirmed` answers yes.
    key: str
    #: None if it concerns every school.
    school: str | None
    #: The question, and what to do if the answer is no. It may quote headers and files' names.
    text: str
    #: The files that raise it.
    files: tuple[str, ...] = ()


def describe_questions(questions: Iterable[Question]) -> str:
    """Each question once, then the config lines that answer them all with yes."""
    texts = {question.key: question.text for question in questions}
    if not texts:
        return ""
    return "\n".join(
        [
            *(f"Question: {text}" for text in texts.values()),
            "Mail is held until this is answered, unless you use --allow-partial.",
            "Where the answer is yes, add the line to the config:",
            "confirmed:",
            *(f"  - {quoted(key)}" for key in texts),
        ]
    )


def quoted(value: object) -> str:
    """A name or a list of names, as a config takes it."""
    return json.dumps(value, ensure_ascii=False)
