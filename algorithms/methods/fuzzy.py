"""Fuzzy c-means and the fuzzy tree, on class means."""

from dataclasses import asdict, replace
from functools import cache

from classlens.algorithms.arrays import count_distinct, one_hot, renumber
from classlens.algorithms.clustering.fuzzy import (
    FuzzyIndices,
    FuzzyPartition,
    fuzzy_cmeans,
    fuzzy_tree,
)
from classlens.algorithms.clustering.trees import linkage
from classlens.algorithms.distances import numeric_distances
from classlens.algorithms.methods.base import Grouping, MethodJob
from classlens.algorithms.methods.centres import su_tree
from classlens.algorithms.methods.choosing import (
    MOST_GROUPS,
    candidates,
    choose,
    cut_tree,
    extended,
)
from classlens.algorithms.phrases import Remark, remarks_that_hold

#: Memberships have collapsed when the partition coefficient is within this share of its floor.
_COLLAPSED = 0.1


def fcm(job: MethodJob) -> Grouping:
    means, options = job.classes.points(), dict(job.options)
    distinct = count_distinct(means, len(means))
    # The Xie-Beni index falls to 0 as groups become single classes, so half of them is the most.
    weighed = candidates(job, distinct, min(max(len(means) // 2, 2), MOST_GROUPS))
    rule = "xie_beni"
    if options.pop("start") == "su":
        starts, found = su_tree(job.classes)
        if job.groups is None:
            found = min(job.within_range(found), distinct)
            rule, weighed = "self_updating", range(found, found + 1)
    else:
        starts = linkage(means, "ward")

    @cache
    def fitted(k: int) -> tuple[FuzzyPartition, FuzzyIndices]:
        fit = fuzzy_cmeans(means, k, one_hot(starts.cut(k)), **options)
        return fit, fit.indices()

    scores = {k: fitted(k)[1].xie_beni for k in weighed}
    k, grouping = choose(job, distinct, rule, scores, lowest=True)
    if k == 1:
        return replace(grouping, memberships=one_hot(grouping.labels))

    fit, indices = fitted(k)
    # Columns follow the labels; a group that is no class's first choice comes last.
    columns = list(dict.fromkeys([*fit.labels.tolist(), *range(k)]))
    grouping = replace(
        grouping, labels=renumber(fit.labels), memberships=fit.memberships[:, columns]
    )
    crispness = (k * indices.partition_coefficient - 1) / (k - 1)
    remarks = {Remark.COLLAPSED: crispness < _COLLAPSED, Remark.UNSETTLED: not fit.settled}
    return extended(grouping, remarks_that_hold(remarks), asdict(indices))


def by_centroids(job: MethodJob) -> Grouping:
    means = job.classes.points()
    return cut_tree(job, fuzzy_tree(means), numeric_distances(means))
