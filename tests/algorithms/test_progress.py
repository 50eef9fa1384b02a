"""Classes against students with the same earlier marks, on plain arrays."""

import numpy as np
import pytest
from scipy.stats import norm, ttest_rel

from classlens.algorithms.progress.comparison import (
    compare_namesakes,
    compare_students,
    general_level,
    marks_per_sd,
    normal_scores,
)
from classlens.algorithms.progress.leads import ClassCells, class_leads, gather_cells
from classlens.algorithms.progress.shift import mean_shift, shifts_are_news
from classlens.algorithms.progress.standouts import judge_cells
from classlens.algorithms.progress.support import need_of_support
from classlens.algorithms.progress.wobble import ordinary_wobble


@pytest.fixture
def rng():
    return np.random.default_rng(4)


def two_papers(rng, count, dealing="lot", size=35):
    """Earlier and later marks of SD 1, and each student's class."""
    ability = 0.75**0.5 * rng.normal(size=count * size)
    earlier, later, test = ability + 0.5 * rng.normal(size=(3, len(ability)))
    merit = {"lot": rng.random(len(ability)), "marks": earlier, "test": test}[dealing]
    return earlier, later, np.argsort(np.argsort(merit)) // size


def in_marks(comparison):
    leads = class_leads(gather_cells([comparison]))
    worth = marks_per_sd(comparison, leads.estimate)
    return leads.estimate * worth, leads.margin * worth


def test_normal_scores_of_a_worked_case():
    # The top quarter of a bell curve averages 4 φ(0.674) = 1.271, and its middle half 0.
    top = 4 * norm.pdf(norm.ppf(0.75))
    scores = normal_scores(np.array([9, 5, np.nan, 5, 1]))
    assert scores == pytest.approx([top, 0, np.nan, 0, -top], nan_ok=True)


def test_an_elective_takes_no_part_in_the_general_level():
    marks = np.array([[1, np.nan], [2, np.nan], [3, 9], [4, 1]])
    assert general_level(marks) == pytest.approx(normal_scores(marks[:, 0]))


def test_classes_dealt_by_lot_get_what_plain_regression_gives(rng):
    earlier, later, classes = two_papers(rng, 6)
    later = 6 + 1.3 * (later - 0.8 * (classes == 2))
    design = np.column_stack([np.eye(6)[classes], earlier])
    effects = np.linalg.lstsq(design, later)[0][:6]
    estimates, _ = in_marks(compare_students(later, earlier[:, None], classes, 10))
    assert estimates == pytest.approx(effects - (effects.sum() - effects) / 5, abs=0.08)


@pytest.mark.parametrize("dealing", ["lot", "marks", "test"])
@pytest.mark.parametrize("ceiling", [0.7, np.inf])
def test_streaming_and_ceilings_are_not_progress(rng, dealing, ceiling):
    holds_zero = []
    for _ in range(30):
        earlier, later, classes = two_papers(rng, 4, dealing)
        comparison = compare_students(later.clip(max=ceiling), earlier[:, None], classes, 10)
        estimates, margins = in_marks(comparison)
        holds_zero += list(abs(estimates) < margins)
    assert np.mean(holds_zero) >= 0.88


@pytest.mark.parametrize("stream", [0, 7])
def test_a_fall_keeps_its_size_in_the_bottom_and_the_top_stream(rng, stream):
    estimates = []
    for _ in range(10):
        earlier, later, classes = two_papers(rng, 8, "test")
        later -= 1.2 * (classes == stream)
        estimates.append(
            in_marks(compare_students(later, earlier[:, None], classes, 10))[0][stream]
        )
    assert np.mean(estimates) == pytest.approx(-1.2, abs=0.25)


def test_streams_sorted_on_the_general_level_get_narrow_intervals_that_hold_zero(rng):
    estimates, margins = [], []
    for _ in range(30):
        level, talent, *noise = rng.normal(size=(4, 140))
        earlier, later = 0.75 * level + 0.45 * talent + 0.5 * np.array(noise)
        classes = np.argsort(np.argsort(level)) // 35
        comparison = compare_students(later, np.column_stack([earlier, level]), classes, 10)
        estimate, margin = in_marks(comparison)
        estimates += list(estimate[[0, -1]])
        margins += list(margin[[0, -1]])
    assert np.mean(np.abs(estimates) < margins) >= 0.9
    assert np.median(margins) < 0.42


def test_an_elective_of_one_stream_is_measured_in_the_whole_cohorts_sds(rng):
    level, talent, *noise = rng.normal(size=(4, 6000))
    earlier, later = 0.55**0.5 * level + 0.2**0.5 * talent + 0.5 * np.array(noise)
    stream = np.argsort(np.argsort(-level)) // 1500
    classes = 2 * stream + np.arange(6000) % 2
    later = np.where(stream == 1, later - 0.5 * (classes == 3), np.nan)
    comparison = compare_students(later, np.column_stack([earlier, level]), classes, 10)
    assert class_leads(gather_cells([comparison])).estimate[1] == pytest.approx(-0.5, abs=0.06)


def test_too_few_followed_students_give_no_estimate(rng):
    earlier, later, classes = two_papers(rng, 3, size=12)
    earlier[np.flatnonzero(classes == 1)[:3]] = np.nan
    assert list(compare_students(later, earlier[:, None], classes, 10).classes) == [0, 2]
    assert list(compare_namesakes(later, classes, earlier, classes, 10).classes) == [0, 2]
    assert compare_students(later, earlier[:, None], classes, 13) is None
    assert compare_students(later * 0, earlier[:, None], classes, 10) is None


def cells_of(residuals, doubt=0.0):
    """From a table of classes by subjects."""
    classes, papers = np.indices(residuals.shape).reshape(2, -1)
    ones = np.ones(residuals.size)
    return ClassCells(
        papers, classes, residuals.ravel(), 0.012 * ones, doubt * ones, 0.2 * ones, -ones
    )


def test_leads_agree_with_refitting_without_each_class(rng):
    residuals, doubt = rng.normal(0, 0.3, (2, 7))
    leads = class_leads(cells_of(residuals[:, None], doubt))
    for at in range(7):
        design = np.delete(np.column_stack([np.ones(7), doubt]), at, axis=0)
        ridge = np.diag([0, 0.012 + 0.2**2])
        line = np.linalg.solve(design.T @ design + ridge, design.T @ np.delete(residuals, at))
        assert leads.estimate[at] == pytest.approx(residuals[at] - line @ [1, doubt[at]])


def test_wobble_is_measured_beyond_sampling_and_despite_an_outlier(rng):
    values = np.append(rng.normal(0, np.hypot(0.25, 0.1), 2000), 50)
    variance = ordinary_wobble(values, np.full(2001, 0.01), 2001, usual=0.1)
    assert variance**0.5 == pytest.approx(0.25, abs=0.015)


def stories(residuals):
    found = judge_cells(cells_of(residuals)).standouts
    subjects = residuals.shape[1]
    return {
        (one.cells[0] // subjects, one.cells[0] % subjects if len(one.cells) == 1 else None)
        for one in found
    }


def test_one_subject_is_told_from_the_whole_class_and_neighbours_are_spared(rng):
    residuals = rng.normal(0, 0.13, (4, 7))
    assert stories(residuals) == set()
    residuals[0, 2] -= 2.5
    residuals[0, 5] += 2
    residuals[3] -= 1.5
    assert stories(residuals) == {(0, 2), (0, 5), (3, None)}


def test_a_class_between_one_that_fell_and_one_that_rose_is_not_named(rng):
    residuals = rng.normal(0, 0.1, (3, 7))
    residuals[:, 1] += [0, -1.8, 1.4]
    assert stories(residuals) == {(1, 1), (2, 1)}
    cells = cells_of(residuals)
    assert (judge_cells(cells).unusualness * class_leads(cells).estimate >= 0).all()


def test_a_fall_in_half_the_subjects_is_not_called_a_fall_in_all(rng):
    residuals = rng.normal(0, 0.13, (12, 6))
    residuals[4, :3] -= 1.5
    assert stories(residuals) == {(4, 0), (4, 1), (4, 2)}


def test_what_stands_out_in_a_calm_school_is_ordinary_in_a_rough_one(rng):
    wobble, fall = rng.normal(size=(20, 7)), np.zeros((20, 7))
    wobble[3, 3], fall[3, 3] = 0, -0.8
    assert stories(0.11 * wobble + fall) == {(3, 3)}
    assert stories(0.35 * wobble + fall) == set()


def test_many_standouts_in_a_very_large_school_are_all_found(rng):
    residuals = rng.normal(0, 0.13, (2000, 3))
    residuals[:100, 1] -= 1.5
    assert stories(residuals) == {(number, 1) for number in range(100)}


def test_a_shift_of_the_same_students_is_the_paired_t_test(rng):
    before = rng.normal(6, 1, 40)
    after, rows = before + rng.normal(-0.5, 0.6, 40), np.arange(40)
    shift = mean_shift(before, after, (rows, rows), np.array([-0.4, -0.6]), 0.05)
    interval = shift.change - shift.margin, shift.change + shift.margin
    assert interval == pytest.approx(ttest_rel(after, before).confidence_interval())
    assert shift.real
    assert not mean_shift(before, after, (rows, rows), np.array([0, -0.1, -1.4]), 0.05).real


def test_a_shift_is_news_only_beyond_how_the_papers_differ():
    steady, moody = [0.1, -0.1, 0, 0.05, -0.05], [0.6, -0.4, 0.3, -0.7, 0.5]
    assert list(shifts_are_news(np.array([-0.5, *steady]))) == [True] + [False] * 5
    assert not shifts_are_news(np.array([-0.5, *moody])).any()


@pytest.mark.parametrize(
    ("under", "needs"),
    [([3, 4, 18, 2], {2: 0.6}), ([9, 8, 12, 7], {}), ([15, 14, 16, 15], {None: 0.5})],
)
def test_support_goes_where_failing_is_common_and_not_chance(under, needs):
    margins = np.concatenate([np.where(np.arange(30) < count, -0.1, 0) for count in under])
    assert need_of_support(margins, np.arange(120) // 30, tests=28) == pytest.approx(needs)
