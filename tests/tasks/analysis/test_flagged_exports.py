"""The sample exports whose finding is the point."""

import json

import pytest
from kits.places import DATA

from classlens.configs import load_config
from classlens.reports.findings import headlines
from classlens.tasks.analyse import analyse_exports

CASES = DATA / "exports"


@pytest.fixture
def analysed(tmp_path):
    def analysed(case):
        config = tmp_path / "config.yaml"
        config.write_text(f"exports: {CASES / case / 'input'}\nscale: {{worst: 0, best: 10}}")
        results = analyse_exports(load_config(config))
        said = " ".join([*headlines(results, "en"), *map(str, results.notes)])
        for words in json.loads((CASES / case / "case.json").read_bytes())["message_contains"]:
            assert words in said
        return results.analyses, said

    return analysed


def test_no_real_groups(analysed):
    analyses, said = analysed("flag-no-real-groups")
    assert [(each.verdict, len(each.groups)) for each in analyses] == [("alike", 1)] * 2
    assert not any(entry.moved for entry in analyses[1].classes)
    assert "not differ by more than chance" in said


def test_new_year_reshuffle(analysed):
    (_, intake, older), _ = analysed("flag-new-year-reshuffle")
    assert (intake.year, older.year, intake.since) == ("10", "11", None)
    assert {entry.history.descent for entry in intake.classes} == {"new"}
    predecessors = [entry.history.predecessor for entry in older.classes]
    assert predecessors == ["10A1", "10A2", "10A3", "10A4", None, None]


def test_elective_combinations(analysed):
    (analysis,), said = analysed("vn-elective-combinations")
    others = [subject.name for subject in analysis.by_subject if not subject.core]
    assert len(analysis.classes) == 6 and sorted(others) == ["Vật lí", "Địa lí"]
    assert all(subject in said for subject in analysis.subjects)


def test_constant_and_tiny_classes(analysed):
    (analysis,), _ = analysed("flag-constant-and-tiny-classes")
    assert [entry.name for entry in analysis.left_out] == ["10A7", ""]
    assert {method.status for method in analysis.methods.values()} == {"ok"}
