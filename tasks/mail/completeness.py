"""Is the newest term plainly unfinished or wrong? Its mail is then held: none can be recalled.

Every rule leaves room for what ordinary terms bring: leavers, absences, electives, a subject that
ends, new classes, a weak class and a hard paper.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, natural_order
from classlens.configs.scale import ObservedScale
from classlens.reports.saved.base import N_, Note
from classlens.tasks.exports import Reading
from classlens.tasks.mail.marksheet import Flags, Marksheet, marksheets, share_of, sums_by

#: The code of every note made here.
GAP = "gap"
#: No rule rests on fewer students, so no note names a "class" that is one stray row.
_FEWEST = 5
#: Chance seldom takes this many from one class.
_MANY = 8
#: A subject that this share of a class or year group has marks in is expected of all of it.
_NEARLY_ALL = 0.85

_NO_SCHOOL = N_("{term} looks incomplete: this school has no marks.")
_NO_CLASSES = N_("{term} looks incomplete: these classes of {previous} are missing: {classes}.")
_NO_SUBJECTS = N_("{term} looks incomplete: marks in {subjects} are missing for class {classes}.")
_ONE_CLASS = N_("{term} looks incomplete: it has only one class.")
_BLANK = N_("{term} looks incomplete: many students are listed with no marks in class {classes}.")
_BLANK_SUBJECTS = N_("{term} looks incomplete: most subjects have no marks: {subjects}.")
_SHORT_CLASSES = N_("{term} looks incomplete: many students of class {classes} are gone.")
_SHORT_YEARS = N_("{term} looks incomplete: year group {years} has far fewer students than before.")
_SHORT_SCHOOL = N_("{term} looks incomplete: it has far fewer students than {previous}.")
_ZEROS = N_("{term} looks incomplete: zeros seem to stand for {subjects} marks in class {classes}.")
_CLASS_SCALE = N_("{term} looks wrong: class {classes} has {subjects} marks on another scale.")
_TERM_SCALE = N_("{term} looks wrong: its marks in {subjects} are on another scale.")
_OTHER_NAMES = N_("{term} looks wrong: the ids in class {classes} had other names in {previous}.")
_SAME_MARKS = N_("{term} looks wrong: nearly all its marks are those of {previous}.")


@dataclass(frozen=True)
class _Previous:
    """A school's previous term, beside its newest."""

    sheet: Marksheet
    is_last_year: bool
    #: Where the students who have marks in both terms stand in each. Empty without lasting ids.
    then: Ints
    now: Ints


def find_gaps(reading: Reading) -> tuple[Note, ...]:
    """Why each school's newest term should not be mailed yet."""
    terms = [term.name for term in reading.terms]
    gaps = []
    for sheets in marksheets(reading.marks):
        sheet = sheets[-1]
        previous = _previous(sheets[-2], sheet, reading) if len(sheets) > 1 else None
        if terms[-2:-1] == [sheet.term]:
            gaps.append(_gap(_NO_SCHOOL, sheet, term=terms[-1]))
        is_all_there_is = len(terms) == 1 and len(reading.marks["school"].cat.categories) == 1
        if is_all_there_is and len(sheet.class_names) == 1:
            gaps.append(_gap(_ONE_CLASS, sheet))
        gaps += _blank_students(sheet, previous)
        gaps += _missing_marks(sheet, previous)
        gaps += _blank_subjects(sheet, previous, reading)
        gaps += _zeros(sheet)
        gaps += _classes_on_other_scales(sheet)
        gaps += _term_on_another_scale(sheet, previous, reading)
        if previous:
            gaps += list(_missing_classes(sheet, previous)) or _missing_students(sheet, previous)
            gaps += _other_names(sheet, previous, reading)
            gaps += _repeated_marks(sheet, previous)
    return tuple(gaps)


def _previous(old: Marksheet, new: Marksheet, reading: Reading) -> _Previous:
    _, then, now = np.intersect1d(old.students, new.students, True, return_indices=True)
    in_both = old.present[then] & new.present[now]
    # Where hardly anyone is found again, the ids were issued afresh.
    if in_both.sum() < 0.25 * min(old.present.sum(), new.present.sum()):
        in_both[:] = False
    then, now = then[in_both], now[in_both]
    most_moved_up = 2 * np.sum(old.years[then] != new.years[now]) > len(now)
    school_years = {term.name: term.school_year for term in reading.terms}
    is_last_year = bool(most_moved_up) or school_years[old.term] != school_years[new.term]
    return _Previous(old, is_last_year, then, now)


def _blank_students(sheet: Marksheet, previous: _Previous | None) -> Iterator[Note]:
    listed, blank = sheet.class_sizes, sheet.by_class(~sheet.present)
    share = share_of(blank, listed)
    is_widespread = 3 * blank.sum() > listed.sum() and blank.sum() >= 2 * _FEWEST
    is_blank = (share > 0.25) if is_widespread else (share >= 0.5) & (blank >= _FEWEST)
    if previous and not is_widespread:
        # Some classes, such as a nursery, are never given marks.
        old = previous.sheet
        is_blank &= (old.class_sizes == 0) | (old.by_class(old.present) > 0) | (share < 1)
    if classes := _listed(sheet.class_names, is_blank & (listed >= _FEWEST)):
        yield _gap(_BLANK, sheet, classes=classes)


def _blank_subjects(
    sheet: Marksheet, previous: _Previous | None, reading: Reading
) -> Iterator[Note]:
    """Only in a school's first term: later, the term before shows which subjects are taught."""
    blank = reading.unmarked.get((sheet.term, sheet.school), ())
    if previous is None and len(blank) > sheet.marked.any(axis=0).sum():
        yield _gap(_BLANK_SUBJECTS, sheet, subjects=_joined(blank))


def _missing_marks(sheet: Marksheet, previous: _Previous | None) -> Iterator[Note]:
    expected = _expected_marks(sheet, previous) & sheet.present[:, None]
    # A subject that nobody in the year group has any more has ended, unless many are gone at once.
    have_lost_many = sheet.by_year(3 * sheet.marked.sum(axis=1) < 2 * expected.sum(axis=1))
    is_short_year = 2 * have_lost_many > sheet.by_year(sheet.present)
    has_ended = (sheet.year_shares == 0) & ~is_short_year[:, None]
    expected &= ~has_ended[sheet.years]
    missing = expected & ~sheet.marked
    missing[_take_other_subjects(sheet, expected, previous) & ~is_short_year[sheet.years]] = False
    classes = _classes_owing_marks(sheet, previous)
    due, lost = (sheet.by_class_and_subject(flags, classes) for flags in (expected, missing))
    sizes = sheet.class_marks.max(axis=1, keepdims=True)
    in_one_class = (2 * lost > due) & ((lost >= _MANY) | ((lost == due) & (2 * due > sizes)))
    everywhere = lost.sum(axis=0) >= np.maximum(0.4 * due.sum(axis=0), 2 * _MANY)
    is_missing = (in_one_class | (everywhere & (4 * lost > due))) & (due >= _FEWEST)
    yield from _by_subjects(_NO_SUBJECTS, sheet, is_missing)


def _expected_marks(sheet: Marksheet, previous: _Previous | None) -> Flags:
    """Students by subjects."""
    if previous is None:
        return _expected_in_a_first_term(sheet)
    old = previous.sheet
    if previous.is_last_year:
        expected = (old.year_shares >= _NEARLY_ALL)[sheet.years]
        # Last year's whole year group may have chosen an elective that these students did not.
        was_offered = (old.year_shares > 0)[old.years[previous.then]]
        expected[previous.now] &= old.marked[previous.then] | ~was_offered
        return expected
    if not len(previous.now):
        shares = share_of(old.by_class(old.marked), old.by_class(old.present)[:, None])
        return (shares >= _NEARLY_ALL)[sheet.home_classes]
    expected = np.zeros_like(sheet.marked)
    expected[previous.now] = old.marked[previous.then]
    return expected


def _expected_in_a_first_term(sheet: Marksheet) -> Flags:
    """What half the year's classes have in full. A class with no mark in it may not take it."""
    sizes, years = sheet.by_class(sheet.present), len(sheet.year_names)
    shares = share_of(sheet.class_marks, sizes[:, None])
    full = sums_by(sheet.class_years, (shares >= _NEARLY_ALL) & (sizes > 0)[:, None], years)
    is_usual = 2 * full >= sums_by(sheet.class_years, sizes > 0, years)[:, None]
    return np.asarray(is_usual[sheet.years] & (shares > 0)[sheet.home_classes])


def _take_other_subjects(sheet: Marksheet, expected: Flags, previous: _Previous | None) -> Flags:
    """Students with a new elective or, in a year's first term, with a full timetable."""
    if previous and not previous.is_last_year:
        is_elective = (sheet.year_shares < _NEARLY_ALL)[sheet.years]
        return np.asarray((sheet.marked & ~expected & is_elective).any(axis=1))
    taken, full = sheet.marked.sum(axis=1), np.zeros(len(sheet.year_names))
    for year in np.unique(sheet.years):
        full[year] = np.quantile(taken[sheet.years == year], 0.9)
    return np.asarray(taken >= full[sheet.years])


def _classes_owing_marks(sheet: Marksheet, previous: _Previous | None) -> Ints:
    """Students by subjects: the class that a mark would come from, also where none is listed."""
    classes = np.where(sheet.classes >= 0, sheet.classes, sheet.home_classes[:, None])
    if previous and not previous.is_last_year:
        # A teaching group whose export is missing is known only from the previous term.
        earlier, now = previous.sheet.classes[previous.then], previous.now
        is_teaching_group = np.count_nonzero(previous.sheet.class_marks, axis=1) == 1
        is_unlisted = (sheet.classes[now] < 0) & (earlier >= 0) & is_teaching_group[earlier]
        classes[now] = np.where(is_unlisted, earlier, classes[now])
    return classes


def _missing_classes(sheet: Marksheet, previous: _Previous) -> Iterator[Note]:
    old = previous.sheet
    sizes = old.by_class(old.present)
    shrinkage = sizes - sheet.class_sizes
    if len(previous.now):
        is_gone = old.present & ~np.isin(old.students, sheet.students)
        gone = old.by_class(is_gone)
    else:
        # Classes may have been renamed or merged, so the whole school must have lost as many.
        gone = np.where(2 * (sizes.sum() - len(sheet.students)) >= shrinkage, shrinkage, 0)
    if not previous.is_last_year:
        gone = np.minimum(gone, shrinkage)
    elif len(previous.now):
        has_left = share_of(old.by_year(is_gone), old.by_year(old.present)) > 0.75
        gone[has_left[old.class_years] | (gone < 0.8 * sizes)] = 0
    else:
        return
    is_missing = (gone == sizes) & (sizes >= _FEWEST)
    if classes := _listed(old.class_names, is_missing):
        yield _gap(_NO_CLASSES, sheet, previous=old.term, classes=classes)
    if classes := _listed(old.class_names, ~is_missing & (gone >= np.maximum(0.4 * sizes, _MANY))):
        yield _gap(_SHORT_CLASSES, sheet, classes=classes)


def _missing_students(sheet: Marksheet, previous: _Previous) -> Iterator[Note]:
    old = previous.sheet
    expected, listed = old.by_year(old.present), sheet.by_year(np.ones(len(sheet.students)))
    shortfall = expected.sum() - listed.sum()
    if previous.is_last_year:
        # Intakes vary, and a small year group stays small as it moves up.
        sizes = dict(zip(old.year_names, expected.tolist(), strict=True))
        below = [sizes.get(str(int(year) - 1)) if year.isdecimal() else None for year in sizes]
        expected = np.minimum(expected, [size or np.inf for size in below])
    lost = expected - listed
    is_short = lost > np.maximum((0.45 if previous.is_last_year else 0.25) * expected, 2 * _FEWEST)
    # Where the school is as large as before, its students are only under another year's name.
    is_short &= 2 * shortfall >= lost
    if years := _listed(old.year_names, is_short):
        yield _gap(_SHORT_YEARS, sheet, years=years)
    elif is_short.any():
        yield _gap(_SHORT_SCHOOL, sheet, previous=old.term)


def _zeros(sheet: Marksheet) -> Iterator[Note]:
    """A class of zeros, or mostly zeros, unless the papers give many real zeros elsewhere too."""
    is_weak = (sheet.scores > 0) & (sheet.scores < _moments(sheet.scores)[0] / 2)
    marks = sheet.class_marks
    zeros, weak = map(sheet.by_class_and_subject, (sheet.scores == 0, is_weak))
    is_mostly_zero = 2 * zeros > marks
    elsewhere = zeros[~is_mostly_zero].sum() / max(marks[~is_mostly_zero].sum(), 1)
    is_all_zero = (zeros == marks) & (marks >= _FEWEST) & (elsewhere < 0.1)
    # A class that is really that weak has its other marks just above zero.
    is_padded = is_mostly_zero & (zeros >= _MANY) & (2 * weak < marks - zeros) & (elsewhere < 0.03)
    yield from _by_subjects(_ZEROS, sheet, is_all_zero | is_padded)


def _classes_on_other_scales(sheet: Marksheet) -> Iterator[Note]:
    marks, scores = sheet.class_marks, np.nan_to_num(sheet.scores)
    sums, squares = map(sheet.by_class_and_subject, (scores, scores**2))
    means = np.where(marks >= _FEWEST, share_of(sums, marks), 0)
    spreads = np.sqrt(np.maximum(share_of(squares, marks) - means**2, 0))
    is_odd = np.zeros(means.shape, bool)
    for year in np.unique(sheet.years):
        own = sheet.class_years == year
        mean, spread = means[own], spreads[own]
        is_high = 2 * mean > mean.max(axis=0, initial=0)
        high = [share_of((x * is_high).sum(axis=0), is_high.sum(axis=0)) for x in (mean, spread)]
        is_low = _is_scaled_down(mean, spread, high[0], high[1], times=4)
        # The few are named, whichever side they are on.
        is_odd[own] = np.where(is_low.sum(axis=0) > is_high.sum(axis=0), is_high, is_low)
    yield from _by_subjects(_CLASS_SCALE, sheet, is_odd)


def _term_on_another_scale(
    sheet: Marksheet, previous: _Previous | None, reading: Reading
) -> Iterator[Note]:
    def stated_tops(term: str) -> Floats:
        scales = [reading.scales.get((term, subject)) for subject in sheet.subjects]
        stated = [None if isinstance(scale, ObservedScale) else scale for scale in scales]
        return np.array([scale.high if scale and scale.low == 0 else 0 for scale in stated], float)

    tops, highest = stated_tops(sheet.term), np.nan_to_num(sheet.scores).max(axis=0)
    is_odd = (highest > 0) & (5 * highest <= tops)
    if previous:
        old, new = _moments(previous.sheet.scores), _moments(sheet.scores)
        has_jumped = _is_scaled_down(*new, *old, times=1.9) | _is_scaled_down(*old, *new, times=1.9)
        is_comparable = previous.sheet.marked.sum(axis=0) >= 4 * _FEWEST
        is_odd |= has_jumped & is_comparable & (tops == stated_tops(previous.sheet.term))
    if subjects := _listed(sheet.subjects, is_odd & (sheet.marked.sum(axis=0) >= 4 * _FEWEST)):
        yield _gap(_TERM_SCALE, sheet, subjects=subjects)


def _is_scaled_down(
    mean: Floats, spread: Floats, other_mean: Floats, other_spread: Floats, *, times: float
) -> Flags:
    """Another scale shrinks the spread with the mean. Weak marks keep it, or pile up at zero."""
    is_shrunk = (times * mean <= other_mean) & (0.8 * times * spread <= other_spread)
    return is_shrunk & (mean > 2 * spread)


def _other_names(sheet: Marksheet, previous: _Previous, reading: Reading) -> Iterator[Note]:
    hashes = reading.marks["name_hash"].to_numpy()
    then, now = hashes[previous.sheet.rows[previous.then]], hashes[sheet.rows[previous.now]]
    classes, count = sheet.home_classes[previous.now], len(sheet.class_names)
    is_named = (then != 0) & (now != 0)
    renamed = sums_by(classes, is_named & (then != now), count)
    is_mixed_up = (2 * renamed > sums_by(classes, is_named, count)) & (renamed >= _FEWEST)
    if listed := _listed(sheet.class_names, is_mixed_up):
        yield _gap(_OTHER_NAMES, sheet, previous=previous.sheet.term, classes=listed)


def _repeated_marks(sheet: Marksheet, previous: _Previous) -> Iterator[Note]:
    """As when a corrected copy is left beside its original."""
    marks = sheet.marked[previous.now].sum()
    repeated = np.sum(previous.sheet.scores[previous.then] == sheet.scores[previous.now])
    if marks >= 10 * _FEWEST and repeated >= 0.95 * marks:
        yield _gap(_SAME_MARKS, sheet, previous=previous.sheet.term)


def _moments(scores: Floats) -> tuple[Floats, Floats]:
    """Each subject's mean and standard deviation; 0 where it has no marks."""
    marks = np.sum(~np.isnan(scores), axis=0)
    means = share_of(np.nansum(scores, axis=0), marks)
    return means, np.sqrt(share_of(np.nansum((scores - means) ** 2, axis=0), marks))


def _by_subjects(message: str, sheet: Marksheet, cells: Flags) -> Iterator[Note]:
    """One note for the classes that are at fault in the same subjects."""
    classes: dict[str, list[str]] = {}
    for row in np.flatnonzero(cells.any(axis=1)):
        classes.setdefault(_listed(sheet.subjects, cells[row]), []).append(sheet.class_names[row])
    for subjects, names in classes.items():
        yield _gap(message, sheet, subjects=subjects, classes=_joined(names))


def _listed(names: list[str], chosen: Flags) -> str:
    return _joined(names[index] for index in np.flatnonzero(chosen))


def _joined(names: Iterable[str]) -> str:
    return ", ".join(sorted(filter(None, names), key=natural_order))


def _gap(message: str, sheet: Marksheet, **values: str) -> Note:
    return Note(
        message=message,
        code=GAP,
        values={"term": sheet.term} | values,
        warning=True,
        school=sheet.school,
        for_recipients=True,
    )
