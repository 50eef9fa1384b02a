"""Finds marks that stand twice: a repeated row, a copied file, a copied class."""

from typing import Any

import numpy as np
import pandas as pd

from classlens.configs.faults import Fault
from classlens.tasks.exports.cells import (
    CodedCells,
    GroupKey,
    Indices,
    codes_of,
    first_rows,
    number_groups,
)
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import MOST_LISTED, listed
from classlens.tasks.exports.validate.combine import keep, note_by_file

#: Fewer marks than this may agree by chance.
_FEWEST_COPIED = 16
#: A large odd number, to spread a change in any bit over a whole fingerprint.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def without_repeats(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """One row per student, class and subject. Two different marks for one are refused."""
    seat = number_groups(frame["term"], frame["student"], frame["subject"])
    is_twice = np.bincount(seat)[seat] > 1
    if is_twice.mean() > 0.5:
        seat = _by_section(frame, seat, job)
        is_twice = np.bincount(seat)[seat] > 1
    if is_twice.any():
        twice = frame[is_twice].assign(seat=seat[is_twice])
        # A mark is kept over a blank.
        twice = twice.iloc[np.argsort(twice["score"].isna().to_numpy(), kind="stable")]
        _refuse_conflicts(twice, job)
        repeated = twice[twice.duplicated(["seat", "class"])]
        note_by_file(repeated, "row", "repeated_rows", job)
        _warn_of_two_classes(twice, job)
        frame = keep(frame, ~frame.index.isin(repeated.index))
    _refuse_second_lists(frame, job)
    return frame


def _by_section(frame: pd.DataFrame, seat: Indices, job: ReadingJob) -> Indices:
    """Where nothing names the subjects, a student has a mark in each of several sections."""
    is_named = CodedCells.from_series(frame["subject"]).test(job.is_subject)
    return number_groups(seat, np.where(is_named, 0, codes_of(frame["class"]).astype(np.intp)))


def refuse_copied_terms(frame: pd.DataFrame, job: ReadingJob) -> None:
    """The same marks under two terms would be reported as no change at all."""
    if len(frame["term"].cat.categories) == 1:
        return
    contents: list[GroupKey] = [frame["class"], frame["student_id"], frame["subject"]]
    for copies in _copies(frame, ["school", "term", "file"], contents):
        first, *others = copies.itertuples()
        for copy in (other for other in others if other.term != first.term):
            problem = (
                f"its marks for {copy.term} are a copy of those for {first.term} in {first.file}"
            )
            fault = Fault(str(copy.file), problem, f"Export {copy.term} again.")
            job.problems.refuse(str(copy.file), fault)


def warn_of_copied_classes(frame: pd.DataFrame, job: ReadingJob) -> None:
    lists = number_groups(frame["term"], frame["school"], frame["class"], frame["subject"])
    position = pd.Series(lists).groupby(lists).cumcount()
    for copies in _copies(frame, ["school", "term", "class"], [frame["subject"], position]):
        for term, same in copies.groupby("term", observed=True):
            if len(same) > 1:
                school = same["school"].iloc[0]
                job.problems.warn(
                    None, "copied_classes", school, term=str(term), classes=listed(same["class"])
                )


def _copies(frame: pd.DataFrame, keys: list[str], contents: list[GroupKey]) -> list[pd.DataFrame]:
    """Sets of groups in one school that agree in every mark. Each group is given by its keys."""
    group = number_groups(*(frame[key] for key in keys))
    entries = pd.util.hash_array(frame["score"].to_numpy())
    for content in contents:
        entries = (entries ^ (entries >> 29) ^ codes_of(content).astype(np.uint64)) * _MIXER
    first = first_rows(group)
    fingerprints = np.zeros(len(first), dtype=np.uint64)
    np.add.at(fingerprints, group, entries ^ (entries >> 29))
    groups = frame[keys].iloc[first].assign(fingerprint=fingerprints).reset_index(drop=True)
    same = ["school", "fingerprint"]
    groups = groups[groups.duplicated(same, keep=False)]
    if groups.empty:
        return []
    marks = frame["score"].groupby(group).agg(["count", "min", "max"]).loc[groups.index]
    is_telling = (marks["count"] >= _FEWEST_COPIED) & (marks["min"] < marks["max"])
    return [copies for _, copies in groups[is_telling].groupby(same, observed=True)]


def _refuse_conflicts(twice: pd.DataFrame, job: ReadingJob) -> None:
    marked = twice.dropna(subset="score")
    first = marked.drop_duplicates("seat").set_index("seat")
    differing = marked[marked["score"].to_numpy() != first["score"][marked["seat"]].to_numpy()]
    for file, rows in differing.groupby("file", observed=True):
        others = first.loc[rows["seat"]]
        is_other_file = (others["file"] != file).to_numpy()
        if is_other_file.sum() > MOST_LISTED // 5:
            _refuse_same_term(str(file), others[is_other_file].iloc[0], job)
            continue
        if len(rows) > MOST_LISTED // 5:
            _refuse_several_marks(str(file), rows.iloc[0], others.iloc[0], job)
            continue
        for row, other in zip(rows.itertuples(), others.itertuples(), strict=True):
            elsewhere = "" if other.where == row.where else f"{row.where}, "
            fault = Fault(
                f"{other.where}, row {other.row} and {elsewhere}row {row.row}, column {row.place}",
                f"one student has two different {row.subject} marks in {row.term}",
                "Delete the row that is wrong, or correct the id if these are two students.",
                found=f"{other.text} and {row.text}",
            )
            job.problems.refuse(str(file), fault)


def _refuse_several_marks(
    file: str, row: "pd.Series[Any]", other: "pd.Series[Any]", job: ReadingJob
) -> None:
    fault = Fault(
        f"{other['where']}, row {other['row']} and {row['where']}, row {row['row']}",
        f"many students have several different marks for one subject in {row['term']}",
        "If a column tells these apart, name it, as in `columns: {term: HEADER}` or "
        "`columns: {subject: HEADER}`. If they are pieces of work, export the term's totals.",
    )
    job.problems.refuse(file, fault)


def _refuse_second_lists(frame: pd.DataFrame, job: ReadingJob) -> None:
    """Two files that each list the same classes in full are two years' terms with one name."""
    if len(frame["file"].cat.categories) == 1:
        return
    topic = number_groups(frame["term"], frame["school"], frame["class"], frame["subject"])
    part = number_groups(topic, frame["file"])
    first = first_rows(part)
    parts = frame.iloc[first].assign(
        topic=topic[first], size=np.bincount(part, frame["score"].notna())
    )
    parts = parts[parts["size"] >= job.settings.min_class_size]
    is_second = parts.duplicated("topic")
    # One class may straddle two files that are halves of one list.
    for file, seconds in parts[is_second].groupby("file", observed=True):
        if 2 * len(seconds) > (parts["file"] == file).sum():
            _refuse_same_term(
                str(file), parts[parts["topic"] == seconds["topic"].iloc[0]].iloc[0], job
            )


def _refuse_same_term(file: str, other: "pd.Series[Any]", job: ReadingJob) -> None:
    fault = Fault(
        file,
        f"it and {other['file']} give different marks for the same classes in {other['term']}",
        "Remove the one that is out of date. If they are different school years or schools, "
        "put that in their names or folders, as in `2025-2026 HK1.xlsx`.",
    )
    job.problems.refuse(file, fault)


def _warn_of_two_classes(twice: pd.DataFrame, job: ReadingJob) -> None:
    seats = twice.drop_duplicates(["seat", "class"])
    seats = seats[seats.duplicated("seat", keep=False)]
    for (school, term), rows in seats.groupby(["school", "term"], observed=True):
        count, classes = rows["student"].nunique(), listed(rows["class"].unique())
        job.problems.warn(
            None, "two_classes", str(school), term=str(term), count=count, classes=classes
        )
