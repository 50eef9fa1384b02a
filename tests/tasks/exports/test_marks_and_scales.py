"""Scales, faulty marks, and what `check` and `init` make of a reading."""

import re
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from kits.exports import CASES, all_notes, class_list, read, refusal, rows, write
from pydantic import ValidationError

import classlens.reports
import classlens.tasks.exports
from classlens.configs import InputError, load_config
from classlens.configs.reading import ReadingSettings
from classlens.tasks.exports import draft_config, marks_csv, read_exports
from classlens.tasks.exports.validate.marks import observed_scale


def column(*cells):
    lines = (f"{index};7A;{cell}\n" for index, cell in enumerate(cells))
    return {"HK1.csv": "id;class;Math\n" + "".join(lines)}


def test_blanks_and_codes_are_enrolled_without_a_mark(tmp_path):
    reading = read(tmp_path, column("0", "7,5", "８", "", "-", "Vắng", "EX", "n/a", "#DIV/0!"))
    assert reading.marks["score"].dropna().tolist() == [0, 7.5, 8]
    (counts,) = reading.files
    assert (counts.students, counts.marks, counts.missing) == (9, 3, 6)


@pytest.mark.parametrize(
    "cell", ["11", "-1", "7..5", "seven", "2024-05-07", "8%", "21/20", "#REF!"]
)
def test_a_faulty_mark_stops_the_run_or_is_dropped_by_cell(tmp_path, cell):
    message = refusal(tmp_path, column(5, cell, 6))
    assert "HK1.csv, row 3, column C (Math)" in message
    assert f"found {cell}" in message
    reading = read(tmp_path, on_bad_marks="drop")
    assert rows(reading, "score") == [("5",), ("6",)]
    assert "cells: C3." in all_notes(reading)


def test_an_errors_own_text_holds_no_mark(tmp_path):
    with pytest.raises(InputError) as caught:
        read(tmp_path, column(5, 85.25, 6))
    assert "85.25" not in str(caught.value)


def test_dropping_does_not_hide_a_wrong_scale(tmp_path):
    message = refusal(tmp_path, column(*range(100)), on_bad_marks="drop")
    assert "88 more are like it" in message


def test_percentages_stored_as_fractions_are_refused(tmp_path):
    assert "exceeds 1" in refusal(tmp_path, column(0.87, 0.5), scale={"worst": 0, "best": 100})


def test_a_thousands_mark_is_not_guessed_at(tmp_path):
    assert "decimals or thousands" in refusal(tmp_path, column("1,200", 900), scale="observed")


def test_each_subject_may_have_its_own_scale(tmp_path):
    files = {"HK1.csv": "id,class,Maths,Art,Latin\n1,7A,85,b+,2\n2,7A,40,F,6\n"}
    scale = {"math": {"worst": 0, "best": 100}, "Art": "letters"}
    assert "none is given for Latin" in refusal(tmp_path, files, scale=scale)
    reading = read(tmp_path, scale=scale | {"default": {"worst": 6, "best": 1}})
    assert [scale.best for scale in reading.scales.values()] == [100, 4.3, 1]
    assert reading.marks["score"].tolist() == [85, 40, 3.3, 0, 2, 6]
    assert ("Art", "B+") in rows(reading, "subject", "score")


def test_a_schools_letters_come_before_the_codes_for_no_mark(tmp_path):
    letters = {"E": 3, "M": 2, "P": 1}
    reading = read(tmp_path, column("E", "M", "P", "W"), scale="letters", letters=letters)
    assert reading.marks["score"].dropna().tolist() == [3, 2, 1]


@pytest.mark.parametrize(
    ("seen", "scale"),
    [((0, 9), (0, 10)), ((2.5, 9.8), (2, 10)), ((315, 627), (300, 700)), ((7, 7), (5, 10))],
)
def test_an_observed_scale_has_round_ends(seen, scale):
    found = observed_scale(*seen)
    assert (found.worst, found.best) == scale


@pytest.mark.parametrize(
    "setting",
    [
        {"scale": "0-10"},
        {"scale": {"worst": 0}},
        {"scale": {"math": {"worst": 1, "best": 1}}},
        {"letters": {"A": 1}},
        {"file_names": "<teacher>"},
    ],
)
def test_a_mistake_in_the_settings_is_reported_once(setting):
    with pytest.raises(ValidationError) as caught:
        ReadingSettings(exports="exports", **setting)
    assert caught.value.error_count() == 1


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"subjects": ["Math", "Pysics"]}, "no file has marks in Pysics"),
        ({"terms": "HK2"}, "List terms that they have: HK1"),
        ({"columns": {"year": "Stage"}}, "no file has a column Stage"),
        ({"scale": None}, "scale: none is given"),
    ],
)
def test_a_config_that_the_files_do_not_meet_is_refused(tmp_path, config, said):
    assert said in refusal(tmp_path, {"HK1.csv": class_list(1)}, **config)


def test_printed_names_cannot_run_as_formulas(tmp_path):
    assert ",'=1+1," in marks_csv(read(tmp_path, {"HK1.csv": "id,class,Math\n1,=1+1,5\n"}))


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("csdl-components-only", "{worst: 0, best: 10}"),
        ("long-letter-grades", "letters"),
        ("moodle-export", "{worst: 0, best: 100}"),
        ("wide-french-0-20", "{worst: 0, best: 20}"),
        ("wide-german-low-is-good", "{worst: 6, best: 1}"),
    ],
)
def test_a_drafted_config_reads_the_exports(tmp_path, name, scale):
    draft = draft_config(CASES / name / "input", tmp_path)
    assert (draft.scale, draft.faults) == (scale, ())
    path = tmp_path / "classlens.yaml"
    path.write_text(draft.text, encoding="utf-8")
    marks = read_exports(load_config(path)).marks
    # Each commented example is a valid setting too.
    path.write_text(re.sub(r"(?m)^# (?= *[a-z_]+:)", "", draft.text), encoding="utf-8")
    assert list(load_config(path).subjects) == list(marks["subject"].cat.categories)


def test_a_draft_is_written_even_for_faulty_exports(tmp_path):
    write(tmp_path, {"HK1.csv": "id,Math\n1,5\n"})
    draft = draft_config(tmp_path / "exports", tmp_path)
    assert 'exports: "exports"' in draft.text
    assert "which class" in draft.faults[0].problem


def test_every_note_is_translated():
    source = Path(classlens.tasks.exports.__file__).parent
    messages = {found[2] for found in extract_from_dir(source, keywords={"N_": None})}
    path = Path(classlens.reports.__file__).parent / "locales/vi/LC_MESSAGES/reading.po"
    with path.open("rb") as file:
        translations = {entry.id: entry.string for entry in read_po(file) if entry.id}
    assert translations.keys() == messages
    for message, translation in translations.items():
        assert translation not in ("", message)
        assert set(re.findall(r"{\w+}", translation)) == set(re.findall(r"{\w+}", message))
