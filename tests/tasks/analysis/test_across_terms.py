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


def test_a_harder_paper_is_the_cohorts_shift_and_nobodys_move(rng, first):
    before, after = analyse({"T1": first, "T2": again(first, rng, [-0.6, 0, 0])})
    assert [entry.moved for entry in before.classes] == [None] * 15
    assert [entry.moved for entry in after.classes] == [False] * 15
    assert [c.group for c in after.classes] == [c.group for c in before.classes]
    shift = after.since.shifts["math"]
    assert shift.real and shift.same_students and shift.interval[0] < -0.6 < shift.interval[1]
    assert not after.since.shifts["english"].real
    assert after.since.agreement == 1


def test_the_same_students_improving_is_told_from_new_students(rng, first):
    second = again(first, rng, 1.3 * (first["class"] == "10A1").to_numpy()[:, None])
    level = first[SUBJECTS].mean(axis=1)
    weakest = level[first["class"] == "10A4"].nsmallest(11).index
    strongest = level[first["class"] == "10A3"].nlargest(11).index
    second.loc[weakest, "class"], second.loc[strongest, "class"] = "10A3", "10A4"
    classes = by_name(analyse({"T1": first, "T2": second})[1])
    for name, cause in (("10A1", "same_students"), ("10A4", "membership")):
        change = classes[name].history.change
        assert (classes[name].moved, change.upward, change.cause) == (True, True, cause)
    assert classes["10A1"].history.change.gains["math"] == pytest.approx(1.3, abs=0.3)
    assert (classes["10A4"].history.joined, classes["10A4"].history.left) == (11, 11)


def test_classes_picked_by_their_marks_do_not_move_by_drifting_back(rng):
    first = schools.term(rng, np.zeros(12), sizes=36)
    places = first[SUBJECTS].mean(axis=1).rank(method="first").astype(int) - 1
    first["class"] = [f"10A{place // 36 + 1}" for place in places]
    second = first.copy()
    second[SUBJECTS] = schools.quarter_marks(
        0.6 * (first[SUBJECTS] - schools.MIDDLE) / schools.STUDENT_SD
        + 0.8 * schools.draw_scores(rng, len(first), 3)
    )
    after = analyse({"T1": first, "T2": second})[1]
    changes = [entry.history.change for entry in after.classes]
    assert not [change for change in changes if change.real and change.aspect == "level"]


def test_a_group_keeps_its_letter_when_it_overtakes_another(rng):
    first = schools.term(rng, [0.6] * 4 + [-0.6] * 4, sizes=36)
    lower = first["class"].isin(["10A5", "10A6", "10A7", "10A8"]).to_numpy()[:, None]
    after = analyse({"T1": first, "T2": again(first, rng, np.where(lower, 1.5, -1.5))})[1]
    assert "".join(entry.group for entry in after.classes) == "AAAABBBB"
    assert [(g.letter, g.descent) for g in after.groups] == [("B", "continued"), ("A", "continued")]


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
    _, intake, older = analyse(terms)
    assert intake.since is None and {entry.moved for entry in intake.classes} == {None}
    assert by_name(older)["11A7"].history.predecessor == "10A7"
    assert older.since.linked_by == ("students" if with_ids else "names")


def test_a_later_term_leaves_earlier_ones_alone(rng, first):
    terms = {"T1": first, "T2": again(first, rng)}
    assert analyse(terms | {"T3": again(first, rng, 1)})[:2] == analyse(terms)
