"""Condorcet's relational clustering (Marcotorchino and Michaud): each variable votes on pairs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import Floats, Ints, one_hot, renumber


@dataclass(frozen=True, eq=False)
class Condorcet:
    labels: Ints
    #: For each pair, the variables on which they agree minus those on which they differ.
    votes: Floats
    #: The sum of votes over the pairs that share a group.
    score: int
    #: The groups after the first pass, before any move or merge.
    first_labels: Ints


def condorcet(rows: ArrayLike) -> Condorcet:
    """Group items x variables, binary or nominal, so as to win the most votes.

    The best partition is NP-hard to find. This one cannot be bettered by moving one item or by
    merging two groups, and can depend on the order of the rows.
    """
    table = np.asarray(rows, dtype=object)
    if table.ndim != 2 or table.size == 0 or (table != table).any():
        raise ValueError("Expected a table of items by variables, with no NaN.")
    categories = np.hstack([one_hot(renumber(column)) for column in table.T])
    votes = 2 * categories @ categories.T - table.shape[1]
    links = votes - np.diag(votes.diagonal())
    first_labels = _first_pass(links)
    labels, settled = first_labels, False
    while not settled:
        before, labels = labels, _merge_best_pair(links, _move_items(links, labels))
        settled = np.array_equal(before, labels)
    score = int(links[labels[:, None] == labels].sum()) // 2
    return Condorcet(labels, votes, score, first_labels)


def _first_pass(links: Floats) -> Ints:
    labels = np.zeros(len(links), dtype=np.intp)
    for item in range(1, len(links)):
        to_groups = np.bincount(labels[:item], links[item, :item])
        best = to_groups.argmax()
        labels[item] = best if to_groups[best] > 0 else len(to_groups)
    return labels


def _move_items(links: Floats, labels: Ints) -> Ints:
    labels = labels.copy()
    for item in range(len(links)):
        # The spare place at the end is a new, empty group.
        to_groups = np.bincount(labels, links[item], minlength=labels.max() + 2)
        best = to_groups.argmax()
        if to_groups[best] > to_groups[labels[item]]:
            labels[item] = best
            labels = renumber(labels)
    return labels


def _merge_best_pair(links: Floats, labels: Ints) -> Ints:
    members = one_hot(labels)
    between = np.triu(members.T @ links @ members, k=1)
    kept, gone = divmod(int(between.argmax()), len(between))
    return renumber(np.where(labels == gone, kept, labels)) if between[kept, gone] > 0 else labels
