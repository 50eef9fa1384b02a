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


def both_found(rng, growth_in, steady_exam):
    """Whether any one class's leniency in any one subject is named, and the growing gap is."""
    classes = [(at, number) for at, count in enumerate(SCHOOL.classes) for number in range(count)]
    at, number = classes[rng.integers(len(classes))]
    year, subject = str(SCHOOL.first_year + at), str(rng.choice(SCHOOL.subjects_of(number)))
    name = f"{year}A{number + 1}"
    stories = {"lenient": (name, subject, 1.2), "growth": 0.35, "growth_in": growth_in}
    found = findings(rng, steady_exam=steady_exam, **stories)
    return (
        ("marking", year, name, subject, "up") in found,
        ("gap", "10", None, growth_in, "up") in found,
    )


def any_found(rng, steady_exam, gap):
    kinds = {kind for kind, *_ in findings(rng, steady_exam=steady_exam, gap=gap)}
    return "marking" in kinds, "gap" in kinds


def main(schools=200, seed=0):
    rng = np.random.default_rng(seed)
    print(f"| Truth | Counted | Share of {schools} schools |\n|---|---|--:|")

    def show(rows, shares):
        for (truth, counted), share in zip(rows, shares, strict=True):
            print(f"| {truth} | {counted} | {share:.1%} |", flush=True)

    # Each school serves for one row on marking and one on gaps.
    for steady_exam, gap, growth_in in [(True, -1.0, None), (False, -0.5, "Maths")]:
        exam = "a steady exam" if steady_exam else "an exam that wobbles too"
        show(
            [
                (f"No lenient marker, {exam}", "Any `marking` finding"),
                (f"A steady gap of {-gap} SD", "Any `gap` finding"),
            ],
            np.mean([any_found(rng, steady_exam, gap) for _ in range(schools)], axis=0),
        )
        show(
            [
                (f"A class is marked 1.2 SD above {exam}", "It is named, with the subject"),
                (f"A gap grows by 0.35 SD in {growth_in or 'all subjects'}", "It is found as that"),
            ],
            np.mean([both_found(rng, growth_in, steady_exam) for _ in range(schools)], axis=0),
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
