"""Says what is wrong with faulty marks, with advice that loses no real ones."""

import re
from typing import Any

import pandas as pd

from classlens.configs.faults import Fault
from classlens.configs.scale import GRADE_POINTS, Scale
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import MOST_LISTED, listed
from classlens.tasks.exports.scores import Flaw

#: More faults of one kind than this are no typing mistakes.
_MOST_TYPOS = 3
_OR_DROP = "or set `on_bad_marks: drop` to leave it out"
_IF_MISSING = "If it means that there is no mark, list it in `vocabulary: {missing: ...}`."
#: What statistics programs write for a missing mark.
_CODE = re.compile(r"-1|-9+|9{3,}")


def report_bad_marks(
    bad: pd.DataFrame, frame: pd.DataFrame, scales: dict[str, Scale | None], job: ReadingJob
) -> None:
    """`bad` has the faulty rows of the frame, each with its `flaw`."""
    is_formula = bad["flaw"] == Flaw.UNCALCULATED
    for cell in bad[is_formula].drop_duplicates(["where", "place"]).itertuples():
        problem = f"{cell.subject} has no values, only formulas that were never calculated"
        fix = "Open the file in Excel or LibreOffice, save it, and try again."
        where = f"{cell.where}, column {cell.place}"
        job.problems.refuse(str(cell.file), Fault(where, problem, fix))
    sound = frame.groupby(["file", "subject"], observed=True)["score"].count()
    in_order = bad[~is_formula].sort_values(["table", "row"])
    for file, cells in in_order.groupby("file", observed=True):
        counts = cells.groupby(["file", "subject"], observed=True).size()
        # Where most of a subject's marks are bad, the scale is wrong, and dropping would hide it.
        is_wrong_scale = (counts > sound[counts.index]).any()
        is_wrong_scale |= any(_is_gcse_u(cell, scales) for cell in cells.itertuples())
        if job.settings.on_bad_marks == "drop" and not is_wrong_scale:
            _note_dropped(str(file), cells, job)
        else:
            for fault in _faults(cells, scales):
                job.problems.refuse(str(file), fault)


def _faults(cells: pd.DataFrame, scales: dict[str, Scale | None]) -> list[Fault]:
    """One for each cell, or one for all of a kind where they are many."""
    kinds: dict[tuple[object, ...], list[Any]] = {}
    for cell in cells.itertuples():
        scale, text = scales[str(cell.subject)], str(cell.text).upper()
        if _is_gcse_u(cell, scales):
            kind: tuple[object, ...] = ("gcse",)
        elif cell.flaw == Flaw.OFF_SCALE and _CODE.fullmatch(text):
            kind = ("code", text)
        elif cell.flaw != Flaw.UNREADABLE:
            kind = (cell.flaw, cell.subject)
        elif text in GRADE_POINTS and not (scale and scale.letters):
            kind = ("letters", cell.subject)
        else:
            kind = (cell.flaw, text)
        kinds.setdefault(kind, []).append(cell)
    faults = []
    for (name, *_), own in kinds.items():
        is_typo = len(own) <= _MOST_TYPOS and name != "gcse"
        for cell in own if is_typo else own[:1]:
            problem, fix = _wording(name, str(cell.subject), scales[str(cell.subject)], is_typo)
            more = "" if is_typo or len(own) == 1 else f", and {len(own) - 1:,} more are like it"
            where = f"{cell.where}, row {cell.row}, column {cell.place}"
            faults.append(
                Fault(where, f"the {cell.subject} mark {problem}{more}", fix, cell.text[:40])
            )
    if rest := faults[MOST_LISTED:]:
        problem, fix = f"{len(rest):,} more faults are not listed", "Correct these first."
        faults[MOST_LISTED:] = [Fault(cells["file"].iloc[0], problem, fix)]
    return faults


def _is_gcse_u(cell: Any, scales: dict[str, Scale | None]) -> bool:
    scale = scales[cell.subject]
    return scale is not None and scale.best == 9 and cell.text.upper() == "U"


def _wording(kind: object, subject: str, scale: Scale | None, is_typo: bool) -> tuple[str, str]:
    own_scale = f"`scale: {{{subject}: ..., default: ...}}` gives one subject its own."
    if kind == "gcse":
        return "is the GCSE grade U", "Write `scale: gcse`, which counts it as 0."
    if kind == "letters":
        fix = f"For letter grades, write `scale: letters`. {own_scale}"
        return "is a letter, not a number", f"Correct it. {fix}" if is_typo else fix
    if kind == "code" and not is_typo:
        return "is outside the scale", f"{_IF_MISSING} Otherwise correct it, or check `scale`."
    if kind == Flaw.AMBIGUOUS:
        return "could be decimals or thousands", "Save the marks without thousands marks."
    if kind == Flaw.OVER_MAXIMUM:
        return "is above the maximum that the file states", "Correct the mark or the maximum."
    if kind == Flaw.OTHER_MAXIMUM:
        return "is out of a maximum that is not the scale's", f"Check `scale`. {own_scale}"
    if kind in (Flaw.OFF_SCALE, "code") and scale:
        fix = (
            f"Correct `scale`. {own_scale} If only some papers are out of another maximum, put it "
            f"in their header, as in `{subject} /50`."
        )
        problem = f"is outside the scale {scale.worst:g} to {scale.best:g}"
        return problem, f"Correct it, check `scale`, {_OR_DROP}." if is_typo else fix
    if scale and scale.letters:
        fix = f"If it is a grade, add it to `letters` with `scale: letters`. {_IF_MISSING}"
        return f"is none of the grades {listed(scale.letters)}", fix
    fix = f"Correct it, {_OR_DROP}." if is_typo else "If it is a grade, see `letters` in the docs."
    return "is not a number", f"{fix} {_IF_MISSING}"


def _note_dropped(file: str, cells: pd.DataFrame, job: ReadingJob) -> None:
    for school, own in cells.groupby("school", observed=True):
        names = listed(
            f"{cell.sheet}{'!' * bool(cell.sheet)}{str(cell.place).split()[0]}{cell.row}"
            for cell in own.itertuples()
        )
        job.problems.warn(
            file, "dropped_cells", str(school), file=file, count=len(own), cells=names
        )
        job.problems.warn(None, "dropped_marks", str(school), count=len(own))
