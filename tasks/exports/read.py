"""Reads plain wide and long CSV files."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from classlens.configs.reading import ReadingSettings
from classlens.configs.scale import Scale
from classlens.reports.notes import FileCounts
from classlens.tasks.export_files import find_exports
from classlens.tasks.exports.result import Reading, Term

LABELS = ["term", "school", "class", "year", "student_id", "subject"]


def read_exports(
    settings: ReadingSettings, skip: Path | None = None, attributes: Sequence[str] = ()
) -> Reading:
    parts, files = [], []
    for name, path in find_exports(settings, skip).items():
        table = pd.read_csv(path, dtype=str).rename(columns=str.lower)
        table = table.rename(columns={"student": "student_id", "student id": "student_id"})
        table = table.drop(columns="name", errors="ignore").dropna(subset="class")
        table = table.assign(term=table.get("term", path.stem))
        table = table.assign(school=table.get("school", settings.school or ""))
        if "subject" not in table:
            keys = [key for key in table if key in (*LABELS, "gender", *attributes)]
            table = table.melt(keys, var_name="subject", value_name="score")
        table["score"] = pd.to_numeric(table["score"], errors="coerce")
        parts.append(table)
        for school, rows in table.groupby("school"):
            files.append(
                FileCounts(
                    file=name,
                    school=str(school),
                    terms=tuple(rows["term"].unique()),
                    subjects=tuple(rows["subject"].unique()),
                    classes=rows["class"].nunique(),
                    students=rows["student_id"].nunique(),
                    marks=int(rows["score"].count()),
                    missing=int(rows["score"].isna().sum()),
                )
            )
    marks = pd.concat(parts, ignore_index=True)
    marks["year"] = marks["class"].str.extract(r"^(1[0-3]|[1-9])\D")[0].fillna("")
    marks["student"] = marks.groupby(["school", "student_id"]).ngroup()
    marks["followed"] = True
    marks = marks.astype(dict.fromkeys(LABELS, "category"))
    marks["term"] = marks["term"].cat.as_ordered()
    stated = settings.scale if isinstance(settings.scale, Scale) else None
    scales = {
        (str(term), str(subject)): stated or Scale(worst=0, best=scores.max())
        for (term, subject), scores in marks.groupby(["term", "subject"], observed=True)["score"]
    }
    terms = tuple(Term(name, None) for name in marks["term"].cat.categories)
    return Reading(marks, terms, scales, tuple(files), (), (), ())
