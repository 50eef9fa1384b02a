"""CPU time and size of each part of the report, on invented schools small and large.

python benchmarks/report.py
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import numpy as np
from kits import schools

from classlens.configs import load_config
from classlens.reports.email import compose
from classlens.reports.findings import headlines
from classlens.reports.language import words_for
from classlens.reports.render import SECTIONS, render_files, render_report, render_workbook
from classlens.reports.view import cohorts_of
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.demo import write_demo

REPEATS = 3


def main():
    rng = np.random.default_rng(0)
    levels = rng.normal(0, 0.5, 340)
    large = {f"Term {n + 1}": schools.term(rng, levels, sizes=20, subjects=6) for n in range(4)}
    with tempfile.TemporaryDirectory() as scratch:
        configs = [
            write_demo(Path(scratch, "demo")),
            schools.write_school(Path(scratch, "large"), large),
            schools.write_school(Path(scratch, "district"), schools.district(rng, 50)),
        ]
        *cohorts, district = [analyse_exports(load_config(path)) for path in configs]

    print("| Part | 14 classes, 4 terms | 340 classes, 4 terms |\n|---|---|---|")
    for name, job in jobs().items():
        print(f"| {name} | " + " | ".join(measure(partial(job, each)) for each in cohorts) + " |")
    everything = measure(lambda: b"".join(dict(render_files(district, "en")).values()), repeats=1)
    print(f"\nEvery file for 50 schools of 30 classes, 6 subjects and 2 terms: {everything}")


def jobs():
    def section(build, results):
        return build(cohorts_of(results, words_for("en"))[-1])

    return {
        "findings": partial(headlines, language="en"),
        **{build.__name__: partial(section, build) for build in SECTIONS},
        "whole page": partial(render_report, language="en"),
        "workbook": partial(render_workbook, language="en"),
        "email with both": lambda results: compose(results, "en", attach_limit=10**7).as_bytes(),
    }


def measure(job, repeats=REPEATS):
    """The best of a few runs, and the size of what the job made if that is a file."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        made = job()
        times.append(time.process_time() - start)
    size = f", {len(made) / 1000:,.0f} kB" if isinstance(made, bytes) else ""
    return f"{min(times) * 1000:,.1f} ms{size}"


if __name__ == "__main__":
    main()
