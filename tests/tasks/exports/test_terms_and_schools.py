"""Terms, schools and students across files."""

import pytest
from kits.exports import all_notes, class_list, read, refusal, rows, term_names, write

from classlens.configs.reading import ReadingSettings
from classlens.tasks.exports import describe_reading, find_exports


def one_file_each(names):
    return {f"{name}.csv": class_list(seed) for seed, name in enumerate(names)}


@pytest.mark.parametrize(
    "names",
    [
        ["HK1", "HK2"],
        ["Học kỳ I", "Học kỳ II"],
        ["GK1", "CK1", "GK2", "CK2"],
        ["Giữa HK1", "HK1", "Giữa HK2"],
        ["Term 2", "Term 10"],
        ["First semester", "Second semester"],
        ["1er trimestre", "2e trimestre"],
        ["1. Halbjahr", "2. Halbjahr"],
        ["Spring 2025", "Fall 2025", "Winter 2026", "Spring 2026"],
        ["Fall 2024", "Winter 2024", "Spring 2025"],
        ["Autumn Term", "Spring Term", "Summer Term"],
        ["Autumn 1", "Autumn 2", "Spring 1"],
        ["2023-2024 HK2", "2024-2025 HK1"],
        ["HK2 23-24", "HK1 24-25"],
        ["2024_1", "2024_2", "2025_1"],
        ["2024-T3", "2025-T1"],
        ["2024-12", "2025-03"],
        ["October", "January", "May"],
        ["pre", "mid", "post"],
        ["year1", "year2"],
        ["test 9", "test 10"],
        ["1 mocks", "2 boards"],
        ["1985-86_kindergarten", "1986-87_grade1"],
    ],
)
def test_terms_keep_their_names_and_sort_in_time(tmp_path, names):
    assert term_names(read(tmp_path / "files", one_file_each(names))) == names
    lines = [f"{name},1,7A,{index}" for index, name in enumerate(names)]
    column = "\n".join(["term,id,class,Math", *reversed(lines)])
    assert term_names(read(tmp_path / "column", {"marks.csv": column})) == names


def test_a_year_of_study_outranks_the_term(tmp_path):
    text = "term,id,class,Math\nY2 T1,1,7A,5\nY1 T2,1,7A,6\n"
    assert term_names(read(tmp_path, {"marks.csv": text})) == ["Y1 T2", "Y2 T1"]


def test_the_school_year_goes_into_the_name(tmp_path):
    reading = read(tmp_path, one_file_each(["2024-25/HK1", "2025-26/diem_HK1_khoi7"]))
    assert [(term.name, term.school_year) for term in reading.terms] == [
        ("2024-2025 HK1", 2024),
        ("2025-2026 HK1", 2025),
    ]


def test_a_new_term_changes_nothing_in_the_old(tmp_path):
    before = read(tmp_path, {"T1.csv": class_list(1)}, scale="observed")
    later = class_list(2, first_id=990).replace(",10\n", ",95\n")
    after = read(tmp_path, {"T2.csv": later}, scale="observed")
    old = after.marks[after.marks["term"] == "T1"]
    assert old.to_csv() == before.marks.to_csv()
    assert after.scales["T1", "English"] == before.scales["T1", "English"]


def test_terms_in_no_plain_order_need_the_config(tmp_path):
    assert "under `terms`" in refusal(tmp_path, one_file_each(["mocks", "finals week"]))
    assert term_names(read(tmp_path, terms=["mocks", "finals week"])) == ["mocks", "finals week"]


def test_a_listed_term_stands_for_every_year(tmp_path):
    files = one_file_each(["2024-25 HK1", "2024-25 HK2", "2025-26 HK1"])
    assert term_names(read(tmp_path, files, terms="HK1")) == ["2024-25 HK1", "2025-26 HK1"]


def test_quarters_give_way_to_their_semester(tmp_path):
    assert term_names(read(tmp_path, one_file_each(["Q1", "Q2", "S1", "Q3"]))) == ["S1", "Q3"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"HK1.csv": class_list(1), "HK2.csv": class_list(1)}, "a copy of those for HK1"),
        ({"HK1.csv": class_list(1), "HK1 (1).csv": class_list(2)}, "different school years"),
        ({"HK1.csv": class_list(1), "new/HK1.csv": class_list(2, first_id=1)}, "school years"),
        ({"HK1.csv": class_list(1), "2025-26 HK1.csv": class_list(2)}, "before or after"),
        ({"HK2.csv": "Semester 1\n" + class_list(1)}, "filed under HK2"),
    ],
)
def test_terms_that_cannot_be_told_apart_are_refused(tmp_path, files, said):
    assert said in refusal(tmp_path, files)


def test_a_second_download_counts_once(tmp_path):
    reading = read(tmp_path, {"HK1.csv": class_list(1), "HK1 (1).csv": class_list(1)})
    assert len(reading.marks) == 48
    assert "Repeated rows" in all_notes(reading)


@pytest.mark.parametrize("layout", ["{school}/{term}", "{term}/{school}", "{school}_{term}_marks"])
def test_a_folder_or_file_names_the_school(tmp_path, layout):
    seats = [(school, term) for school in ("North", "Spring Hill") for term in ("T1", "T2")]
    names = [layout.format(school=school, term=term) for school, term in seats]
    reading = read(tmp_path, one_file_each(names))
    assert sorted(set(rows(reading, "school", "term"))) == seats
    assert reading.marks["student"].nunique() == 48


@pytest.mark.parametrize(
    "files",
    [
        {"T1/sciences.csv": class_list(1), "T1/arts.csv": "id,class,Music\n1001,7A,5\n"},
        {"T1/grade 7.csv": class_list(1), "T1/grade 8.csv": class_list(2, ["8A"], 2001)},
        {"T1/7A.csv": class_list(1, ["7A"]), "T1/7B.csv": class_list(2, ["7B"], 2001)},
        {"T1/Ms Lee.csv": class_list(1, ["7A"]), "T1/Mr Ito.csv": class_list(2, ["7B"], 2001)},
        {"T1/monday.csv": class_list(1), "T2/friday.csv": class_list(2)},
    ],
)
def test_other_ways_to_split_files_make_no_schools(tmp_path, files):
    assert set(read(tmp_path, files).marks["school"]) == {""}


def test_a_school_may_have_a_name_like_a_terms(tmp_path):
    reading = read(tmp_path, one_file_each(["S01/HK1", "S02/HK1"]))
    assert set(rows(reading, "school", "term")) == {("S01", "HK1"), ("S02", "HK1")}


def test_the_config_names_the_school_or_the_pattern(tmp_path):
    write(tmp_path, one_file_each(["a-x", "b-x"]))
    reading = read(tmp_path, file_names="<school>-<term>")
    assert set(rows(reading, "school", "term")) == {("a", "x"), ("b", "x")}
    assert set(read(tmp_path, exports="exports/a*", school="Elm").marks["school"]) == {"Elm"}


DISTRICT = one_file_each(["North/T1", "North/T2", "South/T1", "West/T1"])


@pytest.mark.parametrize(
    "faulty", [{"South/T2.csv": class_list(9) + "5,7A,85,1\n"}, {"South/T2.xlsx": b"PK\x03\x04cut"}]
)
def test_a_faulty_file_holds_back_only_its_school(tmp_path, faulty):
    reading = read(tmp_path, DISTRICT | faulty)
    assert list(reading.marks["school"].cat.categories) == ["North", "West"]
    assert [(held.school, held.faults) for held in reading.held] == [("South", 1)]
    assert "South" not in all_notes(reading) + "".join(file.file for file in reading.files)
    assert "School South gets no report" in describe_reading(reading)
    assert "South/T2" in refusal(tmp_path, compare_within=["year"])


def test_of_two_schools_one_may_have_nothing_readable(tmp_path):
    reading = read(tmp_path, {"North/T1.csv": class_list(1), "South/T1.xlsx": b"PK\x03\x04cut"})
    assert [held.school for held in reading.held] == ["South"]


def test_a_file_of_no_known_school_holds_back_none(tmp_path):
    reading = read(tmp_path, DISTRICT | {"T2.xlsx": b"PK\x03\x04cut"})
    assert [held.school for held in reading.held] == [None]
    assert reading.marks["school"].nunique() == 3


@pytest.mark.parametrize("second", ["school,id,class,Math\nA,1,7A,5\nB,1,7A,85\n", b"PK\x03\x04"])
def test_a_faulty_file_of_several_schools_stops_the_run(tmp_path, second):
    files = {"T1.csv": "school,id,class,Math\nA,1,7A,5\nB,1,7A,6\n", "T2.csv": second}
    assert "T2.csv" in refusal(tmp_path, files)


def test_the_names_of_files_and_small_classes_are_for_the_operator(tmp_path):
    files = DISTRICT | {"West/T2.csv": class_list(7, size=3), "West/letter.pdf": "%PDF"}
    notes = read(tmp_path, files).notes
    assert {(note.code, note.school, note.for_recipients) for note in notes} == {
        ("small_classes", "West", False),
        ("passed_over", None, False),
    }


def test_students_are_followed_by_id_even_without_its_zeros(tmp_path):
    files = {"T1.csv": "id,class,Math\n007,7A,5\n", "T2.csv": "id,class,Math\n7,7B,6\n"}
    marks = read(tmp_path, files).marks
    assert list(marks["student_id"]) == ["007", "7"]
    assert marks["student"].nunique() == 1
    assert marks["followed"].all()


def test_roll_numbers_hold_only_in_their_class_and_term(tmp_path):
    text = "Roll no,class,Math,Art\n1,7A,5,1\n2,7A,6,2\n1,7B,7,3\n2,7B,8,4\n"
    marks = read(tmp_path, {"T1.csv": text, "T2.csv": text}).marks
    assert marks.groupby("student").size().tolist() == [2] * 8
    assert not marks["followed"].any()


def test_without_ids_a_name_pairs_subjects_unless_two_share_it(tmp_path):
    files = {
        "T1/Math.csv": "Name,Class,Score\nAn,7A,1\nBo,7A,2\nBo,7A,3\n",
        "T1/Art.csv": "Name,Class,Score\nBo,7A,4\nAn,7A,5\nBo,7A,6\n",
    }
    marks = read(tmp_path, files).marks
    assert sorted(map(sorted, marks.groupby("student")["score"].agg(list))) == [
        [1, 5], [2], [3], [4], [6],
    ]  # fmt: skip


def test_a_student_in_two_classes_is_flagged_or_refused(tmp_path):
    first = class_list(1).splitlines()[1]
    moved = read(tmp_path, {"T1.csv": class_list(1) + first.replace("7A", "7B") + "\n"})
    assert "more than one of: 7A, 7B" in all_notes(moved)
    files = {"T1.csv": class_list(1) + "1001,7B,0.5,\n"}
    assert "row 2 and row 26" in refusal(tmp_path, files)


def test_only_tables_outside_the_output_are_found(tmp_path):
    names = ["a [1]/T1.CSV", "a [1]/~$T1.xlsx", ".git/x.csv", "out/marks.csv", "classlens.yaml"]
    write(tmp_path, dict.fromkeys([*names, "README.txt", "logo.png"], ""))
    folder = tmp_path / "exports"
    for exports in (".", "**/*", "a [1]"):
        settings = ReadingSettings(folder=folder, exports=exports)
        assert find_exports(settings, folder / "out") == {names[0]: folder / names[0]}
    assert "nothing is there" in refusal(tmp_path, exports="elsewhere")
