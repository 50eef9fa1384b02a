"""methods.html, and the main report's one table of agreement."""

import re

import numpy as np
import pytest
from kits import schools
from kits.reports import Page, analysed, open_workbook, renamed, unlinked_classes

from classlens.algorithms.registry import METHODS
from classlens.reports.language import words_for
from classlens.reports.methods.options import word_setting
from classlens.reports.methods.page import render_methods_page
from classlens.reports.privacy import recipients_copy
from classlens.reports.render import render_workbook, standalone_page, top_files
from classlens.reports.saved.methods import MethodResult


def page_of(results, language="en"):
    return Page(render_methods_page(recipients_copy(results), language))


def test_the_report_and_the_page_link_to_each_other_but_a_mailed_report_does_not(alike):
    files = top_files(alike, "en")
    assert "methods.html" in Page(files["report.html"]).values("href")
    assert "report.html" in Page(files["methods.html"]).values("href")
    assert "methods.html" not in Page(standalone_page(alike, "en")).values("href")


def test_every_class_name_leads_to_its_card_in_the_report(alike):
    files = top_files(alike, "en")
    assert unlinked_classes(files["methods.html"], alike) == []
    cards = {
        link.partition("report.html#")[2] for link in Page(files["methods.html"]).values("href")
    }
    assert cards - {""} == {
        one for one in Page(files["report.html"]).values("id") if one.startswith("class-")
    }


@pytest.mark.parametrize(
    ("language", "expected"),
    [("en", "First pass with running averages: no"), ("vi", "Dừng khi mức thay đổi là: 0,01")],
)
def test_options_and_indices_are_in_words(alike, language, expected):
    text = page_of(alike, language).text
    assert expected in text
    assert not re.findall(r"\w+_\w+|\b(?:true|false|True|False|euclidean|epsilon)\b", text)


def test_each_option_of_each_method_has_its_words():
    for method in METHODS.values():
        for name, option in method.all_options.items():
            for value in option.choices or [2]:
                told = word_setting(name, value, words_for("vi"))
                assert "_" not in told
                assert not told.startswith(f"{name}:")


def test_a_method_listed_twice_is_told_apart_in_words_and_its_tree_names_the_schools(tmp_path):
    terms = schools.district(np.random.default_rng(9), 2, years=(10,), classes=3, terms=1)
    methods = "methods: [average, {name: average, distance: russell_rao}]"
    page = page_of(analysed(tmp_path, terms, f"compare_within: [year]\n{methods}"))
    assert "Average linkage (distance: Russell-Rao)" in page.text
    tree = page.text.split("The tree ")[1].split("Average linkage")[0]
    assert "10A1 (School 1)" in tree and "10A1 (School 2)" in tree


def test_every_method_has_words_and_a_figure(demo):
    html = render_methods_page(recipients_copy(demo), "en").decode()
    parts = html.rpartition('class="evidence"')[2].split('<details class="data method">')[1:]
    for method, part in zip(METHODS.values(), parts, strict=True):
        assert method.summary in Page(part).text
        assert "<svg" in part
    figures = dict(zip(METHODS, parts, strict=True))
    assert "stroke-dasharray" in figures["ward"]
    assert "Groups at each level" in figures["minmax"]
    assert "share in each group" in figures["fcm"]
    assert "Mean width within and between" in figures["width_tree"]
    assert "Score for each number of groups" in figures["kmeans"]


def test_a_method_that_places_one_class_of_twelve_elsewhere_agrees_closely(tmp_path):
    levels = np.array([[2.0] * 4] * 2 + [[0] * 4] * 9 + [[-1.5, 0.5, 0.5, 0.5]])
    terms = {"Term 1": schools.term(np.random.default_rng(0), levels, sizes=40, subjects=4)}
    results = analysed(tmp_path, terms, "methods: [{name: ward, groups: 2}]")
    assert results.analyses[0].methods["ward"].agreement < 0.8
    assert "Year 10 1 of 1" in Page(standalone_page(results, "en")).text


def test_groups_of_alike_classes_are_called_noise(alike):
    page = page_of(alike)
    assert "should not be acted on" in page.text
    assert not [name for name in page.values("class") if "differs" in name]
    assert "No groups to agree on" in Page(standalone_page(alike, "en")).text


@pytest.mark.parametrize("language", ["en", "vi"])
def test_names_stay_text_and_nothing_is_fetched(awkward, language):
    page = page_of(awkward, language)
    assert "<script>alert(1)</script>" in page.text
    assert not {"script", "img"} & {tag for tag, _ in page.tags}
    assert all(target.startswith(("#", "data:")) for target in page.values("href"))


def test_a_subject_s_name_cannot_leave_a_chart_s_attribute(alike):
    page = page_of(renamed(alike, {"math": '" onclick="alert(1)'}))
    assert any("onclick" in label for label in page.values("aria-label"))
    assert not page.values("onclick")


def test_a_failed_method_is_told_and_the_others_are_still_shown(alike):
    failed = MethodResult(method="ward", status="failed", reason="It broke.")
    analyses = [
        one.model_copy(update={"methods": one.methods | {"ward": failed}}) for one in alike.analyses
    ]
    text = page_of(alike.model_copy(update={"analyses": tuple(analyses)})).text
    assert "Failed. It broke." in text
    assert "k-means: " in text


def test_no_english_is_left_in_vietnamese(demo):
    words = set(page_of(demo, "vi").text.lower().split())
    assert not {"the", "and", "of", "classes", "method"} & words


def test_a_large_cohort_is_told_by_groups_and_has_its_width_matrix(large):
    assert sum(tag == "tr" for tag, _ in page_of(large).tags) < 120
    book = open_workbook(render_workbook(large, "en"))
    matrix = np.array([row[-120:] for row in list(book["Width matrix"].values)[1:]])
    assert matrix[np.triu_indices(120, 1)].tolist() == list(large.analyses[-1].likeness.widths)
    assert (matrix == matrix.T).all()


def test_a_method_that_skips_a_term_leaves_a_gap(tmp_path):
    rng = np.random.default_rng(0)
    terms = {
        f"Term {n}": schools.term(rng, [-1, -1, 1, 1], sizes=20, subjects=subjects)
        for n, subjects in enumerate([3, 2, 3, 2], start=1)
    }
    page = page_of(analysed(tmp_path, terms, "methods: [{name: average, distance: pearson}]"))
    assert "Skipped. There are too few subjects" in page.text
    assert not [name for name in page.values("class") if name.endswith(" wobbled")][1:]
