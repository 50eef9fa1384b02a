"""An invented school, written as ordinary exports, with a story for the report to find.

Its fourteen classes stand at three levels. 10A9 is split into a strong and a weak half. After
the summer 10A1 becomes 11A1, and so on. In the last term 11A12 rises from the lowest level to the
middle one, and the physics paper is harder for everyone.
"""

import csv
import io
from pathlib import Path

import numpy as np

from classlens.configs import Fault, InputError

SUBJECTS = ("Maths", "Physics", "English")
#: Each term, with the year that the students are in.
TERMS = {
    "2025-2026 Term 1": 10,
    "2025-2026 Term 2": 10,
    "2026-2027 Term 1": 11,
    "2026-2027 Term 2": 11,
}
LEVELS = (7.7, 7.7, 7.7, 7.7, 6.3, 6.3, 6.3, 6.3, 6.3, 4.9, 4.9, 4.9, 4.9, 4.9)
SPLIT_CLASS, RISING_CLASS = 9, 12

_CONFIG = """\
# An invented school, written by `classlens demo`. No mark here is a real student's.
exports: exports
scale: {worst: 0, best: 10}
school: Demo High School
invented: true
output: .
"""


def write_demo(folder: Path, language: str = "en") -> Path:
    """Writes the exports and a config into `folder`, and returns the config's path."""
    config = folder / "config.yaml"
    _refuse_real_work(folder, config)
    (folder / "exports").mkdir(parents=True, exist_ok=True)
    config.write_text(f"{_CONFIG}language: {language}\n", encoding="utf-8")
    for term, text in _exports(np.random.default_rng(2027)).items():
        (folder / "exports" / f"{term}.csv").write_text(text, encoding="utf-8", newline="")
    return config


def _refuse_real_work(folder: Path, config: Path) -> None:
    is_demo = config.exists() and config.read_bytes().startswith(_CONFIG.splitlines()[0].encode())
    taken = [name for name in ("config.yaml", "exports", "report.html") if (folder / name).exists()]
    if taken and not is_demo:
        problem = f"the demo would overwrite or mix with `{taken[0]}` there"
        raise InputError([Fault(str(folder), problem, "Give `--out` a new folder.")])


def _exports(rng: np.random.Generator) -> dict[str, str]:
    classes = np.repeat(np.arange(1, len(LEVELS) + 1), rng.integers(33, 41, len(LEVELS)))
    count = len(classes)
    ability = 0.75 * rng.standard_normal(count)
    halves = 0.6 * ability + np.where(np.arange(count) % 2, 1.7, -1.7)
    ability = np.array(LEVELS)[classes - 1] + np.where(classes == SPLIT_CLASS, halves, ability)
    lasting = ability[:, None] + [-0.1, 0, 0.2] + 0.45 * rng.standard_normal((count, len(SUBJECTS)))
    leaves_in_summer = rng.random(count) < 0.02

    exports = {}
    for index, (term, year) in enumerate(TERMS.items()):
        marks = lasting + 0.5 * rng.standard_normal(lasting.shape)
        if index == len(TERMS) - 1:
            marks[classes == RISING_CLASS] += 1.4
            marks[:, SUBJECTS.index("Physics")] -= 0.5
        cells = np.clip(np.round(marks * 4) / 4, 0, 10).astype(str)
        cells[rng.random(cells.shape) < 0.01] = "absent"
        text = io.StringIO()
        table = csv.writer(text)
        table.writerow(["Student ID", "Class", *SUBJECTS])
        for student in np.flatnonzero(~leaves_in_summer | (year == 10)):
            table.writerow([f"S{student + 1:04}", f"{year}A{classes[student]}", *cells[student]])
        exports[term] = text.getvalue()
    return exports
