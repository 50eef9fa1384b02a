"""From exports and a config to the files in `rebalance/`."""

import stat

import numpy as np
import pandas as pd
import pytest
from kits.places import PUBLIC_DATA
from kits.reports import Page
from kits.schools import term, write_school
from kits.whole_schools import SECONDARY, invent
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


def propose(folder, table, settings="", max_moves=None, *, two_terms=False):
    terms = table if isinstance(table, dict) else {"Term 2": table}
    if two_terms:
        terms["Term 1"] = table.assign(score=0.9 * table["score"])
    config = load_config(write_school(folder, terms, settings))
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
    settings = "selective: [10B1]\nrebalance: {max_moves: 4, apart: [S000001, S000002]}"
    lines = rebalance(write_school(tmp_path, terms, settings))
    assert any("`selective: 10B1` kept no class" in line for line in lines)
    placements = read_placements(tmp_path)
    assert sorted(placements.index) == sorted(table["student_id"])
    assert lines[0].startswith(f"{len(moved(placements))} of 60 students")
    assert 0 < len(moved(placements)) <= 4

    files = sorted((tmp_path / "out/rebalance").iterdir())
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    pages = [path.read_text(encoding="utf-8") for path in files if path.suffix == ".html"]
    assert [('lang="vi"' in page) for page in pages] == [False, False, True]
    assert lines[-1].endswith("classes.xlsx") and any("--max-moves" in line for line in lines)
    assert not any("S0000" in text for text in [*pages, *lines])
    header = (tmp_path / "out/rebalance/placements.csv").read_text().splitlines()[0]
    assert header == "school,student_id,from_class,to_class"


@pytest.mark.parametrize("spreads", [1.0, [0.5, 1.5] * 7])
def test_the_new_classes_are_judged_alike(tmp_path, spreads):
    table = year_group(np.arange(14) % 3 - 1, sizes=36, spreads=spreads)
    assert verdicts_fed_back(tmp_path, table) == ["alike"]


@pytest.mark.slow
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
    assert sorted((one.name, one.by_request) for one in proposal.unmixed) == [
        ("10A3", True),
        ("10A4", True),
        ("10A5", False),
    ]
    assert not moved(placements).isin(["10A3", "10A4", "10A5"]).any(axis=None)
    assert proposal.mixed[0].classes[-1].name == "10A7"
    assert not any("10A7" in one.before | one.after for one in proposal.mixed[0].subjects)
    assert "Year 10 · 10A1, 10A2" in report_text(tmp_path)


@pytest.mark.parametrize(
    ("takers", "expected"),
    [
        ([8, 12, 9, 11], [["10A1", "10A2", "10A3", "10A4"]]),
        ([28, 0, 27, 1], [["10A1", "10A3"], ["10A2", "10A4"]]),
        ([28, 0, 14, 0], [["10A1", "10A3"], ["10A2", "10A4"]]),
    ],
)
def test_an_option_that_every_class_has_some_of_keeps_none_apart(tmp_path, takers, expected):
    table = year_group([-1, 0, 1, 0], sizes=28)
    table.loc[table.groupby("class").cumcount() >= np.repeat(takers, 28), "physics"] = np.nan
    _, proposal = propose(tmp_path, table)
    assert [[size.name for size in one.classes] for one in proposal.mixed] == expected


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


@pytest.mark.parametrize("seed", range(3))
def test_the_choices_are_in_marks_and_agree_with_the_sentences(tmp_path, seed):
    table = year_group([-1, 0, 1, 0], seed)
    placements, proposal = propose(tmp_path, table)
    choices = proposal.choices

    def widest_gap(classes):
        means = table.groupby(classes)[["math", "physics", "english"]].mean().round(4)
        return np.ptp(means.map(lambda mean: round(mean, 1)), axis=0).max()

    assert choices.gap_today == pytest.approx(widest_gap(table["class"]))
    best = min(row.gap for row in choices.rows)
    good = [row for row in choices.rows if row.gap - best <= (choices.gap_today - best) / 10 + 1e-9]
    assert good[0] == choices.enough and choices.enough.moves < len(moved(placements))
    text = report_text(tmp_path)
    assert f"Moving {choices.enough.moves} students is enough" in text
    assert (
        "classes.xlsx" in text and "--max-moves" not in text and "classlens rebalance" not in text
    )

    placements, _ = propose(tmp_path, table, max_moves=choices.enough.moves)
    new_classes = table["student_id"].map(placements["to_class"])
    assert choices.enough.gap == pytest.approx(widest_gap(new_classes))


def report_text(folder):
    return Page((folder / "out/rebalance/report.html").read_bytes()).text


@pytest.mark.parametrize(("levels", "warned"), [((-1, 0, 1), True), ((-0.2, 0, 0.2), False)])
def test_it_says_when_it_would_undo_classes_formed_by_ability(tmp_path, levels, warned):
    propose(tmp_path, year_group(levels))
    assert ("This proposal would undo that" in report_text(tmp_path)) == warned


def maths_sets(name="Set {}", subject="Maths"):
    """Three sets of 20, at 8, 5 and 2. S000000 and S000059 have each other's marks."""
    marks = np.repeat([8.0, 5, 2], 20) + np.resize([-0.5, 0, 0.5], 60)
    marks[[0, 59]] = marks[[59, 0]]
    ids = [f"S{row:06}" for row in range(60)]
    classes = [name.format(row // 20 + 1) for row in range(60)]
    columns = {"student_id": ids, "year": 10, "class": classes, "subject": subject, "score": marks}
    return pd.DataFrame(columns)


def with_forms(*sets):
    forms = year_group().drop(columns="math")
    forms = forms.melt(["student_id", "class"], var_name="subject", value_name="score")
    return pd.concat([forms.assign(year=10), *sets])


def set_moves(placements):
    moves = moved(placements[placements["from_class"].str.startswith("Set")])
    return sorted(moves["to_class"].items())


BOTH_MOVE = [("S000000", "Set 2"), ("S000059", "Set 2")]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", BOTH_MOVE),
        ("selective: Set *", BOTH_MOVE),
        ("rebalance: {pinned: S000000}", BOTH_MOVE[1:]),
        ("rebalance: {apart: [S000059, S000030]}", BOTH_MOVE[:1]),
        ("rebalance: {together: [S000059, S000058]}", BOTH_MOVE[:1]),
        ("rebalance: {leave_out: Set 3}", BOTH_MOVE[:1]),
        ("rebalance: {leave_out: Set 2}", []),
        ("rebalance: {max_size: 20}", []),
        ("rebalance: {apart: [S000000, S000001]}", BOTH_MOVE),
    ],
)
def test_sets_only_pass_students_to_their_neighbours(tmp_path, settings, expected):
    sets = maths_sets()
    placements, _ = propose(tmp_path, sets, f"sets: maths\n{settings}", two_terms=True)
    assert set_moves(placements) == expected
    assert "undo" not in report_text(tmp_path)


def test_one_term_moves_nobody_between_sets(tmp_path):
    assert set_moves(propose(tmp_path, maths_sets(), "sets: Maths")[0]) == []
    assert "takes two terms" in report_text(tmp_path)


def test_forms_are_evened_out_beside_sets_and_keep_their_rules_to_themselves(tmp_path):
    table = with_forms(maths_sets())
    settings = "sets: Maths\nrebalance: {together: [S000005, S000045], classes: 4}"
    placements, proposal = propose(tmp_path, table, settings, two_terms=True)
    assert set_moves(placements) == BOTH_MOVE
    forms = placements[placements["from_class"].str.startswith("10A")]["to_class"]
    assert forms.nunique() == 4 and forms["S000005"] == forms["S000045"]
    assert proposal.choices.chosen.moves == len(moved(placements))
    assert proposal.choices.chosen.set_moves == len(BOTH_MOVE)


def test_a_school_with_many_sets_is_told_what_becomes_of_them(tmp_path):
    terms = invent(np.random.default_rng(0), SECONDARY)
    placements, proposal = propose(tmp_path, terms, "sets: [Maths, Science]")
    set_moves = moved(placements)["to_class"].str.contains("Maths|Science").sum()
    text, enough = report_text(tmp_path), proposal.choices.enough
    assert f"Ability sets are not evened out. {set_moves} students change set." in text
    assert "That does not count ability sets" in text
    assert f"only {enough.set_moves} of the {set_moves} moves between sets" in text


def test_sets_that_share_their_names_are_told_apart_by_subject(tmp_path):
    french = maths_sets(subject="French")
    french["student_id"] = french["student_id"].sample(frac=1, random_state=0).to_numpy()
    table = with_forms(maths_sets(), french)
    placements, _ = propose(tmp_path, table, "sets: [Maths, French]", two_terms=True)
    assert set_moves(placements[placements["subject"] == "Maths"]) == BOTH_MOVE
    assert "Set 1 French" in load_workbook(tmp_path / "out/rebalance/classes.xlsx").sheetnames


def test_subjects_taught_in_the_same_groups_get_one_placement(tmp_path):
    sciences = [maths_sets("Science {}", subject) for subject in ("Biology", "Chemistry")]
    other = maths_sets("French {}", "French")
    other["student_id"] = other["student_id"].sample(frac=1, random_state=0).to_numpy()
    placements, _ = propose(tmp_path, with_forms(*sciences, other))
    assert placements["from_class"].str.startswith("Science").sum() == 60


def test_a_misspelt_subject_under_sets_is_refused(tmp_path):
    with pytest.raises(InputError, match="no subject `Mathz`"):
        propose(tmp_path, maths_sets(), "sets: Mathz")
