"""Gaps, marking and ability sets, on arrays."""

from itertools import permutations

import numpy as np
import pytest
from kits.questions import set_move_rates, six_sets
from scipy import stats

from classlens.algorithms.balance import Clash, Constraints, Rule, plan_set_moves
from classlens.algorithms.progress.comparison import compare_students
from classlens.algorithms.questions.averages import difference
from classlens.algorithms.questions.gaps import changed_gaps, gap_changes, groups_to_show
from classlens.algorithms.questions.marking import judge_marking
from classlens.algorithms.questions.sets import look_formed_by_ability, overlap, top_set_first


def test_a_difference_is_welchs():
    values, in_group = np.random.default_rng(0).normal(size=40), np.arange(40) < 12
    expected = stats.ttest_ind(values[:12], values[12:], equal_var=False)
    found = difference(np.append(values, np.nan), np.append(in_group, True))
    assert found.p_value == pytest.approx(expected.pvalue)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))


@pytest.mark.parametrize(
    ("sizes", "blanks", "shown"),
    [
        ([60, 40], 0, [1]),
        ([60, 40, 2], 0, [1]),  # the two are hidden among the sixty
        ([60, 9], 0, []),
        ([30], 70, [0]),
        ([35, 20], 70, [0, 1]),  # the blanks are a third group
        ([99], 1, []),
        ([50, 30, 20], 0, [0, 1, 2]),
        ([50, 30, 20], 3, [1, 2]),
        ([50, 30, 20, 6, 6], 0, [0, 1, 2]),
    ],
)
def test_no_small_group_is_shown_or_left_over(sizes, blanks, shown):
    groups = np.repeat(np.arange(-1, len(sizes)), [blanks, *sizes])
    assert groups_to_show([groups], np.zeros_like(groups), 10) == [shown]


def test_a_group_that_is_nearly_a_whole_class_is_hidden():
    classes = np.repeat([0, 1, 2], 30)
    for members, shown in [(29, []), (30, [1]), (31, []), (45, [1])]:
        groups = (np.arange(90) < members).astype(int)
        assert groups_to_show([groups], classes, 10) == [shown]


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize(("in_care", "shown"), [(2, 2), (0, 3), (15, 3)])
def test_no_small_group_is_left_over_between_several_columns(order, in_care, shown):
    """A grant is paid for free meals, for service families and for children in care."""
    reasons = np.repeat(["meals", "service", "care", ""], [35, 25, in_care, 180 - in_care])
    flags = [reasons == "meals", reasons == "service", reasons != ""]
    found = groups_to_show([flags[at].astype(int) for at in order], np.arange(240) % 8, 10)
    assert sum(map(len, found)) == shown


def changed(gains, in_group, classes):
    classes = np.tile(classes[:, None], gains.shape[1])
    return list(changed_gaps([gap_changes(gains, in_group, classes, 10)])[0])


def test_a_change_is_told_for_its_one_subject_or_for_all():
    gains = 0.7 * np.random.default_rng(0).normal(size=(400, 4))
    in_group, classes = np.arange(400) % 3 == 0, np.arange(400) // 40
    assert changed(gains, in_group, classes) == []
    assert changed(gains + np.outer(in_group, [0, 0, 1, 0]), in_group, classes) == [2]
    assert changed(gains + 0.35 * in_group[:, None], in_group, classes) == [None]


def test_a_change_in_one_subject_is_seen_through_students_good_and_bad_terms():
    rng, in_group = np.random.default_rng(0), np.arange(400) % 3 == 0
    gains = 0.3 * rng.normal(size=(400, 4)) + rng.normal(size=(400, 1))
    gains -= np.outer(in_group, difference(gains[:, 1], in_group).estimate)
    gains[in_group, 0] += 0.3 - difference(gains[:, 0], in_group).estimate
    assert difference(gains[:, 0], in_group).p_value > 0.005
    assert changed(gains, in_group, np.arange(400) // 40) == [0]


def test_classes_wobbling_is_no_change_in_the_gap_of_single_sex_classes():
    rng, classes = np.random.default_rng(0), np.arange(400) // 50
    terms = (
        0.7 * rng.normal(size=(400, 1)) + 0.25 * rng.normal(size=(8, 1))[classes]
        for _ in range(100)
    )
    assert np.mean([bool(changed(gains, classes < 4, classes)) for gains in terms]) <= 0.06


def marked(leniency, seed=0, levels=0.0):
    rng, classes = np.random.default_rng(seed), np.repeat(np.arange(len(leniency)), 30)
    ability = rng.normal(size=len(classes)) + np.broadcast_to(levels, len(leniency))[classes]
    marks, exams = ability + 0.45 * rng.normal(size=(2, len(classes)))
    marks += np.array(leniency)[classes]
    return judge_marking(
        [compare_students(marks, exams[:, None], classes, 10, formed_before=True)]
    )[0]


def test_one_markers_two_classes_do_not_hide_each_other():
    found = marked([0, 0.9, 0, 0, 0, 0.9])
    assert np.flatnonzero(found.out_of_line).tolist() == [1, 5]
    assert found.estimate == pytest.approx([0, 0.9, 0, 0, 0, 0.9], abs=0.3)


def test_of_two_classes_only_the_one_that_left_its_exam_is_named():
    assert marked([0, 1.2]).out_of_line.tolist() == [False, True]
    assert marked([-1.2, 0]).out_of_line.tolist() == [True, False]


def test_a_top_set_is_not_taken_for_leniently_marked():
    schools = [marked([0] * 4, seed, levels=[2, 1, 0, -1]) for seed in range(30)]
    assert sum(school.out_of_line.any() for school in schools) <= 1


def test_overlap_worked_by_hand():
    upper, lower = np.array([4.0, 6, 7, 7, np.nan]), np.array([3.0, 5, 5, 7])
    assert overlap(upper, lower) == (0.25, 0.25, "level")
    assert overlap(upper + 5, lower).order == "in_order"
    assert overlap(upper, lower + 5).order == "reversed"


@pytest.mark.parametrize(
    ("means", "numbered", "order"),
    [
        ([8, 5, 6, 2], True, [0, 1, 2, 3]),
        ([2, 6, 5, 8], True, [3, 2, 1, 0]),
        ([5, 8, 2, 6], True, [1, 3, 0, 2]),
        ([8, 5, 6, 2], False, [0, 2, 1, 3]),
    ],
)
def test_the_order_of_sets(means, numbered, order):
    assert top_set_first(np.array(means, float), numbered=numbered).tolist() == order


def test_sets_look_formed_by_ability_and_classes_dealt_by_lot_do_not():
    rng = np.random.default_rng(0)
    scores, sets, _ = six_sets(rng)
    assert look_formed_by_ability(scores[:, 0], sets)
    assert not look_formed_by_ability(scores[:, 0], rng.permutation(sets))
    assert plan_set_moves(scores, rng.permutation(sets), Constraints()).moves.tolist() == [0]


def test_set_moves_find_the_misplaced_and_spare_the_rest():
    wrongly, rightly = set_move_rates(np.random.default_rng(1), 100)
    assert wrongly <= 0.07 and rightly >= 0.6


def test_one_good_term_moves_nobody():
    scores, sets, _ = six_sets(np.random.default_rng(0), misplaced=0)
    scores[100:103] = [[-0.2, 3], [np.nan, 3], [3, 3]]
    assert plan_set_moves(scores, sets, Constraints()).placement()[100:103].tolist() == [3, 3, 2]


@pytest.mark.parametrize("seed", range(5))
def test_every_stage_of_set_moves_keeps_the_rules_and_sizes(seed):
    scores, sets, _ = six_sets(np.random.default_rng(seed), misplaced=12)
    movers = np.flatnonzero(plan_set_moves(scores, sets, Constraints()).placement() != sets)
    classmates = tuple(np.flatnonzero(sets == 2)[:2])
    rules = (Rule("pinned", (movers[0],), sets[movers[0]]), Rule("apart", classmates))
    plan = plan_set_moves(scores, sets, Constraints(rules, max_size=30))
    assert plan.moves[0] == 2
    for moves in plan.moves:
        placement = plan.placement(moves)
        assert (placement != sets).sum() == moves and np.abs(placement - sets).max() == 1
        assert set(np.bincount(placement)) == {30} and all(rule.holds(placement) for rule in rules)
    with pytest.raises(Clash):
        plan_set_moves(scores, sets, Constraints((*rules, Rule("together", classmates))))


@pytest.mark.parametrize("seed", range(5))
def test_a_set_that_is_too_large_today_lets_no_other_grow_past_the_limit(seed):
    scores, sets, _ = six_sets(np.random.default_rng(seed), misplaced=12)
    sets[np.flatnonzero(sets == 5)[:4]] = 4
    plan = plan_set_moves(scores, sets, Constraints(max_size=30), force_sizes=False)
    assert plan.moves[0] == 0 < plan.moves[-1]
    assert (np.bincount(plan.placement()) <= [30, 30, 30, 30, 34, 30]).all()
