from dataclasses import replace

import numpy as np
import pytest
from kits import schools
from kits.reports import analysed, awkward_school
from kits.whole_schools import LARGE, SECONDARY, Story, invent

from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.demo import write_demo


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return analyse_exports(load_config(write_demo(tmp_path_factory.mktemp("demo"))))


@pytest.fixture(scope="session")
def alike(tmp_path_factory):
    rng = np.random.default_rng(1)
    terms = {f"Term {n}": schools.term(rng, np.zeros(6), sizes=30) for n in (1, 2)}
    return analysed(tmp_path_factory.mktemp("alike"), terms)


@pytest.fixture(scope="session")
def district(tmp_path_factory):
    terms = schools.district(np.random.default_rng(2), 3, years=(10, 11), classes=6, subjects=2)
    return analysed(tmp_path_factory.mktemp("district"), terms, "methods: [ward]")


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    rng = np.random.default_rng(3)
    levels = rng.normal(0, 0.6, 120)
    terms = {f"Term {n}": schools.term(rng, levels, sizes=20, subjects=2) for n in (1, 2)}
    return analysed(tmp_path_factory.mktemp("large"), terms, "methods: [ward, fcm]")


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    return awkward_school(tmp_path_factory.mktemp("awkward"))


@pytest.fixture(scope="session")
def whole_school(tmp_path_factory):
    """36 classes, 12 subjects and 4 terms, with three planted stories."""
    stories = (
        Story(-1.5, "10A2", "Chemistry"),
        Story(1.0, "12A7"),
        Story(-0.45, "11A5", "Maths", every_term=True),
    )
    terms = invent(np.random.default_rng(1), replace(LARGE, stories=stories))
    return analysed(tmp_path_factory.mktemp("whole"), terms, "methods: [ward]")


@pytest.fixture(scope="session")
def sets_school(tmp_path_factory):
    """One year group with 20 courses, each with its own classes. Two are in ability sets."""
    options = tuple(f"Option {letter}" for letter in "ABCDEFGHIJKLMNOP")
    plan = replace(SECONDARY, classes=(6,), compulsory=SECONDARY.compulsory + options, terms=2)
    terms = invent(np.random.default_rng(2), plan)
    settings = "methods: [ward]\nsets: [Maths, Science]"
    return analysed(tmp_path_factory.mktemp("sets"), terms, settings)
