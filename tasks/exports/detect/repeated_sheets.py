"""A sheet that only repeats other sheets, such as `Everyone` beside each class's, is no term."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

from classlens.tasks.exports.detect.arithmetic import FEWEST_ROWS
from classlens.tasks.exports.detect.paths import read_name
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Layout


def without_repeated_sheets(layouts: list[Layout], job: ReadingJob) -> list[Layout]:
    sheets = {layout.roles.source.sheet: Counter[Hashable]() for layout in layouts}
    spare = [name for name in reversed(sheets) if not read_name(name, job).term.part_text]
    if len(sheets) > 1 and spare:
        by_id = all("student_id" in layout.roles.labels for layout in layouts)
        for layout in layouts:
            sheets[layout.roles.source.sheet].update(_entries(layout, by_id, job))
    has_classes = {
        layout.roles.source.sheet for layout in layouts if "class" in layout.roles.labels
    }
    # Of a whole and its parts, the whole is kept only if it says who is in which class.
    for name in sorted(spare, key=lambda name: sheets[name].total()):
        own = sheets[name]
        others = {other: marks for other, marks in sheets.items() if other != name}
        is_part = any(
            own <= marks and (other in has_classes or len(own) == len(marks))
            for other, marks in others.items()
        )
        if own.total() >= FEWEST_ROWS // 2 and (is_part or _is_whole(own, list(others.values()))):
            del sheets[name]
            job.problems.note(layouts[0].roles.file, "repeated_sheet", sheet=name)
    kept = [layout for layout in layouts if layout.roles.source.sheet in sheets]
    if len(sheets) != 1 or not kept[0].roles.source.is_one_of_several:
        return kept
    source = replace(kept[0].roles.source, is_one_of_several=False)
    return [replace(layout, roles=replace(layout.roles, source=source)) for layout in kept]


def _is_whole(own: Counter[Hashable], others: list[Counter[Hashable]]) -> bool:
    parts = [marks for marks in others if marks <= own]
    return sum(map(Counter.total, parts)) >= own.total() and own <= sum(parts, Counter())


def _entries(layout: Layout, by_id: bool, job: ReadingJob) -> list[Hashable]:
    """Each mark, with whose it is and in what subject."""
    roles, sheet = layout.roles, layout.roles.source.sheet
    who = roles.label("student_id") if by_id else roles.full_names
    entries: list[Hashable] = []
    for measure in layout.measures:
        named = (
            measure.subject or layout.placing.subject or (sheet if job.is_subject(sheet) else "")
        )
        subjects = roles.label("subject", named).map(job.subject_key)
        marks = measure.columns[-1].cells
        entries += who.pair(subjects).pair(marks).take(marks.is_filled()).as_list()
    return entries
