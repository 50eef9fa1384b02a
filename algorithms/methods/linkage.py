"""The four linkages, over any distance between classes."""

from dataclasses import replace
from functools import partial

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.clustering.trees import linkage
from classlens.algorithms.density.measures import density_distances
from classlens.algorithms.distances import (
    binary_distances,
    count_distances,
    mixed_distances,
    numeric_distances,
)
from classlens.algorithms.methods.base import Grouping, MethodJob
from classlens.algorithms.methods.choosing import cut_tree, extended, inertia_indices
from classlens.algorithms.phrases import Remark, Skipped
from classlens.algorithms.registry import view

#: With fewer subjects, these distances can take only two values.
_FEWEST_SUBJECTS = {"pearson": 3, "cosine": 2}


def _link(method: str, job: MethodJob) -> Grouping:
    sees = view(method, job.options)
    distances, remarks = _DISTANCES[sees](job)
    grouping = cut_tree(job, linkage(distances, method, "precomputed"), distances)
    indices = inertia_indices(job.classes.points(), grouping.labels) if method == "ward" else {}
    sees = "means" if Remark.NO_ATTRIBUTES in remarks else sees
    return extended(replace(grouping, sees=sees), remarks, indices)


single = partial(_link, "single")
complete = partial(_link, "complete")
average = partial(_link, "average")
ward = partial(_link, "ward")


def _of_means(job: MethodJob) -> tuple[Floats, tuple[str, ...]]:
    means, distance = job.classes.points(), job.options["distance"]
    if means.shape[1] < _FEWEST_SUBJECTS.get(distance, 1):
        raise Skipped(Remark.TOO_FEW_SUBJECTS.value)
    return numeric_distances(means, distance, power=job.options.get("power", 2)), ()


def _of_bands(job: MethodJob) -> tuple[Floats, tuple[str, ...]]:
    return count_distances(job.classes.band_points(), job.options["distance"]), ()


def _of_flags(job: MethodJob) -> tuple[Floats, tuple[str, ...]]:
    flags = job.classes.flags()
    # Russell-Rao and covariance set equal rows apart, which would split classes for no reason.
    differ = numeric_distances(flags, "cityblock") > 0
    return binary_distances(flags, job.options["distance"]) * differ, ()


def _of_mixed(job: MethodJob) -> tuple[Floats, tuple[str, ...]]:
    numeric, nominal = job.classes.split_attributes()
    numbers = np.hstack([job.classes.points(), numeric]).T
    kinds = ["numeric"] * len(numbers) + ["nominal"] * len(nominal)
    distances = mixed_distances(list(zip(*numbers, *nominal, strict=True)), kinds)
    return distances, () if job.classes.attribute_columns() else (Remark.NO_ATTRIBUTES,)


def _of_distributions(job: MethodJob) -> tuple[Floats, tuple[str, ...]]:
    densities, measure = job.densities(), job.options["distance"]
    if measure in ("width", "glick"):
        return densities.pair_widths * (2 if measure == "glick" else 1), densities.remarks
    weight = job.options.get("weight", 0.5)
    parts = densities.parts()
    distances = np.zeros((len(job.classes), len(job.classes)))
    for part in parts:
        distances += density_distances(part, measure, weight=weight, seed=job.rng) / len(parts)
    # A weight other than a half gives a pair two values, one for each order.
    return (distances + distances.T) / 2, densities.remarks


_DISTANCES = {
    "means": _of_means,
    "bands": _of_bands,
    "flags": _of_flags,
    "mixed": _of_mixed,
    "distributions": _of_distributions,
}
