"""k-means and the self-updating process, on class means."""

from dataclasses import replace

import numpy as np

from classlens.algorithms.arrays import count_distinct, renumber
from classlens.algorithms.classes import Classes
from classlens.algorithms.clustering.kmeans import KMeans, kmeans
from classlens.algorithms.clustering.self_updating import self_updating
from classlens.algorithms.clustering.trees import Tree
from classlens.algorithms.indices import Inertia
from classlens.algorithms.methods.base import Grouping, MethodJob
from classlens.algorithms.methods.choosing import (
    candidates,
    choose,
    extended,
    inertia_indices,
    own_number,
)
from classlens.algorithms.phrases import Remark, remarks_that_hold


def k_means(job: MethodJob) -> Grouping:
    means = job.classes.points()
    distinct = count_distinct(means, len(means))
    gathered = su_tree(job.classes)[0] if job.options["start"] == "su" else None

    def fit(k: int) -> KMeans:
        start = {"start": gathered.cut(k)} if gathered else {}
        return kmeans(means, k, seed=job.rng, **{**job.options, **start})

    fits = {k: fit(k) for k in candidates(job, distinct)}
    total = float(means.var(axis=0).sum()) * len(means)
    tails = {
        k: Inertia(found.inertia, total - found.inertia, len(means), k).log_tail
        for k, found in fits.items()
    }
    k, grouping = choose(job, distinct, "f", tails, lowest=True)
    if k == 1:
        return grouping
    chosen = fits.get(k) or fit(k)
    grouping = replace(grouping, labels=renumber(chosen.labels))
    remarks = [] if chosen.settled else [Remark.UNSETTLED]
    return extended(grouping, remarks, inertia_indices(means, grouping.labels))


def su(job: MethodJob) -> Grouping:
    means, epsilon = job.classes.points(), job.options["epsilon"]
    result = self_updating(means / _tenth_of_scale(job.classes), epsilon)
    remarks = {
        Remark.ALL_SAME: result.reach == 0,
        Remark.ALL_APART: result.labels.max() == len(means) - 1,
        Remark.UNSETTLED: not result.settled,
    }
    return Grouping(
        result.labels,
        "self_updating",
        indices={"epsilon": epsilon, **inertia_indices(means, result.labels)},
        remarks=(*own_number(job), *remarks_that_hold(remarks)),
    )


def su_tree(classes: Classes) -> tuple[Tree, int]:
    """A tree whose cuts are starts from the self-updating process, and its own number of groups."""
    result = self_updating(classes.points() / _tenth_of_scale(classes))
    return result.tree(), int(result.labels.max()) + 1


def _tenth_of_scale(classes: Classes) -> float:
    """One mark out of ten, in standardised marks: the unit of the self-updating epsilon."""
    marks, shares = (np.nanvar(table, axis=0).sum() for table in (classes.marks, classes.shares))
    return float(np.sqrt(marks / shares)) / 10 if min(marks, shares) > 1e-20 else 1
