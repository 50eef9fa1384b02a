"""Exports of grade systems beyond the plain case, and the advice of each refusal, followed."""

import io
import zipfile

import openpyxl
import pyarrow as pa
import pytest
import xlsxwriter
from kits.exports import CASES, all_notes, read, refusal, rows
from kits.gradebooks import OUT_OF_100, asked, gradebook, marks_of, read_tables

from classlens.tasks.exports.formats import sheet

CANVAS_FILE = "Fall 2025/2025-12-19T1504_Grades-Biology.csv"
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,Cells (71),Webs (72)"
MOODLE = (
    "First name,Last name,ID number,Department,Email address,Quiz: One (Real),Course total ({})"
)
BLACKBOARD = "Last Name,First Name,Username,Student ID,Availability,Essay [Total Pts: 20 Score] |3,"
BRIGHTSPACE = "OrgDefinedId,Username,Section,{0} Numerator,{0} Denominator,{1} Numerator,{1} Denominator,End-of-Line Indicator"  # noqa: E501
EXPORTS = {
    "Canvas, override": (
        CANVAS_FILE,
        f"{CANVAS},Current Score,Override Score\nA,1,s1,a,9A,5,6,40,63\nB,2,s2,b,9A,7,8,91,\n",
    ),
    "Canvas, one period": (
        CANVAS_FILE,
        f"{CANVAS},Homework Current Score (Q1 (25-26)),Current Score (Q1 (25-26))\n"
        "A,1,s1,a,9A,5,6,9,63\nB,2,s2,b,9A,7,8,9,91\n",
    ),
    "Moodle, colons": (
        "T1/Biology Grades.csv",
        'First name:ID number:Department:"Quiz: One (Real)":Course total (Real)\n'
        "A:s1:9A:5:63.00\nB:s2:9A:5:91.00\n",
    ),
    "Moodle, a file for each group": (
        "T1/9A Biology Grades.csv",
        MOODLE.format("Percentage")
        + "\nA,A,s1,,a@x.example,5,63.00 %\nB,B,s2,,b@x.example,5,91 %\n",
    ),
    "Blackboard, weighted": (
        "T1/9A - Biology.csv",
        BLACKBOARD + "Weighted Total [Total Pts: up to 70 Percentage] |1\n"
        "A,A,a,s1,Yes,5,63\nB,B,b,s2,Yes,5,91\nC,C,c,s3,No,0,0\n",
    ),
    "Blackboard, points": (
        "T1/9A - Biology.csv",
        BLACKBOARD
        + "Total [Total Pts: up to 200 Score] |1\nA,A,a,s1,Yes,5,126\nB,B,b,s2,Yes,5,182\n",
    ),
    "Brightspace, adjusted": (
        "T1/Biology_GradesExport_2025-12-19-10-30.csv",
        BRIGHTSPACE.format("Calculated Final Grade", "Adjusted Final Grade")
        + "\n#1,#a,9A,126,200,,,#\n#2,#b,9A,100,200,45.5,50,#\n",
    ),
    "PowerSchool, a letter typed by hand": (
        "stored.txt",
        "Student_Number\tHome_Room\tCourse_Name\tStoreCode\tGrade\tPercent\n"
        "1\t9A\tBiology\tS1\tD\t63\n2\t9A\tBiology\tS1\tA\t91\n3\t9A\tBiology\tS1\tA\t0\n",
    ),
    "not Canvas": ("T1.csv", "Student,ID,Section,Biology,Final Score\nA,1,9A,63,1\nB,2,9A,91,2\n"),
    "not Moodle": ("T1.csv", "Name,Class,Biology,Course total\nA,9A,63,1\nB,9A,91,2\n"),
}
TWO = [("9A", "Biology", 63), ("9A", "Biology", 91)]


@pytest.mark.parametrize(("name", "text"), EXPORTS.values(), ids=EXPORTS)
def test_the_terms_mark_is_found(tmp_path, name, text):
    reading = read_tables(tmp_path, {name: text})
    assert marks_of(reading) == TWO
    assert set(asked(reading)) <= {"subject Course total"}


def test_a_systems_total_may_pass_100(tmp_path):
    files = {CANVAS_FILE: f"{CANVAS},Current Score\nA,1,s1,a,9A,5,6,102.50\n"}
    assert rows(read_tables(tmp_path, files), "score") == [("102.5",)]


def test_moodles_real_total_is_asked_about_when_no_mark_nears_the_best(tmp_path):
    text = (
        MOODLE.format("Real") + "\nA,A,s1,9A,a@x.example,5,25.20\nB,B,s2,9A,b@x.example,5,36.40\n"
    )
    (question,) = read_tables(tmp_path, {"T1/Biology Grades.csv": text}).questions
    assert "Course total (Real)" in question.text


def roster(titles=("Final Grade", "Final Grade"), mode="bulk", results=(), maxima=(100, 100)):
    """Class 9A with two marks, and class 9B with the given results."""
    lines = (
        f"l{c},{title},{c},t,0,{most}\n"
        for c, title, most in zip(("9A", "9B"), titles, maxima, strict=True)
    )
    others = (f"r{at},l9B,b{at},{result}\n" for at, result in enumerate(results))
    return {
        "manifest.csv": f"propertyName,value\nfile.results,{mode}\n",
        "academicSessions.csv": "sourcedId,title\nt,Semester 1\n",
        "courses.csv": "sourcedId,title\nbio,Biology\n",
        "classes.csv": "sourcedId,title,courseSourcedId\n9A,9A,bio\n9B,9B,bio\n",
        "lineItems.csv": "sourcedId,title,classSourcedId,academicSessionSourcedId,resultValueMin,"
        "resultValueMax\n" + "".join(lines),
        "results.csv": "sourcedId,lineItemSourcedId,studentSourcedId,scoreStatus,score,inProgress\n"
        "a,l9A,a1,fully graded,63,\nb,l9A,a2,fully graded,91,\n" + "".join(others),
    }


def test_oneroster_zeros_count_only_once_marked(tmp_path):
    results = ["submitted,0,", "partially graded,0,", "fully graded,0,true", "fully graded,0,"]
    assert marks_of(read_tables(tmp_path, roster(results=results))) == [*TWO, ("9B", "Biology", 0)]


@pytest.mark.parametrize(
    ("title", "is_read", "question"),
    [
        ("S1 Grade", True, []),
        ("Rapport", True, ["marks in Rapport"]),
        ("Quiz 1", False, ["no term grade in 9B"]),
    ],
)
def test_oneroster_classes_may_title_their_grade_differently(tmp_path, title, is_read, question):
    reading = read_tables(tmp_path, roster(("Final Grade", title), results=["fully graded,70,"]))
    assert (marks_of(reading), asked(reading)) == (
        TWO + [("9B", "Biology", 70)] * is_read,
        question,
    )


@pytest.mark.parametrize("scale", [None, OUT_OF_100])
def test_oneroster_maxima_are_used(tmp_path, scale):
    reading = read_tables(
        tmp_path, roster(results=["fully graded,35,"], maxima=(100, 50)), scale=scale
    )
    assert marks_of(reading) == [*TWO, ("9B", "Biology", 70)]


PLAIN = {"T1.csv": "id,class,Biology\n1,9A,63\n2,9A,91\n"}
MOODLE_ROWS = MOODLE.format("Real") + "\nA,A,s1,,a@x.example,5,63\nB,B,s2,,b@x.example,5,91\n"
#: What is refused, the advice, and the files or settings once it has been followed.
ADVICE = {
    "Canvas without totals": (
        {CANVAS_FILE: f"{CANVAS}\nA,1,s1,a,9A,5,6\n"},
        "Choose one grading period",
        dict([EXPORTS["Canvas, one period"]]),
        {},
    ),
    "Moodle without classes": (
        {"T1/Biology Grades.csv": MOODLE_ROWS},
        "as in `9A Biology Grades.csv`",
        {"T1/9A Biology Grades.csv": MOODLE_ROWS},
        {},
    ),
    "a delta": (roster(mode="delta"), "in bulk mode", roster(), {}),
    "only homework": (roster(("Homework 1",) * 2), "once the term's grades are in", roster(), {}),
    "pieces of work": (
        {"T1/9A - Biology.csv": "id,Cells [20],Webs [50]\n1,5,31.5\n2,6,45.5\n"},
        "`columns: {score: ...}`, from: Cells [20], Webs [50]",
        None,
        {"columns": {"score": "Webs [50]"}},
    ),
    "two columns": (
        {"T1.csv": "id,class,Biology,Biology\n1,9A,63,1\n2,9A,91,2\n"},
        "`columns: {ignore: column D}`",
        None,
        {"columns": {"ignore": "column D"}},
    ),
    "a code for no mark": (
        {"T1.csv": PLAIN["T1.csv"] + "3,9A,ziek\n"},
        "`vocabulary: {missing: ...}`",
        None,
        {"vocabulary": {"missing": "ziek"}},
    ),
    "a long title": (
        {"T1.csv": "Invented\n" * 41 + PLAIN["T1.csv"]},
        "limit of 40 rows",
        PLAIN,
        {},
    ),
}


@pytest.mark.parametrize(("files", "advice", "new_files", "config"), ADVICE.values(), ids=ADVICE)
def test_following_the_advice_gives_the_right_marks(tmp_path, files, advice, new_files, config):
    assert advice in refusal(tmp_path / "before", files, scale=OUT_OF_100)
    assert marks_of(read_tables(tmp_path / "after", new_files or files, **config)) == TWO


@pytest.mark.parametrize("on_bad_marks", ["stop", "drop"])
def test_the_only_advice_for_a_gcse_u_keeps_it(tmp_path, on_bad_marks):
    files = {"T1.csv": "id,class,Maths\n1,9A,U\n2,9A,U\n3,9A,4\n4,9A,5\n5,9A,9\n"}
    said = refusal(tmp_path, files, scale={"worst": 1, "best": 9}, on_bad_marks=on_bad_marks)
    assert said.endswith("Write `scale: gcse`, which counts it as 0.")
    assert "\n" not in said
    assert read(tmp_path, scale="gcse").marks["score"].tolist() == [0, 0, 4, 5, 9]


def test_a_wrong_scale_is_one_fault_that_does_not_advise_dropping(tmp_path):
    said = refusal(tmp_path, {"T1.csv": gradebook().iloc[:, :4].to_csv(index=False)})
    assert "Correct `scale`" in said
    assert "drop" not in said
    assert "\n" not in said


def test_the_sakai_sample_is_read_once_its_mark_is_named():
    config = {"exports": "input", "scale": OUT_OF_100, "columns": {"score": "Food webs [80.0]"}}
    reading = read(CASES / "lms-items-as-subjects-c", **config)
    assert ("52001", "73.75") in rows(reading, "student_id", "score")


def rezipped(data, member, old, new):
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, content.replace(old, new) if name == member else content)
    return copy.getvalue()


def workbook(change=lambda page: None):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        page = book.add_worksheet()
        for at, row in enumerate([["id", "class", "Biology"], [1, "9A", 63], [2, "9A", 91]]):
            page.write_row(at, 0, row)
        change(page)
    return data.getvalue()


def test_hidden_rows_are_read_with_a_note(tmp_path):
    reading = read_tables(
        tmp_path, {"T1.xlsx": workbook(lambda page: page.set_row(1, options={"hidden": True}))}
    )
    assert marks_of(reading) == TWO
    assert "hidden rows or columns" in all_notes(reading)


def test_a_macros_module_among_the_sheets(tmp_path):
    module = b'<sheet name="Module1" sheetId="9" state="veryHidden" r:id=""/></sheets>'
    data = rezipped(workbook(), "xl/workbook.xml", b"</sheets>", module)
    assert marks_of(read_tables(tmp_path, {"T1.xlsx": data})) == TWO


def test_a_stray_cell_is_refused_unread_and_deleting_it_gives_the_marks(tmp_path):
    data = workbook(lambda page: page.write("AU1048576", 1))
    assert "find the stray cell, delete it" in refusal(tmp_path, {"T1.xlsx": data})
    book, saved = openpyxl.load_workbook(io.BytesIO(data)), io.BytesIO()
    book.active["AU1048576"].number_format = "0.0"  # a deleted cell keeps its format
    book.active["AU1048576"] = None
    book.save(saved)
    assert marks_of(read_tables(tmp_path, {"T1.xlsx": saved.getvalue()})) == TWO


def test_a_zip_whose_names_are_utf_8_without_the_flag(tmp_path):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("HK1/ToXXn.csv", "id,class,Score\n1,9A,5\n")
    reading = read(tmp_path, {"diem.zip": data.getvalue().replace(b"XX", "á".encode())})
    assert rows(reading, "subject") == [("Toán",)]


def test_a_long_text_that_repeats_in_parquet_is_held_once(tmp_path, monkeypatch):
    book = gradebook(size=1000).assign(Comment="x" * 20_000)
    monkeypatch.setattr(sheet, "MAX_UNPACKED_BYTES", sheet.MEGABYTE)
    pool = pa.proxy_memory_pool(pa.default_memory_pool())
    data, usual = book.to_parquet(), pa.default_memory_pool()
    pa.set_memory_pool(pool)
    try:
        assert len(read_tables(tmp_path, {"T1.parquet": data}).marks) == 9000
    finally:
        pa.set_memory_pool(usual)
    assert pool.max_memory() < 20 * sheet.MEGABYTE


def test_no_circular_22_average_without_regular_marks(tmp_path):
    text = "Mã HS,Lớp,ĐĐGtx1,ĐĐGtx2,ĐĐGgk,ĐĐGck\n1,9A,,,8,7\n2,9A,6,8,8,7\n"
    assert rows(read(tmp_path, {"HK1/Toán.csv": text}), "student_id", "score") == [("2", "7.3")]
