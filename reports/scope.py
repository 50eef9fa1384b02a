"""Cuts a result down to the part that a recipient may see: a school, year groups or subjects."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from classlens.reports.results import Analysis, ClassResult, Results
from classlens.reports.saved.progress import Finding, Progress, Sensitivity
from classlens.reports.saved.questions import Questions

#: Progress beyond this many units of ordinary wobble is unusual.
_UNUSUAL = 2

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Part:
    """Names are spelt as in the result. What is not given is not limited."""

    school: str | None = None
    years: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()


def for_part(results: Results, part: Part) -> Results:
    """Nothing of another school, year group or subject is left. Figures are still exact."""
    if part == Part():
        return results
    if part.school is not None:
        results = for_school(results, part.school)
    if part.years:
        results = _for_years(results, part.years)
    if part.subjects:
        results = _for_subjects(results, part.subjects)
    if part.years or part.subjects:
        # Notes and files do not say which year group or subject they speak of.
        results = results.model_copy(update={"notes": (), "files": ()})
    terms = {analysis.term for analysis in results.analyses}
    return results.model_copy(update={"terms": tuple(t for t in results.terms if t in terms)})


def for_school(results: Results, school: str) -> Results:
    """An analysis that pools schools is dropped whole."""
    analyses = tuple(analysis for analysis in results.analyses if _only_of(analysis, school))
    files = tuple(file for file in results.files if file.school == school)
    held = tuple(file for file in results.held if file.school == school)
    names = {file.file for file in files} | {file.file for file in held}
    inputs = {name: digest for name, digest in results.provenance.inputs.items() if name in names}
    cohorts = {None, *(analysis.cohort for analysis in analyses)}
    # A note that names no school may be about any of them.
    owners = {school, None} if results.schools == (school,) else {school}
    return results.model_copy(
        update={
            "findings": tuple(
                finding
                for finding in results.findings
                if finding.school in owners and finding.cohort in cohorts
            ),
            "analyses": analyses,
            "schools": (school,),
            "head_counts": tuple(count for count in results.head_counts if count.school == school),
            "school_progress": tuple(
                progress for progress in results.school_progress if progress.school == school
            ),
            "district": False,
            "files": files,
            "notes": tuple(note for note in results.notes if note.school in owners),
            "held": held,
            "provenance": results.provenance.model_copy(update={"inputs": inputs}),
        }
    )


def for_overview(results: Results) -> Results:
    """A district without the detail that only its schools' own reports show, to save time."""
    newest = {analysis.school: analysis.term for analysis in results.analyses}
    with_findings = {(one.term, one.school, one.cohort) for one in results.findings}
    analyses = []
    for analysis in results.analyses:
        dropped: dict[str, object] = {}
        if (analysis.term, analysis.school, analysis.cohort) not in with_findings:
            dropped["figures"] = {}
        groups = tuple(group.model_copy(update=dropped) for group in analysis.groups)
        if analysis.term != newest[analysis.school]:
            dropped |= {"progress": {}, "progress_since_baseline": {}}
        classes = tuple(result.model_copy(update=dropped) for result in analysis.classes)
        kept = {"classes": classes, "groups": groups, "methods": {}, "tree": ()}
        analyses.append(analysis.model_copy(update=kept))
    return results.model_copy(update={"analyses": tuple(analyses)})


def _only_of(analysis: Analysis, school: str) -> bool:
    if analysis.school is not None:
        return analysis.school == school
    schools = {result.school for result in analysis.classes}
    return schools | {small.school for small in analysis.left_out} == {school}


def _for_years(results: Results, years: tuple[str, ...]) -> Results:
    """Today's year groups with their own past: Year 11 keeps its terms as Year 10."""
    newest = {analysis.school: analysis.term for analysis in results.analyses}
    earlier: set[tuple[str | None, str, str]] = set()
    analyses: list[Analysis] = []
    for analysis in reversed(results.analyses):
        is_asked_for = analysis.term == newest[analysis.school] and analysis.year in years
        if is_asked_for or (analysis.school, analysis.term, analysis.cohort) in earlier:
            analyses.insert(0, analysis)
            if analysis.since:
                earlier.add((analysis.school, analysis.since.term, analysis.since.cohort))
    year_groups = {
        (analysis.term, result.school, analysis.year)
        for analysis in analyses
        for result in analysis.classes
    }
    return results.model_copy(
        update={
            "findings": tuple(finding for finding in results.findings if finding.year in years),
            "analyses": tuple(analyses),
            "head_counts": tuple(
                count
                for count in results.head_counts
                if (count.term, count.school, count.year) in year_groups
            ),
            "school_progress": (),
            "only_years": years,
        }
    )


def _for_subjects(results: Results, subjects: tuple[str, ...]) -> Results:
    return results.model_copy(
        update={
            "findings": tuple(_findings_in(results, subjects)),
            "analyses": tuple(
                _analysis_in(analysis, subjects)
                for analysis in results.analyses
                if any(subject.name in subjects for subject in analysis.by_subject)
            ),
            # These count students who do not take the subjects, too.
            "head_counts": (),
            "school_progress": tuple(
                progress for progress in results.school_progress if progress.subject in subjects
            ),
            "only_subjects": subjects,
        }
    )


def _findings_in(results: Results, subjects: Collection[str]) -> Iterator[Finding]:
    """A change in all subjects would tell of the others, so it is told for each that shows it."""
    grouped = {(one.term, one.cohort) for one in results.analyses if _keeps_grouping(one, subjects)}
    for finding in results.findings:
        if finding.kind in ("apart", "halves") and (finding.term, finding.cohort) not in grouped:
            continue
        about = [finding.subject] if finding.subject else list(finding.after)
        kept = [subject for subject in about if subject in subjects]
        if kept and (kept == about or finding.kind == "marking"):
            yield _finding_in(finding, subjects)
        elif finding.kind == "gap":
            for subject in kept:
                grew = abs(finding.after[subject]) > abs(finding.before[subject])
                if grew == (finding.direction == "up"):
                    place = {"subject": subject, "cohort": _cohort_with(subject, finding, results)}
                    yield _finding_in(finding, [subject]).model_copy(update=place)
        elif finding.subject is None and finding.kind in ("progress", "school"):
            sign = 1 if finding.direction == "up" else -1
            for subject, made in progress_behind(finding, results).items():
                if subject in kept and sign * made.unusualness > _UNUSUAL:
                    yield _finding_in(finding, [subject]).model_copy(update={"subject": subject})


def _cohort_with(subject: str, finding: Finding, results: Results) -> str:
    """A gap spans its year group's cohorts, and the one that it names may not be in the part."""
    return next(
        analysis.cohort
        for analysis in results.analyses
        if (analysis.term, analysis.year) == (finding.term, finding.year)
        and analysis.school in (None, finding.school)
        and any(one.name == subject for one in analysis.by_subject)
    )


def progress_behind(finding: Finding, results: Results) -> dict[str, Progress]:
    """By subject, the estimates for the finding's class or school since its earlier term."""
    estimates = [
        (own.subject, made)
        for own in results.school_progress
        if (finding.kind, finding.term, finding.school) == ("school", own.term, own.school)
        for made in (own.progress, own.progress_since_baseline)
    ]
    for analysis in results.analyses:
        if (analysis.term, analysis.cohort) == (finding.term, finding.cohort):
            for result in analysis.classes:
                if (result.school, result.name) == (finding.school, finding.class_name):
                    estimates += [*result.progress.items(), *result.progress_since_baseline.items()]
    return {subject: made for subject, made in estimates if made and made.since == finding.since}


def _finding_in(finding: Finding, subjects: Collection[str]) -> Finding:
    marks = {"before": _only(finding.before, subjects), "after": _only(finding.after, subjects)}
    return finding.model_copy(update=marks)


def _keeps_grouping(analysis: Analysis, subjects: Collection[str]) -> bool:
    return all(subject in subjects for subject in analysis.subjects)


def _analysis_in(analysis: Analysis, subjects: Collection[str]) -> Analysis:
    if not _keeps_grouping(analysis, subjects):
        analysis = _ungrouped(analysis, subjects)
    since = analysis.since
    return analysis.model_copy(
        update={
            "classes": tuple(_class_in(result, subjects) for result in analysis.classes),
            "left_out": tuple(
                small for small in analysis.left_out if set(small.lacks) <= set(subjects)
            ),
            "groups": tuple(
                group.model_copy(update={"figures": _only(group.figures, subjects)})
                for group in analysis.groups
            ),
            "by_subject": tuple(one for one in analysis.by_subject if one.name in subjects),
            "since": since and since.model_copy(update={"shifts": _only(since.shifts, subjects)}),
            "sensitivity": Sensitivity(
                gap=_only(analysis.sensitivity.gap, subjects),
                change=_only(analysis.sensitivity.change, subjects),
            ),
            "questions": _questions_in(analysis.questions, subjects),
        }
    )


def _questions_in(questions: Questions, subjects: Collection[str]) -> Questions:
    return Questions(
        marking=_only(questions.marking, subjects),
        gaps=_only(questions.gaps, subjects),
        sets=_only(questions.sets, subjects),
    )


def _ungrouped(analysis: Analysis, subjects: Collection[str]) -> Analysis:
    """The classes that take the subjects, without all that was judged on other subjects too.

    A class's group would tell how it does in those, and would be taken for its standing in these.
    """
    by_subject = [one for one in analysis.by_subject if one.name in subjects]
    since = analysis.since
    return analysis.model_copy(
        update={
            "subjects": tuple(subject.name for subject in by_subject),
            "by_subject": tuple(one.model_copy(update={"core": True}) for one in by_subject),
            "verdict": "ungrouped",
            "classes": tuple(
                _ungrouped_class(result)
                for result in analysis.classes
                if _only(result.means, subjects)
            ),
            "groups": (),
            "tests": None,
            "likeness": None,
            "tree": (),
            "methods": {},
            "since": since and since.model_copy(update={"agreement": None, "ended_groups": ()}),
        }
    )


def _ungrouped_class(result: ClassResult) -> ClassResult:
    history = result.history
    ungrouped = {"previous_group": None, "regrouped": False, "change": None}
    return result.model_copy(
        update={
            "group": "",
            "confidence": 1.0,
            "runner_up": None,
            "moved": None,
            "history": history and history.model_copy(update=ungrouped),
            "lacks": (),
            "apart": None,
            "halves": None,
            "position": (0, 0),
        }
    )


def _class_in(result: ClassResult, subjects: Collection[str]) -> ClassResult:
    history = result.history
    if history and history.change:
        change = history.change.model_copy(update={"gains": _only(history.change.gains, subjects)})
        is_ours = change.subject is None or change.subject in subjects
        history = history.model_copy(update={"change": change if is_ours else None})
    return result.model_copy(
        update={
            "means": _only(result.means, subjects),
            "progress": _only(result.progress, subjects),
            "progress_since_baseline": _only(result.progress_since_baseline, subjects),
            "figures": _only(result.figures, subjects),
            "history": history,
        }
    )


def _only(by_subject: Mapping[str, _Value], subjects: Collection[str]) -> dict[str, _Value]:
    return {subject: value for subject, value in by_subject.items() if subject in subjects}
