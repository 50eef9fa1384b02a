"""The clustering routines beside well-known libraries and plain references, on random input."""

from itertools import combinations

import numpy as np
import pytest
import skfuzzy
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import chi2_contingency, gaussian_kde
from sklearn import metrics
from sklearn.cluster import KMeans
from statsmodels.nonparametric.kernel_density import KDEMultivariate

from classlens import algorithms as lib
from classlens.algorithms.clustering import feature_tree, seeding
from classlens.algorithms.indices import Inertia


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def points(rng):
    return rng.normal(size=(rng.integers(20, 60), rng.integers(2, 5)))


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_linkages_and_cuts_match_scipy(points, method):
    tree, peer = lib.linkage(points, method), hierarchy.linkage(points, method)
    assert_allclose(tree.heights, peer[:, 2])
    for k in (1, 2, 5, len(points)):
        assert lib.adjusted_rand(tree.cut(k), hierarchy.cut_tree(peer, k)[:, 0]) == 1


def test_the_fuzzy_tree_is_centroid_linkage(points):
    tree, peer = lib.fuzzy_tree(points), hierarchy.linkage(points, "centroid")
    assert_allclose(tree.heights, peer[:, 2])
    assert (np.sort(tree.merges) == peer[:, :2]).all()


def test_kmeans_matches_scikit_learn(points):
    fit = lib.kmeans(points, 4, points[:4])
    peer = KMeans(4, init=points[:4], n_init=1, tol=0).fit(points)
    assert (fit.labels == peer.labels_).all()
    assert fit.inertia == pytest.approx(peer.inertia_)


@pytest.mark.parametrize("algorithm", ["batch", "transfer"])
@pytest.mark.parametrize("start", ["spread", "plus_plus", "random", "su"])
def test_kmeans_ends_with_each_item_at_its_nearest_centre(points, start, algorithm):
    fit = lib.kmeans(points, 5, start, algorithm=algorithm)
    assert fit.settled
    assert (cdist(points, fit.centres).argmin(axis=1) == fit.labels).all()
    assert fit.inertia == pytest.approx(lib.inertia(points, fit.labels).within)


def test_no_single_move_betters_a_plus_plus_run(points):
    fit, items = lib.kmeans(points, 5, "plus_plus", starts=1), np.arange(len(points))
    moves = [np.where(items == item, to, fit.labels) for item in items for to in range(5)]
    assert min(lib.inertia(points, labels).within for labels in moves) == pytest.approx(fit.inertia)


def test_an_empty_group_takes_the_farthest_item():
    fit = lib.kmeans([0, 1, 2, 9], 2, [[1], [100]], limit=1)
    assert (fit.labels.tolist(), fit.inertia, fit.settled) == ([0, 0, 0, 1], 2, False)


def test_spread_seeding_matches_a_row_by_row_pass(rng):
    points, slots = rng.normal(size=(700, 2)), [0, 1, 2, 3, 4]
    for row in range(5, len(points)):
        gaps = cdist(points[[row]], points[slots])[0]
        apart = cdist(points[slots], points[slots]) + np.diag([np.inf] * 5)
        nearest, second = gaps.argsort()[:2]
        if gaps[nearest] > apart.min():
            slots[min(divmod(apart.argmin(), 5), key=gaps.__getitem__)] = row
        elif gaps[second] > apart[nearest].min():
            slots[nearest] = row
    assert seeding.spread_rows(points, 5).tolist() == slots


@pytest.mark.parametrize("fuzziness", [1.3, 2, 3])
def test_fuzzy_cmeans_matches_scikit_fuzzy(rng, fuzziness):
    points, start = rng.normal(size=(600, 3)), rng.dirichlet(np.ones(4), 600)
    fit = lib.fuzzy_cmeans(points, start=start, fuzziness=fuzziness, epsilon=0, limit=12)
    centres, shares, *_, coefficient = skfuzzy.cmeans(points.T, 4, fuzziness, 0, 12, init=start.T)
    assert (fit.rounds, fit.settled) == (12, False)
    assert_allclose(fit.centres, centres, atol=1e-9)
    assert_allclose(fit.memberships, shares.T, atol=1e-9)
    assert fit.indices().partition_coefficient == pytest.approx(coefficient)


@pytest.mark.parametrize("norm", ["diagonal", "mahalanobis"])
def test_scaled_norms_ignore_units_and_constant_columns(points, norm):
    start = np.eye(3)[np.arange(len(points)) % 3]
    units = 1e4 ** np.arange(points.shape[1])
    plain = lib.fuzzy_cmeans(points, start=start, norm=norm)
    scaled = lib.fuzzy_cmeans(np.c_[points * units, [0.1] * len(points)], start=start, norm=norm)
    assert_allclose(scaled.memberships, plain.memberships, atol=1e-8)
    assert_allclose(scaled.centres, np.c_[plain.centres * units, [0.1] * 3], rtol=1e-6)


def test_densities_match_statsmodels_and_scipy(points, rng):
    at, fitted = rng.normal(size=(20, points.shape[1])), lib.kde([points])
    peer = KDEMultivariate(points, "c" * points.shape[1], bw=fitted.bandwidths[0], rng=0)
    assert_allclose(np.exp(fitted.log_density(at)[0]), peer.pdf(at))
    peer = gaussian_kde(points[:, 0], 1.06 * len(points) ** -0.2)
    assert_allclose(
        lib.kde([points[:, 0]]).log_density(30 * at[:, 0])[0], peer.logpdf(30 * at[:, 0])
    )


def test_indices_match_scikit_learn(points, rng):
    labels, others = rng.integers(0, 4, (2, len(points)))
    labels[0] = 9
    assert lib.adjusted_rand(labels, others) == pytest.approx(
        metrics.adjusted_rand_score(labels, others)
    )
    assert lib.inertia(points, labels).f == pytest.approx(
        metrics.calinski_harabasz_score(points, labels)
    )
    found = lib.silhouette(cdist(points, points), labels)
    assert found == pytest.approx(metrics.silhouette_score(points, labels))
    assert lib.adjusted_rand([0, 0, 0], ["a", "a", "a"]) == 1


def test_the_tail_of_f_does_not_underflow():
    # With three groups, the tail is the share of inertia within them to the power (n - 3) / 2.
    for items in (23, 2003):
        assert Inertia(1, 9, items, 3).log_tail == pytest.approx((items - 3) / 2 * np.log(0.1))


@pytest.mark.parametrize(
    ("ours", "scipys"), [("mahalanobis",) * 2, ("pearson", "correlation"), ("cosine",) * 2]
)
def test_numeric_distances_match_scipy(points, ours, scipys):
    assert_allclose(
        lib.numeric_distances(points, ours), squareform(pdist(points, scipys)), atol=1e-9
    )


def test_rows_with_no_direction_are_near_only_their_equals():
    found = lib.numeric_distances([[0.1] * 3, [0.1] * 3, [2, 2, 2], [1, 2, 4]], "pearson")
    assert found[0].tolist() == [0, 0, 1, 1]
    assert lib.binary_similarities([[0, 0], [0, 0], [0, 1]], "ochiai")[0].tolist() == [1, 1, 0]


def test_chi_square_adds_up_over_tables(rng):
    counts = rng.integers(1, 20, (2, 3, 4))
    tables = sum(chi2_contingency(counts[:, table]).statistic for table in range(3))
    assert lib.count_distances(counts)[0, 1] ** 2 == pytest.approx(tables)


def test_closure_properties(rng):
    distances = lib.relative_distances(rng.integers(0, 6, (15, 3)) / 5)
    closure = lib.minmax_closure(distances)
    matrix = closure.matrix()
    assert_allclose(matrix, squareform(hierarchy.cophenet(hierarchy.single(squareform(distances)))))
    assert (matrix <= distances).all()
    assert (matrix[:, None] <= np.maximum(matrix[:, :, None], matrix)).all()
    assert lib.minmax_closure(matrix).power() == 1
    for level, labels in zip(closure.levels(), closure.cuts(), strict=True):
        assert ((labels[:, None] == labels) == (matrix <= level + 1e-12)).all()
    product = lib.max_product_closure(1 - distances)
    assert (1 - distances <= product).all()
    assert (product <= lib.max_min_closure(1 - distances) + 1e-12).all()
    assert_allclose((product[:, :, None] * product).max(axis=1), product)


def test_no_move_or_merge_betters_condorcet(rng):
    result = lib.condorcet(rng.choice(["a", "b", "c"], (30, 5), p=[0.5, 0.4, 0.1]))
    labels, groups = result.labels, range(result.labels.max() + 2)
    moves = [np.where(np.arange(30) == item, to, labels) for item in range(30) for to in groups]
    merges = [np.where(labels == one, other, labels) for one, other in combinations(groups, 2)]
    votes = np.triu(result.votes, 1)
    assert max(votes[other[:, None] == other].sum() for other in moves + merges) == result.score


def test_two_step_merges_match_a_search_of_every_pair(points):
    points = points[:20]
    standard = (points - points.mean(axis=0)) / points.std(axis=0)

    def cost(members):
        return len(members) * np.log1p(standard[members].var(axis=0)).sum() / 2

    tree, clusters = lib.two_step(points).tree, [[item] for item in range(20)]
    for members, height in zip(tree.members(), tree.heights, strict=True):
        least = min(cost(a + b) - cost(a) - cost(b) for a, b in combinations(clusters, 2))
        assert height == pytest.approx(least)
        clusters = [cluster for cluster in clusters if cluster[0] not in members] + [members]


def test_two_step_pre_clusters_many_rows():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 900)
    result = lib.two_step(rng.normal(8 * np.eye(3)[truth]), np.array(["x", "y", "z"])[truth])
    assert result.tree.items <= feature_tree.MOST_ENTRIES
    assert lib.adjusted_rand(result.labels, truth) == 1


@pytest.mark.parametrize("seed", range(40))
def test_ties_fall_the_same_way_in_any_units(seed):
    points = np.random.default_rng(seed).integers(0, 4, (9, 1 + seed % 2))
    shifted = 0.7 * points + 0.1
    assert lib.two_step(shifted).labels.tolist() == lib.two_step(points).labels.tolist()
    merges = lib.fuzzy_tree(shifted).merges
    assert merges.tolist() == lib.fuzzy_tree(points).merges.tolist()
    assert sorted(merges.ravel()) == list(range(16))


def test_the_feature_tree_loses_no_row():
    rows = np.c_[np.ones(1500), np.random.default_rng(0).normal(size=1500)]
    entries = feature_tree.pre_cluster(
        rows,
        lambda some, others: np.abs(some[..., 1] / some[..., 0] - others[..., 1] / others[..., 0]),
    )
    assert 8 < len(entries) <= feature_tree.MOST_ENTRIES
    assert_allclose(entries.sum(axis=0), rows.sum(axis=0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lib.kmeans([1, 1, 2], 3), "3 groups of 2 distinct"),
        (lambda: lib.kmeans([1, 2], 0), "0 groups"),
        (lambda: lib.kmeans([1, np.nan], 1), "Row 1 holds NaN"),
        (lambda: lib.kmeans([1, 2, 3], 2, [0, 0, 0]), "3 labels of 2 groups"),
        (lambda: lib.fuzzy_cmeans([1, 2, 3], 2, fuzziness=1), "must exceed 1"),
        (lambda: lib.fuzzy_cmeans([1, 2], start=[[1, 1], [0, 1]]), "sum to 1"),
        (lambda: lib.linkage([1, 2], "ward", "cosine"), "needs Euclidean"),
        (lambda: lib.linkage([[0, 1], [2, 0]], distance="precomputed"), "symmetric"),
        (lambda: lib.numeric_distances([1, 2], "minkowski", power=0.5), "at least 1"),
        (lambda: lib.count_distances([[1, 2], [0, 0]]), "Row 1 counts nothing"),
        (lambda: lib.binary_distances([[1, 2]]), "0s and 1s"),
        (lambda: lib.mixed_distances([[1, None], [None, 2]], ["numeric"] * 2), "in common"),
        (lambda: lib.two_step([1, 2], ["a", "b"], metric="euclidean"), "cannot take nominal"),
        (lambda: lib.relative_distances([[7, 8]]), "from 0 to 1"),
    ],
)
def test_bad_input_is_refused_in_words(call, message):
    with pytest.raises(ValueError, match=message):
        call()
