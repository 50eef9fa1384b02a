"""Each fast routine beside a slow, plain one."""

import numpy as np
import pytest
from kits import schools
from scipy.cluster import hierarchy
from scipy.stats import f_oneway

from classlens.algorithms import subject_widths
from classlens.algorithms.density.subjects import chance_widths
from classlens.algorithms.moments import class_moments
from classlens.algorithms.verdict.descent import descents
from classlens.algorithms.verdict.groups import ward_trees
from classlens.algorithms.verdict.halves import find_split
from classlens.algorithms.verdict.headline import judge_classes
from classlens.algorithms.verdict.positions import map_positions
from classlens.algorithms.verdict.traits import (
    permutations,
    real_traits,
    resampled_traits,
    shuffled_traits,
)


def test_traits_are_the_moments_of_each_class():
    rng = np.random.default_rng(0)
    sizes = np.array([12, 30, 21])
    marks = rng.gamma(2, size=(sizes.sum(), 2))
    marks[rng.random(marks.shape) < 0.1] = np.nan
    scores = (marks - np.nanmean(marks, axis=0)) / np.nanstd(marks, axis=0)
    blur, chances = np.polynomial.hermite_e.hermegauss(5)

    traits = real_traits(scores, sizes)

    for at, block in enumerate(np.split(scores, np.cumsum(sizes)[:-1])):
        for subject, column in enumerate(block.T):
            column = column[~np.isnan(column)]
            blurred = column[:, None] + 0.05**0.5 * blur - column.mean()
            second, third, fourth = (
                (blurred**n @ chances).mean() / chances.sum() for n in (2, 3, 4)
            )
            skewness, kurtosis = third / second**1.5, fourth / second**2
            expected = [
                column.mean(),
                np.log(second**0.5),
                skewness / kurtosis**0.5,
                1 / (kurtosis - skewness**2),
            ]
            assert traits.values[0, :, at, subject] == pytest.approx(expected)
            assert traits.counts[0, at, subject] == len(column)


def test_shuffles_mix_classes_and_resamples_stay_within_them():
    rng = np.random.default_rng(0)
    marks, sizes = np.repeat([[-1.0], [1.0]], 20, axis=0), np.array([20, 20])
    shuffled = next(shuffled_traits(marks, sizes, 400, rng)).values[:, 0, :, 0]
    assert shuffled.sum(axis=1) == pytest.approx(0)
    assert shuffled.std() == pytest.approx(39**-0.5, rel=0.15)
    assert (resampled_traits(marks, sizes, 50, rng).values[:, 0, :, 0] == [-1, 1]).all()


@pytest.mark.parametrize("students", [1, 2, 3, 32, 33, 350])
def test_permutations_are_numpys(students):
    ours, theirs = np.random.default_rng(0), np.random.default_rng(0)
    expected = theirs.permuted(np.tile(np.arange(students), (50, 1)), axis=1)
    assert (permutations(students, 50, ours) == expected).all()
    assert ours.random() == theirs.random()


@pytest.mark.parametrize("seed", range(5))
def test_weighted_ward_is_scipys_on_repeated_points(seed):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(20, 3)), rng.integers(1, 5, 20)
    heights = hierarchy.linkage(np.repeat(points, weights, axis=0), "ward")[-19:, 2]
    assert ward_trees(points[None], weights * 1.0)[0, :, 2] == pytest.approx(heights**2 / 2)


def test_chance_widths_match_classes_drawn_from_one_population():
    rng = np.random.default_rng(0)
    sizes = np.array([10, 10, 20, 30, 35, 40, 60, 60])
    draws = [schools.draw_scores(rng, sizes.sum(), 3) for _ in range(100)]
    expected = np.mean([subject_widths(marks, sizes) for marks in draws], axis=0)
    pairs = np.triu_indices(len(sizes), 1)
    assert chance_widths(draws[0], sizes, rng)[pairs] == pytest.approx(expected[pairs], rel=0.12)


def test_the_map_keeps_distances_that_fit_a_plane():
    points = np.random.default_rng(0).random((6, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    places = map_positions(distances)
    assert np.linalg.norm(places[:, None] - places, axis=2) == pytest.approx(distances)


def test_halves_are_found_only_where_there_are_two():
    rng = np.random.default_rng(0)
    halves = np.repeat([-1.2, 1.2], 18) + 0.4 * rng.normal(size=36)
    assert find_split(halves, 10, 0.1) == halves[:18].max()
    assert find_split(halves, 19, 0.1) is None
    assert find_split(np.repeat([-1.0, 1.0], 18), 10, 2) is None  # only two neighbouring marks
    assert sum(find_split(rng.normal(size=36), 10, 0.1) is not None for _ in range(500)) <= 2


@pytest.mark.parametrize(
    ("shared", "sizes", "expected"),
    [
        ([[28, 2], [1, 29]], [30, 31], [("continued", 0), ("continued", 1)]),
        ([[15, 15]], [15, 15], [("split", None)] * 2),
        ([[15], [16]], [31], [("merged", None)]),
        ([[17, 13], [13, 17]], [30, 30], [("reshuffled", None)] * 2),
        ([[30, 2]], [30, 30], [("continued", 0), ("new", None)]),
    ],
)
def test_descent(shared, sizes, expected):
    assert descents(np.array(shared), np.array(sizes)) == expected


def test_classes_that_lack_subjects_are_not_told_apart_by_that():
    sizes, alike = np.full(9, 30), 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        marks = schools.draw_scores(rng, sizes.sum(), 3)
        marks[np.arange(sizes.sum()), np.repeat(np.arange(9) % 3, sizes)] = np.nan
        alike += judge_classes(marks, sizes, rng).verdict == "alike"
    assert alike >= 37


def test_moments_give_scipys_analysis_of_variance():
    rng = np.random.default_rng(0)
    classes = rng.integers(0, 5, 120)
    marks = rng.normal(size=(120, 1)) + classes[:, None] / 9
    expected = f_oneway(*(marks[classes == at] for at in range(5))).pvalue
    assert class_moments(marks, classes).p_equal_means() == pytest.approx(expected)


def test_shuffling_in_rounds_gives_the_same_verdict(monkeypatch):
    sizes = np.full(9, 30)
    marks = schools.draw_scores(np.random.default_rng(0), sizes.sum(), 3)
    marks += 0.2 * np.repeat(np.arange(9) % 2, sizes)[:, None]
    at_once = judge_classes(marks, sizes, np.random.default_rng(1))
    monkeypatch.setattr("classlens.algorithms.verdict.traits._CELLS_AT_ONCE", 1)
    in_rounds = judge_classes(marks, sizes, np.random.default_rng(1))
    assert in_rounds.p_differ == pytest.approx(at_once.p_differ, abs=0.03)
    assert in_rounds.verdict == at_once.verdict
