"""The min-max closure of class means, taken as shares of the scale."""

from classlens.algorithms.arrays import Ints
from classlens.algorithms.clustering.closure import (
    max_product_closure,
    minmax_closure,
    relative_distances,
)
from classlens.algorithms.methods.base import Grouping, MethodJob
from classlens.algorithms.methods.choosing import cut_tree, extended, silhouette_index
from classlens.algorithms.phrases import Remark


def minmax(job: MethodJob) -> Grouping:
    distances = relative_distances(job.classes.share_points().clip(0, 1), job.options["metric"])
    closure = minmax_closure(distances)

    def level(k: int) -> float:
        return float(closure.tree.heights[-k]) if k < len(distances) else 0

    def at_most(k: int) -> Ints:
        return closure.cut(level(k))

    if "level" in job.options:
        cut_at = job.options["level"]
        labels = closure.cut(cut_at)
        indices = silhouette_index(distances, labels)
        grouping = Grouping(labels, "level", tree=closure.tree, indices=indices)
    else:
        grouping = cut_tree(job, closure.tree, distances, at_most)
        cut_at = level(int(grouping.labels.max()) + 1)
    labels, form = grouping.labels, job.options["form"]
    # The three forms give the same groups, and differ in how they say how close those are.
    indices = {"level": cut_at} if form == "min_max" else {"alpha": 1 - cut_at}
    if form == "max_product":
        together = max_product_closure(1 - distances)[labels[:, None] == labels]
        indices["least_similarity"] = float(together.min())
    return extended(grouping, [Remark.SINGLE_AGAIN], indices)
