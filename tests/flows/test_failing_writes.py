"""Each file write and rename of a run fails in turn. Nothing is half done, doubled or lost."""

import errno
import os
import shutil
from contextlib import suppress
from email.message import EmailMessage
from itertools import count

import pytest
from kits import schools
from kits.installed import RECIPIENTS, mail_settings, reports_received, terms
from kits.mailbox_server import Mailbox

from classlens.configs import load_config
from classlens.flows.job import run_job
from classlens.reports.privacy import recipients_copy
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.analysis.standardise import standardised_cohorts
from classlens.tasks.inputs import read_inputs
from classlens.tasks.mail.dispatch import dispatch
from classlens.tasks.store.contents import run_files
from classlens.tasks.store.runs import publish

pytestmark = pytest.mark.slow
PAGES = ("report.html", "report.xlsx", "methods.html")


class Killed(BaseException):
    pass


class Disk:
    """Fails at one step. After a kill every later step fails too, so nothing can tidy up."""

    def __init__(self, patch, failing_step, *, kills):
        self.steps, self.failing_step, self.kills = 0, failing_step, kills
        patch.setattr(os, "fsync", self.guarded(lambda _: None))  # the end of each write
        for name in ("replace", "rename", "symlink"):
            patch.setattr(os, name, self.guarded(getattr(os, name)))
        for name in ("unlink", "rmdir"):
            patch.setattr(os, name, self.guarded(getattr(os, name), is_step=False))

    def guarded(self, function, *, is_step=True):
        def step(*arguments, **options):
            self.steps += is_step
            if self.kills and self.steps >= self.failing_step:
                raise Killed
            if is_step and self.steps == self.failing_step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return function(*arguments, **options)

        return step


def prepared_job(config_path):
    """The files of a run, and the job that stores and mails them, with no Prefect."""
    config = load_config(config_path)
    inputs, results = read_inputs(config), analyse_exports(config)
    cohorts = standardised_cohorts(inputs.reading, config)
    pages = {name: f"{name} of {results.terms[-1]}".encode() for name in PAGES}
    files = dict(run_files(config, inputs, cohorts, results, recipients_copy(results), pages))
    # One table stands for all.
    files = {name: files[name] for name in files if "/" not in name or "classes" in name}

    def flow(_, config, options):
        run = publish(config.output, results.provenance.run, files.items())
        return dispatch(config, run, options)

    return files, lambda: run_job(config_path, run_flow=flow)


def copy_folder(source, target):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, symlinks=True, copy_function=shutil.copy)


@pytest.mark.parametrize("kills", [False, True], ids=["disk full", "killed"])
@pytest.mark.parametrize("has_links", [True, False], ids=["links", "copies"])
def test_a_failure_at_any_step(tmp_path, monkeypatch, kills, has_links):
    output, start = tmp_path / "out", tmp_path / "start"
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr("classlens.reports.email.compose", lambda *_, **__: EmailMessage())
    if not has_links:
        monkeypatch.setattr("classlens.tasks.store.shown._link", lambda *_: False)
    with Mailbox() as mailbox:
        settings = "methods: ward\n" + mail_settings(mailbox)
        old, job = prepared_job(schools.write_school(tmp_path, terms(1), settings))
        job()
        (output / "report.xlsx").write_bytes(b"the head's edits")
        (output / "mail" / "letter.txt").write_bytes(b"the head's letter")
        copy_folder(output, start)
        new, job = prepared_job(schools.write_school(tmp_path, terms(2), settings))

        for step in count(1):
            copy_folder(start, output)
            mailbox.received.clear()
            with monkeypatch.context() as patch, suppress(Killed, OSError):
                disk = Disk(patch, step, kills=kills)
                job()
            for name in ("report.html", "methods.html", "results.json"):
                assert (output / name).read_bytes() in (old[name], new[name]), step

            said = "\n".join(job().troubles)
            received = reports_received(mailbox)
            in_doubt = {address for address in RECIPIENTS if f"{address} may or may not" in said}
            assert len(received) == len(set(received)), step
            assert {*received, *in_doubt} == set(RECIPIENTS), step
            for name in (*PAGES, "results.json"):
                assert (output / name).read_bytes() == new[name], step
            left = {path.read_bytes() for path in output.rglob("*") if path.is_file()}
            assert {b"the head's edits", b"the head's letter"} <= left, step
            if disk.steps < step:
                break
    assert step > 25
