"""Mistakes in the config or the exports: where, what was found, and how to fix it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Fault:
    """One mistake. Only `found` may hold a cell's value, and only the terminal shows it."""

    where: str
    problem: str
    fix: str
    found: str = ""

    def describe(self, *, with_value: bool = False) -> str:
        found = f" (found {self.found})" if with_value and self.found else ""
        return f"{self.where}: {self.problem}{found}. {self.fix}"


class InputError(Exception):
    """Every fault found in one go. Its text leaves cell values out, since Prefect stores it."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        super().__init__()
        self.faults = tuple(faults)

    def __str__(self) -> str:
        return "\n".join(fault.describe() for fault in self.faults)

    def __reduce__(self) -> tuple[type["InputError"], tuple[tuple[Fault, ...]]]:
        # Prefect saves a failed flow's error to disk, so a pickled one holds no cell's value.
        return InputError, (tuple(replace(fault, found="") for fault in self.faults),)
