"""CPU time and size of what people read, on invented schools small and large.

python benchmarks/report.py
"""

import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import numpy as np
from kits import schools
from kits.reports import analysed, render_files
from kits.whole_schools import LARGE, SECONDARY, invent

from classlens.reports.email import compose
from classlens.reports.render import (
    render_workbook,
    reported_schools,
    standalone_page,
)
from classlens.reports.scope import for_school

JOBS = {
    "Page": partial(standalone_page, language="en"),
    "Workbook": partial(render_workbook, language="en"),
    "Email with both": lambda results: compose(results, "en", attach_limit=10**7).as_bytes(),
}


def main():
    rng = np.random.default_rng(0)
    courses = tuple(f"Course {letter}" for letter in "ABCDEFGHIJKLMNOP")
    with_sets = replace(SECONDARY, compulsory=SECONDARY.compulsory + courses)
    exports = {
        "36 classes, 12 subjects, 4 terms": invent(rng, LARGE),
        "240 classes in 20 courses, 3 terms": invent(rng, with_sets),
    }
    with tempfile.TemporaryDirectory() as scratch:
        results = [analysed(Path(scratch, str(n)), one) for n, one in enumerate(exports.values())]
        district = analysed(Path(scratch, "district"), schools.district(rng, 30))

    print(f"| | {' | '.join(exports)} |\n|---|---|---|")
    for name, job in JOBS.items():
        print(f"| {name} | " + " | ".join(measure(partial(job, one)) for one in results) + " |")
    own = [for_school(district, school) for school in reported_schools(district)]
    pages = measure(lambda: b"".join(map(JOBS["Page"], own)))
    everything = measure(lambda: b"".join(dict(render_files(district, "en")).values()), repeats=1)
    print("\n30 schools of 30 classes, 6 subjects and 2 terms")
    print(f"Their pages: {pages}. Every file: {everything}.")


def measure(job, repeats=3):
    """The best of a few runs, and the size of what the job made."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        made = job()
        times.append(time.process_time() - start)
    return f"{min(times) * 1000:,.0f} ms, {len(made) / 1000:,.0f} kB"


if __name__ == "__main__":
    main()
