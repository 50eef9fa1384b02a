"""The verdict, confidences and chance widths for one school, beside a plain script.

The script does the same resampling with SciPy and scikit-learn, a draw at a time, and leaves out
the cheap steps between.
"""

from functools import partial

import numpy as np
from scipy import stats
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import pairwise_distances_argmin
from stopwatch import best_seconds, invented_classes

from classlens.algorithms.density.subjects import chance_widths
from classlens.algorithms.verdict.headline import RESAMPLES, SCATTERS, SHUFFLES, judge_classes

#: Shuffles of 15 classes that `chance_widths` makes.
CHANCE_ROUNDS = 2


def ours(marks, sizes, rng):
    return judge_classes(marks, sizes, rng), chance_widths(marks, sizes, rng)


def traits(classes):
    rows = []
    for marks in classes:
        scores = (marks - marks.mean(axis=0)) / marks.std(axis=0)
        shape = (scores**3).mean(axis=0), (scores**4).mean(axis=0)
        rows.append(np.concatenate([marks.mean(axis=0), np.log(marks.std(axis=0)), *shape]))
    return np.array(rows)


def plain_script(marks, sizes, rng):
    cuts = np.cumsum(sizes)[:-1]
    classes = np.split(marks, cuts)
    real = traits(classes)
    shuffled = [traits(np.split(rng.permutation(marks), cuts)).var(0) for _ in range(SHUFFLES)]
    p_differ = np.mean(np.array(shuffled) >= real.var(axis=0), axis=0)

    scattered = [linkage(rng.random((len(sizes), 1)), "ward")[:, 2] for _ in range(SCATTERS)]
    labels = AgglomerativeClustering(3).fit_predict(real)
    stays = []
    for _ in range(RESAMPLES):
        redrawn = traits([rng.choice(each, len(each)) for each in classes])
        centres = np.array([redrawn[labels == group].mean(axis=0) for group in range(3)])
        stays.append(pairwise_distances_argmin(redrawn, centres) == labels)

    grid, widths = np.linspace(marks.min() - 3, marks.max() + 3, 100), []
    for _ in range(CHANCE_ROUNDS):
        for column in rng.permutation(marks).T:
            curves = np.array([stats.gaussian_kde(each)(grid) for each in np.split(column, cuts)])
            widths.append(pdist(curves / curves.sum(axis=1, keepdims=True), "cityblock") / 2)
    return p_differ, scattered, np.mean(stays, axis=0), np.mean(widths, axis=0)


def main():
    rng = np.random.default_rng()
    print("| 15 classes | classlens, ms | Plain script, ms | Ratio |\n|---|--:|--:|--:|")
    for subjects in (3, 8):
        # Three levels, so that every stage has work to do.
        classes = [invented_classes(rng, 1, subjects)[0] for _ in range(15)]
        classes = [each - each.mean() + 1.2 * (at % 3) for at, each in enumerate(classes)]
        school = np.vstack(classes), np.array([len(each) for each in classes]), rng
        fast, slow = (best_seconds(partial(job, *school)) for job in (ours, plain_script))
        print(
            f"| {subjects} subjects | {1000 * fast:.0f} | {1000 * slow:.0f} | {slow / fast:.0f} |"
        )


if __name__ == "__main__":
    main()
