"""Choosing the number of groups, and keeping the evidence."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, first_least
from classlens.algorithms.clustering.trees import Tree
from classlens.algorithms.indices import inertia, mean_silhouette
from classlens.algorithms.methods.base import Grouping, MethodJob
from classlens.algorithms.phrases import Remark

#: Unless asked to, no rule weighs more groups than this: more than a school can act on.
MOST_GROUPS = 15
#: Distances below this, between standardised marks, are rounding.
_NOTHING = 1e-9


def candidates(job: MethodJob, distinct: int, most: int = MOST_GROUPS) -> range:
    """The numbers of groups to weigh, given how many classes the method can tell apart."""
    if job.groups is not None:
        return range(min(job.groups, distinct), min(job.groups, distinct) + 1)
    most = job.max_groups or max(most, job.min_groups)
    return range(max(job.min_groups, 2), min(distinct, len(job.classes) - 1, most) + 1)


def choose(
    job: MethodJob, distinct: int, rule: str, scores: Mapping[int, float], *, lowest: bool = False
) -> tuple[int, Grouping]:
    """The k asked for or with the best score (the smaller on a tie), and a grouping to fill in."""
    remarks = [Remark.ALL_SAME] if distinct == 1 else []
    if job.groups is not None:
        k, rule, scores = min(job.groups, distinct), "fixed", {}
    elif scores:
        k = list(scores)[first_least(np.array(list(scores.values())) * (1 if lowest else -1))]
        remarks += [Remark.AT_CAP] if k == max(scores) >= MOST_GROUPS else []
    else:
        k = min(job.min_groups, distinct)
        remarks = remarks or ([Remark.NO_CHOICE] if k == 1 else [])
    labels = np.zeros(len(job.classes), dtype=np.intp)
    return k, Grouping(labels, rule, tuple(scores.items()), remarks=tuple(remarks))


def cut_tree(
    job: MethodJob, tree: Tree, distances: Floats, cut: Callable[[int], Ints] | None = None
) -> Grouping:
    """Cut a tree by the job's rule. `cut` gives the labels for k, if not the tree's own."""
    cut = cut or tree.cut
    distinct = tree.groups_at(_NOTHING)
    weighed = candidates(job, distinct) if job.groups is None else range(0)
    if job.options["rule"] == "silhouette":
        scores = {k: mean_silhouette(distances, cut(k)) for k in weighed}
    else:
        jumps = tree.jumps()
        scores = {k: jumps[k] for k in weighed}
        # Merges that are all of one height have no jump to choose by.
        scores = scores if max(scores.values(), default=0) > _NOTHING else {}
    k, grouping = choose(job, distinct, job.options["rule"], scores)
    labels = cut(k)
    return replace(grouping, labels=labels, tree=tree, indices=silhouette_index(distances, labels))


def extended(
    grouping: Grouping, remarks: Iterable[str] = (), indices: Mapping[str, float] | None = None
) -> Grouping:
    """The grouping with more remarks and indices."""
    return replace(
        grouping,
        remarks=(*grouping.remarks, *remarks),
        indices={**grouping.indices, **(indices or {})},
    )


def silhouette_index(distances: Floats, labels: Ints) -> dict[str, float]:
    return {"silhouette": mean_silhouette(distances, labels)} if labels.any() else {}


def inertia_indices(points: Floats, labels: Ints) -> dict[str, float]:
    parts = inertia(points, labels)
    return {"inertia_within": parts.within, "inertia_between": parts.between, "f": parts.f}


def own_number(job: MethodJob) -> list[str]:
    """The remark of a method that cannot be told how many groups to make."""
    return [] if job.groups is None else [Remark.OWN_NUMBER]
