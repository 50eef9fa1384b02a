"""What Prefect's database keeps."""

import sqlite3
from contextlib import closing

import pytest
from kits.installed import wait_until
from prefect import flow, task

from classlens.flows.server import history
from classlens.tasks.run_log import run_log

pytestmark = pytest.mark.slow


@task(name="failing step")
def failing_step():
    run_log.info("Read %d marks.", 240)
    raise ValueError("a row of the exports")


@flow(name="logging flow")
def logging_flow():
    failing_step(return_state=True)


def test_only_our_lines_are_stored_and_old_runs_go_whole(prefect, tmp_path, monkeypatch, capsys):
    with prefect.connected():
        for _ in range(3):
            logging_flow()
    assert capsys.readouterr().err == ""

    ours = (
        "flow_run_id in (select r.id from flow_run r join flow f on f.id = r.flow_id"
        " where f.name = 'logging flow')"
    )
    with (
        closing(sqlite3.connect(prefect.log.with_name(history.DATABASE))) as live,
        closing(sqlite3.connect(tmp_path / history.DATABASE)) as copy,
    ):
        wait_until(
            lambda: len(live.execute(f"select id from task_run where {ours}").fetchall()) == 3
        )
        live.backup(copy)
        lines = copy.execute(f"select message from log where {ours}").fetchall()
        assert lines == [("Read 240 marks.",)] * 3

        (tmp_path / "prefect-3.9.0.db").touch()
        history.prune_history(tmp_path, keep=1)
        for table in ("log", "task_run"):
            assert copy.execute(f"select count(*) from {table} where {ours}").fetchone() == (1,)
        assert not copy.execute("pragma foreign_key_check").fetchall()
        orphans = "select * from log where flow_run_id not in (select id from flow_run)"
        assert not copy.execute(orphans).fetchall()
    assert not (tmp_path / "prefect-3.9.0.db").exists()
