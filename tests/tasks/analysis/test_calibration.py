"""Small seeded versions of benchmarks/calibration.py, with room for so few schools."""

from dataclasses import replace

import numpy as np
import pytest
from kits import truths
from kits.places import PUBLIC_DATA
from kits.whole_schools import CALM, SMALL, USUAL

SEEDS = range(10)


def verdicts(truth):
    return [truths.judge(truth, 8 if seed % 2 else 3, seed) for seed in SEEDS]


@pytest.mark.parametrize("truth", ["no differences", "uneven sizes"])
def test_identical_classes_are_alike(truth):
    assert sum(found.verdict == "alike" for found in verdicts(truth)) >= 9


def test_a_continuum_is_not_called_groups():
    assert sum(found.verdict == "continuum" for found in verdicts("continuum")) >= 9


@pytest.mark.parametrize("truth", ["three levels", "two spreads", "three profiles"])
def test_planted_groups_are_found_and_confidence_is_earned(truth):
    found = verdicts(truth)
    assert sum(trial.verdict == "groups" for trial in found) >= 7
    assert np.mean([trial.rand for trial in found]) >= 0.9
    assert (
        sum(trial.sure_and_right for trial in found) >= 0.9 * sum(trial.sure for trial in found) > 0
    )


def test_a_class_far_below_the_rest_is_apart():
    assert sum(truths.low_class_is_apart(3, seed) for seed in SEEDS) >= 9


@pytest.mark.slow
def test_ordinary_wobble_seldom_names_a_class():
    plan = replace(SMALL, terms=2)
    assert sum(truths.whole_school(plan, None, seed).another_named for seed in range(20)) <= 2


@pytest.mark.slow
def test_a_fall_in_an_elective_is_named_alone():
    plan = replace(USUAL, classes=(8,), terms=2)
    trials = [truths.whole_school(plan, (1.2, "elective", False), seed) for seed in SEEDS]
    assert sum(trial.named for trial in trials) >= 8
    assert sum(trial.another_named for trial in trials) <= 1


def test_in_a_calm_school_intervals_hold_zero_and_are_narrow():
    trials = [truths.whole_school(replace(CALM, terms=2), None, seed) for seed in range(2)]
    assert np.mean([held for trial in trials for held in trial.holds_zero]) >= 0.9
    assert np.median([width for trial in trials for width in trial.half_widths]) <= 0.3


@pytest.mark.skipif(not PUBLIC_DATA.exists(), reason="the data is not beside the checkout")
@pytest.mark.parametrize("pool", truths.POOLS)
def test_real_students_streamed_afresh_name_no_class(pool):
    for dealing in ("marks", "test"):
        assert not any(truths.redealt(pool, dealing, seed).another_named for seed in range(2))
