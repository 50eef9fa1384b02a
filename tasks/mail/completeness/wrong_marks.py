"""Marks that are there, but cannot be what they seem."""

from collections.abc import Iterator

import numpy as np

from classlens.algorithms.arrays import Flags
from classlens.algorithms.moments import class_moments
from classlens.reports.saved.base import N_, Note
from classlens.tasks.exports import Reading
from classlens.tasks.mail.completeness.gaps import (
    FEWEST_STUDENTS,
    MANY_STUDENTS,
    chosen_names,
    gap_note,
    gaps_by_subjects,
)
from classlens.tasks.mail.marksheet import Marksheet, PreviousTerm, sums_by

#: With larger shares of zeros elsewhere, a class of only zeros, or of mostly zeros, may be real.
_FEW_ZEROS, _HARDLY_ANY_ZEROS = 0.1, 0.03
#: This share of zeros in a subject is too many if its other marks average this many standard
#: deviations above zero.
_MANY_ZEROS, _FAR_FROM_ZERO = 0.25, 3.5
_FEW_ANSWERS = 4
#: A term is a copy when it repeats this share of at least so many marks.
_COPIED_SHARE, _FEWEST_COPIED = 0.95, 50

_ZEROS = N_("{term} looks incomplete: zeros seem to stand for {subjects} marks in class {classes}.")
_OTHER_NAMES = N_("{term} looks wrong: the ids in class {classes} had other names in {previous}.")
_SAME_MARKS = N_("{term} looks wrong: nearly all its marks are those of {previous}.")


def wrong_marks(
    sheet: Marksheet, previous: PreviousTerm | None, reading: Reading
) -> Iterator[Note]:
    yield from _zeros(sheet)
    if previous:
        yield from _other_names(sheet, previous, reading)
        yield from _repeated_marks(sheet, previous)


def _zeros(sheet: Marksheet) -> Iterator[Note]:
    """A class of zeros, or mostly zeros, unless the papers give many real zeros elsewhere too."""
    marks, zeros = sheet.class_marks, sheet.by_class_and_subject(sheet.scores == 0)
    is_mostly_zero = zeros > marks / 2
    elsewhere = zeros[~is_mostly_zero].sum() / max(marks[~is_mostly_zero].sum(), 1)
    is_all_zero = (zeros == marks) & (marks >= FEWEST_STUDENTS) & (elsewhere < _FEW_ZEROS)
    # A class that is really that weak has its other marks just above zero.
    is_weak = (sheet.scores > 0) & (sheet.scores < sheet.school_moments.means / 2)
    has_ordinary_marks = sheet.by_class_and_subject(is_weak) < (marks - zeros) / 2
    is_padded = is_mostly_zero & has_ordinary_marks & (zeros >= MANY_STUDENTS)
    is_padded &= elsewhere < _HARDLY_ANY_ZEROS
    yield from gaps_by_subjects(_ZEROS, sheet, is_all_zero | is_padded | _stray_zeros(sheet))


def _stray_zeros(sheet: Marksheet) -> Flags:
    """Classes by subjects: many zeros across the school, far below all the other marks."""
    marks, zeros = sheet.class_marks, sheet.by_class_and_subject(sheet.scores == 0)
    is_widespread = zeros.sum(axis=0) > _MANY_ZEROS * marks.sum(axis=0)
    everyone = np.zeros(len(sheet.students), np.intp)
    others = class_moments(np.where(sheet.scores == 0, np.nan, sheet.scores), everyone)
    # Where a mark counts a few right answers, or is all or nothing, zeros are real.
    are_graded = (others.means > _FEW_ANSWERS) & (others.sds() > 0)
    are_far = are_graded & (others.means > _FAR_FROM_ZERO * others.sds())
    if np.any(is_widespread & ~are_far):
        return np.zeros(zeros.shape, bool)  # papers that many cannot start
    has_many = (zeros >= _MANY_ZEROS * marks) & (zeros >= FEWEST_STUDENTS)
    return np.asarray(is_widespread & has_many)


def _other_names(sheet: Marksheet, previous: PreviousTerm, reading: Reading) -> Iterator[Note]:
    hashes = reading.marks["name_hash"].to_numpy()
    then, now = hashes[previous.sheet.rows[previous.then]], hashes[sheet.rows[previous.now]]
    classes, count = sheet.home_classes[previous.now], len(sheet.class_names)
    is_named = (then != 0) & (now != 0)
    renamed = sums_by(classes, is_named & (then != now), count)
    is_mixed_up = (renamed > sums_by(classes, is_named, count) / 2) & (renamed >= FEWEST_STUDENTS)
    if names := chosen_names(sheet.class_names, is_mixed_up):
        yield gap_note(_OTHER_NAMES, sheet, previous=previous.sheet.term, classes=names)


def _repeated_marks(sheet: Marksheet, previous: PreviousTerm) -> Iterator[Note]:
    """As when a corrected copy is left beside its original."""
    marks = sheet.marked[previous.now].sum()
    repeated = np.sum(previous.sheet.scores[previous.then] == sheet.scores[previous.now])
    if marks >= _FEWEST_COPIED and repeated >= _COPIED_SHARE * marks:
        yield gap_note(_SAME_MARKS, sheet, previous=previous.sheet.term)
