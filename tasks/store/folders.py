"""The folders of the output, and how to know their files where there is no list of them.

Format 1 kept no lists, and `state/` may be lost. A file is then known by its name and by what
lies beside it, and counts as edited if it changed after the others were written.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from classlens.configs.faults import Fault, InputError
from classlens.tasks.store.files import Checksums, OwnFiles, checksum, listing_path, names_under

#: A run's number, and when it was made.
RUN_NAME = re.compile(r"\d{4,}-\d{8}-\d{6}-\d{3}")
PROPOSAL_NAMES = (
    "placements.csv",
    "classes.xlsx",
    "report.en.html",
    "report.vi.html",
    "report.html",
)
_CACHE_ENTRY = re.compile("[0-9a-f]{64}")
_PAGES = r"(schools/[a-z0-9-]*[0-9a-f]{8}/)?(report\.html|report\.xlsx|methods\.html)"
_RUN_FILE = re.compile(
    rf"{_PAGES}|(results|run|terms)\.json|reading\.txt|(marks|tables/[a-z_]+)\.parquet"
)
_MESSAGE_FILE = re.compile(r"[^/]+/(preview|\S+@\S+( \(.+\))?(~[0-9a-f]{12})?)\.eml")
_DEMO_FILE = re.compile(r"config\.yaml|exports/202[56]-202[67] Term [12]\.csv")
_DEMO_HEADING = b"# An invented school, written by `classlens demo`."
#: Copying a folder gives its files new times, in any order but close together.
_SECONDS_OF_SLACK = 1


def run_folders(output: Path) -> list[Path]:
    """Oldest first. A folder gets its number only once it is complete."""
    folders = (path for path in output.glob("runs/*") if RUN_NAME.fullmatch(path.name))
    return sorted(folders, key=run_number)


def run_number(run: Path) -> int:
    return int(run.name.partition("-")[0])


def cache_entries(output: Path) -> list[Path]:
    return [path for path in output.glob("state/cache/*") if _CACHE_ENTRY.fullmatch(path.name)]


def files_of_run(run: Path) -> OwnFiles:
    return OwnFiles(run, listing_path(run.parents[1], run.name), _recognise_run)


def saved_mail(output: Path) -> OwnFiles:
    return OwnFiles(output / "mail", listing_path(output, "mail"), _recognise_mail)


def proposal_files(output: Path) -> OwnFiles:
    return OwnFiles(output / "rebalance", listing_path(output, "rebalance"), _recognise_proposal)


def write_demo_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes the demo's config and exports, unless they would replace or mix with real work."""
    demo = OwnFiles(folder, listing_path(folder, "demo"), _recognise_demo)
    names = [*files, *(f"exports/{name}" for name in names_under(folder / "exports"))]
    edited = [folder / name for name in names if demo.status(name) == "edited"]
    if taken := [*demo.in_the_way(names), *edited]:
        problem = "the demo would replace this, or mix with it"
        raise InputError([Fault(str(taken[0]), problem, "Give `--out` a new folder.")])
    demo.replace_all(files)


def _recognise_run(run: Path) -> Checksums:
    last = run / "run.json"
    names = filter(_RUN_FILE.fullmatch, names_under(run))
    return _as_written(run, names, last.stat().st_mtime) if last.is_file() else {}


def _recognise_mail(folder: Path) -> Checksums:
    found = {}
    for name in filter(_MESSAGE_FILE.fullmatch, names_under(folder)):
        content = (folder / name).read_bytes()
        has_our_parts = b"@classlens>" in content or b'filename="report.html"' in content
        if has_our_parts and b"\r\nContent-Language: " in content:
            found[name] = [checksum(content)]
    stamp = folder / ".saved"
    if stamp.is_file() and re.fullmatch(rb"[0-9a-f]{64}", stamp.read_bytes()):
        found[stamp.name] = [checksum(stamp.read_bytes())]
    return found


def _recognise_proposal(folder: Path) -> Checksums:
    names = [name for name in PROPOSAL_NAMES if (folder / name).is_file()]
    pages = [folder / name for name in names if name.endswith(".html")]
    times = [page.stat().st_mtime for page in pages if b" classlens." in page.read_bytes()]
    # It had a page for each language as well as report.html.
    return _as_written(folder, names, min(times)) if len(times) > 1 else {}


def _recognise_demo(folder: Path) -> Checksums:
    config = folder / "config.yaml"
    if not (config.is_file() and config.read_bytes().startswith(_DEMO_HEADING)):
        return {}
    names = list(filter(_DEMO_FILE.fullmatch, names_under(folder)))
    return _as_written(folder, names, min((folder / name).stat().st_mtime for name in names))


def _as_written(folder: Path, names: Iterable[str], written: float) -> Checksums:
    """A file that changed after the time `written` is listed with no checksum, and so as edited."""
    found = {}
    for name in names:
        is_edited = (folder / name).stat().st_mtime > written + _SECONDS_OF_SLACK
        found[name] = [] if is_edited else [checksum((folder / name).read_bytes())]
    return found
