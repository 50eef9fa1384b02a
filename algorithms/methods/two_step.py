"""TwoStep, on class means and the config's class attributes."""

from functools import partial

import numpy as np

from classlens.algorithms.clustering.two_step import two_step
from classlens.algorithms.methods.base import Grouping, MethodJob
from classlens.algorithms.phrases import Remark


def by_likelihood(job: MethodJob) -> Grouping:
    classes, rule = job.classes, job.options["rule"]
    continuous, nominal, remarks = classes.points(), None, []
    mixed = job.options.get("attributes") and classes.attribute_columns()
    if mixed:
        numeric, columns = classes.split_attributes()
        whole = ~np.isnan(numeric).any(axis=0)
        continuous = np.hstack([continuous, numeric[:, whole]])
        nominal = np.array(columns, dtype=object).T if columns else None
        remarks += [] if whole.all() else [Remark.ATTRIBUTE_GAPS]
    fit = partial(two_step, continuous, nominal, rule=rule, metric=job.options["metric"])
    result = fit(job.groups)
    found = int(result.labels.max()) + 1
    if job.within_range(found) != found:
        result = fit(job.within_range(found))
    if not result.tree.heights.any():
        remarks.append(Remark.ALL_SAME)
    return Grouping(
        result.labels,
        rule if job.groups is None else "fixed",
        tuple(enumerate(result.criterion.tolist(), start=1)) if job.groups is None else (),
        sees="mixed" if mixed else "means",
        # The tree of a large cohort joins sub-clusters, which a reader could not place.
        tree=result.tree if result.tree.items == len(classes) else None,
        remarks=tuple(remarks),
    )
