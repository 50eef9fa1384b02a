"""What every method in the registry promises, under every choice of its options."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from kits.methods import as_classes, invented_samples

from classlens.algorithms import Skipped, adjusted_rand, fit_densities, run_method
from classlens.algorithms.phrases import Remark
from classlens.algorithms.registry import METHODS, REMARKS, RULES, VIEWS, resolve

OWN_NUMBER = [name for name, method in METHODS.items() if method.own_number]
#: Each method's defaults, then each word or switch changed in turn. The linkages share their code.
CHOICES = [(name, {}) for name in METHODS] + [
    (name, {key: choice})
    for name, method in METHODS.items()
    for key, option in method.options.items()
    for choice in ([not option.default] if isinstance(option.default, bool) else option.choices)
    if choice != option.default and name not in ("single", "complete")
    if key in resolve(name, {})[1]
]
every_choice = pytest.mark.parametrize(("name", "options"), CHOICES, ids=str)
every_method = pytest.mark.parametrize("name", METHODS)


def run(name, classes, groups=None, seed=0, **options):
    """Run a method, and check all that must hold of any result."""
    result = run_method(name, options, classes, groups, np.random.default_rng(seed))
    labels = result.labels.tolist()
    assert len(labels) == len(classes)
    assert list(dict.fromkeys(labels)) == list(range(max(labels) + 1))
    assert result.sees in VIEWS
    assert result.rule in RULES
    assert set(result.remarks) <= set(REMARKS)
    json.dumps([result.scores, result.indices], allow_nan=False)
    if result.tree:
        assert sorted(result.tree.merges.ravel()) == list(range(2 * len(classes) - 2))
        assert np.isfinite(result.tree.heights).all()
    if result.memberships is not None:
        assert np.allclose(result.memberships.sum(axis=1), 1)
        assert np.allclose(
            result.memberships.max(axis=1), result.memberships[range(len(labels)), labels]
        )
    return result


def cohort(count, subjects=3, seed=0):
    rng = np.random.default_rng(seed)
    return invented_samples(rng, rng.normal(0, 0.5, count), subjects, students=15)


@pytest.fixture(scope="module")
def planted():
    """Three far-apart groups, each strong in its own subject and in its own shift."""
    truth = np.tile([0, 1, 2], 4)
    samples = invented_samples(np.random.default_rng(1), 5 * np.eye(3)[truth], students=20)
    return as_classes(samples, tuple((f"shift {group}",) for group in truth)), truth


@every_choice
def test_easy_groups_are_recovered(name, options, planted):
    classes, truth = planted
    result = run(name, classes, 3 if options else None, **options)
    if options.get("start") == "random" and name == "width_partition":
        assert result.labels.max() == 2  # moves cannot mend a random start
    elif "mahalanobis" in options.values():
        assert adjusted_rand(result.labels, truth) > 0  # it stretches noise to the groups' size
    else:
        assert adjusted_rand(result.labels, truth) == 1


@every_choice
def test_identical_classes_are_one_group(name, options):
    classes = as_classes(cohort(1) * 5)
    for groups in (None, 3):
        result = run(name, classes, groups, **options)
        assert not result.labels.any()
        assert Remark.ALL_SAME in result.remarks


@every_choice
def test_two_classes_and_too_many_groups(name, options):
    classes = as_classes(invented_samples(np.random.default_rng(2), 4 * np.eye(3)[:2], students=12))
    run(name, classes, **options)
    result = run(name, classes, 5, **options)
    assert result.labels.tolist() == [0, 1]
    assert (Remark.OWN_NUMBER if name in OWN_NUMBER else Remark.FEWER_GROUPS) in result.remarks


@every_choice
def test_same_seed_and_any_scale_give_the_same_labels(name, options):
    tenths = [(6 + 1.2 * sample).clip(0, 10).round(1) for sample in cohort(7)]
    of_ten = run(name, as_classes(tenths, top=10), **options)
    of_hundred = run(name, as_classes([10 * sample for sample in tenths], top=100), **options)
    assert of_ten.labels.tolist() == of_hundred.labels.tolist()


@every_method
def test_the_order_of_students_does_not_matter(name):
    samples = cohort(9)
    backwards = as_classes([sample[::-1] for sample in samples])
    assert run(name, as_classes(samples)).labels.tolist() == run(name, backwards).labels.tolist()


@every_method
@pytest.mark.parametrize("groups", [1, 3])
def test_a_fixed_number_of_groups_is_kept(name, groups, planted):
    result = run(name, planted[0], groups)
    assert result.labels.max() + 1 == (3 if name in OWN_NUMBER else groups)
    assert (result.rule == "fixed") == (name not in OWN_NUMBER)


@every_method
@pytest.mark.parametrize("subjects", [1, 2, 6])
def test_awkward_marks_give_a_result(name, subjects):
    samples = [sample.round() for sample in cohort(6, subjects)]
    samples[0][:] = 2
    samples[1] = samples[1][:2]
    if subjects > 1:
        samples[2][:8, 0] = samples[2][8:, 1] = np.nan
    if subjects > 2:
        for sample in samples:
            sample[:, -1] = 1
    run(name, as_classes(samples))


@every_method
def test_one_class_is_skipped(name):
    with pytest.raises(Skipped, match=Remark.ONE_CLASS):
        run(name, as_classes(cohort(1)))


def test_too_many_classes_are_skipped():
    many = as_classes([np.eye(2)] * (METHODS["fuzzy_tree"].most_classes + 1))
    with pytest.raises(Skipped, match=Remark.TOO_MANY_CLASSES):
        run("fuzzy_tree", many)


def test_a_distance_that_needs_more_subjects_is_skipped():
    with pytest.raises(Skipped, match=Remark.TOO_FEW_SUBJECTS):
        run("average", as_classes(cohort(5, subjects=2)), distance="pearson")


def test_a_class_with_no_complete_row_is_compared_subject_by_subject():
    samples = cohort(5, subjects=2)
    samples[0][:8, 0] = samples[0][8:, 1] = np.nan
    assert Remark.PER_SUBJECT in run("width_tree", as_classes(samples)).remarks
    with pytest.raises(Skipped, match=Remark.TOO_FEW_COMPLETE):
        run("width_tree", as_classes(samples), density="joint")


def test_joint_densities_of_many_subjects_are_sampled():
    classes = as_classes(cohort(4, subjects=5))
    assert Remark.SAMPLED in run("width_tree", classes, density="joint").remarks


@pytest.mark.parametrize("name", ["width_tree", "width_partition"])
@pytest.mark.parametrize("subjects", [3, 6])
def test_width_methods_see_spread(name, subjects):
    truth = np.tile([0, 1], 5)
    samples = invented_samples(np.random.default_rng(3), 0 * truth, subjects, 35, 0.5 + truth)
    assert adjusted_rand(run(name, as_classes(samples)).labels, truth) == 1


@pytest.mark.parametrize("subjects", [2, 6])
def test_chance_widths_match_real_ones_only_when_classes_are_alike(subjects):
    rng = np.random.default_rng(4)
    alike, apart = (
        run("width_tree", as_classes(invented_samples(rng, levels, subjects))).tree
        for levels in (np.zeros(10), np.tile([0, 3], 5))
    )
    assert alike.heights[-1] == pytest.approx(alike.chance[-1], rel=0.2)
    assert apart.heights[-1] > 2 * apart.chance[-1]


def test_shared_densities_survive_pickling_and_change_nothing():
    classes = as_classes(cohort(8))
    classes, shared = pickle.loads(pickle.dumps((classes, fit_densities(classes))))
    result = run_method("width_tree", {}, classes, None, np.random.default_rng(0), shared)
    assert result.tree.heights.tolist() == run("width_tree", classes).tree.heights.tolist()


def test_collapsed_fuzzy_groups_say_so(planted):
    noise = as_classes(list(np.random.default_rng(5).normal(size=(60, 10, 12))))
    assert Remark.COLLAPSED in run("fcm", noise, 3).remarks
    assert Remark.COLLAPSED not in run("fcm", planted[0], 3).remarks


@pytest.mark.parametrize(
    ("name", "options"), [("average", {"distance": "mixed"}), ("two_step", {})]
)
def test_attributes_can_decide_the_groups(name, options):
    same = as_classes(cohort(1) * 6)
    shifts = tuple((shift, size) for shift in ("am", "pm") for size in ("30", "30", None))
    result = run(name, replace(same, attributes=shifts), 2, **options)
    assert (result.sees, result.labels.tolist()) == ("mixed", [0, 0, 0, 1, 1, 1])
    assert run(name, same, **options).sees == "means"


def test_the_registry_imports_nothing_heavy():
    heavy = "{'numpy', 'scipy', 'numba'} & set(sys.modules)"
    code = f"import sys, classlens.configs.methods; sys.exit(len({heavy}))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
