"""The results as tidy Parquet tables, for a school's own analysis, as exact as results.json."""

import io
from collections.abc import Callable, Iterator
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from classlens.reports.methods.groups import (
    centre,
    degrees_of_freedom,
    grouped_methods,
    members_by_label,
    membership_labels,
    merge_schedule,
    pair_widths,
)
from classlens.reports.results import FORMAT, Analysis, ClassResult, Results

Row = tuple[object, ...]

#: What every table says of a row's cohort. The tables of classes give the class's own school.
_PLACE = "term cohort school"
_MORE_PLACE = "year course term_order"
#: A column has the same type in every table and run, even when it is empty. The rest are text.
_TYPES = {
    **dict.fromkeys(["term_order", "students", "marks", "label", "classes", "rank"], pa.int64()),
    **dict.fromkeys(["stage", "first_size", "second_size", "df_between", "df_within"], pa.int64()),
    **dict.fromkeys(["confidence", "mean", "sd", "centre", "f", "membership"], pa.float64()),
    **dict.fromkeys(["height", "chance", "first_share", "second_share", "width"], pa.float64()),
    **dict.fromkeys(["value", "estimate", "low", "high", "unusualness", "size"], pa.float64()),
    **dict.fromkeys(["moved", "held_two_terms"], pa.bool_()),
}
#: Rows converted at once. A large cohort has millions of widths.
_BATCH = 50_000


def result_tables(results: Results) -> Iterator[tuple[str, bytes]]:
    order = {term: number for number, term in enumerate(results.terms, start=1)}
    for name, (columns, rows_of) in _TABLES.items():
        rows = (
            (one.term, one.cohort, *row, one.year, one.course, order[one.term])
            for one in results.analyses
            for row in rows_of(one)
        )
        yield f"tables/{name}.parquet", _written(f"{_PLACE} {columns} {_MORE_PLACE}", rows)
    columns = f"{_PLACE} class key rank kind subject direction since size held_two_terms"
    yield "tables/findings.parquet", _written(f"{columns} {_MORE_PLACE}", _findings(results, order))


def parquet(frame: pd.DataFrame) -> bytes:
    return _bytes(pa.Table.from_pandas(frame, preserve_index=False))


def _written(columns: str, rows: Iterator[Row]) -> bytes:
    schema = pa.schema([(name, _TYPES.get(name, pa.string())) for name in columns.split()])
    batches = []
    while some := list(islice(rows, _BATCH)):
        batches.append(pa.record_batch(list(zip(*some, strict=True)), schema=schema))
    return _bytes(pa.Table.from_batches(batches, schema))


def _bytes(table: pa.Table) -> bytes:
    metadata = (table.schema.metadata or {}) | {b"classlens_format": str(FORMAT).encode()}
    content = io.BytesIO()
    pq.write_table(table.replace_schema_metadata(metadata), content)
    return content.getvalue()


def _classes(analysis: Analysis) -> Iterator[Row]:
    for one in analysis.classes:
        grouping = one.group, one.confidence, one.moved
        yield one.school, one.name, analysis.verdict, one.students, *grouping, one.key


def _subjects(analysis: Analysis) -> Iterator[Row]:
    for one in analysis.classes:
        for subject, figures in one.figures.items():
            marks = figures.marks, one.means[subject], figures.sd
            yield one.school, one.name, subject, *marks, one.key


def _progress(analysis: Analysis) -> Iterator[Row]:
    for one in analysis.classes:
        by_start = {"previous": one.progress, "baseline": one.progress_since_baseline}
        for against, by_subject in by_start.items():
            for subject, made in by_subject.items():
                figures = made.estimate, *made.interval, made.unusualness
                yield *_class(one), subject, against, made.since, made.linked_by, *figures


def _labels(analysis: Analysis) -> Iterator[Row]:
    methods = grouped_methods(analysis)
    for at, one in enumerate(analysis.classes):
        for name, method in methods.items():
            label = method.labels[at]
            yield one.school, one.name, name, label, method.headline_groups.get(label), one.key


def _centres(analysis: Analysis) -> Iterator[Row]:
    for name, method in grouped_methods(analysis).items():
        for label, classes in members_by_label(analysis, method).items():
            for subject in analysis.subjects:
                yield analysis.school, name, label, len(classes), subject, centre(classes, subject)


def _subject_f(analysis: Analysis) -> Iterator[Row]:
    for name, method in analysis.methods.items():
        for subject, f in method.subject_f.items():
            yield analysis.school, name, subject, f, *degrees_of_freedom(analysis, method, subject)


def _merges(analysis: Analysis) -> Iterator[Row]:
    for name, method in analysis.methods.items():
        for stage, (merge, first, second, *sizes) in enumerate(merge_schedule(analysis, method), 1):
            sides = first.name, first.key, second.name, second.key, *sizes
            shares = merge.memberships or (None, None)
            yield analysis.school, name, stage, *sides, merge.height, merge.chance, *shares


def _memberships(analysis: Analysis) -> Iterator[Row]:
    for name, method in analysis.methods.items():
        labels = membership_labels(method)
        for one, shares in zip(analysis.classes, method.memberships, strict=False):
            yield from ((*_class(one), name, label, shares[label]) for label in labels)


def _indices(analysis: Analysis) -> Iterator[Row]:
    for name, method in grouped_methods(analysis).items():
        indices = method.indices | {
            "agreement": method.agreement,
            "agreement_with_previous": method.agreement_with_previous,
        }
        yield from ((analysis.school, name, *index) for index in indices.items())


def _widths(analysis: Analysis) -> Iterator[Row]:
    for one, other, width, chance in pair_widths(analysis):
        yield *_class(one), *_class(other), width, chance


def _findings(results: Results, order: dict[str, int]) -> Iterator[Row]:
    analyses = {(one.term, one.cohort): one for one in results.analyses}
    for rank, found in enumerate(results.findings, start=1):
        analysis = analyses.get((found.term, found.cohort or ""))
        keys = {(one.school, one.name): one.key for one in analysis.classes} if analysis else {}
        key = keys.get((found.school or "", found.class_name or ""))
        who = found.term, found.cohort, found.school, found.class_name, key
        what = rank, found.kind, found.subject, found.direction, found.since, found.size
        course = analysis.course if analysis else None
        yield *who, *what, found.held_two_terms, found.year, course, order[found.term]


def _class(one: ClassResult) -> Row:
    return one.school, one.name, one.key


#: Each table's own columns, and its rows in one analysis. A row starts with its school.
_TABLES: dict[str, tuple[str, Callable[[Analysis], Iterator[Row]]]] = {
    "classes": ("class verdict students group confidence moved key", _classes),
    "subjects": ("class subject marks mean sd key", _subjects),
    "progress": (
        "class key subject against since linked_by estimate low high unusualness",
        _progress,
    ),
    "methods": ("class method label headline_group key", _labels),
    "centres": ("method label classes subject centre", _centres),
    "subject_f": ("method subject f df_between df_within", _subject_f),
    "merges": (
        "method stage first first_key second second_key first_size second_size height chance "
        "first_share second_share",
        _merges,
    ),
    "memberships": ("class key method label membership", _memberships),
    "indices": ("method index value", _indices),
    "widths": ("class key other_school other_class other_key width chance", _widths),
}
