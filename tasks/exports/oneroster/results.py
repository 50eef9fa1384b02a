"""Joins the results of a OneRoster 1.1 or 1.2 export to their classes, terms and students."""

from collections import defaultdict

import numpy as np

from classlens.configs.scale import PERCENT, Scale
from classlens.tasks.exports.apply import Batch
from classlens.tasks.exports.cells import CodedCells
from classlens.tasks.exports.formats.sheet import column_letter
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import TableSource
from classlens.tasks.exports.oneroster.files import (
    EXPORT_AGAIN,
    NEEDED,
    Bundle,
    RosterTable,
    read_table,
)
from classlens.tasks.exports.oneroster.line_items import LineItem, term_grades
from classlens.tasks.exports.problems import NO_MARKS, Refusal, listed
from classlens.tasks.exports.scores import number_in, out_of
from classlens.tasks.spelling import squeeze


def read_bundle(bundle: Bundle, job: ReadingJob) -> Batch:
    if missing := [f"{name}.csv" for name in NEEDED if name not in bundle]:
        raise Refusal(f"this OneRoster export lacks {listed(missing)}", EXPORT_AGAIN)
    manifest = read_table(bundle, "manifest", job)
    modes = dict(zip(manifest["propertyName"].as_list(), manifest["value"].as_list(), strict=True))
    if any(squeeze(modes.get(f"file.{name}", "")) == "delta" for name in NEEDED):
        raise Refusal("it is a delta export, which holds only what has changed", EXPORT_AGAIN)
    document = bundle["results"]
    items, other_items = term_grades(bundle, document.name, job)
    results = read_table(bundle, "results", job)
    item_ids = results["lineItemSourcedId"]
    is_dangling = ~item_ids.test(lambda key: key in items or key in other_items)
    if is_dangling.any():
        at = f"row {listed(results.rows[is_dangling])}"
        raise Refusal("the line item is not in lineItems.csv", EXPORT_AGAIN, at=at)
    is_wanted = item_ids.test(items.__contains__)
    if not is_wanted.any():
        raise Refusal(*NO_MARKS)
    item_ids, students = item_ids.take(is_wanted), results["studentSourcedId"].take(is_wanted)
    absent = _without_results(bundle, items, set(item_ids.pair(students).values), job)
    item_ids = CodedCells.join([item_ids, CodedCells.of(key for key, _ in absent)])
    entries = item_ids.map(items.__getitem__)
    students = CodedCells.join([students, CodedCells.of(student for _, student in absent)])
    texts = _scores(results, job).take(is_wanted)
    texts = CodedCells.join([texts, CodedCells.repeat("", len(absent))])
    scales = _scales(entries.values)
    maxima = entries.map(lambda item: _other_maximum(item, scales, job))
    place = f"{column_letter(list(results.columns).index('score'))} (score)"
    fields = {
        "term": entries.map(lambda item: item.term),
        "school": entries.map(lambda item: item.school),
        "class": entries.map(lambda item: item.class_name),
        "year": entries.map(lambda item: item.year),
        "subject": entries.map(lambda item: item.subject),
        "student_id": _school_ids(students, bundle, job),
        "text": texts.pair(maxima).map(lambda pair: out_of(*pair)),
        "place": CodedCells.repeat(place, len(entries)),
    }
    return Batch(
        TableSource(document.name, document.path),
        np.concatenate([results.rows[is_wanted], np.zeros(len(absent), dtype=np.intp)]),
        fields | _attributes(students, bundle, job),
        scales=scales,
        term_starts={item.term: item.starts for item in entries.values if item.starts},
    )


def _scores(results: RosterTable, job: ReadingJob) -> CodedCells[str]:
    """A score is required, so work that is excused or not yet marked carries a 0."""
    is_excused = results["scoreStatus"].test(job.words.cells["excused"].__contains__)
    for flag in ("incomplete", "missing", "inProgress"):
        is_excused |= results[flag].test(lambda text: text.lower() == "true")
    scale = job.scale_of("")
    first, second = ("textScore", "score") if scale and scale.letters else ("score", "textScore")
    scores = results[first].or_else(results[second])
    is_final = results["scoreStatus"].test(lambda text: squeeze(text) in ("", "fullygraded"))
    is_excused |= ~is_final & (scores.numbers(number_in) == 0)
    return CodedCells.repeat("", len(scores)).where(is_excused, scores)


def _without_results(
    bundle: Bundle, items: dict[str, LineItem], marked: set[tuple[str, str]], job: ReadingJob
) -> list[tuple[str, str]]:
    """Line item and student, for those who were enrolled in the term but have no result."""
    by_class = defaultdict(list)
    for key in dict.fromkeys(sorted(key for key, _ in marked)):
        by_class[items[key].class_id].append(key)
    enrolments = read_table(bundle, "enrollments", job).records(
        "classSourcedId", "userSourcedId", "role", "beginDate", "endDate"
    )
    return [
        (key, entry["userSourcedId"])
        for entry in enrolments.values()
        if entry["role"].lower() == "student"
        for key in by_class[entry["classSourcedId"]]
        if (key, entry["userSourcedId"]) not in marked
        and entry["beginDate"] <= items[key].ends <= (entry["endDate"] or items[key].ends)
    ]


def _school_ids(students: CodedCells[str], bundle: Bundle, job: ReadingJob) -> CodedCells[str]:
    """The ids that the school knows its students by, if all have one of their own."""
    users = read_table(bundle, "users", job).records("identifier")
    known = students.map(lambda key: users.get(key, {}).get("identifier", ""))
    return known if all(known.values) and len(known.values) == len(students.values) else students


def _attributes(
    students: CodedCells[str], bundle: Bundle, job: ReadingJob
) -> dict[str, CodedCells[str]]:
    wanted = [name for name in job.attributes if name in job.words.attributes["gender"]]
    if not wanted or "demographics" not in bundle:
        return {}
    people = read_table(bundle, "demographics", job).records("sex")
    return dict.fromkeys(wanted, students.map(lambda key: people.get(key, {}).get("sex", "")))


def _scales(items: list[LineItem]) -> dict[str, Scale]:
    """A subject whose classes are marked on different scales is put on percentages."""
    ends: dict[str, set[tuple[float, float]]] = defaultdict(set)
    for item in items:
        if item.ends_of_scale:
            ends[item.subject].add(item.ends_of_scale)
    if any(len(own) > 1 and any(worst for worst, _ in own) for own in ends.values()):
        raise Refusal(
            "the classes of one course are marked on different scales",
            "Export their term grades on one scale, such as percentages.",
        )
    return {
        subject: Scale(worst=min(own)[0], best=min(own)[1]) if len(own) == 1 else PERCENT
        for subject, own in ends.items()
    }


def _other_maximum(item: LineItem, scales: dict[str, Scale], job: ReadingJob) -> str:
    scale = job.scale_of(item.subject) or scales.get(item.subject)
    if not (scale and item.ends_of_scale) or scale.letters or item.ends_of_scale[1] == scale.high:
        return ""
    return f"{item.ends_of_scale[1]:g}"
