"""Whole commands, from a cold start, beside an empty 60-task flow on Prefect's defaults."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import numpy as np
import psutil
from kits import schools
from kits.installed import COMMAND

from classlens.tasks import NO_TELEMETRY

STAR = Path(__file__).parents[2] / "shared/data/star"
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


def new_school(folder, rng):
    sizes, levels = rng.integers(32, 41, 14), np.arange(14) % 3 - 1.0
    terms = {f"Term {n}": schools.term(rng, levels, sizes=sizes) for n in (1, 2, 3)}
    return schools.write_school(tempfile.mkdtemp(dir=folder), terms)


def trials(folder, rng):
    """(work, the most that it may take as a multiple of the empty flow, its measures)"""
    school = new_school(folder, rng)
    measure(COMMAND, "run", school)
    yield "`run`, new marks", 1.2, typical(lambda: measure(COMMAND, "run", new_school(folder, rng)))
    yield (
        "`run`, first after installing",
        2.5,
        measure(COMMAND, "run", new_school(folder, rng), NUMBA_CACHE_DIR=str(folder / "numba")),
    )
    yield "`run`, nothing changed", 0.25, typical(lambda: measure(COMMAND, "run", school))
    yield "`check`", 0.15, typical(lambda: measure(COMMAND, "check", school))
    yield "`--help`", 0.04, typical(lambda: measure(COMMAND, "--help"))
    yield "`rebalance`", None, typical(lambda: measure(COMMAND, "rebalance", school))
    for count, most in ((5, None), (50, 15)):
        config = schools.write_school(folder / str(count), schools.district(rng, count))
        yield f"`run`, a district of {count} schools", most, measure(COMMAND, "run", config)
    if STAR.exists():
        config = folder / "star.yaml"
        config.write_text(f"exports: {STAR}\nscale: observed\ncompare_within: []")
        yield "`run`, STAR as one cohort", 8, measure(COMMAND, "run", config)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "empty.py").write_text(EMPTY_FLOW)

        def empty_flow():
            settings = NO_TELEMETRY | {
                "PREFECT_HOME": str(folder / "prefect"),
                "PREFECT_API_URL": "",
            }
            return measure(sys.executable, folder / "empty.py", **settings)

        empty_flow()  # the first run also creates Prefect's database
        baseline, memory = typical(empty_flow)
        print("| Work | Seconds | Times the empty flow | Target | Peak MB |\n|---|--:|--:|--:|--:|")
        print(f"| The empty flow | {baseline:.2f} | 1 | | {memory:.0f} |")
        for work, most, (seconds, memory) in trials(folder, np.random.default_rng()):
            cells = f"{seconds:.2f}", f"{seconds / baseline:.2f}", most or "", round(memory) or ""
            print(f"| {work} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
