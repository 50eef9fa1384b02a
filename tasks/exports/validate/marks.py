"""Turns each cell's text into a score on its subject's scale, and settles the scales."""

import math
from collections import defaultdict

import numpy as np
import pandas as pd

from classlens.configs.faults import Fault
from classlens.configs.scale import PERCENT, ObservedScale, Scale
from classlens.tasks.exports.apply import Batch
from classlens.tasks.exports.cells import Mask, any_in, cells_of, first_rows, number_groups, pairs
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import NO_MARKS, listed
from classlens.tasks.exports.scores import has_tendency, is_pass_fail, maximum_in, read_score
from classlens.tasks.exports.validate.bad_marks import report_bad_marks
from classlens.tasks.exports.validate.combine import ask_by_file, keep, leave_out

#: Each subject's scale; None where it is to be observed.
Scales = dict[str, Scale | None]


def without_pass_fail(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    topics = pairs(frame, "file", "subject")
    texts = defaultdict(list)
    for topic, text in topics.pair(cells_of(frame, "text")).values:
        texts[topic].append(text)
    is_verdict = topics.test(lambda topic: is_pass_fail(texts[topic], topic[1], job))
    return leave_out(frame, is_verdict, "pass_fail", "subject", job)


def stated_scales(frame: pd.DataFrame, batches: list[Batch], job: ReadingJob) -> Scales:
    own = {
        job.subject_key(subject): scale
        for batch in batches
        for subject, scale in batch.scales.items()
    }
    scales = {subject: job.scale_of(subject) for subject in frame["subject"].unique()}
    unstated = [subject for subject in scales if job.stated_scale(subject) is None]
    scales |= {subject: own.get(job.subject_key(subject)) for subject in unstated}
    if lacking := [subject for subject in unstated if scales[subject] is None]:
        fix = "State it, as in `scale: {worst: 0, best: 10}`."
        if job.settings.scale:
            fix = "Add each under `scale`, or add `default` there for all other subjects."
        job.problems.refuse(None, Fault("scale", f"none is given for {listed(lacking)}", fix))
    return scales


def with_scores(
    frame: pd.DataFrame, scales: Scales, batches: list[Batch], job: ReadingJob
) -> pd.DataFrame:
    """Adds `score`, `letter`, and `is_bad` for a cell that is neither a mark nor a missing one."""
    is_allowed = np.array([batch.allows_extra_credit for batch in batches])[frame["table"]]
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


def without_empty_subjects(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Refuses a file with no marks, and says so where a term has none in one subject."""
    is_filled = (frame["score"].notna() | frame["is_bad"]).to_numpy()
    files = number_groups(frame["file"])
    for row in first_rows(files)[np.bincount(files, is_filled) == 0]:
        file = frame["file"].iloc[row]
        job.problems.refuse(file, Fault(file, *NO_MARKS))
    is_empty = ~any_in(number_groups(frame["term"], frame["subject"]), is_filled)
    for (file, school), rows in frame[is_empty].groupby(["file", "school"], observed=True):
        subjects = listed(rows["subject"].unique())
        job.problems.warn(
            str(file), "empty_subjects", str(school), file=str(file), subjects=subjects
        )
    for (term, school), rows in frame[is_empty].groupby(["term", "school"], observed=True):
        job.problems.unmarked[str(term), str(school)] = tuple(rows["subject"].unique())
    return keep(frame, ~is_empty)


def ask_of_unnamed_subjects(frame: pd.DataFrame, job: ReadingJob) -> None:
    """Where nothing names a table's subject it is called after its column, such as `Total`."""
    subjects = cells_of(frame, "subject")
    for name in subjects.values if len(subjects.values) > 1 else ():
        if not job.is_subject(name) and any(name in words for words in job.words.measures.values()):
            ask_by_file(frame, subjects.test(name.__eq__), "subject_unnamed", job, name=name)


def refuse_fractions(frame: pd.DataFrame, scales: Scales, job: ReadingJob) -> None:
    """A cell that a spreadsheet shows as 87% holds 0.87, which a scale of 0 to 100 would pass."""
    percentages = [subject for subject, scale in scales.items() if scale and scale.high == 100]
    if not percentages or not frame["score"].between(0, 1, inclusive="neither").any():
        return
    papers = frame.groupby(["file", "subject", "class"], observed=True)["score"]
    highest = papers.agg(["max", "median"]).reset_index()
    is_fraction = highest["max"].le(1) & highest["median"].gt(0) & highest["median"].lt(1)
    fractions = highest[is_fraction & highest["subject"].isin(percentages)]
    for (file, subject), classes in fractions.groupby(["file", "subject"], observed=True)["class"]:
        problem = f"no {subject} mark of class {listed(classes)} exceeds 1, on a scale up to 100"
        fix = "If 0.85 stands for 85%, format the cells as percentages. Else check `scale`."
        job.problems.refuse(str(file), Fault(str(file), problem, fix))


def note_letters(scales: Scales, job: ReadingJob) -> None:
    for scale in scales.values():
        if scale and scale.letters and not scale.is_gcse:
            table = listed(f"{letter} = {points:g}" for letter, points in scale.letters.items())
            job.problems.note(None, "letters", table=table)


def final_scales(frame: pd.DataFrame, stated: Scales) -> dict[tuple[str, str], Scale]:
    spans = frame.groupby(["term", "subject"], observed=True)["score"]
    figures = spans.agg(["min", "max", "mean", "std"])
    return {
        (term, subject): stated[subject] or _with_quarters(observed_scale(low, high), mean, sd)
        for (term, subject), low, high, mean, sd in figures.itertuples()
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
