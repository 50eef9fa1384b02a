"""Which column holds the classes, whose a file is, and names that must stay apart."""

from itertools import chain

import numpy as np
import pandas as pd
import pytest
from kits.exports import all_notes, rows, term_names
from kits.gradebooks import SUBJECTS, as_rows, asked, gradebook, in_long_form, marks_of, read_tables

from classlens.configs import InputError
from classlens.tasks.exports import describe_reading

BOOK = gradebook()
MEAN = BOOK[SUBJECTS].mean(axis=1)


@pytest.mark.parametrize("names", ["LMH", ["Pass", "Second", "First"], "ZYX", ["III", "II", "I"]])
def test_bands_of_results_are_not_the_classes(tmp_path, names):
    bands = pd.qcut(MEAN, 3, labels=list(names))
    table = BOOK.rename(columns={"Class": "Section"}).assign(Class=bands)
    assert marks_of(read_tables(tmp_path, table)) == marks_of(BOOK)


def test_bands_alone_are_refused_with_advice_that_finds_the_classes(tmp_path):
    bands = pd.qcut(MEAN, 3, labels=["Low", "Middle", "High"])
    table = BOOK.rename(columns={"Class": "Afdeling"}).assign(Class=bands)
    with pytest.raises(InputError, match="bands of results"):
        read_tables(tmp_path, table)
    assert marks_of(read_tables(tmp_path, table, columns={"class": "Afdeling"})) == marks_of(BOOK)


@pytest.mark.parametrize(
    ("header", "years", "is_asked"),
    [
        ("GradeID", ("G-07", "G-08"), False),
        ("Std", ("VII", "VIII"), False),
        ("Grade", ("Grade 7", "Grade 8"), False),
        ("Standard", (7, 8), False),
        ("Leerjaar", (7, 8), True),
        ("Tingkat", ("VII", "VIII"), True),
    ],
)
def test_a_class_in_two_columns(tmp_path, header, years, is_asked):
    book = gradebook(classes=["7A", "7B", "8A", "8B"])
    table = book.assign(Class=book["Class"].str[1], **{header: np.repeat(years, 24)})
    reading = read_tables(tmp_path, table.rename(columns={"Class": "Section"}))
    assert marks_of(reading) == marks_of(book)
    assert asked(reading) == [f"year group in {header}"] * is_asked


@pytest.mark.parametrize("gap", [[], [""]])
@pytest.mark.parametrize("heading", ["Class: {}", "{}", ""])
def test_lists_side_by_side(tmp_path, gap, heading):
    book = gradebook(classes=["Ash", "Elm", "Oak"]).drop(index=[20, 21])
    lists = []
    for name, own in book.groupby("Class"):
        table = as_rows(own.drop(columns="Class") if heading else own)
        width = len(table[0])
        title = [[heading.format(name), *[""] * (width - 1)]] if heading else []
        lists.append([row + gap for row in (*title, *table, *[[""] * width] * (12 - len(own)))])
    reading = read_tables(tmp_path, [[*chain(*row)] for row in zip(*lists, strict=True)])
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [])


@pytest.mark.parametrize(
    "path", ["{c}/{s} {c}", "{s} {c}", "{c}_{s}", "{s}/{c}", "{c}/{s} - Mrs Holt", "{s} {c} marks"]
)
@pytest.mark.parametrize("classes", [("JSS1A", "JSS1B"), ("7 Red", "7 Blue"), ("VII-A", "VII-B")])
def test_class_and_subject_in_a_files_name(tmp_path, path, classes):
    book = gradebook(classes=classes).drop(columns="Science")
    files = {
        f"Term 1/{path.format(c=name, s=subject)}.csv": own[["Name", "Score"]]
        for (name, subject), own in in_long_form(book).groupby(["Class", "Subject"])
    }
    reading = read_tables(tmp_path, files)
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [])


def in_sections(names):
    """Each subject deals the students into three sections afresh."""
    rng = np.random.default_rng(0)
    table = in_long_form(BOOK)
    numbers = np.concatenate([rng.permutation(36) % 3 + 1 for _ in SUBJECTS])
    labels = map(names.format, table["Subject"].str[:2], numbers)
    return table.assign(Class=list(labels))


@pytest.mark.parametrize("names", ["{1}", "Period {1}", "Set {1}", "7{0}{1}"])
@pytest.mark.parametrize("dropped", [[], ["Name"]])
def test_each_subjects_sections_are_classes_of_their_own(tmp_path, names, dropped):
    reading = read_tables(tmp_path, in_sections(names).drop(columns=dropped))
    assert pd.Series(rows(reading, "class")).value_counts().tolist() == [12] * 9
    assert reading.marks["followed"].all()


@pytest.mark.parametrize("dropped", [["Subject"], ["Subject", "Name"]])
def test_ids_in_several_sections_are_no_roll_numbers(tmp_path, dropped):
    marks = read_tables(tmp_path, in_sections("7{0}{1}").drop(columns=dropped)).marks
    assert (len(marks), marks["student"].nunique(), marks["followed"].all()) == (108, 36, True)


@pytest.mark.parametrize("dropped", [[], ["Name"]])
@pytest.mark.parametrize("form", ["{}", "HS{:03}"])
def test_roll_numbers_are_still_known(tmp_path, form, dropped):
    rolls = BOOK.groupby("Class").cumcount().add(1).map(form.format)
    marks = read_tables(tmp_path, BOOK.assign(**{"Student ID": rolls}).drop(columns=dropped)).marks
    assert (marks["student"].nunique(), marks["followed"].any()) == (36, False)


@pytest.mark.parametrize("header", ["Set", "Teaching Group"])
def test_in_a_long_table_the_teaching_group_outranks_the_form(tmp_path, header):
    table = in_long_form(BOOK).rename(columns={"Class": "Form"})
    reading = read_tables(tmp_path, table.assign(**{header: in_sections("7{0}{1}")["Class"]}))
    assert set(reading.marks["class"]) == set(in_sections("7{0}{1}")["Class"])


def test_a_swapped_name_and_class_are_put_back(tmp_path):
    table = BOOK.copy()
    table.loc[5, ["Name", "Class"]] = table.loc[5, ["Class", "Name"]].to_numpy()
    assert marks_of(read_tables(tmp_path, table)) == marks_of(BOOK)


@pytest.mark.parametrize(
    "form", ["Mrs {}", "Anna {}", "{}, Anna", "A. {}", "Cô {}", "Room 4 - Mr. {}"]
)
def test_classes_named_after_teachers_are_numbered_until_that_is_allowed(tmp_path, form):
    book = gradebook(classes=[form.format(name) for name in ("Holt", "Reed", "Marsh")])
    reading = read_tables(tmp_path, book)
    assert "Holt" not in describe_reading(reading) + reading.marks.to_csv()
    assert reading.marks["class"].nunique() == 3
    assert asked(reading) == ["classes numbered to hide names"]
    reading = read_tables(tmp_path, book, confirmed="classes named after people")
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [])


def test_other_names_of_classes_are_left_alone(tmp_path):
    book = gradebook(
        classes=["Red Kites", "Upper Sixth", "Oak", "Year Seven", "Toán Tin", "1 1", "11"]
    )
    reading = read_tables(tmp_path, book)
    assert (marks_of(reading), asked(reading)) == (marks_of(book), [])


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [("Hóa", "Họa", 2), ("Hóa học", "Hoá", 1), ("Hoa", "Hóa", 1), ("Vẽ", "Vệ", 2), ("Vẽ", "Ve", 1)],
)
def test_subjects_that_differ_in_their_accents(tmp_path, first, second, count):
    files = {
        f"HK{at + 1}.csv": gradebook(at).iloc[:, :4].rename(columns={"Maths": name})
        for at, name in enumerate([first, second])
    }
    assert read_tables(tmp_path, files).marks["subject"].nunique() == count


def by_term(names):
    return pd.concat(gradebook(at).assign(Term=name) for at, name in enumerate(names))


@pytest.mark.parametrize("names", [["-2", "-1", "1", "2"], ["-0.5", "0.5", "1.5"], ["1.5", "15"]])
def test_terms_that_differ_in_sign_or_point(tmp_path, names):
    assert term_names(read_tables(tmp_path, {"marks.csv": by_term(names[::-1])})) == names


@pytest.mark.parametrize(
    ("in_august", "in_january"),
    [
        (["Spring 2026", "Autumn 2026"], ["Autumn 2026", "Spring 2026"]),
        (["November", "March"], ["March", "November"]),
    ],
)
def test_an_order_that_rests_on_the_years_start_is_a_question(tmp_path, in_august, in_january):
    reading = read_tables(tmp_path, {"marks.csv": by_term(in_january)})
    assert (term_names(reading), asked(reading)) == (in_august, ["school year starts in August"])
    for month, order in ((1, in_january), (9, in_august)):
        reading = read_tables(tmp_path, {}, school_year_starts=month)
        assert (term_names(reading), asked(reading)) == (order, [])


@pytest.mark.parametrize("names", [["Autumn 2025", "Spring 2026"], ["Spring 2025", "Fall 2025"]])
def test_other_orders_raise_none(tmp_path, names):
    assert asked(read_tables(tmp_path, {"marks.csv": by_term(names)})) == []


NORTH = BOOK.assign(School="North")
OTHERS = gradebook(1, ["9X", "9Y"], first_id=70001)


@pytest.mark.parametrize(
    ("files", "schools"),
    [
        ({"North/T1.csv": NORTH, "South/T2.csv": OTHERS}, {"North", "South"}),
        ({"North/T1.csv": NORTH, "Nor/T1.csv": OTHERS}, {"North", "Nor"}),
        ({"North/T1.csv": BOOK, "South/T2.csv": OTHERS}, {"North", "South"}),
        ({"T1.csv": NORTH, "T1 (1).csv": OTHERS}, {"North", ""}),
    ],
)
def test_a_file_is_never_filed_under_another_files_school(tmp_path, files, schools):
    reading = read_tables(tmp_path, files)
    assert set(reading.marks["school"]) == schools
    assert asked(reading)
    reading = read_tables(tmp_path, files, school="North")
    assert (set(reading.marks["school"]), asked(reading)) == ({"North"}, [])


def test_the_same_students_are_of_the_same_school(tmp_path):
    reading = read_tables(tmp_path, {"T1.csv": NORTH, "T2.csv": gradebook(1)})
    assert (set(reading.marks["school"]), asked(reading)) == ({"North"}, [])


@pytest.mark.parametrize(
    ("encoding", "subject", "classes"),
    [("cp1251", "Алгебра", ["7А", "7Б"]), ("cp1250", "Český jazyk", ["7A", "7B"])],
)
def test_text_in_any_code_page(tmp_path, encoding, subject, classes):
    book = gradebook(classes=classes).rename(columns={"Maths": subject})
    files = {"T1.csv": book.to_csv(index=False).encode(encoding)}
    assert marks_of(read_tables(tmp_path, files)) == marks_of(book)
    assert marks_of(read_tables(tmp_path, files, encoding=encoding)) == marks_of(book)
    assert marks_of(read_tables(tmp_path, files, encoding="cp850")) != marks_of(book)


def test_check_says_once_what_holds_for_many_files(tmp_path):
    files = {f"T{at}.csv": gradebook(at).assign(Age=12) for at in (1, 2, 3)}
    reading = read_tables(tmp_path, files)
    assert "Class: column Class (vocabulary)" in all_notes(reading)
    assert describe_reading(reading).count("Not read: Age") == 1
