import re
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pytest
from kits import questions, schools
from kits.reports import AWKWARD_NAMES, Page, analysed, renamed, render_files, unlinked_classes
from kits.whole_schools import CALM, Story, invent

from classlens.reports.pages import linked
from classlens.reports.render import standalone_page
from classlens.reports.saved.base import Note
from classlens.reports.scope import for_school
from classlens.reports.tables import Link

JARGON = r"cluster|silhouette|p =|p-value|significan|variance|deviation|kernel|densit|Rand\b"


@pytest.mark.parametrize("school", ["demo", "whole_school", "sets_school", "large"])
def test_the_report_is_one_small_file_whose_links_all_lead_somewhere(school, request):
    html = standalone_page(request.getfixturevalue(school), "en")
    page = Page(html)
    assert len(html) < 1_000_000
    assert not page.values("src")
    assert "script" not in dict(page.tags)
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    links = {link[1:] for link in page.values("href") if link != "data:,"}
    assert links <= set(ids)
    assert {card for card in ids if card.startswith("class-")} | {"top"} <= links


def test_classes_named_in_notes_and_in_answers_to_questions_are_links(tmp_path):
    plan = replace(questions.SCHOOL, classes=(8,), electives=(), terms=1, ceilings=0)
    tables = questions.school(np.random.default_rng(0), plan, lenient=("10A2", "History", 1.6))
    results = questions.analyse(tmp_path, tables)
    values = {"term": "Term 1", "classes": "10A1, 10A3"}
    note = Note(message="Check {classes}.", values=values, warning=True, for_recipients=True)
    html = standalone_page(results.model_copy(update={"notes": (note,)}), "en")
    assert Page(html).text.count("Check 10A1, 10A3") == 2
    assert "10A2’s marks in History look generous" in Page(html).text
    assert unlinked_classes(html, results) == []


def test_only_whole_names_become_links_and_the_rest_stays_text():
    links = [Link("1", "#one"), Link("1 <b>", "#bold"), Link("A", "")]
    assert linked("<i> 1.5, 5.1, 11, A, 1 <b> and 1.", links) == (
        '&lt;i&gt; 1.5, 5.1, 11, A, <a href="#bold">1 &lt;b&gt;</a> and <a href="#one">1</a>.'
    )


def test_the_demo_says_that_it_is_invented(demo):
    assert "invented" in Page(standalone_page(demo, "en")).text


def test_students_in_several_teaching_groups_count_once(sets_school):
    (count,) = [one.students for one in sets_school.head_counts if one.term == "Term 2"]
    assert (
        f"Term 2 · 120 classes · {count} students" in Page(standalone_page(sets_school, "en")).text
    )
    assert count < 200


def test_a_class_that_lacks_a_subject_is_in_every_table(tmp_path):
    marks = schools.term(np.random.default_rng(11), [0, 0, 0, 1, 1], sizes=20, subjects=2)
    marks.loc[marks["class"] == "10A5", "physics"] = np.nan
    text = Page(
        standalone_page(analysed(tmp_path, {"Term 1": marks}, "methods: [ward]"), "en")
    ).text
    own = marks.loc[marks["class"] == "10A5", "math"]
    shares = " ".join(f"{(own >= edge).mean():.0%}" for edge in (5, 6.5, 8))
    assert "Class Students math physics" in text
    assert f"10A5 20 {own.mean():.1f} –" in text
    assert f"10A5 {shares} – – –" in text
    assert "Placed by the subjects that they have, with no marks in physics 10A5" in text


def test_a_class_s_closest_match_shares_a_subject_with_it(tmp_path):
    marks = schools.term(np.random.default_rng(0), [2, 2, -1, -1, 0, 0, 1], subjects=2, sizes=30)
    marks.loc[marks["class"] == "10A1", "math"] = np.nan
    marks.loc[marks["class"] == "10A2", "physics"] = np.nan
    (analysis,) = analysed(tmp_path, {"Term 1": marks}, "methods: [ward]").analyses
    assert min(analysis.likeness.nearest[:2]) > 1


def test_among_few_classes_a_slow_slide_is_the_clearest_cell_of_an_open_table(tmp_path):
    slide = Story(-0.5, "10A2", "Maths", every_term=True)
    plan = replace(CALM, classes=(3,), electives=(), ceilings=0, stories=(slide,))
    results = analysed(tmp_path, invent(np.random.default_rng(3), plan), "methods: [ward]")
    html = standalone_page(results, "en").decode()
    table = html.split("<caption>Average marks, and progress since Term 1")[1].split("</table>")[0]
    assert re.search(r'>10A2</a></th><td class="n">\d+</td><td class="n average shade-', table)


def test_grade_edges_take_the_school_s_names(tmp_path):
    marks = schools.term(np.random.default_rng(12), [0, 0], sizes=20, subjects=1)
    settings = "methods: [ward]\ngrade_bands: [4, 7]\nband_names: [Low, Fair, High]"
    text = Page(standalone_page(analysed(tmp_path, {"Term 1": marks}, settings), "en")).text
    shares = " ".join(f"{(marks['math'] >= edge).mean():.0%}" for edge in (4, 7))
    assert "Class Fair ≥ 4 High ≥ 7" in text
    assert f"All classes {shares}" in text
    assert "Low (below 4) · Fair (4 to under 7) · High (7 or above)" in text


def test_classes_mixed_over_the_summer_say_where_their_students_came_from(tmp_path):
    rng = np.random.default_rng(5)
    first, second = (schools.term(rng, [0, 0, 0, 0], sizes=30, year=year) for year in (10, 11))
    second.loc[60:, "class"] = ["11A3", "11A4"] * 30
    terms = {"2024-2025 Term 2": first, "2025-2026 Term 1": second}
    text = Page(standalone_page(analysed(tmp_path, terms, "methods: [ward]"), "en")).text
    assert "Students regrouped 11A3 and 11A4" in text
    assert "Its students came from last term’s 10A3 (15) and 10A4 (15)." in text


def test_equal_results_give_equal_files(alike):
    assert dict(render_files(alike, "vi")) == dict(render_files(alike, "vi"))


@pytest.mark.parametrize("school", ["demo", "alike", "large"])
def test_the_page_has_no_statistics_words(school, request):
    text = Page(standalone_page(request.getfixturevalue(school), "en")).text
    assert not re.findall(JARGON + "|worst|best class", text, re.IGNORECASE)


def test_alike_classes_get_no_letter(alike):
    assert "badge" not in Page(standalone_page(alike, "en")).values("class")


def test_names_stay_text(awkward):
    page = Page(standalone_page(awkward, "en"))
    assert not {"script", "img"} & set(dict(page.tags))
    assert not page.values("onerror")
    for name in AWKWARD_NAMES.values():
        assert " ".join(name.split()) in page.text


def test_a_small_class_is_named_but_its_marks_change_nothing(tmp_path):
    marks = schools.term(np.random.default_rng(6), [0, 0, 1, 0], sizes=[30, 30, 30, 4])
    pages = []
    for mark in (1.0, 9.0):
        marks.loc[90:, ["math", "physics", "english"]] = mark
        results = analysed(tmp_path / str(mark), {"Term 1": marks}, "methods: [ward]")
        pages.append(standalone_page(results, "en").decode().split('<section id="provenance"')[0])
    assert pages[0] == pages[1]
    assert "10A4" in pages[0]
    assert "S0000" not in pages[0]


@pytest.mark.parametrize(
    ("sizes", "terms", "subjects", "expected"),
    [
        ([4, 5], 2, 2, "too few classes to compare"),
        ([30], 2, 2, "Class by class"),
        ([30, 30], 1, 1, "no earlier term"),
        ([20] * 4, 8, 2, "The chart shows the last 6 terms."),
    ],
)
def test_the_smallest_and_longest_schools_get_a_report(tmp_path, sizes, terms, subjects, expected):
    rng = np.random.default_rng(7)
    levels = np.arange(len(sizes)) % 2 * 2.0
    exports = {
        f"{2010 + n}-{2011 + n} Term 1": schools.term(rng, levels, sizes=sizes, subjects=subjects)
        for n in range(terms)
    }
    files = dict(render_files(analysed(tmp_path, exports, "methods: [ward]"), "en"))
    assert expected in Page(files["report.html"]).text
    assert not re.search(rb"\b(nan|inf|None)\b", files["report.html"])


def test_only_year_groups_with_no_marks_now_are_listed_as_earlier(tmp_path):
    rng = np.random.default_rng(8)
    intakes = [schools.term(rng, [0, 0], sizes=20, first_id=100 * n) for n in range(3)]
    leavers = schools.term(rng, [-1.5, 1.5], sizes=20, year=12, first_id=500)
    terms = {f"{2020 + n}-{2021 + n} Term 1": marks for n, marks in enumerate(intakes)}
    terms["2020-2021 Term 1"] = pd.concat([intakes[0], leavers])
    text = Page(standalone_page(analysed(tmp_path, terms, "methods: [ward]"), "en")).text
    earlier = text.split("With no marks in the newest term")[1].split("What was read")[0]
    assert "Year 12 2020-2021 Term 1 2" in earlier
    assert "Year 10" not in earlier


@pytest.mark.parametrize("names", [("../..", "CON", "北京"), ("Hòa An", "Hoa An", "hoa an")])
def test_school_folders_are_safe_and_distinct(district, names):
    results = renamed(district, dict(zip(district.schools, names, strict=True)))
    folders = {PurePosixPath(name).parent for name, _ in render_files(results, "en") if "/" in name}
    assert len(folders) == 3
    assert all(re.fullmatch("schools/[a-z0-9-]{8,}", str(folder)) for folder in folders)


def test_a_comparison_across_schools_is_not_given_to_one_of_them(tmp_path):
    terms = schools.district(np.random.default_rng(9), 2, years=(10,), classes=3, terms=1)
    own = for_school(
        analysed(tmp_path, terms, "compare_within: [year]\nmethods: [ward]"), "School 1"
    )
    assert "School 2" not in own.model_dump_json()
    assert "no classes to report on" in Page(standalone_page(own, "en")).text
