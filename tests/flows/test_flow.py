"""The job's behaviour, on one real Prefect server shared by all these tests."""

import json

import numpy as np
import pandas as pd
import pytest
from kits import schools
from kits.installed import (
    RECIPIENTS,
    analyses,
    mail_settings,
    notices,
    reports_received,
    terms,
    wait_until,
)
from kits.mailbox_server import Mailbox
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.sorting import FlowRunSort

from classlens.algorithms.registry import METHODS
from classlens.configs import InputError, load_config
from classlens.flows import cli
from classlens.flows.job import run_job
from classlens.flows.term_report import run_term_report, term_report
from classlens.reports.render import school_files, school_key
from classlens.reports.scope import for_school
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.analysis import methods
from classlens.tasks.mail.dispatch import MailOptions
from classlens.tasks.steps import MailFailed
from classlens.tasks.store import fingerprint

pytestmark = [pytest.mark.usefixtures("prefect"), pytest.mark.slow]
FEW = "methods: [ward, width_tree]\n"


def run(config, **options):
    ending = run_job(config, MailOptions(**options), show_changes=True, run_flow=run_term_report)
    return ending.exit_code, "\n".join(ending.lines + ending.troubles)


@pytest.fixture
def mailbox():
    with Mailbox() as mailbox:
        yield mailbox


def test_the_flow_stores_what_the_plain_function_gives(tmp_path):
    config = schools.write_school(tmp_path, terms())
    assert run(config)[0] == 0
    plain = json.loads(analyse_exports(load_config(config)).model_dump_json())
    assert analyses(tmp_path / "out") == plain["analyses"]

    (stored,) = (tmp_path / "out" / "runs").iterdir()
    marks = pd.read_parquet(stored / "marks.parquet")
    assert len(marks) == 2 * 180 * 3 and (marks["share"] == marks["score"] / 10).all()
    standardised = marks.groupby(["term", "subject"], observed=True)["standardised"]
    assert np.allclose(standardised.mean(), 0) and np.allclose(standardised.std(), 1)
    assert len(pd.read_parquet(stored / "tables" / "methods.parquet")) == 2 * 6 * len(METHODS)


def test_only_what_a_change_affects_is_recomputed(tmp_path):
    tables = terms(3)
    config = schools.write_school(tmp_path, terms(2), FEW)
    assert "Computed 6 results and reused 0" in run(config)[1]
    assert "its report stands" in run(config)[1]
    before = analyses(tmp_path / "out")

    schools.write_school(tmp_path, tables, FEW)
    said = run(config)[1]
    assert "Computed 3 results and reused 6" in said and "Term 3, Year 10: new" in said
    assert analyses(tmp_path / "out")[:2] == before

    tables["Term 1"].loc[:9, "math"] = 1
    schools.write_school(tmp_path, tables, FEW)
    said = run(config)[1]
    assert "Computed 3 results and reused 6" in said and "10A1's math mean was" in said

    schools.write_school(tmp_path, {}, "methods: [{name: ward, rule: silhouette}, width_tree]")
    assert "Computed 3 results and reused 6" in run(config)[1]
    schools.write_school(tmp_path, {}, FEW + "language: vi")
    assert "Computed 0 results and reused 9" in run(config)[1]


def test_a_failing_method_is_reported_and_loses_no_other(tmp_path, monkeypatch):
    real = methods.run_method

    def fragile(name, *arguments):
        if name == "ward":
            raise ValueError("row S000001")
        return real(name, *arguments)

    config = schools.write_school(tmp_path, terms(1), FEW)
    with monkeypatch.context() as patch:
        patch.setattr(methods, "run_method", fragile)
        code, said = run(config)
    found = analyses(tmp_path / "out")[0]["methods"]
    assert (code, found["ward"]["status"], found["width_tree"]["status"]) == (1, "failed", "ok")
    assert "ValueError" in said and "S000001" not in said + found["ward"]["reason"]
    assert run(config)[0] == 0


def test_mail_goes_once_a_term_unless_resent(tmp_path, mailbox):
    run(schools.write_school(tmp_path, terms(1), FEW))
    config = schools.write_school(tmp_path, {}, FEW + mail_settings(mailbox))
    run(config, send=False)
    saved = {path.stem for path in (tmp_path / "out" / "mail").rglob("*.eml")}
    assert not mailbox.received and saved == {"preview", *RECIPIENTS}
    assert [run(config)[0], run(config)[0]] == [0, 0]
    schools.write_school(tmp_path, terms(1, seed=1), FEW + mail_settings(mailbox))
    run(config)
    assert reports_received(mailbox) == sorted(RECIPIENTS)
    run(config, resend=True)
    assert reports_received(mailbox) == sorted(2 * RECIPIENTS)


def test_an_incomplete_term_is_published_but_not_mailed(tmp_path, mailbox):
    tables = terms(2)
    tables["Term 2"] = tables["Term 2"].query("`class` != '10A3'")
    config = schools.write_school(tmp_path, tables, FEW + mail_settings(mailbox))
    assert [run(config)[0], run(config)[0]] == [1, 1]
    assert len(analyses(tmp_path / "out")) == 2 and not reports_received(mailbox)
    (notice,) = notices(mailbox)
    assert "10A3" in notice and "--allow-partial" in notice
    assert run(config, allow_partial=True)[0] == 0
    assert reports_received(mailbox) == sorted(RECIPIENTS)


def test_the_operator_hears_of_a_bad_mark_but_not_its_value(tmp_path, mailbox):
    tables = terms(1)
    tables["Term 1"].loc[3, "math"] = 77.125
    with pytest.raises(InputError):
        run(schools.write_school(tmp_path, tables, mail_settings(mailbox)))
    (notice,) = notices(mailbox)
    assert "Term 1.csv" in notice and "77.125" not in notice
    assert not (tmp_path / "out" / "report.html").exists()


def test_one_schools_bad_file_holds_back_no_other(tmp_path):
    tables = schools.district(np.random.default_rng(0), 3, years=[10], classes=3, subjects=2)
    tables["School 2/Term 2"].iloc[0, -1] = 55
    code, said = run(schools.write_school(tmp_path, tables, FEW))
    assert code == 2 and "School 2/Term 2.csv" in said
    assert len(list((tmp_path / "out" / "schools").glob("*/report.html"))) == 2
    assert "School 2" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_runs_are_listed_and_purged_but_sent_mail_is_remembered(tmp_path, mailbox, capsys):
    for seed in range(2):
        config = schools.write_school(tmp_path, terms(1, seed), FEW + mail_settings(mailbox))
        run(config)
    assert cli.run(["runs", str(config)]) == 0
    assert capsys.readouterr().out.count("Term 1") == 2
    output = tmp_path / "out"
    cli.run(["purge", str(config), "--dry-run"])
    assert len(list(output.glob("runs/*/marks.parquet"))) == 2
    cli.run(["purge", str(config)])
    assert [path.name[:4] for path in (output / "runs").iterdir()] == ["0002"]
    assert not [*output.rglob("marks.parquet"), *output.rglob("*.eml"), *output.glob("state/cache")]
    assert (output / "report.html").exists() and run(config)[0] == 0
    assert reports_received(mailbox) == sorted(RECIPIENTS)


def newest_flow_run(client):
    (flow_run,) = client.read_flow_runs(sort=FlowRunSort.START_TIME_DESC, limit=1)
    return flow_run


def ended_tasks(client, flow_run):
    """Their states by name. Prefect records task runs late, in any order, and the state last."""
    tasks = client.read_task_runs(flow_run_filter=FlowRunFilter(id={"any_": [flow_run.id]}))
    return {
        task.name.rpartition("-")[0] or task.name: task.state.name
        for task in tasks
        if task.state and task.state.is_final()
    }


def test_prefect_sees_each_step_and_a_failed_mail(tmp_path, mailbox):
    mailbox.refuse = set(RECIPIENTS)
    config = schools.write_school(tmp_path, terms(1), FEW + mail_settings(mailbox))
    with pytest.raises(MailFailed):
        term_report(config)
    completed = [
        *(
            "read_exports",
            "standardise",
            "compare_terms",
            "round_for_recipients",
            "render_report",
            "publish",
        ),
        "analyse: from Term 1",
        *(f"{name}: Term 1" for name in ("densities", "verdict", "ward", "width_tree")),
    ]
    expected = dict.fromkeys(completed, "Completed") | {"send_mail": "Failed"}
    with get_client(sync_client=True) as client:
        flow_run = newest_flow_run(client)
        assert flow_run.parameters["config_path"] == str(config) and flow_run.state.is_failed()
        wait_until(lambda: ended_tasks(client, flow_run).keys() >= expected.keys())
        assert ended_tasks(client, flow_run) == expected
    assert (tmp_path / "out" / "report.html").exists()


def test_a_new_template_recomputes_no_method(tmp_path, monkeypatch):
    config = schools.write_school(tmp_path, terms(1), FEW)
    run(config)
    read_bytes = fingerprint.Path.read_bytes

    def edited(path):
        return read_bytes(path) + b" " * (path.suffix in (".jinja", ".css", ".po"))

    monkeypatch.setattr(fingerprint.Path, "read_bytes", edited)
    for version in ("code_version", "analysis_version"):
        getattr(fingerprint, version).cache_clear()
    try:
        assert "Computed 0 results and reused 3" in run(config)[1]
    finally:
        fingerprint.code_version.cache_clear()


def test_a_damaged_cache_entry_is_computed_again(tmp_path):
    config = schools.write_school(tmp_path, terms(1), FEW)
    run(config)
    before = analyses(tmp_path / "out")
    one, other, _ = sorted((tmp_path / "out" / "state" / "cache").iterdir())
    one.write_bytes(one.read_bytes().replace(b"1,", b"2,", 1))
    other.write_bytes(other.read_bytes()[:100])
    said = run(schools.write_school(tmp_path, {}, FEW + "language: vi"))[1]
    assert "Computed 2 results and reused 1" in said and analyses(tmp_path / "out") == before


def test_correcting_one_school_recomputes_that_school_alone(tmp_path):
    tables = schools.district(np.random.default_rng(0), 3, years=[10], classes=3, subjects=2)
    assert "Computed 9 results and reused 0" in run(schools.write_school(tmp_path, tables, FEW))[1]
    tables["School 2/Term 2"].loc[:5, "math"] = 1
    config = schools.write_school(tmp_path, tables, FEW)
    assert "Computed 3 results and reused 6" in run(config)[1]
    plain = json.loads(analyse_exports(load_config(config)).model_dump_json())
    assert analyses(tmp_path / "out") == plain["analyses"]


def test_a_schools_files_do_not_depend_on_the_other_schools(tmp_path):
    tables = schools.district(np.random.default_rng(0), 3, years=[10], classes=3, subjects=2)
    keys, files = set(), []
    for mark in (1, 9):
        tables["School 2/Term 2"].loc[:5, "math"] = mark
        results = analyse_exports(load_config(schools.write_school(tmp_path, tables, FEW)))
        own = for_school(results, "School 1")
        keys.add(school_key(own))
        files.append(school_files(own, "en"))
    assert len(keys) == 1 and files[0] == files[1]
