"""Running one of the registry's methods on one cohort."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name

from classlens.algorithms.arrays import Seed
from classlens.algorithms.classes import Classes
from classlens.algorithms.density.fit import Densities
from classlens.algorithms.methods.base import Grouping, MethodJob
from classlens.algorithms.phrases import Remark, Skipped
from classlens.algorithms.registry import GROUP_OPTIONS, METHODS, most_classes, resolve

#: Options that settle the number of groups in the caller's place.
_NUMBER_OF_GROUPS = {*GROUP_OPTIONS, "level"}


def run_method(
    name: str,
    options: Mapping[str, object],
    classes: Classes,
    groups: int | None,
    rng: Seed,
    densities: Densities | None = None,
) -> Grouping:
    """Group the classes into `groups`, or into as many as the method's own rule finds.

    Options that are left out take their defaults, and one on the number of groups outranks
    `groups`. `densities`, from `fit_densities`, saves fitting them again. `rng` is a generator or
    a seed. Raises `Skipped` if the method cannot run on these classes.
    """
    name, checked = resolve(name, options)
    if groups is not None and groups < 1:
        raise ValueError(f"Cannot make {groups} groups. Ask for 1 or more.")
    if len(classes) < 2:
        raise Skipped(Remark.ONE_CLASS.value)
    if len(classes) > most_classes(name, checked):
        raise Skipped(Remark.TOO_MANY_CLASSES.value)
    if checked.keys() & _NUMBER_OF_GROUPS:
        own = checked.pop("groups", "auto")
        groups = None if own == "auto" else own
    least, most = checked.pop("min_groups", 1), checked.pop("max_groups", None)
    grouping = _code_of(name)(MethodJob(classes, checked, groups, rng, densities, least, most))

    found = grouping.labels.max() + 1
    fell_short = found != groups if grouping.rule == "fixed" else found < least
    remarks = (*grouping.remarks, *([Remark.FEWER_GROUPS] if fell_short else []))
    # A perfect fit makes some scores infinite. They have done their job, and JSON cannot hold them.
    return replace(
        grouping,
        scores=tuple((k, float(score)) for k, score in grouping.scores if math.isfinite(score)),
        indices={
            key: float(value) for key, value in grouping.indices.items() if math.isfinite(value)
        },
        remarks=tuple(map(str, remarks)),
    )


@cache
def _code_of(name: str) -> Callable[[MethodJob], Grouping]:
    code: Callable[[MethodJob], Grouping] = resolve_name(
        f"classlens.algorithms.methods.{METHODS[name].code}"
    )
    return code
