import numpy as np
import pytest
from kits import schools
from kits.reports import analysed, awkward_school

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
