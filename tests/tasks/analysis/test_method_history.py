"""A method's labels from term to term, and where they show."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from kits import schools
from kits.reports import Page, analysed, open_workbook, records, render_files
from kits.whole_schools import PRIMARY, invent
from scipy.stats import f_oneway

from classlens.algorithms import adjusted_rand
from classlens.algorithms.registry import METHODS
from classlens.tasks.store.changes import describe_changes
from classlens.tasks.store.tables import result_tables

LEVELS = np.repeat([2.0, 0, -2], 3)
#: The first class falls, so labels numbered by first appearance would all change.
FALLEN = np.append(-2, LEVELS[1:])


@pytest.fixture(scope="module")
def terms():
    rng = np.random.default_rng(0)
    return {
        f"Term {n}": schools.term(rng, levels, sizes=30, spreads=0.6)
        for n, levels in enumerate([LEVELS, LEVELS, FALLEN], start=1)
    }


@pytest.fixture(scope="module")
def fall(terms, tmp_path_factory):
    return analysed(tmp_path_factory.mktemp("fall"), terms, "groups: 3\nschool: Hill")


@pytest.fixture(scope="module")
def files(fall):
    return dict(render_files(fall, "en")) | dict(result_tables(fall))


def table(files, name):
    return pd.read_parquet(BytesIO(files[f"tables/{name}.parquet"]))


def finders(fall):
    """The methods that find the three levels in every term."""
    truths = list(zip(fall.analyses, [LEVELS, LEVELS, FALLEN], strict=True))
    return [
        name
        for name in METHODS
        if all(adjusted_rand(one.methods[name].labels, truth) == 1 for one, truth in truths)
    ]


def test_only_the_class_that_fell_changes_its_label(fall):
    _, before, after = fall.analyses
    assert {"single", "kmeans", "fcm", "minmax", "width_tree"} <= set(finders(fall))
    for name in finders(fall):
        old, new = before.methods[name], after.methods[name]
        assert new.labels == (old.labels[-1], *old.labels[1:])
        assert [new.headline_groups[label] for label in new.labels] == list("CAABBBCCC")
    fuzzy = after.methods["fcm"]
    assert tuple(np.argmax(fuzzy.memberships, axis=1)) == fuzzy.labels


def test_a_lone_class_that_falls_takes_the_label_of_the_class_that_stayed(tmp_path):
    rng = np.random.default_rng(1)
    levels = {"Term 1": [2, 0, -2], "Term 2": [-2, 0, -2], "Term 3": [2, 0, -2]}
    terms = {name: schools.term(rng, one, sizes=30, spreads=0.5) for name, one in levels.items()}
    results = analysed(tmp_path, terms, "methods: [{name: minmax, level: 0.1}]")
    labels = [one.methods["minmax"].labels for one in results.analyses]
    assert labels == [(0, 1, 2), (2, 1, 2), (0, 1, 2)]


def test_adding_a_term_alters_no_earlier_one(fall, terms, tmp_path):
    shorter = analysed(tmp_path, dict(list(terms.items())[:2]), "groups: 3\nschool: Hill")
    assert [one.methods for one in shorter.analyses] == [one.methods for one in fall.analyses[:2]]


def test_remixed_classes_pass_their_labels_on_with_their_students(tmp_path):
    plan = replace(PRIMARY, classes=(3,), dealing=("marks",), terms=2)
    first, second = invent(np.random.default_rng(0), plan).items()
    # The top stream is last in the alphabet this year.
    second[1]["class"] = second[1]["class"].replace({"2A1": "2A3", "2A3": "2A1"})
    results = analysed(tmp_path, dict([first, second]), "methods: [{name: ward, groups: 3}]")
    assert [one.methods["ward"].labels for one in results.analyses] == [(0, 1, 2), (2, 1, 0)]


def test_the_page_shows_that_one_move(fall, files):
    html = files["methods.html"].decode()
    assert "and beyond ordinary wobble: 10A1." in Page(html).text
    for name in finders(fall):
        title = METHODS[name].title.replace("'", "&#39;")
        grid = html.partition(f"<figcaption>{title}</figcaption>")[2].partition("</figure>")[0]
        marked = [row for row in grid.split("<tr>") if "moved" in row or "wobbled" in row]
        assert len(marked) == 1
        assert Page(marked[0]).text == "10A1 1 1 3!"


def test_the_tables_carry_the_same_labels(fall, files):
    saved = [label for one in fall.analyses for label in one.methods["ward"].labels]
    ward = table(files, "methods").query("method == 'ward'")
    assert ward["label"].tolist() == saved
    assert ward["term_order"].tolist() == [1] * 9 + [2] * 9 + [3] * 9
    assert (ward["key"].nunique(), set(ward["school"]), set(ward["year"])) == (9, {"Hill"}, {"10"})
    sheet = records(open_workbook(files["report.xlsx"])["Groups by method"])
    assert [row["Ward's method"] - 1 for row in sheet] == saved


def test_centres_and_f_are_those_of_the_class_averages(fall, files):
    means = [one.means["math"] for one in fall.analyses[-1].classes]
    groups = [means[1:3], means[3:6], [means[0], *means[6:]]]
    chosen = "method == 'ward' and term_order == 3 and subject == 'math'"
    centres = table(files, "centres").query(chosen)["centre"]
    assert centres.tolist() == pytest.approx([np.mean(group) for group in groups])
    (f,) = table(files, "subject_f").query(chosen).itertuples()
    assert (f.f, f.df_between, f.df_within) == pytest.approx((f_oneway(*groups)[0], 2, 6))
    shown = [row["math"] for row in records(open_workbook(files["report.xlsx"])["Centres"])]
    assert shown == [round(mark, 1) for mark in shown]


def test_the_schedule_memberships_and_widths_are_whole(files):
    merges = table(files, "merges").query("method == 'average' and term_order == 1")
    assert merges["stage"].tolist() == list(range(1, 9))
    assert merges.iloc[-1][["first_size", "second_size"]].sum() == 9
    shares = table(files, "memberships").groupby(["term", "class"])["membership"].sum()
    assert shares.tolist() == pytest.approx([1] * 27, abs=0.002)
    assert len(table(files, "widths")) == 3 * 36
    assert len(records(open_workbook(files["report.xlsx"])["Width matrix"])) == 3 * 9


def test_findings_and_progress_have_tables(fall, files):
    findings = table(files, "findings")
    assert findings["kind"].tolist() == [finding.kind for finding in fall.findings]
    assert findings.iloc[0][["class", "key"]].tolist() == ["10A1", fall.analyses[0].classes[0].key]
    fell = table(files, "progress").query("`class` == '10A1' and term_order == 3")
    assert len(fell) >= 3
    assert (fell["high"] < 0).all()


def test_reprocessing_names_the_classes_that_an_option_moved(terms, tmp_path):
    before, after = (
        analysed(tmp_path, terms, f"methods: [single, {{name: ward, groups: {groups}}}]")
        for groups in (3, 1)
    )
    moved = "Year 10: method ward moved {} (groups: 3, now 1)."
    lines = [line.strip() for line in describe_changes(before, after)[1:]]
    assert lines[:2] == [
        "Method ward: groups was 3 and is 1.",
        "Term 3, " + moved.format("10A2, 10A3, 10A4, 10A5, 10A6"),
    ]
    assert [line[:6] for line in lines[2:]] == ["Term 2", "Term 1"]
    assert describe_changes(after, after) == ["No finding changed since the last run."]
