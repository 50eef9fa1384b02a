"""The width tree and the width partition, on the classes' densities."""

from dataclasses import replace

import numpy as np

from classlens.algorithms.clustering.seeding import random_partition
from classlens.algorithms.density.width_clustering import (
    partition_of_masses,
    widths_along,
)
from classlens.algorithms.methods.base import Grouping, MethodJob
from classlens.algorithms.methods.choosing import cut_tree, extended, silhouette_index
from classlens.algorithms.phrases import Remark, remarks_that_hold

#: Shuffles averaged for each merge's chance level; one, where the densities are sampled.
_SHUFFLES = 4


def by_merging(job: MethodJob) -> Grouping:
    densities = job.densities()
    merges = densities.tree
    shuffles = 1 if Remark.SAMPLED in densities.remarks else _SHUFFLES
    by_chance = [widths_along(merges, densities.shuffled_masses(job.rng)) for _ in range(shuffles)]
    merges = replace(merges, chance=np.mean(by_chance, axis=0))
    grouping = cut_tree(job, merges, densities.pair_widths)
    return extended(replace(grouping, sees="distributions"), densities.remarks)


def by_moving(job: MethodJob) -> Grouping:
    """The width tree's groups, or as many random ones, improved by moving classes."""
    densities = job.densities()
    distances = densities.pair_widths
    grouping = cut_tree(job, densities.tree, distances)
    start = grouping.labels
    if job.options["start"] == "random":
        start = random_partition(len(start), start.max() + 1, job.rng)
    result = partition_of_masses(densities.masses, start)
    indices = {**silhouette_index(distances, result.labels), "widest": float(result.widths.max())}
    grouping = replace(grouping, labels=result.labels, sees="distributions", tree=None)
    unsettled = remarks_that_hold({Remark.UNSETTLED: not result.settled})
    return extended(grouping, (*densities.remarks, *unsettled), indices)
