"""Public data sets, which are kept outside the project, against their independent facts."""

import json
from collections import Counter

import pytest
from kits.places import PUBLIC_DATA

from classlens.algorithms.registry import METHODS
from classlens.configs import InputError, load_config
from classlens.tasks.analyse import analyse_exports

pytestmark = [
    pytest.mark.skipif(not PUBLIC_DATA.exists(), reason="the public data is absent"),
    pytest.mark.slow,
]

BARODA = "scale: {worst: 0, best: 50}\ncompare_within: [year]\n"
SETTINGS = {
    "baroda": BARODA + "on_bad_marks: drop\nmethods: ward",
    "star": "scale: observed\ncompare_within: []",
    "jsp": "scale: observed",
}


def analysed(name, settings, folder):
    (folder / "config.yaml").write_text(f"exports: {PUBLIC_DATA / name}\n{settings}")
    return analyse_exports(load_config(folder / "config.yaml"))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return {
        name: analysed(name, SETTINGS[name], tmp_path_factory.mktemp(name)) for name in SETTINGS
    }


@pytest.mark.parametrize("name", SETTINGS)
def test_sizes_and_means_match_the_facts(name, results):
    facts = json.loads((PUBLIC_DATA / name / "facts.json").read_text())
    assert list(results[name].terms) == facts["term_order"]
    listed = [(a.term, c) for a in results[name].analyses for c in (*a.classes, *a.left_out)]
    for term, counts in facts["terms"].items():
        sizes = [entry.enrolled for when, entry in listed if when == term]
        assert len(sizes) == counts["classes"]
        assert sum(sizes) == counts["rows"] - counts["rows_without_class"]
    first = {f"{c.school}/{c.name}": c for when, c in listed if when == facts["first_term"]["term"]}
    for key, known in facts["first_term"]["classes"].items():
        if known["n"] < 3:
            assert key not in first
            continue
        assert first[key].enrolled == known["n"]
        shown = {name: mean for name, mean in known["mean"].items() if known["subject_n"][name] > 9}
        assert getattr(first[key], "means", {}) == pytest.approx(shown, abs=2e-6)


def test_barodas_impossible_marks_are_all_named_at_once(tmp_path):
    with pytest.raises(InputError) as caught:
        analysed("baroda", BARODA, tmp_path)
    found = sorted(fault.found.strip("`'\"“”") for fault in caught.value.faults)
    assert found == ["144", "144", "51", "90", "94"]


def test_every_method_finishes_on_star(results):
    for analysis in results["star"].analyses:
        assert [method.status for method in analysis.methods.values()] == ["ok"] * len(METHODS)


def test_stars_classes_are_linked_through_their_students(results):
    _, first_grade, _, third_grade = (
        Counter(entry.history and entry.history.descent for entry in analysis.classes)
        for analysis in results["star"].analyses
    )
    assert third_grade["continued"] > 0.75 * third_grade.total()
    # After kindergarten, only half of the students stayed with their class.
    assert first_grade["reshuffled"] > first_grade["continued"] > 0


def test_kenyas_streamed_schools_differ_and_those_drawn_by_lot_mostly_do_not(tmp_path):
    found = analysed("kenya/2006_endline.csv", "scale: observed\nmethods: ward", tmp_path)
    streamed, by_lot = [], []
    for analysis in found.analyses:
        is_streamed = any(entry.name.endswith(("low", "high")) for entry in analysis.classes)
        (streamed if is_streamed else by_lot).append(analysis.verdict in ("continuum", "groups"))
    assert sum(streamed) >= 0.74 * len(streamed) > 0 and sum(by_lot) <= 0.22 * len(by_lot)
