"""Each sample in tests/data/exports is read, or refused, as its case.md says."""

import csv
import json
import re

import pytest
from kits.exports import CASES, all_notes, read, refusal, rows, term_names
from kits.places import PUBLIC_DATA

from classlens.configs import InputError, load_config
from classlens.tasks.exports import describe_reading, read_exports

COLUMNS = ("term", "class", "student_id", "subject", "score")
REAL_DATA = PUBLIC_DATA
# Electives, reshuffled classes and classes that do not differ are for the report to tell of.
FLAGGED_LATER = {"flag-new-year-reshuffle", "flag-no-real-groups", "vn-elective-combinations"}
WITH_CONFIG = sorted(path.parent.name for path in CASES.glob("*/config.yaml"))
# Where a case allows any spelling of a class, or any of several ids.
FREE = {"lms-items-as-subjects": "student_id"}
ASKED = {"marks-under-a-label-header": ["subject written", "subject course"]}


def case(name):
    about = json.loads((CASES / name / "case.json").read_text(encoding="utf-8"))
    scale = about["scale"]
    scale = scale if isinstance(scale, str) else {"worst": scale[0], "best": scale[1]}
    return about, {"exports": "input", "scale": scale}


def expected(name, file="expected.csv"):
    with (CASES / name / file).open(encoding="utf-8") as lines:
        return sorted(tuple(row[column] for column in COLUMNS) for row in csv.DictReader(lines))


def named(*outcomes):
    names = sorted(folder.name for folder in CASES.iterdir() if folder.is_dir())
    names = [name for name in names if name not in WITH_CONFIG]
    return [name for name in names if case(name)[0]["outcome"] in outcomes]


@pytest.mark.parametrize("name", named("read", "flag"))
def test_a_sample_is_read_with_exports_and_scale_alone(name):
    about, config = case(name)
    reading = read(CASES / name, **config)
    assert rows(reading, *COLUMNS) == expected(name)
    assert not reading.questions
    if name not in FLAGGED_LATER:
        assert any(note.warning for note in reading.notes) == (about["outcome"] == "flag")
        assert all(text in describe_reading(reading) for text in about["message_contains"])


@pytest.mark.parametrize("name", named("refuse"))
def test_a_sample_is_refused_with_exports_and_scale_alone(name):
    about, config = case(name)
    message = refusal(CASES / name, **config)
    assert [text for text in about["message_contains"] if text not in message] == []


@pytest.mark.parametrize("name", WITH_CONFIG)
def test_a_sample_is_read_with_its_config(name):
    config = load_config(CASES / name / "config.yaml")
    if case(name)[0]["outcome"] == "refuse":
        with pytest.raises(InputError, match=case(name)[0]["message_contains"][0]):
            read_exports(config)
        return
    kept = [at for at, column in enumerate(COLUMNS[:-1]) if column != FREE.get(name)]
    reading = read_exports(config)
    found, wanted = (
        sorted((*(row[at] for at in kept), round(float(row[-1]), 2)) for row in table)
        for table in (rows(reading, *COLUMNS), expected(name))
    )
    assert found == wanted
    assert [question.key for question in reading.questions] == ASKED.get(name, [])
    assert not [note for note in reading.notes if note.warning or note.code == "roll_numbers"]


@pytest.mark.parametrize("choice", ["ĐĐGck", "final_exam"])
def test_the_final_exam_can_be_chosen(choice):
    name = "vnedu-subject-detail"
    reading = read(CASES / name, columns={"score": choice}, **case(name)[1])
    assert rows(reading, *COLUMNS) == expected(name, "expected-final-exam.csv")


@pytest.mark.parametrize(
    ("name", "stated"),
    [
        ("moodle-export", {"columns": {"class": "Department"}}),
        ("google-classroom", {"file_names": "<term>/<class> - <subject>", "scale": None}),
        ("powerschool-stored-grades", {"terms": ["S1", "S2"]}),
        ("vnedu-primary-four-row-header", {"terms": "HK2"}),
        ("wide-german-low-is-good", {"subjects": ["Deutsch", "Mathematik", "Englisch"]}),
        ("oneroster-v11", {"scale": None}),
        ("oneroster-v12-zip", {"exports": "input/oneroster.zip", "scale": None}),
    ],
)
def test_stating_what_was_inferred_changes_nothing(name, stated):
    reading = read(CASES / name, **case(name)[1] | stated)
    assert rows(reading, *COLUMNS) == expected(name)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("canvas-gradebook", "column Current Score"),
        ("csdl-components-only", "Circular 22"),
        ("long-letter-grades", "B+ = 3.3"),
        ("vn-elective-combinations", "only some classes of a year have marks in: Vật lí, Địa lí"),
        ("vnedu-class-with-year-sheet", "overlaps other terms: 2024-2025 Ca nam"),
        ("vnedu-summary", "pass/fail subjects: GDTC, HĐTN&HN"),
    ],
)
def test_the_notes_say_what_was_used_and_left_out(name, said):
    assert said in all_notes(read(CASES / name, **case(name)[1]))


def test_names_and_national_ids_are_not_kept():
    reading = read(CASES / "vnedu-summary", attributes=["name"], **case("vnedu-summary")[1])
    everything = reading.marks.to_csv() + describe_reading(reading)
    assert not re.search(r"Phạm|Nguyễn|0024000000|/2009", everything)


@pytest.mark.parametrize("name", ["baroda", "jsp", "kenya", "star"])
def test_real_data_matches_its_independent_counts(name):
    if not REAL_DATA.is_dir():
        pytest.skip("the public data sets are not part of the repository")
    facts = json.loads((REAL_DATA / name / "facts.json").read_text(encoding="utf-8"))
    reading = read(REAL_DATA, exports=name, scale="observed")
    assert term_names(reading) == facts["term_order"]
    for term, marks in reading.marks.groupby("term", observed=True):
        stated = facts["terms"][term]
        assert marks["student"].nunique() == stated["rows"] - stated["rows_without_class"]
        assert len(marks[["school", "class"]].drop_duplicates()) == stated["classes"]
    assert "SOURCE.md" in all_notes(reading)
