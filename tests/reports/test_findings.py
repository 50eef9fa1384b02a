import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from kits import schools
from kits.reports import Page, analysed
from kits.whole_schools import CALM, SECONDARY, Story, invent

from classlens.configs import load_config
from classlens.reports.findings import headlines
from classlens.reports.pages import ROOT
from classlens.reports.privacy import recipients_copy
from classlens.reports.render import standalone_page
from classlens.reports.saved.base import Note
from classlens.reports.saved.reading import HeldFile
from classlens.reports.scope import Part, for_part
from classlens.tasks.analyse import analyse_exports

STREAMED = [-1.5, -1.5, -1.5, 1.5, 1.5, 1.5]
QUICK = "methods: [ward]"


def told(results, language="en"):
    return " ".join(" ".join(headlines(results, language)).split())


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def test_a_whole_school_s_planted_stories_lead_its_first_screen(whole_school):
    leading = [line.split(":")[0] for line in headlines(whole_school, "en")[1:4]]
    assert set(leading) == {
        "10A2 lost ground in Chemistry",
        "11A5 lost ground in Maths",
        "12A7 gained ground across its subjects",
    }


def test_seven_findings_are_told_and_the_rest_counted(demo):
    flood = demo.model_copy(update={"findings": demo.findings[:1] * 10})
    lines = headlines(flood, "en")
    assert lines[0] == "10 findings, the most important first."
    assert lines[1:8] == [lines[1]] * 7
    assert lines[8] == "3 more findings."


def test_silence_says_what_was_checked_and_what_could_be_missed(alike):
    text = told(alike)
    assert "Checked for change since Term 1: 6 classes in 3 subjects." in text
    assert re.search(r"A change of under [\d. to]+ marks could have been missed", text)
    assert re.search(r"A gap of up to \d\.\d marks in \w+ cannot be ruled out", text)
    for claim in ("group", "balanced", "stronger results", "stands out", "share one"):
        assert claim not in text.lower()


def test_with_several_scales_what_could_be_missed_is_a_share(tmp_path, rng):
    terms = {f"Term {n}": schools.term(rng, np.zeros(4), sizes=30) for n in (1, 2)}
    terms = {name: marks.assign(math=marks["math"] * 10) for name, marks in terms.items()}
    scales = "scale: {default: {worst: 0, best: 10}, math: {worst: 0, best: 100}}"
    assert "% of the scale could" in told(analysed(tmp_path, terms, f"{QUICK}\n{scales}"))


def test_a_continuum_claims_no_lack_of_groups_and_a_large_cohort_has_few_names(large):
    text = told(large)
    assert "the bands are a guide" in text
    assert "no distinct groups" not in text
    assert re.search(r"Stronger results: \d+ classes", text)


def test_two_classes_get_their_gap_in_marks_and_no_bands(tmp_path, rng):
    marks = schools.term(rng, [-0.7, 0.7], sizes=30, subjects=1)
    weak, strong = marks.groupby("class")["math"].mean().round(1)
    results = analysed(tmp_path, {"Term 1": marks}, QUICK)
    text = told(results)
    assert f"gap is {strong - weak:.1f}: 10A1 averages {weak} and 10A2 averages {strong}" in text
    assert "band" not in text
    assert b'<a href="#class-0-1">10A2</a> averages' in standalone_page(results, "en")


def test_a_lone_class_whose_marks_halve_has_that_said(tmp_path, rng):
    first = schools.term(rng, [0], sizes=30)
    second = first.assign(physics=first["physics"] / 2)
    text = told(analysed(tmp_path, {"Term 1": first, "Term 2": second}, QUICK))
    fall = f"from {first['physics'].mean():.1f} to {second['physics'].mean():.1f}"
    assert f"weaker marks in physics: Since Term 1, its average went {fall}" in text
    assert text.count(fall) == 1
    assert re.search("too few classes to compare. Since Term 1, its average went .* in math", text)


def test_a_finding_on_an_elective_names_the_only_class_that_takes_the_subject(tmp_path, rng):
    marks = schools.term(rng, np.zeros(4), sizes=30)
    marks["art"] = np.where(
        marks["class"] == "10A3", rng.uniform(2, 6, len(marks)).round(1), np.nan
    )
    text = told(analysed(tmp_path, {"Term 1": marks}, QUICK))
    assert "10A3 may need support in art" in text
    assert "Year 10 may" not in text


def test_a_class_that_is_weak_in_one_subject_is_named_without_an_earlier_term(tmp_path, rng):
    levels = np.zeros((10, 4))
    levels[:2] = 1.2
    levels[1, 2] = -0.5
    marks = schools.term(rng, levels + 0.8, sizes=40, subjects=4)
    results = analysed(tmp_path, {"Term 1": marks}, QUICK)
    (finding,) = [one for one in results.findings if one.subject]
    assert (finding.kind, finding.class_name, finding.subject) == ("apart", "10A2", "english")
    assert finding == results.findings[0]
    mean = marks.loc[marks["class"] == "10A2", "english"].mean()
    title = "10A2 stands far lower in english than in its other subjects"
    assert f"{title}: It averages {mean:.1f} in english and" in told(results)


@pytest.mark.parametrize("seed", range(3))
def test_markers_who_all_differ_make_no_class_weak_in_a_subject(tmp_path, seed):
    rng = np.random.default_rng(seed)
    marks = schools.term(rng, rng.normal(0, 0.5, (12, 5)), sizes=40, subjects=5)
    assert "far lower" not in told(analysed(tmp_path, {"Term 1": marks}, QUICK))


def test_sets_that_the_config_does_not_list_are_no_news_but_weak_classes_are(tmp_path, rng):
    weak = Story(-1.6, "10 History 2"), Story(-1.6, "10 History 5")
    plan = replace(SECONDARY, classes=(6,), terms=1, ceilings=0, stories=weak)
    results = analysed(tmp_path, invent(rng, plan), QUICK)
    assert {one.class_name for one in results.findings} == {"10 History 2", "10 History 5"}


def test_a_label_gives_a_group_s_weak_subject_as_well_as_its_strong_one(tmp_path, rng):
    levels = np.array([[0, 0, 0]] * 4 + [[1.2, -1.2, 0]] * 3)
    text = told(analysed(tmp_path, {"Term 1": schools.term(rng, levels, sizes=40)}, QUICK))
    assert "specially strong in math, less strong in physics: 10A5, 10A6 and 10A7" in text


def test_a_label_does_not_quote_a_subject_that_some_of_its_classes_lack():
    tan_quoi = analyse_exports(load_config(ROOT / "../configs/examples/tan_quoi/config.yaml"))
    assert "in math, where it is taken: 10A1, 10A5, 10A6, 10A7" in told(tan_quoi)


@pytest.mark.parametrize(
    ("letters", "key"),
    [("F: 0, P: 1, M: 2", "F = 0; P = 1; M = 2"), ("U: 0, '1': 1, '2': 2", "U = 0")],
)
def test_the_first_screen_says_what_letters_count_as(tmp_path, rng, letters, key):
    marks = schools.term(rng, np.zeros(3), sizes=20, subjects=1)
    marks["math"] = rng.choice(re.findall(r"(\w)'?:", letters), len(marks))
    scale = f"scale: {{worst: 0, best: 2, letters: {{{letters}}}}}"
    text = told(analysed(tmp_path, {"Term 1": marks}, f"{QUICK}\n{scale}"))
    assert f"Letter grades count as: {key}." in text


def test_a_subject_s_part_gives_each_year_s_averages(demo):
    chemistry = for_part(demo, Part(subjects=("Chemistry",)))
    assert re.search(
        r"Year 11: 7 classes. Their averages: 5.8 to 7.\d in Chemistry", told(chemistry)
    )


def test_a_year_with_no_letters_has_no_flow_and_no_second_opinions(demo):
    page = Page(standalone_page(for_part(demo, Part(years=("10",))), "en")).text
    assert "From term to term" not in page
    assert "Year 10 No groups to agree on" in page


def test_a_harder_paper_is_a_shift_of_all_and_no_class_s_change(tmp_path, rng):
    first = schools.term(rng, STREAMED, sizes=30)
    second = first.assign(math=(first["math"] - 1).clip(0))
    text = told(analysed(tmp_path, {"Term 1": first, "Term 2": second}, QUICK))
    assert "Year 10 as a whole has weaker marks in math" in text
    assert f"from {first['math'].mean():.1f} to {second['math'].mean():.1f}" in text
    assert "Marks cannot tell whether the papers or the students changed." in text
    assert "ground" not in text


def test_swapped_columns_are_told_both_ways_with_a_prompt_to_check(tmp_path, rng):
    terms = invent(rng, replace(CALM, classes=(8,), electives=(), terms=2, ceilings=0))
    for marks in terms.values():
        marks["History"] = (marks["History"] + 2).clip(upper=10)
    swapped = terms["Term 2"]["class"] == "10A3"
    columns = terms["Term 2"].loc[swapped, ["History", "Maths"]].to_numpy()
    terms["Term 2"].loc[swapped, ["Maths", "History"]] = columns
    text = told(analysed(tmp_path, terms, QUICK))
    assert "10A3 gained ground in Maths" in text
    assert "10A3 lost ground in History" in text
    assert "It went the other way in Maths: check that no marks were swapped." in text


def test_ability_sets_are_not_announced_as_differing(sets_school):
    lines = headlines(sets_school, "en")
    assert "In ability sets: Maths and Science." in lines
    assert "18 courses compared" in told(sets_school)
    assert not [line for line in lines if line.startswith("Differ") and "Maths" in line]


def test_a_class_that_is_too_small_is_named_once(tmp_path, rng):
    marks = schools.term(rng, [*STREAMED, 0], sizes=[30] * 6 + [3])
    results = analysed(tmp_path, {"Term 1": marks}, QUICK)
    text = told(results)
    assert "6 classes · 180 students" in Page(standalone_page(results, "en")).text
    assert "Left out, with too few marks to show: 10A7." in text
    assert text.count("10A7") == 1


def test_where_low_marks_are_good_the_lowest_are_the_strongest(tmp_path, rng):
    marks = schools.term(rng, STREAMED, sizes=30)
    results = analysed(tmp_path, {"Term 1": marks}, QUICK + "\nscale: {worst: 10, best: 0}")
    assert "Stronger results: 10A1, 10A2 and 10A3." in told(results)


def test_a_class_that_nearly_all_fails_gets_only_a_lower_limit(tmp_path, rng):
    marks = schools.term(rng, [0, 0, 0, 0], sizes=30, subjects=1)
    marks.loc[marks["class"] == "10A1", "math"] = rng.integers(0, 5, 30)
    results = analysed(tmp_path, {"Term 1": marks}, QUICK)
    assert "At least 28 of its 30 students miss the pass mark of 5." in told(results)
    page = Page(standalone_page(results, "en")).text
    assert "10A1 ≤7% ≤7% ≤7%" in page
    assert "≥28·–·–·–" in page


def warning(message, **values):
    return Note(message=message, values=values, warning=True, for_recipients=True)


def test_warnings_for_recipients_are_told_after_the_findings_and_no_other_notes(alike):
    notes = (
        warning("Check {term}.", term="Term 2"),
        Note(message="Check {file}.", values={"file": "a.csv"}, warning=True),
        Note(message="Blank rows were skipped.", for_recipients=True),
    )
    text = told(alike.model_copy(update={"notes": notes}))
    assert text.endswith("Check Term 2.")
    assert "a.csv" not in text
    assert "Blank rows" not in text


def test_a_flood_of_warnings_is_counted_with_the_newest_term_first(alike):
    terms = [alike.terms[0]] * 40 + [alike.terms[-1]]
    notes = tuple(warning("Check {n} in {term}.", n=n, term=term) for n, term in enumerate(terms))
    text = told(alike.model_copy(update={"notes": notes}))
    assert "Check 40 in" in text
    assert "36 more warnings" in text


def test_a_held_file_is_told_by_its_school(district):
    held = (HeldFile(file="north.csv", school="North", faults=2),)
    text = told(district.model_copy(update={"held": held}))
    assert "An export has faults and was held back, so North has no report." in text


def test_vietnamese_findings_use_decimal_commas(demo):
    finding = recipients_copy(demo).findings[0]
    (before,), (after,) = finding.before.values(), finding.after.values()
    assert f"từ {before} thành {after}".replace(".", ",") in told(demo, "vi")


def test_findings_load_no_heavy_library():
    code = "import sys, classlens.reports.findings; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"matplotlib", b"numpy", b"jinja2", b"PIL"} & set(loaded.split())
