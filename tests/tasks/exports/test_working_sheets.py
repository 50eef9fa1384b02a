"""What a sheet gathers while it is in use: spare rows, dummies, keys, headings and shorthand."""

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

from classlens.tasks.exports.cells import number_groups

BOOK = gradebook()
ROWS = as_rows(BOOK)
TREES = {"7A": "Oak", "7B": "Elm", "7C": "Ash"}


def assert_read_as_the_book(folder, tables, questions=(), book=BOOK):
    reading = read_tables(folder, tables)
    assert (marks_of(reading), asked(reading)) == (marks_of(book), list(questions))


@pytest.mark.parametrize(
    "name", ["Test Student", "Student, Test", "ZZ Test", "Dummy", "Élève Test", "Example: Jo Holt"]
)
def test_a_test_account_is_no_student(tmp_path, name):
    assert_read_as_the_book(tmp_path, [*ROWS, [99999, name, "7A", 50, 60, 70]])


@pytest.mark.parametrize("names", [["Anna Sample", "Demo Rossi"], ["Test Student"] * 36])
def test_real_surnames_and_wholly_invented_lists_are_students(tmp_path, names):
    book = BOOK.copy()
    book.loc[: len(names) - 1, "Name"] = names
    assert_read_as_the_book(tmp_path, book)


@pytest.mark.parametrize("name", ["", 0])
def test_the_spare_rows_of_a_template_are_no_students(tmp_path, name):
    rows = [[at or "No", *row[1:]] for at, row in enumerate(ROWS)]
    assert_read_as_the_book(tmp_path, rows + [[at, name, "7C", 0, 0, 0] for at in (37, 38)])


@pytest.mark.parametrize("spelling", ["7-A", "07A", "7A.", "7/a"])
def test_punctuation_makes_no_other_class(tmp_path, spelling):
    book = BOOK.copy()
    book.loc[3:8, "Class"] = spelling
    assert_read_as_the_book(tmp_path, book)


def test_ditto_marks_repeat_the_class(tmp_path):
    classes = BOOK["Class"].mask(BOOK["Class"].duplicated(), '"')
    assert_read_as_the_book(tmp_path, {"Term 1.xlsx": {"Marks": BOOK.assign(Class=classes)}})


def test_a_long_table_may_give_each_students_class_once(tmp_path):
    table = in_long_form(BOOK).sort_values("Student ID", kind="stable").astype(object)
    table.loc[table["Student ID"].duplicated(), ["Student ID", "Name", "Class"]] = ""
    assert_read_as_the_book(tmp_path, table)


@pytest.mark.parametrize("header", [["Grade", "Min"], ["Class", "Average"]])
def test_a_small_table_beside_the_list_is_not_read(tmp_path, header):
    side = [header, ["A", 80], ["B", 65], ["C", 50], *[["", ""]] * 33]
    assert_read_as_the_book(tmp_path, [[*a, "", *b] for a, b in zip(ROWS, side, strict=True)])


@pytest.mark.parametrize("place", [0, 1, 99], ids=["above", "first", "last"])
def test_round_maxima_under_an_unknown_label_are_used_and_asked_about(tmp_path, place):
    rows = as_rows(BOOK.assign(Maths=(BOOK["Maths"] * 0.9).round(1)))
    rows.insert(place, ["", "Enintään", "", 90, 100, 100])
    assert_read_as_the_book(tmp_path, {"Term 1.xlsx": {"Marks": rows}}, ["Maths out of 90"])


def test_lists_below_one_another_take_their_headings_as_classes(tmp_path):
    rows = []
    for name, own in BOOK.groupby("Class"):
        rows += [[TREES[name]], *as_rows(own.drop(columns="Class")), []]
    questions = [f"class {name}" for name in TREES.values()]
    assert_read_as_the_book(tmp_path, {"Term 1/Juniors.csv": rows}, questions, BOOK.replace(TREES))


def test_lists_below_one_another_take_their_headings_as_subjects(tmp_path):
    rows = []
    for name, own in in_long_form(BOOK).groupby("Subject"):
        rows += [[name], *as_rows(own.drop(columns="Subject"))]
    assert_read_as_the_book(tmp_path, rows)


def test_a_heading_between_the_rows_starts_another_term(tmp_path):
    rows = [ROWS[0], ["Term 1"], *ROWS[1:], ["Term 2"], *as_rows(gradebook(1))[1:]]
    marks = read_tables(tmp_path, {"marks.csv": rows}).marks
    assert marks["term"].value_counts().to_dict() == {"Term 1": 108, "Term 2": 108}


def test_a_long_list_under_an_unknown_name_may_be_several_classes(tmp_path):
    book = gradebook(size=15).rename(columns={"Class": "Luokka"})
    assert asked(read_tables(tmp_path, {"Term 1/Juniors.csv": book})) == ["class Juniors"]


def test_numbered_papers_beside_their_sum_are_one_subject(tmp_path):
    first = BOOK["Maths"] // 2 - BOOK.index % 5
    papers = {"Maths 1": first, "Maths 2": BOOK["Maths"] - first}
    assert_read_as_the_book(tmp_path, BOOK.assign(**papers))


def test_ticks_under_a_subject_are_asked_about(tmp_path):
    assert asked(read_tables(tmp_path, BOOK.assign(French=BOOK.index % 2))) == ["subject French"]


@pytest.mark.parametrize("name", ["Attendance %", "Days Present", "Conduct Grade"])
def test_a_subject_column_may_list_other_figures(tmp_path, name):
    assert_read_as_the_book(tmp_path, in_long_form(BOOK.assign(**{name: 99 - BOOK.index % 9})))


def test_seasons_under_an_unknown_header_are_terms(tmp_path):
    terms = {"Autumn": BOOK, "Spring": gradebook(1)}
    table = pd.concat(in_long_form(own).assign(Jakso=name) for name, own in terms.items())
    assert set(read_tables(tmp_path, {"marks.csv": table}).marks["term"]) == set(terms)


def test_marks_may_carry_their_unit(tmp_path):
    assert_read_as_the_book(tmp_path, BOOK.assign(**BOOK[SUBJECTS].astype(str).add(" pts")))


@pytest.mark.parametrize(("most", "questions"), [(85, 1), (90, 1), (100, 0), (110, 1)])
def test_moodles_real_total_is_held_against_the_work_that_it_adds_up(tmp_path, most, questions):
    shares = np.linspace(0.5, 0.98, len(BOOK))
    work = {"Quiz: One (Real)": 40 * shares, "Quiz: Two (Real)": (most - 40) * shares[::-1]}
    table = BOOK[["Class"]].assign(**{"ID number": BOOK["Student ID"]}, **work)
    table["Course total (Real)"] = sum(work.values())
    reading = read_tables(tmp_path, {"Term 1/Biology Grades.csv": table.round(2)})
    assert len(reading.questions) == questions


def test_many_groups_are_numbered_as_pandas_numbers_them():
    students = np.random.default_rng(0).integers(0, 30_000, 60_000)
    keys = pd.DataFrame({"school": students // 500, "who": students, "term": np.arange(60_000) % 2})
    expected = keys.groupby(list(keys), sort=False).ngroup()
    assert number_groups(*(keys[name] for name in keys)).tolist() == expected.tolist()
