"""The output folder, with every run kept whole under `runs/`."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from classlens.configs.faults import Fault, InputError
from classlens.reports.results import Results
from classlens.reports.saved.base import Saved
from classlens.tasks.errors import RunError
from classlens.tasks.store.files import checksum, refuse, write_atomically
from classlens.tasks.store.folders import cache_entries, files_of_run, run_folders, run_number
from classlens.tasks.store.manifest import Manifest
from classlens.tasks.store.shown import SHOWN_FILES, in_the_way_of_showing, show_run
from classlens.tasks.terminal import print_status

MARKS_FILE = "marks.parquet"
#: The cache keeps what this many of the newest runs used.
_RUNS_KEPT_IN_CACHE = 5
_LONGEST_WAIT_MINUTES = 60

_Stored = TypeVar("_Stored", bound=Saved)


@dataclass(frozen=True)
class Run:
    folder: Path

    def manifest(self) -> Manifest:
        return read_stored(Manifest, self.folder / "run.json")

    def results(self) -> Results:
        return read_stored(Results, self.folder / "results.json")

    def is_whole(self) -> bool:
        """Whether all its files are as they were written. `purge` may have taken the marks."""
        files = files_of_run(self.folder)
        names = {"report.html", "results.json", *files.checksums} - {MARKS_FILE}
        return all(files.status(name) == "own" for name in names)


def read_stored(kind: type[_Stored], path: Path) -> _Stored:
    try:
        stored = kind.model_validate_json(path.read_bytes())
    except (ValidationError, FileNotFoundError):
        stored = None
    if stored is None or vars(stored)["format"] > kind.model_fields["format"].default:
        raise RunError(
            f"{path} is missing, damaged or from a newer classlens. "
            "Restore it, upgrade classlens, or move it away."
        )
    return stored


def state_folder(output: Path) -> Path:
    """Holds caches, Prefect's database and the mail ledger, for the owner's eyes only."""
    require_parent(output)
    state = output / "state"
    refuse(path for path in (output, state) if path.is_file())
    state.mkdir(parents=True, exist_ok=True, mode=0o700)
    return state


def cache_folder(output: Path) -> Path:
    return state_folder(output) / "cache"


def require_parent(output: Path) -> None:
    """A new output has no record of sent mail, so one made by mistake would mail everyone again."""
    if not output.parent.is_dir():
        problem = f"the folder {output.parent} does not exist"
        fix = "If it is on a share or another drive, connect that. If it is new, create it."
        raise InputError([Fault("output", problem, fix)])


def check_output(output: Path) -> None:
    """Raises `InputError` if a run could not be stored and shown. It changes nothing."""
    require_parent(output)
    folders = (output / name for name in ("runs", "mail", "state", "state/cache", "state/prefect"))
    refuse([*filter(Path.is_file, folders), *in_the_way_of_showing(output, SHOWN_FILES)])


@contextmanager
def output_lock(output: Path) -> Iterator[None]:
    """Waits until no other run is using `output`. A thread may take it again while it holds it."""
    lock = FileLock(state_folder(output) / "run.lock", is_singleton=True, mode=0o600)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print_status(f"Another run is using {output}. Waiting for it to finish.")
        try:
            lock.acquire(timeout=60 * _LONGEST_WAIT_MINUTES)
        except Timeout:
            raise RunError(
                f"Another run has been using {output} for {_LONGEST_WAIT_MINUTES} minutes. "
                "Stop it, or try again later."
            ) from None
    try:
        yield
    finally:
        lock.release()


def list_runs(output: Path) -> list[Run]:
    """Leaves out the folders that `purge` had to keep for someone else's files."""
    return [Run(folder) for folder in run_folders(output) if (folder / "run.json").exists()]


def newest_run(output: Path) -> Run | None:
    return next(reversed(list_runs(output)), None)


def publish(output: Path, name: str, files: Iterable[tuple[str, bytes]]) -> Run:
    """Stores a run and shows it. If this fails or is killed, the run before stays on show."""
    check_output(output)
    number = max(map(run_number, run_folders(output)), default=0) + 1
    run, draft = Run(output / "runs" / f"{number:04}-{name}"), output / "runs" / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        checksums = {}
        for path, content in files:
            write_atomically(draft / path, content)
            checksums[path] = checksum(content)
        refuse(in_the_way_of_showing(output, checksums))
        files_of_run(run.folder).add_to_list(checksums)
        draft.rename(run.folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    show_run(run.folder)
    _prune_cache(output)
    return run


def _prune_cache(output: Path) -> None:
    """A run touches each entry that it uses, so an entry's time says when it was last needed."""
    for run in list_runs(output)[-_RUNS_KEPT_IN_CACHE - 1 : -_RUNS_KEPT_IN_CACHE]:
        finished = (run.folder / "run.json").stat().st_mtime
        for entry in cache_entries(output):
            if entry.stat().st_mtime < finished:
                with suppress(OSError):  # the next run tries again
                    entry.unlink()
