"""Decides what a report leads with: one ranked list of claims about the newest term."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal

import numpy as np

from classlens.algorithms.progress.shift import shifts_are_news
from classlens.algorithms.progress.support import need_of_support
from classlens.algorithms.progress.weak_subjects import weak_subjects
from classlens.algorithms.questions.sets import look_formed_by_ability
from classlens.configs import Config
from classlens.configs.scale import ObservedScale
from classlens.reports.results import Analysis, ClassResult, Results, Subject
from classlens.reports.saved.progress import Finding, FindingKind, SchoolProgress
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.progress import baseline_term, district_progress, with_progress

#: The most important first: what changed comes before what a head may know already.
_KINDS = ("school", "progress", "marking", "apart", "support", "gap", "halves", "shift")
# Weak classes are seldom news, so a school's report names only the neediest.
_MOST_SUPPORT = 3


def with_findings(results: Results, cohorts: Sequence[Cohort], config: Config) -> Results:
    """Adds progress, and ranks the findings together with any that `results` has already.

    `cohorts` has one for each of its analyses. Only `school` findings draw on other schools.
    """
    baseline, fewest = baseline_term(config, results.terms), config.min_class_size
    places: dict[str | None, list[int]] = defaultdict(list)
    for at, cohort in enumerate(cohorts):
        places[cohort.place.school].append(at)
    analyses, findings = dict(enumerate(results.analyses)), list(results.findings)
    for own in places.values():
        own_cohorts = [cohorts[at] for at in own]
        done, changes = with_progress(own_cohorts, [analyses[at] for at in own], baseline, fewest)
        analyses.update(zip(own, done, strict=True))
        findings += [*changes, *_term_findings(own_cohorts, done, changes, config.sets)]
    school_progress: list[SchoolProgress] = []
    if len(places) > 1:
        school_progress, changes = district_progress(cohorts, baseline, fewest)
        findings += changes
    return results.model_copy(
        update={
            "analyses": tuple(analyses.values()),
            "findings": tuple(_ranked(findings, results.terms)),
            "school_progress": tuple(school_progress),
        }
    )


def _ranked(findings: Iterable[Finding], terms: Sequence[str]) -> list[Finding]:
    """By kind, then falls before rises, then size. A school that lacks the newest term is last."""

    def rank(finding: Finding) -> tuple[int, bool, int, bool, float]:
        # A change in every subject matters more than the same change in one.
        weight = finding.size * (1 if finding.subject else 2)
        newness, is_up = terms.index(finding.term), finding.direction == "up"
        # A school knows which is its strongest class.
        is_known = finding.kind == "apart" and is_up
        return -newness, is_known, _KINDS.index(finding.kind), is_up, -weight

    return sorted(findings, key=rank)


def _term_findings(
    cohorts: list[Cohort], analyses: list[Analysis], changes: list[Finding], sets: Collection[str]
) -> list[Finding]:
    """The `apart`, `halves`, `support` and `shift` findings of one school's last term."""
    newest = [
        pair for pair in zip(cohorts, analyses, strict=True) if pair[1].term == analyses[-1].term
    ]
    cells = sum(len(entry.means) for _, analysis in newest for entry in analysis.classes)
    findings = [*_support(newest, sets, cells), *_shifts([analysis for _, analysis in newest])]
    in_need = {(one.cohort, one.class_name, one.subject) for one in findings if one.class_name}
    # That a class which has just fallen is now far below is the same news.
    changed = {(one.cohort, one.school, one.class_name, one.direction) for one in changes}
    for cohort, analysis in newest:
        findings += _halves(analysis)
        weak = [
            one
            for one in _weak_subjects(analysis, cells)
            if (one.cohort, one.class_name, one.subject) not in in_need
        ]
        findings += [
            one
            for one in [*_apart(cohort, analysis, sets), *weak]
            if (one.cohort, one.school, one.class_name, one.direction) not in changed
        ]
    return findings


def _finding(
    kind: FindingKind, analysis: Analysis, entry: ClassResult | None, **fields: object
) -> Finding:
    """About a class, or without one about its whole cohort."""
    schools = {one.school for one in ([entry] if entry else analysis.classes)}
    place = {
        "kind": kind,
        "school": schools.pop() if len(schools) == 1 else None,
        "year": analysis.year,
        "class_name": entry and entry.name,
        "term": analysis.term,
        "cohort": analysis.cohort,
    }
    return Finding.model_validate(place | fields)


def _in_sds(marks: float, subject: Subject) -> float:
    """Positive is stronger."""
    return subject.scale.direction * marks / subject.figures.sd if subject.figures.sd else 0.0


def _direction(size: float) -> Literal["up", "down"]:
    return "up" if size > 0 else "down"


def _is_in_sets(subjects: Iterable[str], analysis: Analysis, sets: Collection[str]) -> bool:
    """Whether the classes are ability sets in any of `subjects`."""
    is_listed = (analysis.course or "").casefold() in {name.casefold() for name in sets}
    return is_listed or any(subject in analysis.questions.sets for subject in subjects)


def _look_like_sets(cohort: Cohort, without: Collection[int] = ()) -> bool:
    """For teaching groups that the config does not list as sets. Weak classes make no sets."""
    if not cohort.place.course:
        return False
    rows = ~np.isin(cohort.classes, list(without))
    return look_formed_by_ability(cohort.scores[rows, 0], cohort.classes[rows])


def _apart(cohort: Cohort, analysis: Analysis, sets: Collection[str]) -> Iterator[Finding]:
    """Classes that are chosen by ability are meant to stand apart."""
    if _is_in_sets((subject.name for subject in analysis.by_subject), analysis, sets):
        return
    for entry in analysis.classes:
        is_top_set = entry.apart == "above" and _look_like_sets(cohort)
        if entry.apart and not (entry.selective or is_top_set):
            leads = [
                _in_sds(entry.means[subject.name] - subject.figures.mean, subject)
                for subject in analysis.by_subject
                if subject.core and subject.name in entry.means
            ]
            yield _finding(
                "apart",
                analysis,
                entry,
                subject=analysis.course,
                direction="up" if entry.apart == "above" else "down",
                after=entry.means,
                size=round(abs(sum(leads) / len(leads)), 2),
            )


def _weak_subjects(analysis: Analysis, cells: int) -> Iterator[Finding]:
    """A class that is `apart` in one subject. Its marks in a typical one are given beside it."""
    subjects = analysis.by_subject
    leads, errors = np.full((2, len(analysis.classes), len(subjects)), np.nan)
    for row, entry in enumerate(analysis.classes):
        for column, subject in enumerate(subjects):
            if own := entry.figures.get(subject.name):
                leads[row, column] = _in_sds(own.mean - subject.figures.mean, subject)
                errors[row, column] = _in_sds(own.sd, subject) / own.marks**0.5
    is_core = np.array([subject.core for subject in subjects])
    for row, column, typical_column, lag in weak_subjects(leads, errors, is_core, cells):
        entry, names = analysis.classes[row], [subjects[column].name, subjects[typical_column].name]
        yield _finding(
            "apart",
            analysis,
            entry,
            subject=names[0],
            direction="down",
            after={name: entry.means[name] for name in names},
            size=round(lag, 2),
        )


def _halves(analysis: Analysis) -> Iterator[Finding]:
    subjects = {subject.name: subject for subject in analysis.by_subject}
    for entry in analysis.classes:
        if halves := entry.halves:
            gaps = {
                name: _in_sds(strong - halves.weak_means[name], subjects[name])
                for name, strong in halves.strong_means.items()
                if name in halves.weak_means
            }
            clearest = max(gaps, key=gaps.__getitem__, default=None)
            size = round(max(gaps.values(), default=0), 2)
            yield _finding(
                "halves", analysis, entry, subject=clearest, after=entry.means, size=size
            )


def _shifts(analyses: list[Analysis]) -> Iterator[Finding]:
    """Without a stated scale, nothing says that two terms' marks are in the same unit."""
    shifts = [
        (analysis, analysis.since, subject.name, _in_sds(shift.after - shift.before, subject))
        for analysis in analyses
        for subject in analysis.by_subject
        if not isinstance(subject.scale, ObservedScale)
        if analysis.since and (shift := analysis.since.shifts.get(subject.name))
    ]
    news = shifts_are_news(np.array([size for *_, size in shifts]))
    for (analysis, since, name, size), is_news in zip(shifts, news, strict=True):
        if is_news and since.shifts[name].real:
            yield _finding(
                "shift",
                analysis,
                None,
                subject=name,
                direction=_direction(size),
                since=since.term,
                before={name: since.shifts[name].before},
                after={name: since.shifts[name].after},
                size=round(abs(size), 2),
            )


def _support(
    newest: list[tuple[Cohort, Analysis]], sets: Collection[str], cells: int
) -> list[Finding]:
    """The neediest few classes or years, each in its worst subject. A bottom set is no news."""
    needs: list[tuple[float, Finding]] = []
    for cohort, analysis in newest:
        for subject, scores in zip(analysis.by_subject, cohort.scores.T, strict=True):
            if subject.pass_mark is None:
                continue
            margins = subject.scale.direction * (scores - subject.pass_mark)
            shares = need_of_support(margins, cohort.classes, cells)
            needy = [at for at in shares if at is not None]
            is_set = _is_in_sets([subject.name], analysis, sets)
            for at, share in shares.items():
                entry = None if at is None else analysis.classes[at]
                if entry and (is_set or _look_like_sets(cohort, without=needy)):
                    continue
                mean = entry.means[subject.name] if entry else subject.figures.mean
                facts = {
                    "subject": subject.name,
                    "after": {subject.name: mean},
                    "size": round(max(_in_sds(subject.pass_mark - mean, subject), 0), 2),
                }
                needs.append((share, _finding("support", analysis, entry, **facts)))
    worst: dict[tuple[str | None, ...], Finding] = {}
    for _, finding in sorted(needs, key=lambda need: -need[0]):
        worst.setdefault((finding.cohort, finding.school, finding.class_name), finding)
    return list(worst.values())[:_MOST_SUPPORT]
