"""Which newest terms look unfinished or wrong, and which are ordinary."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from kits import schools
from kits.ordinary_terms import ordinary_school
from kits.places import PUBLIC_DATA
from kits.whole_schools import SECONDARY, SMALL, invent

from classlens.configs import load_config
from classlens.tasks.exports import read_exports
from classlens.tasks.mail.completeness import find_gaps

SUBJECTS = ["math", "physics", "english"]
FIRST_TERM, SAME_YEAR = ("Term 1",), ("Term 1", "Term 2")
NEW_YEAR, UNDATED_NEW_YEAR = ("2025-2026 Term 2", "2026-2027 Term 1"), ("T2", "T3")


def school(seed, first_ids=(0, 100)):
    """Years 10 and 11, in three classes of 20 each."""
    rng = np.random.default_rng(seed)
    years = zip((10, 11), first_ids, strict=True)
    tables = [schools.term(rng, [0] * 3, sizes=20, year=y, first_id=first) for y, first in years]
    return pd.concat(tables, ignore_index=True)


def gaps_of(folder, tables, settings=""):
    reading = read_exports(load_config(schools.write_school(folder, tables, settings)))
    return find_gaps(reading)


@pytest.fixture
def gaps(tmp_path):
    def gaps(names, change, *, ids=True, settings=""):
        is_new_year = names in (NEW_YEAR, UNDATED_NEW_YEAR)
        tables = [school(0), change(school(1, (200, 0)) if is_new_year else school(1))]
        tables = [table if ids else table.drop(columns="student_id") for table in tables]
        named = dict(zip(names, tables[-len(names) :], strict=True))
        return " ".join(map(str, gaps_of(tmp_path, named, settings)))

    return gaps


def setting(rows, columns, value):
    def change(table):
        table.loc[rows, columns] = value(table.loc[rows, columns]) if callable(value) else value
        return table

    return change


def without(*classes):
    return lambda table: table[~table["class"].isin(classes)]


ANY_TERM = [
    (lambda table: table, ""),
    (setting(slice(20, 39), SUBJECTS, np.nan), "listed with no marks in class 10A2."),
    (setting(slice(0, None, 2), SUBJECTS, np.nan), "no marks in class 10A1, 10A2, 10A3, 11A1"),
    (setting(slice(2, 19), "math", np.nan), "marks in math are missing for class 10A1."),
    (setting(slice(0, 19), "math", np.nan), "marks in math are missing for class 10A1."),
    (setting(slice(0, None, 2), "math", np.nan), "math are missing for class 10A1, 10A2, 10A3, 11"),
    (lambda table: table.assign(math=np.nan), "math"),
    (lambda table: table.assign(physics=np.nan), ""),
    (setting(slice(0, None, 3), "math", 0), "stand for math marks in class 10A1, 10A2, 10A3, 11A1"),
    (setting(slice(0, 59), "math", lambda marks: marks / 10), "10A1, 10A2, 10A3 has math marks on"),
    (setting(slice(0, 19), "math", 0), "zeros seem to stand for math marks in class 10A1."),
    (setting(slice(5, 19), "math", 0), "zeros seem to stand for math marks in class 10A1."),
    (setting(slice(0, 19), "math", lambda marks: marks / 5), "10A1 has math marks on another"),
    (setting(slice(0, 19), SUBJECTS, lambda marks: marks / 5), "10A1 has english, math, physics"),
    (setting(slice(0, 19), "math", lambda marks: marks / 2), "10A1 has math marks on another"),
    (setting(slice(0, 19), "math", [3.5, 3.75] * 10), ""),
    (setting(slice(20, 39), SUBJECTS, lambda marks: (marks - 3).clip(0)), ""),
    (setting(slice(0, 19), SUBJECTS, lambda marks: (marks - 5).clip(0)), ""),
    (setting(slice(None), "math", lambda marks: (marks - 3).clip(0)), ""),
    (setting(slice(None), "math", lambda marks: marks / 10), "marks in math are on another scale"),
    (lambda table: table.drop(columns="math"), ""),
    (lambda table: table.assign(math=np.nan, physics=np.nan), "math, physics"),
    (lambda table: table.rename(columns={"math": "biology"}), ""),
    (lambda table: table.drop(index=range(0, 120, 7)), ""),
]


@pytest.mark.parametrize("names", [FIRST_TERM, SAME_YEAR, NEW_YEAR], ids=["first", "next", "year"])
@pytest.mark.parametrize(("change", "expected"), ANY_TERM)
def test_in_any_term(gaps, names, change, expected):
    found = gaps(names, change)
    assert expected in found and bool(found) == bool(expected)


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (without("11A1", "11A2", "11A3"), "of Term 1 are missing: 11A1, 11A2, 11A3."),
        (lambda table: table.iloc[:-9], "many students of class 11A3 are gone"),
        (lambda table: table[table.index % 3 > 0], "year group 10, 11 has far fewer students"),
        (setting(slice(0, 19), "math", np.nan), "marks in math are missing for class 10A1."),
        (setting(slice(0, 59), "math", np.nan), "math are missing for class 10A1, 10A2, 10A3."),
        (setting(slice(0, 59), "physics", np.nan), ""),
        (setting(slice(0, 19), SUBJECTS, lambda marks: marks / 2), "10A1 has english, math, phys"),
        (lambda table: table.assign(biology=table["math"], math=np.nan), ""),
        (setting(slice(0, 59), "math", lambda marks: marks / 2.5), "10A2, 10A3 has math marks on"),
        (setting(slice(0, 59), "class", ["10B1", "10B2"] * 30), ""),
    ],
)
def test_within_a_school_year(gaps, change, expected, ids):
    found = gaps(SAME_YEAR, change, ids=ids)
    assert expected in found and bool(found) == bool(expected)


@pytest.mark.parametrize("names", [NEW_YEAR, UNDATED_NEW_YEAR])
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (without("10A3"), ""),
        (setting(slice(60, None), "math", np.nan), ""),
        (without("11A2"), "missing: 10A2."),
        (without("10A1", "10A2", "10A3"), "year group 10 has far fewer students"),
    ],
)
def test_in_a_new_school_year(gaps, names, change, expected):
    found = gaps(names, change)
    assert expected in found and bool(found) == bool(expected)


@pytest.mark.parametrize("ids", [True, False])
def test_a_new_school_year_with_three_fifths_of_its_students(gaps, ids):
    assert "far fewer students" in gaps(NEW_YEAR, lambda table: table[table.index % 5 < 3], ids=ids)


def long(table):
    return table.melt(["student_id", "class"], var_name="subject", value_name="score")


def test_mathematics_may_end_for_one_year_group(tmp_path):
    ended = long(school(1)).query("subject != 'math' or `class` < '11'")
    assert not gaps_of(tmp_path, {"Term 1": long(school(0)), "Term 2": ended})


@pytest.mark.parametrize("names", [SAME_YEAR, NEW_YEAR], ids=["next", "year"])
@pytest.mark.parametrize(
    ("subjects", "missing"),
    [
        (["Toán", "Ngữ văn", "Vật lí", "Hóa học"], None),
        (["Ngữ văn", "Vật lí", "Hóa học"], "Toán"),
        (["Toán", "Ngữ văn", "Vật lí"], None),
        (["Toán", "Ngữ văn", "Sinh học", "Hóa học"], None),
    ],
    ids=["all", "a main subject", "an elective ends", "one replaced"],
)
def test_a_school_that_exports_a_file_for_each_subject(tmp_path, names, subjects, missing):
    def files(term, subjects, first_ids):
        for subject in subjects:
            table = school(len(tables), first_ids)[["student_id", "class", "math"]]
            takers = table[table["class"].str.endswith("A1")] if subject == "Hóa học" else table
            tables[f"{term}/{subject}"] = takers.rename(columns={"math": subject})

    tables = {}
    files(names[0], ["Toán", "Ngữ văn", "Vật lí", "Hóa học"], (0, 100))
    files(names[1], subjects, (200, 0) if names == NEW_YEAR else (0, 100))
    found = [gap.values["subjects"] for gap in gaps_of(tmp_path, tables)]
    assert found == ([missing] if missing else [])


def test_a_first_term_that_lacks_one_classs_file_of_a_main_subject(tmp_path):
    marks = long(school(0)).query("subject != 'math' or `class` != '10A2'")
    (gap,) = gaps_of(tmp_path, {"Term 1": marks})
    assert "marks in math are missing for class 10A2." in str(gap)


def test_students_who_move_to_a_class_without_their_elective(tmp_path):
    first, second = school(0), school(1)
    second["class"] = np.roll(second["class"][:60], 10).tolist() + second["class"][60:].tolist()
    for table in (first, second):
        table["biology"] = table["math"].where(table["class"] == "10A2")
    assert not gaps_of(tmp_path, {"Term 1": first, "Term 2": second})


@pytest.mark.parametrize("by_year", [False, True], ids=["ended", "its file is absent"])
def test_a_main_subject_with_files_of_its_own_is_gone_from_one_year_group(tmp_path, by_year):
    tables = {}
    for seed, term in enumerate(SAME_YEAR):
        marks = long(school(seed)).query("@seed == 0 or subject != 'math' or `class` < '11'")
        names = marks["subject"] + (" " + marks["class"].str[:2] if by_year else "")
        tables |= {f"{term}/{name}": table for name, table in marks.groupby(names)}
    assert bool(gaps_of(tmp_path, tables)) == by_year


def test_another_scale_beside_a_paper_on_which_nobody_reached_half(gaps):
    def change(table):
        table.loc[:59, "math"] = (table["math"] / 2).clip(upper=5)
        return setting(slice(0, 19), "math", lambda marks: marks / 10)(table)

    assert "class 10A1 has math marks on another scale" in gaps(FIRST_TERM, change)


def test_mathematics_may_be_an_elective(gaps):
    def choose(table):
        has_math = table.index % 2 == 0
        return table.assign(math=table["math"][has_math], biology=table["math"][~has_math])

    assert not gaps(FIRST_TERM, choose)


STREAMS = {"levels": [1.8, 0.3, 0, -2.4], "spreads": [0.8, 1, 1, 0.5], "sizes": 25}


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("terms", [1, 2])
def test_a_weak_class_with_a_narrow_spread_is_not_held(tmp_path, terms, ids):
    rng = np.random.default_rng(0)
    tables = {f"Term {number + 1}": schools.term(rng, **STREAMS) for number in range(terms)}
    tables = {name: table.iloc[:, 0 if ids else 1 :] for name, table in tables.items()}
    assert not gaps_of(tmp_path, tables)


@pytest.mark.parametrize("terms", [1, 2])
@pytest.mark.parametrize(
    ("plan", "top"),
    [(SECONDARY, "10 Maths 1"), (replace(SMALL, dealing=("test",)), "10A1")],
    ids=["set", "stream"],
)
def test_the_top_class_marked_out_of_50_among_classes_out_of_100(tmp_path, plan, top, terms):
    tables = invent(np.random.default_rng(0), replace(plan, terms=terms))
    for table in tables.values():
        marks = [name for name in ("score", *plan.subjects) if name in table]
        table[marks] *= 10
    assert not gaps_of(tmp_path, tables, "scale: {worst: 0, best: 100}")
    table.loc[table["class"] == top, marks] /= 2
    (gap,) = gaps_of(tmp_path, tables, "scale: {worst: 0, best: 100}")
    assert gap.values["classes"] == top and "another scale" in str(gap)


def test_a_first_term_of_one_class(gaps):
    assert "only one class" in gaps(FIRST_TERM, lambda table: table[:20])


def test_a_term_on_another_observed_scale(gaps):
    change = setting(slice(None), SUBJECTS, lambda marks: marks * 10)
    assert "another scale" in gaps(SAME_YEAR, change, settings="scale: observed")


def test_a_corrected_copy_left_beside_its_original(gaps):
    assert "are those of Term 1" in gaps(SAME_YEAR, lambda _: setting(0, "math", 1)(school(0)))


def test_ids_that_now_go_with_other_names(tmp_path):
    names = np.array([f"{a}n {b}o" for a in "ABCDEFGHIJKL" for b in "MNPQRSTUVW"])
    shifted = np.concatenate([np.roll(names[:20], 1), names[20:]])
    tables = {"Term 1": school(0).assign(name=names), "Term 2": school(1).assign(name=shifted)}
    (gap,) = gaps_of(tmp_path, tables)
    assert "the ids in class 10A1 had other names" in str(gap)


@pytest.mark.parametrize("group", ["10 English 3", "11 Maths 1"])
def test_a_teaching_group_that_is_not_in(tmp_path, group):
    tables = invent(np.random.default_rng(0), replace(SECONDARY, terms=2))
    tables["Term 2"] = tables["Term 2"].query("`class` != @group")
    assert group in " ".join(map(str, gaps_of(tmp_path, tables)))


def test_a_school_that_has_not_handed_in_its_term(tmp_path):
    both = pd.concat([school(0).assign(school="North"), school(1).assign(school="South")])
    (gap,) = gaps_of(tmp_path, {"Term 1": both, "Term 2": school(2).assign(school="North")})
    assert gap.school == "South" and "this school has no marks" in str(gap)


@pytest.mark.slow
def test_at_most_2_of_200_ordinary_terms_are_held(tmp_path):
    """They are read together as one district, which is quicker. Each is judged on its own."""
    by_term = {}
    for seed in range(200):
        for term, table in ordinary_school(np.random.default_rng(seed)).items():
            by_term.setdefault(term, []).append(table.assign(school=f"School {seed}"))
    tables = {term: pd.concat(parts) for term, parts in by_term.items()}
    held = {gap.school: str(gap) for gap in gaps_of(tmp_path, tables)}
    assert len(held) <= 2, held


@pytest.mark.slow
@pytest.mark.skipif(not PUBLIC_DATA.exists(), reason="the data is not beside the checkout")
def test_real_zeros_on_papers_that_many_cannot_start_are_not_held(tmp_path):
    (tmp_path / "config.yaml").write_text(f"exports: {PUBLIC_DATA / 'kenya'}\nscale: observed")
    gaps = find_gaps(read_exports(load_config(tmp_path / "config.yaml")))
    assert not [str(gap) for gap in gaps if "zeros" in str(gap) or "scale" in str(gap)]


@pytest.mark.parametrize("terms", [1, 2])
@pytest.mark.parametrize("yearly", [False, True])
def test_a_half_entered_subject_in_a_school_with_electives(tmp_path, terms, yearly):
    tables = invent(np.random.default_rng(0), replace(SMALL, terms=terms, yearly=yearly))
    *_, newest = tables.values()
    newest.loc[newest.index[newest["class"].str.endswith("A2")][3:28], "Maths"] = np.nan
    (gap,) = gaps_of(tmp_path, tables)
    assert "marks in Maths are missing" in str(gap)


def test_a_blank_class_is_ordinary_only_if_it_never_has_marks(tmp_path):
    def twice(change):
        return gaps_of(tmp_path, {f"Term {seed + 1}": change(school(seed)) for seed in (0, 1)})

    assert not twice(setting(slice(0, 19), SUBJECTS, np.nan))
    assert twice(setting(slice(0, None, 2), SUBJECTS, np.nan))
