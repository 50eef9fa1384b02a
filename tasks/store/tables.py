"""The results as Parquet tables, for a school's own analysis."""

import io
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from classlens.reports.results import Results
from classlens.tasks.store.runs import FORMAT


def result_tables(results: Results) -> Iterator[tuple[str, bytes]]:
    classes, subjects, methods = [], [], []
    for analysis in results.analyses:
        for at, entry in enumerate(analysis.classes):
            key = analysis.term, analysis.cohort, entry.school, entry.name
            classes.append(
                (*key, analysis.verdict, entry.students, entry.group, entry.confidence, entry.moved)
            )
            subjects += [
                (*key, subject, figures.marks, entry.means[subject], figures.sd)
                for subject, figures in entry.figures.items()
            ]
            methods += [
                (*key, label, method.labels[at])
                for label, method in analysis.methods.items()
                if method.labels
            ]
    for name, rows, columns in (
        ("classes", classes, ["verdict", "students", "group", "confidence", "moved"]),
        ("subjects", subjects, ["subject", "marks", "mean", "sd"]),
        ("methods", methods, ["method", "label"]),
    ):
        table = pd.DataFrame(rows, columns=["term", "cohort", "school", "class", *columns])
        yield f"tables/{name}.parquet", parquet(table)


def parquet(frame: pd.DataFrame) -> bytes:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    metadata = table.schema.metadata | {b"classlens_format": str(FORMAT).encode()}
    content = io.BytesIO()
    pq.write_table(table.replace_schema_metadata(metadata), content)
    return content.getvalue()
