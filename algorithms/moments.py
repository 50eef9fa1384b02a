"""Counts, means and spreads of classes, and the classical tests that need no more than those."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtrit

from classlens.algorithms.arrays import Flags, Floats, Ints, class_sums

#: Two streams whose averages are one SD apart have this share of the variance between them.
_SORTED_SHARE = 0.2
_SORTED_P_VALUE = 0.001


@dataclass(frozen=True)
class Moments:
    """Each is classes x subjects, and 0 where a class has no marks."""

    counts: Ints
    means: Floats
    #: Squared distances from the class's own mean.
    squares: Floats

    def pooled(self, classes: Ints | list[int]) -> "Moments":
        """Those classes as one."""
        counts, means = self.counts[classes], self.means[classes]
        total = counts.sum(axis=0)
        mean = (counts * means).sum(axis=0) / np.maximum(total, 1)
        squares = (self.squares[classes] + counts * (means - mean) ** 2).sum(axis=0)
        return Moments(total[None], mean[None], squares[None])

    def levels(self) -> Floats:
        """Each class's average over the subjects that it has."""
        levels: Floats = self.means.sum(axis=1) / np.maximum((self.counts > 0).sum(axis=1), 1)
        return levels

    def sds(self) -> Floats:
        return np.sqrt(self.squares / np.maximum(self.counts - 1, 1))

    def margins(self) -> Floats:
        """Half the width of each mean's 95% interval."""
        errors = self.sds() / np.sqrt(np.maximum(self.counts, 1))
        margins: Floats = stdtrit(np.maximum(self.counts - 1, 1), 0.975) * errors
        return margins

    def p_equal_means(self) -> Floats:
        """For each subject, the p-value of a one-way analysis of variance."""
        mean = self.pooled(np.arange(len(self.counts))).means
        freedom = np.maximum((self.counts > 0).sum(axis=0) - 1, 1)
        between = (self.counts * (self.means - mean) ** 2).sum(axis=0) / freedom
        p: Floats = fdtrc(freedom, self._freedom_within(), between / (self._within() + 1e-12))
        return p

    def look_sorted(self) -> Flags:
        """For each subject, whether far more variance lies between classes than a lot leaves."""
        whole = self.pooled(np.arange(len(self.counts)))
        is_wide = self._within() < (1 - _SORTED_SHARE) * whole.sds()[0] ** 2
        has_freedom = (self.counts > 1).any(axis=0)
        is_sorted: Flags = is_wide & has_freedom & (self.p_equal_means() < _SORTED_P_VALUE)
        return is_sorted

    def widest_gaps(self) -> Floats:
        """For each subject, the upper end of the 95% interval of the widest gap between classes."""
        has_marks, subjects = self.counts > 0, np.arange(self.counts.shape[1])
        variances = self._within() / np.maximum(self.counts, 1)
        t = stdtrit(self._freedom_within(), 0.975)
        reach = t * np.sqrt(variances / 2)
        top = np.where(has_marks, self.means + reach, -np.inf).argmax(axis=0)
        lows = np.where(has_marks, self.means - reach, np.inf)
        lows[top, subjects] = np.inf
        bottom = lows.argmin(axis=0)
        gap = np.abs(self.means[top, subjects] - self.means[bottom, subjects])
        widest: Floats = gap + t * np.sqrt(variances[top, subjects] + variances[bottom, subjects])
        return widest

    def _freedom_within(self) -> Ints:
        freedom: Ints = np.maximum((self.counts - (self.counts > 0)).sum(axis=0), 1)
        return freedom

    def _within(self) -> Floats:
        variances: Floats = self.squares.sum(axis=0) / self._freedom_within()
        return variances


def class_moments(marks: Floats, classes: Ints) -> Moments:
    """`marks` is students x subjects, NaN where missing, and `classes` gives each row's class."""
    is_marked = np.isfinite(marks)
    counts = class_sums(is_marked.astype(np.float64), classes).astype(np.intp)
    means = class_sums(np.where(is_marked, marks, 0), classes) / np.maximum(counts, 1)
    squares = class_sums(np.where(is_marked, marks - means[classes], 0) ** 2, classes)
    return Moments(counts, means, squares)
