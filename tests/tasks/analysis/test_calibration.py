"""Small seeded versions of benchmarks/calibration.py, with room for so few schools."""

import numpy as np
import pytest
from kits import truths

SEEDS = range(10)


def findings(truth):
    return [truths.judge(truth, 8 if seed % 2 else 3, seed) for seed in SEEDS]


@pytest.mark.parametrize("truth", ["no differences", "uneven sizes"])
def test_identical_classes_are_alike(truth):
    assert sum(found.verdict == "alike" for found in findings(truth)) >= 9


def test_a_continuum_is_not_called_groups():
    assert sum(found.verdict == "continuum" for found in findings("continuum")) >= 9


@pytest.mark.parametrize("truth", ["three levels", "two spreads", "three profiles"])
def test_planted_groups_are_found_and_confidence_is_earned(truth):
    found = findings(truth)
    assert sum(each.verdict == "groups" for each in found) >= 7
    assert np.mean([each.rand for each in found]) >= 0.9
    assert sum(each.sure_and_right for each in found) >= 0.9 * sum(each.sure for each in found) > 0


@pytest.mark.parametrize("start", ["three levels", "continuum"])
def test_a_harder_paper_moves_no_class(start):
    assert np.mean([truths.moves(start, "harder paper", 3, seed) for seed in SEEDS]) <= 0.03


def test_a_class_that_rises_a_level_is_caught():
    moved = np.array([truths.moves("three levels", "one class rises", 3, seed) for seed in SEEDS])
    assert moved[:, truths.RISER].sum() >= 9
    assert moved.sum() - moved[:, truths.RISER].sum() <= 2
