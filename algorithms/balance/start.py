"""The placement that the search starts from: it meets every constraint with the fewest moves."""

import time
from dataclasses import replace

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.balance.rules import Clash, Constraints, Sizes, TooTangled
from classlens.algorithms.balance.solver import (
    is_possible,
    place_all_students,
    place_named_students,
)

#: After this long, a clash is reported even if it names more rules than it needs.
_NARROWING_SECONDS = 10


def first_placement(classes: Ints, constraints: Constraints, rng: np.random.Generator) -> Ints:
    """Raises `Clash` when there is none."""
    rules, sizes = constraints.rules, _sizes_with_room(classes, constraints)
    placement = _resized(classes, sizes.wanted, np.arange(len(classes)), rng)
    if all(rule.holds(placement) for rule in rules):
        return placement

    solved = place_named_students(classes, rules, sizes)
    if solved is None:
        raise _smallest_clash(classes, constraints)
    placement = classes.copy()
    placement[solved.students] = solved.classes
    others = np.setdiff1d(np.arange(len(classes)), solved.students)
    return _resized(placement, solved.sizes, others, rng)


def cheapest_placement(classes: Ints, constraints: Constraints, costs: Floats) -> Ints:
    """The same where it matters who moves: `costs` is students x classes, and 0 for staying."""
    rules = constraints.rules
    if constraints.allows(np.bincount(classes)) and all(rule.holds(classes) for rule in rules):
        return classes
    placement = place_all_students(classes, rules, _sizes_with_room(classes, constraints), costs)
    if placement is None:
        raise _smallest_clash(classes, constraints)
    return placement


def _sizes_with_room(classes: Ints, constraints: Constraints) -> Sizes:
    sizes = _sizes(classes, constraints)
    if not sizes.fewest.sum() <= len(classes) <= sizes.most.sum():
        raise Clash((), size_limits=True)
    return sizes


def _sizes(classes: Ints, constraints: Constraints) -> Sizes:
    """Sizes stay as near to today's as the limits allow; a new number of classes evens them."""
    today = np.bincount(classes, minlength=constraints.n_classes or 0)
    n_open = constraints.n_classes or np.count_nonzero(today)
    # The smallest classes close first, but not while a student is pinned to them.
    destinations = {rule.to_class for rule in constraints.rules}
    pinned_to = np.array([place in destinations for place in range(len(today))])
    is_open = np.zeros(len(today), bool)
    is_open[np.lexsort((-today, ~pinned_to))[:n_open]] = True
    fewest = is_open * (constraints.min_size or 1)
    most = is_open * (constraints.max_size or len(classes))

    if n_open == np.count_nonzero(today):
        wanted = today.clip(fewest, most)
    else:
        wanted = is_open * (len(classes) // n_open)
    largest_first = np.argsort(-today, kind="stable")
    while (spare := len(classes) - wanted.sum()) != 0:
        # Seats are added to the smallest class that has room, or taken from the largest.
        can_change = largest_first[(wanted < most if spare > 0 else wanted > fewest)[largest_first]]
        if not len(can_change):
            break
        wanted[can_change[np.argmin(wanted[can_change] * np.sign(spare))]] += np.sign(spare)
    return Sizes(wanted, fewest, most)


def _resized(placement: Ints, sizes: Ints, movable: Ints, rng: np.random.Generator) -> Ints:
    """Moves students at random from classes over their size to those under it."""
    surplus = np.bincount(placement, minlength=len(sizes)) - sizes
    resized = placement.copy()
    if surplus.any():
        leavers = [
            rng.choice(movable[placement[movable] == crowded], surplus[crowded], replace=False)
            for crowded in np.flatnonzero(surplus > 0)
        ]
        seats = np.repeat(np.arange(len(sizes)), np.maximum(-surplus, 0))
        resized[np.concatenate(leavers)] = rng.permutation(seats)
    return resized


def _smallest_clash(classes: Ints, constraints: Constraints) -> Clash:
    """Drops every constraint without which the rest still clash, in ever smaller batches."""

    def can_hold(trial: Constraints) -> bool:
        try:
            return is_possible(classes, trial.rules, _sizes(classes, trial))
        except TooTangled:
            return True

    unlimited = replace(constraints, min_size=None, max_size=None)
    limits_matter = can_hold(unlimited)
    base = constraints if limits_matter else unlimited
    needed = list(range(len(base.rules)))
    batch, deadline = len(needed), time.monotonic() + _NARROWING_SECONDS
    while batch > 1:
        batch = (batch + 1) // 2
        for dropped in [needed[at : at + batch] for at in range(0, len(needed), batch)]:
            if time.monotonic() > deadline:
                break
            rest = [index for index in needed if index not in dropped]
            if not can_hold(replace(base, rules=tuple(base.rules[index] for index in rest))):
                needed = rest
    return Clash(tuple(needed), size_limits=limits_matter)
