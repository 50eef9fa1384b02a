"""The output folder: every run kept whole under `runs/`, and the newest one shown beside it."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from classlens.reports.results import Results
from classlens.reports.saved.base import Saved
from classlens.tasks.errors import RunError
from classlens.tasks.store.files import write_atomically
from classlens.tasks.store.manifest import Manifest
from classlens.tasks.terminal import print_status

FORMAT = 1
MARKS_FILE = "marks.parquet"
#: What `<output>` shows of the newest run.
_SHOWN = ("schools", "report.xlsx", "results.json", "report.html")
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
        return all((self.folder / name).is_file() for name in ("report.html", "results.json"))


def read_stored(kind: type[_Stored], path: Path) -> _Stored:
    try:
        stored = kind.model_validate_json(path.read_bytes())
    except (ValidationError, FileNotFoundError):
        stored = None
    if stored is None or getattr(stored, "format", FORMAT) > kind.model_fields["format"].default:
        raise RunError(
            f"{path} is missing, damaged or from a newer classlens. "
            "Restore it, upgrade classlens, or move it away."
        )
    return stored


def state_folder(output: Path) -> Path:
    """Holds caches, Prefect's database and the mail ledger, for the owner's eyes only."""
    state = output / "state"
    state.mkdir(parents=True, exist_ok=True, mode=0o700)
    return state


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
    """Oldest first. A folder gets its number only once it is complete."""
    folders = (path for path in output.glob("runs/*-*") if path.name.partition("-")[0].isdecimal())
    return [Run(folder) for folder in sorted(folders, key=_number)]


def newest_run(output: Path) -> Run | None:
    return next(reversed(list_runs(output)), None)


def publish(output: Path, name: str, files: Iterable[tuple[str, bytes]]) -> Run:
    """Stores a run and shows it. If this fails or is killed, the run before stays on show."""
    draft = output / "runs" / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        for path, content in files:
            write_atomically(draft / path, content)
        last = newest_run(output)
        number = _number(last.folder) + 1 if last else 1
        run = Run(draft.rename(draft.with_name(f"{number:04}-{name}")))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    show(output, run)
    return run


def show(output: Path, run: Run) -> None:
    """Makes `<output>/report.html` and its companions those of `run`."""
    present = [name for name in _SHOWN if (run.folder / name).exists()]
    if (output / "schools").is_dir() and not _is_ours(output / "schools"):
        raise RunError(f"{output / 'schools'} is not classlens's. Give `output` its own folder.")
    try:
        # Each name leads through one link, so that moving that link changes them all at once.
        for name in present:
            _link(output / name, Path("latest", name))
        _link(output / "latest", run.folder.relative_to(output))
    except _NoLinks:
        for name in present:
            _copy(run.folder / name, output / name)
    for name in set(_SHOWN) - set(present):
        remove(output / name)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _number(folder: Path) -> int:
    return int(folder.name.partition("-")[0])


def _is_ours(schools: Path) -> bool:
    paths = (path for path in schools.rglob("*") if path.is_file())
    return schools.is_symlink() or all(path.name.startswith(("report.", ".")) for path in paths)


class _NoLinks(Exception):
    """Windows, and some network drives, make no symbolic links for ordinary accounts."""


def _link(path: Path, target: Path) -> None:
    if path.is_symlink() and path.readlink() == target:
        return
    if os.name == "nt":
        raise _NoLinks
    draft = path.with_name(".link")
    draft.unlink(missing_ok=True)
    try:
        draft.symlink_to(target)
    except OSError as error:
        if error.errno in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS):
            raise _NoLinks from None
        raise
    if not path.is_symlink() and path.is_dir():
        remove(path)  # the output folder was copied, and its links became folders
    draft.replace(path)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        remove(target)
        shutil.copytree(source, target)
    else:
        write_atomically(target, source.read_bytes())
