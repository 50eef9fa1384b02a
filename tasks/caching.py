"""Prefect's task cache, keyed on content, with a checksum that Prefect's own entries lack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from prefect import Task

from classlens.reports.saved.base import Saved
from classlens.tasks.errors import RunError, scrubbed
from classlens.tasks.store.fingerprint import code_version, digest

_Result = TypeVar("_Result", bound=Saved)
_CHECKSUM_LENGTH = 64


@dataclass(frozen=True)
class Cached(Generic[_Result]):
    result: _Result
    reused: bool


class _Work:
    """Keeps a computation's arguments out of Prefect, which would walk through them."""

    def __init__(self, compute: Callable[[], Saved]) -> None:
        self.compute = compute
        self.done = False


def cached_task(
    name: str,
    run_name: str,
    folder: Path,
    depends_on: object,
    kind: type[_Result],
    compute: Callable[[], _Result],
) -> Cached[_Result]:
    """Runs `compute` as the task `name`, unless `folder` holds a sound result for `depends_on`."""
    key, work = digest(name, depends_on, code_version()), _Work(compute)
    try:
        entry = _task(name, folder, refresh=False)(key, run_name, work)
    except RunError:
        raise
    except Exception:
        entry = None  # an entry so damaged that Prefect tripped over it
    if not (isinstance(entry, str) and entry == _sealed(key, entry[_CHECKSUM_LENGTH:])):
        entry = _task(name, folder, refresh=True)(key, run_name, work)
    return Cached(kind.model_validate_json(entry[_CHECKSUM_LENGTH:]), reused=not work.done)


@scrubbed
def _entry(key: str, run_name: str, work: _Work) -> str:
    work.done = True
    return _sealed(key, work.compute().model_dump_json())


def _sealed(key: str, content: str) -> str:
    return digest(key, content) + content


@cache
def _task(name: str, folder: Path, *, refresh: bool) -> Task[..., Any]:
    return Task(
        _entry,
        name=name,
        task_run_name="{run_name}",
        cache_key_fn=lambda _, parameters: str(parameters["key"]),
        persist_result=True,
        result_serializer="json",
        result_storage=folder,
        refresh_cache=refresh,
    )
