"""Moves between neighbouring ability sets, for students who clearly belong in the next one."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.balance.plan import Plan
from classlens.algorithms.balance.rules import Constraints
from classlens.algorithms.balance.start import cheapest_placement
from classlens.algorithms.moments import class_moments
from classlens.algorithms.questions.averages import student_means
from classlens.algorithms.questions.sets import look_formed_by_ability

#: In student SDs from the next set's average: how far past it a student's two terms must be
#: together, and how far short of it either one may fall.
_PAST_IN_BOTH, _SHORT_IN_ONE = 0.2, 0.15
#: Without limits from the school, no set ends this much larger or smaller than any is today.
_SIZE_LEEWAY = 0.1


def plan_set_moves(
    scores: Floats, sets: Ints, constraints: Constraints, *, force_sizes: bool = True
) -> Plan:
    """The clearest moves come first. Raises `Clash` or `TooTangled`, as `plan_moves` does.

    `scores` is students x 2: last term's and this term's, in student SDs, NaN where missing.
    `sets` numbers each student's set from the top. Only the constraints can move a student who is
    not well inside a neighbouring set's range in both terms. Without `force_sizes`, a set that
    is past a size limit today may stay so, but no move takes one past it, or further.
    """
    level = student_means(scores)
    means = class_moments(level[:, None], sets).means[:, 0]
    misfits = np.nan_to_num((level[:, None] - means) ** 2)
    steps = np.abs(sets[:, None] - np.arange(len(means)))
    # The constraints get the fewest and shortest moves, and then the students who fit best.
    costs = steps**2 * (1 + misfits.max()) + (steps > 0) * misfits
    forced = constraints if force_sizes else replace(constraints, min_size=None, max_size=None)
    start = cheapest_placement(sets, forced, costs)

    students = np.arange(len(sets))
    targets = np.where(start == sets, _fitting_sets(scores, sets, means), sets)
    gains = misfits[students, sets] - misfits[students, targets]
    waiting = sorted(np.flatnonzero(targets != sets).tolist(), key=lambda at: -gains[at])
    stages = list(_allowed_moves(waiting, start, targets, _with_size_limits(constraints, start)))
    movers = np.array([student for stage in stages for student in stage], np.intp)
    made = np.cumsum([0, *map(len, stages)])
    gained = np.append(0, gains[movers].cumsum())[made]
    changes = np.column_stack([movers, targets[movers]])
    return Plan((start != sets).sum() + made, gained, students, start, changes, made)


def _fitting_sets(scores: Floats, sets: Ints, means: Floats) -> Ints:
    """Each student's own set, or the neighbour that both terms' marks point to."""
    targets = sets.copy()
    if not look_formed_by_ability(student_means(scores), sets):
        return targets
    for step in (-1, 1):
        neighbours = np.clip(sets + step, 0, len(means) - 1)
        is_in_order = step * (means[sets] - means[neighbours]) > 0
        past = step * (means[neighbours, None] - scores)
        is_clear = (past.mean(axis=1) >= _PAST_IN_BOTH) & (past.min(axis=1) >= -_SHORT_IN_ONE)
        targets[is_in_order & is_clear] += step
    return targets


def _with_size_limits(constraints: Constraints, sets: Ints) -> Constraints:
    sizes = np.bincount(sets)
    return replace(
        constraints,
        min_size=constraints.min_size or max(math.floor(sizes.min() * (1 - _SIZE_LEEWAY)), 1),
        max_size=constraints.max_size or math.ceil(sizes.max() * (1 + _SIZE_LEEWAY)),
    )


def _allowed_moves(
    waiting: list[int], start: Ints, targets: Ints, constraints: Constraints
) -> Iterator[list[int]]:
    """Students who can move in turn: alone or, where a set is full, in exchange for another."""
    placement = start.copy()
    rules_of = defaultdict(list)
    for rule in constraints.rules:
        for student in rule.students:
            rules_of[student].append(rule)

    def is_allowed(students: list[int]) -> bool:
        trial = placement.copy()
        trial[students] = targets[students]
        before, after = (np.bincount(one, minlength=start.max() + 1) for one in (placement, trial))
        too_large = (after > before) & (after > (constraints.max_size or len(start)))
        too_small = (after < before) & (after < (constraints.min_size or 1))
        rules = (rule for student in students for rule in rules_of[student])
        return not (too_large | too_small).any() and all(rule.holds(trial) for rule in rules)

    def choices() -> Iterator[list[int]]:
        for student in waiting:
            yield [student]
            for other in waiting:
                if (start[other], targets[other]) == (targets[student], start[student]):
                    yield [student, other]

    while moved := next(filter(is_allowed, choices()), None):
        placement[moved] = targets[moved]
        waiting = [student for student in waiting if student not in moved]
        yield moved
