"""Invented tables with columns, cells or remarks that the vocabulary alone does not explain."""

import random
from itertools import product

import pytest
from kits.exports import read, refusal, rows, term_names

PERCENT = {"worst": 0, "best": 100}
GIVEN = ("Ana", "Ben", "Cara", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jade", "Kai", "Lena")
SEATS = list(product(("7A", "7B"), GIVEN))


def table(header, lines):
    """Each `?` is a mark from 50 to 90."""
    draw = random.Random(0)
    cells = ([draw.randint(50, 90) if cell == "?" else cell for cell in line] for line in lines)
    return header + "\n" + "".join(",".join(map(str, line)) + "\n" for line in cells)


def person(room, given):
    return f"{given} {'Holt' if room == '7A' else 'Marsh'}"


def asked(reading):
    return [question.key for question in reading.questions]


def test_cells_that_name_subjects_and_terms_give_them_under_any_header(tmp_path):
    entries = product(SEATS, ("Maths", "History"), ("Term 1", "Term 2"))
    lines = [(person(*seat), seat[0], subject, term, "?") for seat, subject, term in entries]
    reading = read(
        tmp_path, {"m.csv": table("Oppilas,Class,Aine,Jakso,Score", lines)}, scale=PERCENT
    )
    assert term_names(reading) == ["Term 1", "Term 2"]
    assert set(rows(reading, "subject")) == {("Maths",), ("History",)}
    assert reading.marks.groupby("term", observed=True)["student"].nunique().tolist() == [24, 24]
    assert not asked(reading)


@pytest.mark.parametrize("header", ["Major", "Language"])
def test_a_students_one_choice_of_subject_is_no_subject_column(tmp_path, header):
    lines = [
        (1000 + at, room, ("French", "Spanish")[at % 2], "?") for at, (room, _) in enumerate(SEATS)
    ]
    text = table(f"ID,Class,{header},Biology", lines)
    reading = read(tmp_path, {"T1.csv": text}, scale=PERCENT)
    assert rows(reading, "subject") == [("Biology",)] * 24


@pytest.mark.parametrize("header", ["Name", "Oppilas"])
def test_two_marks_for_each_name_are_not_twice_the_students(tmp_path, header):
    lines = [(person(*seat), seat[0], cycle, "?") for cycle in "xy" for seat in SEATS]
    files = {"m.csv": table(f"{header},Class,Cycle,Maths", lines)}
    assert "columns: {term: HEADER}" in refusal(tmp_path, files, scale=PERCENT)
    reading = read(tmp_path, scale=PERCENT, columns={"term": "Cycle"}, terms=["x", "y"])
    assert rows(reading, "term") == [("x",)] * 24 + [("y",)] * 24


def test_the_same_classes_in_each_block_of_a_column_are_asked_about(tmp_path):
    seats = enumerate(product(("Aamu", "Ilta"), SEATS), 1000)
    text = table("ID,Vuoro,Class,Maths", [(at, shift, seat[0], "?") for at, (shift, seat) in seats])
    reading = read(tmp_path, {"T1.csv": text}, scale=PERCENT)
    assert asked(reading) == ["classes not parted by Vuoro"]
    assert '`columns: {school: "Vuoro"}`' in reading.questions[0].text
    reading = read(tmp_path, scale=PERCENT, columns={"school": "Vuoro"})
    assert len(set(rows(reading, "school", "class"))) == 4
    assert not asked(reading)


def test_boys_before_girls_in_each_class_raise_no_question(tmp_path):
    lines = [(1000 + at, room, "PT"[at % 12 // 6], "?") for at, (room, _) in enumerate(SEATS)]
    text = table("ID,Class,Sukupuoli,Maths", lines)
    assert not asked(read(tmp_path, {"T1.csv": text}, scale=PERCENT))


@pytest.mark.parametrize(
    ("header", "years", "streams", "classes", "questions"),
    [
        ("Khối", ("10", "11"), ("A1", "A2"), {"10A1", "10A2", "11A1", "11A2"}, []),
        ("Série", ("6º ano", "7º ano"), "AB", {"6A", "6B", "7A", "7B"}, ["year group in Série"]),
    ],
)
def test_streams_are_parted_by_year(tmp_path, header, years, streams, classes, questions):
    seats = enumerate(product(years, streams, GIVEN), 1000)
    text = table(f"ID,{header},Class,Maths", [(at, *seat[:2], "?") for at, seat in seats])
    reading = read(tmp_path, {"T1.csv": text}, scale=PERCENT)
    assert set(reading.marks["class"]) == classes
    assert asked(reading) == questions


def test_an_unknown_status_beside_a_fraction_of_the_marks_is_asked_about(tmp_path):
    lines = [
        (1000 + at, room, *(("Eronnut", 12) if at % 8 == 0 else ("Läsnä", "?")))
        for at, (room, _) in enumerate(SEATS)
    ]
    reading = read(tmp_path, {"T1.csv": table("ID,Class,Tila,Maths", lines)}, scale=PERCENT)
    assert asked(reading) == ["students with Tila Eronnut"]
    reading = read(tmp_path, scale=PERCENT, vocabulary={"not_students": ["Eronnut"]})
    assert len(rows(reading, "score")) == 21


@pytest.mark.parametrize("is_mean", [True, False])
def test_the_numbers_tell_whether_media_is_a_subject(tmp_path, is_mean):
    draw = random.Random(1)
    marks = [[draw.randint(30, 99) for _ in range(3)] for _ in SEATS]
    lines = [
        (1000 + at, SEATS[at][0], first, second, (first + second) / 2 if is_mean else third)
        for at, (first, second, third) in enumerate(marks)
    ]
    reading = read(tmp_path, {"T1.csv": table("ID,Class,Maths,Art,Media", lines)}, scale=PERCENT)
    assert ("Media" in set(reading.marks["subject"])) != is_mean
    assert not asked(reading)


@pytest.mark.parametrize("pattern", ["{subject}/{room}.csv", "{room}/{subject} {room}.csv"])
def test_a_folder_for_each_subject_or_class_is_no_term(tmp_path, pattern):
    files = {
        pattern.format(subject=subject, room=room): table(
            "Name,Score", [(person(room, given), "?") for given in GIVEN]
        )
        for subject, room in product(("Maths", "History"), ("7A", "7B"))
    }
    reading = read(tmp_path, files, scale=PERCENT)
    assert len(reading.terms) == 1
    assert len(set(rows(reading, "class", "subject"))) == 4


@pytest.mark.parametrize(
    "terms",
    [
        ("1º Bimestre", "2º Bimestre"),
        ("Primer trimestre", "Segundo trimestre"),
        ("Ganjil", "Genap"),
    ],
)
def test_terms_in_other_languages_are_put_in_order(tmp_path, terms):
    lines = [(1000 + at, room, "?") for at, (room, _) in enumerate(SEATS)]
    files = {f"{term}.csv": table("ID,Class,Maths", lines[at:]) for at, term in enumerate(terms)}
    assert term_names(read(tmp_path, files, scale=PERCENT)) == list(terms)


def test_a_code_outside_the_scale_is_not_blamed_on_the_scale(tmp_path):
    lines = [(1000 + at, room, "?" if at % 4 else 999) for at, (room, _) in enumerate(SEATS)]
    message = refusal(tmp_path, {"T1.csv": table("ID,Class,Maths", lines)}, scale=PERCENT)
    assert "vocabulary: {missing: ...}" in message
    assert len(rows(read(tmp_path, scale=PERCENT, vocabulary={"missing": ["999"]}), "score")) == 18


@pytest.mark.parametrize("label", ["Average", "Keskiarvo"])
def test_a_very_long_list_without_ids_loses_its_classes_averages(tmp_path, label):
    draw, lines = random.Random(0), []
    for room in range(1, 52):
        marks = [[draw.randint(30, 99), draw.randint(30, 99)] for _ in range(100)]
        names = ("".join(draw.sample("abcdefghij", 6)).title() + " Holt" for _ in marks)
        lines += [(f"7A{room}", name, *own) for name, own in zip(names, marks, strict=True)]
        lines.append((f"7A{room}", label, *(sum(own) / 100 for own in zip(*marks, strict=True))))
    reading = read(tmp_path, {"T1.csv": table("Class,Name,Maths,Art", lines)}, scale=PERCENT)
    assert len(reading.marks) == 2 * 5100


@pytest.mark.parametrize(("remark", "questions"), [("(left)", []), ("*", ["not students by Name"])])
def test_a_remark_after_the_name_marks_a_leavers_zeros(tmp_path, remark, questions):
    lines = [
        (at, f"{person(*seat)} {remark}", seat[0], 0)
        if at % 8 == 0
        else (at, person(*seat), seat[0], "?")
        for at, seat in enumerate(SEATS, 1000)
    ]
    reading = read(tmp_path, {"T1.csv": table("ID,Name,Class,Maths", lines)}, scale=PERCENT)
    assert (len(rows(reading, "score")), asked(reading)) == (21, questions)


@pytest.mark.parametrize("label", ["Out of", "Max", "Total Marks"])
def test_a_second_header_row_may_hold_only_the_maximum(tmp_path, label):
    lines = [
        ("", "", f"{label} 200", f"{label} 100"),
        *((at, "7A", 120, 70) for at in range(1000, 1012)),
    ]
    reading = read(tmp_path, {"T1.csv": table("ID,Class,Maths,Art", lines)}, scale=PERCENT)
    assert set(rows(reading, "subject", "score")) == {("Maths", "60"), ("Art", "70")}


def test_a_month_in_a_header_is_no_maximum(tmp_path):
    text = table("ID,Class,Toán tháng 9", [(at, "7A", 4.5) for at in range(1000, 1012)])
    assert set(rows(read(tmp_path, {"T1.csv": text}), "score")) == {("4.5",)}


def test_an_elective_is_neither_a_warning_nor_missing_marks(tmp_path):
    lines = [
        (at, room, "?", "?" if room == "7A" else "") for at, (room, _) in enumerate(SEATS, 1000)
    ]
    reading = read(tmp_path, {"T1.csv": table("ID,Class,Maths,Art", lines)}, scale=PERCENT)
    assert [(note.code, note.warning) for note in reading.notes] == [("electives", False)]
    assert reading.files[0].missing == 0


def test_unrounded_marks_are_not_taken_for_ids(tmp_path):
    lines = [(room, f"{50 + at / 7 + 0.000011:.6f}", "?") for at, (room, _) in enumerate(SEATS)]
    reading = read(tmp_path, {"T1.csv": table("Class,Maths,Art", lines)}, scale=PERCENT)
    assert len(rows(reading, "score")) == 48


def test_a_starred_mark_is_the_mark(tmp_path):
    text = table("ID,Class,Maths", [(at, "7A", "47*") for at in range(1000, 1012)])
    assert rows(read(tmp_path, {"T1.csv": text}, scale=PERCENT), "score") == [("47",)] * 12


def test_classwork_beside_an_exam_is_offered_as_a_pair(tmp_path):
    lines = [(at, "7A", "Maths", "?", "?") for at in range(1000, 1012)]
    files = {"T1.csv": table("ID,Class,Subject,Classwork,Final exam", lines)}
    assert "`columns: {score: ..., exam: ...}`" in refusal(tmp_path, files, scale=PERCENT)
    reading = read(tmp_path, scale=PERCENT, columns={"score": "Classwork", "exam": "Final exam"})
    assert reading.marks[["score", "exam"]].count().tolist() == [12, 12]
