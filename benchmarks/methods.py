"""Every method on small and large invented cohorts, and every choice of its options."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from stopwatch import best_seconds, invented_classes

from classlens.algorithms import Classes, Skipped, fit_densities, run_method
from classlens.algorithms.density.fit import Densities
from classlens.algorithms.registry import METHODS, resolve

#: Classes, subjects and students a class.
COHORTS = ((10, 6, 35), (14, 3, 35), (340, 7, 19), (340, 3, 19))
BAND_EDGES = (0, 3.5, 5, 6.5, 8, 10)


def cohort(rng: np.random.Generator, count: int, subjects: int, students: int) -> Classes:
    samples = invented_classes(rng, count, subjects, students)
    marks = np.concatenate(samples)
    return Classes(
        marks=(marks - marks.mean(axis=0)) / marks.std(axis=0),
        shares=marks / 10,
        sizes=np.array([len(sample) for sample in samples]),
        band_counts=np.array(
            [[np.histogram(column, BAND_EDGES)[0] for column in sample.T] for sample in samples]
        ),
        attributes=tuple((shift,) for shift in rng.choice(["am", "pm"], count).tolist()),
    )


def densities_in_full(classes: Classes) -> Densities:
    """With all that is shared and worked out on first use, so that no method is charged for it."""
    densities = fit_densities(classes)
    for part in ("subject_widths", "chance_widths", "tree", "remarks"):
        getattr(densities, part)
    return densities


def other_choices() -> Iterator[tuple[str, dict[str, str]]]:
    """Each word option changed in turn. Average linkage stands for the other linkages."""
    for name, method in METHODS.items():
        for key, default in resolve(name, {})[1].items():
            for choice in method.options[key].choices:
                if choice != default and name not in ("single", "complete"):
                    yield name, {key: choice}


def main() -> None:
    rng = np.random.default_rng()
    cohorts = [cohort(rng, *shape) for shape in COHORTS]
    shared = [densities_in_full(classes) for classes in cohorts]

    def seconds(name: str, options: dict[str, str], at: int) -> float:
        job = partial(run_method, name, options, cohorts[at], None, rng, shared[at])
        try:
            return best_seconds(job, 1 if options else 2, patience=0.05)
        except Skipped:
            return np.nan

    def show(title: str, times: list[float]) -> list[float]:
        print(f"| {title} | " + " | ".join(f"{1000 * time:,.1f}" for time in times) + " |")
        return times

    shapes = " | ".join(f"{count} classes, {subjects} subjects" for count, subjects, _ in COHORTS)
    print(f"| Milliseconds | {shapes} |\n|---|" + "--:|" * len(COHORTS))
    each = range(len(COHORTS))
    rows = [show("densities", [best_seconds(partial(densities_in_full, one)) for one in cohorts])]
    rows += [show(name, [seconds(name, {}, at) for at in each]) for name in METHODS]
    show("**all of the above**", np.sum(rows, axis=0).tolist())
    for name, options in other_choices():
        title = ", ".join([name, *(f"{key}: {choice}" for key, choice in options.items())])
        show(title, [seconds(name, options, at) for at in each])


if __name__ == "__main__":
    main()
