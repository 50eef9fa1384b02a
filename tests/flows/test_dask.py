"""Dask gives the results that threads do."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from kits import schools
from kits.installed import analyses, classlens, terms
from kits.mailbox_server import free_port
from kits.places import PUBLIC_DATA

from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports

pytest.importorskip("prefect_dask")
BARODA = PUBLIC_DATA / "baroda"


def test_a_local_cluster(tmp_path):
    config = schools.write_school(tmp_path, terms(), "runner: {dask: {workers: 2}}")
    finished = classlens("run", config)
    assert finished.returncode == 0, finished.stderr
    plain = json.loads(analyse_exports(load_config(config)).model_dump_json())
    assert analyses(tmp_path / "out") == plain["analyses"]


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


@pytest.mark.skipif(not BARODA.exists(), reason="the Baroda marks are not beside the checkout")
def test_baroda_on_a_separate_scheduler(tmp_path, scheduler):
    for name, runner in {"threads": "threads", "dask": {"dask": {"address": scheduler}}}.items():
        config = {"exports": str(BARODA), "scale": {"worst": 0, "best": 50}, "output": name}
        config |= {"compare_within": ["year"], "on_bad_marks": "drop", "runner": runner}
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        finished = classlens("run", tmp_path / "config.yaml")
        assert finished.returncode == 0, finished.stderr
    assert analyses(tmp_path / "dask") == analyses(tmp_path / "threads")
