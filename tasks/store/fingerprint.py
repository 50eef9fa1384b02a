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

_PACKAGES = ("algorithms", "configs", "flows", "reports", "tasks")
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
    sources = hashlib.sha256()
    for package in _PACKAGES:
        folder = Path(str(files(f"classlens.{package}")))
        for path in sorted(folder.rglob("*")):
            # The example configs' own runs may write there.
            if path.suffix in _SOURCES and "examples" not in path.relative_to(folder).parts:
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
