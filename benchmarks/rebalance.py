"""Compares the proposal with a snake draft and with the best of many shuffles."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import numpy as np
from kits.balance import between_class_variance

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.balance import plan_moves
from classlens.algorithms.moments import class_moments

SUBJECTS, CORRELATION, SHUFFLES = 3, 0.6, 1000

Allocate = Callable[[Floats, Ints], Ints]


def streamed(n_classes: int, size: int, seed: int) -> tuple[Floats, Ints]:
    """Invented classes at three levels, one student SD apart."""
    rng = np.random.default_rng(seed)
    classes = np.repeat(np.arange(n_classes), size)
    ability, luck = rng.normal(size=(len(classes), 1)), rng.normal(size=(len(classes), SUBJECTS))
    marks = CORRELATION**0.5 * ability + (1 - CORRELATION) ** 0.5 * luck
    return marks + (classes % 3)[:, None], classes


def proposal(marks: Floats, classes: Ints, share_moved: float = 1) -> Ints:
    plan = plan_moves(marks, classes, np.random.default_rng(0))
    return plan.placement(int(share_moved * len(classes)))


def snake_draft(marks: Floats, classes: Ints) -> Ints:
    """Deals the students out by total mark: 1, 2, 3, 3, 2, 1, 1, 2..."""
    there = np.arange(classes.max() + 1)
    placement = np.empty_like(classes)
    placement[np.argsort(marks.sum(axis=1))] = np.resize([*there, *there[::-1]], len(classes))
    return placement


def best_shuffle(marks: Floats, classes: Ints) -> Ints:
    rng = np.random.default_rng(0)
    shuffles = (rng.permutation(classes) for _ in range(SHUFFLES))
    return min(shuffles, key=partial(between_class_variance, marks))


def measure(allocate: Allocate, marks: Floats, classes: Ints) -> list[float]:
    started = time.perf_counter()
    placement = allocate(marks, classes)
    seconds = time.perf_counter() - started
    left = between_class_variance(marks, placement) / between_class_variance(marks, classes)
    moments = class_moments(marks, placement)
    gaps = [np.ptp(figures, axis=0).max() for figures in (moments.means, moments.sds())]
    return [(placement != classes).mean(), 1 - left, *gaps, seconds]


def main() -> None:
    methods: dict[str, Allocate] = {
        "classlens, 10% moved": partial(proposal, share_moved=0.1),
        "classlens, no cap": proposal,
        "snake draft": snake_draft,
        f"best of {SHUFFLES:,} shuffles": best_shuffle,
    }
    print("Medians over the schools. Gaps are the widest in any subject, in student SDs.\n")
    print("| Classes | Method | Moved | Variance removed | Gap in means | Gap in SDs | Seconds |")
    print("|---|---|---|---|---|---|---|")
    for n_classes, size, schools in [(14, 36, 5), (5, 20_000, 1)]:
        for name, allocate in methods.items():
            runs = [measure(allocate, *streamed(n_classes, size, seed)) for seed in range(schools)]
            moved, removed, means, sds, seconds = np.median(runs, axis=0)
            print(
                f"| {n_classes} of {size:,} | {name} | {moved:.0%} | {removed:.2%} "
                f"| {means:.4f} | {sds:.4f} | {seconds:.2f} |"
            )


if __name__ == "__main__":
    main()
