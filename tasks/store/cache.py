"""Prefect's task cache, keyed on content, with a checksum that Prefect's own entries lack."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from prefect import Task
from prefect.serializers import Serializer
from pydantic import ConfigDict, TypeAdapter

from classlens.reports.results import Analysis
from classlens.reports.saved.methods import MethodResult
from classlens.tasks.errors import scrubbed

_Value = TypeVar("_Value")
_CHECKSUM_LENGTH = 64
#: All that is ever cached. None of it holds a student's name, id or marks.
_CONTENTS: dict[str, Any] = {
    "analyses": list[Analysis],
    "methods": list[MethodResult | None],
    "files": dict[str, bytes],
}


class Opaque(Generic[_Value]):
    """Keeps Prefect out of a task's argument or result.

    It walks through every list, dataclass and model in search of futures, which for a district
    takes longer than the analysis. Its own `opaque` does not survive Dask.
    """

    def __init__(self, value: _Value) -> None:
        self.value = value


class CheckedJson(Serializer[Opaque[Any]]):
    """An entry that fails its checksum does not load, so Prefect computes it again."""

    type: Literal["classlens-checked-json"] = "classlens-checked-json"
    content: str

    def dumps(self, obj: Opaque[Any]) -> bytes:
        text = _adapter(self.content).dump_json(obj.value)
        return _checksum(text) + text

    def loads(self, blob: bytes) -> Opaque[Any]:
        checksum, text = blob[:_CHECKSUM_LENGTH], blob[_CHECKSUM_LENGTH:]
        if checksum != _checksum(text):
            raise ValueError("The cache entry is damaged.")
        return Opaque(_adapter(self.content).validate_json(text))


class TaskCache:
    """Runs functions as cached Prefect tasks, and counts how many had to be computed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.computed = self.reused = 0

    def run(
        self, task: Task[..., Opaque[_Value]], name: str, key: str, *arguments: object
    ) -> _Value:
        """`task` comes from `cached_task`. `key` must cover all that its result depends on."""
        state = _stored_in(task, self.folder)(name, key, Opaque(arguments), return_state=True)
        if state.name == "Cached":
            self.reused += 1
            with suppress(OSError):
                (self.folder / key).touch()  # entries that no run has used lately are pruned
        else:
            self.computed += 1
        result: Opaque[_Value] = state.result()
        return result.value


def cached_task(
    name: str, function: Callable[..., _Value], content: str
) -> Task[..., Opaque[_Value]]:
    """`function` as the Prefect task `name`. `content` says which of `_CONTENTS` it returns."""

    @scrubbed
    def work(run_name: str, key: str, arguments: Opaque[tuple[object, ...]]) -> Opaque[_Value]:
        return Opaque(function(*arguments.value))

    return Task(
        work,
        name=name,
        description=function.__doc__,
        task_run_name="{run_name}",
        cache_key_fn=lambda _, parameters: str(parameters["key"]),
        persist_result=True,
        result_serializer=CheckedJson(content=content),
    )


@cache
def _stored_in(task: Task[..., Any], folder: Path) -> Task[..., Any]:
    return task.with_options(result_storage=folder)


@cache
def _adapter(content: str) -> TypeAdapter[Any]:
    as_text = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    return TypeAdapter(_CONTENTS[content], config=as_text)


def _checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest().encode()
