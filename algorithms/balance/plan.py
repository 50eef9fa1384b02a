"""A placement for every number of moves, from one search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.balance.rules import Constraints
from classlens.algorithms.balance.search import search
from classlens.algorithms.balance.seating import Seating
from classlens.algorithms.balance.start import first_placement
from classlens.algorithms.balance.traits import student_traits


@dataclass(frozen=True)
class Plan:
    """Stages on the way from the fewest moves that the constraints need to the best balance."""

    #: Students away from their own class at each stage; strictly rising.
    moves: Ints
    #: Imbalance removed by each stage, in units that compare across plans.
    gains: Floats
    _party_of: Ints
    _start: Ints
    #: Every (party, new class) of the search in order, and how many of them lead to each stage.
    _changes: Ints
    _changes_made: Ints

    def placement(self, max_moves: int | None = None) -> Ints:
        """Each student's class at the last stage that moves at most `max_moves` students."""
        stages = len(self.moves) if max_moves is None else np.sum(self.moves <= max_moves)
        if not stages:
            raise ValueError(f"the constraints need {self.moves[0]} moves, not {max_moves}")
        class_of = self._start.copy()
        parties, classes = self._changes[: self._changes_made[stages - 1]].T
        class_of[parties] = classes  # a party that changed twice keeps its last class
        return class_of[self._party_of]


def plan_moves(
    marks: ArrayLike,
    classes: ArrayLike,
    rng: np.random.Generator,
    constraints: Constraints | None = None,
    attributes: Ints | None = None,
) -> Plan:
    """Plans the moves that make classes alike in level, spread and shape in every subject.

    `marks` is students x subjects, with NaN for a missing mark. `classes` numbers each student's
    present class from 0. `attributes` is students x attributes, such as gender, with each value
    numbered from 0 and -1 for unknown. Raises `Clash` when the constraints cannot all hold,
    and `TooTangled` when that cannot be settled.

    The constraints are met exactly; the balance is a local optimum. Time grows about linearly with
    the number of students, and memory with students x classes.
    """
    marks, homes = np.asarray(marks, np.float64), np.asarray(classes, np.intp)
    if marks.ndim != 2 or homes.shape != marks.shape[:1] or not len(homes):
        raise ValueError(
            f"marks {marks.shape} must be students x subjects, with one row for each of "
            f"classes {homes.shape}"
        )
    if np.isinf(marks).any() or homes.min() < 0:
        raise ValueError("marks must be finite or NaN, and classes numbered from 0")
    constraints = constraints or Constraints()
    seating = Seating(homes, first_placement(homes, constraints, rng), constraints.rules)
    start = seating.class_of.copy()
    search(seating, student_traits(marks, attributes), rng)

    moves, gains, changes_made = map(np.array, zip(*seating.steps, strict=True))
    # A step is a stage unless the search later did better with no more moves.
    fewest_later = np.minimum.accumulate(np.append(moves, len(homes) + 1)[::-1])[::-1][1:]
    stages = np.flatnonzero(moves < fewest_later)
    changes = np.array(seating.changes, np.intp).reshape(-1, 2)
    return Plan(
        moves[stages], gains[stages], seating.party_of, start, changes, changes_made[stages]
    )


def share_moves(plans: Sequence[Plan], max_moves: int) -> list[int]:
    """Shares `max_moves` among year groups, each move going where it removes most imbalance."""
    shares = [int(plan.moves[0]) for plan in plans]
    spare = max_moves - sum(shares)
    if spare < 0:
        raise ValueError(f"the constraints need {sum(shares)} moves, not {max_moves}")
    stages: list[tuple[float, int, int]] = []
    for index, plan in enumerate(plans):
        # A stage is worth as much as the best one that it leads to.
        worth = np.maximum.accumulate((np.diff(plan.gains) / np.diff(plan.moves))[::-1])[::-1]
        stages += zip((-worth).tolist(), plan.moves[1:].tolist(), [index] * len(worth), strict=True)
    for _, moves, index in sorted(stages):
        if moves - shares[index] <= spare:
            spare -= moves - shares[index]
            shares[index] = moves
    return shares
