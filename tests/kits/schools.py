"""Invented schools with a known truth, written as ordinary exports.

Levels and spreads are in student standard deviations, and subjects are correlated 0.6.
"""

from pathlib import Path

import numpy as np
import pandas as pd

SUBJECTS = ("math", "physics", "english", "biology", "chemistry", "history", "geography", "french")
MIDDLE, STUDENT_SD = 6.0, 1.3


def draw_scores(rng, students, subjects):
    return 0.6**0.5 * rng.normal(size=(students, 1)) + 0.4**0.5 * rng.normal(
        size=(students, subjects)
    )


def term(rng, levels, *, subjects=3, sizes=None, spreads=1.0, year=10, school=None, first_id=0):
    """One term's wide table. `levels` has a number per class, or a row of one per subject."""
    levels = np.asarray(levels, float).reshape(len(levels), -1)
    sizes = rng.integers(25, 46, len(levels)) if sizes is None else sizes
    classes = np.repeat(np.arange(len(levels)), sizes)
    spread = np.broadcast_to(spreads, len(levels))[classes, None]
    scores = levels[classes] + spread * draw_scores(rng, len(classes), subjects)
    table = pd.DataFrame(quarter_marks(scores), columns=SUBJECTS[:subjects])
    table.insert(0, "class", [f"{year}A{number + 1}" for number in classes])
    table.insert(0, "student_id", [f"S{first_id + row:06}" for row in range(len(table))])
    if school:
        table.insert(0, "school", school)
    return table


def quarter_marks(scores):
    return np.clip(np.round((MIDDLE + STUDENT_SD * scores) * 4) / 4, 0, 10)


def sizes_of(table):
    return table.groupby("class", sort=False).size().to_numpy()


def write_school(folder, terms, settings=""):
    """Writes `{file name: table}` and a config with those extra lines; returns its path."""
    folder = Path(folder)
    for name, table in terms.items():
        path = folder / "exports" / f"{name}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(path, index=False)
    config = folder / "config.yaml"
    scale = "" if "scale:" in settings else "scale: {worst: 0, best: 10}\n"
    config.write_text(f"exports: exports\n{scale}{settings}\n", encoding="utf-8")
    return config


def district(rng, schools, *, years=(10, 11, 12), classes=10, subjects=6, size=35, terms=2):
    """`{school/term: table}`. Every third school is evenly mixed; the others are streamed."""
    tables = {}
    for number in range(schools):
        school = f"School {number + 1}"
        levels = np.arange(classes) % 3 - 1.0 if number % 3 else np.zeros(classes)
        for index in range(terms):
            tables[f"{school}/Term {index + 1}"] = pd.concat(
                term(
                    rng,
                    levels,
                    subjects=subjects,
                    sizes=size,
                    year=year,
                    school=school,
                    first_id=year * 10_000,
                )
                for year in years
            )
    return tables
