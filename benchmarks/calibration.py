"""How often the verdict and the findings are right, on schools with a known truth.

python benchmarks/calibration.py [SCHOOLS [SEED [TABLE ...]]]

The tables are `verdict`, `progress`, `other_schools`, `districts`, `redealt` and `published`. The
last two need the public data. It fails if a figure misses its target.
"""

import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

os.environ.setdefault("OMP_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).parents[1] / "tests"))

import numpy as np
import pandas as pd
from kits import truths
from kits.places import PUBLIC_DATA
from kits.whole_schools import CALM, PRIMARY, ROUGH, SECONDARY, SMALL, USUAL

SUBJECTS = (3, 8)
#: (truth, the verdict counted, the least and the most share of schools that may get it)
VERDICTS = (
    ("no differences", "alike", 0.93, 1),
    ("uneven sizes", "alike", 0.92, 1),
    ("continuum", "groups", 0, 0.1),
    ("even continuum", "groups", 0, 0.1),
    ("three levels", "groups", 0.75, 1),
    ("two spreads", "groups", 0.75, 1),
    ("three profiles", "groups", 0.75, 1),
)
#: (school, the most share of its reports that may name a class)
UNCHANGED = {
    "calm": (CALM, 0.06),
    "usual": (USUAL, 0.06),
    "small": (SMALL, 0.06),
    "rough": (ROUGH, 0.1),
    "usual, four terms": (replace(USUAL, terms=4), 0.06),
    "rough, four terms": (replace(ROUGH, terms=4), 0.1),
}
FALLS = {
    "usual, 1.2 in an elective": (USUAL, (1.2, "elective", False)),
    "usual, 1.0 in everything": (USUAL, (1.0, "everything", False)),
    "usual, 0.4 a term in one subject": (replace(USUAL, terms=4), (0.4, "compulsory", True)),
    "calm, 0.8 in an elective": (CALM, (0.8, "elective", False)),
    "small, 1.5 in one subject": (SMALL, (1.5, "compulsory", False)),
}

OTHER_SCHOOLS = {
    "teaching groups and sets": SECONDARY,
    "primary, re-mixed each term": replace(PRIMARY, yearly=False),
    "small, without ids": replace(SMALL, ids=False),
}


class Row(NamedTuple):
    truth: str
    measure: str
    values: list[float]
    least: float = 0
    most: float = np.inf
    style: str = ".1%"


def verdict(trials):
    """A figure for 3 subjects, and one for 8."""
    sure = np.zeros((2, len(SUBJECTS)))
    for truth, expected, least, most in VERDICTS:
        found = [trials(truths.judge, truth, subjects) for subjects in SUBJECTS]
        shares = [np.mean([trial.verdict == expected for trial in runs]) for runs in found]
        yield Row(truth, f"`{expected}`", shares, least, most)
        if expected == "groups" and least:
            rands = [np.mean([trial.rand for trial in runs]) for runs in found]
            yield Row(truth, "mean adjusted Rand index", rands, least=0.9)
        sure += np.sum([[(t.sure_and_right, t.sure) for t in runs] for runs in found], axis=1).T
    yield Row("all but the continua", "right, of confidence ≥ 0.9", sure[0] / sure[1], least=0.9)
    apart = [np.mean(trials(truths.low_class_is_apart, subjects)) for subjects in SUBJECTS]
    yield Row("one of 4 to 15 classes is 1.5 below", "`apart`", apart, least=0.9)


def progress(trials):
    for name, (plan, most) in UNCHANGED.items():
        found, truth = trials(truths.whole_school, plan, None), f"{name}, nothing planted"
        yield Row(truth, "a class is named", [_named_in_error(found)], most=most)
        if name == "calm":
            yield Row(truth, "intervals that hold zero", [_holding_zero(found)], least=0.9)
            width = np.median([width for trial in found for width in trial.half_widths])
            yield Row(truth, "median half-width, SD", [width], most=0.28, style=".3f")
    for truth, (plan, fall) in FALLS.items():
        found = trials(truths.whole_school, plan, fall)
        yield Row(truth, "named", [np.mean([trial.named for trial in found])], least=0.9)
        for classes in sorted({trial.classes for trial in found}, reverse=True):
            named = [trial.named for trial in found if trial.classes == classes]
            yield Row(
                truth, f"named, of the {len(named)} among {classes} classes", [np.mean(named)]
            )
        yield Row(truth, "another class is named", [_named_in_error(found)], most=0.1)


def other_schools(trials):
    """A figure with nothing planted, and one where a class falls 1.5 in one subject."""
    for truth, plan in OTHER_SCHOOLS.items():
        unchanged = trials(truths.whole_school, plan, None)
        fallen = trials(truths.whole_school, plan, (1.5, "compulsory", False))
        values = [_named_in_error(unchanged), np.mean([trial.named for trial in fallen])]
        yield Row(truth, "any class is named; that class is named", values)


def districts(trials):
    _, any_named = np.mean(trials(truths.district, 0), axis=0)
    yield Row("nothing planted", "a school is named", [any_named], most=0.06)
    named, another_named = np.mean(trials(truths.district, 0.6), axis=0)
    yield Row("a school falls 0.6", "it is named; another is", [named, another_named])


def redealt(trials):
    """A figure for each way of dealing: by lot, by last term's marks, and by an unseen test."""
    for pool in truths.POOLS:
        found = [trials(truths.redealt, pool, dealing) for dealing in ("lot", "marks", "test")]
        yield Row(pool, "a class is named", list(map(_named_in_error, found)), most=0.05)
        yield Row(pool, "intervals that hold zero", list(map(_holding_zero, found)))


def published(_):
    """The data sets as they are."""
    paths = sorted((PUBLIC_DATA / "baroda").glob("*.csv"))
    for terms in (paths[:2], paths):
        results = _analysed(terms, truths.POOLS["baroda"][1] + "\ncompare_within: [year]")
        named = {(f.school, f.class_name) for f in results.findings if f.kind == "progress"}
        classes = Counter(analysis.term for analysis in results.analyses for _ in analysis.classes)
        share = len(named) / classes[results.terms[-1]]
        yield Row(f"baroda, term {len(terms)}, all schools", "classes named", [share], most=0.04)
    results = _analysed(sorted((PUBLIC_DATA / "star").glob("*.csv"))[:2], "scale: observed")
    count = sum(bool(entry.progress) for analysis in results.analyses for entry in analysis.classes)
    yield Row("star, grade 1", "classes with an estimate", [count], least=250, style="d")


def _analysed(paths, settings):
    return truths.results_of({path.stem: pd.read_csv(path, dtype=str) for path in paths}, settings)


def _named_in_error(trials):
    return np.mean([trial.another_named for trial in trials])


def _holding_zero(trials):
    return np.mean([held for trial in trials for held in trial.holds_zero])


def main(count=200, seed=0, names=()):
    tables = [
        verdict,
        progress,
        other_schools,
        districts,
        *([redealt, published] if PUBLIC_DATA.exists() else []),
    ]
    print(f"{count} schools for each figure, seed {seed}")
    met = []
    with ProcessPoolExecutor() as pool:

        def trials(function, *arguments):
            # Each row has schools of its own, whichever tables are run.
            seeds = np.random.SeedSequence([seed, crc32(repr(arguments).encode())]).spawn(count)
            return list(pool.map(partial(function, *arguments), seeds))

        for table in (table for table in tables if table.__name__ in names or not names):
            print(f"\n{table.__name__}. {table.__doc__ or ''}\n")
            print("| Truth | Measure | Measured | Target |\n|---|---|---|---|")
            for row in table(trials):
                met.append(all(row.least <= value <= row.most for value in row.values))
                print(_line(row, met[-1]), flush=True)
    return all(met)


def _line(row, is_met):
    target = f"≥ {row.least:{row.style}}" if row.least else f"≤ {row.most:{row.style}}"
    target = "" if (row.least, row.most) == (0, np.inf) else target
    values = ", ".join(f"{value:{row.style}}" for value in row.values)
    return f"| {row.truth} | {row.measure} | {values} | {target}{'' if is_met else ', MISSED'} |"


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:3]), names=sys.argv[3:]))
