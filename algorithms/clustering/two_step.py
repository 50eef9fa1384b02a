"""TwoStep clustering (Chiu and others, 2001) of continuous and nominal variables together."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classlens.algorithms.arrays import TIE, Floats, Ints, as_points, first_least, one_hot, renumber
from classlens.algorithms.clustering.feature_tree import pre_cluster
from classlens.algorithms.clustering.trees import Tree, agglomerate
from classlens.algorithms.compiling import compiled
from classlens.algorithms.options import known_word

_MOST_GROUPS = 15
#: SPSS's constants: a fall in the criterion that is too small, and a ratio that clearly leads.
_SMALL_DROP, _CLEAR_LEAD = 0.04, 1.15


@dataclass(frozen=True, eq=False)
class TwoStep:
    labels: Ints
    #: The merges of the sub-clusters, which up to 512 rows are the rows themselves.
    tree: Tree
    #: BIC or AIC for 1, 2, 3... groups, as far as the rule may choose.
    criterion: Floats
    #: The first estimate of the number of groups, from the criterion alone.
    coarse_k: int
    #: For 2..coarse_k groups, how much higher the merge that ends them is than the one before.
    ratios: Floats


@dataclass(frozen=True)
class _Model:
    """A cluster's summary is its size, then its sums, sums of squares and category counts."""

    continuous: int
    euclidean: bool

    def means(self, summaries: Floats) -> Floats:
        return summaries[..., 1 : 1 + self.continuous] / summaries[..., :1]

    def cost(self, summaries: Floats) -> Floats:
        """Minus the log-likelihood. Each variable's overall variance, 1, keeps it finite."""
        costs = np.empty(summaries.shape[:-1])
        rows = np.ascontiguousarray(summaries).reshape(costs.size, summaries.shape[-1])
        _fill_costs(rows, self.continuous, costs.ravel())
        return costs

    def distance(self, some: Floats, others: Floats) -> Floats:
        if self.euclidean:
            gaps: Floats = np.linalg.norm(self.means(some) - self.means(others), axis=-1)
        else:
            gaps = self.cost(some + others) - self.cost(some) - self.cost(others)
        return np.where(gaps > TIE, gaps, 0)

    def table(self, some: Floats, others: Floats) -> Floats:
        """Every distance from some summaries to others, a few rows at a time to save memory."""
        parts = np.array_split(some, 1 + len(some) * others.size // (1 << 16))
        return np.concatenate([self.distance(part[:, None], others) for part in parts])


@compiled
def _fill_costs(summaries: Floats, continuous: int, costs: Floats) -> None:
    for at, summary in enumerate(summaries):
        size, spread = summary[0], 0.0
        for variable in range(1, 1 + continuous):
            variance = summary[continuous + variable] / size - (summary[variable] / size) ** 2
            spread += math.log(1 + variance) / 2
        for count in summary[1 + 2 * continuous :]:
            if count > 0:
                spread -= count / size * math.log(count / size)
        costs[at] = size * spread


def two_step(
    continuous: ArrayLike | None,
    nominal: ArrayLike | None = None,
    k: int | None = None,
    *,
    rule: str = "bic",
    metric: str = "likelihood",
) -> TwoStep:
    """Cluster complete rows, given as items x variables of each kind.

    Without `k`, the `bic` or `aic` rule chooses up to 15 groups, and may choose one. There are
    fewer than `k` if the sub-clusters do not tell that many apart. `metric` is `likelihood` or,
    with no nominal variables, `euclidean`.
    """
    euclidean = known_word(metric, ("likelihood", "euclidean"), "a TwoStep metric") == "euclidean"
    if euclidean and nominal is not None:
        raise ValueError("Euclidean distance cannot take nominal variables. Use likelihood.")
    numbers, categories = _variables(continuous, nominal)
    model = _Model(numbers.shape[1], euclidean)
    rows = np.column_stack([np.ones(len(numbers)), numbers, numbers**2, *categories])
    entries = pre_cluster(rows, model.distance)
    tree, costs = _merge(entries, model)

    by_bic = known_word(rule, ("bic", "aic"), "a TwoStep rule") == "bic"
    parameters = 2 * model.continuous + sum(table.shape[1] - 1 for table in categories)
    penalty = parameters * (math.log(len(rows)) if by_bic else 2)
    criterion = (2 * costs + penalty * np.arange(1, len(costs) + 1))[: _MOST_GROUPS + 1]
    chosen, coarse_k, ratios = _choose(criterion, tree.heights[::-1])
    clusters = one_hot(tree.cut(chosen if k is None else min(k, tree.groups_at(0)))).T @ entries
    labels = renumber([first_least(gaps) for gaps in model.table(rows, clusters)])
    return TwoStep(labels, tree, criterion[: max(len(criterion) - 1, 1)], coarse_k, ratios)


def _variables(
    continuous: ArrayLike | None, nominal: ArrayLike | None
) -> tuple[Floats, list[Floats]]:
    """The continuous variables that vary, standardised, and each nominal one as 0/1 columns."""
    categories = []
    if nominal is not None:
        columns = np.atleast_2d(np.asarray(nominal, dtype=object).T)
        categories = [one_hot(renumber(column)) for column in columns]
    if continuous is None and not categories:
        raise ValueError("There are no variables. Give continuous ones, nominal ones or both.")
    numbers = np.zeros((len(categories[0]), 1)) if continuous is None else as_points(continuous)
    if categories and len(categories[0]) != len(numbers):
        raise ValueError(
            f"There are {len(numbers)} continuous rows but {len(categories[0])} nominal."
        )
    numbers = numbers[:, np.ptp(numbers, axis=0) > TIE * np.abs(numbers).max(axis=0)]
    return (numbers - numbers.mean(axis=0)) / numbers.std(axis=0), categories


def _merge(entries: Floats, model: _Model) -> tuple[Tree, Floats]:
    """The tree of the sub-clusters, and the total cost of its 1, 2, 3... groups."""
    clusters, parts = entries.copy(), []

    def join(kept: int, gone: int, others: Ints) -> Floats:
        parts.append(clusters[[kept, gone]])
        clusters[kept] += clusters[gone]
        return model.distance(clusters[others], clusters[kept])

    tree = agglomerate(model.table(entries, entries), join)
    pairs = np.reshape(parts, (-1, 2, entries.shape[1]))
    rises = model.cost(pairs.sum(axis=1)) - model.cost(pairs).sum(axis=1)
    return tree, np.append(model.cost(entries).sum(), rises).cumsum()[::-1]


def _choose(criterion: Floats, heights: Floats) -> tuple[int, int, Floats]:
    """k, the coarse k and the ratios. `heights[0]` is the last merge's."""
    drops = -np.diff(criterion)
    if len(drops) < 2 or drops[0] <= TIE:
        return 1, 1, np.empty(0)
    small = np.flatnonzero(drops / drops[0] < _SMALL_DROP)
    coarse_k = int(small[0]) + 1 if len(small) else len(drops)
    above, below = heights[: coarse_k - 1], heights[1:coarse_k]
    ratios = np.divide(above, below, out=np.where(above > 0, np.inf, 0), where=below > 0)
    # Rounded, so that equal ratios are a tie whatever the units of the variables.
    leaders = np.argsort(-ratios.round(9), kind="stable")[:2]
    clear = ratios[leaders[0]] > _CLEAR_LEAD * ratios[leaders[-1]]
    return int(leaders[0] if clear else leaders.max()) + 2, coarse_k, ratios
