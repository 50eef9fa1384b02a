"""Class columns for single subjects, exam marks, GCSE grades, attributes and names' hashes."""

import pytest
from kits.exports import read, refusal, rows, write
from kits.gradebooks import gradebook

from classlens.configs import load_config
from classlens.tasks.exports import draft_config, read_exports

SETS = "id,Form,Maths {word},Maths,English\n" + "".join(
    f"{1000 + row},{9 + row // 8}{'AB'[row % 2]},{row // 2 % 2 + 1},{row % 7},{row % 9}\n"
    for row in range(16)
)


@pytest.mark.parametrize("word", ["Set", "Class", "Group"])
def test_sets_belong_to_their_subject_and_year(tmp_path, word):
    reading = read(tmp_path, {"T1.csv": SETS.format(word=word)})
    forms = {("English", name) for name in ("9A", "9B", "10A", "10B")}
    sets = {("Maths", f"{year} Maths {word} {number}") for year in (9, 10) for number in (1, 2)}
    assert set(rows(reading, "subject", "class")) == forms | sets
    assert not reading.questions


@pytest.mark.parametrize(
    "files",
    [
        {"T1.csv": "id,class,subject,Classwork,Exam\n1001,7A,Maths,6,4\n1001,7A,Art,8,\n"},
        {"T1.csv": "id,class,Maths Classwork,Maths Exam,Art Classwork\n1001,7A,6,4,8\n"},
        {"T1.csv": "id,class,Maths,,Art,\n,,Classwork,Exam,Classwork,Exam\n1001,7A,6,4,8,\n"},
        {
            "T1/Maths.csv": "id,class,Classwork,Exam\n1001,7A,6,4\n",
            "T1/Art.csv": "id,class,Classwork\n1001,7A,8\n",
        },
    ],
)
def test_an_exam_mark_stands_beside_the_score(tmp_path, files):
    marks = read(tmp_path, files, columns={"score": "Classwork", "exam": "Exam"}).marks
    found = marks.set_index("subject")[["score", "exam"]].fillna(-1)
    assert found.T.to_dict("list") == {"Maths": [6, 4], "Art": [8, -1]}


def test_init_offers_the_exam_column_and_confirms_its_questions(tmp_path):
    long = "id,class,subject,Working At Grade,Exam Grade\n1001,7A,Maths,6,4\n"
    write(tmp_path, {"T1.csv": long, "T2.csv": "id,class,Maths,Zoology\n1001,7A,6.5,7.5\n"})
    text = draft_config(tmp_path / "exports", tmp_path).text
    assert '# columns: {exam: ["Exam Grade"]}' in text
    assert '\n  - "subject Zoology"' in text
    assert [question.key for question in read(tmp_path).questions] == ["subject Zoology"]
    assert not read(tmp_path, confirmed=["subject Zoology"]).questions


def test_the_config_of_init_leaves_no_question_open(tmp_path):
    book = gradebook().assign(Xyz=[3, 5, 6, 2] * 9).rename(columns={"Maths": "Matikka (100)"})
    write(tmp_path, {"T1.csv": book.to_csv(index=False)})
    path = tmp_path / "classlens.yaml"
    path.write_text(draft_config(tmp_path / "exports", tmp_path).text, encoding="utf-8")
    assert load_config(path).confirmed == ("no subject Xyz", "subject Matikka")
    assert not read_exports(load_config(path)).questions


def test_on_the_gcse_scale_u_is_zero(tmp_path):
    reading = read(
        tmp_path, {"T1.csv": "id,class,Maths\n1,9A,U\n2,9A,9\n3,9A,4.0\n4,9A,5-4\n"}, scale="gcse"
    )
    assert reading.marks["score"].tolist() == [0, 9, 4, 4.5]
    assert reading.scales["T1", "Maths"].is_gcse


def test_student_groups_are_read_only_when_listed_and_never_as_subjects(tmp_path):
    files = {"T1.csv": "id,class,Gender,Decile,Maths\n1001,7A,F,7,6\n1002,7A,M,9,5\n"}
    marks = read(tmp_path, files, student_groups=["Decile"]).marks
    assert marks["Decile"].tolist() == ["7", "9"]
    assert set(marks["subject"]) == {"Maths"}
    assert "Gender" not in marks
    assert "no file has a column Meals" in refusal(tmp_path, student_groups=["Meals"])


def test_a_name_has_one_hash_however_it_is_written(tmp_path):
    names = ["Lê Văn An", '"AN, le van"', "Lê Văn Ba", ""]
    lines = "".join(f"{1000 + row},{name},7A,5\n" for row, name in enumerate(names))
    hashes = read(tmp_path, {"T1.csv": "id,name,class,Maths\n" + lines}).marks["name_hash"]
    assert hashes[0] == hashes[1] != hashes[2] != hashes[3] == 0
