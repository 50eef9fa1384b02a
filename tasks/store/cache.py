"""Prefect's task cache, keyed on content, with a checksum that Prefect's own entries lack."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar
from uuid import uuid4

from prefect import Task
from prefect.filesystems import LocalFileSystem
from prefect.results import ResultStore
from pydantic import TypeAdapter

from classlens.tasks.errors import scrubbed

_Value = TypeVar("_Value")
_CHECKSUM_LENGTH = 64


class Opaque(Generic[_Value]):
    """Keeps Prefect out of a task's argument or result.

    It walks through every list, dataclass and model in search of futures, which for a district
    takes longer than the analysis. Its own `opaque` does not survive Dask.
    """

    def __init__(self, value: _Value) -> None:
        self.value = value

    def __dask_tokenize__(self) -> str:
        """Dask would otherwise pickle the value twice more, just to name the task."""
        return uuid4().hex


@dataclass(frozen=True, eq=False)
class CachedTask(Generic[_Value]):
    """A function to run as the Prefect task `name`. Its result must hold no student's data."""

    name: str
    function: Callable[..., _Value]
    result: TypeAdapter[_Value]


class TaskCache:
    """Runs cached tasks, and counts how many had to be computed."""

    def __init__(self, folder: Path, *, lists_reuse: bool) -> None:
        """With `lists_reuse`, a reused result is a Cached task run in Prefect's history.

        For a district, recording hundreds of those would take longer than the new work.
        """
        self.folder, self.lists_reuse = folder, lists_reuse
        self.computed = self.reused = 0

    def run(self, task: CachedTask[_Value], about: str, key: str, *arguments: object) -> _Value:
        """`about` goes into the task run's name. `key` covers all that the result depends on."""
        entry = self._sound_entry(key)
        if entry is None:
            self.computed += 1
        else:
            self.reused += 1
            with suppress(OSError):
                (self.folder / key).touch()  # entries that no run has used lately are pruned
        if entry is None or self.lists_reuse:
            prefect_task = _prefect_task(task, self.folder, refresh=entry is None)
            entry = prefect_task(about, key, Opaque(arguments))
        return task.result.validate_json(entry[_CHECKSUM_LENGTH:])

    def _sound_entry(self, key: str) -> str | None:
        if not (self.folder / key).exists():
            return None
        try:
            entry = _store(self.folder).read(key).result
        except Exception:
            return None  # there is no telling how a damaged entry fails
        is_sound = isinstance(entry, str) and entry == _with_checksum(key, entry[_CHECKSUM_LENGTH:])
        return entry if is_sound else None


@cache
def _prefect_task(task: CachedTask[_Value], folder: Path, *, refresh: bool) -> Task[..., str]:
    @scrubbed
    def compute(about: str, key: str, arguments: Opaque[tuple[object, ...]]) -> str:
        return _with_checksum(key, task.result.dump_json(task.function(*arguments.value)).decode())

    return Task(
        compute,
        name=task.name,
        description=task.function.__doc__,
        task_run_name=task.name + ": {about}",
        cache_key_fn=lambda _, parameters: str(parameters["key"]),
        persist_result=True,
        cache_result_in_memory=False,
        result_serializer="json",
        result_storage=folder,
        refresh_cache=refresh,
    )


@cache
def _store(folder: Path) -> ResultStore:
    storage = LocalFileSystem(basepath=str(folder))
    return ResultStore(result_storage=storage, cache_result_in_memory=False)


def _with_checksum(key: str, text: str) -> str:
    return hashlib.sha256((key + text).encode(errors="replace")).hexdigest() + text
