"""Clustering by the true width of each group, worked out from the densities every time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import Floats, Ints, Seed, check_group_count, renumber
from classlens.algorithms.clustering.trees import Tree, agglomerate
from classlens.algorithms.density.grid import Masses
from classlens.algorithms.density.kernels import Samples, kde
from classlens.algorithms.density.masses import (
    ROUNDING,
    joint_masses,
    overlaps_with,
    tidied,
    widths_of_masses,
)

_MOST_PASSES = 100


@dataclass(frozen=True, eq=False)
class WidthPartition:
    labels: Ints
    #: The width of each group.
    widths: Floats
    settled: bool


def width_tree(samples: Samples, seed: Seed = 0) -> Tree:
    """Merge the two clusters of classes whose union is narrowest. That width is the height."""
    masses = joint_masses(kde(samples), seed)
    return tree_of_masses(masses, widths_of_masses(masses))


def width_partition(
    samples: Samples, k: int, start: ArrayLike | None = None, seed: Seed = 0
) -> WidthPartition:
    """Move each class to the group that is narrowest with it, until none moves.

    `start` gives each class's first group; by default, the width tree's k groups.
    """
    masses = joint_masses(kde(samples), seed)
    check_group_count(k, len(masses))
    if start is None:
        start = tree_of_masses(masses, widths_of_masses(masses)).cut(k)
    labels = renumber(start)
    if len(labels) != len(masses) or labels.max() != k - 1:
        raise ValueError(f"The start must be {len(masses)} labels of {k} groups.")
    return partition_of_masses(masses, labels)


def tree_of_masses(masses: Masses, pair_widths: Floats) -> Tree:
    # A cluster is held as its outline: the highest of its members' masses in each cell.
    outlines, areas = masses.copy(), _areas(masses)

    def join(kept: int, gone: int, others: Ints) -> Floats:
        np.maximum(outlines[kept], outlines[gone], out=outlines[kept])
        areas[kept] = _areas(outlines[kept])
        shared = overlaps_with(outlines[kept], outlines, others)
        return tidied(areas[others] + areas[kept] - shared - 1)

    tree = agglomerate(pair_widths, join)
    # Exact widths never fall, so any dip is rounding.
    return Tree(tree.merges, np.maximum.accumulate(tree.heights))


def widths_along(tree: Tree, pieces: Iterable[Masses]) -> Floats:
    """The width that each of a tree's clusters has under other masses, which it overwrites."""
    areas = np.zeros(len(tree.merges))
    for masses in pieces:
        outlines = list(masses)
        for step, (left, right) in enumerate(tree.merges.tolist()):
            outlines.append(np.maximum(outlines[left], outlines[right], out=outlines[left]))
            areas[step] += _areas(outlines[-1])
    return tidied(areas - 1)


def partition_of_masses(masses: Masses, start: Ints) -> WidthPartition:
    labels, groups = start.copy(), np.arange(start.max() + 1)
    outlines = np.array([masses[labels == group].max(axis=0) for group in groups])
    areas = _areas(outlines)
    for _ in range(_MOST_PASSES):
        before = labels.copy()
        for member, own in enumerate(before.tolist()):
            with_member = areas + 1 - overlaps_with(masses[member], outlines, groups)
            best = with_member.argmin()
            if with_member[best] < with_member[own] - ROUNDING * areas[own]:
                labels[member] = best
                outlines[own] = masses[labels == own].max(axis=0)
                np.maximum(outlines[best], masses[member], out=outlines[best])
                areas[[own, best]] = _areas(outlines[[own, best]])
        if settled := bool((labels == before).all()):
            break
    in_order = list(dict.fromkeys(labels.tolist()))
    return WidthPartition(renumber(labels), tidied(areas[in_order] - 1), settled)


def _areas(outlines: Masses) -> Floats:
    return np.asarray(outlines.sum(axis=-1, dtype=np.float64))
