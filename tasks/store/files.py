"""Writes files whole, and replaces or deletes only those that classlens wrote itself."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from fnmatch import fnmatch
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Literal

from classlens.configs.faults import Fault, InputError
from classlens.tasks.terminal import print_status

#: For each file's path within a folder, the checksums of what was last written there.
Checksums = dict[str, list[str]]

_FORMAT = 1
#: A file stays behind its list when a run is killed, or while it is open in Excel.
_VERSIONS_REMEMBERED = 5
#: What systems and office programs leave in a folder, and the remains of an interrupted write.
_LITTER = ("thumbs.db", "desktop.ini", ".ds_store", "._*", "~$*", ".~lock.*#", ".????????.part")


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step. The file is readable by its owner only."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    # Not `mkstemp`: on Windows it keeps trying other names in a folder that it may not write to.
    draft = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)  # the draft's name would tell the operator nothing
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class InTheWay(InputError):
    """Someone else's files stand where ours must go, so nothing may be written."""


def refuse(in_the_way: Iterable[Path]) -> None:
    problem = "classlens did not write this, and it is in the way"
    fix = "Move it, or give `output` a folder of its own."
    if faults := [Fault(str(path), problem, fix) for path in dict.fromkeys(in_the_way)]:
        raise InTheWay(faults)


class OwnFiles:
    """The files that classlens wrote in `folder`, known by a list of their checksums.

    A name is a path within the folder, with forward slashes. It is listed before its file is
    written, so a crash never disowns a file. Where there is no list, `recognise` makes one.
    """

    def __init__(self, folder: Path, listing: Path, recognise: Callable[[Path], Checksums]) -> None:
        self.folder, self.listing = folder, listing
        listed = _read_listing(listing)
        self.checksums = recognise(folder) if listed is None else listed

    def status(self, name: str) -> Literal["missing", "own", "edited", "foreign"]:
        path = self.folder / name
        if not os.path.lexists(path):
            return "missing"
        known = self._checksums_of(name)
        if known is None or path.is_symlink() or not path.is_file():
            return "foreign"
        return "own" if checksum(path.read_bytes()) in known else "edited"

    def in_the_way(self, names: Iterable[str]) -> Iterator[Path]:
        """Other people's files that stand where `names`, or their folders, must go."""
        for name in names:
            folders = (self.folder / parent for parent in PurePosixPath(name).parents)
            yield from (path for path in folders if os.path.lexists(path) and not path.is_dir())
            if self.status(name) == "foreign":
                yield self.folder / name

    def refuse_others(self, names: Iterable[str]) -> None:
        """Raises `InputError` if any of `names` could not be written. It changes nothing."""
        refuse(self.in_the_way(names))

    def write(self, name: str, content: bytes) -> Path:
        """An edited file is kept under another name. Someone else's raises `InputError`."""
        path = self.folder / name
        self.refuse_others([name])
        self.keep_if_edited(name)
        self.add_to_list({name: checksum(content)})
        if not (path.exists() and path.read_bytes() == content):
            write_atomically(path, content)
        return path

    def replace_all(self, files: Mapping[str, bytes]) -> None:
        """The old files go first, so that an interruption cannot leave parts of two sets."""
        self.refuse_others(files)
        for name in list(self.checksums):
            self.keep_if_edited(name)
            self.delete(name)
        for name, content in files.items():
            self.write(name, content)

    def keep_if_edited(self, name: str) -> None:
        if self.status(name) == "edited":
            keep_edited(self.folder / name, beside=self.folder / name)

    def delete(self, name: str) -> None:
        """Does nothing unless the file is as classlens wrote it."""
        if self.status(name) == "own":
            (self.folder / name).unlink()

    def add_to_list(self, checksums: Mapping[str, str]) -> None:
        listed = dict(self.checksums)
        for name, new in checksums.items():
            earlier = [old for old in listed.get(name, []) if old != new]
            listed[name] = [*earlier, new][-_VERSIONS_REMEMBERED:]
        if listed != self.checksums or not self.listing.exists():
            self._save(listed)

    def forget_missing(self) -> None:
        left = {
            name: sums for name, sums in self.checksums.items() if (self.folder / name).exists()
        }
        if not left:
            self.checksums = {}
            self.listing.unlink(missing_ok=True)
        elif left != self.checksums:
            self._save(left)

    def _checksums_of(self, name: str) -> list[str] | None:
        if name in self.checksums:
            return self.checksums[name]
        # On Windows and macOS, `hk2` is the folder that was written as `HK2`.
        spellings = (listed for listed in self.checksums if listed.lower() == name.lower())
        return self.checksums.get(next(spellings, name))

    def _save(self, checksums: Checksums) -> None:
        write_atomically(self.listing, json.dumps({"format": _FORMAT, "files": checksums}).encode())
        self.checksums = checksums


def listing_path(output: Path, name: str) -> Path:
    return output / "state" / "written" / f"{name}.json"


def _read_listing(path: Path) -> Checksums | None:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["format"] == _FORMAT:
            return dict(stored["files"])
    return None


def keep_edited(path: Path, *, beside: Path) -> None:
    """Moves `path` next to `beside`, under a name that says when it was edited."""
    edited = datetime.fromtimestamp(path.stat().st_mtime)
    stem = f"{beside.stem}.edited-{edited:%Y-%m-%d}"
    names = (beside.with_stem(stem if number == 1 else f"{stem}-{number}") for number in count(1))
    kept = next(name for name in names if not os.path.lexists(name))
    kept.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    path.rename(kept)
    print_status(f"{beside} had been edited. That version is kept as {kept.name}.")


def names_under(folder: Path) -> list[str]:
    """Every file and link within `folder`, litter aside."""
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths if not _is_litter(path))


def remove_empty_folders(folder: Path, names: Iterable[str]) -> None:
    """Removes the folders that held `names`, up to `folder` itself, if only litter is left."""
    parents = {folder / parent for name in names for parent in PurePosixPath(name).parents}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):  # it is gone already, or Windows holds on to its thumbnails
            left = list(parent.iterdir())
            if not parent.is_symlink() and all(map(_is_litter, left)):
                for path in left:
                    path.unlink()
                parent.rmdir()


def _is_litter(path: Path) -> bool:
    return any(fnmatch(path.name.lower(), pattern) for pattern in _LITTER)
