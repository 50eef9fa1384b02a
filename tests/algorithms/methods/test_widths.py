"""Widths against a plain fine grid, and the properties that any width must have."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from kits.methods import as_classes, invented_samples, reference_masses, reference_widths
from kits.places import PUBLIC_DATA
from numpy.testing import assert_allclose
from scipy.special import ndtr

from classlens import algorithms as lib
from classlens.algorithms.density import widths as widths_module

DATA = PUBLIC_DATA
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")

SHAPES = {
    "bell": lambda rng, d: rng.normal(rng.normal(0, 0.5, d), rng.uniform(0.7, 1.3), (30, d)),
    "skewed": lambda rng, d: rng.exponential(rng.uniform(1, 2), (25, d)).round(),
    "tiny": lambda rng, d: rng.integers(0, 6, (rng.integers(2, 5), d)),
    "constant": lambda rng, d: np.tile(rng.integers(0, 3, d), (10, 1)),
    "halves": lambda rng, d: (
        rng.normal(0, 0.2, (30, d)) + 4 * rng.integers(0, 2, (30, 1)) + rng.normal()
    ),
}


def varied(seed, count=5, subjects=None):
    rng = np.random.default_rng(seed)
    return [SHAPES["bell"](rng, subjects or 1 + seed % 3) for _ in range(count)]


@pytest.mark.parametrize("subjects", [1, 2, 3])
@pytest.mark.parametrize("shape", SHAPES)
def test_pair_widths_match_a_fine_grid(shape, subjects):
    rng = np.random.default_rng(subjects)
    samples = [SHAPES[shape](rng, subjects) for _ in range(5)]
    assert_allclose(lib.pairwise_widths(samples), reference_widths(samples), atol=0.002)


@needs_data
@pytest.mark.parametrize(
    "subjects", [["letter"], ["word", "sentence"], ["spelling", "addition", "multiplication"]]
)
def test_pair_widths_of_kenyan_classes_match_a_fine_grid(subjects):
    marks = pd.read_csv(DATA / "kenya/2006_endline.csv").dropna(subset=subjects)
    samples = [part[subjects].to_numpy(float) for _, part in marks.groupby("class")]
    # The narrowest classes are the hardest, and some of them are constant.
    hardest = np.argsort([sample.std(axis=0).prod() for sample in samples])[[0, 1, 2, 3, 40, 120]]
    found = lib.pairwise_widths(samples)[np.ix_(hardest, hardest)]
    assert_allclose(found, reference_widths([samples[at] for at in hardest]), atol=0.002)


@needs_data
def test_every_method_finishes_on_star():
    marks = pd.read_csv(DATA / "star/1988-89_grade3.csv").set_index("class").iloc[:, 2:]
    samples = [part.to_numpy(float) for _, part in marks.groupby("class") if part.count().min() > 1]
    classes = as_classes(samples)
    densities, rng = lib.fit_densities(classes), np.random.default_rng(0)
    assert len(classes) > 300
    for name in lib.registry.METHODS:
        assert len(lib.run_method(name, {}, classes, None, rng, densities).labels) == len(classes)


@pytest.mark.parametrize("seed", range(9))
def test_width_properties(seed):
    samples = varied(seed)
    pairs, whole, count = lib.pairwise_widths(samples), lib.cluster_width(samples), len(samples)
    assert (pairs == pairs.T).all()
    assert not pairs.diagonal().any()
    assert 0 <= pairs.min() <= pairs.max() <= 1
    assert (pairs[:, None] <= pairs[:, :, None] + pairs + 1e-6).all()
    assert pairs.max() <= whole <= pairs.sum() / count
    assert 0 <= whole - lib.cluster_width(samples[1:]) <= 1
    assert lib.cluster_width([*samples[::-1], samples[0]]) == pytest.approx(whole, abs=1e-5)
    rho = 1 - lib.density_distances(samples, "matusita")
    assert (1 - rho <= pairs + 1e-3).all()
    assert (pairs <= np.sqrt(1 - rho**2) + 1e-3).all()


@pytest.mark.parametrize("subjects", [1, 2, 3, 5])
def test_identical_classes_have_no_width_and_distant_ones_the_most(subjects):
    (sample,) = varied(0, 1, subjects)
    assert lib.cluster_width([sample]) == lib.pairwise_widths([sample, sample])[0, 1] == 0
    apart = [sample, sample + 1e4, sample - 50]
    assert lib.cluster_width(apart) == pytest.approx(2, abs=1e-4)
    assert_allclose(lib.pairwise_widths(apart), 1 - np.eye(3), atol=0.001)
    for measure in ("bhattacharyya", "divergence"):
        assert np.isfinite(lib.density_distances(apart, measure)).all()


@pytest.mark.parametrize("subjects", [1, 2, 3, 4, 7])
def test_two_normals_have_the_textbook_width(subjects):
    means = np.random.default_rng(subjects).normal(0, 0.6, (2, subjects))
    normals = lib.Kernels(means, np.ones(2, dtype=np.intp), np.ones_like(means))
    exact = 2 * ndtr(np.linalg.norm(means[0] - means[1]) / 2) - 1
    tolerance = 0.002 if subjects <= 3 else 0.005
    assert lib.pairwise_widths(normals)[0, 1] == pytest.approx(exact, abs=tolerance)


def test_sampled_widths_follow_the_seed():
    samples = varied(1, 3, subjects=4)
    first, again, other = (lib.pairwise_widths(samples, seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert 0 < np.abs(first - other).max() < 0.01


def test_units_order_and_gaps_change_nothing():
    samples = varied(2)
    expected = lib.pairwise_widths(samples)
    rescaled = [sample * [1e-9, 100, 1e12] + [0, 1e6, 0] for sample in samples]
    assert_allclose(lib.pairwise_widths(rescaled), expected, atol=1e-5)
    assert_allclose(lib.pairwise_widths(samples[::-1])[::-1, ::-1], expected, atol=1e-5)
    gappy = [np.c_[np.r_[sample, [[np.nan, 1, 1]]], np.full(31, np.nan)] for sample in samples]
    assert (lib.pairwise_widths(gappy) == expected).all()


def test_a_constant_class_among_unrounded_marks_is_a_spike():
    samples = [*varied(2, 3), np.zeros((9, 3)), np.zeros((4, 3))]
    widths = lib.pairwise_widths(samples)
    assert widths[3, 4] == 0
    assert widths[3, :3].min() > 0.995
    assert_allclose(widths[:3, :3], reference_widths(samples[:3]), atol=0.002)


def test_sharp_and_distant_classes_leave_the_other_widths_alone():
    rng, ordinary = np.random.default_rng(0), varied(2, count=4)
    spikes = [np.tile(rng.normal(size=3), (5, 1)) for _ in range(12)]
    distant = [ordinary[0] + rng.normal(0, 500, 3) for _ in range(12)]
    widths = lib.pairwise_widths([*ordinary, *spikes, *distant, spikes[0]])
    assert_allclose(widths[:4, :4], reference_widths(ordinary), atol=0.002)
    assert widths[4, -1] == 0
    assert_allclose(widths[4:-1, :-1], 1 - np.eye(28)[4:], atol=0.002)


def test_many_classes_and_separate_grids_give_the_same_widths(monkeypatch):
    samples = varied(2, count=300)
    few = lib.pairwise_widths(samples[:9])
    assert_allclose(lib.pairwise_widths(samples)[:9, :9], few, atol=0.002)
    monkeypatch.setattr(widths_module, "_MOST_CELLS", 1)
    assert_allclose(lib.pairwise_widths(samples[:9]), few, atol=0.002)


def test_rounding_many_classes_masses_hardly_moves_a_width():
    samples = [*varied(1, count=130), np.zeros((9, 2))]
    samples = [sample.round(1) for sample in [*samples, samples[0]]]
    unrounded = lib.fit_densities(as_classes(samples)).pair_widths
    widths = lib.pairwise_widths(samples)
    assert_allclose(widths, unrounded, atol=0.0006)
    assert widths[0, -1] == 0


def test_subject_widths_average_the_subjects_and_use_every_mark():
    samples = [(sample * [1, 30, 2]).round(1) for sample in varied(5, 12)]
    samples[0][:15, 0] = samples[0][15:, 1] = np.nan
    each = [reference_widths([sample[:, subject] for sample in samples]) for subject in range(3)]
    found = lib.subject_widths(np.concatenate(samples), [30] * 12)
    assert_allclose(found, np.mean(each, axis=0), atol=0.001)


@pytest.mark.parametrize("seed", range(3))
def test_the_width_tree_always_merges_the_narrowest_union(seed):
    samples = varied(seed, count=8, subjects=2)
    masses, tree = np.array(reference_masses(samples)), lib.width_tree(samples)
    clusters = [[item] for item in range(8)]
    for members, height in zip(tree.members(), tree.heights, strict=True):
        narrowest = min(masses[a + b].max(axis=0).sum() - 1 for a, b in combinations(clusters, 2))
        assert height == pytest.approx(narrowest, abs=0.002)
        assert height == pytest.approx(masses[members].max(axis=0).sum() - 1, abs=0.002)
        clusters = [cluster for cluster in clusters if cluster[0] not in members] + [members]


def test_the_width_partition_mends_a_misplaced_class():
    samples = invented_samples(np.random.default_rng(0), [0, 0, 0, 4, 4, 4])
    assert lib.width_partition(samples, 2, [0, 0, 1, 1, 1, 1]).labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([], "no classes"),
        ([[[1, 2], [3, 4]], [[1], [2]]], "Class 1 has shape"),
        ([[1, 2], [3]], "Class 1 has fewer than 2"),
        ([[1, 2], []], "Class 1 has fewer than 2"),
        ([[np.nan, np.nan], [np.nan, np.nan]], "Class 0 has fewer than 2"),
        ([[1, 2], [3, np.inf]], "infinite"),
    ],
)
def test_unusable_classes_are_named(samples, message):
    with pytest.raises(ValueError, match=message):
        lib.pairwise_widths(samples)
