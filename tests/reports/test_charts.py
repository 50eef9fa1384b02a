from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kits import schools
from kits.reports import analysed

from classlens.configs.scale import Scale
from classlens.reports.charts.averages import dots_chart, trend_chart
from classlens.reports.charts.curves import occupied
from classlens.reports.charts.drawing import Axis, shorten, spread_out
from classlens.reports.charts.flow import STROKES, flow_chart
from classlens.reports.charts.likeness import MOST_SQUARES, heat_chart, pair_index
from classlens.reports.language import words_for
from classlens.reports.privacy import recipients_copy
from classlens.reports.sections.findings import finding_chart
from classlens.reports.view import band_names, cohorts_of, current

WORDS = words_for("en")


def newest(results):
    return cohorts_of(results, WORDS)[-1]


@pytest.mark.parametrize(
    ("ends", "ticks"),
    [
        ((0, 10), [0, 2, 4, 6, 8, 10]),
        ((6, 1), [1, 2, 3, 4, 5, 6]),
        ((430, 690), [450, 500, 550, 600, 650]),
        ((3, 3), [3]),
    ],
)
def test_ticks_are_round_and_within_the_axis(ends, ticks):
    assert Axis(*ends, 0, 100).ticks() == pytest.approx(ticks)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(-50, 150), max_size=10))
def test_labels_are_spread_out_within_their_room(places):
    moved = sorted(spread_out(places, 10, 0, 100))
    assert all(later - earlier >= 10 - 1e-9 for earlier, later in pairwise(moved))
    assert all(-1e-9 <= place <= 100 for place in moved)


def test_a_shortened_name_keeps_both_ends():
    assert shorten("Mathematics period 7", 70) == "Math…od 7"


def test_only_a_mostly_flat_curve_is_cropped():
    assert occupied([0, 5, 9, 9, 9, 9, 9, 5, 0, 0]) == range(10)
    assert occupied([0] * 15 + [5, 9, 5] + [0] * 2) == range(13, 20)


def test_pairs_are_found_in_scipy_s_order():
    pairs = list(combinations(range(7), 2))
    assert [pair_index(second, first, 7) for first, second in pairs] == list(range(len(pairs)))


@pytest.mark.parametrize(
    ("scale", "edges", "names"),
    [
        (Scale(worst=0, best=10), (5, 6.5), ["below 5", "5 to under 6.5", "6.5 or above"]),
        (Scale(worst=6, best=1), (4, 2), ["over 4", "over 2 to 4", "2 or better"]),
        (Scale(worst=0, best=2, letters={"A": 2, "B": 1, "F": 0}), (1,), ["below B", "B or above"]),
    ],
)
def test_grade_bands_are_named_in_the_scale_s_own_terms(demo, scale, edges, names):
    subject = (
        demo.analyses[0]
        .by_subject[0]
        .model_copy(update={"scale": scale, "band_edges": edges, "band_names": ()})
    )
    assert band_names(subject, WORDS) == names


def test_stronger_classes_are_drawn_to_the_right_on_either_kind_of_scale(demo):
    cohort = newest(demo)
    subject = cohort.core[0]
    reverse = subject.model_copy(update={"scale": Scale(worst=10, best=0)})
    highest = max(cohort.now.classes, key=lambda each: each.means[subject.name])
    for drawn, end in [(subject, max), (reverse, min)]:
        dots = [dot for dot in dots_chart(cohort, drawn).dots if dot.name]
        assert len(dots) == len(cohort.now.classes)
        assert end(dots, key=lambda dot: dot.x).name.startswith(f"{highest.name}:")


def test_only_classes_that_moved_get_a_heavy_line(demo):
    cohort = newest(demo)
    heavy = [line for line in flow_chart(cohort).lines if line.width == STROKES["moved"][1]]
    moved = [one for term in cohort.terms for one in term.now.classes if one.moved]
    assert len(heavy) == len(moved) > 0


def test_a_band_whose_edge_moved_is_not_drawn_as_classes_moving(large):
    cohort = newest(large)
    assert any(one.history.regrouped for one in cohort.now.classes)
    assert not any(one.moved for one in cohort.now.classes)
    carried_on = set(cohort.group_keys.values()) & set(cohort.before.group_keys.values())
    assert len(flow_chart(cohort).lines) == len(carried_on)


def test_a_colour_stays_with_its_group_when_the_letters_change(tmp_path):
    rng = np.random.default_rng(13)
    levels = {"Term 1": [-1, -1, -1, 1, 1, 1], "Term 2": [1, 1, 1, -1, -1, -1]}
    terms = {name: schools.term(rng, own, sizes=30) for name, own in levels.items()}
    cohort = newest(analysed(tmp_path, terms, "methods: [ward]"))
    now, before = (term.badge(term.now.classes[0]) for term in (cohort, cohort.before))
    assert (before.letter, now.letter) == ("B", "A")
    assert before.colour == now.colour != cohort.colour("B")


def test_a_trend_s_axis_stays_on_the_scale(demo):
    cohort = newest(demo)
    subject = cohort.core[0]
    wide = subject.model_copy(update={"figures": subject.figures.model_copy(update={"sd": 20})})
    ticks = [
        float(label.text) for label in trend_chart(cohort, wide).labels if label.anchor == "end"
    ]
    assert (min(ticks), max(ticks)) == (0, 10)


def test_a_finding_s_chart_shows_the_marks_that_its_sentence_gives(demo):
    results = recipients_copy(demo)
    cohorts = current(cohorts_of(results, WORDS))
    changes = [one for one in results.findings if one.subject and one.before]
    assert {one.kind for one in changes} == {"progress", "shift"}
    for finding in changes:
        written = [label.text for label in finding_chart(finding, cohorts).labels if label.bold]
        marks = finding.before[finding.subject], finding.after[finding.subject]
        assert written[-2:] == [f"{mark:.1f}" for mark in marks]


def test_charts_of_a_large_cohort_stay_small(large):
    cohort = newest(large)
    assert len(flow_chart(cohort).lines) <= 2 * len(cohort.groups) * len(cohort.before.groups)
    squares = [
        box for box in heat_chart(cohort, cohort.now.likeness).boxes if box.width == box.height
    ]
    assert len(squares) == MOST_SQUARES**2
