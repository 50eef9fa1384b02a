import re
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pytest
from kits import schools
from kits.reports import AWKWARD_NAMES, Page, analysed, renamed, workbook_text

from classlens.reports.render import render_files, render_report
from classlens.reports.saved.base import Note
from classlens.reports.saved.reading import HeldFile
from classlens.reports.scope import for_school

JARGON = r"cluster|silhouette|p =|p-value|significan|variance|deviation|kernel|densit|Rand\b"


def test_the_report_is_one_small_file_that_needs_nothing_else(demo):
    files = dict(render_files(demo, "en"))
    page = Page(files["report.html"])
    assert list(files) == ["report.html", "report.xlsx"]
    assert len(files["report.html"]) < 1_000_000
    assert not page.values("src")
    assert "script" not in dict(page.tags)
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in page.values("href") if link != "data:,"} <= set(ids)
    assert "invented" in page.text


def test_equal_results_give_equal_files(demo):
    assert dict(render_files(demo, "vi")) == dict(render_files(demo, "vi"))


@pytest.mark.parametrize("school", ["demo", "alike", "large"])
def test_no_statistics_words_come_before_the_appendix(school, request):
    html = render_report(request.getfixturevalue(school), "en").decode()
    body, _ = html.split('<section id="methods"')
    assert not re.findall(JARGON + "|worst|best class", Page(body).text, re.IGNORECASE)


def test_the_appendix_shows_every_method_and_why_one_did_not_run(demo):
    newest = demo.analyses[-1]
    failed = newest.methods["ward"].model_copy(
        update={"status": "failed", "reason": "It broke.", "labels": (), "agreement": None}
    )
    newest = newest.model_copy(update={"methods": {**newest.methods, "ward": failed}})
    results = demo.model_copy(update={"analyses": (*demo.analyses[:-1], newest)})
    text = Page(render_report(results, "en")).text
    assert "Failed. It broke." in text
    for part in ("Cluster-width tree", "Height by chance", "share in each group", "Score for each"):
        assert part in text


def test_alike_classes_get_no_letter(alike):
    assert "badge" not in Page(render_report(alike, "en")).values("class")


def test_names_stay_text(awkward):
    page = Page(render_report(awkward, "en"))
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
        pages.append(render_report(results, "en").decode().split('<section id="provenance"')[0])
    assert pages[0] == pages[1]
    assert "10A4" in pages[0]
    assert "S0000" not in pages[0]


@pytest.mark.parametrize(
    ("sizes", "terms", "subjects", "expected"),
    [
        ([4, 5], 2, 2, "too few classes to compare"),
        ([30], 2, 2, "Class by class"),
        ([30, 30], 1, 1, "no earlier term"),
        ([20] * 4, 12, 2, "The chart shows the last 6 terms."),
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


def test_a_year_group_that_has_left_keeps_its_findings(tmp_path):
    rng = np.random.default_rng(8)
    staying = [schools.term(rng, [0, 0], sizes=20) for _ in range(2)]
    leavers = schools.term(rng, [-1.5, 1.5], sizes=20, year=12, first_id=500)
    terms = {"Term 1": pd.concat([staying[0], leavers]), "Term 2": staying[1]}
    text = Page(render_report(analysed(tmp_path, terms, "methods: [ward]"), "en")).text
    assert "Year 12 · Term 1 The classes differ" in text


def test_many_year_groups_are_listed_in_a_table_that_leads_to_their_chapters(tmp_path):
    terms = schools.district(np.random.default_rng(10), 1, years=range(1, 9), classes=2, terms=1)
    page = Page(render_report(analysed(tmp_path, terms, "methods: [ward]"), "en"))
    assert "Year 8 2 70 " in page.text
    assert "#part8" in page.values("href")
    assert "part8" in page.values("id")


def test_a_district_links_to_a_report_for_each_school(district):
    files = dict(render_files(district, "en"))
    links = {link for link in Page(files["report.html"]).values("href") if "/" in link}
    assert len(links) == len(district.schools)
    assert {*links, *(link.replace(".html", ".xlsx") for link in links)} == {
        name for name in files if "/" in name
    }
    for link in links:
        own = files[link].decode() + workbook_text(files[link.replace(".html", ".xlsx")])
        assert len(set(re.findall(r"School \d", own))) == 1


@pytest.mark.parametrize("names", [("../..", "CON", "北京"), ("Hòa An", "Hoa An", "hoa an")])
def test_school_folders_are_safe_and_distinct(district, names):
    results = renamed(district, dict(zip(district.schools, names, strict=True)))
    folders = {PurePosixPath(name).parent for name, _ in render_files(results, "en") if "/" in name}
    assert len(folders) == 3
    assert all(re.fullmatch("schools/[a-z0-9-]{8,}", str(folder)) for folder in folders)


def test_a_school_s_results_hold_nothing_of_another(district):
    notes = (Note(message="About School 1", school="School 1"), Note(message="For all"))
    held = (HeldFile(file="School 3/late.csv", school="School 3", faults=1),)
    results = district.model_copy(update={"notes": notes, "held": held})
    own = for_school(results, "School 2")
    assert set(re.findall(r"School \d", own.model_dump_json())) == {"School 2"}
    assert len(own.analyses) == len(district.analyses) / 3
    assert len(own.provenance.inputs) == 2
    assert [str(note) for note in own.notes] == ["For all"]


def test_a_comparison_across_schools_is_not_given_to_one_of_them(tmp_path):
    terms = schools.district(np.random.default_rng(9), 2, years=(10,), classes=3, terms=1)
    own = for_school(
        analysed(tmp_path, terms, "compare_within: [year]\nmethods: [ward]"), "School 1"
    )
    assert "School 2" not in own.model_dump_json()
    assert "no classes to report on" in Page(render_report(own, "en")).text
