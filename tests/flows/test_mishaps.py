"""A few of the mishaps that benchmarks/faults.py runs in full."""

import pytest
from kits.installed import analyses

pytest.importorskip("resource", reason="these need a POSIX system")

from kits import mishaps


@pytest.fixture(scope="module")
def ready(tmp_path_factory):
    return mishaps.School(tmp_path_factory.mktemp("ready")).folder


@pytest.fixture(scope="module")
def clean(ready, tmp_path_factory):
    school = mishaps.School(tmp_path_factory.mktemp("clean"), ready)
    school.run("--no-email")
    return analyses(school.output)


def test_a_kill_while_the_report_is_written(ready, clean, tmp_path):
    mishaps.killed(mishaps.School(tmp_path, ready), clean, once=mishaps.is_writing)


@pytest.mark.parametrize(
    "mishap", [mishaps.damaged_cache, mishaps.two_at_once, mishaps.recipient_refused]
)
def test_the_next_run_is_a_clean_one(mishap, ready, clean, tmp_path):
    mishap(mishaps.School(tmp_path, ready), clean)
