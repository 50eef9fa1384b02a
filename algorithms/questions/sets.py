"""Ability sets: whether classes look like them, their order, and how far neighbours overlap.

Higher scores are stronger. A missing score is NaN, and counts towards nothing.
"""

from typing import Literal, NamedTuple

import numpy as np

from classlens.algorithms.arrays import TIE, Floats, Ints
from classlens.algorithms.moments import class_moments
from classlens.algorithms.questions.averages import difference

#: The correlation with their averages from which the sets' numbers are taken for their order.
_NUMBERED_IN_ORDER = 0.5


class Overlap(NamedTuple):
    #: Shares of each set's students who are beyond the other set's average.
    lower_above: float
    upper_below: float
    order: Literal["in_order", "level", "reversed"]


def overlap(upper: Floats, lower: Floats) -> Overlap:
    upper, lower = upper[np.isfinite(upper)], lower[np.isfinite(lower)]
    in_upper = np.arange(len(upper) + len(lower)) < len(upper)
    least, most = difference(np.concatenate([upper, lower]), in_upper).interval
    return Overlap(
        lower_above=float((lower > upper.mean() + TIE).mean()),
        upper_below=float((upper < lower.mean() - TIE).mean()),
        order="in_order" if least > 0 else "reversed" if most < 0 else "level",
    )


def top_set_first(means: Floats, *, numbered: bool) -> Ints:
    """Sets that are `numbered` keep that order, from either end, unless it plainly is not one."""
    by_mean = np.argsort(-means, kind="stable")
    if numbered and len(means) > 1:
        by_number = np.arange(len(means))
        agreement = np.corrcoef(by_number, by_mean)[0, 1]
        if abs(agreement) > _NUMBERED_IN_ORDER - TIE:
            return by_number if agreement > 0 else by_number[::-1]
    return by_mean


def look_formed_by_ability(scores: Floats, classes: Ints) -> bool:
    """Whether far more of the students' differences lie between the classes than a lot leaves."""
    return bool(class_moments(scores[:, None], classes).look_sorted()[0])
