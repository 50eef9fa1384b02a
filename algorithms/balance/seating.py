"""A placement in the making, and the record of how it got there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classlens.algorithms.arrays import Floats, Ints, class_sums
from classlens.algorithms.balance.rules import Rule


class SearchStep(NamedTuple):
    moved: int
    #: Imbalance removed so far.
    gain: float
    changes: int


class Seating:
    """Moves parties: students who must stay together, or else a student alone.

    Only parties of equal size change places, so class sizes never change. The imbalance is the
    between-class sum of squares of the traits.
    """

    def __init__(self, homes: Ints, start: Ints, rules: Sequence[Rule]) -> None:
        n_classes = max(homes.max(), start.max()) + 1
        self.party_of = _parties(len(homes), rules)
        self.party_sizes = np.bincount(self.party_of)
        self.class_of = np.zeros(len(self.party_sizes), np.intp)
        self.class_of[self.party_of] = start
        self.sizes = np.bincount(start, minlength=n_classes)
        self.per_student = 1 / np.maximum(self.sizes, 1)

        #: Parties x classes: how many of the party would count as moved in that class.
        self.away = np.repeat(self.party_sizes[:, None], n_classes, axis=1).astype(np.int32)
        np.subtract.at(self.away, (self.party_of, homes), 1)
        #: Parties x classes: how many rules keep the party out of that class.
        self.barred = np.zeros_like(self.away)
        self._kept_apart: dict[int, list[int]] = {}
        for rule in rules:
            self._enforce(rule)

        self.moved = int((start != homes).sum())
        #: Every (party, new class), in order.
        self.changes: list[tuple[int, int]] = []
        #: At the start and after each exchange.
        self.steps = [SearchStep(self.moved, 0.0, 0)]

    def set_traits(self, traits: Floats, offsets: Floats | float = 0) -> None:
        """Sets the students' traits, and what each class's sums start from."""
        alone = len(self.party_sizes) == len(traits)
        self.traits = traits if alone else class_sums(traits, self.party_of)
        self.norms = np.einsum("ij,ij->i", self.traits, self.traits)
        self.sums = class_sums(self.traits, self.class_of, len(self.sizes)) + offsets

    @property
    def means(self) -> Floats:
        return self.sums * self.per_student[:, None]

    def exchange(self, ours: Ints, theirs: Ints, gain: float) -> None:
        """Parties of one class change places with as many of another."""
        here, there = int(self.class_of[ours[0]]), int(self.class_of[theirs[0]])
        self._move(ours, here, there)
        self._move(theirs, there, here)
        self.steps.append(SearchStep(self.moved, self.steps[-1].gain + gain, len(self.changes)))

    def _move(self, parties: Ints, origin: int, destination: int) -> None:
        carried = self.traits[parties].sum(axis=0)
        self.sums[origin] -= carried
        self.sums[destination] += carried
        self.class_of[parties] = destination
        self.changes += [(party, destination) for party in parties.tolist()]
        self.moved += int((self.away[parties, destination] - self.away[parties, origin]).sum())
        for party in self._kept_apart.keys() & parties.tolist():
            np.add.at(self.barred, (self._kept_apart[party], origin), -1)
            np.add.at(self.barred, (self._kept_apart[party], destination), 1)

    def _enforce(self, rule: Rule) -> None:
        parties = np.unique(self.party_of[list(rule.students)])
        if rule.kind == "pinned":
            self.barred[parties] += 1
        elif rule.kind == "apart":
            for party in parties.tolist():
                others = parties[parties != party]
                self._kept_apart.setdefault(party, []).extend(others.tolist())
                self.barred[others, self.class_of[party]] += 1


def _parties(n_students: int, rules: Sequence[Rule]) -> Ints:
    """Each student's party. Sets that share a student are one party."""
    leader = np.arange(n_students)
    for rule in rules:
        if rule.kind == "together":
            joined = leader[list(rule.students)]
            leader[np.isin(leader, joined)] = joined.min()
    return np.unique(leader, return_inverse=True)[1]
