"""The installed command, as users run it."""

import base64
import json
import os
import socket
import subprocess
import sys
import zipfile
from importlib.resources import files

import httpx
import numpy as np
import pytest
from kits import schools
from kits.installed import (
    RECIPIENTS,
    classlens,
    mail_settings,
    prefect_rows,
    reports_received,
    servers_of,
    start,
    terms,
    wait_until,
)
from kits.mailbox_server import Mailbox

from classlens.algorithms.registry import METHODS
from classlens.configs import load_config
from classlens.flows import cli
from classlens.tasks.analyse import analyse_exports

TRACER = """
import os, sys
def trace(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo"):
        address = arguments[:1] if event == "socket.getaddrinfo" else arguments[1]
        if isinstance(address, tuple):
            host = address[0].decode() if isinstance(address[0], bytes) else address[0]
            with open(os.environ["TRACE_FILE"], "a") as file:
                print(host, file=file)
sys.addaudithook(trace)
"""


@pytest.mark.slow
def test_the_demo_tells_its_story_and_runs_each_method_as_a_task(tmp_path):
    finished = classlens("demo", "--out", tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert "11A6" in finished.stdout and finished.stdout.strip().endswith("report.html")
    assert "invented" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "methods.html").is_file()

    done = prefect_rows(tmp_path, "select name from task_run where state_type = 'COMPLETED'")
    for method in METHODS:
        assert any(name.startswith(f"{method}: ") for (name,) in done)
    assert prefect_rows(tmp_path, "select * from task_run where state_type != 'COMPLETED'") == []
    assert prefect_rows(tmp_path, "select state_type from flow_run") == [("COMPLETED",)]
    assert prefect_rows(tmp_path, "select distinct name from log") == [("classlens.run",)]


def test_the_demo_leaves_a_real_config_alone(tmp_path):
    config = schools.write_school(tmp_path, terms(1))
    assert cli.run(["demo", "--out", str(tmp_path)]) == 2
    assert config.read_text().startswith("exports")


def test_the_tan_quoi_example_reads():
    config = load_config(files("classlens.configs") / "examples" / "tan_quoi" / "config.yaml")
    (analysis,) = analyse_exports(config).analyses
    assert (analysis.subjects, len(analysis.classes)) == (("math", "physics"), 14)
    assert analysis.classes[0].means["math"] == pytest.approx(7.165714)


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["--help"], ["check", "config.yaml"]])
def test_light_commands_do_not_import_prefect(tmp_path, arguments):
    schools.write_school(tmp_path, terms(1))
    finished = classlens(
        *arguments, cwd=tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert finished.returncode == 0 and "argparse" in imported
    assert not imported & {"prefect", "scipy", "numba"}


@pytest.mark.slow
def test_a_users_mistake_exits_with_2_and_names_the_cell(tmp_path):
    tables = terms(1)
    tables["Term 1"].loc[3, "math"] = 85.125
    finished = classlens("run", schools.write_school(tmp_path, tables))
    assert finished.returncode == 2 and "Traceback" not in finished.stderr
    assert all(part in finished.stderr for part in ("Term 1.csv", "row 5", "math", "85.125"))
    for saved_error in tmp_path.glob("out/state/prefect/storage/*"):
        assert b"85.125" not in base64.b64decode(saved_error.read_bytes())


def test_init_writes_a_config_that_checks_and_never_overwrites_one(tmp_path, monkeypatch, capsys):
    schools.write_school(tmp_path, terms(1)).unlink()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True, raising=False)
    answers = iter(["no", "0 20"])
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    assert [cli.run(["init", "exports"]), cli.run(["check", "config.yaml"])] == [0, 0]
    assert load_config("config.yaml").scale.best == 20
    assert cli.run(["init", "exports"]) == 2


@pytest.mark.slow
def test_the_server_needs_a_password_and_ends_with_a_killed_command(tmp_path):
    process = start("run", schools.write_school(tmp_path, terms(6)))
    try:
        (server,) = wait_until(lambda: servers_of(tmp_path))
        (listening,) = wait_until(
            lambda: [each.laddr for each in server.net_connections() if each.status == "LISTEN"]
        )
        url = f"http://127.0.0.1:{listening.port}/api/flow_runs/count"
        assert listening.ip == "127.0.0.1"
        assert httpx.post(url, trust_env=False, timeout=60).status_code == 401
    finally:
        process.kill()
        process.wait()
    wait_until(lambda: not servers_of(tmp_path), 10)


@pytest.mark.slow
def test_nothing_private_is_kept_and_nothing_leaves_loopback(tmp_path):
    tables = terms(2)
    for table in tables.values():
        table["student_id"] = "MARKERID" + table["student_id"]
        table.insert(1, "name", [f"Markername {row}" for row in table.index])
    tables["Term 2"].loc[5, "math"] = 4711.25
    (tmp_path / "sitecustomize.py").write_text(TRACER)
    mailbox = Mailbox(tmp_path, security="starttls", password="MARKERPASSWORD")
    with socket.create_server(("127.0.0.1", 0)) as decoy, mailbox:
        stray = f"http://127.0.0.1:{decoy.getsockname()[1]}"
        (tmp_path / ".env").write_text(f"PREFECT_API_URL={stray}/api")
        proxies = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy")
        env = os.environ | dict.fromkeys(proxies, stray) | {"NO_PROXY": "", "no_proxy": ""}
        env |= {"PREFECT_API_URL": f"{stray}/api", "SMTP_PASSWORD": "MARKERPASSWORD"}
        env |= {"PYTHONPATH": str(tmp_path), "TRACE_FILE": str(tmp_path / "trace")}
        settings = "on_bad_marks: drop\n" + mail_settings(mailbox, password_env="SMTP_PASSWORD")
        config = schools.write_school(tmp_path, tables, settings)
        finished = classlens("run", config, env=env, cwd=tmp_path)
        decoy.setblocking(False)
        with pytest.raises(BlockingIOError):
            decoy.accept()

    assert finished.returncode == 0, finished.stderr
    assert reports_received(mailbox) == sorted(RECIPIENTS)
    assert set((tmp_path / "trace").read_text().split()) <= {"127.0.0.1", "::1"}
    stored = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert not [path for path in stored if path.stat().st_mode & 0o077]
    parts = (part for mail in mailbox.received for part in mail.message.walk())
    everything = [(finished.stdout + finished.stderr).encode(), *map(opened, stored)]
    everything += [part.get_payload(decode=True) or b"" for part in parts]
    for marker in (b"markerid", b"markername", b"markerpassword", b"4711.25"):
        assert not any(marker in content.lower() for content in everything)


def opened(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


@pytest.mark.slow
def test_a_schools_own_prefect_server_is_used_when_the_config_names_it(tmp_path, prefect):
    def flow_runs():
        auth = tuple(prefect.login.split(":"))
        return httpx.post(f"{prefect.url}/flow_runs/count", auth=auth, trust_env=False).json()

    before = flow_runs()
    settings = f"methods: ward\nprefect: {json.dumps({'url': prefect.url, 'auth_env': 'LOGIN'})}"
    config = schools.write_school(tmp_path, terms(1), settings)
    assert classlens("run", config, env=os.environ | {"LOGIN": prefect.login}).returncode == 0
    assert flow_runs() == before + 1
    assert not list(tmp_path.rglob("*.db"))


@pytest.mark.slow
def test_the_algorithms_are_a_library_without_prefect_or_pandas():
    code = (
        "import sys, classlens.algorithms as a; [getattr(a, name) for name in a.__all__];"
        "print({'prefect', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.slow
def test_a_library_call_leaves_the_callers_settings_as_they_were(tmp_path):
    code = """
import gc, os
from classlens.flows.job import run_job
before = dict(os.environ), gc.get_threshold()
assert run_job("config.yaml").exit_code == 0
from prefect.settings import get_current_settings
settings = get_current_settings()
print((dict(os.environ), gc.get_threshold()) == before, settings.api.url, settings.logging.level)
"""
    schools.write_school(tmp_path, terms(1), "methods: ward")
    env = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    env |= {"PREFECT_HOME": str(tmp_path / "home"), "PREFECT_LOGGING_LEVEL": "DEBUG"}
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env, text=True)
    assert said.split() == ["True", "None", "DEBUG"]


@pytest.mark.slow
def test_loops_compile_with_nowhere_to_cache_them(tmp_path):
    """Code given on the command line has no file, and so numba finds no folder for it."""
    code = "from classlens.algorithms.compiling import compiled; print(compiled(lambda: 7)())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "7"


def test_a_reader_that_stops_early_causes_no_traceback(tmp_path):
    config = schools.write_school(tmp_path, terms(1))
    with start("runs", config, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_check_refuses_a_cohort_that_run_would(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("classlens.tasks.analysis.standardise.MAX_CLASSES", 5)
    assert cli.run(["check", str(schools.write_school(tmp_path, terms(1)))]) == 2
    assert "6 classes would be compared" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "name"), [("run", "latest/minutes.docx"), ("rebalance", "rebalance/classes.xlsx")]
)
def test_a_file_in_the_way_stops_a_command_before_it_writes(tmp_path, capsys, command, name):
    config, path = schools.write_school(tmp_path, terms(1)), tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert cli.run([command, str(config)]) == 2
    assert str(path) in capsys.readouterr().err
    assert set((tmp_path / "out").rglob("*")) == {path.parent, path}


def test_check_refuses_a_baseline_that_is_no_term(tmp_path, capsys):
    config = schools.write_school(tmp_path, terms(2), "baseline: Term 9")
    assert cli.run(["check", str(config)]) == 2
    assert 'no term is called "Term 9"' in capsys.readouterr().err


@pytest.mark.slow
def test_the_terminal_shows_the_cell_that_kept_one_school_out(tmp_path):
    tables = schools.district(np.random.default_rng(0), 2, years=[10], classes=3, terms=1)
    tables["School 2/Term 1"].iloc[0, -1] = 55.125
    finished = classlens("run", schools.write_school(tmp_path, tables, "methods: ward"))
    assert finished.returncode == 2 and "55.125" in finished.stderr
    assert (tmp_path / "out" / "report.html").exists()
