"""One school's cohorts over the terms, and its students' earlier marks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from classlens.algorithms.arrays import Floats
from classlens.reports.results import Analysis
from classlens.tasks.analysis.cohorts import Cohort


@dataclass(frozen=True)
class SchoolTerms:
    """Both are in time order, and a cohort is known by its place in them."""

    cohorts: Sequence[Cohort]
    analyses: Sequence[Analysis]

    @cached_property
    def _places(self) -> dict[tuple[str, str], int]:
        return {(analysis.term, analysis.cohort): at for at, analysis in enumerate(self.analyses)}

    @property
    def newest(self) -> list[int]:
        term = self.analyses[-1].term
        return [at for at, analysis in enumerate(self.analyses) if analysis.term == term]

    def earlier(self, at: int) -> Iterator[int]:
        """The same students' cohorts, from last term backwards."""
        while (since := self.analyses[at].since) and (since.term, since.cohort) in self._places:
            at = self._places[since.term, since.cohort]
            yield at


def earlier_shares(cohort: Cohort, earlier: Cohort) -> Floats:
    """What `cohort.shares` were in `earlier`; NaN for a student or a subject that was not there."""
    before = pd.DataFrame(earlier.shares, columns=[subject.name for subject in earlier.subjects])
    is_followed = earlier.students["followed"].to_numpy(bool)
    students = earlier.students["student"].to_numpy()[is_followed]
    # A student who changed class in mid-term has a row in each.
    by_student = before[is_followed].groupby(students).mean()
    subjects = [subject.name for subject in cohort.subjects]
    return by_student.reindex(cohort.students["student"], columns=subjects).to_numpy(np.float64)
