"""Tables as people type them."""

import pytest
from kits.exports import all_notes, class_list, read, refusal, rows, term_names

TWO = [("7A", "Math", "5"), ("7A", "Math", "8")]
LAYOUTS = {
    "labels and values above": "Class:,7A,Subject:,Math\n\nName,Mark\nAn,5\nBo,8\n",
    "title in one cell": "Class 7A - Subject: Math\nName,Quiz 1,Essay,Total\nAn,1,2,5\nBo,3,4,8\n",
    "average below": "Name,Class,Math\nAn,7A,5\nBo,7A,8\nClass average,7A,6.5\n",
    "count in the id column": "id,Name,Class,Math\n1,An,7A,5\n2,Bo,7A,8\n2,Total,7A,6.5\n",
    "points row": "id,Class,Math\n,,10\n1,7A,5\n2,7A,8\n",
    "names that are also words": "Họ,Tên,Lớp,Math\nTống,Lan,7A,5\nMax,Mean,7A,8\n",
    "out of": "id,class,Math /10\n1,7A,5/10\n2,7A,8 / 10\n",
    "numbers that fit the scale": (
        "No.,id,Class,Age,Math,Rank,Days absent,Average,Số buổi nghỉ,Homework 1\n"
        "1,11,7A,9,5,2,3,5,1,4\n2,12,7A,10,8,1,0,8,2,6\n"
    ),
    "year group called grade": "id,Grade,Class,Course,Score\n1,7,7A,Math,5\n2,7,7A,Math,8\n",
    "marks called grade": "id,Class,Course,Grade,Credits\n1,7A,Math,5,1\n2,7A,Math,8,1\n",
    "withdrawn with a zero": (
        "id,class,subject,score,status\n1,7A,Math,5,\n2,7A,Math,8,ok\n3,7A,Math,0,Withdrawn\n"
    ),
    "pass/fail in a long table": (
        "id,class,subject,score\n1,7A,Math,5\n2,7A,Math,8\n1,7A,GDTC,Đ\n2,7A,GDTC,CĐ\n"
    ),
    "parts under each subject": (
        "id,class,Math,,\n,,Midterm,Final exam,Average\n1,7A,4,6,5\n2,7A,7,9,8\n"
    ),
    "parts beside each subject": "id,class,Math GK,Math CK,TB Math\n1,7A,4,6,5\n2,7A,7,9,8\n",
    "excel's text formulas": 'id,class,Math\n="001",="7A",5\n="002",="7A",8\n',
    "class in two spellings": "id,class,Math\n1,7A,5\n2,7 a,8\n",
    "a repeated header": "id,class,Math\n1,7A,5\nid,class,Math\n2,7A,8\n",
    "the same column twice": "id,class,Math,Math\n1,7A,5,5\n2,7A,8,8\n",
    "no names or ids": "class,Math\n7A,5\n7A,8\n",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_only_the_two_marks_are_read(tmp_path, text):
    assert rows(read(tmp_path, {"HK1.csv": text}), "class", "subject", "score") == TWO


@pytest.mark.parametrize(
    "text",
    [
        "Class 7A\nName,Math\nAn,5\nBo,6\n\nClass 7B\nName,Math\nCy,7\nDi,8\n",
        "Name,Math\nClass 7A,\nAn,5\nBo,6\nAverage,5.5\nClass 7B,\nCy,7\nDi,8\n",
        "id,Name,Math\n7A,,\n1,An,5\n2,Bo,6\n7B,,\n3,Cy,7\n4,Di,8\n",
        "Class,Name,Math\n7A,An,5\n,Bo,6\n7B,Cy,7\n,Di,8\n",
        "Year,Class,Name,Math\n7,7A,An,5\n7,7A,Bo,6\n7,7B,Cy,7\n7,7B,Di,8\n",
    ],
)
def test_classes_stacked_in_one_sheet_stay_apart(tmp_path, text):
    found = rows(read(tmp_path, {"HK1.csv": text}), "class", "score")
    assert found == [("7A", "5"), ("7A", "6"), ("7B", "7"), ("7B", "8")]


@pytest.mark.parametrize(
    "header",
    [
        "id,class,Math HK1,Art HK1,Math HK2,Art HK2",
        ",,HK1,,HK2,\nid,class,Math,Art,Math,Art",
        "id,class,HK1,,HK2,\n,,Math,Art,Math,Art",
    ],
)
def test_terms_may_stand_side_by_side(tmp_path, header):
    reading = read(tmp_path, {"marks.csv": f"{header}\n1,7A,1,2,3,4\n"})
    assert rows(reading, "score", "term", "subject") == [
        ("1", "HK1", "Math"),
        ("2", "HK1", "Art"),
        ("3", "HK2", "Math"),
        ("4", "HK2", "Art"),
    ]


def test_subjects_may_be_called_anything(tmp_path):
    names = ["s1", "s2", "subject_3", "word", "letter", "Латынь", "国语", "国画"]
    text = f"student,class,{','.join(names)}\n1,A,1,2,3,4,5,6,7,8\n2,A,8,7,6,5,4,3,2,1\n"
    reading = read(tmp_path, {"marks.csv": text})
    assert list(reading.files[0].subjects) == names


def test_a_mean_under_an_unknown_name_is_no_subject(tmp_path):
    lines = [f"{row},7A,{row % 9},{row % 4},{(row % 9 + row % 4) / 2}" for row in range(20)]
    reading = read(tmp_path, {"HK1.csv": "\n".join(["id,class,Rekenen,Frans,Gem.", *lines])})
    assert reading.files[0].subjects == ("Rekenen", "Frans")


def test_sheets_may_be_classes_subjects_or_neither(tmp_path):
    marks = [["Name", "Score"], ["An", 5], ["Bo", 8]]
    summary = [["Class", "Math"], ["7A", 6.5], ["7B", 6.5]]
    books = {
        "HK1/Math.xlsx": {"Read me": [["Invented"]], "7A": marks, "Summary": summary},
        "HK1/7B.xlsx": {"Math": marks, "Art": marks},
    }
    reading = read(tmp_path, books)
    assert set(rows(reading, "class", "subject")) == {("7A", "Math"), ("7B", "Math"), ("7B", "Art")}
    assert "sheet Summary" in all_notes(reading)


@pytest.mark.parametrize("header", ["Year,Class", "Grade,Section", "Class,Section"])
def test_a_stream_that_runs_through_the_years_is_several_classes(tmp_path, header):
    text = f"id,{header},Math\n1,7,A,5\n2,7,B,6\n3,8,A,7\n4,8,B,8\n"
    marks = read(tmp_path, {"HK1.csv": text}).marks
    assert list(marks["class"]) == ["7A", "7B", "8A", "8B"]
    assert list(marks["year"]) == ["7", "7", "8", "8"]


@pytest.mark.parametrize(
    ("name", "year"),
    [("10A1", "10"), ("7B", "7"), ("8/1", "8"), ("3", ""), ("11203801", ""), ("430-high", "")],
)
def test_the_year_is_the_leading_number(tmp_path, name, year):
    assert read(tmp_path, {"HK1.csv": f"id,class,Math\n1,{name},5\n"}).marks["year"][0] == year


@pytest.mark.parametrize(
    "dates", [("10-Jan", "10-Feb"), ("1-Oct", "2-Oct"), ("10/01/2024", "10/02/2024")]
)
def test_classes_that_became_dates_are_recovered(tmp_path, dates):
    reading = read(tmp_path, {"HK1.csv": class_list(1, dates)})
    assert list(reading.marks["class"].cat.categories) == ["10/1", "10/2"]


@pytest.mark.parametrize("course", ["Pre-Algebra", "Data Science", "Physics H2", "Algebra 2A"])
def test_a_vendors_file_name_gives_the_course_whole(tmp_path, course):
    classroom = "Last Name,First Name,Email Address,Test\nPoints,,,80\nA,B,a@school.example,40\n"
    canvas = "Student,ID,Section,Current Score\nA,1,9A,50\n"
    files = {
        f"T1/9A - {course}.csv": classroom,
        f"T2/2024-12-20T1504_Grades-{course.replace(' ', '_')}.csv": canvas,
    }
    reading = read(tmp_path, files, scale={"worst": 0, "best": 100})
    assert rows(reading, "term", "class", "subject") == [("T1", "9A", course), ("T2", "9A", course)]


def test_a_vietnamese_title_and_its_abbreviations(tmp_path):
    text = (
        "TRƯỜNG THCS THÁI BÌNH\nBẢNG ĐIỂM LỚP 6 HỌC KỲ I NĂM HỌC 2024-2025\n"
        'STT,Họ và tên,Lớp,"Toán\n(HS 1)",Điểm TK,HL,HK,Xếp hạng\n1,An,6/1,5,6,K,T,1\n'
    )
    assert rows(read(tmp_path, {"x.csv": text}), "school", "term", "class", "subject") == [
        ("TRƯỜNG THCS THÁI BÌNH", "2024-2025 HK1", "6/1", "Toán")
    ]


def test_unknown_headers_are_named_in_the_config(tmp_path):
    files = {"HK1.csv": "Oppilas,Groep,Vak,Cijfer,Weging\n1,7A,Math,5,2\n2,7A,Math,8,3\n"}
    assert "columns: {student_id" in refusal(tmp_path, files)
    columns = {"student_id": "Oppilas", "class": "column B", "subject": "Vak", "score": "Cijfer"}
    assert rows(read(tmp_path, columns=columns), "class", "subject", "score") == TWO


def test_a_schools_own_words(tmp_path):
    files = {
        "Block 2.csv": "id,class,Rekenen\n1,7A,5\n2,7A,ziek\n3,7A,99\n",
        "Block 10.csv": "id,class,Maths\n1,7A,6\n",
    }
    own = {"missing": ["ziek", "99"], "subjects": {"Maths": "Rekenen"}, "term_words": "Block"}
    assert rows(read(tmp_path, files, vocabulary=own), "score", "subject") == [
        ("5", "Maths"),
        ("6", "Maths"),
    ]


def test_spellings_of_a_subject_take_the_earliest_terms(tmp_path):
    files = {
        "Fall 2024.csv": "id,class,Vật lý\n1,7A,6\n",
        "Spring 2024.csv": "id,class,Lí\n1,7A,5\n",
    }
    reading = read(tmp_path, files)
    assert term_names(reading) == ["Spring 2024", "Fall 2024"]
    assert list(reading.marks["subject"]) == ["Lí", "Lí"]


def test_attributes_come_only_when_asked_for(tmp_path):
    files = {"HK1.csv": "id,class,Giới tính,Math\n1,7A,Nữ,5\n2,7A,Nam,8\n"}
    assert "gender" not in read(tmp_path, files).marks
    marks = read(tmp_path, attributes=["gender", "house"]).marks
    assert list(marks["gender"]) == ["Nữ", "Nam"]
    assert "house" not in marks


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,class,Math,Art\n1,7A,5,6\n2,7A,7,5,8\n", "row 3: the row has more cells"),
        ('id,name,class,Math\n1,"An,7A,5\n2,Bo,7A,6\n3,Cy",7A,7\n4,Di,7A,8\n', "quote is opened"),
        ('id,name,class,Math\n1,An,7A,5\n2,"Bo,7A,6\n3,Cy,7A,7\n', "row 3: a quote is opened"),
        ("id,class,Math,Art\n1,7A,5,6\n2,7A,5,6\n3,7A,5", "cut short"),
        ("id,class,Math\n2.4E+09,7A,5\n2.4E+09,7A,6\n", "rounded the ids"),
        ("id,name,Math\n1,An,5\n", "which class"),
        ("id,class,Math\n1,7A,5\n2,7A,5\n3,,6\n4,,7\n", "50% of the rows have no class"),
        ("id,class,Math\n1,2024-03-10,5\n", "turned into dates"),
        ("Name,An,Bo\nMath,5,6\nEnglish,7,8\n", "rows are subjects"),
        ("Class 7A\nName,Quiz 1,Quiz 2\nAn,5,6\n", "Say which to use"),
        ("id,class,subject,score,mark\n1,7A,Math,5,6\n", "Which one counts?"),
        ("id,class,class,Math\n1,7A,7B,5\n2,7A,7C,5\n", "both could give the class"),
        ("id,class,,TX,GK,CK\n1,7A,5,6,7,8\n", "count towards the average"),
        ("id,class,Math\n1,7A,\n2,7A,Abs\n", "holds no marks"),
    ],
)
def test_what_cannot_be_known_is_refused(tmp_path, text, said):
    assert said in refusal(tmp_path, {"HK1.csv": text})
