"""From exports and a config to the files in `rebalance/`."""

import stat

import numpy as np
import pandas as pd
import pytest
from kits.places import PUBLIC_DATA
from kits.schools import term, write_school
from openpyxl import load_workbook

from classlens.configs import InputError, load_config
from classlens.flows.rebalance import rebalance
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.exports import read_exports
from classlens.tasks.rebalance import place_students, summarise, write_proposal

KENYA = PUBLIC_DATA / "kenya/2006_endline.csv"


def year_group(levels=(-1, 0, 1), seed=0, **more):
    """Classes of 20: 10A1 has S000000 to S000019, and so on."""
    return term(np.random.default_rng(seed), levels, **{"sizes": 20} | more)


def read_placements(folder):
    path = folder / "out/rebalance/placements.csv"
    return pd.read_csv(path, dtype=str, keep_default_na=False).set_index("student_id")


def propose(folder, table, settings="", max_moves=None):
    config = load_config(write_school(folder, {"Term 1": table}, settings))
    reading = read_exports(config, config.output, config.rebalance.balance_on)
    placed = place_students(reading, config, max_moves)
    proposal = summarise(placed, reading, config, max_moves)
    write_proposal(placed, proposal, config.output, config.language)
    return read_placements(folder), proposal


def moved(placements):
    return placements[placements["from_class"] != placements["to_class"]]


def verdicts_fed_back(folder, table, settings=""):
    placements, _ = propose(folder / "before", table, settings)
    after = table.assign(**{"class": table["student_id"].map(placements["to_class"])})
    config = write_school(folder / "after", {"Term 1": after}, f"{settings}\nmethods: [ward]")
    return [analysis.verdict for analysis in analyse_exports(load_config(config)).analyses]


def test_the_flow_uses_the_newest_term_and_keeps_ids_to_two_files(prefect, tmp_path):
    table = year_group()
    terms = {"Term 1": year_group(seed=1, first_id=900), "Term 2": table}
    config = write_school(tmp_path, terms, "rebalance: {max_moves: 4, apart: [S000001, S000002]}")
    lines = rebalance(config)
    placements = read_placements(tmp_path)
    assert sorted(placements.index) == sorted(table["student_id"])
    assert lines[0].startswith(f"{len(moved(placements))} of 60 students")
    assert 0 < len(moved(placements)) <= 4

    files = sorted((tmp_path / "out/rebalance").iterdir())
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    pages = [path.read_text(encoding="utf-8") for path in files if path.suffix == ".html"]
    assert [('lang="vi"' in page) for page in pages] == [False, False, True]
    assert not any("S0000" in text for text in [*pages, *lines])
    header = (tmp_path / "out/rebalance/placements.csv").read_text().splitlines()[0]
    assert header == "school,student_id,from_class,to_class"


@pytest.mark.parametrize("spreads", [1.0, [0.5, 1.5] * 7])
def test_the_new_classes_are_judged_alike(tmp_path, spreads):
    table = year_group(np.arange(14) % 3 - 1, sizes=36, spreads=spreads)
    assert verdicts_fed_back(tmp_path, table) == ["alike"]


@pytest.mark.skipif(not KENYA.exists(), reason="the Kenya data set is not here")
def test_real_streamed_schools_are_judged_alike(tmp_path):
    table = pd.read_csv(KENYA, dtype={"student_id": str})
    streamed = table[table["class"].str.endswith(("low", "high"))]
    assert set(verdicts_fed_back(tmp_path, streamed, "scale: observed")) == {"alike"}


def test_the_cap_is_for_all_schools_and_years_and_matches_the_curve(tmp_path):
    table = pd.concat(
        year_group(seed=number, school=school, year=year, first_id=100 * number)
        for number, (school, year) in enumerate([("North", 10), ("North", 11), ("South", 10)])
    )
    _, uncapped = propose(tmp_path, table)
    option = uncapped.choices.rows[3]
    placements, capped = propose(tmp_path, table, max_moves=option.moves)
    assert len(moved(placements)) == option.moves and capped.choices.chosen == option
    assert (placements["from_class"].str[:2] == placements["to_class"].str[:2]).all()


def test_the_order_of_rows_makes_no_difference(tmp_path):
    table = year_group()
    shuffled = table.sample(frac=1, random_state=0)
    assert propose(tmp_path, table)[0].equals(propose(tmp_path, shuffled)[0])


def test_who_is_mixed_with_whom(tmp_path):
    table = year_group([-1, 1, 2, -2, 0, 1, 0], sizes=[20] * 6 + [3])
    table.loc[table["class"] == "10A5", "physics"] = np.nan
    table.loc[:2, ["math", "physics", "english"]] = np.nan
    placements, proposal = propose(tmp_path, table, "selective: 10A3\nrebalance: {leave_out: 10A4}")
    assert len(placements) == len(table)
    assert sorted((each.name, each.by_request) for each in proposal.unmixed) == [
        ("10A3", True),
        ("10A4", True),
        ("10A5", False),
    ]
    assert not moved(placements).isin(["10A3", "10A4", "10A5"]).any(axis=None)
    assert proposal.mixed[0].classes[-1].name == "10A7"
    assert not any("10A7" in one.before | one.after for one in proposal.mixed[0].subjects)


def test_rules_from_the_config_and_from_a_file_as_excel_saves_it(tmp_path):
    (tmp_path / "rules.csv").write_text(
        "Wishes\r\nRule;Students\r\nTogether;s000003;S000043;S000023\r\n;;\r\npinned;S000005;10a4",
        encoding="utf-8-sig",
    )
    settings = """rebalance:
      rules: rules.csv
      classes: {10: 4}
      apart: [[S000006, S000007, S000008, S000009]]
      pinned: [S000059, {student: S000010, class: 10A2}]"""
    new = propose(tmp_path, year_group(), settings)[0]["to_class"]
    assert new[["S000003", "S000043", "S000023"]].nunique() == 1
    assert new[["S000006", "S000007", "S000008", "S000009"]].nunique() == 4
    assert new[["S000005", "S000059", "S000010"]].tolist() == ["10A4", "10A3", "10A2"]
    assert new.value_counts().tolist() == [15] * 4


def test_ids_that_start_again_in_each_class_need_their_class(tmp_path):
    table = year_group().assign(student_id=[f"{row % 20 + 1:02}" for row in range(60)])
    with pytest.raises(InputError, match="3 students have this id"):
        propose(tmp_path, table, "rebalance: {pinned: 07}")
    placements, _ = propose(tmp_path, table, "rebalance: {pinned: {student: 10A1/7, class: 10A3}}")
    assert placements[placements["from_class"] == "10A1"].loc["07", "to_class"] == "10A3"


def test_gender_is_balanced_however_it_is_typed(tmp_path):
    table = year_group().assign(Sex=["F"] * 15 + ["f "] * 15 + ["M"] * 30)
    _, proposal = propose(tmp_path, table, "rebalance: {balance_on: gender}")
    assert proposal.mixed[0].attributes[0] == ("gender", "F", (0, 1), (0.5, 0.5))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            "together: [S000001, S000002], apart: [[S000030, S000031], [S000001, S000002]]",
            r"together \(rebalance.together, item 1\); apart \(rebalance.apart, item 2\)\.",
        ),
        ("apart: [S000001, S000002, S000003, S000004]", "cannot hold in 3 classes"),
        ("max_size: 19", "60 students do not fit into 3 classes with max_size 19"),
        ("together: [S000001, S000041], leave_out: 10A3", "their classes are not mixed"),
        ("apart: [S000041, S000042], leave_out: 10A3", "cannot hold in 1 class"),
        ("pinned: S000999", "no student of the newest term has this id"),
        ("pinned: {student: S000001, class: S000002}", "Choose among 10A1, 10A2, 10A3"),
        ("leave_out: 10A9", "no class 10A9"),
        ("classes: {11: 3}", "The years are 10"),
        ("classes: 1000000000", "Ask for 1 to 60"),
        ("classes: 2", "alone move 20 students"),
        ("balance_on: gender", "no column `gender`"),
        ("rules: gone.csv", "there is no file"),
        ("rules: rules.csv", "rules.csv, row 1: this is not a kind of rule"),
    ],
)
def test_what_cannot_be_done_is_refused_without_naming_a_student(tmp_path, settings, message):
    (tmp_path / "rules.csv").write_text("S000001,S000002,apart\n")
    with pytest.raises(InputError, match=message) as raised:
        propose(tmp_path, year_group(), f"rebalance: {{{settings}}}", max_moves=10)
    assert "S000" not in str(raised.value)
    assert not (tmp_path / "out/rebalance").exists()


def test_students_need_ids_to_be_moved(tmp_path):
    table = year_group()
    with pytest.raises(InputError, match="no student ids"):
        propose(tmp_path, table.drop(columns="student_id"))
    table.loc[:9, "student_id"] = ""
    assert "" not in moved(propose(tmp_path, table)[0]).index


def test_names_stay_text_in_every_file(tmp_path):
    names = {"10A1": "=1+1", "10A2": "<b>a/b</b>", "10A3": "<b>a:b</b>"}
    table = year_group().replace({"class": names})
    placements, _ = propose(tmp_path, table)
    assert "'=1+1" in set(placements["to_class"])
    assert "<b>a" not in (tmp_path / "out/rebalance/report.html").read_text(encoding="utf-8")
    book = load_workbook(tmp_path / "out/rebalance/classes.xlsx")
    assert [sheet.max_row for sheet in book] == [21] * 3
    assert {cell.data_type for sheet in book for cell in sheet["C"]} == {"s"}


@pytest.mark.parametrize(
    ("table", "sentence"),
    [
        (year_group([0]), "nobody moves"),
        (year_group(sizes=3), "too few marks"),
        (year_group([0, 0, 0]), "no need to move anyone"),
        (year_group().assign(math=5, physics=5, english=5), "No student changes class"),
    ],
)
def test_the_report_says_so_when_there_is_little_to_do(tmp_path, table, sentence):
    propose(tmp_path, table)
    assert sentence in (tmp_path / "out/rebalance/report.html").read_text(encoding="utf-8")
