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
_SHRINKAGE = 0.7
#: A spread as narrow must also be rarer than this by chance.
_CHANCE = 0.005
#: A paper was hard if the usual classes average under this share of the top mark.
_HARD_PAPER = 0.45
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
    stated_tops = _stated_tops(sheet, reading)
    tops = np.where(stated_tops > 0, stated_tops, _HEADROOM * sheet.class_highest.max(axis=0))
    odd_subjects, odd_years = _at_the_bottom(sheet, stated_tops)
    if previous:
        old = previous.sheet
        is_same_scale = stated_tops == _stated_tops(old, reading)
        then, now = old.school_moments, sheet.school_moments
        odd_subjects |= (_is_halved(now, then) | _is_halved(then, now))[0] & is_same_scale
        is_capped = sheet.by_year(sheet.scores > tops / 2) == 0
        odd_years |= _is_halved(sheet.year_moments, old.year_moments) & is_capped & is_same_scale
    if subjects := chosen_names(sheet.subjects, odd_subjects):
        yield gap_note(_TERM_SCALE, sheet, subjects=subjects)
    in_odd_year = (odd_years & ~odd_subjects)[sheet.class_years]
    in_odd_year &= sheet.class_marks >= FEWEST_STUDENTS
    odd_classes = _odd_classes(sheet, previous, tops)
    yield from gaps_by_subjects(_CLASS_SCALE, sheet, in_odd_year | odd_classes)


def _at_the_bottom(sheet: Marksheet, stated_tops: Floats) -> tuple[Flags, Flags]:
    """The subjects, and the year groups by subjects, that use only the bottom of their scale."""
    higher_marks = sheet.by_year(sheet.scores > _BOTTOM_OF_SCALE * stated_tops)
    is_low = (higher_marks == 0) & (stated_tops > 0)
    school, years = sheet.school_moments, sheet.year_moments
    return (
        is_low.all(axis=0) & (school.counts[0] >= _FEWEST_MARKS) & (school.means[0] > 0),
        is_low & (years.counts >= _FEWEST_MARKS) & _is_clear_of_zero(years),
    )


def _stated_tops(sheet: Marksheet, reading: Reading) -> Floats:
    """Each subject's highest possible mark. 0 unless its scale is stated, and starts at 0."""
    tops = np.zeros(len(sheet.subjects))
    for column, subject in enumerate(sheet.subjects):
        scale = reading.scales.get((sheet.term, subject))
        if scale and not isinstance(scale, ObservedScale) and scale.low == 0:
            tops[column] = scale.high
    return tops


def _is_halved(low: Moments, high: Moments) -> Flags:
    """Or smaller still."""
    has_enough = np.minimum(low.counts, high.counts) >= _FEWEST_MARKS
    is_lower = _MEAN_JUMP * low.means <= high.means
    is_narrower = _SPREAD_JUMP * low.sds() <= high.sds()
    return np.asarray(has_enough & is_lower & is_narrower & _is_clear_of_zero(low))


def _is_clear_of_zero(marks: Moments) -> Flags:
    """Near zero, weak marks have no room to spread either."""
    return marks.means > 2 * marks.sds()


def _odd_classes(sheet: Marksheet, previous: PreviousTerm | None, tops: Floats) -> Flags:
    """Classes by subjects: those on another scale than the rest of their year group."""
    now = sheet.moments_by_class(sheet.scores)
    levels = np.where(now.counts >= FEWEST_STUDENTS, now.means, 0)
    is_usual = _usual_classes(sheet, levels)
    is_low = _is_scaled_down(sheet, now, levels, tops)
    if previous and previous.has_same_ids:
        # Where the same students stood before tells a bottom set from a top set marked out of 50.
        earlier_scores = np.full_like(sheet.scores, np.nan)
        earlier_scores[previous.now] = previous.sheet.scores[previous.then]
        then = sheet.moments_by_class(earlier_scores)
        is_known = (then.counts >= FEWEST_STUDENTS) & (then.counts > now.counts / 2)
        has_shrunk = _is_scaled_down(sheet, now, _ratio(levels, then.means * is_known), tops)
        is_far_lower = is_low & (levels <= _FAR_LOWER * _usual(sheet, levels, is_usual))
        is_low = np.where(is_known, has_shrunk | is_far_lower, is_low)
    # The few are named, whichever side they are on.
    are_most_low = _year_totals(sheet, is_low) > _year_totals(sheet, is_usual)
    return np.where(are_most_low, is_usual, is_low)


def _is_scaled_down(sheet: Marksheet, classes: Moments, levels: Floats, tops: Floats) -> Flags:
    """`levels` are the classes' means, or those over their earlier ones; 0 where not known."""
    is_usual = _usual_classes(sheet, levels)
    means = _ratio(levels, _usual(sheet, levels, is_usual))
    spreads = _ratio(classes.sds(), _usual(sheet, classes.sds(), is_usual))
    is_low = (means > 0) & (means <= _HALF)
    # On a paper that was hard for every class, a low ceiling is no sign.
    was_hard = _usual(sheet, classes.means, is_usual) < _HARD_PAPER * tops
    is_capped = (sheet.class_highest <= tops / 2) & (~was_hard | (means <= _FAR_LOWER))

    # A class's low subjects are judged together: of a weak class's many, one may well look narrow.
    freedoms = (classes.counts - 1) * is_low
    freedom = np.maximum(freedoms.sum(axis=1), 1)
    mean = (freedoms * means).sum(axis=1) / freedom
    spread = np.sqrt((freedoms * spreads**2).sum(axis=1) / freedom)
    narrowest_by_chance = np.sqrt(chdtri(freedom, 1 - _CHANCE) / freedom)
    is_narrow = (spread <= mean**_SHRINKAGE) & (spread <= narrowest_by_chance)
    # Marks that are bunched far closer still are a marker's habit, and not out of 50.
    is_narrow &= (spread >= mean / 2) | (mean <= _FAR_LOWER)
    are_all_capped = (is_capped | ~is_low).all(axis=1)
    return np.asarray(is_low & _is_clear_of_zero(classes) & (is_narrow & are_all_capped)[:, None])


def _usual_classes(sheet: Marksheet, levels: Floats) -> Flags:
    """Those that are on the scale of their year group's highest class."""
    highest = np.zeros((len(sheet.year_names), len(sheet.subjects)))
    np.maximum.at(highest, sheet.class_years, levels)
    return np.asarray(levels > _HALF * highest[sheet.class_years])


def _usual(sheet: Marksheet, values: Floats, is_usual: Flags) -> Floats:
    """For each class and subject, the average over its year group's usual classes."""
    return share_of(_year_totals(sheet, values * is_usual), _year_totals(sheet, is_usual))


def _year_totals(sheet: Marksheet, values: Flags | Floats) -> Floats:
    """For each class and subject, the sum over the classes of its year group."""
    return sums_by(sheet.class_years, values, len(sheet.year_names))[sheet.class_years]


def _ratio(values: Floats, others: Floats) -> Floats:
    """0 where there is nothing to compare with."""
    return np.asarray(np.divide(values, others, out=np.zeros_like(values), where=others > 0))
