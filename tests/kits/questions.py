"""Invented schools with exams, groups of students and ability sets. Effects are in student SDs."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
from kits.schools import write_school
from kits.whole_schools import USUAL, _set_papers, invent

from classlens.algorithms.balance import Constraints, plan_set_moves
from classlens.algorithms.progress.comparison import normal_scores
from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports

#: The usual school, with about 400 students in Year 10.
SCHOOL = replace(USUAL, sizes=(28, 39))
SETTINGS = "columns: {score: Classwork, exam: Exam}\nstudent_groups: [Free meals]"


def school(
    rng,
    plan=SCHOOL,
    *,
    share=0.3,
    gap=-0.5,
    growth=0.0,
    growth_in=None,
    lenient=None,
    steady_exam=False,
):
    """`{term: long table}`, whose newest term also has an exam.

    Classes wobble in the exam as much as in their marks, and independently, unless `steady_exam`.

    A `share` of the students have free meals, and are `gap` from the others in every term. In
    Year 10's newest term they fall `growth` further behind, in one subject or in all. `lenient` is
    (class, subject, how far above its exam it is marked).
    """
    plan = replace(plan, terms=plan.terms + 1)
    papers = _set_papers(rng, plan)
    # Marks on a paper with no ceiling give back the students' levels, to plant effects on.
    plain = np.zeros_like(papers) + np.array([5, 1.2])[:, None]
    same_draws = deepcopy(rng)
    levels = [_long(table, plan) for table in invent(rng, plan, plain).values()]
    if steady_exam:
        calm = replace(plan, subject_wobble=0, class_wobble=0)
        levels[-2] = _long(list(invent(same_draws, calm, plain).values())[-2], plan)
    students = pd.concat(levels)["student_id"].unique()
    on_free_meals = pd.Series(rng.random(len(students)) < share, students)

    tables = []
    for term, table in enumerate(levels):
        in_group = table["student_id"].map(on_free_meals).to_numpy()
        level = (table["score"] - 5) / 1.2 + gap * in_group
        if term >= plan.terms - 2:
            grows = in_group & (table["year"] == 10)
            level -= growth * (grows & (table["subject"] == growth_in) if growth_in else grows)
        if lenient and term == plan.terms - 1:
            name, subject, size = lenient
            level += size * ((table["class"] == name) & (table["subject"] == subject))
        columns = pd.Index(plan.subjects).get_indexer(table["subject"])
        mean, spread = papers[table["year"] - plan.first_year, term, :, columns].T
        marks = (mean + spread * level).round(1).clip(0, 10)
        facts = {"Classwork": marks, "Free meals": np.where(in_group, "Yes", "No")}
        tables.append(table.drop(columns="score").assign(**facts))
    exam = tables.pop(-2).rename(columns={"Classwork": "Exam"})
    tables[-1] = tables[-1].merge(exam[["student_id", "subject", "Exam"]], how="left")
    return {f"Term {term + 1}": table for term, table in enumerate(tables)}


def _long(table, plan):
    if plan.teaching_groups:
        return table
    long = table.melt(["student_id", "class"], var_name="subject", value_name="score").dropna()
    return long.assign(year=long["class"].str[:2].astype(int))


def analyse(folder, tables, settings=SETTINGS):
    config = load_config(write_school(folder, tables, settings))
    return analyse_exports(config.model_copy(update={"methods": ()}))


def six_sets(rng, misplaced=6):
    """(two terms' scores, each student's set, their right set). The terms correlate 0.75.

    Pairs of students two sets apart have changed places.
    """
    ability = -np.sort(-rng.normal(size=180))
    right = np.repeat(np.arange(6), 30)
    sets = right.copy()
    for upper in rng.integers(0, 4, misplaced // 2):
        pair = [
            rng.choice(np.flatnonzero((sets == right) & (sets == at))) for at in (upper, upper + 2)
        ]
        sets[pair] = sets[pair[::-1]]
    return 0.75**0.5 * ability[:, None] + 0.5 * rng.normal(size=(180, 2)), sets, right


def set_move_rates(rng, schools, *, whole_grades=False, **limits):
    """The shares of rightly placed students moved, and of the others moved the right way."""
    wrongly, rightly = [], []
    for _ in range(schools):
        scores, sets, right = six_sets(rng)
        if whole_grades:
            scores = (5 + 1.9 * scores).round().clip(0, 9)
        levels = np.column_stack([normal_scores(term) for term in scores.T])
        moves = plan_set_moves(levels, sets, Constraints(**limits)).placement() - sets
        wrongly.extend(moves[sets == right] != 0)
        rightly.extend((moves == np.sign(right - sets))[sets != right])
    return np.mean(wrongly), np.mean(rightly)
