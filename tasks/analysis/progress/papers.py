"""Sets one term's marks beside earlier ones. A unit is a class or, in a district, a school."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from classlens.algorithms.arrays import Flags, Floats, Ints
from classlens.algorithms.progress.comparison import (
    Comparison,
    compare_namesakes,
    compare_students,
    general_level,
    marks_per_sd,
)
from classlens.algorithms.progress.leads import class_leads, gather_cells
from classlens.algorithms.progress.standouts import FALSE_REPORTS, judge_cells
from classlens.reports.saved.progress import LinkedBy, Progress
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.subjects import MarkedSubject

_TERMS_TO_BASELINE = 3
#: The previous term's part in the marks that a slow change is judged on.
_PREVIOUS_TERMS_PART = 0.25


@dataclass(frozen=True)
class TermMarks:
    """A row for each student, in order of their numbers, and a column for each subject."""

    term: str
    subjects: dict[str, MarkedSubject]
    students: Ints
    followed: Flags
    #: From 0, the worst on the scale, to 1; NaN where missing.
    shares: Floats
    #: The unit that each mark was given in. A unit keeps its number from term to term.
    units: Ints

    def column(self, subject: str) -> int:
        return list(self.subjects).index(subject)

    def rows_in(self, earlier: "TermMarks") -> Ints:
        """Each student's row there, or -1."""
        rows = np.searchsorted(earlier.students, self.students).clip(max=len(earlier.students) - 1)
        found = (earlier.students[rows] == self.students) & self.followed & earlier.followed[rows]
        return np.where(found, rows, -1)

    def shares_in(self, earlier: "TermMarks") -> Floats:
        """These students' marks there, in its columns; NaN for one who is not found."""
        rows = self.rows_in(earlier)
        return np.where(rows[:, None] >= 0, earlier.shares[rows], np.nan)

    def linked_by(self, earlier: "TermMarks") -> LinkedBy:
        return "students" if min(self.followed.mean(), earlier.followed.mean()) > 0.5 else "names"


def term_marks(parts: Sequence[tuple[Cohort, Floats, Ints]]) -> TermMarks:
    """Joins cohorts of one term, each given with its shares and the units of its classes."""
    subjects = {subject.name: subject for cohort, _, _ in parts for subject in cohort.subjects}
    places = {name: column for column, name in enumerate(subjects)}
    numbers = [cohort.students["student"].to_numpy(np.intp) for cohort, _, _ in parts]
    students = np.unique(np.concatenate(numbers))
    followed = np.zeros(len(students), bool)
    shares = np.full((len(students), len(subjects)), np.nan)
    units = np.zeros(shares.shape, np.intp)
    for (cohort, given, class_units), cohort_students in zip(parts, numbers, strict=True):
        rows = np.searchsorted(students, cohort_students)
        columns = np.array([places[subject.name] for subject in cohort.subjects])
        followed[rows] = cohort.students["followed"].to_numpy(bool)
        row, column = np.nonzero(~np.isnan(given) | np.isnan(shares[np.ix_(rows, columns)]))
        shares[rows[row], columns[column]] = given[row, column]
        units[rows[row], columns[column]] = class_units[cohort.classes[row]]
    return TermMarks(parts[0][0].place.term, subjects, students, followed, shares, units)


def _earlier_terms(
    now: TermMarks, earlier: Sequence[TermMarks], baseline: str | None, fewest: int
) -> list[TermMarks]:
    """The previous term that these students have marks in, and then the baseline, if it is another.

    Students who came after the baseline are measured from the first term that has most of them.
    """
    names = [marks.term for marks in earlier]
    first = names.index(baseline) if baseline in names else len(names) - _TERMS_TO_BASELINE
    found = [_students_found(now, marks) for marks in earlier]
    previous = max((at for at, count in enumerate(found) if count >= fewest), default=None)
    if previous is None:
        return []
    baselines = [at for at in range(max(first, 0), previous) if found[at] >= found[previous] / 2]
    return [earlier[at] for at in (previous, *baselines[:1])]


def _students_found(now: TermMarks, earlier: TermMarks) -> int:
    if now.linked_by(earlier) == "students":
        return int((now.rows_in(earlier) >= 0).sum())
    known = np.isin(now.units, earlier.units[~np.isnan(earlier.shares)]) & ~np.isnan(now.shares)
    return int(known.any(axis=1).sum())


class Paper(NamedTuple):
    """One subject of one cohort, compared with one earlier term."""

    subject: MarkedSubject
    since: str
    is_baseline: bool
    linked_by: LinkedBy
    comparison: Comparison
    #: The same classes, as they are judged for a finding.
    evidence: Comparison
    #: The unit that stands for all the small ones. It is a yardstick, and gets no estimate.
    pool: int | None


def papers_of(
    now: TermMarks,
    earlier: Sequence[TermMarks],
    baseline: str | None,
    fewest: int,
    formed_before: Callable[[str], bool],
) -> Iterator[Paper]:
    """Each subject since the previous term, and since the baseline.

    `formed_before` says whether the units are older than a term's marks.
    """
    terms, names = _earlier_terms(now, earlier, baseline, fewest), [own.term for own in earlier]
    for at, then in enumerate(terms):
        since = then, fewest, formed_before(then.term), at > 0
        # By the previous term, a slide of three terms or more has gone most of its way.
        terms_back = 1 + names.index(terms[0].term) - names.index(then.term)
        is_slow = terms_back >= _TERMS_TO_BASELINE
        steadied = _papers_since(_steadied(now, terms[0]), *since) if is_slow else ()
        evidence = {paper.subject.name: paper.comparison for paper in steadied}
        for paper in _papers_since(now, *since):
            own = evidence.get(paper.subject.name, paper.comparison)
            has_same_classes = np.array_equal(own.classes, paper.comparison.classes)
            yield paper._replace(evidence=own) if has_same_classes else paper


def _steadied(now: TermMarks, previous: TermMarks) -> TermMarks:
    """Each mark blended with the student's previous one, which evens out good and bad terms."""
    previous_shares, shares = now.shares_in(previous), now.shares.copy()
    for column, name in enumerate(now.subjects):
        if name in previous.subjects:
            then = previous_shares[:, previous.column(name)]
            shares[:, column] += _PREVIOUS_TERMS_PART * (then - shares[:, column])
    return replace(now, shares=shares)


def _papers_since(
    now: TermMarks, earlier: TermMarks, fewest: int, formed_before: bool, is_baseline: bool
) -> Iterator[Paper]:
    linked_by = now.linked_by(earlier)
    own_marks = now.shares_in(earlier)
    level = general_level(own_marks)
    for column, (name, subject) in enumerate(now.subjects.items()):
        if name not in earlier.subjects:
            continue
        marks, units, then = now.shares[:, column], now.units[:, column], earlier.column(name)
        pool = None
        if linked_by == "students":
            predictors = np.column_stack([own_marks[:, then], level])
            units, pool = _pooled(units, ~np.isnan(marks + predictors.sum(axis=1)), fewest)
            comparison = compare_students(
                marks, predictors, units, fewest, formed_before=formed_before
            )
        else:
            comparison = compare_namesakes(
                marks, units, earlier.shares[:, then], earlier.units[:, then], fewest
            )
        if comparison:
            yield Paper(subject, earlier.term, is_baseline, linked_by, comparison, comparison, pool)


def _pooled(units: Ints, known: Flags, fewest: int) -> tuple[Ints, int | None]:
    """If just one unit has enough students to follow, the others' together are its yardstick."""
    counts = np.bincount(units, known)
    small = counts[units] < fewest
    if np.count_nonzero(counts >= fewest) != 1 or not small.any():
        return units, None
    pool = int(units[small].min())
    return np.where(small, pool, units), pool


class Estimate(NamedTuple):
    unit: int
    subject: str
    progress: Progress
    #: The size, in marks, from which it would most likely have stood out.
    detectable: float
    #: The other unit, when only two were compared.
    only_against: int | None


class Claim(NamedTuple):
    """A unit that stands out, in one subject or in all."""

    estimates: list[Estimate]
    #: In student SDs. Positive is stronger.
    lead: float

    @property
    def unit(self) -> int:
        return self.estimates[0].unit

    @property
    def subject(self) -> str | None:
        return self.estimates[0].subject if len(self.estimates) == 1 else None

    def covers(self, other: "Claim") -> bool:
        same_way = self.lead * other.lead > 0
        return self.unit == other.unit and same_way and self.subject in (None, other.subject)


@dataclass(frozen=True)
class TermProgress:
    since_previous: list[Estimate]
    since_baseline: list[Estimate]
    #: Those since the previous term, and those that only show since the baseline.
    recent_claims: list[Claim]
    slow_claims: list[Claim]

    @property
    def claims(self) -> list[Claim]:
        return self.recent_claims + self.slow_claims


def judge_term(papers: list[Paper], usual: float) -> TermProgress:
    """Takes all the papers of one report, since false claims are limited over the whole of it."""
    since_previous = [paper for paper in papers if not paper.is_baseline]
    since_baseline = [paper for paper in papers if paper.is_baseline]
    false_reports = FALSE_REPORTS / (2 if since_baseline else 1)
    recent, recent_claims = _judge(since_previous, false_reports, usual)
    slow, slow_claims = _judge(since_baseline, false_reports, usual)
    slow_claims = [claim for claim in slow_claims if not _is_covered(claim, recent_claims)]
    return TermProgress(recent, slow, recent_claims, slow_claims)


def _is_covered(claim: Claim, others: Iterable[Claim]) -> bool:
    return any(other.covers(claim) for other in others)


def _judge(
    papers: list[Paper], false_reports: float, usual: float
) -> tuple[list[Estimate], list[Claim]]:
    if not papers:
        return [], []
    leads = class_leads(gather_cells([paper.comparison for paper in papers]))
    evidence = gather_cells([paper.evidence for paper in papers])
    judgement, judged_leads = judge_cells(evidence, false_reports, usual), class_leads(evidence)
    in_sds = np.column_stack(
        [
            leads.estimate,
            leads.estimate - leads.margin,
            leads.estimate + leads.margin,
            judgement.detectable,
        ]
    )
    estimates: list[Estimate | None] = []
    for subject, since, _, linked_by, comparison, _, pool in papers:
        units = comparison.classes.tolist()
        own = slice(len(estimates), len(estimates) + len(units))
        worth = marks_per_sd(comparison, leads.estimate[own])
        in_marks = in_sds[own] * worth[:, None] * (subject.scale.high - subject.scale.low)
        for at, (estimate, low, high, detectable) in enumerate(in_marks.round(3).tolist()):
            progress = Progress(
                estimate=estimate,
                interval=(low, high),
                since=since,
                linked_by=linked_by,
                unusualness=round(judgement.unusualness[len(estimates)], 2),
            )
            other = units[1 - at] if len(units) == 2 and pool is None else None
            cell = Estimate(units[at], subject.name, progress, detectable, other)
            estimates.append(None if cell.unit == pool else cell)
    claims = [
        Claim(shown, standout.lead)
        for standout in judgement.standouts
        # The previous term may bear a change out, but this term must show it.
        if _shows_most(leads.estimate[standout.cells], judged_leads.estimate[standout.cells])
        if (shown := [made for at in standout.cells if (made := estimates[at])])
    ]
    return [made for made in estimates if made], claims


def _shows_most(leads: Floats, judged: Floats) -> bool:
    return bool(leads.sum() * np.sign(judged.sum()) >= abs(judged.sum()) / 2)


def claim_fields(claim: Claim, last_term: Sequence[Claim]) -> dict[str, object]:
    """What a `Finding` says of a claim, be it on a class or on a school."""
    progress = claim.estimates[0].progress
    return {
        "subject": claim.subject,
        "direction": "up" if claim.lead > 0 else "down",
        "since": progress.since,
        "linked_by": progress.linked_by,
        "size": round(abs(claim.lead), 2),
        "held_two_terms": _is_covered(claim, last_term),
        "reverses_last_term": _is_covered(claim._replace(lead=-claim.lead), last_term),
    }
