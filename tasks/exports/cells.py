"""A column held as its distinct values, so that a rule runs once per value and not per row."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]
Value = TypeVar("Value", bound=Hashable)
Other = TypeVar("Other", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Cells(Generic[Value]):
    #: Each is distinct and stands in at least one row.
    values: list[Value]
    #: For each row, the position of its value.
    codes: Indices

    @staticmethod
    def of(rows: Iterable[Other]) -> "Cells[Other]":
        positions: dict[Other, int] = {}
        codes = [positions.setdefault(value, len(positions)) for value in rows]
        return Cells(list(positions), np.array(codes, dtype=np.intp))

    @staticmethod
    def repeat(value: Other, length: int) -> "Cells[Other]":
        return Cells([value] if length else [], np.zeros(length, dtype=np.intp))

    @staticmethod
    def join(parts: "Sequence[Cells[Other]]") -> "Cells[Other]":
        """One part below another."""
        if len(parts) == 1:
            return parts[0]
        merged = Cells.of(value for part in parts for value in part.values)
        starts = np.cumsum([0, *(len(part.values) for part in parts[:-1])])
        codes = [part.codes + start for part, start in zip(parts, starts, strict=True)]
        return Cells(merged.values, merged.codes[np.concatenate(codes)])

    @staticmethod
    def from_series(series: "pd.Series[Any]") -> "Cells[str]":
        codes, used = pd.factorize(series.cat.codes.to_numpy())
        return Cells(series.cat.categories[used].tolist(), codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> Value:
        return self.values[int(self.codes[row])]

    def take(self, rows: Indices | Mask) -> "Cells[Value]":
        codes, used = pd.factorize(self.codes[rows])
        return Cells([self.values[code] for code in used.tolist()], codes)

    def tile(self, times: int) -> "Cells[Value]":
        return Cells(self.values, np.tile(self.codes, times))

    def map(self, rule: Callable[[Value], Other]) -> "Cells[Other]":
        results = list(map(rule, self.values))
        if results == self.values:
            return Cells(results, self.codes)
        merged = Cells.of(results)
        return Cells(merged.values, merged.codes[self.codes])

    def test(self, rule: Callable[[Value], object]) -> Mask:
        return np.array(list(map(bool, map(rule, self.values))), dtype=np.bool_)[self.codes]

    def numbers(self, rule: Callable[[Value], float]) -> Numbers:
        return np.array(list(map(rule, self.values)), dtype=np.float64)[self.codes]

    def pair(self, other: "Cells[Other]") -> "Cells[tuple[Value, Other]]":
        width = len(other.values)
        codes, keys = pd.factorize(self.codes * width + other.codes)
        pairs = [(self.values[key // width], other.values[key % width]) for key in keys.tolist()]
        return Cells(pairs, codes)

    def where(self, rows: Mask, other: "Cells[Value]") -> "Cells[Value]":
        """These cells in the given rows, and the other's in the rest."""
        if rows.all():
            return self
        return Cells.join([self, other]).take(np.arange(len(self)) + np.where(rows, 0, len(self)))

    def counts(self) -> dict[Value, int]:
        return dict(zip(self.values, np.bincount(self.codes).tolist(), strict=True))

    def share(self, rule: Callable[[Value], object]) -> float:
        """The share of the cells that are not blank for which the rule holds."""
        filled = {value: count for value, count in self.counts().items() if value}
        passing = sum(count for value, count in filled.items() if rule(value))
        return passing / max(sum(filled.values()), 1)

    def categorical(self) -> "pd.Categorical[Any]":
        return pd.Categorical.from_codes(self.codes, pd.Index(self.values), validate=False)


def number_groups(*keys: "NDArray[Any] | pd.Series[Any]") -> Indices:
    """Numbers each combination of keys by first appearance. A key is categories, or counts from 0."""
    groups = np.zeros(len(keys[0]), dtype=np.intp)
    size = 1
    for key in keys:
        is_categorical = isinstance(key, pd.Series) and key.dtype == "category"
        codes = np.asarray(key.cat.codes if is_categorical else key)  # type: ignore[union-attr]
        width = int(codes.max(initial=0)) + 1
        if size * width >= 2**62:
            groups, size = pd.factorize(groups)[0], len(groups)
        groups, size = groups * width + codes, size * width
    return pd.factorize(groups)[0]


def first_rows(groups: Indices) -> Indices:
    """The first row of each group, for groups numbered by first appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))
