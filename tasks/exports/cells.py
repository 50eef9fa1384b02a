"""A column held as its distinct values, so that a rule runs once per value and not per row."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, chain, count, product
from typing import Any, Generic, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]
#: Categories, or whole numbers from 0.
GroupKey: TypeAlias = "NDArray[Any] | pd.Series[Any]"
CellValue = TypeVar("CellValue", bound=Hashable)
OtherValue = TypeVar("OtherValue", bound=Hashable)
#: Below this many rows, plain Python is quicker than NumPy or Arrow.
_FEW_ROWS = 100
_MANY_GROUPS = 20_000


@dataclass(frozen=True, eq=False)
class CodedCells(Generic[CellValue]):
    #: Each is distinct and stands in at least one row.
    values: list[CellValue]
    #: For each row, the position of its value.
    codes: Indices

    @staticmethod
    def of(rows: Iterable[OtherValue]) -> "CodedCells[OtherValue]":
        cells = list(rows)
        values = list(dict.fromkeys(cells))
        if len(values) == len(cells):
            return CodedCells(values, np.arange(len(cells)))
        positions = dict(zip(values, count()))
        codes = np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells))
        return CodedCells(values, codes)

    @staticmethod
    def repeat(value: OtherValue, length: int) -> "CodedCells[OtherValue]":
        return CodedCells([value] if length else [], np.zeros(length, dtype=np.intp))

    @staticmethod
    def join(parts: "Sequence[CodedCells[OtherValue]]") -> "CodedCells[OtherValue]":
        """One part below another."""
        if len(parts) == 1:
            return parts[0]
        merged = CodedCells.of(chain.from_iterable(part.values for part in parts))
        if len(merged.values) == 1:
            return CodedCells.repeat(merged.values[0], sum(map(len, parts)))
        starts = accumulate((len(part.values) for part in parts), initial=0)
        codes = [merged.codes[start:][own.codes] for own, start in zip(parts, starts, strict=False)]
        return CodedCells(merged.values, np.concatenate(codes))

    @staticmethod
    def from_arrow(column: pa.ChunkedArray) -> "CodedCells[Any]":
        encoded = column.combine_chunks()
        if not pa.types.is_dictionary(column.type):
            encoded = encoded.dictionary_encode(null_encoding="encode")
        values = encoded.dictionary.to_pylist()
        codes = encoded.indices.cast(pa.int64()).fill_null(len(values)).to_numpy().astype(np.intp)
        if not pa.types.is_dictionary(column.type):
            return CodedCells(values, codes)
        # A dictionary that came with the file may have unused values, and leaves nulls out.
        return CodedCells([*values, None], codes).take(np.arange(len(codes)))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> CellValue:
        return self.values[self.codes.item(row)]

    @cached_property
    def is_plain(self) -> bool:
        """Whether it holds only ASCII letters and digits, and so needs no cleaning."""
        return "".join(cast("list[str]", self.values)).encode().isalnum()

    def as_list(self) -> list[CellValue]:
        return [self.values[code] for code in self.codes.tolist()]

    def take(self, rows: Indices | Mask) -> "CodedCells[CellValue]":
        if len(self) < _FEW_ROWS:
            return CodedCells.of(map(self.values.__getitem__, self.codes[rows].tolist()))
        codes, used = _renumbered(self.codes[rows], len(self.values))
        return CodedCells([self.values[code] for code in used.tolist()], codes)

    def tile(self, times: int) -> "CodedCells[CellValue]":
        return self if times == 1 else CodedCells(self.values, np.tile(self.codes, times))

    def map(self, rule: Callable[[CellValue], OtherValue]) -> "CodedCells[OtherValue]":
        results = list(map(rule, self.values))
        if results == self.values or len(results) == 1:
            return CodedCells(results, self.codes)
        merged = CodedCells.of(results)
        return CodedCells(merged.values, merged.codes[self.codes])

    def test(self, rule: Callable[[CellValue], object]) -> Mask:
        return np.fromiter(map(rule, self.values), np.bool_, len(self.values))[self.codes]

    def is_filled(self: "CodedCells[str]") -> Mask:
        is_filled: Mask = self.codes != (self.values.index("") if "" in self.values else -1)
        return is_filled

    def fits(self: "CodedCells[str]", shape: str) -> Mask:
        """Where a pattern matches the whole cell. Quick even with a value for each student."""
        if len(self) < _FEW_ROWS:
            return self.test(re.compile(shape).fullmatch)
        matches = compute.match_substring_regex(self._texts(), f"^(?:{shape})$")
        return np.asarray(matches, dtype=np.bool_)[self.codes]

    def numbers(self, rule: Callable[[CellValue], float]) -> Numbers:
        return np.array(list(map(rule, self.values)), dtype=np.float64)[self.codes]

    def pair(self, other: "CodedCells[OtherValue]") -> "CodedCells[tuple[CellValue, OtherValue]]":
        width = len(other.values)
        if width == 1 or len(self.values) == 1:
            codes = self.codes if width == 1 else other.codes
            return CodedCells(list(product(self.values, other.values)), codes)
        codes, keys = _renumbered(self.codes * width + other.codes, len(self.values) * width)
        both = [(self.values[key // width], other.values[key % width]) for key in keys.tolist()]
        return CodedCells(both, codes)

    def where(self, rows: Mask, other: "CodedCells[CellValue]") -> "CodedCells[CellValue]":
        """These cells in the given rows, and the other's in the rest."""
        if rows.all():
            return self
        if not rows.any():
            return other
        positions = np.arange(len(self)) + np.where(rows, 0, len(self))
        return CodedCells.join([self, other]).take(positions)

    def or_else(self: "CodedCells[str]", other: "CodedCells[str]") -> "CodedCells[str]":
        """The other's cells where these are blank."""
        return self.where(self.is_filled(), other)

    def counts(self) -> dict[CellValue, int]:
        return dict(zip(self.values, np.bincount(self.codes).tolist(), strict=True))

    def count_changes(self) -> int:
        """How often a row differs from the one above."""
        return int(np.count_nonzero(np.diff(self.codes)))

    def share(self, rule: Callable[[CellValue], object]) -> float:
        """The share of the cells that are not blank for which the rule holds."""
        filled = {value: size for value, size in self.counts().items() if value}
        passing = sum(size for value, size in filled.items() if rule(value))
        return passing / max(sum(filled.values()), 1)

    def categorical(self) -> "pd.Categorical[Any]":
        categories = pd.Index(self._texts(), dtype="str")
        return pd.Categorical.from_codes(self.codes, categories, validate=False)

    def _texts(self) -> pa.Array:
        return pa.array(self.values, pa.large_string())


def cells_of(frame: pd.DataFrame, column: str) -> CodedCells[str]:
    """A categorical column."""
    categories = frame[column].cat.categories.tolist()
    codes, used = _renumbered(codes_of(frame[column]), len(categories))
    return CodedCells([categories[code] for code in used.tolist()], codes)


def pairs(frame: pd.DataFrame, first: str, second: str) -> CodedCells[tuple[str, str]]:
    """Two categorical columns, row by row."""
    return cells_of(frame, first).pair(cells_of(frame, second))


def number_groups(*keys: GroupKey) -> Indices:
    """Numbers each combination of keys by first appearance."""
    *others, widest = sorted(map(codes_of, keys), key=lambda codes: codes.max(initial=0))
    changes = reduce(np.logical_or, (codes[1:] != codes[:-1] for codes in (*others, widest)))
    if 4 * np.count_nonzero(changes) < len(widest) - _FEW_ROWS:  # a class's rows stand together
        starts = np.flatnonzero(np.append(True, changes))
        groups = number_groups(*(codes[starts] for codes in (*others, widest)))
        return np.repeat(groups, np.diff(starts, append=len(widest)))
    if others and _MANY_GROUPS < widest.max(initial=0) <= len(widest):
        # A student's number nearly always implies the school. Without it, nothing needs hashing.
        rows = last_rows(widest)[widest]
        others = [codes for codes in others if not np.array_equal(codes, codes[rows])]
    codes = joint_codes(*others, widest)
    return _renumbered(codes, int(codes.max(initial=0)) + 1)[0]


def joint_codes(*keys: GroupKey) -> Indices:
    """A number for each combination of keys. They may lie far apart, which saves hashing."""
    joint, size = np.zeros(len(keys[0]), dtype=np.intp), 1
    for codes in map(codes_of, keys):
        width = int(codes.max(initial=0)) + 1
        if size * width >= 2**62:
            joint, size = _renumbered(joint, size)[0], len(joint)
        if width > 1:
            joint *= width
            joint += codes
            size *= width
    return joint


def codes_of(key: GroupKey) -> NDArray[Any]:
    if isinstance(key, pd.Series):
        return (key.cat.codes if key.dtype == "category" else key).to_numpy()
    return key


def first_rows(groups: Indices) -> Indices:
    """The first row of each group, for groups numbered by first appearance."""
    highest = np.maximum.accumulate(groups)
    return np.flatnonzero(np.append(len(groups) > 0, highest[1:] > highest[:-1]))


def last_rows(groups: Indices) -> Indices:
    rows = np.zeros(int(groups.max(initial=-1)) + 1, dtype=np.intp)
    rows[groups] = np.arange(len(groups))
    return rows


def rows_by_group(groups: Indices) -> list[Indices]:
    return np.split(_sorted_rows(groups), np.bincount(groups).cumsum()[:-1])


def any_in(groups: Indices, rows: Mask) -> Mask:
    """For each row, whether its group has any of those rows."""
    return (np.bincount(groups, rows) > 0)[groups]


def places_in(groups: Indices) -> Indices:
    """For each row, how many of its group stand above it."""
    order, sizes = _sorted_rows(groups), np.bincount(groups)
    places = np.empty_like(order)
    places[order] = np.arange(len(groups)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return places


def _sorted_rows(groups: Indices) -> Indices:
    # NumPy sorts integers of up to 16 bits in linear time.
    return np.argsort(groups.astype(np.min_scalar_type(groups.max(initial=0))), kind="stable")


def _renumbered(codes: NDArray[Any], size: int) -> tuple[Indices, Indices]:
    """As `pd.factorize`, for codes below `size`. Where a plain table will do, it hashes nothing."""
    if size == 1:
        return np.zeros(len(codes), dtype=np.intp), codes[:1]
    if len(codes) > _FEW_ROWS and np.all(codes[1:] >= codes[:-1]):  # as in a sorted export
        is_new = np.append(True, codes[1:] != codes[:-1])
        return np.cumsum(is_new, dtype=np.intp) - 1, codes[is_new]
    if size > 4 * len(codes):
        return pd.factorize(codes)
    codes = codes.astype(np.intp, copy=False)
    table = np.full(size, len(codes))
    np.minimum.at(table, codes, np.arange(len(codes)))
    used = codes[np.sort(table[table < len(codes)], kind="stable")]
    table[used] = numbers = np.arange(len(used))
    return codes if np.array_equal(used, numbers) else table[codes], used
