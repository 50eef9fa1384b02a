"""Which files the config's `exports` point at. Cheap to import, for a quick no-change run."""

import glob
import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath, PurePosixPath

from classlens.configs.faults import Fault, InputError
from classlens.configs.reading import ReadingSettings

TABLE_SUFFIXES = frozenset(
    ".csv .tsv .tab .txt .text .xlsx .xlsm .xlsb .xls .ods .parquet .htm .html .zip".split()  # noqa: SIM905
)
#: What a browser calls a download until it has finished. These are found so as to be refused.
UNFINISHED_SUFFIXES = frozenset({".crdownload", ".part", ".download"})
_CONFIG_SUFFIXES = frozenset({".yaml", ".yml"})
_PAPERWORK = ("readme", "license", "licence", "copying", "changelog")


@dataclass(frozen=True)
class ExportFile:
    #: Relative to the config's folder, with forward slashes.
    name: str
    path: Path
    #: From the folder that holds all exports, starting with that folder's own name.
    place: PurePosixPath


def find_exports(settings: ReadingSettings, skip: Path | None = None) -> dict[str, Path]:
    """The files that would be read, by display name. `skip` is the output folder."""
    return {export.name: export.path for export in list_exports(settings, skip)[0]}


def list_exports(
    settings: ReadingSettings, skip: Path | None = None
) -> tuple[list[ExportFile], list[str]]:
    """The tables that `exports` points at, and other files' names. Each entry must hold a table."""
    folder = settings.folder.resolve()
    output = skip.resolve() if skip else None
    tables: set[Path] = set()
    others: set[Path] = set()
    roots, faults = [], []
    for entry in settings.exports:
        target = Path(os.path.normpath(folder / Path(entry).expanduser()))
        root = next(path for path in (target, *target.parents) if path.is_dir())
        if root.resolve() == output and not target.is_file():
            fix = "Give `output` a folder of its own, such as `out`."
            faults.append(Fault(f"exports: {entry}", "results would be written among them", fix))
            continue
        # Exports may have a folder of their own within the output folder.
        skip = None if output and root.resolve().is_relative_to(output) else output
        found = set(_candidates(_files(target, entry, folder, skip), skip))
        # A file named outright is read whatever it is called.
        wanted = {path for path in found if path == target or is_table(path)}
        if not wanted:
            problem = "it holds no grade export" if target.exists() else "nothing is there"
            fix = "Point `exports` at the folder of CSV or Excel files, relative to the config."
            faults.append(Fault(f"exports: {entry}", problem, fix))
        tables |= wanted
        others |= found
        roots.append(root)
    if faults:
        raise InputError(faults)
    # Thousands of files share a few folders.
    parents = {path.parent for path in tables}
    names = {parent: _display_name(parent, folder) for parent in parents}
    places = {parent: _place(parent, roots) for parent in parents}
    exports = []
    for path in sorted(tables, key=lambda path: path.parts):
        name, parent = _as_text(path.name), path.parent
        shown = f"{names[parent]}/{name}".removeprefix("./")
        exports.append(ExportFile(shown, path, places[parent] / name))
    return exports, [_display_name(path, folder) for path in sorted(others - tables)]


def is_table(path: PurePath) -> bool:
    is_paperwork = path.name.lower().startswith(_PAPERWORK)
    return path.suffix.lower() in TABLE_SUFFIXES | UNFINISHED_SUFFIXES and not is_paperwork


def is_litter(name: str) -> bool:
    """Lock files, hidden files and what operating systems leave in folders."""
    return name.startswith(("~$", ".", "__MACOSX")) or name.lower() in ("thumbs.db", "desktop.ini")


def _candidates(paths: Iterator[Path], skip: Path | None) -> Iterator[Path]:
    is_skipped = cache(lambda path: skip and path.resolve().is_relative_to(skip))
    for path in paths:
        is_other = is_litter(path.name) or path.suffix.lower() in _CONFIG_SUFFIXES
        if not (is_other or is_skipped(path if path.is_symlink() else path.parent)):
            yield path


def _files(target: Path, entry: str, folder: Path, skip: Path | None) -> Iterator[Path]:
    # Searching from `folder` keeps brackets in its own name from being taken for a pattern.
    pattern = str(Path(entry).expanduser())
    matches = [target] if target.exists() else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    for match in matches:
        path = Path(os.path.normpath(folder / match))
        if path.is_file():
            yield path
        for parent, folders, names in os.walk(path):
            folders[:] = [
                name for name in folders if not is_litter(name) and Path(parent, name) != skip
            ]
            yield from filter(Path.is_file, map(Path(parent).joinpath, names))


def _place(path: Path, roots: list[Path]) -> PurePosixPath:
    shared = Path(os.path.commonpath([root for root in roots if root.drive == path.drive]))
    return PurePosixPath(
        _as_text(Path(shared.name or "exports", path.relative_to(shared)).as_posix())
    )


def _display_name(path: Path, folder: Path) -> str:
    # Windows has no relative path from one drive to another.
    shown = Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path
    return _as_text(shown.as_posix())


def _as_text(path: str) -> str:
    """The same on every system, whatever its locale and its way with accents."""
    return unicodedata.normalize("NFC", os.fsencode(path).decode(errors="replace"))
