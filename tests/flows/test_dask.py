"""Dask gives the results that threads do."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from kits import schools
from kits.installed import analyses, classlens, terms
from kits.mailbox_server import free_port

from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports

pytest.importorskip("prefect_dask")
pytestmark = pytest.mark.slow


def run_and_compare(config):
    finished = classlens("run", config)
    assert finished.returncode == 0, finished.stderr
    plain = json.loads(analyse_exports(load_config(config)).model_dump_json())
    assert analyses(config.parent / "out") == plain["analyses"]


def test_a_local_cluster(tmp_path):
    run_and_compare(schools.write_school(tmp_path, terms(), "runner: {dask: {workers: 2}}"))


@pytest.fixture
def scheduler(tmp_path):
    port = free_port()
    address, local = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, *local, "--no-nanny", "--nthreads", "1", "--local-directory", "."]
    with ExitStack() as stack:
        for arguments in (["scheduler", "--port", str(port), *local], worker, worker):
            command = [sys.executable, "-m", "dask", *arguments]
            env = os.environ | {"DO_NOT_TRACK": "1"}
            process = subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
        yield address


def test_a_district_on_a_separate_scheduler(tmp_path, scheduler):
    tables = schools.district(np.random.default_rng(0), 3, years=[10], classes=3, subjects=2)
    config = schools.write_school(tmp_path, tables, f"runner: {{dask: {{address: '{scheduler}'}}}}")
    run_and_compare(config)
    assert len(list((tmp_path / "out" / "schools").glob("*/report.html"))) == 3
