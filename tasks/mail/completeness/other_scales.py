"""Marks out of 10, 20 or 50 among marks out of 100.

Another scale shrinks the spread of the marks along with their mean, and puts a ceiling on them.
Weak marks keep their spread, or pile up at zero.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from classlens.algorithms.arrays import Flags, Floats
from classlens.algorithms.moments import Moments
from classlens.configs.scale import ObservedScale
from classlens.reports.saved.base import N_, Note
from classlens.tasks.exports import Reading
from classlens.tasks.mail.completeness.gaps import (
    FEWEST_STUDENTS,
    chosen_names,
    gap_note,
    gaps_by_subjects,
)
from classlens.tasks.mail.marksheet import Marksheet, PreviousTerm, share_of, sums_by

#: A class's mean as a share of the usual one: about a half, with room for chance, and less than
#: even a bottom set has term after term.
_HALF, _FAR_LOWER = 0.62, 0.3
#: Another scale shrinks the spread as much as the mean, and weak marks not at all. A spread that is
#: at most the mean's share to this power is nearer to the first.
_SHRINKAGE = 0.65
#: A spread as narrow must also be rarer than this by chance.
_CHANCE = 0.02
#: Where no scale is stated, its top is taken to be this many times the highest mark.
_HEADROOM = 1.1
#: A subject has changed scale when its mean and its spread are so many times the other term's.
_MEAN_JUMP, _SPREAD_JUMP = 1.9, 1.5
#: Marks that all lie within this share of the stated scale are out of less.
_BOTTOM_OF_SCALE = 0.2
#: For a rule about a whole subject.
_FEWEST_MARKS = 20

_CLASS_SCALE = N_("{term} looks wrong: class {classes} has {subjects} marks on another scale.")
_TERM_SCALE = N_("{term} looks wrong: its marks in {subjects} are on another scale.")


def other_scales(
    sheet: Marksheet, previous: PreviousTerm | None, reading: Reading
) -> Iterator[Note]:
    tops = _stated_tops(sheet, reading)
    highest = sheet.class_highest.max(axis=0)
    is_odd = (highest > 0) & (highest <= _BOTTOM_OF_SCALE * tops)
    is_odd &= sheet.school_moments.counts[0] >= _FEWEST_MARKS
    odd_classes = _odd_classes(sheet, previous, np.where(tops > 0, tops, _HEADROOM * highest))
    if previous:
        old = previous.sheet
        is_same_scale = tops == _stated_tops(old, reading)
        is_odd |= _has_jumped(old.school_moments, sheet.school_moments)[0] & is_same_scale
        odd_years = _has_jumped(old.year_moments, sheet.year_moments) & is_same_scale & ~is_odd
        odd_classes |= odd_years[sheet.class_years] & (sheet.class_marks >= FEWEST_STUDENTS)
    yield from gaps_by_subjects(_CLASS_SCALE, sheet, odd_classes)
    if subjects := chosen_names(sheet.subjects, is_odd):
        yield gap_note(_TERM_SCALE, sheet, subjects=subjects)


def _stated_tops(sheet: Marksheet, reading: Reading) -> Floats:
    """Each subject's highest possible mark. 0 unless its scale is stated, and starts at 0."""
    tops = np.zeros(len(sheet.subjects))
    for column, subject in enumerate(sheet.subjects):
        scale = reading.scales.get((sheet.term, subject))
        if scale and not isinstance(scale, ObservedScale) and scale.low == 0:
            tops[column] = scale.high
    return tops


def _has_jumped(old: Moments, new: Moments) -> Flags:
    def is_scaled_down(low: Moments, high: Moments) -> Flags:
        is_shrunk = (_MEAN_JUMP * low.means <= high.means) & (
            _SPREAD_JUMP * low.sds() <= high.sds()
        )
        is_clear_of_zero = low.means > 2 * low.sds()
        return is_shrunk & is_clear_of_zero

    has_enough = np.minimum(old.counts, new.counts) >= _FEWEST_MARKS
    return np.asarray(has_enough & (is_scaled_down(old, new) | is_scaled_down(new, old)))


def _odd_classes(sheet: Marksheet, previous: PreviousTerm | None, tops: Floats) -> Flags:
    """Classes by subjects: those on another scale than the rest of their year group."""
    now = sheet.moments_by_class(sheet.scores)
    is_counted = now.counts >= FEWEST_STUDENTS
    is_usual = _usual_classes(sheet, np.where(is_counted, now.means, 0))
    means, spreads = _relative(sheet, now, is_usual)
    is_under_ceiling = sheet.class_highest <= tops / 2
    is_low = _is_scaled_down(means, spreads, now, is_under_ceiling)
    if previous and previous.has_same_ids:
        earlier_scores = np.full_like(sheet.scores, np.nan)
        earlier_scores[previous.now] = previous.sheet.scores[previous.then]
        then = sheet.moments_by_class(earlier_scores)
        is_known = (then.counts >= FEWEST_STUDENTS) & (then.counts > now.counts / 2)
        old_means, old_spreads = _relative(sheet, then, is_usual & is_known)
        # Where the same students stood before tells a bottom set from a top set marked out of 50.
        has_shrunk = _is_scaled_down(
            _ratio(means, old_means), _ratio(spreads, old_spreads), now, is_under_ceiling
        )
        is_low = np.where(is_known, has_shrunk | (is_low & (means <= _FAR_LOWER)), is_low)
    # The few are named, whichever side they are on.
    are_most_low = _year_totals(sheet, is_low) > _year_totals(sheet, is_usual)
    return np.where(are_most_low, is_usual, is_low)


def _usual_classes(sheet: Marksheet, means: Floats) -> Flags:
    """Those that are on the scale of their year group's highest class."""
    highest = np.zeros((len(sheet.year_names), len(sheet.subjects)))
    np.maximum.at(highest, sheet.class_years, means)
    return np.asarray(means > _HALF * highest[sheet.class_years])


def _relative(sheet: Marksheet, classes: Moments, is_usual: Flags) -> tuple[Floats, Floats]:
    """Each class's mean and spread, as shares of those of its year group's usual classes."""

    def relative(values: Floats) -> Floats:
        usual = share_of(_year_totals(sheet, values * is_usual), _year_totals(sheet, is_usual))
        return _ratio(values, usual)

    return relative(classes.means), relative(classes.sds())


def _is_scaled_down(
    means: Floats, spreads: Floats, classes: Moments, is_under_ceiling: Flags
) -> Flags:
    """`means` and `spreads` are shares of what was expected.

    A class's low subjects are judged together: of a weak class's many, one may well look narrow.
    """
    is_low = (classes.counts >= FEWEST_STUDENTS) & (means > 0) & (means <= _HALF)
    freedoms = (classes.counts - 1) * is_low
    freedom = np.maximum(freedoms.sum(axis=1), 1)
    mean = (freedoms * means).sum(axis=1) / freedom
    spread = np.sqrt((freedoms * spreads**2).sum(axis=1) / freedom)
    narrowest_by_chance = np.sqrt(chdtri(freedom, 1 - _CHANCE) / freedom)
    is_narrow = (spread <= mean**_SHRINKAGE) & (spread <= narrowest_by_chance)
    is_capped = (is_under_ceiling | ~is_low).all(axis=1)
    return np.asarray(is_low & (is_narrow & is_capped)[:, None])


def _year_totals(sheet: Marksheet, values: Flags | Floats) -> Floats:
    """For each class and subject, the sum over the classes of its year group."""
    return sums_by(sheet.class_years, values, len(sheet.year_names))[sheet.class_years]


def _ratio(values: Floats, others: Floats) -> Floats:
    """1 where there is nothing to compare with."""
    return np.asarray(np.divide(values, others, out=np.ones_like(values), where=others > 0))
