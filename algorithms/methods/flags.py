"""Methods that see only whether a class is above the cohort in each subject."""

from dataclasses import replace

import numpy as np

from classlens.algorithms.arrays import Ints, one_hot, renumber
from classlens.algorithms.clustering.condorcet import condorcet
from classlens.algorithms.clustering.trees import linkage
from classlens.algorithms.distances import numeric_distances
from classlens.algorithms.methods.base import Grouping, MethodJob
from classlens.algorithms.methods.choosing import cut_tree, extended, own_number
from classlens.algorithms.phrases import Remark


def by_votes(job: MethodJob) -> Grouping:
    attributes, remarks = _attributes(job)
    rows = np.column_stack([job.classes.flags(), *attributes])
    result = condorcet(rows)
    remarks += own_number(job) + ([Remark.ALL_SAME] if (rows == rows[0]).all() else [])
    indices = {"votes": float(result.score)}
    return Grouping(result.labels, "votes", sees="flags", indices=indices, remarks=tuple(remarks))


def binary_ward(job: MethodJob) -> Grouping:
    attributes, remarks = _attributes(job)
    distances = numeric_distances(np.hstack([job.classes.flags(), *map(one_hot, attributes)]))
    grouping = cut_tree(job, linkage(distances, "ward", "precomputed"), distances)
    return extended(replace(grouping, sees="flags"), remarks)


def _attributes(job: MethodJob) -> tuple[list[Ints], list[str]]:
    """Each attribute that the job asks for, as categories, and a remark if there are none."""
    if not job.options["attributes"]:
        return [], []
    columns = job.classes.attribute_columns()
    codes = [renumber(np.array(column, dtype=object)) for column in columns]
    return codes, [] if codes else [Remark.NO_ATTRIBUTES]
