"""A method's options and indices in words. The config and results.json have their short names."""

from classlens.algorithms.registry import RULES
from classlens.reports.language import Words
from classlens.reports.saved.base import N_

_NAMES = {
    "groups": N_("number of groups"),
    "min_groups": N_("fewest groups"),
    "max_groups": N_("most groups"),
    "rule": N_("groups chosen by"),
    "distance": N_("distance"),
    "metric": N_("distance"),
    "norm": N_("distance"),
    "power": N_("power of the distance"),
    "weight": N_("weight of the first class"),
    "density": N_("curves fitted"),
    "bandwidth": N_("smoothing"),
    "algorithm": N_("classes are moved"),
    "start": N_("starts from"),
    "starts": N_("tries"),
    "running_means": N_("first pass with running averages"),
    "epsilon": N_("stops at a change of"),
    "fuzziness": N_("fuzziness"),
    "form": N_("form of the closure"),
    "level": N_("cut level"),
    "attributes": N_("uses class attributes"),
    "silhouette": N_("silhouette"),
    "inertia_within": N_("scatter within groups"),
    "inertia_between": N_("scatter between groups"),
    "f": N_("F statistic"),
    "votes": N_("votes for the grouping"),
    "objective": N_("weighted scatter"),
    "partition_coefficient": N_("partition coefficient"),
    "partition_entropy": N_("partition entropy"),
    "partition_index": N_("partition index"),
    "xie_beni": N_("Xie-Beni index"),
    "alpha": N_("similarity at the cut"),
    "least_similarity": N_("least similarity within a group"),
    "widest": N_("width of the widest group"),
}
#: The other choices are people's names, such as `russell_rao`.
_CHOICES = {
    "euclidean": N_("straight-line"),
    "squared_euclidean": N_("straight-line, squared"),
    "cityblock": N_("sum of the gaps"),
    "chebyshev": N_("largest gap"),
    "hamming": N_("mean gap"),
    "diagonal": N_("scaled by each subject’s spread"),
    "cosine": N_("cosine"),
    "chi_square": N_("chi-square"),
    "covariance": N_("covariance"),
    "mixed": N_("marks and attributes together"),
    "width": N_("width"),
    "divergence": N_("divergence"),
    "likelihood": N_("loss of likelihood"),
    "auto": N_("as the marks allow"),
    "joint": N_("to all subjects together"),
    "per_subject": N_("subject by subject"),
    "batch": N_("all at once"),
    "transfer": N_("one at a time"),
    "spread": N_("far-apart classes"),
    "plus_plus": N_("k-means++ draws"),
    "random": N_("random groups"),
    "su": N_("the self-updating groups"),
    "ward": N_("Ward’s groups"),
    "tree": N_("the width tree’s groups"),
    "min_max": N_("min-max, on distances"),
    "max_min": N_("max-min, on similarities"),
    "max_product": N_("max-product, on similarities"),
}


def word_setting(name: str, value: object, words: Words) -> str:
    """An option or an index. One that has no words above keeps its name."""
    match value:
        case bool():
            told = words.say("yes") if value else words.say("no")
        case int() | float():
            told = words.short_number(value)
        case str() if phrase := (RULES if name == "rule" else _CHOICES).get(value):
            told = words.phrase(phrase)
        case _:
            told = str(value).replace("_", "-").title()
    return f"{words.phrase(_NAMES.get(name, name))}: {told}"
