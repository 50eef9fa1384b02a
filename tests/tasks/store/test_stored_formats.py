"""What each format stored, for an invented school, must open whole for ever.

Each folder holds two terms' exports, and the records that `classlens run` left after mailing each.
"""

import json
import os
import shutil
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from kits.mail import DEPUTY, HEAD, Office, statuses
from kits.mailbox_server import Mailbox
from kits.places import DATA
from kits.schools import term

from classlens.configs import load_config
from classlens.flows.commands import runs
from classlens.tasks.errors import RunError
from classlens.tasks.mail.timetable import load_timetable
from classlens.tasks.store.manifest import TERMS_FILE, RunTerms
from classlens.tasks.store.runs import list_runs, read_stored

FORMATS = sorted((DATA / "stored").iterdir())
#: After every stored run.
LATER = datetime(2031, 1, 1, tzinfo=UTC)


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def office(request, tmp_path):
    for stored, name in (("output", "out"), ("exports", "exports")):
        shutil.copytree(request.param / stored, tmp_path / name, copy_function=shutil.copy)
    for path in tmp_path.rglob("*"):  # format 1 is known by its files' times
        os.utime(path, (LATER.timestamp(),) * 2)
    with Mailbox() as mailbox:
        yield Office(tmp_path, mailbox, to=[HEAD, DEPUTY])


def holds(loaded, stored):
    """Whether all that was stored is still there. A later format may add fields."""
    if isinstance(stored, dict):
        return all(holds(loaded[key], value) for key, value in stored.items() if key != "format")
    if isinstance(stored, list):
        return all(holds(*pair) for pair in zip(loaded, stored, strict=True))
    return loaded == stored


def test_stored_runs_open_whole_and_are_listed(office, capsys):
    for run in list_runs(office.output):
        for loaded, name in ((run.results(), "results.json"), (run.manifest(), "run.json")):
            stored = json.loads((run.folder / name).read_bytes())
            assert holds(loaded.model_dump(mode="json"), stored)
    assert pd.read_parquet(run.folder / "marks.parquet")["score"].count() == 240
    runs(office.path)
    _, first, second = capsys.readouterr().out.splitlines()
    assert "Term 1" in first and "Term 2" in second
    assert load_timetable(load_config(office.path), LATER).terms == {"": "Term 2"}


@pytest.mark.parametrize("purged", [False, True])
def test_nothing_is_mailed_again_under_new_names_and_the_next_term_is(office, purged):
    for marks in office.output.glob("runs/*/marks.parquet") if purged else ():
        marks.unlink()
    for number in (1, 2):
        office.rename(f"Term {number}", f"2025-2026/HK{number}")
    if not purged:  # saved again, so that only its marks tell which term it is
        office.put({"2025-2026/HK2": pd.read_csv(office.exports / "2025-2026/HK2.csv")[::-1]})
    assert statuses(office.run()) == ["already sent"] * 2
    assert not office.mailbox.received

    # The earlier mail confirms that this unusual column is a subject.
    marks = term(np.random.default_rng(1), [0, 1], sizes=20)
    office.put({"2025-2026/HK3": marks.rename(columns={"english": "Orienteering"})})
    assert statuses(office.run()) == ["sent"] * 2


def test_a_newer_format_is_refused(office):
    *_, run = list_runs(office.output)
    stored = json.loads((run.folder / "results.json").read_bytes())
    (run.folder / "results.json").write_text(json.dumps(stored | {"format": 99}))
    with pytest.raises(RunError, match="newer classlens"):
        run.results()


@pytest.mark.parametrize("office", FORMATS[-1:], indirect=True)
def test_terms_are_signed_as_they_were_stored(office):
    office.run(send=False)
    stored, fresh = (
        read_stored(RunTerms, run.folder / TERMS_FILE) for run in list_runs(office.output)[-2:]
    )
    of_the_files = {"terms": {"__all__": {"files", "saved"}}}
    assert fresh.model_dump(exclude=of_the_files) == stored.model_dump(exclude=of_the_files)
