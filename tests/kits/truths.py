"""Invented schools of 15 classes with a planted truth, and what the pipeline makes of them."""

import tempfile
from dataclasses import dataclass

import numpy as np
from kits import schools

from classlens.algorithms import adjusted_rand
from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports

CLASSES = 15
THIRDS, HALVES = np.arange(CLASSES) % 3, np.arange(CLASSES) % 2
#: The lowest level's first class, which is the one that rises.
RISER = 0


def results_of(terms, settings=""):
    """Exports in, results out. The clustering methods, which no finding uses, are not run."""
    with tempfile.TemporaryDirectory() as folder:
        config = load_config(schools.write_school(folder, terms, settings))
        return analyse_exports(config.model_copy(update={"methods": ()}))


def analyse(terms, settings=""):
    return results_of(terms, settings).analyses


def one_term(truth, rng, subjects):
    """A term's table, and each class's true group (None on a continuum)."""
    levels, groups, options = np.zeros(CLASSES), np.zeros(CLASSES, int), {}
    match truth:
        case "uneven sizes":
            options["sizes"] = rng.integers(10, 61, CLASSES)
        case "continuum":
            levels, groups = rng.normal(0, 0.5, CLASSES), None
        case "even continuum":
            levels, groups = rng.uniform(-1, 1, CLASSES), None
        case "three levels":
            levels, groups = THIRDS - 1.0, THIRDS
        case "two spreads":
            options["spreads"], groups = np.where(HALVES, 1.5, 0.7), HALVES
        case "three profiles":
            levels, groups = 0.9 * (np.arange(subjects) % 3 == THIRDS[:, None]), THIRDS
        case _:
            assert truth == "no differences"
    return schools.term(rng, levels, subjects=subjects, **options), groups


def two_terms(rng, subjects, levels, change):
    """The second term's marks are drawn afresh, which is the noisiest that a school can be."""
    first = schools.term(rng, levels, subjects=subjects)
    second = schools.term(rng, levels + change, subjects=subjects, sizes=schools.sizes_of(first))
    return {"Term 1": first, "Term 2": second}


@dataclass(frozen=True)
class Finding:
    verdict: str
    rand: float
    #: Classes with a confidence of 0.9 or more, and how many of those are in the right group.
    sure: int
    sure_and_right: int


def judge(truth, subjects, seed):
    table, groups = one_term(truth, np.random.default_rng(seed), subjects)
    (analysis,) = analyse({"Term 1": table})
    if groups is None:
        return Finding(analysis.verdict, np.nan, 0, 0)
    letters = np.array([entry.group for entry in analysis.classes])
    sure = np.array([entry.confidence >= 0.9 for entry in analysis.classes])
    # A class is in the right group when its true group and its found one are each other's main.
    right = [
        2 * ((letters == letter) & (groups == group)).sum()
        > max((letters == letter).sum(), (groups == group).sum())
        for letter, group in zip(letters, groups, strict=True)
    ]
    rand = adjusted_rand(groups, letters)
    return Finding(analysis.verdict, rand, int(sure.sum()), int((sure & right).sum()))


def moves(start, change, subjects, seed):
    """Which classes count as moved, from `three levels` or a `continuum`."""
    rng = np.random.default_rng(seed)
    levels = THIRDS - 1.0 if start == "three levels" else rng.normal(0, 0.5, CLASSES)
    shift = {"harder paper": -0.4, "one class rises": np.arange(CLASSES) == RISER}[change]
    _, later = analyse(two_terms(rng, subjects, levels, shift))
    return np.array([entry.moved for entry in later.classes])
