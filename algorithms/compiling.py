"""Compiles hot loops with numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Compile a hot loop on first use, keep it on disk, and let other threads run beside it."""
    loop = numba.njit(
        nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nnan", "nsz"}
    )(function)
    # A service account may have nowhere to keep it: no home, and a read-only installation.
    with suppress(RuntimeError):
        loop.enable_caching()
    return cast(_Function, loop)
