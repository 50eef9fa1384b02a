"""Makes the copy of a result that every page, workbook and mail is drawn from.

What is not in the copy cannot leak, whatever a table or chart does with it. docs/privacy.md says
what this protects, and what it does not.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any, TypeVar

from classlens.configs.scale import Scale
from classlens.reports.results import (
    Analysis,
    ClassResult,
    Figures,
    Halves,
    Results,
    SinceLastTerm,
    Subject,
)
from classlens.reports.saved.base import Note
from classlens.reports.saved.methods import Merge, MethodResult
from classlens.reports.saved.progress import Finding, Progress, SchoolProgress, Sensitivity
from classlens.reports.saved.questions import Gap, Marking, Questions
from classlens.reports.scope import for_overview

#: The weakest band's count stops this many short of the whole class. One would not do: a count
#: that is held back only for "all, or all but one" says just that.
WITHHELD_STUDENTS = 2

#: The decimals of each subject's figures. Minus one rounds to tens.
Digits = Mapping[str, int]
#: The school and name of each class that the result has figures for.
ClassNames = Collection[tuple[str, str]]
Estimated = TypeVar("Estimated", Marking, Gap)


class RecipientsCopy(Results):
    """A result that is rounded, and has no word of files."""

    #: In a district: by term and school, each subject's average over the school's classes. It is
    #: worked out here, since averages of rounded averages would be a little off.
    school_averages: dict[tuple[str, str], dict[str, float]] = {}


def recipients_copy(results: Results) -> RecipientsCopy:
    """Cut a result to its recipient's part first, with `scope.for_part`."""
    if isinstance(results, RecipientsCopy):
        return results
    if results.district:
        results = for_overview(results)
    digits = {
        subject.name: mark_digits(subject.scale)
        for analysis in results.analyses
        for subject in analysis.by_subject
    }
    shown = {(one.school, one.name) for analysis in results.analyses for one in analysis.classes}
    changed: dict[str, Any] = {
        "findings": tuple(_finding(finding, digits) for finding in results.findings),
        "analyses": tuple(_analysis(analysis, shown) for analysis in results.analyses),
        "school_progress": tuple(_school_progress(one, digits) for one in results.school_progress),
        "school_averages": _school_averages(results, digits) if results.district else {},
        "files": (),
        "notes": _notes(results),
        "held": tuple(file.model_copy(update={"file": ""}) for file in results.held),
        "provenance": results.provenance.model_copy(update={"inputs": {}}),
    }
    return RecipientsCopy.model_construct(**dict(results) | changed)


def mark_digits(scale: Scale) -> int:
    """The decimals that cut a scale into at most 200 steps: 6.4 out of 10, and 64 out of 100.

    An average of n marks then gives their sum only to within n half-steps.
    """
    return math.floor(math.log10(200 / (scale.high - scale.low)))


def withheld(figures: Figures) -> int:
    """How many students are in no band's count. If any, each count is a lower limit."""
    return figures.marks - sum(figures.bands)


def has_lone_student(bands: Sequence[int], marks: int) -> bool:
    """If all but one are in the same band, the spread is mostly that student's mark."""
    return max(bands) == marks - 1


def _notes(results: Results) -> tuple[Note, ...]:
    """Each once, though several files may give the same."""
    notes = [*results.notes]
    for file in results.files:
        notes += [note.model_copy(update={"school": file.school}) for note in file.notes]
    return tuple({(note.school, str(note)): note for note in notes if note.for_recipients}.values())


def _school_averages(results: Results, digits: Digits) -> dict[tuple[str, str], dict[str, float]]:
    totals: dict[tuple[str, str], dict[str, list[Figures]]] = {}
    for analysis in results.analyses:
        by_subject = totals.setdefault((analysis.term, analysis.school or ""), {})
        for subject in analysis.by_subject:
            by_subject.setdefault(subject.name, []).append(subject.figures)
    return {
        place: {subject: _round(_pooled(parts), digits[subject]) for subject, parts in own.items()}
        for place, own in totals.items()
    }


def _pooled(parts: Sequence[Figures]) -> float:
    return fmean([part.mean for part in parts], weights=[part.marks for part in parts])


def _round(mark: float, digits: int) -> float:
    # Means are saved with four decimals or six, and both must come out the same. No -0.0 either.
    return round(round(mark, 4), digits) + 0.0


def _marks(by_subject: Mapping[str, float], digits: Digits) -> dict[str, float]:
    return {subject: _round(mark, digits[subject]) for subject, mark in by_subject.items()}


def _interval(
    middle: float, interval: tuple[float, float], digits: int, coarseness: int = 1
) -> tuple[float, float]:
    """Laid round the rounded middle: ends rounded on their own would narrow the middle down."""
    margin = coarseness * _round((interval[1] - interval[0]) / 2 / coarseness, digits)
    return round(middle - margin, digits) + 0.0, round(middle + margin, digits) + 0.0


def _finding(finding: Finding, digits: Digits) -> Finding:
    return finding.model_copy(
        update={
            "before": _marks(finding.before, digits),
            "after": _marks(finding.after, digits),
            "size": round(finding.size, 1),
        }
    )


def _estimated(found: Estimated, digits: int) -> Estimated:
    estimate = _round(found.estimate, digits)
    interval = _interval(estimate, found.interval, digits)
    return found.model_copy(update={"estimate": estimate, "interval": interval})


def _progress(progress: Progress, digits: int) -> Progress:
    estimate = _round(progress.estimate, digits)
    return Progress(
        estimate=estimate,
        interval=_interval(estimate, progress.interval, digits),
        since=progress.since,
        linked_by=progress.linked_by,
        unusualness=round(progress.unusualness, 1),
    )


def _school_progress(own: SchoolProgress, digits: Digits) -> SchoolProgress:
    places, longer = digits[own.subject], own.progress_since_baseline
    return own.model_copy(
        update={
            "progress": _progress(own.progress, places),
            "progress_since_baseline": longer and _progress(longer, places),
        }
    )


def _questions(questions: Questions, digits: Digits) -> Questions:
    marking = {
        subject: tuple(_marking(one, digits[subject]) for one in classes)
        for subject, classes in questions.marking.items()
    }
    gaps = {
        subject: tuple(_estimated(gap, digits[subject]) for gap in gaps)
        for subject, gaps in questions.gaps.items()
    }
    return questions.model_copy(update={"marking": marking, "gaps": gaps})


def _marking(marking: Marking, digits: int) -> Marking:
    exam_mean = _round(marking.exam_mean, digits)
    return _estimated(marking, digits).model_copy(update={"exam_mean": exam_mean})


def _analysis(analysis: Analysis, shown: ClassNames) -> Analysis:
    digits = {subject.name: mark_digits(subject.scale) for subject in analysis.by_subject}
    classes = [_class(result, analysis.by_subject, digits, shown) for result in analysis.classes]
    groups = []
    for group in analysis.groups:
        members = [result for result in classes if result.group == group.letter]
        figures = {
            subject: _total(total, subject, members, digits)
            for subject, total in group.figures.items()
        }
        groups.append(
            group.model_copy(update={"figures": figures, "halves": _halves(group.halves, digits)})
        )
    return analysis.model_copy(
        update={
            "classes": tuple(classes),
            "groups": tuple(groups),
            "by_subject": tuple(
                one.model_copy(update={"figures": _total(one.figures, one.name, classes, digits)})
                for one in analysis.by_subject
            ),
            "tree": _tree(analysis.tree),
            "methods": {name: _method(method) for name, method in analysis.methods.items()},
            "since": analysis.since and _since(analysis.since, digits, shown),
            "questions": _questions(analysis.questions, digits),
            "sensitivity": Sensitivity(
                gap=_marks(analysis.sensitivity.gap, digits),
                change=_marks(analysis.sensitivity.change, digits),
            ),
        }
    )


def _class(
    result: ClassResult, subjects: Sequence[Subject], digits: Digits, shown: ClassNames
) -> ClassResult:
    history = result.history
    if history:
        # A student may come from another year group, or from a "class" that is a misplaced name.
        sources = tuple(one for one in history.sources if (result.school, one.name) in shown)
        change = history.change
        change = change and change.model_copy(update={"gains": _marks(change.gains, digits)})
        history = history.model_copy(update={"sources": sources, "change": change})
    return result.model_copy(
        update={
            "means": _marks(result.means, digits),
            "progress": _progress_by_subject(result.progress, digits),
            "progress_since_baseline": _progress_by_subject(result.progress_since_baseline, digits),
            "history": history,
            "figures": {
                subject.name: _figures(
                    figures, _class_bands(figures, subject), digits[subject.name]
                )
                for subject in subjects
                if (figures := result.figures.get(subject.name))
            },
            "halves": _halves(result.halves, digits),
        }
    )


def _progress_by_subject(progress: Mapping[str, Progress], digits: Digits) -> dict[str, Progress]:
    return {subject: _progress(made, digits[subject]) for subject, made in progress.items()}


def _class_bands(figures: Figures, subject: Subject) -> tuple[int, ...]:
    """If nearly all are in the weakest band, or miss the pass mark, the strongest go uncounted."""
    edges = subject.band_edges
    failing_bands = edges.index(subject.pass_mark) + 1 if subject.pass_mark in edges else 1
    most = max(figures.marks - WITHHELD_STUDENTS, 0)
    if not edges or sum(figures.bands[:failing_bands]) < most:
        return figures.bands
    counted = [min(total, most) for total in accumulate(figures.bands, initial=0)]
    return tuple(after - before for before, after in pairwise(counted))


def _total(total: Figures, subject: str, classes: Sequence[ClassResult], digits: Digits) -> Figures:
    """It counts only what its classes show, so that subtracting the others gives nothing away."""
    counts = [result.figures[subject].bands for result in classes if subject in result.figures]
    bands = tuple(sum(own[band] for own in counts) for band in range(len(total.bands)))
    return _figures(total, bands, digits[subject])


def _figures(figures: Figures, bands: tuple[int, ...], digits: int) -> Figures:
    coarseness = 5 if has_lone_student(bands, figures.marks) else 1
    mean = _round(figures.mean, digits)
    return Figures(
        marks=figures.marks,
        mean=mean,
        interval=_interval(mean, figures.interval, digits, coarseness),
        sd=round(coarseness * _round(figures.sd / coarseness, digits), digits),
        bands=bands,
        curve=figures.curve,
    )


def _halves(halves: Halves | None, digits: Digits) -> Halves | None:
    if halves is None:
        return None
    weak, strong = _marks(halves.weak_means, digits), _marks(halves.strong_means, digits)
    return halves.model_copy(update={"weak_means": weak, "strong_means": strong})


def _since(since: SinceLastTerm, digits: Digits, shown: ClassNames) -> SinceLastTerm:
    shifts = {}
    for subject, shift in since.shifts.items():
        before, after = _round(shift.before, digits[subject]), _round(shift.after, digits[subject])
        interval = _interval(after - before, shift.interval, digits[subject])
        shifts[subject] = shift.model_copy(
            update={"before": before, "after": after, "interval": interval}
        )
    ended = tuple(name for name in since.ended_classes if name in shown)
    return since.model_copy(update={"shifts": shifts, "ended_classes": ended})


def _method(method: MethodResult) -> MethodResult:
    evidence = method.evidence
    if evidence:
        scores = tuple((groups, _significant(score, 3)) for groups, score in evidence.scores)
        evidence = evidence.model_copy(update={"scores": scores})
    return method.model_copy(
        update={
            "evidence": evidence,
            "tree": _tree(method.tree),
            "memberships": tuple(tuple(round(one, 2) for one in row) for row in method.memberships),
            "indices": {name: _significant(index, 3) for name, index in method.indices.items()},
            "subject_f": {name: _significant(f, 3) for name, f in method.subject_f.items()},
        }
    )


def _tree(tree: Sequence[Merge]) -> tuple[Merge, ...]:
    """A height can be the distance between two classes' averages, so it keeps fewer digits."""
    return tuple(
        merge.model_copy(
            update={
                "height": _significant(merge.height, 2),
                "chance": merge.chance and _significant(merge.chance, 2),
            }
        )
        for merge in tree
    )


def _significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
