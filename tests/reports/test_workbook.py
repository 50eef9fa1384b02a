import numpy as np
import pytest
from kits import schools
from kits.reports import AWKWARD_NAMES, analysed, open_workbook, records

from classlens.reports.render import render_workbook
from classlens.reports.scope import Part, for_part
from classlens.reports.tables import Table, stack


@pytest.fixture(scope="module")
def book(demo):
    return open_workbook(render_workbook(demo, "en"))


def rounded(mark):
    return pytest.approx(mark, abs=0.0501)


def test_the_workbook_has_every_class_s_figures_as_numbers(demo, book):
    rows = records(book["Marks by class"])
    found = {(row["Term"], row["Class"], row["Subject"]): row for row in rows}
    for analysis in demo.analyses:
        for result in analysis.classes:
            for subject, figures in result.figures.items():
                row = found.pop((analysis.term, result.name, subject))
                assert row["Average"] == round(figures.mean, 1)
                assert [row[name] for name in row if "(" in name] == list(figures.bands)
                share = sum(figures.bands[2:]) / figures.marks
                assert row["Share with 6.5 or better"] == round(share, 3)
                progress = result.progress.get(subject)
                assert row["Progress"] == (progress and rounded(progress.estimate))
    assert not found


def test_a_class_can_be_followed_by_its_key_in_the_order_of_the_terms(demo, book):
    rows = records(book["The classes"])
    key = next(row["Class key"] for row in reversed(rows) if row["Class"] == "11A6")
    own = [row for row in rows if row["Class key"] == key]
    assert [(row["Term order"], row["Year group"], row["Class"]) for row in own] == [
        (1, "10", "10A6"),
        (2, "10", "10A6"),
        (3, "11", "11A6"),
        (4, "11", "11A6"),
    ]
    assert {row["School"] for row in rows} == set(demo.schools)


def test_classes_by_subjects_has_each_class_with_the_subjects_it_takes(book):
    rows = {row["Class"]: row for row in records(book["Classes by subjects"])}
    assert len(rows) == 30
    assert rows["11A6"]["Chemistry: progress"] < -1
    assert rows["11A6"]["Geography"] is None


def test_every_finding_has_a_row(demo, book):
    rows = records(book["All findings"])
    assert [(row["Kind"], row["Class"], row["Subject"], row["Direction"]) for row in rows] == [
        (one.kind, one.class_name, one.subject, one.direction) for one in demo.findings
    ]
    assert all((row["Class"] or row["Year group"]) in row["Finding"] for row in rows)


@pytest.mark.parametrize("language", ["en", "vi"])
def test_no_sheet_repeats_a_heading(demo, language):
    """Excel's tables and Power BI need each column to have a name of its own."""
    for sheet in open_workbook(render_workbook(for_part(demo, Part(years=("10",))), language)):
        header = next(sheet.values)
        assert len(set(header)) == len(header), sheet.title


def test_a_district_s_workbook_has_each_school_s_averages(district):
    rows = records(open_workbook(render_workbook(district, "en"))["The schools"])
    assert len(rows) == 3 * 2 * 2
    for row in rows:
        own = [
            result.figures[row["Subject"]]
            for analysis in district.analyses
            if (analysis.term, analysis.school) == (row["Term"], row["School"])
            for result in analysis.classes
        ]
        total = sum(figures.mean * figures.marks for figures in own)
        assert row["Average"] == rounded(total / sum(figures.marks for figures in own))


@pytest.mark.parametrize("language", ["en", "vi"])
def test_names_are_never_formulas_or_markup(awkward, language):
    book = open_workbook(render_workbook(awkward, language))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    classes = {name for old, name in AWKWARD_NAMES.items() if old.startswith("10A")}
    assert classes <= {cell.value for cell in cells}


def test_stacking_matches_columns_by_name_and_keeps_namesakes_apart():
    first = Table("", ["Class", "Term"], [["1A", 7]])
    second = Table("", ["Class", "Art"], [["1B", 5]])
    table = stack("All", [({"Term": "T1"}, first), ({"Term": "T2"}, second)])
    assert table.header == ["Term", "Class", "Term", "Art"]
    assert table.rows == [["T1", "1A", 7, None], ["T2", "1B", None, 5]]


def test_a_spread_that_is_one_student_s_mark_is_left_out_and_no_interval_passes_the_scale(tmp_path):
    marks = schools.term(np.random.default_rng(0), [0, 0], sizes=12, subjects=1)
    marks["math"] = [3.25, *[10] * 11, 5, 7, *[10] * 10]
    book = open_workbook(render_workbook(analysed(tmp_path, {"Term 1": marks}), "en"))
    alone, two = records(book["Marks by class"])
    assert [alone[name] for name in ("Average", "Spread", "Likely from")] == [9.4, None, None]
    assert two["Likely to"] == 10
