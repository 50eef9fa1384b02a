"""Makes cohorts ready to compare: who is in, on which subjects, and marks on a common footing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from classlens.algorithms.arrays import Flags, Floats, natural_order, z_scores
from classlens.configs import Config, Fault, InputError
from classlens.reports.results import LeftOut
from classlens.tasks.analysis.cohorts import Cohort, Member, gather_cohorts
from classlens.tasks.analysis.subjects import shares_of
from classlens.tasks.exports import Reading

#: Every pair of a cohort's classes is compared, so the work grows with the square of this.
MAX_CLASSES = 5000
#: A "class" with fewer rows may be a student's name in the wrong column, so it is never named.
FEWEST_ROWS_TO_NAME = 3


def standardised_cohorts(reading: Reading, config: Config) -> list[Cohort]:
    """Every cohort of every term, in time order."""
    term_order = {term.name: at for at, term in enumerate(reading.terms)}
    subject_order = {name: at for at, name in enumerate(reading.marks["subject"].cat.categories)}

    def order(cohort: Cohort) -> tuple[object, ...]:
        place = cohort.place
        school, year = natural_order(place.school or ""), natural_order(place.year or "")
        return term_order[place.term], school, year, subject_order.get(place.course, -1)

    gathered = gather_cohorts(reading, config, config.compare_within, config.student_groups)
    cohorts = [ready for whole in gathered for ready in _prepare(whole, config)]
    return sorted(_without_strays(cohorts), key=order)


def _without_strays(cohorts: list[Cohort]) -> Iterator[Cohort]:
    """A row with a name for its class has no year group, and must not become a cohort."""
    reported = {(cohort.place.term, cohort.place.school) for cohort in cohorts if cohort.members}
    for cohort in cohorts:
        is_stray = not cohort.members and not any(left_out.name for left_out in cohort.left_out)
        if not (is_stray and (cohort.place.term, cohort.place.school) in reported):
            yield cohort


def _prepare(whole: Cohort, config: Config) -> Iterator[Cohort]:
    """One cohort, and one per subject for any classes that share no subject with the rest."""
    fewest = config.min_class_size
    is_shown = whole.mark_counts >= fewest
    is_large = is_shown.sum(axis=1) > 0
    _check_size(whole, int(is_large.sum()))
    is_core = _core_subjects(whole.takes(fewest)[is_large], is_shown[is_large])
    is_placed = is_shown[:, is_core].sum(axis=1) > 0
    if is_large.any() and not is_placed.any():
        unplaced = whole
    else:
        unplaced = whole.only(np.flatnonzero(is_large & ~is_placed))
        small = (member for member, large in zip(whole.members, is_large, strict=True) if not large)
        compared = _standardised(whole, is_shown & is_placed[:, None], is_core, config.standardise)
        yield replace(compared, left_out=tuple(map(_left_out, small)))
    for course in unplaced.by_course():
        yield from _prepare(course, config)


def _core_subjects(takes: Flags, is_shown: Flags) -> Flags:
    """Those that every class takes or, if they are fewer than two, those that most classes take."""
    most_have = 2 * is_shown.sum(axis=0) > len(is_shown)
    all_take = most_have & takes.all(axis=0)
    is_core: Flags = all_take if all_take.sum() >= 2 else most_have
    # A class with none of these is placed by a subject that it shares with a class that has one.
    while (unplaced := ~is_shown[:, is_core].any(axis=1)).any():
        is_shared = is_shown[unplaced].any(axis=0) & is_shown[~unplaced].any(axis=0)
        if not is_shared.any():
            break
        is_core[np.argmax(is_shown.sum(axis=0) * is_shared)] = True
    return is_core


def _standardised(whole: Cohort, is_kept: Flags, is_core: Flags, how: str) -> Cohort:
    """`is_kept` is classes x subjects. The order of the files' rows and columns changes nothing."""
    masked = replace(whole, scores=np.where(is_kept[whole.classes], whole.scores, np.nan))
    columns = np.flatnonzero(is_kept.any(axis=0)).tolist()
    by_name = sorted(columns, key=lambda at: (~is_core[at], natural_order(whole.subjects[at].name)))
    strengths = [masked.scores[:, at] * whole.subjects[at].direction for at in by_name]
    rows = np.lexsort([*strengths, whole.classes])
    cohort = masked.cut(rows[np.isfinite(masked.scores[rows]).any(axis=1)], columns)
    core = tuple(columns.index(at) for at in by_name if is_core[at])
    return replace(cohort, core=core, standardised=_on_one_footing(cohort.shares, how))


def _on_one_footing(shares: Floats, how: str) -> Floats:
    """(students, subjects), as `zscore`, `rank` or `scale`. A constant subject gets z-score 0."""
    if how == "scale" or not shares.size:
        return shares
    if how == "rank":
        ranks = pd.DataFrame(shares).rank()
        return ((ranks - 0.5) / ranks.count()).to_numpy(copy=True)
    return z_scores(shares, ddof=1)


def _check_size(cohort: Cohort, classes: int) -> None:
    if classes > MAX_CLASSES:
        problem = f"{classes:,} classes would be compared together, over {MAX_CLASSES:,}"
        fix = "Split them with `compare_within: [school, year]`."
        raise InputError([Fault(f"{cohort.place.term}, {cohort.place.name}", problem, fix)])


def _left_out(member: Member) -> LeftOut:
    return LeftOut(
        school=member.key.school,
        name=member.key.name if member.enrolled >= FEWEST_ROWS_TO_NAME else "",
        enrolled=member.enrolled,
        students=member.students,
        reason="too_small",
    )


def marks_table(reading: Reading, cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """Every mark as read, as a `share` of its scale and, where it was compared, `standardised`.

    Students appear by a number of this run's own, not by their ids.
    """
    table = reading.marks[["term", "school", "year", "class", "student", "subject", "score"]]
    share, standardised = np.full((2, len(table)), np.nan)
    scores = table["score"].to_numpy()
    by_subject = table.groupby(["term", "subject"], observed=True).indices
    for key, scale in reading.scales.items():
        rows = by_subject.get(key, [])
        share[rows] = shares_of(scores[rows], scale)
    for cohort in cohorts:
        is_marked = np.isfinite(cohort.scores)
        standardised[cohort.table_rows[is_marked]] = cohort.standardised[is_marked]
    return table.assign(share=share, standardised=standardised)
