"""Things that go wrong around a run. Each mishap asserts that nothing is lost or sent twice."""

import json
import resource
import shutil
import time
from contextlib import suppress

from kits import schools
from kits.installed import (
    RECIPIENTS,
    analyses,
    classlens,
    mail_settings,
    reports_received,
    servers_of,
    start,
    terms,
    wait_until,
)
from kits.mailbox_server import Mailbox

from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports


class School:
    """Has had a run for its first term. The second term's exports have just arrived."""

    def __init__(self, folder, ready=None):
        self.folder, self.output, self.mailbox = folder, folder / "out", Mailbox()
        settings = "methods: [ward, average, single, complete]\n"
        settings += mail_settings(self.mailbox, timeout=2)
        if ready:
            shutil.copytree(ready / "out", self.output, symlinks=True)
        else:
            first = schools.write_school(folder, terms(1), settings)
            assert classlens("run", first, "--no-email").returncode == 0
        self.config = schools.write_school(folder, terms(2), settings)

    def clean_analyses(self):
        """What a run with no mishap finds."""
        return json.loads(analyse_exports(load_config(self.config)).model_dump_json())["analyses"]

    def run(self, *flags, **options):
        finished = classlens("run", self.config, *flags, **options)
        assert "Traceback" not in finished.stderr, finished.stderr
        self.check_nothing_is_broken()
        return finished

    def check_nothing_is_broken(self):
        wait_until(lambda: not servers_of(self.output), 10)
        results = json.loads((self.output / "results.json").read_bytes())
        report = (self.output / "report.html").read_text(encoding="utf-8")
        assert report.rstrip().endswith("</html>")
        (stored,) = self.output.glob(f"runs/*-{results['provenance']['run']}/report.html")
        assert report == stored.read_text(encoding="utf-8")
        received = reports_received(self.mailbox)
        assert len(received) == len(set(received))

    def check_recovery(self, clean, *, unsure=0):
        """`unsure` recipients may have been cut off in mid-message, and are left to a person."""
        finished = self.run()
        assert analyses(self.output) == clean
        in_doubt = [each for each in RECIPIENTS if f"{each} may or may not" in finished.stderr]
        assert len(in_doubt) <= unsure and finished.returncode == bool(in_doubt), finished.stderr
        assert {*reports_received(self.mailbox), *in_doubt} == set(RECIPIENTS)


def killed(school, clean, *, after=0.0, once=None):
    """Killed `after` some seconds, counted from the start or from when `once(school)` holds."""
    with school.mailbox:
        process = start("run", school.config)
        if once:
            wait_until(lambda: once(school) or process.poll() is not None)
        time.sleep(after)
        with suppress(ProcessLookupError):
            process.kill()
        process.wait()
        school.check_nothing_is_broken()
        school.check_recovery(clean, unsure=1)


def is_writing(school):
    return (school.output / "runs" / ".draft").exists()


def file_size_limit(school, clean, *, limit=100_000):
    """As on a full disk, writes fail part way."""

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    with school.mailbox:
        assert school.run(preexec_fn=limited).returncode == 1
        school.check_recovery(clean)


def damaged_cache(school, clean):
    entries = sorted((school.output / "state" / "cache").iterdir())
    entries[0].write_bytes(entries[0].read_bytes()[:200])
    entries[1].write_bytes(b"")
    entries[2].write_bytes(entries[3].read_bytes())
    for entry in entries[3:]:
        before, labels, after = entry.read_text().partition("labels")
        entry.write_text(before + labels + after.replace("0", "1", 1))
    with school.mailbox:
        school.check_recovery(clean)


def two_at_once(school, clean):
    with school.mailbox:
        both = [start("run", school.config) for _ in range(2)]
        assert [process.wait(300) for process in both] == [0, 0]
        assert len(list((school.output / "runs").iterdir())) == 2
        school.check_recovery(clean)


def mail_server_down(school, clean):
    assert school.run().returncode == 1
    assert analyses(school.output) == clean
    with school.mailbox:
        school.check_recovery(clean)


def mail_server_slow(school, clean):
    school.mailbox.delay = 3
    with school.mailbox:
        assert school.run().returncode == 1
        school.mailbox.delay = 0
        school.check_recovery(clean, unsure=2)


def recipient_refused(school, clean):
    school.mailbox.refuse = {RECIPIENTS[0]}
    with school.mailbox:
        finished = school.run()
        assert finished.returncode == 1 and f"{RECIPIENTS[0]} was refused" in finished.stderr
        assert reports_received(school.mailbox) == RECIPIENTS[1:]
        school.mailbox.refuse = set()
        school.check_recovery(clean)
