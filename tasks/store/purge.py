"""Removes what a school need not keep. The record of sent mail always stays."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from classlens.tasks.store.files import OwnFiles, names_under, remove_empty_folders
from classlens.tasks.store.folders import (
    cache_entries,
    files_of_run,
    proposal_files,
    run_folders,
    saved_mail,
)
from classlens.tasks.store.runs import MARKS_FILE, list_runs, output_lock, require_parent
from classlens.tasks.store.shown import shown_files

_SERVER_FILES = ("prefect-[0-9]*.db*", "server.log", "ui", f"storage/{'[0-9a-f]' * 32}")


def purge_output(output: Path, keep: int, *, dry_run: bool = False) -> list[str]:
    """Deletes all but the newest `keep` runs, caches, Prefect's history, and all that is about
    one student. Returns lines that say what went, and what stayed as someone else's.
    """
    require_parent(output)
    if not output.is_dir():
        return []
    verb = "Would delete" if dry_run else "Deleted"
    lines = []
    with output_lock(output):
        for files, names, is_all in _listed_files(output, keep):
            own = [name for name in names if files.status(name) == "own"]
            others = sorted(set(names_under(files.folder)) - set(own)) if is_all else []
            if own:
                lines.append(f"{verb} {_describe(files.folder, own, whole=is_all and not others)}")
            lines += (
                f"Left {files.folder / name}: someone else wrote or edited it." for name in others
            )
            if not dry_run:
                _delete_own(files, own)
        for folder, paths in _working_files(output).items():
            if folder.name == "serve" and paths and _is_serving(output):
                lines.append(f"Left {folder}: `classlens serve` is using it.")
            elif paths:
                lines.append(f"{verb} the working files in {folder}")
                if not dry_run:
                    _delete_all(paths, folder)
    return lines


def _listed_files(output: Path, keep: int) -> Iterator[tuple[OwnFiles, list[str], bool]]:
    """Each folder's files, the names that should go, and whether those are all of them."""
    kept = [run.folder for run in list_runs(output)[-keep:]]
    for folder in run_folders(output):
        files = files_of_run(folder)
        if folder in kept:
            yield files, [MARKS_FILE], False
        else:
            # By its record an interrupted purge knows the rest of a run, so that goes last.
            yield files, sorted(files.checksums, key=lambda name: name == "run.json"), True
    if not (output / "latest").is_symlink():
        yield shown_files(output), [f"latest/{MARKS_FILE}"], False
    for files in (proposal_files(output), saved_mail(output)):
        yield files, list(files.checksums), True


def _describe(folder: Path, names: list[str], *, whole: bool) -> str:
    if whole:
        return str(folder)
    return str(folder / names[0]) if len(names) == 1 else f"{len(names)} files in {folder}"


def _delete_own(files: OwnFiles, names: list[str]) -> None:
    for name in names:
        files.delete(name)
    if names:
        files.forget_missing()
        remove_empty_folders(files.folder, names)


def _working_files(output: Path) -> dict[Path, list[Path]]:
    """What libraries wrote for us, and what a killed run left. These are known by their names."""
    patterns = {
        "runs": (".draft",),
        "state/dask": ("dask-scratch-space",),
        "state/prefect": _SERVER_FILES,
        "state/serve": _SERVER_FILES,
    }
    found = {output / "state" / "cache": cache_entries(output)}
    for folder, names in patterns.items():
        found[output / folder] = [path for name in names for path in (output / folder).glob(name)]
    return found


def _delete_all(paths: list[Path], folder: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    remove_empty_folders(folder, [path.relative_to(folder).as_posix() for path in paths])


def _is_serving(output: Path) -> bool:
    try:
        with FileLock(output / "state" / "serve.lock", timeout=0, mode=0o600):
            return False
    except Timeout:
        return True
