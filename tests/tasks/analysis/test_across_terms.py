"""Following classes and groups from term to term."""

import numpy as np
import pandas as pd
import pytest
from kits import schools
from kits.truths import THIRDS, analyse

SUBJECTS = list(schools.SUBJECTS[:3])


@pytest.fixture
def rng():
    return np.random.default_rng(2)


@pytest.fixture
def first(rng):
    return schools.term(rng, THIRDS - 1.0, sizes=36)


def again(table, rng, change=0.0):
    """The same students, sitting another paper."""
    marks = table[SUBJECTS] + change + 0.5 * rng.normal(size=(len(table), 3))
    return table.assign(**(marks * 4).round().clip(0, 40) / 4)


def by_name(analysis):
    return {entry.name: entry for entry in analysis.classes}


def test_a_group_keeps_its_key_but_not_its_letter_when_it_overtakes_another(rng):
    first = schools.term(rng, [0.6] * 4 + [-0.6] * 4, sizes=36)
    lower = first["class"].isin(["10A5", "10A6", "10A7", "10A8"]).to_numpy()[:, None]
    after = analyse({"T1": first, "T2": again(first, rng, np.where(lower, 1.5, -1.5))})[1]
    assert "".join(entry.group for entry in after.classes) == "BBBBAAAA"
    assert not any(entry.history.regrouped or entry.moved for entry in after.classes)
    assert [(g.letter, g.key) for g in after.groups] == [("A", 1), ("B", 0)]


def test_split_merged_new_and_ended_classes(rng, first):
    second = again(first, rng)
    second.loc[:17, "class"] = "10B1"
    second["class"] = second["class"].replace({"10A3": "10A2"})
    newcomers = schools.term(rng, [0], first_id=9000).assign(**{"class": "10C1"})
    second = pd.concat([second[second["class"] != "10A15"], newcomers])
    after = analyse({"T1": first, "T2": second})[1]
    found = {name: entry.history.descent for name, entry in by_name(after).items()}
    assert {name: way for name, way in found.items() if way != "continued"} == {
        "10A1": "split",
        "10B1": "split",
        "10A2": "merged",
        "10C1": "new",
    }
    assert by_name(after)["10A2"].moved is None
    assert after.since.ended_classes == (("", "10A15"),)


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_new_intake_does_not_inherit_the_old_name(rng, first, with_ids):
    promoted = again(first, rng).assign(**{"class": first["class"].str.replace("10A", "11A")})
    second = pd.concat([promoted, schools.term(rng, np.zeros(15), first_id=9000)])
    terms = {"2025-2026 Term 2": first, "2026-2027 Term 1": second}
    if not with_ids:
        terms = {name: table.drop(columns="student_id") for name, table in terms.items()}
    earlier, intake, older = analyse(terms)
    assert by_name(older)["11A7"].key == by_name(earlier)["10A7"].key != by_name(intake)["10A7"].key
    assert intake.since is None and {entry.moved for entry in intake.classes} == {None}
    assert by_name(older)["11A7"].history.predecessor == "10A7"
    assert older.since.linked_by == ("students" if with_ids else "names")


def test_a_later_term_leaves_earlier_ones_alone(rng, first):
    terms = {"T1": first, "T2": again(first, rng)}
    assert analyse(terms | {"T3": again(first, rng, 1)})[:2] == analyse(terms)


def test_a_name_in_the_class_column_is_never_a_source(rng, first):
    second = again(first, rng)
    first.loc[0, "class"] = "Ann Secret"
    analyses = analyse({"T1": first, "T2": second})
    sources = by_name(analyses[1])["10A1"].history.sources
    assert [(source.name, source.count) for source in sources] == [("10A1", 35)]
    assert "Secret" not in "".join(analysis.model_dump_json() for analysis in analyses)
