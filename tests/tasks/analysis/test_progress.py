"""Progress and findings, from exports of invented schools."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from kits import schools
from kits.truths import results_of
from kits.whole_schools import CALM, PRIMARY, SECONDARY, Story, invent, invent_district

from classlens.configs import InputError

#: One calm year group of four classes, of which three take Chemistry.
YEAR = replace(CALM, classes=(4,), terms=2, ceilings=0)
FALL = Story(-1.5, "10A2", "Chemistry")


def tables(*stories, plan=YEAR, **changes):
    return invent(np.random.default_rng(3), replace(plan, stories=stories, **changes))


def of_kind(results, kind):
    return [finding for finding in results.findings if finding.kind == kind]


def named(results, kind="progress"):
    return [(one.class_name, one.subject, one.direction) for one in of_kind(results, kind)]


def classes_of(analysis):
    return {entry.name: entry for entry in analysis.classes}


def with_marks(terms, change):
    return {
        name: table.assign(**change(table[list(YEAR.subjects)])) for name, table in terms.items()
    }


def test_a_collapse_in_an_elective_is_the_first_finding_with_its_published_averages():
    results = results_of(tables(FALL))
    before, after = (classes_of(analysis)["10A2"] for analysis in results.analyses)
    assert named(results) == [("10A2", "Chemistry", "down")]
    finding = results.findings[0]
    assert finding.before == {"Chemistry": before.means["Chemistry"]}
    assert finding.after == {"Chemistry": after.means["Chemistry"]}
    assert (finding.since, finding.linked_by, finding.held_two_terms) == (
        "Term 1",
        "students",
        False,
    )
    assert finding.size == pytest.approx(1.5, abs=0.4)
    assert after.progress.keys() == after.means.keys() and not before.progress
    assert after.progress["Chemistry"].interval[1] < -1
    assert (after.history.change.real, after.history.change.subject) == (True, "Chemistry")
    assert "Chemistry" not in [one.subject for one in of_kind(results, "shift")]
    assert 0.4 < results.analyses[1].sensitivity.change["Maths"] < 1.6


def test_a_subject_that_one_class_takes_has_no_progress():
    first = classes_of(results_of(tables()).analyses[1])["10A1"]
    assert first.means.keys() - first.progress.keys() == {"Physics"}


def test_a_class_that_falls_in_everything_is_one_finding_and_has_moved():
    results = results_of(tables(Story(-1.5, "10A3"), classes=(6,)))
    assert named(results) == [("10A3", None, "down")] and not of_kind(results, "apart")
    assert [entry.name for entry in results.analyses[1].classes if entry.moved] == ["10A3"]


def test_a_rise_and_a_fall_in_one_class_are_both_said():
    results = results_of(tables(Story(1.5, "10A3", "Maths"), Story(-1.5, "10A3", "History")))
    assert named(results) == [("10A3", "History", "down"), ("10A3", "Maths", "up")]


def test_of_two_classes_one_is_named_and_the_other_is_said_to_be_its_only_yardstick():
    (finding,) = of_kind(results_of(tables(Story(-2, "10A1", "Maths"), classes=(2,))), "progress")
    assert (finding.class_name, finding.direction, finding.only_against) == ("10A1", "down", "10A2")


def test_a_slow_slide_shows_since_the_baseline_which_the_config_can_name():
    terms = tables(Story(-0.4, "10A4", "Maths", every_term=True), terms=5)
    (finding,) = of_kind(results_of(terms), "progress")
    assert (finding.class_name, finding.subject, finding.since) == ("10A4", "Maths", "Term 2")
    last = classes_of(results_of(terms, "baseline: term 1").analyses[-1])["10A4"]
    assert last.progress["Maths"].since == "Term 4"
    assert last.progress_since_baseline["Maths"].since == "Term 1"


def test_a_slide_is_clearer_than_the_same_fall_in_one_term():
    def unusualness(story):
        newest = results_of(tables(story, terms=4)).analyses[-1]
        return newest.classes[1].progress_since_baseline["Maths"].unusualness

    slide, fall = Story(-0.4, "10A2", "Maths", every_term=True), Story(-1.2, "10A2", "Maths")
    assert unusualness(slide) < 1.1 * unusualness(fall) < 0


def test_a_collapse_that_is_over_is_no_slide():
    stories = Story(-4, "10A2", "Maths", terms_ago=1), Story(4, "10A2", "Maths")
    findings = of_kind(results_of(tables(*stories, terms=4)), "progress")
    assert [(one.class_name, one.direction) for one in findings] == [("10A2", "up")]


def test_a_baseline_that_is_no_term_is_refused():
    with pytest.raises(InputError, match=r'baseline: no term is called "Autumn".*Term 1, Term 2'):
        results_of(tables(), "baseline: Autumn")


def test_a_fall_that_lasts_has_held_and_one_that_is_undone_is_a_return():
    fall = replace(FALL, terms_ago=1)
    (lasting,) = of_kind(results_of(tables(fall, terms=3)), "progress")
    assert (lasting.direction, lasting.since, lasting.held_two_terms) == ("down", "Term 1", True)
    undone = tables(fall, replace(FALL, change=1.5), terms=3, classes=(8,))
    (back,) = of_kind(results_of(undone), "progress")
    assert (back.class_name, back.direction, back.reverses_last_term) == ("10A2", "up", True)


def test_a_later_term_alters_no_earlier_analysis():
    terms = tables(replace(FALL, terms_ago=1), terms=4)
    assert results_of(terms).analyses[:3] == results_of(dict(list(terms.items())[:3])).analyses


def test_reversed_and_stretched_scales_give_the_same_progress():
    terms = tables(FALL)
    plain = classes_of(results_of(terms).analyses[1])["10A2"].progress["Chemistry"]
    turned = results_of(
        with_marks(terms, lambda marks: (100 - 10 * marks).round()), "scale: {worst: 100, best: 0}"
    )
    assert named(turned) == [("10A2", "Chemistry", "down")]
    progress = classes_of(turned.analyses[1])["10A2"].progress["Chemistry"]
    assert progress.interval == pytest.approx(10 * np.array(plain.interval), abs=0.02)


def test_letter_grades():
    def letters(marks):
        return marks.apply(pd.cut, bins=[-1, 4, 5.5, 7, 8.5, 10], labels=list("FDCBA"))

    results = results_of(with_marks(tables(FALL), letters), "scale: letters")
    assert named(results) == [("10A2", "Chemistry", "down")]


def test_without_ids_classes_are_followed_by_name_into_a_new_school_year():
    results = results_of(tables(replace(FALL, change=-2), ids=False, yearly=True))
    assert named(results) == [("11A2", "Chemistry", "down")]
    assert results.findings[0].linked_by == "names" and results.findings[0].before


def test_remixed_classes_have_progress_but_no_average_before():
    story = Story(-1.8, "1A2", "Maths")
    results = results_of(tables(story, plan=PRIMARY, classes=(4,), terms=2))
    assert all(entry.progress.keys() == entry.means.keys() for entry in results.analyses[1].classes)
    assert named(results) == [("2A2", "Maths", "down")] and results.findings[0].before == {}


def test_teaching_groups_with_set_moves():
    results = results_of(tables(Story(-1.5, "10 Maths 3"), plan=SECONDARY, classes=(6,)))
    assert named(results) == [("10 Maths 3", "Maths", "down")]


@pytest.mark.parametrize("absent", [True, False])
def test_losing_its_weakest_is_no_progress_for_a_class(absent):
    terms = tables(turnover=0)
    first, second = terms.values()
    weakest = first[first["class"] == "10A1"].nsmallest(14, "Maths").index
    second.loc[weakest, list(YEAR.subjects)] = np.nan
    results = results_of(terms | {"Term 2": second if absent else second.drop(weakest)})
    assert not named(results)


def test_no_estimate_rests_on_fewer_than_the_smallest_class():
    terms = tables(turnover=0)
    second = terms["Term 2"]
    newcomers = second.index[second["class"] == "10A1"][9:]
    second.loc[newcomers, "student_id"] += "N"
    classes = classes_of(results_of(terms).analyses[1])
    assert not classes["10A1"].progress and classes["10A2"].progress


def test_classes_too_small_to_follow_are_together_the_yardstick_of_a_large_one():
    terms = tables(turnover=0)
    second = terms["Term 2"]
    newcomers = (second["class"] != "10A2") & (second.groupby("class").cumcount() >= 6)
    second.loc[newcomers, "student_id"] += "N"
    classes = results_of(terms).analyses[1].classes
    assert [entry.name for entry in classes if entry.progress] == ["10A2"]


def test_unchanged_marks_are_no_progress_and_full_marks_for_all_give_no_estimate():
    first, second = tables(turnover=0).values()
    results = results_of(
        {"Term 1": first, "Term 2": second.assign(Maths=first["Maths"], History=10)}
    )
    assert not named(results)
    for entry in results.analyses[1].classes:
        assert abs(entry.progress["Maths"].estimate) < 0.05 and "History" not in entry.progress


def test_a_harder_paper_is_a_shift_between_the_published_averages():
    first = tables()["Term 1"]
    noise = np.random.default_rng(0).normal(0, 0.5, first[list(YEAR.subjects)].shape)
    noise[:, 0] -= 1
    (second,) = with_marks({"": first}, lambda marks: (marks + noise).clip(0, 10).round(1)).values()
    # Had the leaver been left out of `before`, subtraction would give their marks.
    results = results_of({"Term 1": first, "Term 2": second.iloc[1:]})
    assert named(results, "shift") == [(None, "Maths", "down")] and not named(results)
    before, after = (analysis.by_subject[0].figures.mean for analysis in results.analyses)
    shift = results.analyses[1].since.shifts["Maths"]
    assert (shift.before, shift.after) == (before, after)
    assert shift.interval[0] < -1 < shift.interval[1]


def one_term(levels):
    return {"Term 1": schools.term(np.random.default_rng(1), levels)}


def test_a_class_far_below_is_apart_unless_it_is_meant_to_be():
    terms = one_term([0, 0, -1.5, 0, 0, 0])
    assert named(results_of(terms), "apart") == [("10A3", None, "down")]
    assert not named(results_of(terms, "selective: 10A3"), "apart")


def test_support_needs_a_pass_mark_and_names_only_the_neediest():
    terms = one_term([0.8] * 7 + [-1.2] * 5)
    assert not named(results_of(terms, "scale: {worst: 0, best: 11}"), "support")
    needy = named(results_of(terms, "scale: {worst: 0, best: 11}\npass_mark: 5"), "support")
    assert len({name for name, _, _ in needy}) == len(needy) == 3
    assert {name for name, _, _ in needy} < {f"10A{number}" for number in range(8, 13)}


def test_a_class_in_two_halves_is_a_finding():
    (table,) = one_term([0, 0, 0, -1.8, 1.8]).values()
    table["class"] = table["class"].replace({"10A5": "10A4"})
    assert [name for name, _, _ in named(results_of({"Term 1": table}), "halves")] == ["10A4"]


@pytest.fixture(scope="module")
def district():
    plan = replace(YEAR, classes=(3,), electives=(), terms=3)
    stories = {
        "B": (Story(-0.45, every_term=True),),
        "C": (Story(-2, "10A1", "Maths", terms_ago=1),),
    }
    plans = [replace(plan, name=name, stories=stories.get(name, ())) for name in "ABCDEF"]
    terms = invent_district(np.random.default_rng(5), plans)
    del terms["C/Term 3"]
    return terms, results_of(terms)


def test_a_sliding_school_leads_the_districts_findings(district):
    _, results = district
    (finding,) = of_kind(results, "school")
    assert finding == results.findings[0]
    assert (finding.school, finding.subject, finding.direction) == ("B", None, "down")
    assert {one.school for one in results.school_progress if one.term == "Term 3"} == set("ABDEF")


def test_the_bad_term_of_a_schools_only_class_in_a_subject_is_no_finding_on_the_school():
    plan = replace(CALM, classes=(4, 3, 3), dealing=("lot",), terms=2, ceilings=0)
    plans = [replace(plan, name=name) for name in "ABCDEFGH"]
    plans[0] = replace(plans[0], stories=(Story(-0.65, "10A4", "Economics"),))
    results = results_of(invent_district(np.random.default_rng(0), plans))
    assert not of_kind(results, "school")


def test_a_schools_own_findings_are_those_it_would_have_alone(district):
    terms, results = district
    alone = results_of({name: table for name, table in terms.items() if name.startswith("C/")})
    assert named(alone) == [("10A1", "Maths", "down")] and alone.findings[0].term == "Term 2"
    assert results.findings[-len(alone.findings) :] == alone.findings


def test_schools_compared_together_name_the_class_with_its_school(district):
    terms = {name: table for name, table in district[0].items() if "Term 3" not in name}
    results = results_of(terms, "compare_within: [year]")
    assert ("C", "10A1", "Maths") in [(f.school, f.class_name, f.subject) for f in results.findings]
    assert not results.school_progress
