"""Marks out of 10, 20 or 50 among marks out of 100.

Another scale shrinks the spread of the marks along with their mean, and puts a ceiling on them.
Weak marks keep their spread, or pile up at zero.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from classlens.algorithms.arrays import Flags, Floats, natural_order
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

#: A class's mean as a share of the expected one: about a half, with room for chance. And as a share
#: of the usual one: less than even a bottom set has term after term.
_HALF, _FAR_LOWER = 0.6, 0.3
#: Another scale shrinks the spread as much as the mean, and weak marks not at all. A spread that is
#: at most the mean's share to this power is nearer to the first.
_SHRINKAGE = 0.65
#: A spread as narrow must also be rarer than this by chance.
_CHANCE = 0.01
#: Marks with a smaller share of the usual spread are a marker's habit, and not out of 50.
_BUNCHED = 0.2
#: Marks are given out of 10 for 20, or 50 for 100, but hardly out of 5 for 10.
_SMALLEST_HALVED_SCALE = 15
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
        odd_subjects |= (_is_term_halved(sheet, old) | _is_term_halved(old, sheet)) & is_same_scale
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


def _is_term_halved(low: Marksheet, high: Marksheet) -> Flags:
    """By subject. A hard paper still has a few high marks."""
    is_capped = low.class_highest.max(axis=0) <= _HALF * high.class_highest.max(axis=0)
    return np.asarray(_is_halved(low.school_moments, high.school_moments)[0] & is_capped)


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
    has_enough = now.counts >= FEWEST_STUDENTS
    highest = np.zeros((len(sheet.year_names), len(sheet.subjects)))
    np.maximum.at(highest, sheet.class_years, sheet.class_highest)
    # Where nobody reached half of the scale, the year group's highest mark stands for its top.
    ceilings = np.where(highest > tops / 2, tops, highest)[sheet.class_years] / 2
    is_capped = has_enough & (sheet.class_highest <= ceilings)
    if not is_capped.any():
        return is_capped
    is_usual = has_enough & ~is_capped
    usual_means = _usual(sheet, now.means, is_usual)
    of_usual = _ratio(now.means, usual_means)
    of_expected = _ratio(now.means, _expected_means(sheet, previous, now, is_usual, tops))
    # On a paper that was hard for every class, a low ceiling is no sign.
    is_half = (of_expected > 0) & (of_expected <= _HALF) & (usual_means >= _HARD_PAPER * tops)
    is_far_lower = (of_usual > 0) & (of_usual <= _FAR_LOWER)
    shares = np.where(is_half, of_expected, of_usual) * (is_capped & (is_half | is_far_lower))
    spreads = _ratio(now.sds(), _usual(sheet, now.sds(), is_usual))
    is_low = (shares > 0) & _is_clear_of_zero(now) & _has_shrunk(now, shares, spreads)[:, None]
    # The few are named, whichever side they are on.
    are_most_low = _year_totals(sheet, is_low) > _year_totals(sheet, is_usual)
    return np.where(are_most_low, is_usual, is_low)


def _has_shrunk(classes: Moments, shares: Floats, spreads: Floats) -> Flags:
    """Whether each class's spread is as small a share of the usual one as its mean is.

    Its subjects with a share above 0 are judged together: of a weak class's many, one may well
    look narrow.
    """
    freedoms = (classes.counts - 1) * (shares > 0)
    freedom = np.maximum(freedoms.sum(axis=1), 1)
    share = (freedoms * shares).sum(axis=1) / freedom
    spread = np.sqrt((freedoms * spreads**2).sum(axis=1) / freedom)
    narrowest_by_chance = np.sqrt(chdtri(freedom, 1 - _CHANCE) / freedom)
    is_narrow = spread <= np.minimum(share**_SHRINKAGE, narrowest_by_chance)
    return np.asarray(is_narrow & ((spread >= _BUNCHED) | (share <= _FAR_LOWER)))


def _expected_means(
    sheet: Marksheet, previous: PreviousTerm | None, now: Moments, is_usual: Flags, tops: Floats
) -> Floats:
    """Classes by subjects: the mean on the usual scale, or 0 where nothing suggests one.

    Where the same students stand otherwise tells a bottom set from a top set marked out of 50.
    """
    usual = sheet.moments_by_year(np.where(sheet.by_student(is_usual), sheet.scores, np.nan))
    expected = np.full(now.means.shape, np.inf)
    for standings in _standings(sheet, previous, is_usual):
        own = sheet.moments_by_class(standings)
        is_known = (own.counts >= FEWEST_STUDENTS) & (own.counts > now.counts / 2)
        lead = own.means - _usual(sheet, own.means, is_usual & is_known)
        means = usual.means[sheet.class_years] + lead * usual.sds()[sheet.class_years]
        # Students who are weak by either account are weak.
        expected = np.where(is_known, np.minimum(means, expected), expected)
    by_order = _means_by_order(sheet, now.means, is_usual) * (tops >= _SMALLEST_HALVED_SCALE)
    return np.where(np.isinf(expected), by_order, expected)


def _means_by_order(sheet: Marksheet, means: Floats, is_usual: Flags) -> Floats:
    """Sets and streams are numbered from the top, so a class is like the one before it."""
    expected = 2 * means  # a year group's first class may be as strong as its marks doubled
    before = np.zeros((len(sheet.year_names), len(sheet.subjects)))
    for row in sorted(range(len(means)), key=lambda row: natural_order(sheet.class_names[row])):
        year = sheet.class_years[row]
        expected[row] = np.where(before[year] > 0, before[year], expected[row])
        before[year] = np.where(is_usual[row], means[row], before[year])
    return expected


def _standings(
    sheet: Marksheet, previous: PreviousTerm | None, is_usual: Flags
) -> Iterator[Floats]:
    """Students by subjects: standard scores in their other subjects, and in the previous term."""
    # A subject that one class takes alone does not say where that class stands.
    is_trusted = sheet.by_student(is_usual & (_year_totals(sheet, is_usual) > 1)) & sheet.marked
    scores = np.where(is_trusted, _standard_scores(sheet, sheet.scores, is_usual), 0)
    others, count = scores.sum(axis=1)[:, None] - scores, is_trusted.sum(axis=1)[:, None]
    yield np.where(count > is_trusted, share_of(others, count - is_trusted), np.nan)
    if previous and previous.has_same_ids:
        earlier = np.full_like(sheet.scores, np.nan)
        earlier[previous.now] = previous.sheet.scores[previous.then]
        yield _standard_scores(sheet, earlier, is_usual)
    elif previous and not previous.is_last_year:
        old = previous.sheet
        then = old.moments_by_class(_standard_scores(old, old.scores, is_usual))
        yield sheet.by_student(np.where(then.counts > 0, then.means, np.nan))


def _standard_scores(sheet: Marksheet, scores: Floats, is_usual: Flags) -> Floats:
    """Against the year group's usual classes."""
    usual = sheet.moments_by_year(np.where(sheet.by_student(is_usual), scores, np.nan))
    spreads = np.where(usual.sds() > 0, usual.sds(), np.nan)
    return np.asarray((scores - usual.means[sheet.years]) / spreads[sheet.years])


def _usual(sheet: Marksheet, values: Floats, is_usual: Flags) -> Floats:
    """For each class and subject, the average over its year group's usual classes."""
    return share_of(_year_totals(sheet, values * is_usual), _year_totals(sheet, is_usual))


def _year_totals(sheet: Marksheet, values: Flags | Floats) -> Floats:
    """For each class and subject, the sum over the classes of its year group."""
    return sums_by(sheet.class_years, values, len(sheet.year_names))[sheet.class_years]


def _ratio(values: Floats, others: Floats) -> Floats:
    """0 where there is nothing to compare with."""
    return np.asarray(np.divide(values, others, out=np.zeros_like(values), where=others > 0))
