"""Array types, and the checks that public functions make once so that inner code need not."""

import re
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Seed = int | np.random.Generator

#: Values this close, relative to their size above 1, are a tie.
TIE = 1e-12


def as_points(points: ArrayLike) -> Floats:
    """Items x variables, all finite. A flat list is one variable."""
    table = np.asarray(points, dtype=np.float64, order="C")
    if table.ndim == 1:
        table = table[:, None]
    if table.ndim != 2 or table.size == 0:
        raise ValueError(f"Expected a table of items by variables, but got shape {table.shape}.")
    if not np.isfinite(table).all():
        row = np.flatnonzero(~np.isfinite(table).all(axis=1))[0]
        raise ValueError(f"Row {row} holds NaN or infinity. Fill it in or leave it out.")
    return table


def check_group_count(k: int, most: int) -> None:
    if not 1 <= k <= most:
        raise ValueError(f"Cannot make {k} groups of {most} distinct items. Ask for 1 to {most}.")


def count_distinct(points: Floats, enough: int) -> int:
    """The number of distinct rows, or `enough` if there are at least that many."""
    seen = set()
    for row in points:
        seen.add(tuple(row.tolist()))
        if len(seen) >= enough:
            break
    return len(seen)


def renumber(labels: ArrayLike) -> Ints:
    """Labels of any kind as 0, 1, 2... in order of first appearance."""
    numbers: dict[object, int] = {}
    given = labels.tolist() if isinstance(labels, np.ndarray) else cast(list[object], labels)
    return np.array([numbers.setdefault(label, len(numbers)) for label in given], dtype=np.intp)


def one_hot(labels: Ints) -> Floats:
    """Items x groups, with a 1 where the item is in the group."""
    return np.asarray(labels[:, None] == np.arange(labels.max() + 1), dtype=np.float64)


def group_means(points: Floats, labels: Ints) -> Floats:
    members = one_hot(labels)
    means: Floats = members.T @ points / members.sum(axis=0)[:, None]
    return means


def class_sums(values: Floats, classes: Ints, n_classes: int = 0) -> Floats:
    """Classes x columns: the sum of each column of `values` over each class's students."""
    sums = np.zeros((max(n_classes, classes.max(initial=-1) + 1), values.shape[1]))
    for column in range(values.shape[1]):
        sums[:, column] = np.bincount(classes, values[:, column], len(sums))
    return sums


def mark_counts(marks: Floats, sizes: Ints) -> Ints:
    """Classes x subjects. `marks` is students x subjects, class after class, NaN for no mark."""
    return np.add.reduceat(~np.isnan(marks), sizes.cumsum() - sizes, dtype=np.intp)


def z_scores(marks: Floats, ddof: int = 0) -> Floats:
    """Each column in its own standard deviations from its mean. NaN stays; a constant gives 0."""
    is_marked = ~np.isnan(marks)
    counts = is_marked.sum(axis=0)
    centred = marks - marks.sum(axis=0, where=is_marked) / np.maximum(counts, 1)
    squares = (centred * centred).sum(axis=0, where=is_marked)
    deviation = np.sqrt(squares / np.maximum(counts - ddof, 1))
    scores: Floats = centred / np.where(deviation > TIE, deviation, np.inf)
    return scores


def natural_order(text: str) -> list[str | int]:
    """A sort key that puts 10A2 before 10A10."""
    parts = re.split(r"([0-9]{1,18})", text)
    return [*(int(part) if index % 2 else part for index, part in enumerate(parts)), -1, text]


def first_least(values: NDArray[np.floating]) -> int:
    """The flat index of the smallest value; the first of them in a tie."""
    least = float(values.min())
    slack = TIE * max(1, abs(least)) if np.isfinite(least) else 0
    return int((values <= least + slack).argmax())
