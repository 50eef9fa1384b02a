"""Each school against its district, by the method that sets a class against its year group."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.progress.wobble import USUAL_FOR_SCHOOLS, with_class_wobble
from classlens.reports.saved.progress import Finding, SchoolProgress
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.progress.papers import (
    Claim,
    TermMarks,
    claim_fields,
    judge_term,
    papers_of,
    term_marks,
)


def district_progress(
    cohorts: Sequence[Cohort], baseline: str | None, fewest: int
) -> tuple[list[SchoolProgress], list[Finding]]:
    """Every term's progress, and the newest's `school` findings. `cohorts` are in time order."""
    cohorts = [cohort for cohort in cohorts if cohort.members and cohort.place.school]
    schools = list(dict.fromkeys(str(cohort.place.school) for cohort in cohorts))
    numbers = {school: number for number, school in enumerate(schools)}
    means = _school_means(cohorts)
    earlier: list[TermMarks] = []
    claims: list[Claim] = []
    saved: list[SchoolProgress] = []
    findings: list[Finding] = []
    for term, group in groupby(cohorts, lambda cohort: cohort.place.term):
        in_term = list(group)
        units = [np.full(len(c.members), numbers[str(c.place.school)]) for c in in_term]
        now = term_marks(list(zip(in_term, _levelled(in_term), units, strict=True)))
        papers = [
            paper._replace(evidence=with_class_wobble(paper.evidence))
            for paper in papers_of(now, earlier, baseline, fewest, formed_before=lambda _: True)
        ]
        progress = judge_term(papers, USUAL_FOR_SCHOOLS)
        slow = {(e.unit, e.subject): e.progress for e in progress.since_baseline}
        saved += [
            SchoolProgress(
                term=term,
                school=schools[estimate.unit],
                subject=estimate.subject,
                progress=estimate.progress,
                progress_since_baseline=slow.get((estimate.unit, estimate.subject)),
            )
            for estimate in progress.since_previous
        ]
        findings = [_finding(term, schools[c.unit], c, claims, means) for c in progress.claims]
        claims = progress.claims
        earlier.append(now)
    return saved, findings


def _levelled(cohorts: list[Cohort]) -> Iterator[Floats]:
    """Each cohort's shares, as if every year group's paper in a subject had been as hard.

    A paper that only one school sat says nothing of that school, and is left out.
    """
    papers: dict[tuple[str | None, str], list[Floats]] = defaultdict(list)
    subjects: dict[str, list[Floats]] = defaultdict(list)
    sitters: dict[tuple[str | None, str], set[str | None]] = defaultdict(set)
    for cohort in cohorts:
        for subject, shares in zip(cohort.subjects, cohort.shares.T, strict=True):
            papers[cohort.place.year, subject.name].append(shares)
            subjects[subject.name].append(shares)
            sitters[cohort.place.year, subject.name].add(cohort.place.school)
    usual = {name: _mean(parts) for name, parts in subjects.items()}
    easier = {
        (year, name): _mean(parts) - usual[name] if len(sitters[year, name]) > 1 else np.nan
        for (year, name), parts in papers.items()
    }
    for cohort in cohorts:
        yield cohort.shares - [easier[cohort.place.year, s.name] for s in cohort.subjects]


def _school_means(cohorts: Sequence[Cohort]) -> dict[tuple[str, str | None, str], float]:
    """By term, school and subject, over just the marks that the classes' averages rest on."""
    marks: dict[tuple[str, str | None, str], list[Floats]] = defaultdict(list)
    for cohort in cohorts:
        for subject, scores in zip(cohort.subjects, cohort.scores.T, strict=True):
            marks[cohort.place.term, cohort.place.school, subject.name].append(scores)
    return {place: round(_mean(parts), 4) for place, parts in marks.items()}


def _mean(parts: list[Floats]) -> float:
    return float(np.nanmean(np.concatenate(parts)))


def _finding(
    term: str,
    school: str,
    claim: Claim,
    last_term: list[Claim],
    means: dict[tuple[str, str | None, str], float],
) -> Finding:
    before, after = (
        {estimate.subject: means[when, school, estimate.subject] for estimate in claim.estimates}
        for when in (claim.estimates[0].progress.since, term)
    )
    fields = {"kind": "school", "school": school, "term": term, "before": before, "after": after}
    return Finding.model_validate(fields | claim_fields(claim, last_term))
