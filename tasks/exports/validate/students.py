"""Settles who is a student, and gives each one number in every file and term."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from classlens.tasks.exports.cells import (
    Indices,
    Mask,
    any_in,
    cells_of,
    codes_of,
    first_rows,
    joint_codes,
    number_groups,
    places_in,
)
from classlens.tasks.exports.detect.arithmetic import FEWEST_ROWS
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.scores import number_in
from classlens.tasks.exports.validate.combine import leave_out, note_by_file

#: Where more of a term's marks than this share an id with another class, ids are roll numbers.
_ROLL_NUMBER_SHARE = 0.2
_NO_LETTER = r"[^\pL\pN]"
#: How many rows above or below a list of bare names are looked at.
_EDGE_ROWS = 4
#: Where more of a list's names than this are in other lists, the lists share students.
_MOST_LABELS = 0.4


def with_students(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Adds `student`, `followed` and `name_hash`."""
    spellings, hashes = _name_hashes(frame["name"])
    frame = frame.assign(name_hash=hashes[codes_of(frame["name"])])
    ids = frame["student_id"].cat
    has_id = np.asarray(ids.categories != "")[ids.codes]
    who = _id_numbers(frame)
    is_roll = _are_roll_numbers(frame, who, has_id) if has_id.any() else has_id
    followed = has_id & ~is_roll
    if followed.all():
        return frame.assign(student=number_groups(frame["school"], who), followed=followed)
    # Without a lasting id, a student is known only within one class and term.
    classroom = number_groups(frame["term"], frame["school"], frame["class"])
    by_name = _name_numbers(frame, pd.factorize(spellings)[0][codes_of(frame["name"])], classroom)
    by_id = joint_codes(frame["school"], is_roll * (classroom + 1), who)
    student = number_groups(np.where(has_id, by_name.max() + 1 + by_id, by_name))
    note_by_file(frame, is_roll, "roll_numbers", "term", job)
    note_by_file(frame, ~has_id, "no_ids", "term", job)
    return frame.assign(student=student, followed=followed)


def _name_hashes(names: "pd.Series[str]") -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """For each category of names, whatever its case and order of words: with accents and without.

    Both are 0 for no name.
    """
    texts = pa.array(names.cat.categories, pa.large_string())
    words = compute.ascii_split_whitespace(compute.replace_substring(texts, ",", " "))
    distinct = compute.list_flatten(words).dictionary_encode()
    lower = compute.utf8_lower(distinct.dictionary)
    plain = compute.utf8_normalize(compute.replace_substring(lower, "đ", "d"), "NFKD")

    def summed(spellings: pa.Array) -> NDArray[np.uint64]:
        hashes = pd.util.hash_array(spellings.to_numpy(zero_copy_only=False), categorize=False)
        hashes[np.asarray(compute.equal(spellings, ""))] = 0
        sums = np.zeros(len(texts), dtype=np.uint64)
        np.add.at(sums, np.asarray(compute.list_parent_indices(words)), hashes[distinct.indices])
        return sums

    return summed(lower), summed(compute.replace_substring_regex(plain, _NO_LETTER, ""))


def _id_numbers(frame: pd.DataFrame) -> Indices:
    """`007` is `7` once Excel has saved it, unless one term has both."""
    ids = frame["student_id"].cat
    exact: Indices = ids.codes.to_numpy().astype(np.intp)
    plain = ids.categories.str.lstrip("0").str.upper()
    if plain.equals(ids.categories):
        return exact
    loose = pd.factorize(plain)[0]
    if loose.max(initial=-1) + 1 == len(loose):
        return exact
    apart, merged = (
        number_groups(frame["term"], frame["school"], ids) for ids in (exact, loose[exact])
    )
    return loose[exact] if apart.max() == merged.max() else exact


def _are_roll_numbers(frame: pd.DataFrame, who: Indices, has_id: Mask) -> Mask:
    """An id in several classes is a roll number, unless it is one student's in several sections."""
    scope = number_groups(frame["term"], frame["school"])
    seat = number_groups(frame["term"], frame["school"], who, frame["subject"])
    first = first_rows(seat)[seat]
    classes = codes_of(frame["class"])
    is_elsewhere = has_id & (classes != classes[first])
    shared = np.bincount(scope, is_elsewhere)
    restarts = shared > _ROLL_NUMBER_SHARE * np.bincount(scope, has_id)
    if restarts.any():
        names = frame["name_hash"].to_numpy()
        has_names = np.bincount(scope, is_elsewhere & (names != 0)) > shared / 2
        other_names = np.bincount(scope, is_elsewhere & (names != names[first])) > shared / 2
        # Without names: every class has a number 1, but no student sits in nearly every section.
        rows = pd.DataFrame({"scope": scope, "who": who, "class": classes})[has_id]
        most = rows.groupby(["scope", "who"])["class"].nunique().groupby("scope").max()
        in_most = (most / rows.groupby("scope")["class"].nunique()).reindex(range(len(shared)))
        is_short = np.asarray(frame["student_id"].cat.categories.str.fullmatch(r"\d{1,2}"))
        are_short = np.bincount(scope, has_id & ~is_short[frame["student_id"].cat.codes]) == 0
        restarts &= np.where(has_names, other_names, (in_most.to_numpy() > 0.6) | are_short)
    return np.asarray(has_id & restarts[scope])


def _name_numbers(frame: pd.DataFrame, names: Indices, classroom: Indices) -> Indices:
    """A name pairs rows only if it is the class's only one. Otherwise each row is a student."""
    person = number_groups(classroom, names)
    entry = number_groups(person, frame["table"], frame["subject"])
    is_twice = np.bincount(person, np.bincount(entry)[entry] > 1) > 0
    # Half a class are no namesakes, but students with several marks. Those are refused later.
    rooms = classroom[first_rows(person)]
    counts = np.bincount(rooms, is_twice)
    are_few = (counts < FEWEST_ROWS) | (2 * counts < np.bincount(rooms))
    is_alone = (is_twice & are_few[rooms])[person] | (frame["name"] == "")
    return np.where(is_alone, len(rooms) + joint_codes(frame["table"], frame["row"]), person)


def without_shared_labels(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Leaves out a label that opens or closes every class's list, and asks about other odd rows."""
    odd_rows = job.problems.odd_rows
    if not odd_rows and "" not in frame["student_id"].cat.categories:
        return frame
    is_odd = np.zeros(len(frame), dtype=np.bool_)
    if odd_rows:
        is_odd = pd.MultiIndex.from_frame(frame[["where", "row"]]).isin(odd_rows)
    is_out, may_be_label = _shared_labels(frame, is_odd)
    for where, own in frame[(is_odd | may_be_label) & ~is_out].groupby("where", observed=True):
        file, sheet = own["file"].iloc[0], own["sheet"].iloc[0]
        label, rows = f"{file} [{sheet}]" if sheet else file, listed(own["row"].unique())
        job.problems.ask(file, "no_id", label=label, where=str(where), rows=rows)
    return leave_out(frame, is_out, "summary_rows", "row", job)


def _shared_labels(frame: pd.DataFrame, is_odd: Mask) -> tuple[Mask, Mask]:
    """The entries under a certain label, and under a likely one.

    A student has one class for a subject, so a name that closes every class's list is a label.
    """
    names, ids = frame["name"], frame["student_id"]
    if is_odd.any():  # the label may stand where the id would
        names = names.astype(str).mask(is_odd & (names == ""), ids.astype(str)).astype("category")
    is_named, has_id = (names != "").to_numpy(), (ids != "").to_numpy() & ~is_odd
    topic = joint_codes(frame["term"], frame["school"], frame["subject"])
    classes = codes_of(frame["class"])
    lists = number_groups(topic, frame["table"], classes)
    sizes, above = np.bincount(lists)[lists], places_in(lists)

    def count_classes(rows: Mask | Indices, *keys: Indices) -> Indices:
        """For each of those rows, in how many classes they have its keys."""
        groups, counts = number_groups(*(key[rows] for key in keys)), np.zeros_like(lists)
        counts[rows] = np.bincount(groups[first_rows(number_groups(groups, classes[rows]))])[groups]
        return counts

    in_id_list = (np.bincount(lists, has_id) > np.bincount(lists) / 2)[lists]
    is_at_edge = (above < _EDGE_ROWS) | (sizes - above <= _EDGE_ROWS)
    is_suspect = is_named & ~has_id & (in_id_list | is_at_edge)
    count = count_classes(is_suspect, topic, codes_of(names))
    tops = first_rows(lists)
    every_class = count_classes(tops, topic)[tops][lists]
    if not np.any((count > 1) & (in_id_list | (2 * count > every_class))):
        return np.zeros_like(is_odd), np.zeros_like(is_odd)
    is_shared = count_classes(is_named, topic, codes_of(names)) > 1
    is_suspect &= np.bincount(lists, is_shared)[lists] <= _MOST_LABELS * sizes
    count = count_classes(is_suspect, topic, codes_of(names))
    is_label = in_id_list & (count >= np.clip(every_class, 2, 3))
    # Among bare names, Zoe may close three lists. Round numbers on top may be maxima.
    is_label |= names.str.contains(" ").to_numpy(np.bool_) & (count >= np.maximum(every_class, 3))
    rows = number_groups(frame["table"], frame["row"])
    is_label &= (above > 0) | any_in(rows, cells_of(frame, "text").numbers(number_in) % 5 > 0)
    return any_in(rows, is_label), (count > 1) & (2 * count > every_class)
