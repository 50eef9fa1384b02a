"""Rows, maxima and subjects under words that the vocabulary does not have."""

import numpy as np
import pandas as pd
import pytest
from kits.gradebooks import (
    SUBJECTS,
    as_rows,
    asked,
    gradebook,
    in_long_form,
    marks_of,
    read_tables,
)


def bare_lists(book):
    """Each class's rows, with names but no ids."""
    return {name: as_rows(own[["Name", *SUBJECTS]]) for name, own in book.groupby("Class")}


@pytest.mark.parametrize("at", [1, 99], ids=["first", "last"])
def test_a_label_in_every_list_of_bare_names_is_no_student(tmp_path, at):
    book = gradebook()
    lists = bare_lists(book)
    for rows in lists.values():
        rows.insert(at, ["Borough Figure", 61, 58, 64])
    reading = read_tables(tmp_path, {f"Term 1/{name}.csv": own for name, own in lists.items()})
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [])


@pytest.mark.parametrize(
    ("classes", "gap", "label"),
    [(2, [], "Borough Figure"), (1, [], "Landelijk gemiddelde"), (1, [[""] * 4], "Last Year")],
)
def test_a_likely_label_is_asked_about_and_the_advice_leaves_it_out(tmp_path, classes, gap, label):
    book = gradebook(classes=("7A", "7B")[:classes])
    footer = [*gap, [label, 61, 58, 64]]
    files = {f"Term 1/{name}.csv": own + footer for name, own in bare_lists(book).items()}
    assert "not_students" in read_tables(tmp_path, files).questions[0].text
    reading = read_tables(tmp_path, files, vocabulary={"not_students": [label]})
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [])


def test_namesakes_in_every_class_are_students(tmp_path):
    book = gradebook()
    book.loc[[0, 17, 35], "Name"] = "Ansa Holt"
    reading = read_tables(tmp_path, {"Term 1.xlsx": bare_lists(book[["Name", "Class", *SUBJECTS]])})
    assert marks_of(reading) == marks_of(book)


def test_a_student_without_an_id_keeps_the_marks_of_every_set(tmp_path):
    book = gradebook(classes=("7A",)).astype({"Student ID": str})
    book.loc[11, "Student ID"] = ""
    table = in_long_form(book).assign(Class=lambda table: "7" + table["Subject"].str[:2])
    assert read_tables(tmp_path, table).marks["score"].count() == 36


def out_of_40():
    """A gradebook, and its rows with Maths out of 40."""
    book = gradebook()
    points = (book["Maths"] * 0.4).round()
    return book.assign(Maths=points * 2.5), as_rows(book.assign(Maths=points.astype(int)))


@pytest.mark.parametrize("header", ["Maths (von 40)", "Maths (0-40)", "Maths [su 40]"])
def test_a_number_beside_a_word_in_brackets_is_a_likely_maximum(tmp_path, header):
    book, rows = out_of_40()
    rows[0][3] = header
    reading = read_tables(tmp_path, rows)
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [f"{header} out of 40"])


@pytest.mark.parametrize("at", [1, 99], ids=["first", "last"])
@pytest.mark.parametrize("label", ["Total marks", "Enimmäispisteet"])
def test_a_row_that_no_mark_passes_gives_likely_maxima(tmp_path, label, at):
    book, rows = out_of_40()
    rows.insert(at, ["", label, "7A" if at == 1 else "7C", 40, 100, 100])
    reading = read_tables(tmp_path, rows)
    assert (marks_of(reading), asked(reading)) == (marks_of(book), ["Maths out of 40"])


@pytest.mark.parametrize("mark", [95, 100])
def test_a_best_student_without_an_id_is_no_row_of_maxima(tmp_path, mark):
    book = gradebook().astype({"Student ID": str}).drop(columns=SUBJECTS[1:])
    book["Maths"] = book["Maths"].clip(upper=90)
    book.loc[0, ["Student ID", "Maths"]] = "", mark
    assert marks_of(read_tables(tmp_path, book)) == marks_of(book)


@pytest.mark.parametrize("place", ["header", "column", "title"])
def test_one_maximum_for_all_subjects_is_used(tmp_path, place):
    book = gradebook()
    points = book.assign(**{name: (book[name] * 0.36).round() for name in SUBJECTS})
    table = {
        "header": points.rename(columns={name: f"{name} (36)" for name in SUBJECTS}),
        "column": points.assign(Maksimi=36),
        "title": [["Total marks: 36"], *as_rows(points)],
    }[place]
    expected = points.assign(**{name: points[name] / 0.36 for name in SUBJECTS})
    assert marks_of(read_tables(tmp_path, table)) == marks_of(expected)


def test_a_column_of_maxima_need_not_be_round(tmp_path):
    table = in_long_form(gradebook())
    table["Maksimi"] = np.where(table["Class"] == "7B", 36, 100)
    table["Score"] = (table["Score"] * table["Maksimi"] / 100).round()
    reading = read_tables(tmp_path, table)
    assert asked(reading) == ["Score out of Maksimi"]
    expected = 100 * table["Score"] / table["Maksimi"]
    assert reading.marks["score"].tolist() == pytest.approx(expected.tolist())


def test_an_override_for_one_class_is_no_maximum(tmp_path):
    book = gradebook()
    table = pd.DataFrame({"Student": book["Name"], "SIS User ID": book["Student ID"]})
    table["Section"], table["Current Score"] = book["Class"], book["Maths"].clip(upper=90)
    table["Override Score"] = np.where(book["Class"] == "7A", "99", "")
    reading = read_tables(tmp_path, {"Term 1/Grades-Biology.csv": table})
    expected = table["Current Score"].where(book["Class"] != "7A", 99)
    assert (reading.marks["score"].tolist(), asked(reading)) == (expected.tolist(), [])


def test_a_long_table_may_list_a_mean_or_a_count_among_its_subjects(tmp_path):
    book = gradebook()
    extras = {"Keskiarvo": book[SUBJECTS].mean(axis=1).round(1), "Poissaolot": book.index % 4}
    table = in_long_form(pd.concat([book, pd.DataFrame(extras)], axis=1))
    assert asked(read_tables(tmp_path, table)) == ["subject Poissaolot"]
    assert "Keskiarvo" not in read_tables(tmp_path, table).files[0].subjects
    reading = read_tables(tmp_path, table, subjects=SUBJECTS)
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [])


@pytest.mark.parametrize("is_hard", [True, False], ids=["hard paper", "in the order of another"])
def test_ten_students_lose_no_unknown_subject_in_silence(tmp_path, is_hard):
    book = gradebook(classes=("7A",), size=10).assign(
        Maths=[41, 90, 55, 62, 48, 77, 83, 69, 58, 73]
    )
    marks = [0, 3, 12, 0, 40, 7, 55, 9, 2, 21] if is_hard else book["Maths"] + book.index % 2
    assert asked(read_tables(tmp_path, book.assign(Zoology=marks))) == ["subject Zoology"]
