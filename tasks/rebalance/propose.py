"""Plans every pool, and shares the allowed moves among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Ints
from classlens.algorithms.balance import (
    Clash,
    Constraints,
    Plan,
    TooTangled,
    plan_moves,
    share_moves,
)
from classlens.configs import Config, Fault, InputError
from classlens.tasks.exports import Reading
from classlens.tasks.rebalance.class_names import class_counts, class_names
from classlens.tasks.rebalance.pools import Pool, attribute_codes, form_pools
from classlens.tasks.rebalance.rules import MatchedRule, match_rules, read_rules
from classlens.tasks.terminal import counted


@dataclass(frozen=True)
class Placed:
    pool: Pool
    #: The pool's present classes, and then any new ones.
    names: tuple[str, ...]
    plan: Plan
    #: Each student's proposed place in `names`.
    placement: Ints


def place_students(reading: Reading, config: Config, max_moves: int | None) -> list[Placed]:
    """Moves at most `max_moves` students in all. Raises `InputError` if a constraint must fail."""
    newest = reading.marks[reading.marks["term"] == reading.terms[-1].name]
    pools = form_pools(newest, config)
    counts = class_counts(pools, config.rebalance.classes)
    names = class_names(pools, counts)
    matched = match_rules(read_rules(config.rebalance), pools, names)

    plans, faults = [], []
    for pool, n_classes, rules in counted(
        [*zip(pools, counts, matched, strict=True)], "year groups"
    ):
        constraints = _constraints(pool, n_classes, rules, config)
        attributes = attribute_codes(pool, config.rebalance.balance_on)
        # A generator of its own, so that one school's proposal does not depend on another's.
        rng = np.random.default_rng(config.seed)
        try:
            plans.append(plan_moves(pool.marks, pool.homes, rng, constraints, attributes))
        except Clash as clash:
            faults.append(_clash_fault(clash, pool, constraints, rules))
        except TooTangled:
            problem = f"no placement was found for {len(rules)} rules that are so interlocked"
            faults.append(Fault(pool.label, problem, "Keep only the rules that matter most."))
    if faults:
        raise InputError(faults)

    needed = sum(int(plan.moves[0]) for plan in plans)
    if max_moves is not None and max_moves < needed:
        problem = f"it is {max_moves}, but the rules and class sizes alone move {needed} students"
        raise InputError([Fault("max_moves", problem, f"Allow {needed} or more, or ask for less.")])
    return list(map(Placed, pools, names, plans, placements_within(plans, max_moves)))


def placements_within(plans: Sequence[Plan], max_moves: int | None) -> list[Ints]:
    if max_moves is None:
        return [plan.placement() for plan in plans]
    return list(map(Plan.placement, plans, share_moves(plans, max_moves)))


def _constraints(
    pool: Pool, n_classes: int, rules: Sequence[MatchedRule], config: Config
) -> Constraints:
    own = tuple(each.rule for each in rules)
    if pool.is_left_out:
        return Constraints(own)
    return Constraints(own, config.rebalance.min_size, config.rebalance.max_size, n_classes)


def _clash_fault(
    clash: Clash, pool: Pool, constraints: Constraints, rules: Sequence[MatchedRule]
) -> Fault:
    n_classes = constraints.n_classes or len(pool.classes)
    room = "1 class" if n_classes == 1 else f"{n_classes} classes"
    if clash.size_limits:
        limits = {"min_size": constraints.min_size, "max_size": constraints.max_size}
        room += " with " + " and ".join(f"{key} {size}" for key, size in limits.items() if size)
    if not clash.rules:
        fix = "Change the limits or `rebalance.classes`, or list a class in `rebalance.leave_out`."
        return Fault(pool.label, f"{len(pool.homes)} students do not fit into {room}", fix)
    written_rules = [rules[index].written for index in clash.rules]
    named = "; ".join(f"{written.kind} ({written.where})" for written in written_rules)
    several = len(written_rules) > 1
    return Fault(
        pool.label,
        f"{'these rules cannot all' if several else 'this rule cannot'} hold in {room}: {named}",
        "Remove or change one of them." if several else "Change it, or allow more room.",
        found="; ".join(", ".join(written.ids) for written in written_rules if written.ids),
    )
