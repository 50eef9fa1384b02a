"""What a result depends on, as hashes: the exports, the settings and the code."""

import hashlib
import platform
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from classlens.configs import Config, Fault, InputError
from classlens.tasks.exports.files import find_exports

_SOURCES = {".py", ".yaml", ".jinja", ".css", ".po"}
_LIBRARIES = ("classlens", "numpy", "scipy", "numba", "pandas", "prefect")


@dataclass(frozen=True)
class Fingerprint:
    config: str
    #: By each export's name.
    inputs: dict[str, str]

    @property
    def whole(self) -> str:
        return digest(self.config, self.inputs, code_version())


def fingerprint(config: Config) -> Fingerprint:
    exports = find_exports(config, skip=config.output)
    inputs = {name: _file_digest(name, path) for name, path in exports.items()}
    return Fingerprint(digest(config.report_settings()), inputs)


def digest(*parts: object) -> str:
    """SHA-256 of values whose `repr` is their whole content."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()}


@cache
def code_version() -> str:
    """Covers everything that a published file depends on."""
    return _version_of(["algorithms", "configs", "flows", "reports", "tasks"])


@cache
def analysis_version() -> str:
    """Covers what a verdict or a method's result depends on, and so no template or translation."""
    return _version_of(["algorithms", "tasks/analysis", "reports/saved", "reports/results.py"])


def _version_of(places: list[str]) -> str:
    sources = hashlib.sha256()
    for place in places:
        package, _, inside = place.partition("/")
        root = Path(str(files(f"classlens.{package}")), inside)
        for path in sorted([root, *root.rglob("*")]):
            # The example configs' own runs may write there.
            if path.suffix in _SOURCES and "examples" not in path.relative_to(root).parts:
                sources.update(path.read_bytes())
    return digest(sources.hexdigest(), versions())


def _file_digest(name: str, path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        problem = f"the file cannot be opened ({error.strerror})"
        fix = "Close it in other programs, and let this account read it."
        raise InputError([Fault(name, problem, fix)]) from None
