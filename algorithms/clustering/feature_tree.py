"""TwoStep's first step: a cluster-feature tree that sums many rows into few sub-clusters."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from classlens.algorithms.arrays import Floats, first_least

_BRANCHES, _LEVELS = 8, 3
#: A full tree's leaf entries. With no more rows than this, no tree is needed.
MOST_ENTRIES = _BRANCHES**_LEVELS

#: Distances between summaries, whose last axis is the summary and whose others broadcast.
Distance = Callable[[Floats, Floats], Floats]


@dataclass
class _Node:
    #: Entries x summary. Summaries add.
    entries: Floats
    #: The node under each entry; none in a leaf.
    children: list["_Node"] = field(default_factory=list)

    def leaf_entries(self) -> Floats:
        below = [child.leaf_entries() for child in self.children]
        return np.concatenate(below) if below else self.entries


def pre_cluster(rows: Floats, distance: Distance) -> Floats:
    """Sum the summaries of single rows into at most `MOST_ENTRIES` sub-clusters."""
    if len(rows) <= MOST_ENTRIES:
        return rows
    waiting, threshold = list(rows[::-1]), 0.0
    root, levels = _Node(rows[:0]), 1
    while waiting:
        parts = _insert(root, waiting.pop(), threshold, distance)
        if len(parts) > 1:
            root, levels = _Node(_totals(parts), parts), levels + 1
        if levels > _LEVELS:
            entries = root.leaf_entries()
            threshold = max(2 * threshold, _median_gap(entries, distance))
            waiting.extend(entries[::-1])
            root, levels = _Node(rows[:0]), 1
    return root.leaf_entries()


def _insert(node: _Node, summary: Floats, threshold: float, distance: Distance) -> list[_Node]:
    """Add a summary under a node. Gives that node, or the two into which it split."""
    gaps = distance(node.entries, summary) if len(node.entries) else np.array([np.inf])
    nearest = first_least(gaps)
    if node.children:
        parts = _insert(node.children[nearest], summary, threshold, distance)
        node.children[nearest : nearest + 1] = parts
        if len(parts) > 1:
            node.entries = _totals(node.children)
        else:
            node.entries[nearest] += summary
    elif gaps[nearest] <= threshold:
        node.entries[nearest] += summary
    else:
        node.entries = np.vstack([node.entries, summary])
    return _split(node, distance) if len(node.entries) > _BRANCHES else [node]


def _split(node: _Node, distance: Distance) -> list[_Node]:
    """Share the entries between the two that are farthest apart."""
    apart = distance(node.entries[:, None], node.entries)
    np.fill_diagonal(apart, -np.inf)
    one, other = divmod(first_least(-apart), len(apart))
    with_one = apart[one] <= apart[other]
    return [
        _Node(node.entries[side], [node.children[at] for at in side if node.children])
        for side in (np.flatnonzero(with_one), np.flatnonzero(~with_one))
    ]


def _totals(nodes: list[_Node]) -> Floats:
    return np.array([node.entries.sum(axis=0) for node in nodes])


def _median_gap(entries: Floats, distance: Distance) -> float:
    apart = distance(entries[:, None], entries)
    np.fill_diagonal(apart, 0)
    return float(np.median(np.where(apart > 0, apart, np.inf).min(axis=1)))
