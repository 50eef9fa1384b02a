"""Reads the header of each column that may hold marks: which subject, term and kind of mark."""

import re
from dataclasses import dataclass, replace

import numpy as np

from classlens.configs.vocabulary import fold, squeeze
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.scores import is_mark, is_no_mark, read_score
from classlens.tasks.exports.tables.columns import Roles, rank_in
from classlens.tasks.exports.tables.layout import Column, unbracketed
from classlens.tasks.exports.term_names import MASK

#: Kinds that can stand as the term's mark, best first. "" is a column headed by its subject alone.
TERM_MARKS = ("term_mark", "", "score", "grade", "overall")
#: Kinds that go into a term's mark.
PARTS = ("final_exam", "midterm", "regular", "assignment")
_EDGES = f" {MASK}-–_/:,.()"
#: What a subject is out of, or its weight.
_REMARK = re.compile(
    r" ?[(\[]? ?(?:/|\b(?:out of|sur|max|hs|hệ số|coeff?))\.? ?\d+ ?[)\]]?$| ?\(%\)$", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Offer:
    """A column that offers marks. What its header does not say is ""."""

    column: Column
    subject: str = ""
    term: str = ""
    kind: str = ""
    #: Lower is better.
    rank: int = 0
    #: Whether the config's `columns: {score: ...}` names it.
    is_chosen: bool = False
    #: The same for `columns: {exam: ...}`.
    is_exam: bool = False

    @property
    def is_empty(self) -> bool:
        return not any(self.column.cells.values)


def find_offers(roles: Roles, names_subject: bool, job: Job) -> list[Offer]:
    """`names_subject`: whether a column, a title or the file's name gives the subject."""
    offers = []
    for column in filter(lambda column: column.labels, roles.others):
        if roles.profile:
            rank = rank_in(roles.profile.marks, column)
            offer = Offer(column, kind="assignment" if rank is None else "score", rank=rank or 0)
        else:
            offer = _read_header(column, names_subject, job)
        if exam := _as_stated(offer, job.settings.columns.exam, job):
            offers.append(replace(exam, is_exam=True))
        elif chosen := _as_stated(offer, job.settings.columns.score, job):
            offers.append(replace(chosen, is_chosen=True))
        elif _holds_marks(offer, job):
            offers.append(offer)
    if any(job.is_subject(offer.subject) for offer in offers):
        offers = [offer for offer in offers if not _is_tally(offer, job)]
    return [offer for offer in offers if not _is_derived(offer, offers, job)]


def _as_stated(offer: Offer, names: tuple[str, ...], job: Job) -> Offer | None:
    """The offer, if the config names its header, its kind, or what stands beside its subject."""
    column = offer.column
    for name in names:
        rest = [label for label in column.words if squeeze(label) != squeeze(name)]
        if name == offer.kind or column.is_called(name):
            subject = offer.subject if job.is_subject(offer.subject) or offer.kind else ""
            if not subject and rest and len(rest) < len(column.words):
                subject = _read_label(rest[-1], True, job)[0]
        elif not (subject := _beside(name, column.title, job)):
            continue
        job.findings.headers_met.add(name)
        return replace(offer, subject=subject)
    return None


def _beside(name: str, header: str, job: Job) -> str:
    """The subject of `Maths Classwork`, given `Classwork`."""
    match = re.search(rf"\b{re.escape(fold(name).strip())}\b", fold(header))
    rest = (header[: match.start()] + header[match.end() :]).strip(_EDGES) if match else ""
    return rest if job.is_subject(rest) else ""


def _read_header(column: Column, names_subject: bool, job: Job) -> Offer:
    offer = Offer(column)
    labels = column.words or list(column.labels)
    unknown = []
    for label in labels:
        subject, term, kind = _read_label(label, names_subject or len(labels) > 1, job)
        if subject and not job.is_subject(subject):
            unknown.append(subject)
            subject = ""
        offer = replace(
            offer,
            subject=subject or offer.subject,
            term=term or offer.term,
            # In `Scores` over `Math`, the upper label is only a heading.
            kind=kind or ("" if subject and offer.kind in TERM_MARKS else offer.kind),
        )
    is_barred = any(map(job.words.not_marks.search, unknown))
    if is_barred and not job.is_subject(labels[-1]):
        return replace(offer, kind="not_a_mark")
    if unknown and not offer.subject and offer.kind not in PARTS:
        offer = replace(offer, subject=unknown[-1])
    if unknown and job.is_subject(offer.subject) and labels[-1] == unknown[-1]:
        # Under `Math`, a label that is not understood gives way to any that is, such as `Total`.
        return replace(offer, rank=len(TERM_MARKS))
    return replace(offer, rank=TERM_MARKS.index(offer.kind) if offer.kind in TERM_MARKS else 0)


def _read_label(label: str, expects_term: bool, job: Job) -> tuple[str, str, str]:
    """Splits a label such as `Toán HK1` or `TBM HKII` into subject, term and kind."""
    label = _REMARK.sub("", label) or label
    if job.is_subject(label):
        return label, "", ""
    if (kind := _kind(label, job)) and kind != "assignment":
        return "", "", kind
    found = job.terms.find(label)
    rest = " ".join(found.rest.replace(MASK, " ").split()).strip(_EDGES)
    # Alone, `s1` or `May` could be a subject's name.
    is_clear = found.is_numbered and len(squeeze(found.part_text)) > 2
    is_term = is_clear or ((expects_term and not rest) or job.is_subject(rest))
    if found.part_text and is_term and not _kind(found.part_text, job):
        subject, kind = _subject_and_kind(rest, job) if rest else ("", "score")
        return subject, found.text, kind
    subject, kind = _subject_and_kind(label, job)
    return subject, "", kind


def _subject_and_kind(text: str, job: Job) -> tuple[str, str]:
    if job.is_subject(text):
        return text, ""
    for gap in re.finditer(r" +", fold(text)):
        start, end = text[: gap.start()].strip(_EDGES), text[gap.end() :].strip(_EDGES)
        for subject, other in ((start, end), (end, start)):
            if job.is_subject(subject) and (kind := _kind(other, job)):
                return subject, kind
    kind = _kind(text, job)
    return ("", kind) if kind else (text, "")


def _kind(label: str, job: Job) -> str:
    kinds = job.words.measures.items()
    texts = (label, unbracketed(label))
    return next((kind for text in texts for kind, words in kinds if text in words), "")


def _holds_marks(offer: Offer, job: Job) -> bool:
    if offer.kind in ("not_a_mark", "whole_year"):
        return False
    if job.is_subject(offer.subject) or offer.kind in PARTS:
        return True
    cells = offer.column.cells.map(lambda text: "" if is_no_mark(text, job) else text)
    if not any(cells.values):
        return bool(offer.kind)
    if offer.kind:
        # Letters on a numeric scale are a fault to report, where nothing better is offered.
        return cells.share(lambda text: len(text) <= 2 or is_mark(text, job, offer.subject)) > 0.5
    is_serial = len(cells) > 12 and cells.values == [str(row + 1) for row in range(len(cells))]
    is_code = cells.share(lambda text: len(text) > 5 and text.isdecimal()) > 0.5
    is_marks = cells.share(lambda text: is_mark(text, job, offer.subject)) > 0.5
    return is_marks and not is_serial and not is_code


def _is_tally(offer: Offer, job: Job) -> bool:
    """Under an unknown header, 0 to 4 on a long scale is a flag or a count, such as `Siblings`."""
    if offer.kind or offer.is_chosen or offer.is_exam or job.is_subject(offer.subject):
        return False
    scale, cells = job.scale_of(offer.subject), offer.column.cells
    is_long_scale = scale is not None and scale.high >= 10
    return is_long_scale and len(cells) >= 10 and set(cells.values) <= {"", *"01234"}


def _is_derived(offer: Offer, offers: list[Offer], job: Job) -> bool:
    """A last column that is the mean or the sum of the others, whatever it is called."""
    subjects = [each for each in offers if each.subject and not each.is_empty]
    if len(subjects) < 3 or offer is not subjects[-1] or job.is_subject(offer.subject):
        return False
    marks = np.array(
        [
            each.column.cells.numbers(lambda text: read_score(text, None, job).value)
            for each in subjects
        ]
    )
    complete = marks[:, ~np.isnan(marks).any(axis=0)]
    parts, last = complete[:-1], complete[-1]
    if len(last) < 10 or np.ptp(parts, axis=0).max() < 0.5:
        return False
    return any(
        np.abs(made - last).max() < 0.051 for made in (parts.mean(axis=0), parts.sum(axis=0))
    )
