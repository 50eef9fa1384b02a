"""Puts marks on a common scale, then standardises them within term, cohort and subject."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from classlens.algorithms.arrays import Floats, z_scores
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.subjects import shares_of
from classlens.tasks.exports import Reading


def standardised(shares: Floats, how: str) -> Floats:
    """(students, subjects), as `zscore`, `rank` or `scale`. A constant subject gets z-score 0."""
    if how == "scale" or not shares.size:
        return shares
    if how == "rank":
        ranks = pd.DataFrame(shares).rank()
        return ((ranks - 0.5) / ranks.count()).to_numpy(copy=True)
    return z_scores(shares, ddof=1)


def marks_table(reading: Reading, cohorts: Sequence[Cohort], how: str) -> pd.DataFrame:
    """Every mark as read, as a `share` of its scale and, where it was compared, `standardised`.

    Students appear by a number of this run's own, not by their ids.
    """
    table = reading.marks[["term", "school", "year", "class", "student", "subject", "score"]]
    share, standard = np.full((2, len(table)), np.nan)
    scores = table["score"].to_numpy()
    by_subject = table.groupby(["term", "subject"], observed=True).indices
    for key, scale in reading.scales.items():
        rows = by_subject.get(key, [])
        share[rows] = shares_of(scores[rows], scale)
    for cohort in cohorts:
        marked = ~np.isnan(cohort.scores)
        standard[cohort.rows[marked]] = standardised(cohort.shares, how)[marked]
    return table.assign(share=share, standardised=standard)
