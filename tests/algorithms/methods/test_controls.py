"""A method's own number of groups, its range, the min-max level and the bandwidth."""

import numpy as np
import pytest
from kits.methods import as_classes, invented_samples

from classlens.algorithms import fit_densities, run_method
from classlens.algorithms.phrases import Remark
from classlens.algorithms.registry import METHODS

can_be_told = pytest.mark.parametrize("name", [n for n, m in METHODS.items() if not m.own_number])


@pytest.fixture(scope="module")
def classes():
    """Four far-apart groups of three, each strong in its own subject."""
    centres = 5 * np.eye(4)[np.tile(range(4), 3)]
    return as_classes(invented_samples(np.random.default_rng(1), centres, 4, students=15))


def run(name, classes, asked=None, **options):
    return run_method(name, options, classes, asked, np.random.default_rng(0))


def count(grouping):
    return len(set(grouping.labels.tolist()))


@can_be_told
def test_its_own_groups_outrank_the_configs(name, classes):
    found = run(name, classes, 2, groups=4)
    assert (count(found), found.rule) == (4, "fixed")
    assert run(name, classes, 2, groups="auto").rule == run(name, classes).rule != "fixed"


@can_be_told
def test_the_rule_chooses_within_the_range(name, classes):
    found = run(name, classes, 6, min_groups=3, max_groups=5)
    assert 3 <= count(found) <= 5
    assert found.rule != "fixed"
    assert count(run(name, classes, max_groups=2)) <= 2


@can_be_told
def test_a_least_that_cannot_be_met_says_so(name, classes):
    found = run(name, classes, min_groups=20)
    assert count(found) >= 4
    assert Remark.FEWER_GROUPS in found.remarks


def test_the_closure_is_cut_at_the_level_given():
    marks = [np.full((2, 1), mark) for mark in (2.0, 2.5, 4.0, 8.0)]
    classes = as_classes(marks, top=10)
    cuts = {level: run("minmax", classes, 3, level=level) for level in (0.01, 0.05, 0.2, 0.4)}
    assert [count(found) for found in cuts.values()] == [4, 3, 2, 1]
    assert (cuts[0.2].rule, cuts[0.2].indices["level"]) == ("level", 0.2)


def test_bandwidths_follow_the_rule_or_the_factor():
    marks = np.append(np.linspace(4, 6, 19), 30)
    classes = as_classes([marks[:, None], marks[:, None] + 1])
    scott, doubled, silverman = (
        fit_densities(classes, bandwidth=rule).kernels.bandwidths[0, 0]
        for rule in ("scott", 2.0, "silverman")
    )
    own = classes.marks[:20, 0]
    lower, upper = np.percentile(own, [25, 75])
    assert scott == pytest.approx(1.06 * own.std(ddof=1) * 20**-0.2)
    assert doubled == pytest.approx(2 * scott)
    assert silverman == pytest.approx(0.9 * (upper - lower) / 1.34 * 20**-0.2)


def test_a_wider_bandwidth_is_not_served_from_the_shared_densities(classes):
    shared, rng = fit_densities(classes), np.random.default_rng(0)
    usual, smooth = (
        run_method("width_tree", options, classes, None, rng, shared).tree.heights
        for options in ({}, {"bandwidth": 3})
    )
    assert (smooth < usual).all()
