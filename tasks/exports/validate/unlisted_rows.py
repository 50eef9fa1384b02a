"""Settles the rows without an id that only look like students', by comparing all classes."""

import numpy as np
import pandas as pd

from classlens.tasks.exports.cells import CodedCells, Indices, Mask, first_rows, number_groups
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.scores import number_in
from classlens.tasks.exports.validate.combine import keep, note_by_file

#: How many rows above or below a list of bare names are looked at.
_EDGE_ROWS = 4
#: Where more of a list's names than this are in other lists, the lists share students.
_MOST_LABELS = 0.4


def without_shared_labels(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Leaves out a label that opens or closes every class's list, and asks about other odd rows."""
    odd_rows = job.problems.odd_rows
    if not odd_rows and "" not in frame["student_id"].cat.categories:
        return frame
    is_odd = np.zeros(len(frame), dtype=np.bool_)
    if odd_rows:
        is_odd = pd.MultiIndex.from_frame(frame[["where", "row"]]).isin(odd_rows)
    is_label, may_be_label = _shared_labels(frame, is_odd)
    rows = number_groups(frame["table"], frame["row"])
    is_out = (np.bincount(rows, is_label) > 0)[rows]
    for where, own in frame[(is_odd | may_be_label) & ~is_out].groupby("where", observed=True):
        file, sheet = own["file"].iloc[0], own["sheet"].iloc[0]
        question = (
            f"In {where}, is row {listed(own['row'].unique())} a student's? It has no id, and is "
            "read as one. If it is not, add its label to `vocabulary: {not_students: ...}`."
        )
        place = f"{file} [{sheet}]" if sheet else file
        job.problems.ask(file, f"students without an id in {place}", question)
    note_by_file(frame[is_out], "row", "summary_rows", job)
    return keep(frame, ~is_out)


def _shared_labels(frame: pd.DataFrame, is_odd: Mask) -> tuple[Mask, Mask]:
    """The entries under a certain label, and under a likely one.

    A student has one class for a subject, so a name that closes every class's list is a label.
    """
    ids, names, texts = (
        CodedCells.from_series(frame[key]) for key in ("student_id", "name", "text")
    )
    # The label may stand where the id would.
    names = ids.where(is_odd & ~names.is_filled(), names)
    is_named, has_id = names.is_filled(), ids.is_filled() & ~is_odd
    topic = number_groups(frame["term"], frame["school"], frame["subject"])
    person = number_groups(topic, names.codes)
    lists = number_groups(topic, frame["table"], frame["class"])
    sizes = np.bincount(lists)[lists]

    def share_of_list(rows: Mask) -> np.ndarray:
        return np.asarray(np.bincount(lists, rows)[lists] / sizes)

    def count_classes(groups: Indices, rows: Mask) -> np.ndarray:
        seats = number_groups(groups, frame["class"])
        return np.bincount(groups[first_rows(seats)], np.bincount(seats, rows) > 0)[groups]

    above = pd.Series(lists).groupby(lists).cumcount().to_numpy()
    in_id_list = share_of_list(has_id) > 0.5
    is_at_edge = (above < _EDGE_ROWS) | (sizes - above <= _EDGE_ROWS)
    are_few = share_of_list(count_classes(person, is_named) > 1) <= _MOST_LABELS
    is_suspect = is_named & ~has_id & (in_id_list | is_at_edge) & are_few
    count = np.where(is_suspect, count_classes(person, is_suspect), 0)
    classes = count_classes(topic, np.ones_like(is_odd))
    rows = number_groups(frame["table"], frame["row"])
    is_round = (np.bincount(rows, texts.numbers(number_in) % 5 > 0) == 0)[rows]
    is_label = in_id_list & (count >= np.clip(classes, 2, 3))
    # Among bare names, Zoe may close three lists. Round numbers on top may be maxima.
    is_label |= names.fits(".* .*") & (count >= np.maximum(classes, 3))
    is_label &= ~(is_round & (above == 0))
    return is_label, (count > 1) & (2 * count > classes)
