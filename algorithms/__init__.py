"""Clustering methods, densities and indices: arrays in, frozen results out.

Names are imported on first use, since the config reads `registry` and must not wait for NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .classes import Classes as Classes
    from .clustering.closure import max_min_closure as max_min_closure
    from .clustering.closure import max_product_closure as max_product_closure
    from .clustering.closure import minmax_closure as minmax_closure
    from .clustering.closure import relative_distances as relative_distances
    from .clustering.condorcet import condorcet as condorcet
    from .clustering.fuzzy import fuzzy_cmeans as fuzzy_cmeans
    from .clustering.fuzzy import fuzzy_tree as fuzzy_tree
    from .clustering.kmeans import kmeans as kmeans
    from .clustering.self_updating import self_updating as self_updating
    from .clustering.trees import Tree as Tree
    from .clustering.trees import linkage as linkage
    from .clustering.two_step import two_step as two_step
    from .densities import fit_densities as fit_densities
    from .density.kernels import Kernels as Kernels
    from .density.kernels import kde as kde
    from .density.measures import affinity as affinity
    from .density.measures import density_distances as density_distances
    from .density.width_clustering import width_partition as width_partition
    from .density.width_clustering import width_tree as width_tree
    from .density.widths import cluster_width as cluster_width
    from .density.widths import glick_separation as glick_separation
    from .density.widths import pairwise_widths as pairwise_widths
    from .density.widths import subject_widths as subject_widths
    from .distances import binary_distances as binary_distances
    from .distances import binary_similarities as binary_similarities
    from .distances import count_distances as count_distances
    from .distances import mixed_distances as mixed_distances
    from .distances import numeric_distances as numeric_distances
    from .grouping import Grouping as Grouping
    from .grouping import Skipped as Skipped
    from .indices import adjusted_rand as adjusted_rand
    from .indices import bell as bell
    from .indices import inertia as inertia
    from .indices import silhouette as silhouette
    from .indices import stirling as stirling
    from .run import run_method as run_method

_EXPORTS = {
    "classes": ["Classes"],
    "clustering.closure": [
        "max_min_closure",
        "max_product_closure",
        "minmax_closure",
        "relative_distances",
    ],
    "clustering.condorcet": ["condorcet"],
    "clustering.fuzzy": ["fuzzy_cmeans", "fuzzy_tree"],
    "clustering.kmeans": ["kmeans"],
    "clustering.self_updating": ["self_updating"],
    "clustering.trees": ["Tree", "linkage"],
    "clustering.two_step": ["two_step"],
    "densities": ["fit_densities"],
    "density.kernels": ["Kernels", "kde"],
    "density.measures": ["affinity", "density_distances"],
    "density.width_clustering": ["width_partition", "width_tree"],
    "density.widths": ["cluster_width", "glick_separation", "pairwise_widths", "subject_widths"],
    "distances": [
        "binary_distances",
        "binary_similarities",
        "count_distances",
        "mixed_distances",
        "numeric_distances",
    ],
    "grouping": ["Grouping", "Skipped"],
    "indices": ["adjusted_rand", "bell", "inertia", "silhouette", "stirling"],
    "run": ["run_method"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:  # a type checker would take these to mean that any name exists
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
