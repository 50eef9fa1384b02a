"""Marking, gaps and sets, from exports to findings, pages and sheets."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from kits.questions import SCHOOL, SETTINGS, analyse, school
from kits.reports import Page
from kits.whole_schools import SECONDARY
from openpyxl import load_workbook

from classlens.configs import InputError
from classlens.reports.render import render_workbook, standalone_page
from classlens.reports.scope import Part, for_part

ONE_YEAR = replace(
    SCHOOL,
    classes=(8,),
    compulsory=("Maths", "English", "History"),
    electives=(),
    terms=2,
    ceilings=0,
)
GROUPS = "columns: {score: Classwork}\nstudent_groups: [Free meals]"


def invented(plan=ONE_YEAR, **stories):
    return school(np.random.default_rng(0), plan, **stories)


def claims(results, kind):
    found = (one for one in results.findings if one.kind == kind)
    return [(one.class_name, one.subject, one.direction) for one in found]


def text_of(results, language="en"):
    return Page(standalone_page(results, language)).text


def gaps_of(analysis, subject="Maths"):
    return {(gap.column, gap.value): gap.estimate for gap in analysis.questions.gaps[subject]}


@pytest.fixture(scope="module")
def secondary(tmp_path_factory):
    """Teaching groups, with sets in maths, a lenient marker and a growing gap."""
    plan = replace(SECONDARY, classes=(6,), terms=2, ceilings=0, compulsory=ONE_YEAR.compulsory)
    tables = invented(plan, growth=0.5, lenient=("10 English 2", "English", 1.4))
    return analyse(tmp_path_factory.mktemp("secondary"), tables, f"{SETTINGS}\nsets: maths")


def test_the_stories_of_a_school_with_teaching_groups_are_found(secondary):
    assert claims(secondary, "marking") == [("10 English 2", "English", "up")]
    assert claims(secondary, "gap") == [(None, None, "up")]
    sets = {one.course: one.questions.sets for one in secondary.analyses[-3:]}
    assert [pair.upper for pair in sets["Maths"]["Maths"]] == [f"10 Maths {n}" for n in range(1, 6)]
    assert not sets["English"]


def test_they_are_worded_in_both_languages_and_have_a_sheet_each(secondary):
    text = text_of(secondary)
    assert "10 English 2’s marks in English look generous" in text and "case for moderation" in text
    assert "The gap for Free meals “Yes” grew" in text and "Are the sets still in order?" in text
    assert "rộng tay" in text_of(secondary, "vi")
    book = load_workbook(BytesIO(render_workbook(secondary, "en")))
    assert {"Marking", "Gaps", "Ability sets"} <= set(book.sheetnames)
    assert not any("10 Maths" in str(cell) for row in book["Gaps"].values for cell in row)


def test_with_no_key_nothing_is_read_or_said(tmp_path):
    results = analyse(tmp_path, invented(growth=1), "columns: {score: Classwork}")
    assert not any("questions" in analysis.model_dump() for analysis in results.analyses)
    assert '"Yes"' not in results.model_dump_json() and "Free meals" not in text_of(results)


def test_a_steady_gap_is_measured_in_marks_and_is_no_finding(tmp_path):
    tables = invented(gap=-1)
    results = analyse(tmp_path, tables)
    assert claims(results, "gap") == claims(results, "marking") == []
    means = tables["Term 2"].groupby(["subject", "Free meals"])["Classwork"].mean()["Maths"]
    expected = {("Free meals", "Yes"): pytest.approx(means["Yes"] - means["No"], abs=1e-4)}
    assert gaps_of(results.analyses[-1]) == expected


@pytest.mark.parametrize(
    ("growth", "direction", "word"), [(0.6, "up", "grew"), (-0.6, "down", "shrank")]
)
def test_a_gap_in_one_subject_on_a_scale_where_low_is_good(tmp_path, growth, direction, word):
    tables = invented(gap=-1, growth=growth, growth_in="English", lenient=("10A3", "Maths", -2))
    for table in tables.values():
        marks = table.columns.intersection(["Classwork", "Exam"])
        table[marks] = 10 - table[marks]
    results = analyse(tmp_path, tables, f"{SETTINGS}\nscale: {{worst: 10, best: 0}}")
    assert claims(results, "gap") == [(None, "English", direction)]
    assert claims(results, "marking") == [("10A3", "Maths", "down")]
    assert f"{word} in English" in text_of(results) and "marks behind" in text_of(results)


def test_a_column_in_the_newest_export_alone_serves_for_earlier_terms(tmp_path):
    tables = invented(growth=0.5)
    tables["Term 1"] = tables["Term 1"].drop(columns="Free meals")
    assert claims(analyse(tmp_path, tables, GROUPS), "gap") == [(None, None, "up")]


@pytest.mark.parametrize("class_column", ["", ", class: Free meals"])
def test_gaps_need_no_classes(tmp_path, class_column):
    tables = {term: table.drop(columns="class") for term, table in invented(growth=0.5).items()}
    results = analyse(tmp_path, tables, GROUPS.replace("Classwork", f"Classwork{class_column}"))
    assert claims(results, "gap") == [(None, None, "up")]
    assert "The gap for Free meals “Yes” grew" in text_of(results)


def test_small_groups_are_neither_shown_nor_left_to_subtraction(tmp_path):
    table = invented()["Term 2"]
    on_meals = table["Free meals"] == "Yes"
    few = table["student_id"].isin(table["student_id"][~on_meals].unique()[:3])
    table["Premium"] = np.where(on_meals | few, "Y", "")
    table.loc[few, "Free meals"] = "Withheld"
    results = analyse(tmp_path, {"Term 1": table}, GROUPS.replace("meals]", "meals, Premium]"))
    assert list(gaps_of(results.analyses[0])) == [("Free meals", "Yes")]
    assert "Withheld" not in results.model_dump_json()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("student_groups: Tutor", "too many to be groups"),
        ("student_groups: class", "reads anyway"),
        ("sets: Latin", "no subject `Latin`"),
    ],
)
def test_what_cannot_be_answered_is_refused_without_a_value(tmp_path, settings, message):
    table = invented()["Term 1"]
    table["Tutor"] = "Secret " + table["student_id"]
    with pytest.raises(InputError, match=message) as raised:
        analyse(tmp_path, {"Term 1": table}, f"columns: {{score: Classwork}}\n{settings}")
    assert "Secret" not in str(raised.value) + repr([fault.found for fault in raised.value.faults])


def sets_of(folder, levels):
    rng = np.random.default_rng(0)
    names = np.repeat(list(levels), 25)
    marks = (np.repeat(list(levels.values()), 25) + 0.5 * rng.normal(size=len(names))).round(1)
    table = pd.DataFrame(
        {"student_id": range(1000, 1000 + len(names)), "class": names, "Maths": marks}
    )
    results = analyse(folder, {"Term 1": table.assign(year=10)}, "sets: Maths")
    return results, [
        (one.upper, one.lower, one.order) for one in results.analyses[0].questions.sets["Maths"]
    ]


def test_sets_out_of_order_are_told_and_their_differing_is_not(tmp_path):
    results, pairs = sets_of(tmp_path, {"Ma1": 8, "Ma2": 5, "Ma3": 6, "Ma4": 2})
    assert [order for *_, order in pairs] == ["in_order", "reversed", "in_order"]
    assert "out of order: in Ma2 / Ma3" in text_of(results)
    assert claims(results, "apart") == [] and "distinct groups" not in text_of(results)


@pytest.mark.parametrize(
    ("levels", "neighbours"),
    [
        ({"x1": 8, "x2": 4, "y1": 7, "y2": 3}, [("x1", "x2"), ("y1", "y2")]),
        ({"Ash": 5, "Elm": 8, "Oak": 2}, [("Elm", "Ash"), ("Ash", "Oak")]),
    ],
)
def test_neighbours_go_by_the_sets_numbers_or_else_their_marks(tmp_path, levels, neighbours):
    assert [pair[:2] for pair in sets_of(tmp_path, levels)[1]] == neighbours


def test_only_the_year_whose_forms_are_sorted_is_in_sets(tmp_path):
    plan = replace(ONE_YEAR, classes=(4, 4), terms=1)
    results = analyse(tmp_path, invented(plan), "columns: {score: Classwork}\nsets: Maths")
    assert [bool(analysis.questions.sets) for analysis in results.analyses] == [False, True]


def test_sets_in_one_subject_hide_no_need_of_support_in_another(tmp_path):
    rng, levels = np.random.default_rng(0), np.repeat([8, 7, 6, 3.5], 25)
    marks = {name: (levels + 0.6 * rng.normal(size=100)).round(1) for name in ("Maths", "English")}
    classes = np.repeat(["7A", "7B", "7C", "7D"], 25)
    table = pd.DataFrame({"student_id": range(1000, 1100), "class": classes, **marks})
    for listed, other in [("Maths", "English"), ("English", "Maths")]:
        results = analyse(tmp_path, {"Term 1": table}, f"sets: {listed}")
        assert claims(results, "support") == [("7D", other, None)]


def test_a_later_term_does_not_change_which_of_two_groups_was_shown(tmp_path):
    first, second = invented(share=0.4).values()
    second["Free meals"] = np.where(second["Free meals"] == "No", "YES", "-")
    before = analyse(tmp_path, {"Term 1": first}, GROUPS).analyses
    after = analyse(tmp_path, {"Term 1": first, "Term 2": second}, GROUPS).analyses
    assert after[0].questions == before[0].questions
    assert list(gaps_of(after[1])) == [("Free meals", "Yes")]


def test_a_head_of_subject_is_not_told_that_a_gap_grew_in_other_subjects(secondary):
    own = for_part(secondary, Part(subjects=("History",)))
    assert claims(own, "gap") == [(None, "History", "up")]
    assert "grew in History" in text_of(own) and "overall" not in text_of(own)


def test_the_operator_is_told_of_a_column_whose_groups_are_all_hidden(tmp_path):
    for share, codes in [(0.01, ["no_gap_shown"]), (0.3, [])]:
        results = analyse(tmp_path, invented(replace(ONE_YEAR, terms=1), share=share), GROUPS)
        assert [note.code for note in results.notes if note.warning] == codes
        assert "large enough to show" not in text_of(results)
