"""Where so many students are under the pass mark that it is news."""

import numpy as np
from scipy.special import bdtrc

from classlens.algorithms.arrays import TIE, Floats, Ints

# Shares of the students.
_MANY_IN_A_CLASS, _MANY_IN_A_COHORT = 1 / 3, 0.4
_FEWEST_STUDENTS = 5
_FALSE_NEEDS = 0.05


def need_of_support(margins: Floats, classes: Ints, tests: int) -> dict[int | None, float]:
    """The share under the pass mark, for each class that has many, and clearly more than the rest.

    `margins` are the students' distances above the pass mark, NaN for no mark, and `tests` is how
    many classes and subjects are looked at in all. The key None is the whole cohort.
    """
    marked, under = np.bincount(classes, ~np.isnan(margins)), np.bincount(classes, margins < -TIE)
    shares = under / marked.clip(1)
    # One student each way keeps the other classes' share off 0 and 1.
    elsewhere = (under.sum() - under + 1) / (marked.sum() - marked + 2)
    chance = bdtrc(under - 1, marked.astype(int), elsewhere)
    many = (shares >= _MANY_IN_A_CLASS) & (under >= _FEWEST_STUDENTS)
    needy = many & (chance <= _FALSE_NEEDS / tests)
    needs: dict[int | None, float] = {int(at): shares[at] for at in np.flatnonzero(needy)}
    # The cohort is named only if the classes that are not named have many too.
    if under[~needy].sum() >= max(_MANY_IN_A_COHORT * marked[~needy].sum(), _FEWEST_STUDENTS):
        needs[None] = under.sum() / marked.sum()
    return needs
