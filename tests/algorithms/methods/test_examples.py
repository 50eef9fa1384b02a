"""The worked examples in tests/data/examples, through the public functions.

The files number items from 1. Each solver returns every value that its examples expect.
"""

import csv
import json
from collections import defaultdict
from dataclasses import asdict

import numpy as np
import pytest
from kits.methods import all_partitions
from kits.places import ROOT
from numpy.testing import assert_allclose
from scipy.stats import f as f_distribution

from classlens import algorithms as lib
from classlens.algorithms.clustering import seeding
from classlens.algorithms.moments import class_moments

EXAMPLES = sorted((ROOT / "tests/data/examples").glob("*.json"))


def groups(labels):
    return sorted((np.flatnonzero(labels == label) + 1).tolist() for label in set(labels.tolist()))


def labels_of(numbered_groups):
    owner = {item: label for label, group in enumerate(numbered_groups) for item in group}
    return np.array([owner[item] for item in sorted(owner)])


def tree_values(tree):
    jumps = tree.jumps()
    return {
        "merges": [[item + 1 for item in members] for members in tree.members()],
        "heights": tree.heights,
        "jump_k": max(jumps, key=jumps.get),
        "groups_k3": groups(tree.cut(3)),
    }


def tan_quoi_marks():
    """(class, subject) -> student -> mark."""
    marks = defaultdict(dict)
    with (ROOT / "configs/examples/tan_quoi/tan_quoi.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            marks[row["class"], row["subject"]][row["student"]] = float(row["score"])
    return marks


def solve_hierarchical(points, linkage):
    return tree_values(lib.linkage(points, linkage))


def solve_kmeans(points, k, seeds, running_means=False):
    points = np.array(points)
    rows = seeding.spread_rows(points, k) if seeds == "spread" else np.array(seeds) - 1
    start = seeds if seeds == "spread" else points[rows]
    fit = lib.kmeans(points, k, start, running_means=running_means)
    parts = lib.inertia(points, fit.labels)
    return {
        "labels": fit.labels + 1,
        "groups": groups(fit.labels),
        "centres": fit.centres,
        "group_centres": [fit.centres[fit.labels[group[0] - 1]] for group in groups(fit.labels)],
        "distance_to_centre": np.linalg.norm(points - fit.centres[fit.labels], axis=1),
        "seed_rows": rows + 1,
        "start_centres": seeding.after_running_means(points, points[rows]),
        "inertia_within": fit.inertia,
        "inertia_between": parts.between,
        "inertia_total": parts.total,
        "f": parts.f,
        "p_value": np.exp(parts.log_tail),
    }


def solve_kmeans_transfer(points, initial_groups):
    points, start = np.array(points), labels_of(initial_groups)
    fit = lib.kmeans(points, 2, start, algorithm="transfer")
    # One pass makes every move, in row order, so each state on the way follows from the last.
    assert fit.rounds == 2
    moved = np.flatnonzero(fit.labels != start)
    states = [np.where(np.arange(len(start)) <= item, fit.labels, start) for item in moved]
    centres = [np.array([points[state == g].mean(axis=0) for g in (0, 1)]) for state in states[:-1]]
    centres.append(fit.centres)
    return {
        "moved_items": moved + 1,
        "centres_after_move": centres,
        "distances_after_move": [np.abs(middles - points.T) for middles in centres],
        "groups": groups(fit.labels),
    }


def solve_f_test(points, partitions):
    parts = [lib.inertia(points, labels_of(partition)) for partition in partitions]
    for part in parts:
        peer = f_distribution.logsf(part.f, part.groups - 1, part.items - part.groups)
        assert part.log_tail == pytest.approx(peer)
    return {
        "f": [part.f for part in parts],
        "log10_p": [part.log_tail / np.log(10) for part in parts],
        "best_k": min(parts, key=lambda part: part.log_tail).groups,
    }


def solve_self_updating(points, epsilon):
    result = lib.self_updating(points, epsilon)
    steps = [lib.self_updating(points, epsilon, limit) for limit in range(result.rounds + 1)]
    return {
        "d_s": result.reach,
        "lambda": result.decay,
        "iterations": result.rounds,
        "groups": groups(result.labels),
        "positions": result.positions,
        "first_coordinate_by_iteration": [step.positions[:, 0] for step in steps],
    }


def solve_fcm(points, initial_u, m, epsilon, norm="euclidean"):
    options = {"start": np.transpose(initial_u), "fuzziness": m, "epsilon": epsilon, "norm": norm}
    fit = lib.fuzzy_cmeans(points, **options)
    steps = [lib.fuzzy_cmeans(points, limit=done + 1, **options) for done in range(fit.rounds)]
    return {
        "u": fit.memberships.T,
        "centres": fit.centres,
        "iterations": fit.rounds,
        "last_change": fit.change,
        "norm_matrix": fit.whitener @ fit.whitener.T,
        "centres_by_iteration": [step.centres for step in steps],
        "d2_by_iteration": [step.squared_distances().T for step in steps],
        "u_by_iteration": [step.memberships.T for step in steps],
        "change_by_iteration": [step.change for step in steps],
        **asdict(fit.indices()),
    }


def solve_fuzzy_hierarchical(points, m, epsilon):
    assert (m, epsilon) == (2, 0.01)
    tree = lib.fuzzy_tree(points)
    firmness = {"memberships": tree.memberships, "confidence": tree.memberships.prod()}
    return tree_values(tree) | firmness


def solve_minmax(marks, scale, divisor, metric):
    distances = lib.relative_distances(np.array(marks) / scale, metric) * len(marks[0]) / divisor
    closure = lib.minmax_closure(distances)
    return {
        "distance": distances,
        "closure": closure.matrix(),
        "power": closure.power(),
        "levels": closure.levels(),
        "cuts": [groups(cut) for cut in closure.cuts()],
        "max_min_closure": lib.max_min_closure(1 - distances),
        "max_product_closure": lib.max_product_closure(1 - distances),
    }


def solve_condorcet(rows):
    result = lib.condorcet(rows)
    every = all_partitions(len(rows))
    together = every[:, :, None] == every[:, None, :]
    return {
        "votes": result.votes,
        "first_pass_groups": groups(result.first_labels),
        "groups": groups(result.labels),
        "score": result.score,
        "optimal_score": (together * np.triu(result.votes, 1)).sum(axis=(1, 2)).max(),
    }


def solve_two_step(continuous, categorical=None):
    result = lib.two_step(continuous, categorical)
    return {
        "heights": result.tree.heights,
        "bic": result.criterion,
        "coarse_k": result.coarse_k,
        "distance_ratios": result.ratios,
        "k": result.labels.max() + 1,
        "groups": groups(result.labels),
        "tree_groups_k3": groups(result.tree.cut(3)),
    }


def solve_distances(x, y, minkowski_p, covariance):
    names = ["euclidean", "squared_euclidean", "cityblock", "chebyshev"]
    return {
        name: lib.numeric_distances([x, y], name, power=minkowski_p, covariance=covariance)[0, 1]
        for name in [*names, "minkowski", "mahalanobis", "cosine", "pearson"]
    }


def solve_count_measures(x, y):
    chi, phi = (lib.count_distances([x, y], name)[0, 1] for name in ("chi_square", "phi"))
    return {"chi_square": chi**2, "chi_distance": chi, "phi": phi}


def solve_binary_measures(rows):
    names = ["jaccard", "dice", "ochiai", "russell_rao", "rogers_tanimoto", "covariance"]
    found = {name: lib.binary_similarities(rows, name) for name in names}
    return found | {"sqrt_covariance": np.sqrt(found["covariance"])}


def solve_mixed_distance(rows, kinds):
    return {"distance": lib.mixed_distances(rows, kinds)}


def solve_partition_counts(n_values):
    return {
        "stirling": [[lib.stirling(n, k) for k in range(1, n + 1)] for n in n_values],
        "bell": [lib.bell(n) for n in n_values],
    }


def solve_class_means(cells):
    marks = tan_quoi_marks()
    lists = [list(marks[tuple(cell)].values()) for cell in cells]
    sizes = np.array([len(cell) for cell in lists])
    classes = np.arange(len(sizes)).repeat(sizes)
    return {"means": class_moments(np.concatenate(lists)[:, None], classes).means[:, 0]}


def solve_density_clustering(classes, subjects, evaluate_at=None, initial_groups=None):
    marks, samples = tan_quoi_marks(), []
    for name in classes:
        taken = subjects[name] if isinstance(subjects, dict) else subjects
        columns = [marks[name, subject] for subject in taken]
        students = sorted(set().union(*columns))
        samples.append(
            [[column.get(student, np.nan) for column in columns] for student in students]
        )
    fitted = lib.kde(samples)
    found = {"n": fitted.sizes, "bandwidths": fitted.bandwidths}
    found |= {"pair_widths": lib.pairwise_widths(samples), **tree_values(lib.width_tree(samples))}
    if evaluate_at:
        found["density_at_point"] = np.exp(fitted.log_density([evaluate_at]))[:, 0]
    if initial_groups:
        moved = lib.width_partition(samples, len(initial_groups), labels_of(initial_groups))
        found |= {"transfer_groups": groups(moved.labels), "transfer_widths": moved.widths}
    return found


def solve_normal_densities(means, sds, toussaint_weights, chernoff_s):
    # A normal density is a class of one student whose bandwidth is its standard deviation.
    normals = lib.Kernels(np.c_[means] * 1.0, np.ones(len(means), dtype=np.intp), np.c_[sds])
    return {
        "pair_widths": lib.pairwise_widths(normals),
        "width_all": lib.cluster_width(normals),
        "glick_separation": lib.glick_separation(normals),
        "hellinger_affinity": 1 - lib.density_distances(normals, "hellinger") ** 2,
        "bhattacharyya": lib.density_distances(normals, "bhattacharyya"),
        "chernoff": lib.density_distances(normals, "chernoff", weight=chernoff_s),
        "divergence": lib.density_distances(normals, "divergence"),
        "matusita": lib.affinity(normals),
        "toussaint": lib.affinity(normals, toussaint_weights),
    }


def assert_close(found, expected, tolerance, key):
    if isinstance(expected, list):
        assert len(found) == len(expected), key
        for found_part, expected_part in zip(found, expected, strict=True):
            assert_close(found_part, expected_part, tolerance, key)
    else:
        assert_allclose(found, expected, rtol=0, atol=tolerance + 1e-12, err_msg=key)


def test_every_example_is_present():
    assert len(EXAMPLES) == 44


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_worked_example(path):
    example = json.loads(path.read_text(encoding="utf-8"))
    inputs = {k: v for k, v in example["inputs"].items() if k not in ("names", "csv_file")}
    found = globals()[f"solve_{example['method']}"](**inputs)
    for key, expected in example["expected"].items():
        tolerance = example["tolerance"]
        tolerance = tolerance[key] if isinstance(tolerance, dict) else tolerance
        assert_close(found[key], expected, tolerance, key)
    for key, expected in example.get("also_expected", {}).items():
        assert_close(found[key], expected, example["also_tolerance"], key)
