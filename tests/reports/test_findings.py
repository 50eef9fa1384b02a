import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from kits import schools
from kits.reports import analysed

from classlens.reports.findings import headlines
from classlens.reports.saved.base import Note
from classlens.reports.saved.reading import HeldFile

STREAMED = [-1.5, -1.5, -1.5, 1.5, 1.5, 1.5]
QUICK = "methods: [ward]"


def told(results, language="en"):
    return " ".join(" ".join(headlines(results, language)).split())


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def test_the_demos_story_is_told(demo):
    newest, text = demo.analyses[-1], told(demo)
    (improved,) = [each for each in newest.classes if each.moved]
    (split,) = [each for each in newest.classes if each.halves]
    assert f"fall into {len(newest.groups)} distinct groups" in text
    assert f"{improved.name} gained ground on the other classes" in text
    assert f"to group {improved.group}." in text
    assert f"{split.name} is split into a stronger and a weaker half" in text
    for group in newest.groups:
        for subject, figures in group.figures.items():
            assert f"{subject} {figures.mean:.1f}" in text


def test_alike_classes_get_no_group_and_no_move(alike):
    text = told(alike)
    assert "The classes do not differ by more than chance." in text
    assert "No class gained or lost ground" in text
    for words in ("group", "stronger results", "weaker results", "moved"):
        assert words not in text.lower()


def test_a_continuum_has_bands_and_a_large_cohort_few_names(large):
    text = told(large)
    assert "no distinct groups" in text
    assert "Band A" in text
    assert "Group" not in text
    assert len(text) < 1200


def test_a_harder_paper_is_a_shift_of_all_and_no_class_s_change(tmp_path, rng):
    first = schools.term(rng, STREAMED, sizes=30)
    second = first.assign(math=(first["math"] - 0.75).clip(0))
    text = told(analysed(tmp_path, {"Term 1": first, "Term 2": second}, QUICK))
    assert f"math went from {first['math'].mean():.1f} to {second['math'].mean():.1f}" in text
    assert "Marks cannot tell whether the papers or the students changed." in text
    assert "No class gained or lost ground" in text


def test_classes_mixed_over_the_summer_have_no_single_predecessor(tmp_path, rng):
    first = schools.term(rng, STREAMED, sizes=30)
    second = schools.term(rng, STREAMED, sizes=30, year=11)
    second.loc[120:, "class"] = ["11A5", "11A6"] * 30
    intake = schools.term(rng, STREAMED, sizes=30, first_id=1000)
    terms = {"2024-2025 Term 2": first, "2025-2026 Term 1": pd.concat([second, intake])}
    text = told(analysed(tmp_path, terms, QUICK))
    assert "11A5 and 11A6 have no single predecessor" in text
    assert "Year 10: The classes" in text
    assert "Year 11: The classes" in text


def test_what_was_not_compared_is_named(tmp_path, rng):
    marks = schools.term(rng, [*STREAMED, 0], sizes=[30] * 6 + [3])
    marks.loc[90:, "physics"] = np.nan
    text = told(analysed(tmp_path, {"Term 1": marks}, QUICK))
    assert "Compared on english and math." in text
    assert "part of the comparison: physics." in text
    assert "too small to show without exposing a student: 10A7." in text
    assert text.count("10A7") == text.count("physics") == 1


def test_where_low_marks_are_good_the_lowest_are_the_strongest(tmp_path, rng):
    marks = schools.term(rng, STREAMED, sizes=30)
    results = analysed(tmp_path, {"Term 1": marks}, QUICK + "\nscale: {worst: 10, best: 0}")
    assert "stronger results: 10A1, 10A2 and 10A3." in told(results)


def test_warnings_are_told_and_other_notes_are_not(alike):
    notes = (
        Note(message="Check {file}.", values={"file": "a.csv"}, warning=True),
        Note(message="Blank rows were skipped."),
    )
    text = told(alike.model_copy(update={"notes": notes}))
    assert "Check a.csv." in text
    assert "Blank rows" not in text


def test_a_flood_of_warnings_is_counted_with_the_newest_term_first(alike):
    terms = [alike.terms[0]] * 40 + [alike.terms[-1]]
    notes = tuple(
        Note(message="Check {n} in {term}.", values={"n": n, "term": term}, warning=True)
        for n, term in enumerate(terms)
    )
    text = told(alike.model_copy(update={"notes": notes}))
    assert "Check 40 in" in text
    assert "36 more warnings" in text


def test_a_district_is_summed_up_and_names_held_files(district):
    held = (HeldFile(file="north.csv", school="North", faults=2),)
    text = told(district.model_copy(update={"held": held}))
    assert "The classes differ in 4 of 6 year groups." in text
    assert "north.csv has faults and was held back, so North has no report." in text


def test_vietnamese_findings_use_decimal_commas(demo):
    subject, figures = next(iter(demo.analyses[-1].groups[0].figures.items()))
    assert f"{subject} {figures.mean:.1f}".replace(".", ",") in told(demo, "vi")


def test_findings_load_no_heavy_library():
    code = "import sys, classlens.reports.findings; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"matplotlib", b"numpy", b"jinja2", b"PIL"} & set(loaded.split())
