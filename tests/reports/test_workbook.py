import pytest
from kits.reports import AWKWARD_NAMES, open_workbook, records

from classlens.reports.render import render_workbook
from classlens.reports.tables import Table, stack


def test_the_workbook_has_every_class_s_figures_as_numbers(demo):
    rows = records(open_workbook(render_workbook(demo, "en"))["Marks by class"])
    found = {(row["Term"], row["Class"], row["Subject"]): row for row in rows}
    for analysis in demo.analyses:
        for each in analysis.classes:
            for subject, figures in each.figures.items():
                row = found.pop((analysis.term, each.name, subject))
                assert row["Average"] == pytest.approx(figures.mean)
                assert (row["below 5"], row["8 or above"]) == (figures.bands[0], figures.bands[-1])
    assert not found


def test_each_pair_s_overlap_stands_beside_its_chance_level(demo):
    newest = demo.analyses[-1]
    rows = records(open_workbook(render_workbook(demo, "en"))["Overlap"])
    rows = [row for row in rows if row["Term"] == newest.term]
    assert [1 - row["Overlap"] for row in rows] == pytest.approx(newest.likeness.widths)
    assert [1 - row["Overlap by chance"] for row in rows] == pytest.approx(newest.likeness.chance)


def test_a_real_change_has_its_gain_in_each_subject(demo):
    (improved,) = [each for each in demo.analyses[-1].classes if each.moved]
    row = records(open_workbook(render_workbook(demo, "en"))["Real changes"])[-1]
    assert row["Class"] == improved.name
    for subject, gain in improved.history.change.gains.items():
        assert row[f"Gain on a typical class: {subject}"] == pytest.approx(gain)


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
