"""Pair widths, fuzzy c-means and k-means beside their peers, on inputs invented afresh.

Widths: each peer fills a shared grid of 24 points an axis, with our bandwidths, and `pdist` does
the rest. The three slow peers fill it for a few classes only, and that time is scaled up. The
error is the largest among six classes, the narrowest three included, against a fine even grid.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import skfuzzy
from KDEpy import FFTKDE
from scipy.spatial.distance import pdist, squareform
from scipy.stats import gaussian_kde
from sklearn.cluster import KMeans
from sklearn.neighbors import KernelDensity
from statsmodels.nonparametric.kernel_density import KDEMultivariate
from stopwatch import best_seconds, invented_classes

from classlens.algorithms import Kernels, fuzzy_cmeans, kde, kmeans, pairwise_widths
from classlens.algorithms.arrays import Floats

KENYA = Path(__file__).parents[2] / "shared/data/kenya/2006_endline.csv"
PEER_GRID, GROUPS, ROUNDS, STARTS = 24, 4, 50, 10

#: A peer's name, its seconds, and a word on its accuracy.
Entry = tuple[str, float, str]


def by_kdepy(marks: Floats, widths: Floats, grid: Floats) -> Floats:
    return FFTKDE(bw=1).fit(marks / widths).evaluate(grid / widths)


def by_scipy(marks: Floats, widths: Floats, grid: Floats) -> Floats:
    # SciPy takes its kernel's shape from the data. Give it a round one, then our scaled marks.
    estimate = gaussian_kde(np.random.default_rng(0).normal(size=marks.T.shape))
    estimate.dataset, estimate.cho_cov = (marks / widths).T, np.eye(len(widths))
    return estimate((grid / widths).T)


def by_scikit_learn(marks: Floats, widths: Floats, grid: Floats) -> Floats:
    return np.exp(KernelDensity(bandwidth=1).fit(marks / widths).score_samples(grid / widths))


def by_statsmodels(marks: Floats, widths: Floats, grid: Floats) -> Floats:
    return KDEMultivariate(marks, "c" * len(widths), bw=widths, rng=0).pdf(grid)


def even_grid(fitted: Kernels, margin: float, points: Callable[[float, float], int]) -> Floats:
    """`points` gives the nodes on an axis from its length and its smallest bandwidth."""
    axes = []
    for marks, widths in zip(fitted.marks.T, fitted.bandwidths.T, strict=True):
        low, high = marks.min() - margin * widths.max(), marks.max() + margin * widths.max()
        axes.append(np.linspace(low, high, points(high - low, widths.min())))
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def widths_of(densities: Floats) -> Floats:
    return squareform(pdist(densities / densities.sum(axis=1, keepdims=True), "cityblock")) / 2


def race_widths(samples: list[Floats]) -> Iterator[Entry]:
    fitted, count = kde(samples), len(samples)
    by_size = fitted.bandwidths.prod(axis=1).argsort()
    checked = np.sort(by_size[[0, 1, 2, count // 4, count // 2, -1]])
    six = fitted.only(checked)
    fine = even_grid(six, 4.5, lambda length, bandwidth: int(4 * length / bandwidth))
    exact = widths_of(np.exp(six.log_density(fine, np.float32)).astype(np.float64))

    def error(widths: Floats) -> str:
        return f"error {np.abs(widths - exact).max():.4f}"

    ours = pairwise_widths(samples)[np.ix_(checked, checked)]
    yield "classlens", best_seconds(partial(pairwise_widths, samples)), error(ours)

    grid = even_grid(fitted, 3, lambda *_: PEER_GRID)

    def fill(peer: Callable[..., Floats], classes: Floats | range) -> Floats:
        return np.array([peer(samples[at], fitted.bandwidths[at], grid) for at in classes])

    pairing = best_seconds(partial(widths_of, fill(by_kdepy, range(count))), 1)
    for name, peer, timed in (
        ("KDEpy", by_kdepy, count),
        ("SciPy", by_scipy, 14),
        ("scikit-learn", by_scikit_learn, 14),
        ("statsmodels", by_statsmodels, 2),
    ):
        filling = best_seconds(partial(fill, peer, range(timed)), 1) * count / timed
        yield name, filling + pairing, error(widths_of(fill(peer, checked)))


def race_plain_scipy(rng: np.random.Generator) -> Iterator[Entry]:
    """900 classes of 25 to 45, against `gaussian_kde` as it comes, timed in full."""
    samples = [marks[: rng.integers(25, 46)] for marks in invented_classes(rng, 900, 3, 48)]
    yield next(race_widths(samples))
    grid = even_grid(kde(samples), 3, lambda *_: PEER_GRID).T

    def plain() -> Floats:
        return widths_of(np.array([gaussian_kde(marks.T)(grid) for marks in samples]))

    yield "SciPy, plain", best_seconds(plain, 1), "its own bandwidths"


def blobs(rng: np.random.Generator, count: int) -> Floats:
    return rng.normal(rng.normal(0, 1.5, (GROUPS, 3))[np.arange(count) % GROUPS])


def race_fuzzy(points: Floats, rng: np.random.Generator, fuzziness: float = 2) -> Iterator[Entry]:
    start = rng.dirichlet(np.ones(GROUPS), len(points))
    # No change is below a negative epsilon, so both run every round.
    ours = partial(fuzzy_cmeans, points, start=start, fuzziness=fuzziness, epsilon=-1, limit=ROUNDS)
    theirs = partial(skfuzzy.cmeans, points.T, GROUPS, fuzziness, -1, ROUNDS, init=start.T)
    fit, (_, shares, *_, rounds, _) = ours(), theirs()
    gap = np.abs(fit.memberships - shares.T).max()
    yield "classlens", best_seconds(ours), f"{fit.rounds} rounds"
    yield "scikit-fuzzy", best_seconds(theirs), f"{rounds} rounds, shares differ by {gap:.0e}"


def race_kmeans(points: Floats) -> Iterator[Entry]:
    ours = partial(kmeans, points, GROUPS, "plus_plus", starts=STARTS)
    theirs = partial(KMeans(GROUPS, n_init=STARTS, random_state=0).fit, points)
    yield "classlens", best_seconds(ours), f"inertia {ours().inertia:.3f}"
    yield "scikit-learn", best_seconds(theirs), f"inertia {theirs().inertia_:.3f}"


def races(rng: np.random.Generator) -> Iterator[tuple[str, Iterator[Entry]]]:
    for count in (14, 1000):
        yield f"Pair widths, {count:,} classes", race_widths(invented_classes(rng, count, 3))
    yield "Pair widths, 900 classes", race_plain_scipy(rng)
    if KENYA.exists():
        subjects = ["spelling", "addition", "subtraction"]
        classes = pd.read_csv(KENYA).dropna(subset=subjects).groupby("class")
        samples = [marks[subjects].to_numpy(float) for _, marks in classes]
        yield f"Pair widths, {len(samples)} Kenyan classes", race_widths(samples)
    for count in (14, 1000, 100_000):
        yield f"Fuzzy c-means, {count:,} points", race_fuzzy(blobs(rng, count), rng)
    yield "Fuzzy c-means, fuzziness 1.5, 1,000 points", race_fuzzy(blobs(rng, 1000), rng, 1.5)
    for count in (14, 1000, 100_000):
        yield f"k-means, {STARTS} starts, {count:,} points", race_kmeans(blobs(rng, count))


def main() -> None:
    print("| Work | By | Milliseconds | Times classlens | Accuracy |\n|---|---|--:|--:|---|")
    for work, race in races(np.random.default_rng()):
        entries = list(race)
        for name, seconds, accuracy in entries:
            ratio = seconds / entries[0][1]
            print(f"| {work} | {name} | {1000 * seconds:,.2f} | {ratio:,.1f} | {accuracy} |")


if __name__ == "__main__":
    main()
