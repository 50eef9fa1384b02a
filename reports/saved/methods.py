"""What each clustering method found."""

from typing import Literal

from pydantic import JsonValue

from classlens.reports.saved.base import Saved


class Merge(Saved):
    """A step of a tree. Nodes are numbered as in SciPy: the classes, then each merge."""

    left: int
    right: int
    height: float
    #: Width tree: the width of as many classes, of the same sizes, of shuffled students.
    chance: float | None = None
    #: Fuzzy tree: how firmly each side belongs to the merge.
    memberships: tuple[float, float] | None = None


class Evidence(Saved):
    """Why a method chose its number of groups."""

    #: One of `classlens.algorithms.registry.RULES`.
    rule: str
    #: (number of groups, the rule's score).
    scores: tuple[tuple[int, float], ...] = ()


class MethodResult(Saved):
    #: The registry id. The key in `Analysis.methods` differs when a method is listed twice.
    method: str
    status: Literal["ok", "skipped", "failed"]
    reason: str | None = None
    options: dict[str, JsonValue] = {}
    #: One of `classlens.algorithms.registry.VIEWS`: what the method sees of a class.
    sees: str = "means"
    #: Each class's group. A group keeps its label from term to term, so labels can have gaps.
    labels: tuple[int, ...] = ()
    #: By label, the letter of the headline's group that it matches; A2 for a group split off A.
    headline_groups: dict[int, str] = {}
    evidence: Evidence | None = None
    tree: tuple[Merge, ...] = ()
    #: Classes x labels. A label that no group has in this term has a column of zeros.
    memberships: tuple[tuple[float, ...], ...] = ()
    indices: dict[str, float] = {}
    #: By core subject, F of the class averages between the groups, where it is a finite number.
    subject_f: dict[str, float] = {}
    #: Sentences from `classlens.algorithms.registry.REMARKS`; `reason` is one too.
    remarks: tuple[str, ...] = ()
    #: Adjusted Rand index with the headline, each other method, and itself last term.
    agreement: float | None = None
    agreement_with: dict[str, float] = {}
    agreement_with_previous: float | None = None
