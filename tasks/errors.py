"""Errors that are safe to print, mail and leave in Prefect's database."""

import functools
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, TypeVar

from classlens.configs.faults import InputError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class RunError(Exception):
    """The run cannot go on, through no fault of the config or the exports."""


def safe_text(error: BaseException) -> str:
    """What went wrong, without the message of a library, which may quote a student's row."""
    if isinstance(error, InputError | RunError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}. Check the disk's free space and the folder's permissions."
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    trail = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"Unexpected {type(error).__name__} ({trail}). This is a bug; please report it."


def scrubbed(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Makes `function` raise only errors whose text is safe."""

    @functools.wraps(function)
    def guarded(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            return function(*args, **kwargs)
        except (InputError, RunError):
            raise
        except Exception as error:
            raise RunError(safe_text(error)) from None

    return guarded
