"""What each released format stored, for an invented school, must open whole for ever."""

import json
import shutil
from datetime import UTC, datetime

import pandas as pd
import pytest
from kits import schools
from kits.installed import mail_settings
from kits.mailbox_server import Mailbox
from kits.places import DATA

from classlens.configs import load_config
from classlens.tasks.errors import RunError
from classlens.tasks.mail import owed
from classlens.tasks.mail.timetable import load_timetable
from classlens.tasks.store.runs import list_runs

FORMATS = sorted((DATA / "stored").iterdir())


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def config(request, tmp_path):
    shutil.copytree(request.param, tmp_path / "out")
    return load_config(schools.write_school(tmp_path, {}, mail_settings(Mailbox())))


def holds(loaded, stored):
    """Whether all that was stored is still there. A later format may add fields."""
    if isinstance(stored, dict):
        return all(holds(loaded[key], value) for key, value in stored.items() if key != "format")
    if isinstance(stored, list):
        return all(holds(*pair) for pair in zip(loaded, stored, strict=True))
    return loaded == stored


def test_a_stored_run_opens_whole(config):
    (run,) = list_runs(config.output)
    for loaded, name in ((run.results(), "results.json"), (run.manifest(), "run.json")):
        assert holds(loaded.model_dump(mode="json"), json.loads((run.folder / name).read_bytes()))
    assert pd.read_parquet(run.folder / "marks.parquet")["score"].count() == 240


def test_sent_mail_and_settled_dates_are_remembered(config):
    assert owed(config.email, config.output, {"": "Term 2"}) == []
    assert len(owed(config.email, config.output, {"": "Term 3"})) == 2
    assert load_timetable(config, datetime.now(UTC)).terms == {"": "Term 2"}


def test_a_newer_format_is_refused(config):
    (run,) = list_runs(config.output)
    stored = json.loads((run.folder / "results.json").read_bytes())
    (run.folder / "results.json").write_text(json.dumps(stored | {"format": 99}))
    with pytest.raises(RunError, match="newer classlens"):
        run.results()
