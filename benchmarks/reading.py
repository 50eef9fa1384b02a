"""Times reading and validating a long CSV of invented marks against a bare `pandas.read_csv`."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from classlens.configs.reading import ReadingSettings
from classlens.configs.scale import Scale
from classlens.tasks.exports import read_exports

SUBJECTS = ("Math", "Physics", "Chemistry", "Biology", "English")
TERMS = ("HK1", "HK2")
CLASS_SIZE, CLASSES_PER_SCHOOL = 40, 25


def write_district(path: Path, marks: int) -> None:
    students = marks // (len(SUBJECTS) * len(TERMS))
    rows = pd.MultiIndex.from_product(
        [TERMS, range(students), SUBJECTS], names=["term", "number", "subject"]
    ).to_frame(index=False)
    number = rows.pop("number")
    classroom = number // CLASS_SIZE
    rows["school"] = "School " + (classroom // CLASSES_PER_SCHOOL).astype(str)
    rows["class"] = "10A" + (classroom % CLASSES_PER_SCHOOL + 1).astype(str)
    rows["student_id"] = number.astype(str).str.zfill(8)
    rows["name"] = "Học sinh " + number.astype(str)
    rows["score"] = np.random.default_rng(0).normal(6.5, 1.5, len(rows)).clip(0, 10).round(1)
    rows.to_csv(path, index=False)


def best_time(action: Callable[[], object], runs: int = 5) -> float:
    """The least CPU time, which other work on the machine disturbs least."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    print("| Marks | `read_csv(dtype=str)` | `read_exports` | Ratio |")
    print("|---:|---:|---:|---:|")
    with TemporaryDirectory() as folder:
        path = Path(folder, "marks.csv")
        settings = ReadingSettings(exports=(str(path),), scale=Scale(worst=0, best=10))
        for marks in (10_000, 100_000, 1_000_000):
            write_district(path, marks)
            bare = best_time(partial(pd.read_csv, path, dtype=str))
            ours = best_time(partial(read_exports, settings))
            print(f"| {marks:,} | {bare:.3f} s | {ours:.3f} s | {ours / bare:.1f} |")


if __name__ == "__main__":
    main()
