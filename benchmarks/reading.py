"""Times reading and validating invented marks against a bare `pandas.read_csv`."""

import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from classlens.configs.reading import ReadingSettings
from classlens.configs.scale import Scale
from classlens.tasks.exports import describe_reading, read_exports

SUBJECTS = ("Math", "Physics", "Chemistry", "Biology", "English")
TERMS = ("HK1", "HK2")
CLASS_SIZE, CLASSES_PER_SCHOOL = 40, 25


def invent_marks(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.normal(6.5, 1.5, count).clip(0, 10).round(1)


def students(number: "pd.Series[int]", has_ids: bool) -> pd.DataFrame:
    classroom = number // CLASS_SIZE
    columns = {
        "school": "School " + (classroom // CLASSES_PER_SCHOOL).astype(str),
        "class": "10A" + (classroom % CLASSES_PER_SCHOOL + 1).astype(str),
        "student_id": number.astype(str).str.zfill(8),
        "name": "Học sinh " + number.astype(str),
    }
    return pd.DataFrame(columns).drop(columns=[] if has_ids else "student_id")


def write_district(path: Path, marks: int, has_ids: bool = True) -> None:
    count = marks // (len(SUBJECTS) * len(TERMS))
    rows = pd.MultiIndex.from_product(
        [TERMS, range(count), SUBJECTS], names=["term", "number", "subject"]
    ).to_frame(index=False)
    rows = rows.join(students(rows.pop("number"), has_ids))
    rows["score"] = invent_marks(np.random.default_rng(0), len(rows))
    rows.to_csv(path, index=False)


def write_wide(folder: Path, terms: tuple[str, ...], has_ids: bool) -> None:
    """A million marks in a file for each term, with a row a student and a column a subject."""
    rng = np.random.default_rng(0)
    number = pd.Series(range(1_000_000 // (len(SUBJECTS) * len(terms))))
    for term in terms:
        marks = {subject: invent_marks(rng, len(number)) for subject in SUBJECTS}
        students(number, has_ids).assign(**marks).to_csv(folder / f"{term}.csv", index=False)


def write_small_files(folder: Path, schools: int) -> None:
    """A file for each school, term, class and subject."""
    rng = np.random.default_rng(0)
    for school, term, room in product(range(schools), TERMS, range(1, CLASSES_PER_SCHOOL + 1)):
        parent = folder / f"School {school}" / term
        parent.mkdir(parents=True, exist_ok=True)
        first = (school * CLASSES_PER_SCHOOL + room) * CLASS_SIZE
        for subject in SUBJECTS:
            marks = invent_marks(rng, CLASS_SIZE)
            lines = (f"{at:08},Học sinh {at},{mark}\n" for at, mark in enumerate(marks, first))
            text = "Student ID,Name,Score\n" + "".join(lines)
            (parent / f"10A{room} - {subject}.csv").write_text(text, encoding="utf-8")


def best_time(action: Callable[[], object], runs: int = 3) -> float:
    """The least CPU time, which other work on the machine disturbs least."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return min(times)


def compare(name: str, folder: Path) -> None:
    """What `check` does, against `read_csv` of each file in the folder."""
    files = list(folder.rglob("*.csv"))
    settings = ReadingSettings(exports=(str(folder),), scale=Scale(worst=0, best=10))
    bare = best_time(lambda: [pd.read_csv(file, dtype=str) for file in files])
    ours = best_time(lambda: describe_reading(read_exports(settings, folder.parent / "out")))
    print(f"| {name} | {bare:.3f} s | {ours:.3f} s | {ours / bare:.1f} |")


def main() -> None:
    print("| Exports | `read_csv(dtype=str)` | `check` | Ratio |")
    print("|---|---:|---:|---:|")
    for marks in (10_000, 100_000, 1_000_000):
        with TemporaryDirectory() as folder:
            write_district(Path(folder, "marks.csv"), marks)
            compare(f"{marks:,} marks in one file", Path(folder))
    with TemporaryDirectory() as folder:
        write_district(Path(folder, "marks.csv"), 1_000_000, has_ids=False)
        compare("1,000,000 marks without ids", Path(folder))
    for terms, has_ids in product((TERMS[:1], TERMS), (True, False)):
        with TemporaryDirectory() as folder:
            write_wide(Path(folder), terms, has_ids)
            ids = "with" if has_ids else "without"
            compare(f"1,000,000 marks, wide, {' and '.join(terms)}, {ids} ids", Path(folder))
    with TemporaryDirectory() as folder:
        write_small_files(Path(folder), schools=20)
        compare(f"5,000 files of {CLASS_SIZE} marks", Path(folder))


if __name__ == "__main__":
    main()
