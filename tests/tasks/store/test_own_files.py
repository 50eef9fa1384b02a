"""classlens replaces and deletes only what it wrote."""

import errno
import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock

from classlens.configs import InputError
from classlens.tasks.store.folders import proposal_files, saved_mail
from classlens.tasks.store.purge import purge_output
from classlens.tasks.store.runs import check_output, list_runs, newest_run, output_lock, publish
from classlens.tasks.store.shown import show_run

NORTH, SOUTH = "schools/north-0123abcd", "schools/south-4567cdef"
PAGES = ("report.html", "report.xlsx", "methods.html")


def publish_run(output, text, schools=(NORTH,)):
    names = [*PAGES, *(f"{school}/{page}" for school in schools for page in PAGES)]
    names += ["results.json", "marks.parquet", "tables/classes.parquet", "run.json"]
    files = [(name, f"{text} {name}".encode()) for name in names]
    with output_lock(output):
        return publish(output, "20270528-170000-000", files)


def put(folder, *names, text="mine"):
    """Saves files as a person would, some time after the run."""
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        os.utime(path, (0, path.stat().st_mtime + 60))


def contents(folder):
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def mine(folder):
    return sorted(name for name, content in contents(folder).items() if content == b"mine")


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def no_links(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EIO, "no links on this drive")

    monkeypatch.setattr(Path, "symlink_to", refuse)


@pytest.fixture(params=["links", "copies", "links, unlisted", "copies, unlisted", "copied whole"])
def used(request, output):
    """An output folder after one run. Format 1 kept no lists of its files."""
    if request.param.startswith("copies"):
        request.getfixturevalue("no_links")
    publish_run(output, "first")
    if request.param.endswith("unlisted"):
        shutil.rmtree(output / "state" / "written")
    if request.param == "copied whole":
        return shutil.copytree(output, output.with_name("copy"), copy_function=shutil.copy)
    return output


@pytest.mark.parametrize(
    "name", [*PAGES, "results.json", "latest", "latest/HK1.csv", "runs", "mail", "state"]
)
def test_a_users_file_in_the_way_is_named_before_anything_is_written(output, name):
    put(output, name)
    with pytest.raises(InputError) as refusal:
        check_output(output)
    assert [fault.where for fault in refusal.value.faults] == [str(output / name)]
    assert list(contents(output)) == [name]


@pytest.mark.parametrize("name", ["schools", "schools/HK1.csv", f"{NORTH}/report.xlsx"])
def test_a_file_where_a_schools_report_goes_stops_a_district_only(output, name):
    put(output, name)
    with pytest.raises(InputError, match="in the way"):
        publish_run(output, "first")
    assert not list_runs(output)
    publish_run(output, "first", schools=())
    assert mine(output) == [name]


def test_a_missing_parent_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        publish_run(tmp_path / "unmounted" / "out", "first")
    assert not list(tmp_path.iterdir())


def test_files_that_are_not_in_the_way_outlast_runs_and_a_purge(output):
    names = [
        "mail/Term 1/a@b.example.eml",
        "mail/letter.docx",
        "rebalance/placements.csv",
        "runs/2025-cross-country/run.json",
        "schools/North/report.html",
        "state/cache/notes.txt",
        "state/prefect/prefect.db",
    ]
    put(output, *names)
    for text in ("first", "second"):
        publish_run(output, text, schools=())
    purge_output(output, keep=1)
    assert mine(output) == names
    assert [run.folder.name[:4] for run in list_runs(output)] == ["0002"]


def test_an_earlier_output_is_recognised(used, capsys):
    check_output(used)
    assert newest_run(used).is_whole()
    publish_run(used, "second", schools=[SOUTH])
    for name in (*PAGES, f"{SOUTH}/methods.html"):
        assert (used / name).read_text() == f"second {name}"
    assert not (used / NORTH).exists()
    assert "edited" not in capsys.readouterr().err
    purge_output(used, keep=1)
    assert len(list((used / "runs").iterdir())) == 1
    assert not [name for name, content in contents(used).items() if content.startswith(b"first")]
    assert not list(used.rglob("marks.parquet"))


@pytest.mark.parametrize("name", ["report.xlsx", f"{NORTH}/report.xlsx"])
@pytest.mark.parametrize("replaces_the_file", [False, True])
def test_an_edited_report_is_kept_in_sight(used, name, replaces_the_file):
    if replaces_the_file:
        (used / name).unlink()
    put(used, name)
    for text in ("second", "third"):
        publish_run(used, text)
    purge_output(used, keep=1)
    assert (used / name).read_text() == f"third {name}"
    (kept,) = (used / name).parent.glob("report.edited-*.xlsx")
    assert kept.read_text() == "mine"


@pytest.mark.skipif(os.name == "nt", reason="Windows gets copies")
def test_a_run_that_was_edited_through_its_link_no_longer_stands(output):
    run = publish_run(output, "first")
    put(output, "report.html")
    assert not run.is_whole()


def test_notes_and_litter_beside_a_schools_report_harm_nothing(used):
    put(used, f"{NORTH}/report.annotated.docx")
    litter = (f"{NORTH}/Thumbs.db", f"{NORTH}/~$report.xlsx", "schools/desktop.ini")
    put(used, *litter, "latest/.DS_Store", "runs/.DS_Store", text="litter")
    show_run(newest_run(used).folder)
    publish_run(used, "second")
    purge_output(used, keep=1)
    assert (used / NORTH / "report.annotated.docx").read_text() == "mine"
    assert len(list(used.glob("runs/0*"))) == 1


def test_purge_leaves_an_old_runs_foreign_and_edited_files(output):
    old = publish_run(output, "first").folder
    publish_run(output, "second")
    put(old, "notes.txt", "report.xlsx")
    before = contents(output)
    assert any(line.startswith("Would") for line in purge_output(output, keep=1, dry_run=True))
    assert contents(output) == before
    assert sum(line.startswith("Left") for line in purge_output(output, keep=1)) == 2
    assert sorted(contents(old)) == mine(old) == ["notes.txt", "report.xlsx"]
    assert len(list_runs(output)) == 1


def test_an_open_workbook_stops_nothing_else(output, no_links, monkeypatch, capsys):
    publish_run(output, "first")
    replace = Path.replace

    def unless_open(draft, target):
        if target == output / "report.xlsx":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", unless_open)
        show_run(newest_run(output).folder)
        assert not capsys.readouterr().err
        for text in ("second", "third"):
            run = publish_run(output, text)
    assert "report.xlsx is open" in capsys.readouterr().err
    assert (output / "report.html").read_text().startswith("third")
    show_run(run.folder)
    assert (output / "report.xlsx").read_text().startswith("third")
    assert not list(output.glob("*edited*"))


def test_a_proposal_replaces_its_own_files_and_keeps_edits(output):
    folder = output / "rebalance"
    put(folder, "classes.xlsx")
    with pytest.raises(InputError, match=r"classes\.xlsx"):
        proposal_files(output).replace_all({"placements.csv": b"1", "classes.xlsx": b"1"})
    assert list(contents(output)) == ["rebalance/classes.xlsx"]

    (folder / "classes.xlsx").rename(folder / "final.xlsx")
    proposal_files(output).replace_all(dict.fromkeys(["placements.csv", "classes.xlsx"], b"1"))
    put(folder, "classes.xlsx")
    proposal_files(output).replace_all({"classes.xlsx": b"2"})
    assert sorted(contents(folder).values()) == [b"2", b"mine", b"mine"]
    purge_output(output, keep=1)
    assert list(contents(folder).values()) == [b"mine", b"mine"]


def test_purge_takes_saved_mail_and_history_but_not_from_under_serve(output):
    saved_mail(output).write("Term 1/preview.eml", b"message")
    history = ["state/prefect/prefect-3.10.0.db", "state/serve/prefect-3.10.0.db"]
    put(output, *history, f"state/cache/{'a' * 64}", "state/mail/format.json")
    with FileLock(output / "state" / "serve.lock"):
        purge_output(output, keep=1)
    assert mine(output) == ["state/mail/format.json", history[1]]
    purge_output(output, keep=1)
    assert mine(output) == ["state/mail/format.json"]
    assert not (output / "mail").exists() and not (output / "state" / "serve").exists()


def test_the_cache_keeps_what_the_newest_five_runs_used(output):
    cache, clock = output / "state" / "cache", count(1_800_000_000, 100)
    for number in range(8):
        for entry in (f"{number:064}", "f" * 64):
            put(cache, entry)
            os.utime(cache / entry, (0, next(clock)))
        run = publish_run(output, "text", schools=())
        os.utime(run.folder / "run.json", (0, next(clock)))
    assert sorted(entry.name[-1] for entry in cache.iterdir()) == list("34567f")
    assert len(list_runs(output)) == 8
