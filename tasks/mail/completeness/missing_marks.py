"""Marks that are expected of students who have others."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from classlens.algorithms.arrays import Flags, Ints
from classlens.reports.saved.base import N_, Note
from classlens.tasks.exports import Reading
from classlens.tasks.mail.completeness.gaps import (
    FEWEST_STUDENTS,
    MANY_STUDENTS,
    chosen_names,
    gap_note,
    gaps_by_subjects,
    joined_names,
)
from classlens.tasks.mail.marksheet import Marksheet, PreviousTerm, share_of, sums_by

#: A subject that this share of a class or year group has marks in is expected of all of it.
_NEARLY_ALL = 0.85
#: Shares of a subject's expected marks that are too many to lack. Once the school's is reached, the
#: last one says which classes are named.
_LACKING_IN_CLASS, _LACKING_IN_SCHOOL, _LACKING_TO_BE_NAMED = 0.5, 0.4, 0.25
#: A student with a smaller share of the expected number of marks has more than a subject's end.
_MOST_SUBJECTS = 2 / 3
#: A full timetable has as many subjects as this quantile of the year group takes.
_FULL_TIMETABLE = 0.9

_NO_MARKS = N_("{term} looks incomplete: marks in {subjects} are missing for class {classes}.")
_BLANK_SUBJECTS = N_("{term} looks incomplete: these subjects have no marks: {subjects}.")
_NO_EXPORT = N_("{term} looks incomplete: these subjects of {previous} are missing: {subjects}.")


def missing_marks(
    sheet: Marksheet, previous: PreviousTerm | None, reading: Reading
) -> Iterator[Note]:
    blank_subjects = reading.unmarked.get((sheet.term, sheet.school), ())
    # After a school's first term, the term before shows which subjects are taught.
    if previous is None:
        are_most_blank = len(blank_subjects) > sheet.marked.any(axis=0).sum()
        if are_most_blank or reading.main_subjects.intersection(blank_subjects):
            yield gap_note(_BLANK_SUBJECTS, sheet, subjects=joined_names(blank_subjects))

    is_main = np.isin(sheet.subjects, list(reading.main_subjects))
    is_blank = np.isin(sheet.subjects, blank_subjects)
    expected = _expected_marks(sheet, previous, is_main) & sheet.present[:, None]
    # Subjects end, and students change electives, but not when a year group loses many at once.
    has_few_marks = sheet.marked.sum(axis=1) < _MOST_SUBJECTS * expected.sum(axis=1)
    is_short_year = sheet.by_year(has_few_marks) > sheet.by_year(sheet.present) / 2
    is_awaited = _blank_main_subjects(sheet, previous, is_main, is_blank)
    has_ended = (sheet.year_shares == 0) & ~is_short_year[:, None] & ~is_awaited
    expected &= ~has_ended[sheet.years]
    is_excused = _takes_other_subjects(sheet, expected, previous) & ~is_short_year[sheet.years]
    missing = expected & ~sheet.marked & (~is_excused[:, None] | is_awaited[sheet.years])
    yield from gaps_by_subjects(_NO_MARKS, sheet, _lacks_many(sheet, previous, expected, missing))


def _blank_main_subjects(
    sheet: Marksheet, previous: PreviousTerm | None, is_main: Flags, is_blank: Flags
) -> Flags:
    """Year groups by subjects: a main subject whose marks are gone, though its cells are there."""
    if previous is None:
        return np.zeros(sheet.year_shares.shape, bool)
    is_gone = (previous.sheet.year_shares >= _NEARLY_ALL) & (sheet.year_shares == 0)
    # In a new school year, a sheet for the whole school lists subjects that a year group drops.
    is_listed = is_blank
    if not previous.is_last_year:
        is_listed = is_blank | (sheet.by_year(sheet.classes >= 0) > 0)
    return np.asarray(is_main & is_listed & _not_replaced(sheet, previous, is_gone))


def missing_exports(sheet: Marksheet, previous: PreviousTerm, reading: Reading) -> Iterator[Note]:
    """A main subject that had a file of its own, which is absent now. Others may have ended."""
    old = previous.sheet
    is_here = sheet.by_year(sheet.present)[:, None] > 0
    is_gone = (old.year_shares >= _NEARLY_ALL) & (sheet.year_shares == 0) & is_here
    is_main = np.isin(sheet.subjects, list(reading.main_subjects))
    lacks_a_file = _own_files(sheet, reading) < _own_files(old, reading)
    is_late = _not_replaced(sheet, previous, is_gone).any(axis=0) & is_main & lacks_a_file
    if subjects := chosen_names(sheet.subjects, is_late):
        yield gap_note(_NO_EXPORT, sheet, subjects=subjects, previous=old.term)


def _own_files(sheet: Marksheet, reading: Reading) -> Ints:
    """For each subject, how many of the term's files hold it alone."""
    files = [file for file in reading.files if file.school == sheet.school]
    counts = Counter(file.subjects for file in files if sheet.term in file.terms)
    return np.array([counts[subject,] for subject in sheet.subjects])


def _not_replaced(sheet: Marksheet, previous: PreviousTerm, is_gone: Flags) -> Flags:
    """`is_gone`, but for the year groups that have about as many marks in new subjects."""
    then, now = previous.sheet.year_shares, sheet.year_shares
    lost, gained = (then * is_gone).sum(axis=1), (now * (then == 0)).sum(axis=1)
    return np.asarray(is_gone & (gained < _NEARLY_ALL * lost)[:, None])


def _lacks_many(
    sheet: Marksheet, previous: PreviousTerm | None, expected: Flags, missing: Flags
) -> Flags:
    """Classes by subjects."""
    classes = _classes_owing_marks(sheet, previous)
    due = sheet.by_class_and_subject(expected, classes)
    lacking = sheet.by_class_and_subject(missing, classes)
    sizes = sheet.class_marks.max(axis=1, keepdims=True)
    lacks_most = (lacking > _LACKING_IN_CLASS * due) & (lacking >= MANY_STUDENTS)
    lacks_all = (lacking == due) & (due > sizes / 2)
    too_many = np.maximum(_LACKING_IN_SCHOOL * due.sum(axis=0), 2 * MANY_STUDENTS)
    is_widespread = (lacking.sum(axis=0) >= too_many) & (lacking > _LACKING_TO_BE_NAMED * due)
    lacks_many = (lacks_most | lacks_all | is_widespread) & (due >= FEWEST_STUDENTS)
    if previous and not previous.is_last_year:
        # Students who move into a class take that class's electives.
        then = previous.sheet.class_marks
        is_form_class = np.count_nonzero(then, axis=1)[:, None] > 1
        is_elective = (previous.sheet.year_shares < _NEARLY_ALL)[sheet.class_years]
        lacks_many &= ~(is_form_class & is_elective & (then + sheet.class_marks == 0))
    return np.asarray(lacks_many)


def _expected_marks(sheet: Marksheet, previous: PreviousTerm | None, is_main: Flags) -> Flags:
    """Students by subjects."""
    if previous is None:
        return _expected_in_a_first_term(sheet, is_main)
    old = previous.sheet
    if previous.is_last_year:
        expected = (old.year_shares >= _NEARLY_ALL)[sheet.years]
        # Last year's whole year group may have chosen what is an elective for these students.
        own_shares = old.year_shares[old.years[previous.then]]
        was_taken_by_all = old.marked[previous.then] & (own_shares >= _NEARLY_ALL)
        expected[previous.now] &= was_taken_by_all | (own_shares == 0)
        return expected
    if not previous.has_same_ids:
        shares = share_of(old.by_class(old.marked), old.by_class(old.present)[:, None])
        return (shares >= _NEARLY_ALL)[sheet.home_classes]
    expected = np.zeros_like(sheet.marked)
    expected[previous.now] = old.marked[previous.then]
    return expected


def _expected_in_a_first_term(sheet: Marksheet, is_main: Flags) -> Flags:
    """What half the year's classes have in full, and a main subject of all who are listed for it.

    A class with no mark in a minor subject may not take it.
    """
    sizes, years = sheet.by_class(sheet.present), len(sheet.year_names)
    shares = share_of(sheet.class_marks, sizes[:, None])
    full = sums_by(sheet.class_years, (shares >= _NEARLY_ALL) & (sizes > 0)[:, None], years)
    is_usual = full >= sums_by(sheet.class_years, sizes > 0, years)[:, None] / 2
    is_begun = (shares > 0)[sheet.home_classes]
    is_listed = (sheet.classes >= 0) & (sheet.year_shares > 0)[sheet.years]
    return np.asarray((is_usual[sheet.years] & (is_begun | is_main)) | (is_listed & is_main))


def _takes_other_subjects(
    sheet: Marksheet, expected: Flags, previous: PreviousTerm | None
) -> Flags:
    """Students with a new elective or, in a year's first term, with a full timetable."""
    if previous and not previous.is_last_year:
        is_elective = (sheet.year_shares < _NEARLY_ALL)[sheet.years]
        return np.asarray((sheet.marked & ~expected & is_elective).any(axis=1))
    taken, full = sheet.marked.sum(axis=1), np.zeros(len(sheet.year_names))
    for year in np.unique(sheet.years):
        full[year] = np.quantile(taken[sheet.years == year], _FULL_TIMETABLE)
    return np.asarray(taken >= full[sheet.years])


def _classes_owing_marks(sheet: Marksheet, previous: PreviousTerm | None) -> Ints:
    """Students by subjects: the class that a mark would come from, also where none is listed."""
    classes = np.where(sheet.classes >= 0, sheet.classes, sheet.home_classes[:, None])
    if previous and not previous.is_last_year:
        # A teaching group whose export is missing is known only from the previous term.
        earlier, now = previous.sheet.classes[previous.then], previous.now
        is_teaching_group = np.count_nonzero(previous.sheet.class_marks, axis=1) == 1
        is_unlisted = (sheet.classes[now] < 0) & (earlier >= 0) & is_teaching_group[earlier]
        classes[now] = np.where(is_unlisted, earlier, classes[now])
    return classes
