"""Keeps Prefect from looking inside a task's argument or result."""

from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Sealed(Generic[_Value]):
    """Prefect walks through every list, dataclass and model in search of futures, which for a
    district takes longer than the analysis. Its own `quote` does not survive Dask.
    """

    def __init__(self, value: _Value) -> None:
        self.value = value
