"""Chooses the one column, or formula, that gives each subject's mark."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from classlens.tasks.exports.cells import Mask
from classlens.tasks.exports.detect.mark_columns import (
    PARTS,
    TERM_MARKS,
    MarkColumn,
    find_mark_columns,
)
from classlens.tasks.exports.detect.maxima import is_percentage
from classlens.tasks.exports.detect.sifting import Reasons, sift, unlike_the_marks
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Clues, Measure, Roles
from classlens.tasks.exports.problems import Refusal, listed
from classlens.tasks.exports.scores import is_number, is_pass_fail, number_in, read_score


def choose_measures(
    roles: Roles, title: Clues, is_filed_by_subject: bool, job: ReadingJob
) -> tuple[list[Measure], Reasons]:
    if roles.points and not job.settings.columns.score:
        job.problems.note(roles.file, "percent_of_points")
        work = tuple(column for column in roles.others if is_number(roles.points[column.index]))
        points = tuple(number_in(roles.points[column.index]) for column in work)
        return [Measure("", "", work, "vendor", "percent_of_points", points)] if work else [], {}
    is_long = "subject" in roles.labels
    names_subject = is_long or is_filed_by_subject or bool(title.subject)
    marks, reasons = sift(find_mark_columns(roles, names_subject, job), roles, names_subject, job)
    exams = [mark for mark in marks if mark.is_exam]
    # An exam still counts towards an average that is worked out from its parts.
    marks = [mark for mark in marks if not mark.is_exam or mark.kind in PARTS]
    if is_long or _is_one_subject(marks, names_subject, job):
        marks = _for_one_subject(marks, title, names_subject, roles.file, job)
    else:
        marks = _for_many_subjects(marks, reasons, roles.file, job)
    rivals: dict[tuple[Hashable, str], list[MarkColumn]] = defaultdict(list)
    for mark in marks:
        rivals[job.subject_key(mark.subject), mark.term].append(mark)
    measures = []
    for own in rivals.values():
        if measure := _choose(own, own[0].subject or title.subject, roles, job):
            _tell_of(measure, own, roles.file, job)
            measures.append(_completed(measure, exams, roles, job))
    return measures, reasons


def _is_one_subject(marks: list[MarkColumn], names_subject: bool, job: ReadingJob) -> bool:
    """Whether it is one subject's mark book, and not a table with a column for each subject."""
    named = [mark for mark in marks if mark.subject]
    unnamed = [mark for mark in marks if not mark.subject]
    if not named or any(mark.is_chosen for mark in unnamed):
        return True
    kinds = [mark.kind for mark in unnamed if not mark.column.is_empty]
    if any(job.is_subject(mark.subject) for mark in named):
        # In the English book, Reading and Writing are parts of the `Final Grade`.
        return names_subject and "term_mark" in kinds
    parts = sum(kind in PARTS for kind in kinds)
    results = set(kinds) & set(TERM_MARKS)
    if names_subject or parts > 1 or (results and parts):
        return True
    # `Score` beside one unknown column is the mark. Beside several it sums them up.
    return len(named) == 1 and bool(results - {"overall"})


def _for_many_subjects(
    marks: list[MarkColumn], reasons: Reasons, file: str, job: ReadingJob
) -> list[MarkColumn]:
    subjects = []
    for mark in (_as_subject_if_work(mark, job) for mark in marks):
        if not mark.subject or not job.is_wanted(mark.subject):
            continue
        is_unknown = not job.is_subject(mark.subject) and not mark.is_chosen
        if is_unknown and (reason := unlike_the_marks(mark, marks, job)):
            reasons[mark.column] = reason
            job.problems.ask(file, "no_subject", header=mark.subject, reason=reason)
            continue
        # Under `French`, a 1 may only tick who takes it.
        scale, cells = job.scale_of(mark.subject), set(mark.column.cells.values)
        if scale and scale.high >= 10 and "1" in cells and cells <= {"", "0", "1", "2"}:
            job.problems.ask(file, "subject_near_zero", name=mark.subject)
        subjects.append(mark)
    return subjects


def _as_subject_if_work(mark: MarkColumn, job: ReadingJob) -> MarkColumn:
    """Among subjects, `Chemistry Lab` is likely one too."""
    column = mark.column
    start, _, end = column.title.rpartition(" ")
    is_work = start and end in job.words.subject_words["work"] and len(column.words) == 1
    if is_work and column.is_numeric and not (mark.is_chosen or job.is_subject(column.title)):
        return replace(mark, subject=column.title, kind="", basis="likely")
    return mark


def _for_one_subject(
    marks: list[MarkColumn], title: Clues, names_subject: bool, file: str, job: ReadingJob
) -> list[MarkColumn]:
    unnamed = [mark for mark in marks if not mark.subject]
    if not any(mark.kind != "assignment" or mark.is_chosen for mark in unnamed):
        # No header is understood, so the mark is whichever column holds marks.
        unnamed += [replace(mark, subject="") for mark in marks if mark.subject]
    elif not names_subject and len(unnamed) == len(marks) - 1 == 1 and not unnamed[0].is_chosen:
        other = next(mark for mark in marks if mark.subject)
        reason = f"{unnamed[0].column.title} is read as the mark"
        job.problems.ask(file, "no_subject", header=other.subject, reason=reason)
    if job.settings.columns.score and unnamed and not any(mark.is_chosen for mark in unnamed):
        raise Refusal(
            f"it has no column {listed(job.settings.columns.score)}",
            f"Add one of these to `columns: {{score: ...}}`: {_titles(unnamed)}.",
        )
    if any(mark.kind in PARTS for mark in unnamed) and title.term.is_numbered:
        # A second term's mark book repeats the first term's average, for reference.
        return [
            replace(mark, term="")
            for mark in unnamed
            if not job.terms.parse(mark.term).contradicts(title.term)
        ]
    return [mark for mark in unnamed if mark.term] or unnamed


def _choose(
    rivals: list[MarkColumn], subject: str, roles: Roles, job: ReadingJob
) -> Measure | None:
    filled = [mark for mark in rivals if not mark.column.is_empty]
    best = [mark for mark in rivals if mark.is_chosen] or _term_marks(filled, subject, job)
    if not best:
        if worked_out := _from_parts(rivals, subject, roles, job):
            return worked_out
        is_only_exam = len(filled) == 1 and filled[0].kind in ("final_exam", "midterm")
        best = filled if is_only_exam else [mark for mark in rivals if mark.kind in TERM_MARKS][:1]
    if not best:
        if not filled or (rivals[0].subject and all(mark.kind == "assignment" for mark in filled)):
            return None
        raise _no_term_mark(filled, roles)
    first = best[0]
    for other in (mark.column for mark in best[1:]):
        if other.cells.as_list() == first.column.cells.as_list():
            continue
        if first.basis == "likely":
            raise _no_term_mark(best, roles)
        raise Refusal(
            f"both hold marks{f' for {first.subject}' if first.subject else ''}, and they differ",
            "Which one counts? Rename the other, or leave it out, "
            f"as in `columns: {{ignore: column {other.letter}}}`.",
            at=f"columns {first.column.place} and {other.place}",
        )
    is_only_one = first.basis == "likely" and job.is_subject(first.subject)
    basis = "arithmetic" if is_only_one else first.basis
    return Measure(first.subject, first.term, (first.column,), basis)


def _term_marks(marks: list[MarkColumn], subject: str, job: ReadingJob) -> list[MarkColumn]:
    """The best-ranked columns, those on the stated scale first: a percent, say, over a letter."""
    marks = [mark for mark in marks if mark.kind in TERM_MARKS]
    if len(marks) < 2:
        return marks
    scale = job.scale_of(subject)

    def standing(mark: MarkColumn) -> tuple[bool, int, bool]:
        flawed = mark.column.cells.share(lambda text: read_score(text, scale, job).flaw)
        return flawed > 0.5, mark.rank, not is_percentage(mark.column)

    standings = list(map(standing, marks))
    return [mark for mark, own in zip(marks, standings, strict=True) if own == min(standings)]


def _from_parts(
    rivals: list[MarkColumn], subject: str, roles: Roles, job: ReadingJob
) -> Measure | None:
    regular, midterms, finals = (
        [mark.column for mark in rivals if mark.kind == kind]
        for kind in ("regular", "midterm", "final_exam")
    )
    if not regular or len(midterms) != 1 or len(finals) != 1:
        return None
    header = rivals[0].subject, rivals[0].term
    if is_pass_fail(finals[0].cells.values, subject, job):
        return Measure(*header, (finals[0],), "vocabulary")
    # An average that passed over a column of marks would be wrong, and look right.
    for column in roles.numeric:
        if not column.words:
            problem = "it holds numbers, but no header says whether they count towards the average"
            raise Refusal(problem, "Give it a header.", at=f"column {column.place}")
    return Measure(*header, (*regular, *midterms, *finals), "vocabulary", "circular_22")


def _tell_of(measure: Measure, rivals: list[MarkColumn], file: str, job: ReadingJob) -> None:
    column, subject = measure.columns[0], measure.subject
    if measure.formula:
        job.problems.note(file, measure.formula)
    if subject and not job.is_subject(subject):
        header = subject if column.is_called(subject) else column.labels[-1]
        job.problems.ask(file, "subject_in_header", name=subject, header=header)
    elif measure.basis == "likely":
        job.problems.ask(file, "marks_in_column", header=column.title)
    for exam in (mark.column for mark in rivals if mark.kind == "final_exam"):
        if not exam.is_empty and measure.columns != (exam,):
            job.problems.spare_exams.add(exam.words[-1])


def _completed(measure: Measure, exams: list[MarkColumn], roles: Roles, job: ReadingJob) -> Measure:
    """With its exam, a vendor's override, and the students whose number is no mark."""
    for exam in exams:
        is_own = job.subject_key(exam.subject) == job.subject_key(measure.subject)
        is_own &= exam.term in ("", measure.term or exam.term)
        if is_own and measure.columns != (exam.column,) and not measure.exam:
            measure = replace(measure, exam=Measure("", "", (exam.column,), "config"))
    if roles.profile and measure.basis == "vendor":
        for column in roles.others:
            is_alike = column.is_numeric == measure.columns[0].is_numeric
            is_override = roles.profile.overrides.rank_among(column.labels) is not None
            if is_override and is_alike and not column.is_empty:
                measure = replace(measure, override=Measure("", "", (column,), "vendor"))
    is_excused = _excused(measure, roles, job)
    return replace(measure, is_excused=is_excused) if is_excused.any() else measure


def _excused(measure: Measure, roles: Roles, job: ReadingJob) -> Mask:
    """Systems store a 0 beside `W`, `exempt`, or a letter that was typed by hand."""
    own, codes = measure.columns[0], job.words.cells
    grades = [
        column for column in roles.others if column.is_called("grade") and not measure.subject
    ]
    is_excused = np.zeros(roles.height, dtype=np.bool_)
    for column in (column for column in (*roles.statuses, *grades) if column.index != own.index):
        is_excused |= column.cells.test(codes["excused"].__contains__)
        if column.is_called("grade") and not column.is_numeric:
            passes = column.cells.test(lambda text: text and text not in codes["failing"])
            is_excused |= passes & (own.numbers == 0)
    return is_excused


def _no_term_mark(marks: list[MarkColumn], roles: Roles) -> Refusal:
    export_again = roles.profile.advice.get("marks") if roles.profile else None
    if export_again:
        return Refusal("the export has assignments, but no course total", export_again)
    fix = (
        f"Say which to use with `columns: {{score: ...}}`, from: {_titles(marks)}. If these are "
        "only pieces of work, export it again with the term's total."
    )
    if {mark.kind == "final_exam" for mark in marks} == {True, False}:
        fix += " To hold one against the exam, write `columns: {score: ..., exam: ...}`."
    return Refusal("no column is plainly the term's mark", fix)


def _titles(marks: list[MarkColumn]) -> str:
    return listed(
        mark.column.words[-1] if mark.column.words else mark.column.place for mark in marks
    )
