"""Places the students whom rules name, exactly, as a small integer programme.

The other students are interchangeable here, so they appear only as a count per class.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.balance.rules import Rule, Sizes, TooTangled

_INFEASIBLE = 2
#: A school's rules take a handful of nodes. Unlike a time limit, this repeats exactly.
_MOST_NODES = 1000


@dataclass(frozen=True)
class Solved:
    students: Ints
    #: The class of each of `students`.
    classes: Ints
    #: The size of each class once everyone is placed.
    sizes: Ints


def place_named_students(classes: Ints, rules: Sequence[Rule], sizes: Sizes) -> Solved | None:
    """Keeps to the wanted sizes first, and then moves the fewest. None when it is impossible."""
    programme = _Programme(classes, rules, sizes, _named_in(rules))
    solution = programme.solve(programme.costs())
    if solution is None:
        return None
    seats, others = solution[: len(programme.named)], solution[len(programme.named)]
    return Solved(programme.named, seats.argmax(axis=1), seats.sum(axis=0) + others)


def place_all_students(
    classes: Ints, rules: Sequence[Rule], sizes: Sizes, costs: Floats
) -> Ints | None:
    """At the least sum of `costs`, which is students x classes. None when it is impossible."""
    programme = _Programme(classes, rules, sizes, np.arange(len(classes)))
    table = np.zeros(programme.shape)
    table[: len(classes)] = costs
    solution = programme.solve(table)
    return None if solution is None else solution[: len(classes)].argmax(axis=1)


def is_possible(classes: Ints, rules: Sequence[Rule], sizes: Sizes) -> bool:
    programme = _Programme(classes, rules, sizes, _named_in(rules))
    return programme.solve(np.zeros_like(programme.costs())) is not None


def _named_in(rules: Sequence[Rule]) -> Ints:
    return np.unique([student for rule in rules for student in rule.students]).astype(np.intp)


class _Programme:
    """The unknowns are a table with a column per class.

    It has a row of 0s and a 1 for each named student, then three rows of counts: the other
    students in the class, how many of those have moved in, and its excess over the wanted size.
    """

    def __init__(self, classes: Ints, rules: Sequence[Rule], sizes: Sizes, named: Ints) -> None:
        self.classes, self.rules, self.sizes, self.named = classes, rules, sizes, named
        self.others, self.arrivals, self.excess = (len(self.named) + row for row in range(3))
        self.shape = (len(self.named) + 3, len(sizes.wanted))

    def costs(self) -> Floats:
        costs = np.ones(self.shape)
        costs[np.arange(len(self.named)), self.classes[self.named]] = 0
        costs[self.others] = 0
        costs[self.excess] = len(self.classes) + 1  # dearer than moving everyone
        return costs

    def solve(self, costs: Floats) -> Ints | None:
        floor = np.zeros(self.shape)
        constraints = self._seating()
        for rule in self.rules:
            rows = np.searchsorted(self.named, np.unique(rule.students)).tolist()
            if rule.kind == "pinned":
                floor[rows, rule.to_class] = 1
            elif rule.kind == "apart":
                constraints.append(self._in_each_class(dict.fromkeys(rows, 1), 0, 1))
            else:
                constraints += [
                    self._in_each_class({rows[0]: 1, row: -1}, 0, 0) for row in rows[1:]
                ]
        result = milp(
            costs.ravel(),
            integrality=np.ones(costs.size),
            bounds=Bounds(floor.ravel(), np.inf),
            constraints=constraints,
            options={"mip_rel_gap": 0, "node_limit": _MOST_NODES},
        )
        if result.status == _INFEASIBLE:
            return None
        if result.x is None:
            raise TooTangled
        solution: Ints = np.rint(result.x).astype(np.intp).reshape(self.shape)
        return solution

    def _seating(self) -> list[LinearConstraint]:
        n_named, n_classes = len(self.named), self.shape[1]
        staying = np.bincount(np.delete(self.classes, self.named), minlength=n_classes)
        row_totals = sparse.kron(sparse.eye(n_named + 1, self.shape[0]), np.ones((1, n_classes)))
        heads = np.append(np.ones(n_named), staying.sum())
        everyone = dict.fromkeys(range(n_named + 1), 1)
        return [
            LinearConstraint(row_totals, heads, heads),
            self._in_each_class(everyone, self.sizes.fewest, self.sizes.most),
            self._in_each_class(everyone | {self.excess: -1}, -np.inf, self.sizes.wanted),
            self._in_each_class({self.others: 1, self.arrivals: -1}, -np.inf, staying),
        ]

    def _in_each_class(
        self, terms: dict[int, int], low: float | Ints, high: float | Ints
    ) -> LinearConstraint:
        """Bounds a weighted sum of rows, in every column."""
        n_classes = self.shape[1]
        columns = np.arange(n_classes)[:, None] + np.array(list(terms)) * n_classes
        matrix = sparse.csr_array(
            (
                np.tile(list(terms.values()), n_classes),
                columns.ravel(),
                np.arange(n_classes + 1) * len(terms),
            ),
            shape=(n_classes, self.shape[0] * n_classes),
        )
        return LinearConstraint(matrix, low, high)
