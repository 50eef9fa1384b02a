"""Checks every mark against its scale, and settles the scales."""

import math
from collections import defaultdict

import pandas as pd

from classlens.configs.faults import Fault
from classlens.configs.scale import PERCENT, ObservedScale, Scale
from classlens.tasks.exports.cells import CodedCells, Mask, pairs
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.scores import has_tendency, is_pass_fail, maximum_in, read_score
from classlens.tasks.exports.validate.bad_marks import report_bad_marks
from classlens.tasks.exports.validate.combine import keep, note_by_file

#: Each subject's scale; None where it is to be observed.
Scales = dict[str, Scale | None]


def without_pass_fail(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    topics = pairs(frame, "file", "subject")
    texts = defaultdict(list)
    for topic, text in topics.pair(CodedCells.from_series(frame["text"])).values:
        texts[topic].append(text)
    is_verdict = topics.test(lambda topic: is_pass_fail(texts[topic], topic[1], job))
    note_by_file(frame[is_verdict], "subject", "pass_fail", job)
    return keep(frame, ~is_verdict)


def stated_scales(frame: pd.DataFrame, in_exports: dict[str, Scale], job: ReadingJob) -> Scales:
    own = {job.subject_key(subject): scale for subject, scale in in_exports.items()}
    scales, lacking = {}, []
    for subject in frame["subject"].unique():
        is_stated = job.stated_scale(subject) is not None
        scales[subject] = job.scale_of(subject) if is_stated else own.get(job.subject_key(subject))
        if not is_stated and scales[subject] is None:
            lacking.append(subject)
    if lacking:
        fix = "State it, as in `scale: {worst: 0, best: 10}`."
        if job.settings.scale:
            fix = "Add each under `scale`, or add `default` there for all other subjects."
        job.problems.refuse(None, Fault("scale", f"none is given for {listed(lacking)}", fix))
    return scales


def with_scores(
    frame: pd.DataFrame, scales: Scales, extra_credit: Mask, job: ReadingJob
) -> pd.DataFrame:
    """Adds `score`, `letter`, and `is_bad` for a cell that is neither a mark nor a missing one.

    `extra_credit` says of each table whether its marks may pass 100%.
    """
    is_allowed = extra_credit[frame["table"].to_numpy()]
    if "exam_text" in frame:
        exams = frame.assign(text=frame["exam_text"], place=frame["exam_place"])
        frame = frame.assign(exam=_scored(exams, scales, is_allowed, job)["score"])
    return _scored(frame, scales, is_allowed, job)


def _scored(
    frame: pd.DataFrame, scales: Scales, extra_credit: Mask, job: ReadingJob
) -> pd.DataFrame:
    entries = pairs(frame, "subject", "text")
    scales = scales | dict.fromkeys(_of_several_maxima(entries.values, scales), PERCENT)
    scores = entries.map(lambda entry: read_score(entry[1], scales[entry[0]], job))
    if extra_credit.any():
        generous = entries.map(lambda entry: read_score(entry[1], scales[entry[0]], job, True))
        scores = generous.where(extra_credit, scores)
    frame = frame.assign(
        score=scores.numbers(lambda score: score.value),
        letter=scores.map(lambda score: score.letter).categorical(),
        is_bad=scores.test(lambda score: score.flaw),
    )
    if any(has_tendency(text, scale) for name, text in entries.values if (scale := scales[name])):
        job.problems.note(None, "tendencies")
    if (is_bad := frame["is_bad"].to_numpy()).any():
        flaws = [score.flaw for score in scores.take(is_bad).as_list()]
        report_bad_marks(frame[is_bad].assign(flaw=pd.array(flaws, object)), frame, scales, job)
    return frame


def _of_several_maxima(entries: list[tuple[str, str]], scales: Scales) -> list[str]:
    """The subjects without a scale whose marks can only be joined as percentages."""
    maxima = defaultdict(set)
    for subject, text in entries:
        if scales[subject] is None and "/" in text:
            maxima[subject].add(maximum_in(text))
    return [subject for subject, own in maxima.items() if len(own - {None}) > 1]


def final_scales(frame: pd.DataFrame, stated: Scales) -> dict[tuple[str, str], Scale]:
    spans = frame.groupby(["term", "subject"], observed=True)["score"]
    return {
        (term, subject): stated[subject] or _with_quarters(observed_scale(low, high), mean, sd)
        for (term, subject), low, high, mean, sd in spans.agg(
            ["min", "max", "mean", "std"]
        ).itertuples()
    }


def _with_quarters(scale: Scale, mean: float, sd: float) -> ObservedScale:
    """They are a bell curve's, rounded, since a true quartile is one student's mark."""
    digits = -math.floor(math.log10(sd / 2)) if sd > 0 else 0
    near = {round(mean + z * sd, digits) for z in (-0.67, 0, 0.67)}
    quarters = tuple(sorted(mark for mark in near if scale.low < mark <= scale.high))
    return ObservedScale(worst=scale.worst, best=scale.best, quarters=quarters)


def observed_scale(low: float, high: float) -> Scale:
    """Round ends, coarse enough that neither gives away the lowest or the highest mark."""
    span = max(high - low, abs(high) / 10) or 1
    power = 10.0 ** math.floor(math.log10(span / 4))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= span / 4)
    if low == round(low) and high == round(high):
        step = max(step, 5)
    worst = math.floor(low / step) * step
    best = max(math.ceil(high / step) * step, worst + step)
    return Scale(worst=min(round(worst, 9), low), best=max(round(best, 9), high))
