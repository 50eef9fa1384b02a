"""A class that lacks a subject is placed by those that it has."""

import numpy as np
import pytest
from kits.methods import as_classes, invented_samples
from scipy.stats import gaussian_kde

from classlens.algorithms import adjusted_rand, fit_densities, run_method, subject_widths
from classlens.algorithms.density.curves import CURVE_POINTS, class_curves
from classlens.algorithms.registry import DISTANCES, METHODS

CHOICES = [(name, {}) for name in METHODS] + [
    ("average", {"distance": names[-2 if len(names) > 1 else 0]})
    for seen, names in DISTANCES.items()
    if seen != "means"
]


def lacking(centres, spreads=None):
    """Two kinds of class in turn. The first two lack subject 0, and the next two subject 1."""
    truth = np.tile([0, 1], 6)
    spreads = None if spreads is None else np.array(spreads)[truth]
    samples = invented_samples(np.random.default_rng(0), np.array(centres)[truth], 2, 40, spreads)
    for at in range(4):
        samples[at][:, at // 2] = np.nan
    return as_classes(samples), truth


@pytest.mark.parametrize(("name", "options"), CHOICES, ids=str)
@pytest.mark.parametrize("centres", [[[0, 0], [4, 4]], [[0, 4], [4, 0]]], ids=["level", "profile"])
def test_it_joins_the_classes_that_it_is_like(name, options, centres):
    classes, truth = lacking(centres)
    found = run_method(name, options, classes, 2, np.random.default_rng(0))
    assert adjusted_rand(found.labels, truth) == 1


def test_the_width_tree_places_it_by_its_spread():
    classes, truth = lacking([[0, 0], [0, 0]], spreads=[0.5, 2])
    found = run_method("width_tree", {}, classes, 2, np.random.default_rng(0))
    assert adjusted_rand(found.labels, truth) == 1


def test_a_pair_width_is_over_the_subjects_that_both_take():
    classes, _ = lacking([[0, 0], [1, 1]])
    densities = fit_densities(classes)
    takers = np.flatnonzero(~np.isnan(classes.means()[:, 1]))
    marks = classes.marks[~np.isnan(classes.marks[:, 1]), 1:]
    alone = subject_widths(marks, classes.sizes[takers])
    assert densities.subject_widths[0, takers] == pytest.approx(alone[0], abs=0.002)
    assert densities.share_a_subject()[0].tolist() == [True] * 2 + [False] * 2 + [True] * 8
    assert np.isfinite(densities.subject_widths).all()


def test_two_sets_of_classes_with_no_subject_in_common_are_placed_by_level():
    samples = invented_samples(np.random.default_rng(1), [0, 4, 0, 4], subjects=2)
    for at, sample in enumerate(samples):
        sample[:, at // 2] = np.nan
    found = run_method("ward", {}, as_classes(samples), 2, np.random.default_rng(0))
    assert found.labels.tolist() == [0, 1, 0, 1]


def test_a_curve_is_the_density_with_the_extremes_pulled_in():
    marks = np.sort(np.random.default_rng(2).normal(6, 1.5, 30))
    scores = np.column_stack([marks, np.full(30, np.nan)])
    curves = class_curves(scores, np.array([30]), np.array([[0.0, 10], [0, 10]]))
    pulled_in = marks.clip(marks[2], marks[-3])
    factor = 1.06 * 30**-0.2 * marks.std(ddof=1) / pulled_in.std(ddof=1)
    expected = gaussian_kde(pulled_in, factor)(np.linspace(0, 10, CURVE_POINTS))
    assert curves[0, 0] == pytest.approx(30 * expected / expected.sum(), abs=1e-5)
    assert not curves[0, 1].any()
