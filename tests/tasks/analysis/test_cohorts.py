"""What is compared with what, and how groups are described."""

import numpy as np
import pandas as pd
import pytest
from kits import schools
from kits.places import ROOT
from kits.truths import THIRDS, analyse
from scipy.stats import ttest_ind

from classlens.configs import InputError, load_config
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.analysis.standardise import standardised_cohorts
from classlens.tasks.inputs import read_inputs


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_figures_are_those_of_the_marks(rng):
    table = schools.term(rng, [0, 1, 2])
    table.loc[::7, "math"] = np.nan
    (analysis,) = analyse({"T1": table}, "grade_bands: [4, 7.5]")
    for entry in analysis.classes:
        rows = table[table["class"] == entry.name]
        marks, figures = rows["math"].dropna(), entry.figures["math"]
        assert (entry.enrolled, entry.students, figures.marks) == (len(rows), len(rows), len(marks))
        assert entry.means["math"] == pytest.approx(marks.mean(), abs=1e-6)
        assert figures.sd == pytest.approx(marks.std(), abs=1e-4)
        assert figures.bands == (
            (marks < 4).sum(),
            marks.between(4, 7.5, inclusive="left").sum(),
            (marks >= 7.5).sum(),
        )
        assert figures.interval[0] < figures.mean < figures.interval[1]


def test_row_order_and_units_change_nothing(rng):
    table = schools.term(rng, THIRDS - 1.0)
    (plain,) = analyse({"T1": table})
    assert analyse({"T1": table.sample(frac=1, random_state=0)}) == (plain,)
    percent = table.assign(**{name: table[name] * 10 for name in schools.SUBJECTS[:3]})
    (scaled,) = analyse({"T1": percent}, "scale: {worst: 0, best: 100}")
    assert [(c.group, c.confidence) for c in scaled.classes] == [
        (c.group, c.confidence) for c in plain.classes
    ]


def test_low_marks_are_strong_on_a_reversed_scale(rng):
    (analysis,) = analyse({"T1": schools.term(rng, [-1, -1, 1, 1])}, "scale: {worst: 10, best: 0}")
    assert [entry.group for entry in analysis.classes] == list("AABB")
    assert [group.level for group in analysis.groups] == ["higher", "lower"]


def test_groups_are_described_by_what_sets_them_apart(rng):
    (profiles,) = analyse({"T1": schools.term(rng, 0.9 * (np.arange(3) == THIRDS[:, None]))})
    assert {group.stronger_in for group in profiles.groups} == {(s,) for s in schools.SUBJECTS[:3]}
    (spreads,) = analyse({"T1": schools.term(rng, np.zeros(10), spreads=[0.7, 1.5] * 5)})
    assert {(g.level, g.spread) for g in spreads.groups} == {
        ("middle", "wider"),
        ("middle", "narrower"),
    }


def test_a_number_of_groups_never_overrides_the_verdict(rng):
    (alike,) = analyse({"T1": schools.term(rng, np.zeros(8))}, "groups: 3")
    assert (alike.verdict, len(alike.groups)) == ("alike", 1)
    (levels,) = analyse({"T1": schools.term(rng, THIRDS - 1.0)}, "groups: 2")
    assert len(levels.groups) == 2


def test_a_borderline_class_has_a_runner_up(rng):
    table = schools.term(rng, [-1] * 5 + [1] * 5 + [0])
    subjects, last = list(schools.SUBJECTS[:3]), table["class"] == "10A11"
    table.loc[last, subjects] += (table[subjects].mean() - table.loc[last, subjects].mean()).round(
        1
    )
    table[subjects] = table[subjects].clip(0, 10)
    (analysis,) = analyse({"T1": table}, "groups: 2")
    *others, between = analysis.classes
    assert {between.group, between.runner_up} == {"A", "B"}
    assert all(entry.runner_up is None and entry.confidence > 0.9 for entry in others)


def test_a_class_is_left_out_for_its_size_but_never_for_an_elective(rng):
    table = schools.term(rng, np.zeros(7), sizes=[30] * 6 + [4])
    table.loc[table["class"] == "10A6", "math"] = np.nan
    table["art"] = np.where(table["class"].isin(["10A1", "10A2"]), table["physics"] / 2, np.nan)
    table.loc[60:62, "art"] = 9
    (analysis,) = analyse({"T1": table})
    assert analysis.subjects == ("physics", "english")
    assert [(c.name, c.reason) for c in analysis.left_out] == [("10A7", "too_small")]
    assert [(s.name, s.core, s.figures.marks) for s in analysis.by_subject] == [
        ("math", False, 150),
        ("physics", True, 180),
        ("english", True, 180),
        ("art", False, 60),
    ]
    assert [len(entry.means) for entry in analysis.classes] == [4, 4, 3, 3, 3, 2]


def test_with_one_common_subject_each_class_is_placed_by_those_it_has(rng):
    table = schools.term(rng, [1, 1, 1, -1, -1, -1, 1, -1], subjects=2)
    table.loc[table["class"].isin(["10A7", "10A8"]), "math"] = np.nan
    (analysis,) = analyse({"T1": table})
    assert analysis.subjects == ("math", "physics")
    assert "".join(entry.group for entry in analysis.classes) == "AAABBBAB"
    assert [entry.lacks for entry in analysis.classes[-3:]] == [(), ("math",), ("math",)]


def test_tan_quoi_is_compared_on_maths_and_physics_with_every_class():
    config = load_config(ROOT / "configs/examples/tan_quoi/config.yaml")
    (analysis,) = analyse_exports(config).analyses
    assert (analysis.subjects, len(analysis.classes)) == (("math", "physics"), 14)


def in_sets(rng, table, subjects):
    """A row for each mark, with those subjects taught in sets of the same names."""
    long = table.melt(["student_id", "class"], var_name="subject", value_name="score")
    for subject in subjects:
        rows = long["subject"] == subject
        long.loc[rows, "class"] = [f"Set {n % 4 + 1}" for n in rng.permutation(rows.sum())]
    return long.assign(year=10)


def test_two_subjects_first_sets_are_two_classes(rng, tmp_path):
    table = in_sets(rng, schools.term(rng, np.zeros(4), subjects=2, sizes=30), ["math", "physics"])
    config = schools.write_school(tmp_path, {"T1": table}, "methods: ward")
    results = analyse_exports(load_config(config))
    assert [analysis.course for analysis in results.analyses] == ["math", "physics"]
    assert {entry.students for a in results.analyses for entry in a.classes} == {30}
    assert [count.students for count in results.head_counts] == [120]


def test_form_classes_stay_together_beside_maths_sets(rng):
    first = in_sets(rng, schools.term(rng, np.zeros(4), subjects=4, sizes=30), ["math"])
    second = first.assign(score=first["score"].sample(frac=1, random_state=0).to_numpy())
    _, _, forms, sets = analyse({"T1": first, "T2": second})
    assert (forms.subjects, sets.subjects) == (("physics", "english", "biology"), ("math",))
    assert [entry.history.predecessor for entry in sets.classes] == [f"Set {n}" for n in "1234"]
    assert (forms.since.cohort, sets.since.cohort) == (forms.cohort, sets.cohort)


def test_the_order_of_columns_changes_no_group(rng):
    table = schools.term(rng, rng.normal(0, 0.4, 12))
    (plain,), (turned,) = (analyse({"T1": one}) for one in (table, table.iloc[:, ::-1]))
    assert turned.subjects == plain.subjects[::-1]
    assert turned.classes == plain.classes


def test_a_corrected_attribute_changes_the_cohorts_digest(rng, tmp_path):
    table = schools.term(rng, [0, 0], sizes=20).assign(Gender=["F", "M"] * 20)
    digests = set()
    for gender in "FM":
        table.loc[0, "Gender"] = gender
        config = load_config(
            schools.write_school(tmp_path, {"T1": table}, "student_groups: Gender")
        )
        digests.add(standardised_cohorts(read_inputs(config).reading, config)[0].digest)
    assert len(digests) == 2


def test_a_class_far_from_the_rest_is_apart_and_a_stream_is_not(rng):
    (outlier,) = analyse({"T1": schools.term(rng, [0, 0, -1.5, 0, 0])})
    assert [entry.apart for entry in outlier.classes] == [None, None, "below", None, None]
    (streams,) = analyse({"T1": schools.term(rng, [1.5, 0.5, -0.5, -1.5])})
    assert not any(entry.apart for entry in streams.classes)


def test_the_widest_gap_not_ruled_out_is_that_of_a_t_interval(rng):
    table = schools.term(rng, [0, 0], subjects=1)
    (analysis,) = analyse({"T1": table})
    interval = ttest_ind(
        *(rows["math"] for _, rows in table.groupby("class"))
    ).confidence_interval()
    assert analysis.sensitivity.gap["math"] == pytest.approx(max(map(abs, interval)), abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "names", "pass_mark"),
    [
        ("", ("Chưa đạt", "Đạt", "Khá", "Tốt"), 5),
        ("grade_bands: [4]\nband_names: [Weak, Fine]\npass_mark: 4", ("Weak", "Fine"), 4),
        ("scale: observed", (), None),
    ],
)
def test_band_names_and_pass_marks_are_real_ones(rng, settings, names, pass_mark):
    (analysis,) = analyse({"T1": schools.term(rng, [0, 0], subjects=1)}, settings)
    assert (analysis.by_subject[0].band_names, analysis.by_subject[0].pass_mark) == (
        names,
        pass_mark,
    )


def test_a_pass_mark_opens_a_grade_band(rng):
    settings = "scale: {worst: 0, best: 20}\npass_mark: 8"
    (analysis,) = analyse({"T1": schools.term(rng, [0, 0], subjects=1)}, settings)
    assert analysis.by_subject[0].band_edges == (8, 10, 12, 14, 16)


def test_sections_are_compared_within_their_course(rng):
    table = schools.term(rng, np.zeros(4), subjects=2)
    in_math = table["class"].isin(["10A1", "10A2"])
    table.loc[in_math, "physics"] = table.loc[~in_math, "math"] = np.nan
    assert [(a.course, [c.name for c in a.classes]) for a in analyse({"T1": table})] == [
        ("math", ["10A1", "10A2"]),
        ("physics", ["10A3", "10A4"]),
    ]


@pytest.mark.parametrize(("sizes", "compared"), [([30], 1), ([30, 3], 1), ([4, 3], 0)])
def test_under_two_classes_are_too_few(rng, sizes, compared):
    (analysis,) = analyse({"T1": schools.term(rng, np.zeros(len(sizes)), sizes=sizes)})
    assert (analysis.verdict, len(analysis.classes)) == ("too_few", compared)


@pytest.mark.parametrize("standardise", ["zscore", "scale", "rank"])
@pytest.mark.parametrize(("marks", "verdict"), [([8, 8, 8], "alike"), ([8, 8.3, 8], "continuum")])
def test_constant_marks_give_a_defined_result(marks, verdict, standardise):
    table = pd.DataFrame({"class": np.repeat(["7A", "7B", "7C"], 20), "math": np.repeat(marks, 20)})
    table.insert(0, "student_id", [f"S{row}" for row in table.index])
    (analysis,) = analyse({"T1": table}, f"standardise: {standardise}")
    assert (analysis.verdict == "alike") == (verdict == "alike")
    assert [entry.means["math"] for entry in analysis.classes] == marks


def test_no_curve_shows_a_lone_student(rng):
    table = schools.term(rng, [1.5, 1.5], subjects=1, spreads=0.3)
    table.loc[0, "math"] = 0
    (analysis,) = analyse({"T1": table})
    assert not any(analysis.classes[0].figures["math"].curve[:12])


def test_settings_reach_their_classes_and_typos_are_pointed_out(rng, tmp_path):
    settings = "methods: ward\nselective: ['*A1', 10B1]\ngrade_bands: {Math: [5, 50], maths: [5]}"
    config = schools.write_school(tmp_path, {"T1": schools.term(rng, [0, 0])}, settings)
    results = analyse_exports(load_config(config))
    assert [entry.selective for entry in results.analyses[0].classes] == [True, False]
    assert [note.values for note in results.notes if note.warning] == [
        {"key": "selective", "entries": "10B1"},
        {"key": "grade_bands", "entries": "50, maths"},
    ]


def test_skewed_marks_do_not_single_out_a_class_as_split(rng):
    table = schools.term(rng, np.zeros(60), subjects=1, sizes=30)
    table["math"] = (10 * rng.beta(0.6, 1.5, len(table))).round(1)
    (analysis,) = analyse({"T1": table})
    assert analysis.verdict == "alike" and not any(entry.halves for entry in analysis.classes)


def test_too_many_classes_in_one_cohort_are_refused(rng):
    table = schools.term(rng, np.zeros(5001), sizes=2)
    with pytest.raises(InputError, match="5,001 classes"):
        analyse({"T1": table}, "min_class_size: 2")


def test_many_small_steps_still_have_a_top_and_a_bottom(rng):
    (analysis,) = analyse({"T1": schools.term(rng, np.linspace(0.8, -0.8, 6))}, "groups: 6")
    assert (analysis.groups[0].level, analysis.groups[-1].level) == ("higher", "lower")


def test_a_row_with_a_name_for_its_class_makes_no_cohort(rng):
    table = pd.concat(
        schools.term(rng, [0, 0], year=year, first_id=year * 100) for year in (10, 11)
    )
    table.iloc[0, table.columns.get_loc("class")] = "Ann Secret"
    assert [analysis.year for analysis in analyse({"T1": table})] == ["10", "11"]
