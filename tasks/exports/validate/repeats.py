"""Finds marks that stand twice: a repeated row, a copied file, a copied class."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from classlens.configs.faults import Fault
from classlens.tasks.exports.cells import (
    Indices,
    cells_of,
    first_rows,
    joint_codes,
    number_groups,
    places_in,
)
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.validate.combine import leave_out

#: Fewer marks than this may agree by chance.
_FEWEST_COPIED = 16
_MOST_SLIPS = 10


def without_repeats(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """One row per student, class and subject. Two different marks for one are refused."""
    seat = number_groups(frame["term"], frame["student"], frame["subject"])
    is_twice = np.bincount(seat)[seat] > 1
    if is_twice.mean() > 0.5:
        # Where nothing names the subjects, a student has a mark in each of several sections.
        is_named = cells_of(frame, "subject").test(job.is_subject)
        seat = number_groups(seat, np.where(is_named, 0, cells_of(frame, "class").codes))
        is_twice = np.bincount(seat)[seat] > 1
    if is_twice.any():
        twice = frame[is_twice].assign(seat=seat[is_twice])
        # A mark is kept over a blank.
        twice = twice.iloc[np.argsort(twice["score"].isna().to_numpy(), kind="stable")]
        _refuse_conflicts(twice, job)
        is_repeat = frame.index.isin(twice.index[twice.duplicated(["seat", "class"])])
        frame = leave_out(frame, is_repeat, "repeated_rows", "row", job)
        _warn_of_two_classes(twice, job)
    _refuse_second_lists(frame, job)
    return frame


def refuse_copied_terms(frame: pd.DataFrame, job: ReadingJob) -> None:
    """The same marks under two terms would be reported as no change at all."""
    if len(frame["term"].cat.categories) == 1:
        return
    entries = joint_codes(frame["class"], frame["student_id"], frame["subject"])
    for copies in _copies(frame, ["school", "term", "file"], entries):
        first, *others = copies.itertuples()
        for copy in (other for other in others if other.term != first.term):
            file, original = str(copy.file), f"those for {first.term} in {first.file}"
            problem = f"its marks for {copy.term} are a copy of {original}"
            job.problems.refuse(file, Fault(file, problem, f"Export {copy.term} again."))


def warn_of_copied_classes(frame: pd.DataFrame, job: ReadingJob) -> None:
    lists = number_groups(frame["term"], frame["school"], frame["class"], frame["subject"])
    entries = joint_codes(frame["subject"], places_in(lists))
    for copies in _copies(frame, ["school", "term", "class"], entries):
        for (school, term), same in copies.groupby(["school", "term"], observed=True)["class"]:
            if len(same) > 1:
                job.problems.warn(
                    None, "copied_classes", str(school), term=str(term), classes=listed(same)
                )


def _copies(frame: pd.DataFrame, keys: list[str], entries: Indices) -> list[pd.DataFrame]:
    """Sets of groups in one school that have the same mark in each entry, given by their keys."""
    group = number_groups(*(frame[key] for key in keys))
    hashes = pd.util.hash_array(
        pd.util.hash_array(frame["score"].to_numpy()) ^ entries.astype(np.uint64)
    )
    first = first_rows(group)
    fingerprints = np.zeros(len(first), dtype=np.uint64)
    np.add.at(fingerprints, group, hashes)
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
        for fault in _conflicts(str(file), rows, first.loc[rows["seat"]]):
            job.problems.refuse(str(file), fault)


def _conflicts(file: str, rows: pd.DataFrame, others: pd.DataFrame) -> Iterator[Fault]:
    """Each row differs from its other. A few are slips; many are a second list."""
    elsewhere = others[others["file"] != file]
    if len(elsewhere) > _MOST_SLIPS:
        yield _second_list(file, elsewhere)
        return
    for row, other in zip(rows.itertuples(), others.itertuples(), strict=True):
        if len(rows) > _MOST_SLIPS:
            yield Fault(
                f"{other.where}, row {other.row} and {row.where}, row {row.row}",
                f"many students have several different marks for one subject in {row.term}",
                "If a column tells these apart, name it, as in `columns: {term: HEADER}` or "
                "`columns: {subject: HEADER}`. If they are pieces of work, export the term's "
                "totals.",
            )
            return
        sheet = "" if other.where == row.where else f"{row.where}, "
        yield Fault(
            f"{other.where}, row {other.row} and {sheet}row {row.row}, column {row.place}",
            f"one student has two different {row.subject} marks in {row.term}",
            "Delete the row that is wrong, or correct the id if these are two students.",
            found=f"{other.text} and {row.text}",
        )


def _second_list(file: str, others: pd.DataFrame) -> Fault:
    other = others.iloc[0]
    return Fault(
        file,
        f"it and {other['file']} give different marks for the same classes in {other['term']}",
        "Remove the one that is out of date. If they are different school years or schools, "
        "put that in their names or folders, as in `2025-2026 HK1.xlsx`.",
    )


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
            others = parts[parts["topic"] == seconds["topic"].iloc[0]]
            job.problems.refuse(str(file), _second_list(str(file), others))


def _warn_of_two_classes(twice: pd.DataFrame, job: ReadingJob) -> None:
    seats = twice.drop_duplicates(["seat", "class"])
    seats = seats[seats.duplicated("seat", keep=False)]
    for (school, term), rows in seats.groupby(["school", "term"], observed=True):
        count, classes = rows["student"].nunique(), listed(rows["class"].unique())
        job.problems.warn(
            None, "two_classes", str(school), term=str(term), count=count, classes=classes
        )
