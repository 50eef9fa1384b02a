"""Which newest terms look incomplete."""

import numpy as np
import pandas as pd
import pytest
from kits import schools

from classlens.configs import load_config
from classlens.tasks.analysis.completeness import find_gaps
from classlens.tasks.analysis.lineage import trace_classes
from classlens.tasks.exports import read_exports

RNG = np.random.default_rng(0)


def year(number, first_id, **options):
    return schools.term(RNG, [0, 0, 0], sizes=20, year=number, first_id=first_id, **options)


@pytest.fixture
def gaps(tmp_path):
    def gaps(later, names=("Term 1", "Term 2"), earlier=None):
        earlier = pd.concat([year(10, 0), year(11, 100)]) if earlier is None else earlier
        config = schools.write_school(tmp_path, dict(zip(names, (earlier, later), strict=True)))
        reading = read_exports(load_config(config))
        return " ".join(map(str, find_gaps(reading, trace_classes(reading))))

    return gaps


def same_year():
    return pd.concat([year(10, 0), year(11, 100)], ignore_index=True)


def next_year():
    return pd.concat([year(10, 200), year(11, 0)], ignore_index=True)


def test_a_whole_term_is_complete(gaps):
    assert gaps(same_year()) == ""


def test_a_missing_year_group(gaps):
    assert "11A1, 11A2, 11A3" in gaps(year(10, 0))


def test_a_missing_subject(gaps):
    assert "marks in math are missing" in gaps(same_year().drop(columns="math"))


def test_a_subject_not_yet_entered_for_one_class(gaps):
    table = same_year()
    table.loc[2:19, "math"] = np.nan
    assert gaps(table).endswith("marks in math are missing for class 10A1.")


def test_a_reshuffle_explains_a_missing_class(gaps):
    table = same_year()
    table.loc[:59, "class"] = ["10B1", "10B2"] * 30
    assert gaps(table) == ""


@pytest.mark.parametrize("names", [("2025-2026 Term 2", "2026-2027 Term 1"), ("T2", "T3")])
def test_a_new_school_year_explains_the_leavers_and_other_subjects(gaps, names):
    assert gaps(next_year().rename(columns={"math": "algebra"}), names) == ""


def test_a_new_school_year_does_not_explain_a_class_that_should_have_moved_up(gaps):
    later = next_year().query("`class` != '11A2'")
    assert gaps(later, ("2025-2026 Term 2", "2026-2027 Term 1")).endswith("missing: 10A2.")


def test_a_school_that_has_not_handed_in_its_term(gaps):
    both = pd.concat([year(10, 0, school="North"), year(10, 0, school="South")])
    assert "this school has no marks" in gaps(year(10, 0, school="North"), earlier=both)
