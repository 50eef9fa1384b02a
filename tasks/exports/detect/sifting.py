"""Lets the numbers say what is no subject, among unknown headers or in a subject column."""

from dataclasses import replace

import numpy as np

from classlens.tasks.exports.cells import Indices, Numbers
from classlens.tasks.exports.detect import arithmetic
from classlens.tasks.exports.detect.mark_columns import MarkColumn, kind_of
from classlens.tasks.exports.detect.maxima import stated_in, without_maximum
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Column, Roles
from classlens.tasks.exports.problems import listed
from classlens.tasks.spelling import fold, squeeze

#: Why each column is not read.
Reasons = dict[Column, str]
#: A table with more is a system's list of courses, which has no averages among them.
_MOST_SUBJECTS = 30


def sift(
    marks: list[MarkColumn], roles: Roles, names_subject: bool, job: ReadingJob
) -> tuple[list[MarkColumn], Reasons]:
    """Leaves out what arithmetic shows to be no mark, and makes one subject of parts and total."""
    may_be_mean = job.words.subject_words["or_mean"].__contains__
    marks = [replace(own, basis="likely") if may_be_mean(own.subject) else own for own in marks]
    # `Maths 1` and `Maths 2` may be two courses, or the papers of one.
    if not any(mark.basis == "likely" or mark.subject[-1:].isdecimal() for mark in marks):
        return marks, {}
    reasons: Reasons = {}
    for mark in _unknown(marks):
        if reason := _by_itself(mark, marks, roles.papers, job):
            reasons[mark.column] = reason
    marks = _joined_parts([mark for mark in marks if mark.column not in reasons], reasons, job)
    # A rank may follow a total, which in turn is left out. Of two alike, the right-hand one goes.
    for mark in reversed(_unknown(marks)):
        if _repeats_an_order(mark, _others(mark, marks), roles.papers, job):
            reasons[mark.column] = "ranks or restates other columns"
            marks.remove(mark)
    for mark in reversed(_unknown(marks)):
        others = _others(mark, marks)
        before = [other for other in others if other.column.index < mark.column.index]
        groups = (others, _known(others, job), before)
        if not any(arithmetic.is_made_from(mark.column.numbers, _numbers(own)) for own in groups):
            continue
        if names_subject and not job.is_subject(others[0].subject):
            # In one subject's book, the total is the mark.
            marks[marks.index(mark)] = replace(mark, subject="", kind="overall", basis="arithmetic")
        else:
            reasons[mark.column] = "sums up other columns"
            marks.remove(mark)
    return marks, reasons


def unlike_the_marks(mark: MarkColumn, marks: list[MarkColumn], job: ReadingJob) -> str:
    """How the numbers under an unknown header differ from the other marks; "" if they do not."""
    scale, values = job.scale_of(mark.subject), mark.column.numbers
    peers = _peers(mark, marks, job)
    if not (scale and peers and mark.column.is_numeric) or stated_in(mark.column.labels):
        return ""
    values, usual = values[~np.isnan(values)], np.concatenate(peers)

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


def _peers(mark: MarkColumn, marks: list[MarkColumn], job: ReadingJob) -> list[Numbers]:
    """The marks of the other subjects on its scale: the known ones, if there are any."""
    scale = job.scale_of(mark.subject)
    others = [other for other in _others(mark, marks) if job.scale_of(other.subject) == scale]
    return _numbers(_known(others, job) or others)


def _others(mark: MarkColumn, marks: list[MarkColumn]) -> list[MarkColumn]:
    return [other for other in marks if other is not mark and other.column.is_numeric]


def _known(marks: list[MarkColumn], job: ReadingJob) -> list[MarkColumn]:
    return [mark for mark in marks if job.is_subject(mark.subject)]


def _numbers(marks: list[MarkColumn]) -> list[Numbers]:
    return [mark.column.numbers for mark in marks]


def _repeats_an_order(
    mark: MarkColumn, others: list[MarkColumn], classes: Indices, job: ReadingJob
) -> bool:
    values, numbers = mark.column.numbers, _numbers(others)
    groups = (numbers, _numbers(_known(others, job)))
    means = [arithmetic.row_means(group) for group in groups if len(group) > 1]
    follows = any(arithmetic.follows(values, own, classes) for own in numbers + means)
    return follows and not arithmetic.is_made_from(values, numbers)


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
    scale = job.scale_of(mark.subject)
    may_count = scale and scale.high >= 10 and not stated_in(mark.column.labels)
    if may_count and arithmetic.is_count(values, _peers(mark, marks, job)):
        return "counts something: its numbers are at or near 0"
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
        if arithmetic.is_made_from(mark.column.numbers, _numbers(_others(mark, family))):
            return mark
    return None


def _words(mark: MarkColumn) -> list[str]:
    labels = mark.column.words or mark.column.labels
    return " ".join(map(without_maximum, labels)).replace("_", " ").split() or [""]


def _shared_words(family: list[MarkColumn]) -> str:
    shared = set.intersection(*(set(map(squeeze, _words(mark))) for mark in family))
    return " ".join(word for word in _words(family[0]) if squeeze(word) in shared).strip(" -–:/")


def without_other_subjects(roles: Roles, job: ReadingJob) -> Roles:
    """A subject column may list averages, attendance, or the parts of `Physics Total`."""
    if "subject" not in roles.labels:
        return roles
    column, overall = roles.labels["subject"], job.words.measures["overall"]
    halves = {name: name.rpartition(" ") for name in column.cells.values}
    totals = {
        name: start
        for name, (start, _, end) in halves.items()
        if job.is_subject(start) and end in overall
    }
    starts = tuple(f"{subject} " for subject in totals.values())

    def is_no_subject(name: str) -> bool:
        rest, barred = job.words.not_marks.anywhere.subn("", fold(name))
        is_barred = barred and (not rest.strip() or kind_of(rest, job))  # as `Attendance %` is
        is_other = bool(is_barred) or name in overall or name.startswith(starts)
        return is_other and not job.is_subject(name) and name not in totals

    others = set(filter(is_no_subject, column.cells.values))
    others.update(_worked_out_subjects(roles, others, job))
    roles = roles.with_label("subject", column.map(lambda name: totals.get(name, name)))
    if len(others) in (0, len(column.cells.values)):
        return roles
    names = listed(name for name in column.cells.values if name in others)
    job.problems.note(roles.file, "not_subjects", names=names)
    return roles.take(~column.cells.test(others.__contains__))


def _worked_out_subjects(roles: Roles, others: set[str], job: ReadingJob) -> list[str]:
    """The unknown subjects that are each student's sum or mean. Counts are asked about."""
    subjects = roles.label("subject")
    known = list(filter(job.is_subject, subjects.values))
    unknown = [name for name in subjects.values if not job.is_subject(name) and name not in others]
    are_few = 0 < len(unknown) <= len(known) <= _MOST_SUBJECTS
    if not (roles.who and are_few and len(roles.numeric) == 1):
        return []
    students = roles.group_by([*roles.who, *roles.columns("school", "term", "class")])
    table = np.full((len(subjects.values), students.max() + 1), np.nan)
    table[subjects.codes, students] = roles.numeric[0].numbers
    marks = dict(zip(subjects.values, table, strict=True))
    parts, found = [marks[name] for name in known], []
    for name in unknown:
        if arithmetic.is_made_from(marks[name], parts):
            found.append(name)
        elif name and job.is_wanted(name) and arithmetic.is_count(marks[name], parts):
            job.problems.ask(roles.file, "subject_near_zero", name=name)
    return found
