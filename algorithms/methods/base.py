"""What a method is given, and what it hands back."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, Seed
from classlens.algorithms.classes import Classes
from classlens.algorithms.clustering.trees import Tree
from classlens.algorithms.density.fit import Densities, fit_densities, is_joint
from classlens.algorithms.options import Options


@dataclass(frozen=True, eq=False)
class MethodJob:
    #: Two or more.
    classes: Classes
    #: The method's own, without those on the number of groups.
    options: Options
    #: The number of groups asked for, or None to leave it to the method's rule.
    groups: int | None
    seed: Seed
    shared_densities: Densities | None = None
    #: The range that the rule may choose from. With no most, the method has its own.
    min_groups: int = 1
    max_groups: int | None = None

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def within_range(self, groups: int) -> int:
        """For a rule that finds one number of groups: the nearest that is allowed."""
        return max(min(groups, self.max_groups or groups), self.min_groups)

    def densities(self) -> Densities:
        """The shared densities if they are those that the options ask for, else new ones."""
        form, bandwidth = self.options["density"], self.options.get("bandwidth", "scott")
        shared = self.shared_densities
        if shared and (shared.joint, shared.bandwidth) == (is_joint(self.classes, form), bandwidth):
            return shared
        return fit_densities(self.classes, form, self.rng, bandwidth)


@dataclass(frozen=True, eq=False)
class Grouping:
    """One method's groups of one cohort's classes. Every number in it is finite."""

    #: Each class's group, numbered from 0 in order of first appearance.
    labels: Ints
    #: One of `registry.RULES`: how the number of groups was chosen.
    rule: str
    #: (number of groups, the rule's score) for each number that the rule weighed.
    scores: tuple[tuple[int, float], ...] = ()
    #: One of `registry.VIEWS`.
    sees: str = "means"
    tree: Tree | None = None
    #: Classes x groups, for a fuzzy method. Column g is the group labelled g.
    memberships: Floats | None = None
    indices: dict[str, float] = field(default_factory=dict)
    #: Sentences from `registry.REMARKS`.
    remarks: tuple[str, ...] = ()
