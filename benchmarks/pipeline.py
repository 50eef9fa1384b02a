"""Whole commands, from a cold start, beside an empty 60-task flow on Prefect's defaults.

python benchmarks/pipeline.py [school] [features] [district] [dask] [cohort]
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import numpy as np
import psutil
from kits import questions, schools
from kits.installed import COMMAND
from kits.places import PUBLIC_DATA
from kits.whole_schools import USUAL, invent, invent_district

from classlens.tasks import NO_TELEMETRY

STAR = PUBLIC_DATA / "star"
WHOLE_SCHOOL = replace(USUAL, classes=(12, 12, 12), terms=4)
DISTRICT_SCHOOL = replace(USUAL, classes=(10, 10, 10), terms=2)
REPEATS = 3
EMPTY_FLOW = """
from prefect import flow, task

@task
def nothing(number):
    return number

@flow
def empty():
    for number in range(60):
        nothing(number)

empty()
"""
EVERY_FEATURE = f"""{questions.SETTINGS}
sets: [Maths]
email:
  from: data@school.example
  to:
    - head@school.example
    - {{address: year@school.example, year: 10}}
    - {{address: chemistry@school.example, subject: Chemistry}}
  smtp: {{host: 127.0.0.1, security: none}}
"""
#: Scripts that take a config's path. Neither sends mail.
THE_FLOW = """
import sys
from classlens.flows.job import MailOptions, run_job
run_job(sys.argv[1], MailOptions(send=False))
"""
THE_FUNCTION = """
import sys
from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports
analyse_exports(load_config(sys.argv[1]))
"""


def measure(*command, **env):
    """Wall seconds, and the peak megabytes of the process and its children together."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, env=os.environ | env, stdout=output, stderr=output)
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            if time.perf_counter() - started > 2:
                with suppress(psutil.Error):
                    family = [watched, *watched.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5 if peak else 0.005)
        output.seek(0)
        assert process.returncode == 0, output.read().decode()
    return time.perf_counter() - started, peak / 1e6


def typical(trial):
    return tuple(map(median, zip(*(trial() for _ in range(REPEATS)), strict=True)))


def run(config, **env):
    return measure(*COMMAND, "run", config, **env)


def write(folder, tables, settings=""):
    return schools.write_school(tempfile.mkdtemp(dir=folder), tables, settings)


def district_of(count, rng):
    plans = [replace(DISTRICT_SCHOOL, name=f"School {number + 1}") for number in range(count)]
    return invent_district(rng, plans)


def school_rows(folder, rng):
    """Each gives (the work, its measures)."""

    def new_school():
        return write(folder, invent(rng, WHOLE_SCHOOL))

    school = new_school()
    run(school)
    yield "A whole school, new marks", typical(lambda: run(new_school()))
    yield "The first run after installing", run(new_school(), NUMBA_CACHE_DIR=str(folder / "numba"))
    yield "Nothing changed", typical(lambda: run(school))
    yield "`check`", typical(lambda: measure(*COMMAND, "check", school))
    yield "`--help`", typical(lambda: measure(*COMMAND, "--help"))
    yield "`rebalance`", typical(lambda: measure(*COMMAND, "rebalance", school))


def feature_rows(folder, rng):
    callers = {
        "the command": [*COMMAND, "run", "--no-email"],
        "`run_job`": [sys.executable, "-c", THE_FLOW],
        "`analyse_exports`": [sys.executable, "-c", THE_FUNCTION],
        "`rebalance`": [*COMMAND, "rebalance"],
    }
    for classes in (12, 120):
        tables = questions.school(rng, replace(WHOLE_SCHOOL, classes=(classes,) * 3))
        for name, caller in callers.items():
            config = write(folder, tables, EVERY_FEATURE)
            yield f"Every feature, {3 * classes} classes, by {name}", measure(*caller, config)


def district_rows(folder, rng):
    tables = district_of(30, rng)
    configs = [write(folder, tables) for _ in range(REPEATS)]
    fresh, published = iter(configs), iter(configs)
    yield "30 schools", typical(lambda: run(next(fresh)))

    name, table = tables.popitem()
    table.loc[:9, "Maths"] = 5
    for config in configs:
        schools.write_school(config.parent, {name: table})
    yield "The same after one school's file is corrected", typical(lambda: run(next(published)))


def dask_rows(folder, rng):
    tables = district_of(200, rng)
    yield "200 schools on threads", run(write(folder, tables))
    yield "The same on two Dask workers", run(write(folder, tables, "runner: {dask: {workers: 2}}"))


def cohort_rows(folder, rng):
    table = schools.term(rng, rng.normal(0, 0.5, 5000))
    yield "5,000 classes in one cohort", run(write(folder, {"Term 1": table}))
    if STAR.exists():
        config = folder / "star.yaml"
        config.write_text(f"exports: {STAR}\nscale: observed\ncompare_within: []")
        yield "STAR: 340 classes in one cohort, 4 years", run(config)


ROWS = {
    "school": school_rows,
    "features": feature_rows,
    "district": district_rows,
    "dask": dask_rows,
    "cohort": cohort_rows,
}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "empty.py").write_text(EMPTY_FLOW)

        def empty_flow():
            settings = {"PREFECT_HOME": str(folder / "prefect"), "PREFECT_API_URL": ""}
            return measure(sys.executable, folder / "empty.py", **NO_TELEMETRY, **settings)

        empty_flow()  # the first run also creates Prefect's database
        baseline, memory = typical(empty_flow)
        print("| Work | Seconds | Times the empty flow | Peak MB |\n|---|--:|--:|--:|")
        print(f"| The empty flow | {baseline:.2f} | 1 | {memory:.0f} |")
        for name in sys.argv[1:] or ROWS:
            for work, (seconds, memory) in ROWS[name](folder, np.random.default_rng()):
                cells = f"{seconds:.2f}", f"{seconds / baseline:.2f}", str(round(memory) or "")
                print(f"| {work} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
