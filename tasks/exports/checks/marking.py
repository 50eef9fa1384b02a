"""Checks every mark against its scale, and settles the scales."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from classlens.configs.faults import Fault
from classlens.configs.scale import ObservedScale, Scale
from classlens.tasks.exports.cells import Cells, pairs
from classlens.tasks.exports.checks.combine import keep, note_by_file
from classlens.tasks.exports.findings import MOST_LISTED, listed
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.scores import Flaw, has_tendency, is_pass_fail, read_score

#: Each subject's scale; None where it is to be observed.
Scales = dict[str, Scale | None]
_OR_DROP = "or set `on_bad_marks: drop`"


def without_pass_fail(frame: pd.DataFrame, job: Job) -> pd.DataFrame:
    topics = pairs(frame, "file", "subject")
    texts = defaultdict(list)
    for topic, text in topics.pair(Cells.from_series(frame["text"])).values:
        texts[topic].append(text)
    is_verdict = topics.test(lambda topic: is_pass_fail(texts[topic], topic[1], job))
    note_by_file(frame[is_verdict], "subject", "pass_fail", job)
    return keep(frame, ~is_verdict)


def stated_scales(frame: pd.DataFrame, in_exports: dict[str, Scale], job: Job) -> Scales:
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
        job.findings.refuse(None, Fault("scale", f"none is given for {listed(lacking)}", fix))
    return scales


def with_scores(frame: pd.DataFrame, scales: Scales, job: Job) -> pd.DataFrame:
    """Adds `score`, `letter`, and `is_bad` for a cell that is neither a mark nor a missing one."""
    if "exam_text" in frame:
        exams = frame.assign(text=frame["exam_text"], place=frame["exam_place"])
        frame = frame.assign(exam=_scored(exams, scales, job)["score"])
    return _scored(frame, scales, job)


def _scored(frame: pd.DataFrame, scales: Scales, job: Job) -> pd.DataFrame:
    entries = pairs(frame, "subject", "text")
    scores = {entry: read_score(entry[1], scales[entry[0]], job) for entry in entries.values}
    frame = frame.assign(
        score=entries.numbers(lambda entry: scores[entry].value),
        letter=entries.map(lambda entry: scores[entry].letter).categorical(),
        is_bad=entries.test(lambda entry: scores[entry].flaw),
    )
    if any(has_tendency(text, scale) for name, text in scores if (scale := scales[name])):
        job.findings.note(None, "tendencies")
    if frame["is_bad"].any():
        flaws = entries.map(lambda entry: scores[entry].flaw)
        _report_bad(frame, flaws.take(frame["is_bad"].to_numpy()), scales, job)
    return frame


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


def _report_bad(frame: pd.DataFrame, flaws: Cells[Flaw | None], scales: Scales, job: Job) -> None:
    bad = frame[frame["is_bad"]].assign(flaw=np.array(flaws.values, dtype=object)[flaws.codes])
    is_formula = bad["flaw"] == Flaw.UNCALCULATED
    for cell in bad[is_formula].drop_duplicates(["where", "place"]).itertuples():
        problem = f"{cell.subject} has no values, only formulas that were never calculated"
        fix = "Open the file in Excel or LibreOffice, save it, and try again."
        job.findings.refuse(
            str(cell.file), Fault(f"{cell.where}, column {cell.place}", problem, fix)
        )
    sound = frame.groupby(["file", "subject"], observed=True)["score"].count()
    for file, cells in (
        bad[~is_formula].sort_values(["table", "row"]).groupby("file", observed=True)
    ):
        counts = cells.groupby(["file", "subject"], observed=True).size()
        # Where most of a subject's marks are bad, the scale is wrong, and dropping would hide it.
        is_wrong_scale = (counts > sound[counts.index]).any()
        if job.settings.on_bad_marks == "drop" and not is_wrong_scale:
            _note_dropped(str(file), cells, job)
        else:
            _refuse_cells(str(file), cells, scales, job)


def _refuse_cells(file: str, cells: pd.DataFrame, scales: Scales, job: Job) -> None:
    for cell in cells.head(MOST_LISTED).itertuples():
        job.findings.refuse(file, _fault(cell, scales[str(cell.subject)]))
    if len(rest := cells.iloc[MOST_LISTED:]):
        problem = f"{len(rest):,} more marks are faulty, in column {listed(rest['place'].unique())}"
        fix = "Check `scale`. If a column holds no marks, write `columns: {ignore: HEADER}`."
        job.findings.refuse(file, Fault(file, problem, fix))


def _fault(cell: Any, scale: Scale | None) -> Fault:
    if cell.flaw == Flaw.OFF_SCALE and scale:
        problem = f"is outside the scale {scale.worst:g} to {scale.best:g}"
        fix = f"Correct it, check `scale`, {_OR_DROP}."
    elif cell.flaw == Flaw.AMBIGUOUS:
        problem, fix = "could be decimals or thousands", "Save the marks without thousands marks."
    elif scale and scale.letters:
        problem = f"is none of the letters {listed(scale.letters)}"
        fix = f"Correct it, add it to `letters` or `vocabulary: {{missing: ...}}`, {_OR_DROP}."
    else:
        problem = "is not a number"
        fix = (
            "Correct it, use `scale: letters`, list it in `vocabulary: {missing: ...}` "
            f"if it means no mark, {_OR_DROP}."
        )
    where = f"{cell.where}, row {cell.row}, column {cell.place}"
    return Fault(where, f"the {cell.subject} mark {problem}", fix, found=cell.text[:40])


def _note_dropped(file: str, cells: pd.DataFrame, job: Job) -> None:
    for school, own in cells.groupby("school", observed=True):
        names = (
            f"{cell.sheet}{'!' * bool(cell.sheet)}{str(cell.place).split()[0]}{cell.row}"
            for cell in own.itertuples()
        )
        job.findings.warn(
            file, "dropped_cells", str(school), file=file, count=len(own), cells=listed(names)
        )
        job.findings.warn(None, "dropped_marks", str(school), count=len(own))
