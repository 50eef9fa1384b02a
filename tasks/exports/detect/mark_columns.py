"""Reads the header of each column that may hold marks: which subject, term and kind of mark."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from classlens.tasks.exports.detect.maxima import is_only_maximum, without_maximum
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.exports.layout import Column, Roles
from classlens.tasks.exports.scores import is_mark, is_no_mark
from classlens.tasks.exports.term_names import MASK
from classlens.tasks.exports.vocabulary import unbracketed
from classlens.tasks.spelling import fold, squeeze

#: Kinds that can stand as the term's mark, best first. "" is a column headed by its subject alone.
TERM_MARKS = ("term_mark", "", "score", "grade", "overall")
#: Kinds that go into a term's mark.
PARTS = ("final_exam", "midterm", "regular", "assignment")
_EDGES = f" {MASK}-–_/:,.()"
_WEIGHT = re.compile(r" ?[(\[]? ?\b(?:hs|hệ số|coeff?)\.? ?\d+ ?[)\]]?$| ?\(%\)$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Header:
    """What a header says. What it does not say is ""."""

    subject: str = ""
    term: str = ""
    kind: str = ""
    #: Among the columns of one subject, lower is better.
    rank: int = 0
    #: "config", "vendor", "vocabulary" or "arithmetic"; "likely" if part of it is not understood.
    basis: str = "vocabulary"


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkColumn(Header):
    column: Column
    #: Whether the config's `columns` names it as the `score`, or as the `exam`.
    is_chosen: bool = False
    is_exam: bool = False


def find_mark_columns(roles: Roles, names_subject: bool, job: ReadingJob) -> list[MarkColumn]:
    """`names_subject`: whether a column, a title or the file's name gives the subject."""
    columns = [column for column in roles.others if column.labels]
    labels = tuple(tuple(column.words or column.labels) for column in columns)
    found = []
    for column, header in zip(columns, _read_headers(labels, names_subject, job), strict=True):
        if roles.profile:
            rank = roles.profile.marks.rank_among(column.labels)
            kind = "assignment" if rank is None else "score"
            header = Header(kind=kind, rank=rank or 0, basis="vendor")
        mark = MarkColumn(**vars(header), column=column)
        if exam := _as_stated(mark, job.settings.columns.exam, job):
            found.append(replace(exam, is_exam=True))
        elif chosen := _as_stated(mark, job.settings.columns.score, job):
            found.append(replace(chosen, is_chosen=True))
        elif _holds_marks(mark, job):
            found.append(mark)
    return found


def _as_stated(mark: MarkColumn, names: tuple[str, ...], job: ReadingJob) -> MarkColumn | None:
    """The column, if the config names its header, its kind, or what stands beside its subject."""
    column = mark.column
    for name in names:
        if name == mark.kind or column.is_called(name):
            is_whole_header = len(column.words) == 1 and not mark.kind
            subject = "" if is_whole_header and not job.is_subject(mark.subject) else mark.subject
            subject = "" if squeeze(subject) == squeeze(name) and column.words[1:] else subject
        elif not (subject := _beside(name, column.title, job)):
            continue
        job.problems.headers_met.add(name)
        is_settled = not subject or job.is_subject(subject)
        return replace(mark, subject=subject, basis="config" if is_settled else "likely")
    return None


def _beside(name: str, header: str, job: ReadingJob) -> str:
    """The subject of `Maths Classwork`, given `Classwork`."""
    match = re.search(rf"\b{re.escape(fold(name).strip())}\b", fold(header))
    rest = (header[: match.start()] + header[match.end() :]).strip(_EDGES) if match else ""
    return without_maximum(rest) if job.is_subject(without_maximum(rest)) else ""


@once_per_job
def _read_headers(
    headers: tuple[tuple[str, ...], ...], names_subject: bool, job: ReadingJob
) -> list[Header]:
    # Words that several headers share may be their subject. A lower label that they share is not.
    pieces = Counter(
        " ".join(piece)
        for words in (fold(labels[-1]).split() for labels in headers)
        for gap in range(1, len(words))
        for piece in (words[:gap], words[gap:])
    )
    stems = {piece for piece, count in pieces.items() if count > 1}
    ends = Counter(labels[-1] for labels in headers if labels[1:])
    return [
        _read_header(labels, stems, ends[labels[-1]] > 1, names_subject, job) for labels in headers
    ]


def _read_header(
    labels: tuple[str, ...], stems: set[str], ends_alike: bool, names_subject: bool, job: ReadingJob
) -> Header:
    subject = term = kind = ""
    unknown = []
    for label in [label for label in labels if not is_only_maximum(label)] or labels:
        own = _read_label(label, stems, names_subject or len(labels) > 1, job)
        if own.subject and not job.is_subject(own.subject):
            unknown.append(own.subject)
        elif own.subject:
            # In `Scores` over `Math`, the upper label is only a heading.
            subject, kind = own.subject, "" if kind in TERM_MARKS else kind
        term, kind = own.term or term, own.kind or kind
    if any(map(job.words.not_marks.search, unknown)) and not job.is_subject(labels[-1]):
        return Header(kind="not_a_mark")
    rank = TERM_MARKS.index(kind) if kind in TERM_MARKS else 0
    if unknown and not subject and (kind not in PARTS or len(labels) == 1):
        return Header(unknown[0 if ends_alike else -1], term, kind, rank, "likely")
    if unknown and subject and without_maximum(labels[-1]) == unknown[-1]:
        # Under `Math`, a label that is not understood gives way to any that is, such as `Total`.
        return Header(subject, term, kind, len(TERM_MARKS), "likely")
    return Header(subject, term, kind, rank)


def _read_label(label: str, stems: set[str], expects_term: bool, job: ReadingJob) -> Header:
    """Splits a label such as `Toán HK1` or `TBM HKII` into subject, term and kind."""
    label = without_maximum(_WEIGHT.sub("", label) or label)
    if job.is_subject(label):
        return Header(label)
    if (kind := kind_of(label, job)) and kind != "assignment":
        return Header(kind=kind)
    found = job.terms.find(label)
    rest = " ".join(found.rest.replace(MASK, " ").split()).strip(_EDGES)
    # Alone, `s1` or `May` could be a subject's name.
    is_clear = found.is_numbered and len(squeeze(found.part_text)) > 2
    is_term = is_clear or ((expects_term and not rest) or job.is_subject(rest))
    if found.part_text and is_term and not kind_of(found.part_text, job):
        header = _subject_and_kind(rest, stems, job) if rest else Header(kind="score")
        return replace(header, term=found.text)
    return _subject_and_kind(label, stems, job)


def _subject_and_kind(text: str, stems: set[str], job: ReadingJob) -> Header:
    if job.is_subject(text):
        return Header(text)
    gaps = re.finditer(r" +", fold(text))
    halves = [(text[: gap.start()].strip(_EDGES), text[gap.end() :].strip(_EDGES)) for gap in gaps]
    splits = [
        Header(subject, kind=kind)
        for subject, other in (*reversed(halves), *(half[::-1] for half in halves))
        if (kind := kind_of(other, job))
    ]
    known = next((split for split in splits if job.is_subject(split.subject)), None)
    if known or (kind := kind_of(text, job)):
        return known or Header(kind=kind)
    shared = (split for split in splits if " ".join(fold(split.subject).split()) in stems)
    return next(shared, Header(text))


def kind_of(label: str, job: ReadingJob) -> str:
    kinds = job.words.measures.items()
    texts = (label, unbracketed(label))
    return next((kind for text in texts for kind, words in kinds if text in words), "")


def _holds_marks(mark: MarkColumn, job: ReadingJob) -> bool:
    if mark.kind in ("not_a_mark", "whole_year"):
        return False
    if job.is_subject(mark.subject):
        # `Spanish` under `Language` is a choice, not a mark.
        return mark.column.is_numeric or mark.column.cells.share(job.is_subject) < 0.5
    if mark.kind in PARTS or (mark.kind and mark.column.is_numeric):
        return True
    cells = mark.column.cells.map(lambda text: "" if is_no_mark(text, job) else text)
    if not any(cells.values):
        return bool(mark.kind)
    if mark.kind:
        # Letters on a numeric scale are a fault to report, where nothing better is offered.
        return cells.share(lambda text: len(text) <= 2 or is_mark(text, mark.subject, job)) > 0.5
    is_code = cells.share(lambda text: len(text) > 5 and text.isdecimal()) > 0.5
    return cells.share(lambda text: is_mark(text, mark.subject, job)) > 0.5 and not is_code
