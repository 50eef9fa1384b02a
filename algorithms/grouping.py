"""What a method hands back."""

from dataclasses import dataclass, field

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.clustering.trees import Tree


class Skipped(Exception):
    """The method cannot run on these classes. The reason is one of `registry.REMARKS`."""

    @property
    def reason(self) -> str:
        return str(self.args[0])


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
