"""Plans every pool, and shares the allowed moves among them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from classlens.algorithms.arrays import Ints
from classlens.algorithms.balance import (
    Clash,
    Constraints,
    Plan,
    TooTangled,
    plan_moves,
    plan_set_moves,
    share_moves,
)
from classlens.configs import Config, Fault, InputError
from classlens.tasks.analysis.questions.gaps import number_values
from classlens.tasks.exports import Reading
from classlens.tasks.rebalance.pools import Pool, class_counts, class_names, form_pools
from classlens.tasks.rebalance.rules import MatchedRule, match_rules, read_rules
from classlens.tasks.terminal import counted


class Placed(NamedTuple):
    pool: Pool
    #: The pool's present classes, and then any new ones.
    names: tuple[str, ...]
    plan: Plan
    #: Each student's proposed place in `names`.
    placement: Ints


def place_students(reading: Reading, config: Config, max_moves: int | None) -> list[Placed]:
    """Moves at most `max_moves` students in all. Raises `InputError` if a constraint must fail."""
    pools = form_pools(reading, config)
    counts = class_counts(pools, config.rebalance.classes)
    names = class_names(pools, counts)
    rules_by_pool = match_rules(read_rules(config.rebalance), pools, names)

    mixed_years = {(pool.school, pool.year) for pool in pools if pool.kind == "mixed"}

    plans, faults = [], []
    for pool, n_classes, rules in counted(
        [*zip(pools, counts, rules_by_pool, strict=True)], "year groups"
    ):
        limits = Constraints((), config.rebalance.min_size, config.rebalance.max_size, n_classes)
        # What is asked of a year's mixed classes must not drag a student out of the right set.
        is_spared = pool.kind == "sets" and (pool.school, pool.year) in mixed_years
        if pool.kind == "left_out":
            limits = Constraints()
        elif is_spared:
            rules = [
                one for one in rules if one.rule.kind == "pinned" or one.rule.holds(pool.homes)
            ]
        constraints = replace(limits, rules=tuple(matched.rule for matched in rules))
        try:
            plans.append(_plan(pool, constraints, config, force_sizes=not is_spared))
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


def _plan(pool: Pool, constraints: Constraints, config: Config, *, force_sizes: bool) -> Plan:
    if pool.levels is not None:
        return plan_set_moves(pool.levels, pool.homes, constraints, force_sizes=force_sizes)
    students = pool.cohort.students
    numbers = [number_values(students[name])[0] for name in config.rebalance.balance_on]
    attributes = np.array(numbers, np.intp).reshape(len(numbers), len(students)).T
    # A generator of its own, so that one school's proposal does not depend on another's.
    rng = np.random.default_rng(config.seed)
    return plan_moves(pool.cohort.scores, pool.homes, rng, constraints, attributes)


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
