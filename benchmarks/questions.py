"""How often marking, gaps and set moves are right, on invented schools with a known truth.

python benchmarks/questions.py [SCHOOLS [SEED]]
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).parents[1] / "tests"))

import numpy as np
from kits.questions import SCHOOL, analyse, school, set_move_rates


def findings(rng, **stories):
    """Of one invented school, read from its exports: (kind, year, class, subject, direction)."""
    with tempfile.TemporaryDirectory() as folder:
        results = analyse(folder, school(rng, **stories))
    return {(f.kind, f.year, f.class_name, f.subject, f.direction) for f in results.findings}


def leniency(rng, years):
    """Any class of those years, in any of its subjects."""
    classes = [(year, n) for year in years for n in range(SCHOOL.classes[year - SCHOOL.first_year])]
    year, number = classes[rng.integers(len(classes))]
    return f"{year}A{number + 1}", str(rng.choice(SCHOOL.subjects_of(number))), 1.2


def both_found(rng, years, growth_in):
    """Whether the lenient class is named, and whether the growing gap is."""
    name, subject, _ = lenient = leniency(rng, years)
    found = findings(rng, lenient=lenient, growth=0.35, growth_in=growth_in)
    return (
        ("marking", name[:2], name, subject, "up") in found,
        ("gap", "10", None, growth_in, "up") in found,
    )


def any_found(rng):
    kinds = {kind for kind, *_ in findings(rng)}
    return "marking" in kinds, "gap" in kinds


def main(schools=200, seed=0):
    rng = np.random.default_rng(seed)
    print(f"| Truth | Counted | Share of {schools} schools |\n|---|---|--:|")

    def show(rows, shares):
        for (truth, counted), share in zip(rows, shares, strict=True):
            print(f"| {truth} | {counted} | {share:.1%} |", flush=True)

    show(
        [("No lenient marker", "Any `marking` finding"), ("A steady gap", "Any `gap` finding")],
        np.mean([any_found(rng) for _ in range(schools)], axis=0),
    )
    for years, kind, growth_in in [([10], "mixed", None), ([11, 12], "streamed", "Maths")]:
        show(
            [
                (
                    f"A {kind} class is marked 1.2 SD above its exam",
                    "It is named, with the subject",
                ),
                (f"A gap grows by 0.35 SD in {growth_in or 'all subjects'}", "It is found as that"),
            ],
            np.mean([both_found(rng, years, growth_in) for _ in range(schools)], axis=0),
        )
    for truth, options in [
        ("Six sets of 30", {}),
        ("The same, in whole grades", {"whole_grades": True}),
        ("The same, with every set full", {"max_size": 30}),
    ]:
        show(
            [
                (truth, "Rightly placed students who move"),
                (truth, "Students two sets out who move"),
            ],
            set_move_rates(rng, schools, **options),
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
