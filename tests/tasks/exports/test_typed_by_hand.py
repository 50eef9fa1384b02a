"""Names, rows and columns as people add them to a sheet of their own."""

import io

import pytest
import xlsxwriter
from kits.exports import all_notes, class_list, read, refusal, rows, term_names


def long_list(terms):
    lines = [f"{term},7A,{1001 + at},Math,{at + 3}\n" for term in terms for at in range(3)]
    return "term,class,student,subject,score\n" + "".join(lines)


def with_column(header, values):
    top, *lines = class_list(1).splitlines()
    lines = [f"{line},{values[at % len(values)]}\n" for at, line in enumerate(lines)]
    return f"{top},{header}\n" + "".join(lines)


@pytest.mark.parametrize(
    "terms",
    [
        ["0", "1", "2"],
        ["202510", "202520"],
        ["Fall 24", "Spring 25", "Fall 25"],
        ["25T3", "26T1"],
        ["2025-1-autumn", "2025-2-spring", "2026-1-autumn"],
        ["T2_25", "T1_26"],
        ["2425 T2", "2526 T1"],
        ["midterm", "final"],
        ["01/12/2025", "01/03/2026"],
        ["25/01/2026", "03/04/2026"],
    ],
)
def test_terms_in_a_column_are_put_in_order(tmp_path, terms):
    assert term_names(read(tmp_path, {"marks.csv": long_list(terms[::-1])})) == terms


def test_dates_with_two_possible_orders_are_refused(tmp_path):
    files = {"marks.csv": long_list(["01/03/2026", "02/01/2026"])}
    assert "nothing tells whether" in refusal(tmp_path, files)


@pytest.mark.parametrize(
    "names", [["Y1 T2", "Y2 T1"], ["Year 1/Term 1", "Year 1/Term 2", "Year 2/Term 1"]]
)
def test_the_same_students_a_year_on(tmp_path, names):
    files = {f"{name}.csv": class_list(seed, "AB", 1) for seed, name in enumerate(names)}
    assert term_names(read(tmp_path, files)) == [name.replace("/", " ") for name in names]


@pytest.mark.parametrize("first_ids", [(1, 1), (7001, 8001)])
def test_other_students_are_another_year_group(tmp_path, first_ids):
    files = {
        f"Y{year} T1.csv": class_list(year, "AB", first)
        for year, first in zip((7, 8), first_ids, strict=True)
    }
    seats = set(rows(read(tmp_path, files), "term", "class"))
    assert seats == {("T1", name) for name in ("7A", "7B", "8A", "8B")}


@pytest.mark.parametrize(
    ("typed", "classes"),
    [(["45301", "45332"], {"10/1", "10/2"}), (["45310", "45311"], {"45310", "45311"})],
)
def test_classes_that_became_counts_of_days(tmp_path, typed, classes):
    reading = read(tmp_path, {"T1.csv": class_list(1, typed)})
    assert set(reading.marks["class"]) == classes


@pytest.mark.parametrize("label", ["Max", "7B average", "Class 7B mean", "SD", "Tỷ lệ đạt"])
def test_a_row_that_sums_a_class_up_is_no_student(tmp_path, label):
    reading = read(tmp_path, {"T1.csv": f"{class_list(1)}{label},7B,6.5,7\n"})
    assert len(reading.marks) == 48


def test_a_student_may_be_called_max(tmp_path):
    reading = read(tmp_path, {"T1.csv": "id,name,class,Math\n1,Max,7A,5\n2,Min,7A,6\n"})
    assert rows(reading, "student_id") == [("1",), ("2",)]


def test_a_table_of_class_averages_below_the_students(tmp_path):
    text = (
        "Class,ID,Name,Math,Art\n7A,1001,Al,5,6\n7B,1002,Bo,7,8\n\nClass,Math,Art,Music\n7A,5,6,7\n"
    )
    assert rows(read(tmp_path, {"T1.csv": text}), "score") == [(mark,) for mark in "5678"]


@pytest.mark.parametrize(
    ("header", "values"),
    [("Siblings", "0123"), ("Pos", "159"), ("Discipline", "789"), ("Xếp thứ", "159")],
)
def test_other_numbers_are_no_subject(tmp_path, header, values):
    reading = read(tmp_path, {"T1.csv": with_column(header, values)})
    assert set(reading.marks["subject"]) == {"Math", "English"}


def test_an_average_listed_among_the_subjects(tmp_path):
    reading = read(tmp_path, {"marks.csv": long_list(["T1"]) + "T1,7A,1001,Average,3\n"})
    assert set(reading.marks["subject"]) == {"Math"}
    assert "not subjects: Average" in all_notes(reading)


def test_a_subjects_total_outranks_an_unknown_part(tmp_path):
    text = "id,class,Math,,\n,,SBA,Exam,Total\n1001,7A,2,5,7\n"
    assert rows(read(tmp_path, {"T1.csv": text}), "subject", "score") == [("Math", "7")]


def test_a_subjects_file_with_a_column_for_each_term(tmp_path):
    reading = read(tmp_path, {"Math.csv": "id,class,T1,T2\n1001,7A,5,6\n"})
    assert rows(reading, "term", "subject", "score") == [("T1", "Math", "5"), ("T2", "Math", "6")]


def test_german_tendencies(tmp_path):
    text = "ID;Klasse;Deutsch\n1;8a;1+\n2;8a;2+\n3;8a;2-\n"
    reading = read(tmp_path, {"T1.csv": text}, scale={"worst": 6, "best": 1})
    assert rows(reading, "score") == [("1",), ("1.7",), ("2.3",)]
    assert "2+ is 1.7" in all_notes(reading)


@pytest.mark.parametrize(("best", "mark"), [(100, "85.5"), (1, "0.855")])
@pytest.mark.parametrize("number_format", [9, "0.0%"])
def test_cells_formatted_as_percentages(tmp_path, number_format, best, mark):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["id", "class", "Math"])
        sheet.write_row("A2", [1001, "7A"])
        sheet.write("C2", 0.855, book.add_format({"num_format": number_format}))
    reading = read(tmp_path, {"T1.xlsx": data.getvalue()}, scale={"worst": 0, "best": best})
    assert rows(reading, "score") == [(mark,)]


def test_symbols_do_not_hide_that_a_file_is_utf_8(tmp_path):
    text = with_column("Geprüft", "✓").replace("English", "Französisch")
    assert set(read(tmp_path, {"T1.csv": text}).marks["subject"]) == {"Math", "Französisch"}


def test_utf_16_without_its_mark(tmp_path):
    data = "Mã HS,Lớp,Ngữ văn\n1001,7A,5\n1002,7A,6\n".encode("utf-16-le")
    assert set(read(tmp_path, {"T1.csv": data}).marks["subject"]) == {"Ngữ văn"}


@pytest.mark.parametrize("classes", [("2nde 1", "2nde 2"), ("Y7 Oak", "Y8 Oak")])
def test_a_files_name_gives_the_whole_of_the_class(tmp_path, classes):
    files = {
        f"T1/{name}.csv": f"id,Math\n{at}001,5\n{at}002,6\n" for at, name in enumerate(classes)
    }
    assert set(read(tmp_path, files).marks["class"]) == set(classes)


def test_a_students_own_file_names_no_school_or_class(tmp_path):
    files = {
        f"T1/{name}.csv": f"id,subject,score\n{at}001,Math,5\n"
        for at, name in enumerate(["Ann Holt", "Bo Reed"])
    }
    assert "nothing says which class" in refusal(tmp_path / "loose", files)
    reading = read(tmp_path, {f"7A/{path}": text for path, text in files.items()})
    assert set(reading.marks["school"]) == {""}


def test_a_first_student_without_id_or_class_is_not_part_of_the_header(tmp_path):
    text = "id,Sukunimi,class,Math\n,Holt,,5\n1002,Reed,7A,6\n"
    notes = all_notes(read(tmp_path, {"T1.csv": text}))
    assert "Holt" not in notes
    assert "rows hold numbers but no student" in notes
