"""The methods that a config can name. It feeds the config, the flow, the docs and the tests.

The config imports this, so it imports nothing heavy: a method's code is named, not loaded.
To add a method, write a function like those in `methods/` and give it an entry in `METHODS`.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from classlens.algorithms.options import Option, Options, known_word, read_options
from classlens.algorithms.phrases import REMARKS, RULES, VIEWS

__all__ = ["METHODS", "REMARKS", "RULES", "VIEWS", "Method", "most_classes", "resolve", "view"]

#: The distances that go with each of `VIEWS`.
DISTANCES = {
    "means": (
        "euclidean",
        "squared_euclidean",
        "cityblock",
        "chebyshev",
        "minkowski",
        "mahalanobis",
        "pearson",
        "cosine",
    ),
    "bands": ("chi_square", "phi"),
    "flags": ("jaccard", "dice", "ochiai", "russell_rao", "rogers_tanimoto", "covariance"),
    "mixed": ("mixed",),
    "distributions": (
        "width",
        "glick",
        "matusita",
        "toussaint",
        "hellinger",
        "bhattacharyya",
        "chernoff",
        "divergence",
    ),
}
_VIEW_OF_DISTANCE = {name: seen for seen, names in DISTANCES.items() for name in names}
#: What any method takes that can be told how many groups to make: a number, or a range to weigh.
GROUP_OPTIONS = {
    "groups": Option(None, ("auto",), limits=(1, 1000), whole=True),
    "min_groups": Option(None, limits=(1, 100), whole=True, not_with=("groups",)),
    "max_groups": Option(None, limits=(2, 100), whole=True, not_with=("groups",)),
}


@dataclass(frozen=True)
class Method:
    title: str
    #: One plain sentence for a reader with no statistics.
    summary: str
    #: `module:function` within `classlens.algorithms.methods`.
    code: str
    #: One of `VIEWS`, under the default options.
    sees: str = "means"
    options: Mapping[str, Option] = field(default_factory=dict)
    #: The largest cohort that it finishes in good time.
    most_classes: int = 5000
    #: Whether it cannot be told how many groups to make.
    own_number: bool = False

    @property
    def all_options(self) -> Mapping[str, Option]:
        return self.options if self.own_number else {**GROUP_OPTIONS, **self.options}


#: The most classes whose densities any method compares.
MOST_DENSITIES = 2000
DENSITY_FORMS = ("auto", "joint", "per_subject")
_TREE_RULES = ("jump", "silhouette")
_BY_JUMP = Option("jump", _TREE_RULES)
_BY_SILHOUETTE = Option("silhouette", _TREE_RULES)
_EPSILON_LIMITS = (1e-9, 1)
_BANDWIDTH = Option(None, ("scott", "silverman"), limits=(0.2, 5))
_OF_DENSITIES = ("distance", DISTANCES["distributions"])
_LINKAGE = {
    "distance": Option("euclidean", tuple(_VIEW_OF_DISTANCE)),
    "power": Option(3.0, limits=(1, 50), only_with=("distance", ("minkowski",))),
    "weight": Option(0.5, limits=(0.01, 0.99), only_with=("distance", ("chernoff", "toussaint"))),
    "density": Option("auto", DENSITY_FORMS, only_with=_OF_DENSITIES),
    "bandwidth": replace(_BANDWIDTH, only_with=_OF_DENSITIES),
    "rule": _BY_JUMP,
}

METHODS = {
    "single": Method(
        "Single linkage",
        "Joins groups through their two most alike classes, so it finds chains and lone classes.",
        "linkage:single",
        options=_LINKAGE,
    ),
    "complete": Method(
        "Complete linkage",
        "Joins groups only when even their two least alike classes are close.",
        "linkage:complete",
        options=_LINKAGE,
    ),
    "average": Method(
        "Average linkage",
        "Joins the groups whose classes are closest on average.",
        "linkage:average",
        options=_LINKAGE,
    ),
    "ward": Method(
        "Ward's method",
        "Joins the groups that keep class averages closest to their group's average.",
        "linkage:ward",
        options={
            "distance": Option(
                "euclidean", ("euclidean",), because=", since only linkages like average take any"
            ),
            "rule": _BY_JUMP,
        },
    ),
    "kmeans": Method(
        "k-means",
        "Puts each class with the group whose averages are nearest to its own.",
        "centres:k_means",
        options={
            "algorithm": Option("batch", ("batch", "transfer")),
            "start": Option("spread", ("spread", "plus_plus", "random", "su")),
            "starts": Option(
                10, limits=(1, 1000), whole=True, only_with=("start", ("plus_plus", "random"))
            ),
            "running_means": Option(False, only_with=("start", ("spread", "plus_plus"))),
        },
    ),
    "su": Method(
        "Self-updating process",
        "Lets class averages drift towards their neighbours and sees where they gather.",
        "centres:su",
        options={"epsilon": Option(0.01, limits=_EPSILON_LIMITS)},
        most_classes=2000,
        own_number=True,
    ),
    "fcm": Method(
        "Fuzzy c-means",
        "Gives each class a share in every group by its averages, which shows borderline classes.",
        "fuzzy:fcm",
        options={
            "norm": Option("euclidean", ("euclidean", "diagonal", "mahalanobis")),
            "fuzziness": Option(2.0, limits=(1.01, 10)),
            "epsilon": Option(0.01, limits=_EPSILON_LIMITS),
            "start": Option("ward", ("ward", "su")),
        },
    ),
    "fuzzy_tree": Method(
        "Fuzzy tree",
        "Joins the groups with the nearest averages and says how firm each join is.",
        "fuzzy:by_centroids",
        options={"rule": _BY_JUMP},
        most_classes=800,
    ),
    "minmax": Method(
        "Min-max closure",
        "Groups the classes that are linked by a chain of small steps in their averages.",
        "minmax:minmax",
        options={
            "metric": Option("hamming", ("hamming", "euclidean")),
            "form": Option("min_max", ("min_max", "max_min", "max_product")),
            "level": Option(None, limits=(0, 1), not_with=tuple(GROUP_OPTIONS)),
            "rule": _BY_JUMP,
        },
    ),
    "two_step": Method(
        "TwoStep",
        "Groups classes by their averages and any attributes, and may find just one group.",
        "two_step:by_likelihood",
        options={
            "rule": Option("bic", ("bic", "aic")),
            "metric": Option("likelihood", ("likelihood", "euclidean")),
            "attributes": Option(True, only_with=("metric", ("likelihood",))),
        },
    ),
    "condorcet": Method(
        "Condorcet voting",
        "Groups the classes that are on the same side of the cohort's average in most subjects.",
        "flags:by_votes",
        sees="flags",
        options={"attributes": Option(False)},
        own_number=True,
    ),
    "binary_ward": Method(
        "Ward's method on flags",
        "Joins the classes that are above the cohort's average in the same subjects.",
        "flags:binary_ward",
        sees="flags",
        options={"attributes": Option(False), "rule": _BY_JUMP},
    ),
    "width_tree": Method(
        "Cluster-width tree",
        "Joins the classes whose marks overlap most, so it sees spread and shape as well as level.",
        "widths:by_merging",
        sees="distributions",
        options={
            "density": Option("auto", DENSITY_FORMS),
            "bandwidth": _BANDWIDTH,
            "rule": _BY_SILHOUETTE,
        },
    ),
    "width_partition": Method(
        "Cluster-width partition",
        "Moves each class to the group whose marks overlap most with its own.",
        "widths:by_moving",
        sees="distributions",
        options={
            "density": Option("auto", DENSITY_FORMS),
            "bandwidth": _BANDWIDTH,
            "start": Option("tree", ("tree", "random")),
            "rule": _BY_SILHOUETTE,
        },
    ),
}


def resolve(name: object, options: Mapping[str, object]) -> tuple[str, dict[str, Any]]:
    """A method's id and its full options, or a ValueError that says what is wrong and the fix."""
    method = known_word(name, METHODS, "a method")
    if METHODS[method].own_number and (asked := [key for key in options if key in GROUP_OPTIONS]):
        raise ValueError(f"{method} finds its own number of groups. Remove {asked[0]}.")
    checked = read_options(method, METHODS[method].all_options, options)
    if checked.get("min_groups", 0) > checked.get("max_groups", math.inf):
        raise ValueError(f"{method}'s min_groups is above its max_groups. Swap them.")
    return method, checked


def most_classes(name: str, options: Options) -> int:
    """With more classes than this in a cohort, the method is skipped."""
    most = METHODS[name].most_classes
    return min(most, MOST_DENSITIES) if view(name, options) == "distributions" else most


def view(name: str, options: Options) -> str:
    """Which of `VIEWS` a method has of the classes' marks under these options."""
    return _VIEW_OF_DISTANCE.get(options.get("distance", ""), METHODS[name].sees)
