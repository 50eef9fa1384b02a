"""Numbers the students, so that one person has one number in every file and term."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from classlens.tasks.exports.cells import CodedCells, Indices, Mask, first_rows, number_groups
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.validate.combine import note_by_file

#: Where more of a term's marks than this share an id with another class, ids are roll numbers.
_ROLL_NUMBER_SHARE = 0.2
_NO_LETTER = r"[^\pL\pN]"


def with_students(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Adds `student`, `followed` and `name_hash`."""
    frame = frame.assign(name_hash=_name_hashes(frame["name"]))
    ids = frame["student_id"].cat
    has_id = np.asarray(ids.categories != "")[ids.codes]
    who = _id_numbers(frame)
    is_roll = _are_roll_numbers(frame, who, has_id)
    followed = has_id & ~is_roll
    if followed.all():
        return frame.assign(student=number_groups(frame["school"], who), followed=followed)
    # Without a lasting id, a student is known only within one class and term.
    classroom = number_groups(frame["term"], frame["school"], frame["class"])
    who = np.where(has_id, who, len(frame) + _name_numbers(frame, classroom))
    student = number_groups(frame["school"], np.where(followed, 0, classroom + 1), who)
    note_by_file(frame[is_roll], "term", "roll_numbers", job)
    note_by_file(frame[~has_id], "term", "no_ids", job)
    return frame.assign(student=student, followed=followed)


def _name_hashes(names: "pd.Series[str]") -> NDArray[np.uint64]:
    """A number for each name, whatever its case, accents and order of words. 0 for none."""
    texts = pa.array(names.cat.categories, pa.large_string())
    words = compute.ascii_split_whitespace(compute.replace_substring(texts, ",", " "))
    distinct = compute.list_flatten(words).dictionary_encode()
    lower = compute.replace_substring(compute.utf8_lower(distinct.dictionary), "đ", "d")
    plain = compute.replace_substring_regex(compute.utf8_normalize(lower, "NFKD"), _NO_LETTER, "")
    hashes = pd.util.hash_array(plain.to_numpy(zero_copy_only=False), categorize=False)
    hashes[np.asarray(compute.equal(plain, ""))] = 0
    sums = np.zeros(len(texts), dtype=np.uint64)
    np.add.at(
        sums, np.asarray(compute.list_parent_indices(words)), hashes[distinct.indices.to_numpy()]
    )
    return sums[names.cat.codes.to_numpy()]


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
    seat = number_groups(scope, who, frame["subject"])
    first = first_rows(seat)[seat]
    classes = frame["class"].cat.codes.to_numpy()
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


def _name_numbers(frame: pd.DataFrame, classroom: Indices) -> Indices:
    """A name pairs rows only if it is the class's only one. Otherwise each row is a student."""
    names = CodedCells.from_series(frame["name"]).map(
        lambda name: " ".join(sorted(name.casefold().replace(",", " ").split()))
    )
    person = number_groups(classroom, names.codes)
    entry = number_groups(person, frame["table"], frame["subject"])
    has_namesake = np.bincount(person, np.bincount(entry)[entry] > 1)[person] > 0
    own_row = number_groups(frame["table"], frame["row"])
    return np.where(has_namesake | ~names.is_filled(), len(frame) + own_row, person)
