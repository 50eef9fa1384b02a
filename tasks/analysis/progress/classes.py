"""Adds every class's progress to one school's analyses. No term depends on a later one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from statistics import median

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.progress.wobble import USUAL_FOR_CLASSES
from classlens.configs import Config, Fault, InputError
from classlens.reports.results import Analysis, ClassResult
from classlens.reports.saved.progress import Change, Finding
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.progress.papers import (
    Claim,
    Estimate,
    Paper,
    TermMarks,
    TermProgress,
    claim_fields,
    judge_term,
    papers_of,
    term_marks,
)
from classlens.tasks.analysis.progress.shifts import with_shifts

# Classes that keep this share of their students in place were not dealt afresh.
_KEPT_TOGETHER = 0.9


def baseline_term(config: Config, terms: Sequence[str]) -> str | None:
    """The config's `baseline`, as the exports spell it."""
    if config.baseline is None:
        return None
    for term in terms:
        if term.casefold() == config.baseline.casefold():
            return term
    problem = f'no term is called "{config.baseline}"'
    raise InputError([Fault("baseline", problem, f"Write one of: {', '.join(terms)}.")])


def with_progress(
    cohorts: Sequence[Cohort], analyses: Sequence[Analysis], baseline: str | None, fewest: int
) -> tuple[list[Analysis], list[Finding]]:
    """The analyses with their progress, and the `progress` findings of the last of their terms.

    Both lists are in time order and hold one school, or all the schools that are compared together.
    """
    analyses = with_shifts(cohorts, analyses, fewest)
    school = _School(analyses)
    earlier: list[TermMarks] = []
    claims: list[Claim] = []
    findings: list[Finding] = []
    done: list[Analysis] = []
    for term, pairs in groupby(zip(cohorts, analyses, strict=True), lambda pair: pair[1].term):
        in_term = list(pairs)
        parts = [school.part(cohort, analysis) for cohort, analysis in in_term if cohort.members]
        papers: list[Paper] = []
        for cohort, shares, numbers in parts:
            now = term_marks([(cohort, shares, numbers)])
            kept_together = partial(school.kept_together, numbers, until=term)
            papers += papers_of(now, earlier, baseline, fewest, kept_together)
        progress = judge_term(papers, USUAL_FOR_CLASSES)
        done += school.filled([analysis for _, analysis in in_term], progress)
        findings = [school.finding(term, claim, claims) for claim in progress.claims]
        claims = progress.claims
        if parts:
            earlier.append(term_marks(parts))
    return done, findings


class _School:
    """A school's classes, each with one number in all terms."""

    def __init__(self, analyses: Sequence[Analysis]) -> None:
        self.numbers: dict[str, int] = {}
        #: By term and number. A class is in several analyses if its year is compared by subject.
        self.classes: dict[tuple[str, int], list[tuple[Analysis, ClassResult]]] = defaultdict(list)
        for analysis in analyses:
            for entry in analysis.classes:
                number = self.numbers.setdefault(entry.key, len(self.numbers))
                self.classes[analysis.term, number].append((analysis, entry))
        self.terms = list(dict.fromkeys(analysis.term for analysis in analyses))

    def part(self, cohort: Cohort, analysis: Analysis) -> tuple[Cohort, Floats, Ints]:
        return cohort, cohort.shares, np.array([self.numbers[c.key] for c in analysis.classes])

    def kept_together(self, numbers: Ints, since: str, until: str) -> bool:
        """Whether the classes are older than the marks of `since`, and little changed."""
        for term in self.terms[self.terms.index(since) : self.terms.index(until) + 1]:
            entries = [entry for number in numbers for _, entry in self.classes[term, number][:1]]
            stayed = sum(
                entry.enrolled - (entry.history.joined or 0)
                for entry in entries
                if entry.history and entry.history.predecessor
            )
            if stayed <= _KEPT_TOGETHER * sum(entry.enrolled for entry in entries):
                return False
        return True

    def filled(self, analyses: list[Analysis], progress: TermProgress) -> Iterator[Analysis]:
        recent, slow = _by_unit(progress.since_previous), _by_unit(progress.since_baseline)
        clearest = {claim.unit: claim for claim in reversed(progress.recent_claims)}
        for analysis in analyses:
            classes, detectable = [], defaultdict(list)
            for entry in analysis.classes:
                number = self.numbers[entry.key]
                own_recent, own_slow = (
                    [estimate for estimate in estimates[number] if estimate.subject in entry.means]
                    for estimates in (recent, slow)
                )
                classes.append(_class_with(entry, own_recent, own_slow, clearest.get(number)))
                for estimate in own_recent:
                    detectable[estimate.subject].append(estimate.detectable)
            change = {name: round(median(sizes), 3) for name, sizes in detectable.items()}
            sensitivity = analysis.sensitivity.model_copy(update={"change": change})
            yield analysis.model_copy(
                update={"classes": tuple(classes), "sensitivity": sensitivity}
            )

    def finding(self, term: str, claim: Claim, last_term: list[Claim]) -> Finding:
        first, subjects = claim.estimates[0], [estimate.subject for estimate in claim.estimates]
        analysis, entry = next(
            pair for pair in self.classes[term, claim.unit] if first.subject in pair[1].means
        )
        others = {estimate.only_against for estimate in claim.estimates}
        other = others.pop() if len(others) == 1 else None
        fields = {
            "kind": "progress",
            "school": entry.school,
            "year": analysis.year,
            "class_name": entry.name,
            "term": term,
            "cohort": analysis.cohort,
            "before": self._means(first.progress.since, claim.unit, subjects),
            "after": self._means(term, claim.unit, subjects),
            "only_against": None if other is None else self.classes[term, other][0][1].name,
        }
        return Finding.model_validate(fields | claim_fields(claim, last_term))

    def _means(self, term: str, number: int, subjects: list[str]) -> dict[str, float]:
        """Only published averages: that of today's students then could give one mark away."""
        return {
            subject: entry.means[subject]
            for _, entry in self.classes[term, number]
            for subject in subjects
            if subject in entry.means
        }


def _by_unit(estimates: list[Estimate]) -> dict[int, list[Estimate]]:
    by_unit = defaultdict(list)
    for estimate in estimates:
        by_unit[estimate.unit].append(estimate)
    return by_unit


def _class_with(
    entry: ClassResult, recent: list[Estimate], slow: list[Estimate], claim: Claim | None
) -> ClassResult:
    update: dict[str, object] = {
        "progress": {estimate.subject: estimate.progress for estimate in recent},
        "progress_since_baseline": {estimate.subject: estimate.progress for estimate in slow},
    }
    if recent and entry.history and entry.moved is not None:
        gains = {estimate.subject: estimate.progress.estimate for estimate in recent}
        subject = claim.subject if claim else None
        change = Change(
            real=claim is not None,
            aspect="subject" if subject else "level",
            subject=subject,
            upward=(claim.lead if claim else sum(gains.values())) > 0,
            cause="same_students" if recent[0].progress.linked_by == "students" else "unknown",
            gains=gains,
        )
        update["history"] = entry.history.model_copy(update={"change": change})
        update["moved"] = entry.history.regrouped and change.real
    return entry.model_copy(update=update)
