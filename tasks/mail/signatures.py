"""Signs each term by its students and marks, so that it is known again under any name."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classlens.reports.results import Results
from classlens.tasks.exports import Reading
from classlens.tasks.mail.marksheet import Marksheet, marksheets
from classlens.tasks.store.manifest import Signature, export_of
from classlens.tasks.store.runs import MARKS_FILE, Run

Hashes = NDArray[np.uint64]

#: A smaller class gets no digest, and is not named: it may be one stray row.
_FEWEST_MARKS = 5
_SEVERAL = 3
_SKETCH_BITS = 256
_SKETCH_SAMPLE = 512


def sign_terms(reading: Reading, results: Results, folder: Path) -> list[Signature]:
    """`folder` is the one that the exports' names start from."""
    marks, signatures = reading.marks, _by_files(results, folder)
    ids = _hashed(marks["student_id"].cat.categories.to_numpy(object))
    ids[marks["student_id"].cat.categories == ""] = 0
    id_codes = marks["student_id"].cat.codes.to_numpy()
    terms = {term.name: term for term in reading.terms}
    for sheets in marksheets(marks):
        for sheet in sheets:
            own = _of_marks(sheet) | _of_students(sheet, ids[id_codes[sheet.rows]])
            term = terms[sheet.term]
            _add(signatures, sheet, own | {"school_year": term.school_year, "number": term.number})
    return sorted(signatures.values(), key=lambda signature: results.terms.index(signature.term))


def sign_stored_terms(run: Run) -> list[Signature]:
    """For a run of format 1, which kept no ids, and whose marks may have been purged."""
    signatures = _by_files(run.results(), None)
    with suppress(FileNotFoundError):
        marks = pd.read_parquet(run.folder / MARKS_FILE)
        labels = dict.fromkeys(("school", "term", "class", "year", "subject"), "category")
        for sheets in marksheets(marks.astype(labels)):
            for sheet in sheets:
                _add(signatures, sheet, _of_marks(sheet))
    return list(signatures.values())


def _by_files(results: Results, folder: Path | None) -> dict[tuple[str, str], Signature]:
    """Each school's terms in time order, signed only by the exports that they came from."""
    inputs = results.provenance.inputs
    names = defaultdict(set)
    for counts in results.files:
        for term in counts.terms:
            names[counts.school, term].add(export_of(counts.file, inputs))
    return {
        (school, term): Signature(
            school=school,
            term=term,
            files=sorted(inputs[name][:16] for name in names[school, term] if name),
            saved=max(_saved(folder, name) for name in names[school, term]),
        )
        for school, term in sorted(names, key=lambda key: results.terms.index(key[1]))
    }


def _saved(folder: Path | None, name: str | None) -> float:
    with suppress(OSError):
        if folder and name:
            return (folder / name).stat().st_mtime
    return 0


def _add(
    signatures: dict[tuple[str, str], Signature], sheet: Marksheet, fields: Mapping[str, object]
) -> None:
    unsigned = Signature(school=sheet.school, term=sheet.term)
    key = sheet.school, sheet.term
    signatures[key] = signatures.get(key, unsigned).model_copy(update=fields)


def _of_marks(sheet: Marksheet) -> dict[str, object]:
    """No id goes in, so even a digest that is guessed tells nothing of who has which mark."""
    students, columns = np.nonzero(sheet.marked)
    cells = sheet.classes[students, columns], columns
    sums = np.zeros((len(sheet.class_names), len(sheet.subjects)), np.uint64)
    np.add.at(sums, cells, _mark_hashes(sheet))
    digests = _hashed(sums) >> np.uint64(24)
    classes: dict[str, dict[str, int]] = {}
    for row, column in np.argwhere(sheet.class_marks >= _FEWEST_MARKS).tolist():
        by_subject = classes.setdefault(sheet.class_names[row], {})
        by_subject[sheet.subjects[column]] = int(digests[row, column])
    return {"classes": classes, "students": int(sheet.present.sum())}


def _of_students(sheet: Marksheet, ids: Hashes) -> dict[str, object]:
    students, columns = np.nonzero(sheet.marked)
    marks = _hashed(ids[students] + _mark_hashes(sheet))
    classes, subjects = (
        _hashed(np.array(names, object)) for names in (sheet.class_names, sheet.subjects)
    )
    seats = ids + classes[sheet.home_classes]
    has_id = ids != 0
    subject_marks = marks + subjects[columns]
    if has_id.any():
        mark_sketch = _sketch(subject_marks[has_id[students]], int(has_id.sum()))
    else:
        # A student's marks together stand in for an id, if they are several and nobody else's.
        rows = np.zeros(len(ids), np.uint64)
        np.add.at(rows, students, _hashed(subject_marks))
        rows, counts = np.unique(rows[sheet.marked.sum(axis=1) >= _SEVERAL], return_counts=True)
        mark_sketch = _sketch(rows[counts == 1], int(np.sum(counts == 1)))
    return {
        "digest": hashlib.sha256(np.sort(marks).astype("<u8").tobytes()).hexdigest()[:16],
        "student_sketch": _sketch(seats[has_id], int(has_id.sum())),
        "mark_sketch": mark_sketch,
    }


def _sketch(items: Hashes, most_bits: int) -> str:
    """Charikar's similarity hash: each item casts a random vote on each bit, and most votes win."""
    sample = np.sort(_hashed(items))[:_SKETCH_SAMPLE]
    words = _hashed(sample[:, None] + np.arange(_SKETCH_BITS // 64, dtype=np.uint64))
    votes = np.unpackbits(words.astype("<u8").view(np.uint8), axis=1).sum(axis=0)
    return "".join(np.where(2 * votes[:most_bits] > len(sample), "1", "0"))


def _mark_hashes(sheet: Marksheet) -> Hashes:
    # Rounded, since a spreadsheet and its CSV can differ in the last digits. Zero would hash to 0.
    return _hashed(np.round(sheet.scores[sheet.marked] * 10_000).astype(np.int64) * 2 + 1)


def _hashed(values: NDArray[np.generic]) -> Hashes:
    """Stored signatures depend on these hashes, so a test pins them."""
    return pd.util.hash_array(values.ravel(), categorize=False).reshape(values.shape)
