"""Shows the newest run at the top of the output folder, as links or else as copies."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from classlens.tasks.store.files import (
    Checksums,
    OwnFiles,
    keep_edited,
    listing_path,
    names_under,
    refuse,
    remove_empty_folders,
)
from classlens.tasks.store.folders import RUN_NAME, files_of_run, run_folders
from classlens.tasks.terminal import print_status

SHOWN_FILES = ("report.xlsx", "methods.html", "results.json", "report.html")
_SHOWN = ("schools", *SHOWN_FILES)


def show_run(run: Path) -> None:
    """Makes `<output>/report.html` and its companions those of `run`, which must be whole."""
    output = run.parents[1]
    stored = {name: sums[-1] for name, sums in files_of_run(run).checksums.items() if sums}
    refuse(in_the_way_of_showing(output, stored))
    shown, latest = shown_files(output), output / "latest"
    shown.add_to_list({copy: stored[name] for name in stored for copy in _copies_of(name)})
    before = output / latest.readlink() if latest.is_symlink() else run

    # Each name leads through one link, so that moving that link changes them all at once.
    _clear_copy_of_latest(shown)
    has_links = _link(latest, run.relative_to(output))
    for top in _SHOWN:
        names = [name for name in stored if _top(name) == top]
        if not (has_links and names and _show_link(shown, top)):
            _show_copies(shown, top, names, run)
    if not has_links and latest.is_symlink():
        latest.unlink()
    if before != run:
        _bring_along(before, output)


def in_the_way_of_showing(output: Path, names: Iterable[str]) -> list[Path]:
    """Other people's files that stand where a run with the files `names` would be shown."""
    shown, latest = shown_files(output), output / "latest"
    needed = [name for name in names if _is_shown(name) and not _is_own_link(output / _top(name))]
    has_shown_schools = any(_top(name) == "schools" for name in shown.checksums)
    if not has_shown_schools and any(_top(name) == "schools" for name in needed):
        # A folder that is not ours may hold the exports, and the reports would be read with them.
        needed += [f"schools/{name}" for name in names_under(output / "schools")]
    if latest.is_dir() and not latest.is_symlink():
        needed += [f"latest/{name}" for name in names_under(latest)]
    elif not _is_own_link(latest):
        needed.append("latest")
    return list(shown.in_the_way(needed))


def has_others_among_schools(output: Path) -> bool:
    schools = output / "schools"
    if _is_own_link(schools):
        return False
    names = {f"schools/{name}" for name in names_under(schools)}
    return schools.is_file() or bool(names - shown_files(output).checksums.keys())


def shown_files(output: Path) -> OwnFiles:
    """Copies stand in for links on Windows, and in an output folder that was itself copied."""
    return OwnFiles(output, listing_path(output, "shown"), _recognise_copies)


def _recognise_copies(output: Path) -> Checksums:
    found: Checksums = {}
    for run in run_folders(output)[-2:]:  # the newest may not have been shown yet
        for name, checksums in files_of_run(run).checksums.items():
            for copy in _copies_of(name):
                found.setdefault(copy, []).extend(checksums)
    return found


def _copies_of(name: str) -> list[str]:
    return [f"latest/{name}", name] if _is_shown(name) else [f"latest/{name}"]


def _clear_copy_of_latest(shown: OwnFiles) -> None:
    latest = shown.folder / "latest"
    if latest.is_symlink():
        return
    names = names_under(latest)
    for name in names:
        if shown.status(f"latest/{name}") == "edited":
            keep_edited(latest / name, beside=shown.folder / name)
        shown.delete(f"latest/{name}")
    remove_empty_folders(latest, [*names, *SHOWN_FILES])


def _show_link(shown: OwnFiles, top: str) -> bool:
    path = shown.folder / top
    if path.is_dir() and not _is_own_link(path):
        return False  # a real folder may hold other people's files too
    with _unless_open(path):
        shown.keep_if_edited(top)
        return _link(path, Path("latest", top))
    return False


def _show_copies(shown: OwnFiles, top: str, names: list[str], run: Path) -> None:
    if _is_own_link(shown.folder / top):
        (shown.folder / top).unlink()
    for name in names:
        with _unless_open(shown.folder / name):
            shown.write(name, (run / name).read_bytes())
    for name in shown.checksums.keys() - set(names):
        if _top(name) == top and shown.status(name) == "own":
            with _unless_open(shown.folder / name):
                shown.delete(name)
                remove_empty_folders(shown.folder, [name])


@contextmanager
def _unless_open(path: Path) -> Iterator[None]:
    """Windows lets nobody replace a file that is open in Excel. That must not stop the rest."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EBUSY):
            raise
        print_status(
            f"{path} is open in another program, or read-only, so it is still the old one. "
            "Close it and run again; the new one is under `runs`."
        )


def _bring_along(old_run: Path, output: Path) -> None:
    """What people saved through the links went into the old run, and must stay in sight."""
    files = files_of_run(old_run)
    for name in filter(_is_shown, names_under(old_run)):
        status, place = files.status(name), output / name
        if status == "foreign" and not os.path.lexists(place):
            place.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            (old_run / name).rename(place)
        elif status != "own":
            keep_edited(old_run / name, beside=place)


def _link(path: Path, target: Path) -> bool:
    """False where links cannot be made: on Windows, and on some network drives."""
    if path.is_symlink() and path.readlink() == target:
        return True
    if os.name == "nt":
        return False
    draft = path.with_name(".classlens-link")
    draft.unlink(missing_ok=True)
    try:
        draft.symlink_to(target)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # copies would fail too, once the links had gone
        return False
    return True


def _is_own_link(path: Path) -> bool:
    if not path.is_symlink():
        return False
    target = path.readlink()
    if path.name == "latest":
        return target.parent == Path("runs") and bool(RUN_NAME.fullmatch(target.name))
    return target == Path("latest", path.name)


def _is_shown(name: str) -> bool:
    return _top(name) in _SHOWN


def _top(name: str) -> str:
    return name.partition("/")[0]
