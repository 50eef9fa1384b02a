"""Columns, rows and sheets that hold no marks, under labels that no vocabulary knows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from kits.exports import all_notes, term_names
from kits.gradebooks import SUBJECTS, as_rows, asked, gradebook, in_long_form, marks_of, read_tables

from classlens.configs import InputError
from classlens.tasks.exports import read_sheets
from classlens.tasks.exports.detect import layouts

BOOK = gradebook()
MARKS = BOOK[SUBJECTS]
TOTAL = MARKS.sum(axis=1)
RNG = np.random.default_rng(1)
NO_SUBJECTS = {
    "row number": BOOK.index + 1,
    "row number with gaps": np.cumsum(RNG.choice([1, 1, 2, 3], len(BOOK))),
    "row number from 0": BOOK.index,
    "number in the class": BOOK.groupby("Class").cumcount() + 41,
    "rank": TOTAL.rank(ascending=False, method="min"),
    "rank in the class": TOTAL.groupby(BOOK["Class"]).rank(ascending=False, method="min"),
    "dense rank": TOTAL.rank(ascending=False, method="dense"),
    "rank in a larger school": 2 * TOTAL.rank(ascending=False, method="min") + 20,
    "rank in one subject": BOOK["Maths"].rank(ascending=False),
    "percentile": (100 * TOTAL.rank(pct=True)).round(),
    "sum": TOTAL,
    "mean": (TOTAL / 3).round(2),
    "whole mean": (TOTAL / 3).round(),
    "mean cut short": TOTAL // 3,
    "weighted mean": (MARKS @ [0.5, 0.3, 0.2]).round(1),
    "mean of two": MARKS[["Maths", "Science"]].mean(axis=1),
    "best mark": MARKS.max(axis=1),
    "class mean": BOOK.groupby("Class")["Maths"].transform("mean").round(1),
    "room": BOOK["Class"].map({"7A": 61, "7B": 74, "7C": 55}),
    "constant": 50,
    "absences": RNG.poisson(1.2, len(BOOK)),
}


@pytest.mark.parametrize("kind", NO_SUBJECTS)
def test_a_column_that_arithmetic_explains_is_no_subject(tmp_path, kind):
    table = BOOK.copy()
    table.insert([3, 6, 0][len(kind) % 3], "Xyz", NO_SUBJECTS[kind])
    reading = read_tables(tmp_path, table)
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), [])


def test_several_such_columns_beside_unknown_subjects(tmp_path):
    book = BOOK.rename(columns={"Maths": "Matikka", "English": "Englanti", "Science": "Natuur"})
    kinds = ["row number", "absences", "sum", "mean", "rank", "rank in the class"]
    extras = {f"X{at}x": NO_SUBJECTS[kind] for at, kind in enumerate(kinds)}
    reading = read_tables(tmp_path, book.assign(**extras))
    assert marks_of(reading) == marks_of(book)
    assert asked(reading) == ["subject Matikka", "subject Englanti", "subject Natuur"]


@pytest.mark.parametrize("seed", range(12))
def test_real_marks_under_unknown_headers_are_kept(tmp_path, seed):
    """On a coarse scale and in small classes, where patterns come about most easily."""
    book = gradebook(seed, ["7A", "7B", "7C"][: 1 + seed % 4], 10 + seed).rename(
        columns={"Science": "Natuur"}
    )
    book.iloc[:, 3:] = book.iloc[:, 3:] // [1, 10, 20][seed % 3]
    book = book.sort_values("Natuur") if seed % 2 else book
    scale = {"worst": 0, "best": [100, 10, 5][seed % 3]}
    assert marks_of(read_tables(tmp_path, book, scale=scale)) == marks_of(book)


@pytest.mark.parametrize("values", [RNG.integers(1, 7, 36), RNG.integers(80, 140, 36)])
def test_numbers_unlike_the_marks_are_left_out_with_a_question(tmp_path, values):
    reading = read_tables(tmp_path, BOOK.assign(Xyz=values))
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), ["no subject Xyz"])


@pytest.mark.parametrize("name", ["Chemistry Lab", "Motivation", "Maths anxiety"])
def test_a_likely_subject_is_read_with_a_question(tmp_path, name):
    book = BOOK.assign(**{name: gradebook(5)["Maths"]})
    reading = read_tables(tmp_path, book)
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [f"subject {name}"])


def test_common_subjects_raise_no_question(tmp_path):
    names = ["English Literature", "AP Biology", "Algebra II", "US History", "Business Studies"]
    names += ["Extended Project", "Dutch", "Tiếng Pháp", "Histoire", "Computer Science", "RE"]
    book = BOOK.assign(**{name: gradebook(at + 1)["Maths"] for at, name in enumerate(names)})
    reading = read_tables(tmp_path, book)
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [])


@pytest.mark.parametrize(
    "headers",
    [
        ("{} Theory", "{} Practical", "{} Total"),
        ("{}_P1", "{}_P2", "{}_Tot"),
        ("{} CA (30)", "{} Exam (70)", "{} Total (100)"),
        ("{} Written", "{} Oral", "{}"),
        ("Theory {}", "Practical {}", "Total {}"),
    ],
)
@pytest.mark.parametrize("is_known", [True, False])
def test_parts_beside_their_total_are_one_subject(tmp_path, headers, is_known):
    book = BOOK if is_known else BOOK.rename(columns={"Science": "Natuur"})
    table = book.iloc[:, :3].copy()
    for subject in book.columns[3:]:
        part = np.random.default_rng(ord(subject[0])).integers(5, 20, len(book))
        for header, marks in zip(headers, (part, book[subject] - part, book[subject]), strict=True):
            table[header.format(subject)] = marks
    reading = read_tables(tmp_path, table)
    assert marks_of(reading) == marks_of(book)
    assert asked(reading) == ([] if is_known else ["subject Natuur"])


def test_a_books_final_grade_outranks_parts_named_like_subjects(tmp_path):
    table = BOOK.rename(
        columns={"Maths": "Reading", "Science": "Writing", "English": "Final Grade"}
    )
    reading = read_tables(tmp_path, {"Term 1/English.csv": table})
    assert marks_of(reading) == marks_of(BOOK.drop(columns=["Maths", "Science"]))


def test_parts_and_their_total_as_rows(tmp_path):
    parts = {"Maths Oral": 10, "Maths Written": BOOK["Maths"] - 10}
    table = in_long_form(BOOK.assign(**parts).rename(columns={"Maths": "Maths Total"}))
    assert marks_of(read_tables(tmp_path, table)) == marks_of(BOOK)


@pytest.mark.parametrize("header", ["course", "term", "Period", "Year"])
def test_marks_under_the_header_of_a_label(tmp_path, header):
    book = BOOK.rename(columns={"Science": header})
    reading = read_tables(tmp_path, book)
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [f"subject {header}"])


def test_percentages_in_a_format_that_drops_their_sign(tmp_path, monkeypatch):
    def as_binary_excel(document, encoding):
        return [replace(sheet, hides_percent_signs=True) for sheet in read_sheets(document)]

    table = BOOK.assign(Maths=BOOK["Maths"].where(BOOK["Class"] != "7B", BOOK["Maths"] / 100))
    with pytest.raises(InputError, match="class 7B exceeds 1"):
        read_tables(tmp_path, table)
    monkeypatch.setattr(layouts, "read_sheets", as_binary_excel)
    reading = read_tables(tmp_path, table)
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), [])
    half_a_mark = BOOK.assign(Maths=BOOK["Maths"].where(BOOK.index > 0, 0.5))
    assert asked(read_tables(tmp_path, half_a_mark)) == ["percentages in Maths"]


@pytest.mark.parametrize("labels", [("Pisteet", "Plaats"), ("Mark", "Rank")])
def test_a_subject_over_its_mark_and_rank(tmp_path, labels):
    ranks = MARKS.rank(ascending=False, method="min")
    body = pd.concat(
        [BOOK.iloc[:, :3], *(pd.concat([MARKS[s], ranks[s]], axis=1) for s in SUBJECTS)], axis=1
    )
    top = [*BOOK.columns[:3], *(cell for subject in SUBJECTS for cell in (subject, ""))]
    reading = read_tables(tmp_path, [top, ["", "", "", *labels * 3], *as_rows(body)[1:]])
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), [])


def test_in_one_subjects_book_the_total_is_the_mark(tmp_path):
    part = RNG.integers(5, 20, len(BOOK))
    table = BOOK.iloc[:, :3].assign(Cells=part, Webs=BOOK["Science"] - part, Som=BOOK["Science"])
    reading = read_tables(tmp_path, {"Term 1/Science.csv": table})
    assert marks_of(reading) == marks_of(BOOK.drop(columns=["Maths", "English"]))
    with pytest.raises(InputError, match="score"):
        read_tables(tmp_path, {"Term 1/Science.csv": table.drop(columns="Som")})


def with_footers(book, footers):
    """Each class's list, followed by a row for each label and its figure."""
    blocks = []
    for name, own in book.groupby("Class"):
        rows = [
            {"Name": label, "Class": name, **figure(own[SUBJECTS]).round(1)}
            for label, figure in footers.items()
        ]
        blocks += [own.astype(object), pd.DataFrame(rows, dtype=object)]
    return pd.concat(blocks)


FOOTERS = [
    {"Gemiddelde": pd.DataFrame.mean},
    {"Hoogste cijfer": pd.DataFrame.max, "Laagste cijfer": pd.DataFrame.min},
    {"Mediaan": pd.DataFrame.median, "Spreiding": pd.DataFrame.std},
    {"Voldoendes": lambda marks: (marks >= 60).sum(), "Klas gemiddelde": pd.DataFrame.mean},
    {"National average": lambda marks: marks.mean() * 0 + 60},
    {"Target": lambda marks: marks.iloc[0] + 1, "Pass mark": lambda marks: marks.min() * 0 + 40},
]


@pytest.mark.parametrize("footers", FOOTERS, ids=lambda footers: next(iter(footers)))
@pytest.mark.parametrize("layout", ["ids", "labels as ids", "names", "sheets"])
def test_a_row_that_sums_up_is_no_student(tmp_path, footers, layout):
    table = with_footers(BOOK, footers)
    if layout == "labels as ids":
        table["Student ID"] = table["Student ID"].where(
            table["Student ID"].notna(), table.pop("Name")
        )
    elif layout != "ids":
        table = table.drop(columns="Student ID")
    if layout == "sheets":
        sheets = {name: own.drop(columns="Class") for name, own in table.groupby("Class")}
        table = {"Term 1.xlsx": sheets}
    reading = read_tables(tmp_path, table)
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), [])


@pytest.mark.parametrize(("room", "above"), [("7C", 24), ("Alle", 0)])
def test_a_mean_is_no_student_even_with_an_id(tmp_path, room, above):
    table = [*as_rows(BOOK), [99999, "Gemiddelde", room, *MARKS[above:].mean().round(1)]]
    assert marks_of(read_tables(tmp_path, table)) == marks_of(BOOK)


def test_a_student_with_full_marks_is_not_the_row_of_the_highest(tmp_path):
    book = BOOK.copy()
    book.loc[[30, 31, 32], SUBJECTS] = 90 + 10 * np.eye(3, dtype=int)
    book.loc[35, SUBJECTS] = 100
    assert marks_of(read_tables(tmp_path, book.drop(columns="Student ID"))) == marks_of(book)


def test_the_last_student_may_be_the_best_or_lack_an_id(tmp_path):
    book = BOOK.assign(Total=TOTAL).sort_values(["Class", "Total"]).drop(columns="Total")
    reading = read_tables(tmp_path, book.drop(columns="Student ID"))
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), [])
    book["Student ID"] = book["Student ID"].astype(str).where(book.index != book.index[-1], "")
    reading = read_tables(tmp_path, book)
    assert marks_of(reading) == marks_of(BOOK)
    assert asked(reading) == ["students without an id in exports/Term 1.csv"]


IS_OUT = BOOK.index.isin([3, 14, 15, 30])


@pytest.mark.parametrize(
    ("header", "current", "gone", "question"),
    [
        ("Status", "Active", "Left", False),
        ("Enrollment Status", "A", "Withdrawn", False),
        ("Role", "Student", "Teacher", False),
        ("Type", "Learner", "Teaching Assistant", False),
        ("Active", "Y", "N", False),
        ("Enrolled", 1, 0, False),
        ("Leaver", "", "Yes", False),
        ("Ghi chú", "", "Chuyển trường", False),
        ("Status", "A", "Z", True),
        ("Leaving date", "", "2025-10-03", False),
        ("Uitgeschreven op", "", "2025-10-03", True),
        ("Tila", "Läsnä", "Eronnut", True),
    ],
)
def test_leavers_and_staff_with_zeros_are_left_out(tmp_path, header, current, gone, question):
    table = BOOK.assign(**{header: np.where(IS_OUT, gone, current)})
    table.loc[IS_OUT, SUBJECTS] = 0
    reading = read_tables(tmp_path, table)
    assert marks_of(reading) == marks_of(BOOK[~IS_OUT])
    assert asked(reading) == [f"not students by {header}"] * question
    assert header in all_notes(reading)


def test_a_status_is_asked_about_and_other_columns_are_no_status(tmp_path):
    table = BOOK.assign(
        Status=np.where(IS_OUT, "Z", "A"),
        Hand=np.where(IS_OUT, "Left", "Right"),
        Father=np.where(IS_OUT, "Teacher", "Farmer"),
    )
    reading = read_tables(tmp_path, table)
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), ["students with Status Z"])
    reading = read_tables(tmp_path, table, vocabulary={"not_students": "Z"})
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK[~IS_OUT]), [])


BY_CLASS = dict(list(BOOK.groupby("Class")))
UNNAMED = {name: own.drop(columns="Class") for name, own in BY_CLASS.items()}


@pytest.mark.parametrize(
    "sheets",
    [
        {"Everyone": BOOK, **BY_CLASS},
        {**UNNAMED, "Tutti": BOOK.sort_values("Maths")},
        {"Tutti": BOOK.drop(columns="Class"), **UNNAMED},
        {"Tutti": BOOK, "Best ten": BOOK.nlargest(10, "Maths")},
        {"Tutti": BOOK, "Tutti (2)": BOOK},
        {"Tutti": BOOK, **{s: BOOK.iloc[:, :3].assign(Score=BOOK[s]) for s in SUBJECTS}},
        {"Tutti": in_long_form(BOOK), **BY_CLASS},
        {"Tutti": BOOK.assign(Total=TOTAL).drop(columns="Student ID"), **BY_CLASS},
    ],
)
def test_a_sheet_that_repeats_others_is_no_term(tmp_path, sheets):
    reading = read_tables(tmp_path, {"results.xlsx": sheets})
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), [])
    assert term_names(reading) == ["results"]


HALVED = BOOK.assign(Maths=BOOK["Maths"] / 2)


@pytest.mark.parametrize(
    "header",
    [
        "Maths /50",
        "Maths (out of 50)",
        "Maths (Max 50)",
        "Maths [50 pts]",
        "Maths (Max. Marks: 50)",
        "Maths (50)",
        "Maths_out_of_50",
    ],
)
def test_a_maximum_in_a_header_is_used(tmp_path, header):
    reading = read_tables(tmp_path, HALVED.rename(columns={"Maths": header}))
    assert marks_of(reading) == marks_of(BOOK)
    assert asked(reading) == ["Maths (50) out of 50"] * (header == "Maths (50)")


def with_own_maxima(header):
    table = in_long_form(BOOK)
    most = table["Class"].map({"7A": 100, "7B": 50, "7C": 80})
    return table.assign(Score=table["Score"] * most / 100, **{header: most})


HEADER, *BODY = as_rows(HALVED)
MAXIMA = {
    "cells": BOOK.assign(Maths=HALVED["Maths"].astype(str) + "/50"),
    "row": [HEADER, ["", "Out of", "", 50, 100, 100], *BODY],
    "row of max marks": [HEADER, ["Max marks", "", "", 50, 100, 100], *BODY],
    "row at the foot": [HEADER, *BODY, ["", "Points possible", "", 50, 100, 100]],
    "row above": [["", "", "Maximum", 50, 100, 100], HEADER, *BODY],
    "second header row": [HEADER, ["", "", "", "/50", "/100", "/100"], *BODY],
    "title": [["Maximum marks: 50"], HEADER, *as_rows(BOOK.assign(**MARKS / 2))[1:]],
    "subject's column": HALVED.assign(**{"Maths Max": 50}),
    "highest marks": [*as_rows(BOOK), ["", "Max", "", *MARKS.max()]],
    **{name: with_own_maxima(name) for name in ("Max Score", "PointsPossible", "Total Marks")},
    "subject's name": in_long_form(HALVED.rename(columns={"Maths": "Maths (/50)"})),
    "percent too": with_own_maxima("Out of").assign(Percent=in_long_form(BOOK)["Score"]),
}


@pytest.mark.parametrize("table", MAXIMA.values(), ids=MAXIMA)
def test_a_maximum_elsewhere_is_used(tmp_path, table):
    reading = read_tables(tmp_path, table)
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), [])


def test_a_column_that_behaves_as_a_maximum_is_used_with_a_question(tmp_path):
    reading = read_tables(tmp_path, with_own_maxima("Uit"))
    assert (marks_of(reading), asked(reading)) == (marks_of(BOOK), ["Score out of Uit"])


def test_without_a_scale_several_maxima_make_percentages(tmp_path):
    reading = read_tables(tmp_path, with_own_maxima("Out of"), scale="observed")
    assert marks_of(reading) == marks_of(BOOK)


@pytest.mark.parametrize(
    "form", ["{} B+", "{} (A-)", "B {}", "C+ ({}%)", "{}% B", "{}/B", "{} - A"]
)
def test_a_mark_beside_its_letter(tmp_path, form):
    assert marks_of(read_tables(tmp_path, BOOK.assign(**MARKS.map(form.format)))) == marks_of(BOOK)
