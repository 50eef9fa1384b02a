"""Reads the school, term, class and subject from the rows above a table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Clues
from classlens.tasks.exports.term_names import MASK, TermName
from classlens.tasks.spelling import fold, squeeze

#: Longer cells are prose.
_LONGEST_TITLE = 200
_BREAK = re.compile(rf" [-–—|] |[,;|(){MASK}]")
_EDGES = f" {MASK}-–—:,;|.("
#: 10A1, 8/1, 10 A1 or 2nde 1 at the start of a text, or 10 Toán as the whole of it.
_CLASS_NAME = re.compile(
    r"\d\d?(?:[^\W\d_]+\d*(?:\.\d+)?|[/.-]\w{1,3}| [A-Z]\d*\b)(?: \d\b| [A-Z]\b)?|\d\d? \D+\d?$"
)
_LABELS = ("class", "subject", "school", "term", "other")


def read_titles(rows: Iterable[list[str]], earlier: Clues, job: ReadingJob) -> Clues:
    """Later lines overrule earlier ones, as where one class's list follows another's."""
    clues = earlier
    for row in rows:
        for line in _lines(row, job):
            clues = _read_line(line, clues, job)
    return clues


def _lines(row: list[str], job: ReadingJob) -> Iterator[str]:
    """Each cell, with a label such as `Class:` joined to the value beside it."""
    cells = [cell.lstrip("# ") for cell in row if 0 < len(cell) <= _LONGEST_TITLE]
    labels = [job.words.titles[role] for role in _LABELS]
    while cells:
        cell = cells.pop(0)
        is_label = cell.endswith(":") or any(cell in words for words in labels)
        yield f"{cell.rstrip(': ')}: {cells.pop(0)}" if is_label and cells else cell


def _read_line(line: str, clues: Clues, job: ReadingJob) -> Clues:
    found = job.terms.find(line)
    is_term = _is_clear(found, job)
    if is_term:
        is_long_form = found.part_text in job.words.terms["written_hk"]
        clues = replace(clues, term=job.terms.find(f"HK{found.number}") if is_long_form else found)
    if found.year_text and (is_term or len(found.year_text) > 4):
        clues = replace(clues, year=found)
    rest = found.rest if is_term else line.replace(found.year_text or MASK, MASK)
    for piece in _BREAK.split(rest):
        if ":" not in piece and piece.strip(_EDGES) in job.words.titles["school_names"]:
            clues = replace(clues, school=piece.strip(_EDGES))
    if rest.strip(_EDGES) in job.words.names["class"]:
        return replace(clues, class_name=rest.strip(_EDGES))
    for role, value, has_colon in _labelled_values(rest, job):
        clues = _with_value(clues, role, value, has_colon, job)
    return clues


def _is_clear(found: TermName, job: ReadingJob) -> bool:
    """In a sentence, `Q1`, `May` or `Spring` may be a district, a date or a school's name."""
    stands_alone = not squeeze(found.rest)
    if found.is_numbered:
        return stands_alone or len(squeeze(found.part_text)) > 2
    if found.unit == "season":
        return stands_alone or bool(found.year_text) or "term" in fold(found.rest).split()
    return found.part_text in job.words.titles["whole_year"]


def _labelled_values(line: str, job: ReadingJob) -> Iterator[tuple[str, str, bool]]:
    """Each label's role, the text up to the next label, and whether a colon stands between."""
    labels = sorted(
        (match.start(), match.end(), role)
        for role in _LABELS
        for match in job.words.titles[role].anywhere.finditer(fold(line))
        if role != "school" or line[match.end() :].lstrip().startswith(":")
    )
    ends = [*(start for start, _, _ in labels[1:]), len(line)]
    for (_, start, role), end in zip(labels, ends, strict=False):
        value = line[start:end].lstrip()
        yield role, value.lstrip(": ").rstrip(_EDGES), value.startswith(":")


def _with_value(clues: Clues, role: str, value: str, has_colon: bool, job: ReadingJob) -> Clues:
    first = _BREAK.split(value)[0].strip(_EDGES)
    if not first or ":" in first:
        return clues
    if role == "class":
        named = _CLASS_NAME.match(first)
        name = first if has_colon else named[0] if named else clues.class_name
        return replace(clues, class_name=name)
    if role == "subject" and (has_colon or job.words.subjects.search(first)):
        subject = value if job.is_subject(value) else first
        return replace(clues, subject=_in_small_letters(subject, job))
    if role == "school":
        return replace(clues, school=first)
    if role == "term" and has_colon:
        return replace(clues, term=job.terms.verbatim(first))
    return clues


def _in_small_letters(subject: str, job: ReadingJob) -> str:
    """Titles are set in capitals. Initials such as GDTC stay so, and a language keeps its own."""
    if not subject.isupper() or (subject.isascii() and " " not in subject):
        return subject
    keeps_capitals = subject in job.words.subject_words["capitalised"]
    return subject.title() if keeps_capitals else subject.capitalize()
