"""The width tree and the width partition, on the classes' densities."""

from dataclasses import replace
from functools import cache

import numpy as np

from classlens.algorithms.clustering.seeding import random_partition
from classlens.algorithms.densities import shuffled_masses
from classlens.algorithms.density.width_clustering import (
    WidthPartition,
    partition_of_masses,
    tree_of_masses,
    widths_along,
)
from classlens.algorithms.grouping import Grouping
from classlens.algorithms.methods.choosing import adding, cut_tree
from classlens.algorithms.methods.job import Job
from classlens.algorithms.phrases import Remark

#: Shuffles averaged for each merge's chance level; one, where the densities are sampled.
_SHUFFLES = 4


def tree(job: Job) -> Grouping:
    densities = job.densities()
    merges = tree_of_masses(densities.masses, densities.pair_widths)
    shuffles = 1 if Remark.SAMPLED in densities.remarks else _SHUFFLES
    by_chance = [widths_along(merges, shuffled_masses(densities, job.rng)) for _ in range(shuffles)]
    merges = replace(merges, chance=np.mean(by_chance, axis=0))
    grouping = cut_tree(job, merges, densities.pair_widths)
    return adding(replace(grouping, sees="distributions"), densities.remarks)


def partition(job: Job) -> Grouping:
    densities = job.densities()
    merges = tree_of_masses(densities.masses, densities.pair_widths)

    @cache
    def improved(k: int) -> WidthPartition:
        at_random = job.options["start"] == "random"
        start = random_partition(merges.items, k, job.rng) if at_random else merges.cut(k)
        return partition_of_masses(densities.masses, start)

    grouping = cut_tree(job, merges, densities.pair_widths, lambda k: improved(k).labels)
    settled = improved(int(grouping.labels.max()) + 1).settled
    remarks = (*densities.remarks, *(() if settled else (Remark.UNSETTLED,)))
    return adding(replace(grouping, sees="distributions", tree=None), remarks)
