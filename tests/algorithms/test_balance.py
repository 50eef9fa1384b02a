"""The algorithm, on invented marks."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kits.balance import between_class_variance
from kits.schools import draw_scores

from classlens.algorithms.balance import (
    Clash,
    Constraints,
    Rule,
    plan_moves,
    share_moves,
)
from classlens.algorithms.balance.search import imbalance_changes
from classlens.algorithms.balance.seating import Seating
from classlens.algorithms.moments import class_moments


def planned(marks, classes, attributes=None, **constraints):
    rng = np.random.default_rng(0)
    return plan_moves(marks, classes, rng, Constraints(**constraints), attributes)


def streamed(seed, n_classes=14, size=36):
    """Three levels, one SD apart."""
    rng = np.random.default_rng(seed)
    classes = np.repeat(np.arange(n_classes), size + rng.integers(-3, 4, n_classes))
    return draw_scores(rng, len(classes), 3) + (classes % 3)[:, None], classes


def widest_gap(marks, classes):
    moments = class_moments(marks, classes)
    return np.ptp([moments.means, moments.sds()], axis=1).max()


def meets(placement, n_classes, rules=(), min_size=None, max_size=None):
    sizes = np.bincount(placement)
    sizes = sizes[sizes > 0]
    if (
        len(sizes) != n_classes
        or sizes.min() < (min_size or 1)
        or sizes.max() > (max_size or np.inf)
    ):
        return False
    for rule in rules:
        used = {placement[student] for student in rule.students}
        wanted = len(rule.students) if rule.kind == "apart" else 1
        if len(used) != wanted or (rule.kind == "pinned" and used != {rule.to_class}):
            return False
    return True


def test_a_case_worked_by_hand():
    marks, classes = np.array([[1.0], [1], [9], [9]]), np.array([0, 0, 1, 1])
    plan = planned(marks, classes)
    assert plan.moves.tolist() == [0, 2]
    assert plan.placement(1).tolist() == [0, 0, 1, 1]
    assert class_moments(marks, plan.placement()).means.tolist() == [[5], [5]]
    assert between_class_variance(marks, classes) == pytest.approx(1)


def test_each_swap_is_priced_as_a_recount_would():
    rng = np.random.default_rng(0)
    traits, classes = rng.normal(size=(12, 4)), np.repeat([0, 1, 2], [3, 4, 5])
    seating = Seating(classes, classes, ())
    seating.set_traits(traits)

    def imbalance(placement):
        members = [traits[placement == place] for place in range(3)]
        return sum(len(each) * (each.mean(axis=0) ** 2).sum() for each in members)

    changes = imbalance_changes(seating, np.arange(3), np.arange(3, 12))
    for ours, theirs in product(range(3), range(3, 12)):
        swapped = classes.copy()
        swapped[[ours, theirs]] = classes[[theirs, ours]]
        assert changes[ours, theirs - 3] == pytest.approx(imbalance(swapped) - imbalance(classes))


@pytest.mark.parametrize("seed", [101, 102, 103])
def test_a_tenth_of_the_students_do_most_of_it_and_no_cap_does_it_all(seed):
    marks, classes = streamed(seed)
    plan = planned(marks, classes)
    capped = plan.placement(len(classes) // 10)
    assert (capped != classes).mean() <= 0.1
    assert between_class_variance(marks, capped) <= 0.15 * between_class_variance(marks, classes)
    assert widest_gap(marks, plan.placement()) <= 0.02
    assert (np.bincount(plan.placement()) == np.bincount(classes)).all()


def test_classes_that_differ_only_in_spread_are_evened():
    classes = np.repeat(np.arange(6), 36)
    marks = draw_scores(np.random.default_rng(0), len(classes), 2) * (0.5 + classes % 2)[:, None]
    assert widest_gap(marks, planned(marks, classes).placement()) < 0.03


def test_large_classes_keep_their_rules():
    marks, classes = streamed(0, n_classes=3, size=1500)
    weakest = tuple(np.argsort(marks.sum(axis=1))[:3].tolist())
    rules = (Rule("apart", weakest), Rule("together", (9, 4000)), Rule("pinned", (5,), 2))
    placement = planned(marks, classes, rules=rules).placement()
    assert meets(placement, 3, rules)
    assert widest_gap(marks, placement) < 0.005


def test_missing_marks_and_a_constant_subject_pull_no_class():
    marks, classes = streamed(0, n_classes=6)
    marks[np.random.default_rng(0).random(marks.shape) < 0.1] = np.nan
    marks[:5], marks[:, 2] = np.nan, 0.1
    assert widest_gap(marks, planned(marks, classes).placement()) < 0.04


def test_an_attribute_is_spread_to_the_nearest_student():
    marks, classes = streamed(0, n_classes=8)
    is_girl = (np.random.default_rng(0).random(len(classes)) < 0.1 + classes / 9).astype(int)
    placement = planned(marks, classes, is_girl[:, None]).placement()
    fair = np.bincount(placement) * is_girl.mean()
    assert np.abs(np.bincount(placement, is_girl) - fair).max() < 1
    assert widest_gap(marks, placement) < 0.04


@pytest.mark.parametrize(
    ("constraints", "sizes", "fewest_moves"),
    [
        ({"max_size": 25}, [15, 25, 20], 5),
        ({"min_size": 18}, [18, 22, 20], 8),
        ({"n_classes": 2}, [0, 30, 30], 10),
        ({"n_classes": 4}, [15, 15, 15, 15], 20),
    ],
)
def test_sizes_change_no_more_than_they_must(constraints, sizes, fewest_moves):
    classes = np.repeat([0, 1, 2], [10, 30, 20])
    plan = planned(draw_scores(np.random.default_rng(0), 60, 2), classes, **constraints)
    assert np.bincount(plan.placement()).tolist() == sizes
    assert plan.moves[0] == fewest_moves
    with pytest.raises(ValueError, match=f"need {fewest_moves} moves"):
        plan.placement(fewest_moves - 1)


def test_a_clash_names_its_rules_and_no_others():
    marks, classes = streamed(0, n_classes=3)
    rules = (
        Rule("together", (1, 2)),
        Rule("apart", (50, 51)),
        Rule("together", (2, 3)),
        Rule("pinned", (1,), 0),
        Rule("apart", (1, 3)),
    )
    with pytest.raises(Clash) as raised:
        planned(marks, classes, rules=rules, max_size=40)
    assert (raised.value.rules, raised.value.size_limits) == ((0, 2, 4), False)


def test_moves_go_to_the_year_that_needs_them():
    marks, classes = streamed(0, n_classes=6)
    plans = [planned(marks - (classes % 3)[:, None], classes), planned(marks, classes)]
    assert share_moves(plans, 10) == [0, 10]
    assert share_moves(plans, 10_000) == [plan.moves[-1] for plan in plans]


@st.composite
def year_groups(draw, most_students):
    n_students = draw(st.integers(3, most_students))
    present, n_classes = draw(st.integers(1, 3)), draw(st.integers(1, 3))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    classes = np.append(np.arange(present), rng.integers(0, present, n_students - present))
    marks = rng.integers(0, 4, (n_students, draw(st.integers(0, 2)))).astype(float)
    marks[rng.random(marks.shape) < 0.2] = np.nan
    students = st.integers(0, n_students - 1)
    sets = st.lists(students, min_size=2, max_size=3, unique=True).map(tuple)
    rule = st.one_of(
        st.builds(Rule, st.sampled_from(["together", "apart"]), sets),
        st.builds(
            Rule,
            st.just("pinned"),
            st.tuples(students),
            st.integers(0, max(present, n_classes) - 1),
        ),
    )
    constraints = {
        "n_classes": n_classes,
        "rules": tuple(draw(st.lists(rule, max_size=most_students // 3 + 2))),
        "min_size": draw(st.none() | st.integers(1, n_students // 2)),
        "max_size": draw(st.none() | st.integers(n_students // 2, n_students)),
    }
    return marks, classes, constraints


@settings(max_examples=60, deadline=None, derandomize=True)
@given(year_groups(most_students=40))
def test_every_stage_places_everyone_within_the_rules_and_repeats(year_group):
    marks, classes, constraints = year_group
    try:
        plan = planned(marks, classes, **constraints)
    except Clash:
        return
    for moves in plan.moves:
        placement = plan.placement(moves)
        assert placement.shape == classes.shape
        assert (placement != classes).sum() == moves
        assert meets(placement, **constraints)
    assert (planned(marks, classes, **constraints).placement() == plan.placement()).all()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(year_groups(most_students=6))
def test_constraints_are_refused_only_when_no_placement_meets_them(year_group):
    marks, classes, constraints = year_group
    places = range(max(classes.max() + 1, constraints["n_classes"]))
    is_possible = any(meets(each, **constraints) for each in product(places, repeat=len(classes)))
    if is_possible:
        assert meets(planned(marks, classes, **constraints).placement(), **constraints)
    else:
        with pytest.raises(Clash):
            planned(marks, classes, **constraints)
