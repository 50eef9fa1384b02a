"""Lets the numbers say which columns under unknown headers are no subjects."""

from dataclasses import replace

import numpy as np

from classlens.tasks.exports.cells import Indices
from classlens.tasks.exports.detect import arithmetic
from classlens.tasks.exports.detect.headers import Column
from classlens.tasks.exports.detect.mark_columns import MarkColumn, kind_of
from classlens.tasks.exports.detect.maxima import stated_in, without_maximum
from classlens.tasks.exports.detect.roles import Roles
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.spelling import squeeze

#: Why each column is not read.
Reasons = dict[Column, str]
SUMS_UP = "sums up other columns"


def sift(
    marks: list[MarkColumn], roles: Roles, names_subject: bool, job: ReadingJob
) -> tuple[list[MarkColumn], Reasons]:
    """Leaves out what arithmetic shows to be no mark, and makes one subject of parts and total."""
    if all(mark.basis != "likely" for mark in marks):
        return marks, {}
    reasons: Reasons = {}
    for mark in _unknown(marks):
        if reason := _by_itself(mark, marks, roles.papers, job):
            reasons[mark.column] = reason
    marks = _joined_parts([mark for mark in marks if mark.column not in reasons], reasons, job)
    # A rank may follow a total, which in turn is left out.
    for test in (_repeats_an_order, _sums_up):
        for mark in reversed(_unknown(marks)):
            others = [other for other in marks if other is not mark and other.column.is_numeric]
            if not (reason := test(mark, others, roles.papers, job)):
                continue
            if reason == SUMS_UP and names_subject and not job.is_subject(others[0].subject):
                # In one subject's book, the total is the mark.
                total = replace(mark, subject="", kind="overall", basis="arithmetic")
                marks = [total if other is mark else other for other in marks]
            else:
                reasons[mark.column] = reason
                marks = [other for other in marks if other is not mark]
    return marks, reasons


def unlike_the_marks(mark: MarkColumn, marks: list[MarkColumn], job: ReadingJob) -> str:
    """How the numbers under an unknown header differ from the other marks; "" if they do not."""
    scale, values = job.scale_of(mark.subject), mark.column.numbers
    peers = _peers(mark, marks, job)
    if not (scale and peers and mark.column.is_numeric) or stated_in(mark.column.labels):
        return ""
    values, usual = values[~np.isnan(values)], np.concatenate([peer.numbers for peer in peers])

    def share_off_scale(numbers: np.ndarray) -> float:
        return float(np.mean((numbers < scale.low) | (numbers > scale.high)))

    if share_off_scale(values) > 0.1 > share_off_scale(usual):
        return "its numbers do not fit the scale"
    if len(values) >= arithmetic.FEWEST_ROWS and values.max() < np.nanmedian(usual) / 2:
        return "its numbers are far below the other marks"
    if len(values) >= 20 and arithmetic.is_whole(values) and np.mean(usual % 1 > 0) > 0.4:
        return "it has whole numbers where the other marks have decimals"
    return ""


def _unknown(marks: list[MarkColumn]) -> list[MarkColumn]:
    return [mark for mark in marks if mark.basis == "likely" and mark.column.is_numeric]


def _peers(mark: MarkColumn, marks: list[MarkColumn], job: ReadingJob) -> list[Column]:
    """The other subjects on its scale: the known ones, if there are any."""
    scale = job.scale_of(mark.subject)
    others = [
        other
        for other in marks
        if other is not mark and other.column.is_numeric and job.scale_of(other.subject) == scale
    ]
    known = [other for other in others if job.is_subject(other.subject)]
    return [other.column for other in known or others]


def _by_itself(mark: MarkColumn, marks: list[MarkColumn], classes: Indices, job: ReadingJob) -> str:
    values = mark.column.numbers
    if len(marks) == 1:
        return ""
    if arithmetic.counts_rows(values, classes):
        return "counts the rows"
    if arithmetic.is_constant_in(values, classes):
        return "is the same throughout each class"
    if arithmetic.is_ranking(values, classes):
        return "ranks the students"
    scale, peers = job.scale_of(mark.subject), _peers(mark, marks, job)
    may_count = scale and scale.high >= 10 and not stated_in(mark.column.labels)
    if may_count and arithmetic.is_count(values, [peer.numbers for peer in peers]):
        return "counts something: its numbers are at or near 0"
    return ""


def _repeats_an_order(
    mark: MarkColumn, others: list[MarkColumn], classes: Indices, job: ReadingJob
) -> str:
    """Of two unknown columns in one order, the right-hand one goes."""
    numbers = [other.column.numbers for other in others]
    subjects = [other.column.numbers for other in others if job.is_subject(other.subject)]
    means = [arithmetic.row_means(group) for group in (numbers, subjects) if len(group) > 1]
    if arithmetic.made_from(mark.column.numbers, numbers).any():
        return ""
    follows = any(arithmetic.follows(mark.column.numbers, own, classes) for own in numbers + means)
    return "ranks or restates other columns" if follows else ""


def _sums_up(mark: MarkColumn, others: list[MarkColumn], classes: Indices, job: ReadingJob) -> str:
    subjects = [other for other in others if job.is_subject(other.subject)]
    before = [other for other in others if other.column.index < mark.column.index]
    for group in (others, subjects, before):
        if arithmetic.made_from(mark.column.numbers, [own.column.numbers for own in group]).any():
            return SUMS_UP
    return ""


def _joined_parts(marks: list[MarkColumn], reasons: Reasons, job: ReadingJob) -> list[MarkColumn]:
    """`Physics Theory` and `Physics Practical` give way to the column that adds them up."""
    families: dict[tuple[int, str], list[MarkColumn]] = {}
    for end in (0, -1):
        for mark in filter(lambda mark: mark.column.is_numeric, marks):
            families.setdefault((end, squeeze(_words(mark)[end])), []).append(mark)
    for family in families.values():
        name = _shared_words(family)
        if not name or kind_of(name, job) or any(mark.column in reasons for mark in family):
            continue
        matches = (job.words.subjects.search(" ".join(_words(mark))) for mark in family)
        known = {match[0] for match in matches if match}
        is_all = len(family) == len(marks) and not job.is_subject(name)
        if len(family) < 2 or len(known) > 1 or is_all or not (total := _total_of(family, job)):
            continue
        reasons |= {mark.column: f"is part of {name}" for mark in family if mark is not total}
        if total.basis == "likely":
            basis = "arithmetic" if job.is_subject(name) else "likely"
            named = replace(total, subject=name, kind="term_mark", rank=0, basis=basis)
            marks = [named if mark is total else mark for mark in marks]
    return [mark for mark in marks if mark.column not in reasons or mark.is_exam]


def _total_of(family: list[MarkColumn], job: ReadingJob) -> MarkColumn | None:
    """The one that is called a total, or else is one."""
    if any(mark.is_chosen or mark.term for mark in family):
        return None
    called = [mark for mark in family if mark.kind in ("term_mark", "overall") and mark.subject]
    if len(called) == 1:
        return called[0]
    for mark in reversed(family):
        parts = [other.column.numbers for other in family if other is not mark]
        if arithmetic.made_from(mark.column.numbers, parts).any():
            return mark
    return None


def _words(mark: MarkColumn) -> list[str]:
    labels = mark.column.words or mark.column.labels
    return " ".join(map(without_maximum, labels)).replace("_", " ").split() or [""]


def _shared_words(family: list[MarkColumn]) -> str:
    shared = set.intersection(*(set(map(squeeze, _words(mark))) for mark in family))
    return " ".join(word for word in _words(family[0]) if squeeze(word) in shared).strip(" -–:/")
