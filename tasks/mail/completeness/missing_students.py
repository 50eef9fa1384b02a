"""Students and classes that have no marks at all, or are no longer listed."""

from collections.abc import Iterator

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.reports.saved.base import N_, Note
from classlens.tasks.mail.completeness.gaps import (
    FEWEST_STUDENTS,
    MANY_STUDENTS,
    chosen_names,
    gap_note,
)
from classlens.tasks.mail.marksheet import Marksheet, PreviousTerm, share_of

#: Shares that are too many to be listed with no marks. Once the school's is passed, the last one
#: says which classes are named.
_BLANK_IN_CLASS, _BLANK_IN_SCHOOL, _BLANK_TO_BE_NAMED = 0.5, 1 / 3, 0.25
#: Shares that are too many to be gone, within a school year and from one to the next.
_GONE_FROM_CLASS, _GONE_FROM_CLASS_IN_NEW_YEAR = 0.4, 0.8
_GONE_FROM_YEAR, _GONE_FROM_YEAR_IN_NEW_YEAR = 0.25, 0.45
_GONE_FROM_SCHOOL = 0.28
#: A year group has finished school when more of it than this is gone in a new year.
_FINISHED_SCHOOL = 0.75
#: For a rule about a year group or the school.
_FEWEST_OVERALL = 10

_BLANK = N_("{term} looks incomplete: many students are listed with no marks in class {classes}.")
_NO_CLASSES = N_("{term} looks incomplete: these classes of {previous} are missing: {classes}.")
_SHORT_CLASSES = N_("{term} looks incomplete: many students of class {classes} are gone.")
_SHORT_YEARS = N_("{term} looks incomplete: year group {years} has far fewer students than before.")
_SHORT_SCHOOL = N_("{term} looks incomplete: it has far fewer students than {previous}.")


def missing_students(sheet: Marksheet, previous: PreviousTerm | None) -> Iterator[Note]:
    yield from _blank_students(sheet, previous)
    if previous:
        yield from list(_short_classes(sheet, previous)) or _short_years(sheet, previous)


def _blank_students(sheet: Marksheet, previous: PreviousTerm | None) -> Iterator[Note]:
    listed, blank = sheet.class_sizes, sheet.by_class(~sheet.present)
    share = share_of(blank, listed)
    if blank.sum() / listed.sum() > _BLANK_IN_SCHOOL and blank.sum() >= _FEWEST_OVERALL:
        is_blank = (share > _BLANK_TO_BE_NAMED) & (listed >= FEWEST_STUDENTS)
    else:
        is_blank = (share >= _BLANK_IN_CLASS) & (blank >= FEWEST_STUDENTS)
        if previous:
            # Some classes, such as a nursery, are never given marks.
            old = previous.sheet
            was_all_blank = (old.class_sizes > 0) & (old.by_class(old.present) == 0)
            is_blank &= ~(was_all_blank & (share == 1))
    if classes := chosen_names(sheet.class_names, is_blank):
        yield gap_note(_BLANK, sheet, classes=classes)


def _short_classes(sheet: Marksheet, previous: PreviousTerm) -> Iterator[Note]:
    old = previous.sheet
    sizes, gone = old.by_class(old.present), _gone_by_class(sheet, previous)
    is_missing = (gone == sizes) & (sizes >= FEWEST_STUDENTS)
    if classes := chosen_names(old.class_names, is_missing):
        yield gap_note(_NO_CLASSES, sheet, previous=old.term, classes=classes)
    too_many = _GONE_FROM_CLASS_IN_NEW_YEAR if previous.is_last_year else _GONE_FROM_CLASS
    is_short = (gone >= too_many * sizes) & (gone >= MANY_STUDENTS)
    if classes := chosen_names(old.class_names, is_short & ~is_missing):
        yield gap_note(_SHORT_CLASSES, sheet, classes=classes)


def _gone_by_class(sheet: Marksheet, previous: PreviousTerm) -> Floats:
    """How many students each of the previous term's classes is known to have lost."""
    old = previous.sheet
    shrinkage = old.by_class(old.present) - sheet.class_sizes
    if not previous.has_same_ids:
        if previous.is_last_year:
            return np.zeros_like(shrinkage)
        # Classes may have been renamed or merged, so the whole school must have shrunk too.
        school_shrinkage = old.present.sum() - len(sheet.students)
        return np.where(school_shrinkage >= shrinkage / 2, shrinkage, 0)
    is_gone = old.present & ~np.isin(old.students, sheet.students)
    if not previous.is_last_year:
        return np.minimum(old.by_class(is_gone), shrinkage)
    has_finished = share_of(old.by_year(is_gone), old.by_year(old.present)) > _FINISHED_SCHOOL
    return np.where(has_finished[old.class_years], 0, old.by_class(is_gone))


def _short_years(sheet: Marksheet, previous: PreviousTerm) -> Iterator[Note]:
    old = previous.sheet
    expected, too_many = old.by_year(old.present), _GONE_FROM_YEAR
    if previous.is_last_year:
        # Intakes vary, and a small year group stays small as it moves up.
        expected = np.minimum(expected, _sizes_of_years_below(old))
        too_many = _GONE_FROM_YEAR_IN_NEW_YEAR
    lost = expected - sheet.by_year(np.ones(len(sheet.students)))
    # Where the school is as large as before, its students are only under another year's name.
    school_shrinkage = old.present.sum() - len(sheet.students)
    is_short = (lost > too_many * expected) & (lost > _FEWEST_OVERALL)
    is_short &= school_shrinkage >= lost / 2
    lost_in_all = min(lost.clip(0).sum(), school_shrinkage)
    is_school_short = lost_in_all > max(_GONE_FROM_SCHOOL * expected.sum(), _FEWEST_OVERALL)
    if years := chosen_names(old.year_names, is_short):
        yield gap_note(_SHORT_YEARS, sheet, years=years)
    elif is_short.any() or is_school_short:
        yield gap_note(_SHORT_SCHOOL, sheet, previous=old.term)


def _sizes_of_years_below(sheet: Marksheet) -> list[float]:
    """Infinite for a year group that has none below it."""
    sizes = dict(zip(sheet.year_names, sheet.by_year(sheet.present).tolist(), strict=True))
    return [
        (sizes.get(str(int(year) - 1)) or np.inf) if year.isdecimal() else np.inf for year in sizes
    ]
