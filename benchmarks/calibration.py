"""How often the verdict, the groups and `moved` are right, on invented schools with a known truth.

python benchmarks/calibration.py [SCHOOLS [SEED]]
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).parents[1] / "tests"))

import numpy as np
from kits import truths

SUBJECTS = (3, 8)
#: (truth, the verdict counted, the least and the most share of schools that may get it)
VERDICTS = (
    ("no differences", "alike", 0.92, 1),
    ("uneven sizes", "alike", 0.92, 1),
    ("continuum", "groups", 0, 0.1),
    ("even continuum", "groups", 0, 0.1),
    ("three levels", "groups", 0.75, 1),
    ("two spreads", "groups", 0.75, 1),
    ("three profiles", "groups", 0.75, 1),
)


def main(count=200, seed=0):
    print(f"{count} schools for each figure, seed {seed}\n")
    print("| Truth | Measure | Required | 3 subjects | 8 subjects |\n|---|---|---|---|---|")
    streams, passed = np.random.SeedSequence(seed), []

    def row(truth, measure, least, most, values):
        passed.extend(least <= value <= most for value in values)
        required = f"≥ {least:.0%}" if least else f"≤ {most:.0%}"
        cells = " | ".join(f"{value:.1%}" for value in values)
        print(f"| {truth} | {measure} | {required} | {cells} |", flush=True)

    with ProcessPoolExecutor() as pool:

        def trials(function, *arguments):
            return [
                list(pool.map(partial(function, *arguments, subjects), streams.spawn(count)))
                for subjects in SUBJECTS
            ]

        sure = np.zeros((2, len(SUBJECTS)))
        for truth, verdict, least, most in VERDICTS:
            found = trials(truths.judge, truth)
            shares = [np.mean([each.verdict == verdict for each in runs]) for runs in found]
            row(truth, f"`{verdict}`", least, most, shares)
            if verdict == "groups" and least:
                rands = [np.mean([each.rand for each in runs]) for runs in found]
                row(truth, "mean adjusted Rand index", 0.9, 1, rands)
            sure += np.sum([[(e.sure_and_right, e.sure) for e in runs] for runs in found], axis=1).T
        row("all but the continua", "right, of confidence ≥ 0.9", 0.9, 1, sure[0] / sure[1])

        for start in ("three levels", "continuum"):
            moved = trials(truths.moves, start, "harder paper")
            row(f"{start}, harder paper", "classes `moved`", 0, 0.03, np.mean(moved, axis=(1, 2)))
        moved = np.array(trials(truths.moves, "three levels", "one class rises"))
        row("one class rises a level", "caught", 0.9, 1, moved[:, :, truths.RISER].mean(axis=1))
        others = np.delete(moved, truths.RISER, axis=2).mean(axis=(1, 2))
        row("one class rises a level", "other classes `moved`", 0, 0.03, others)
    return all(passed)


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
