"""A few of the mishaps that benchmarks/faults.py runs in full."""

import pytest

pytest.importorskip("resource", reason="these need a POSIX system")

from kits import mishaps

pytestmark = pytest.mark.slow


def killed_while_writing(school, clean):
    mishaps.killed(school, clean, once=mishaps.is_writing)


def test_after_each_mishap_the_next_run_is_a_clean_one(tmp_path):
    """One test, so that the first term is run once however the tests are shared out."""
    ready = mishaps.School(tmp_path / "ready")
    clean = ready.clean_analyses()
    for mishap in (killed_while_writing, mishaps.damaged_cache, mishaps.two_at_once):
        mishap(mishaps.School(tmp_path / mishap.__name__, ready.folder), clean)
