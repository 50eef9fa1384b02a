"""The speed of progress: one subject against statsmodels' MixedLM, and the whole step.

python benchmarks/progress.py
"""

import os
import sys
import tempfile
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).parents[1] / "tests"))

import numpy as np
from kits.schools import write_school
from kits.whole_schools import USUAL, Story, invent, invent_district
from statsmodels.regression.mixed_linear_model import MixedLM
from stopwatch import best_seconds

from classlens.algorithms.progress.comparison import compare_students, marks_per_sd
from classlens.algorithms.progress.leads import class_leads, gather_cells
from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.analysis.findings import with_findings
from classlens.tasks.analysis.standardise import standardised_cohorts
from classlens.tasks.inputs import read_inputs


def ours(marks, predictors, classes):
    comparison = compare_students(marks, predictors, classes, 10)
    leads = class_leads(gather_cells([comparison]))
    worth = marks_per_sd(comparison, leads.estimate)
    return leads.estimate * worth, leads.margin * worth


def mixed_model(marks, predictors, classes):
    with warnings.catch_warnings(action="ignore"):
        fit = MixedLM(marks, np.column_stack([np.ones(len(marks)), predictors]), classes).fit()
    return np.array(
        [effect.iloc[0] for effect in fit.random_effects.values()]
    ), fit.random_effects_cov


def one_subject(rng):
    print(
        "| Classes of 35 | classlens, ms | MixedLM, ms | Times faster | Correlation of estimates |"
    )
    print("|--:|--:|--:|--:|--:|")
    for count in (4, 12, 100, 1000):
        classes = np.repeat(np.arange(count), 35)
        papers = 6 + rng.normal(size=(len(classes), 1)) + 0.6 * rng.normal(size=(len(classes), 3))
        given = papers[:, 0] + rng.normal(0, 0.3, count)[classes], papers[:, 1:], classes
        mine, theirs = (best_seconds(partial(fit, *given)) for fit in (ours, mixed_model))
        agreement = np.corrcoef(ours(*given)[0], mixed_model(*given)[0])[0, 1]
        print(
            f"| {count} | {1000 * mine:.2f} | {1000 * theirs:.0f} | {theirs / mine:.0f} "
            f"| {agreement:.3f} |",
            flush=True,
        )


def whole_step(rng):
    print("\n| All progress and findings, two terms | Seconds |\n|---|--:|")
    for count in (20, 200):
        plans = [replace(USUAL, name=f"School {at + 1}", terms=2) for at in range(count)]
        _time_step(f"{count} schools of 22 classes", invent_district(rng, plans))
    for count in (500, 5000):
        falls = tuple(Story(-1.5, f"10A{at + 1}", "Maths") for at in range(0, count, 100))
        plan = replace(USUAL, classes=(count,), terms=2, electives=(), stories=falls)
        _time_step(f"One cohort of {count} classes", invent(rng, plan))


def _time_step(name, terms):
    with tempfile.TemporaryDirectory() as folder:
        config = load_config(write_school(folder, terms)).model_copy(update={"methods": ()})
        results = analyse_exports(config).model_copy(update={"findings": ()})
        cohorts = standardised_cohorts(read_inputs(config).reading, config)
    seconds = best_seconds(lambda: with_findings(results, cohorts, config), fewest_runs=1)
    print(f"| {name} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    one_subject(np.random.default_rng(0))
    whole_step(np.random.default_rng(0))
