"""What a placement must respect. Students and classes are numbered from 0."""

from dataclasses import dataclass
from typing import Literal

from classlens.algorithms.arrays import Ints

RuleKind = Literal["together", "apart", "pinned"]


@dataclass(frozen=True)
class Rule:
    """`together`: all in one class. `apart`: no two in one class. `pinned`: all in `to_class`."""

    kind: RuleKind
    students: tuple[int, ...]
    to_class: int | None = None

    def holds(self, placement: Ints) -> bool:
        used = set(placement[list(self.students)].tolist())
        if self.kind == "apart":
            return len(used) == len(set(self.students))
        return len(used) == 1 if self.kind == "together" else used == {self.to_class}


@dataclass(frozen=True)
class Constraints:
    rules: tuple[Rule, ...] = ()
    min_size: int | None = None
    max_size: int | None = None
    #: None keeps the number of classes. New ones are numbered after those that exist.
    n_classes: int | None = None

    def allows(self, sizes: Ints) -> bool:
        too_large = self.max_size is not None and sizes.max() > self.max_size
        return bool(sizes.min() >= (self.min_size or 1) and not too_large)


@dataclass(frozen=True)
class Sizes:
    """The size to aim for and its limits, for each class. A class that closes has zeros."""

    wanted: Ints
    fewest: Ints
    most: Ints


class TooTangled(Exception):
    """The solver gave up before it found a placement, or proved that there is none."""


class Clash(Exception):
    """No placement meets the constraints that are named here, which are as few as were found."""

    def __init__(self, rules: tuple[int, ...], *, size_limits: bool) -> None:
        super().__init__(f"rules {list(rules)} clash" + " with the size limits" * size_limits)
        #: Positions in `Constraints.rules`.
        self.rules = rules
        self.size_limits = size_limits
