"""Schools with a planted truth, and what the pipeline makes of them."""

import tempfile
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from kits import schools
from kits.places import PUBLIC_DATA
from kits.whole_schools import SMALL, Story, invent, invent_district

from classlens.algorithms import adjusted_rand
from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports

CLASSES = 15
THIRDS, HALVES = np.arange(CLASSES) % 3, np.arange(CLASSES) % 2
#: Real students with marks in three terms: the subjects used, and the config's scale.
POOLS = {
    "star": (["reading", "math", "listening", "word_skills"], "scale: observed"),
    "baroda": (["verbal", "math"], "scale: {worst: 0, best: 50}\non_bad_marks: drop"),
    "jsp": (["english", "math"], "scale: observed"),
}


def results_of(terms, settings=""):
    """Exports in, results out. The clustering methods, which no finding uses, are not run."""
    with tempfile.TemporaryDirectory() as folder:
        config = load_config(schools.write_school(folder, terms, settings))
        return analyse_exports(config.model_copy(update={"methods": ()}))


def analyse(terms, settings=""):
    return results_of(terms, settings).analyses


def one_term(truth, rng, subjects):
    """A term's table, and each class's true group (None on a continuum)."""
    levels, groups, options = np.zeros(CLASSES), np.zeros(CLASSES, int), {}
    match truth:
        case "uneven sizes":
            options["sizes"] = rng.integers(10, 61, CLASSES)
        case "continuum":
            levels, groups = rng.normal(0, 0.5, CLASSES), None
        case "even continuum":
            levels, groups = rng.uniform(-1, 1, CLASSES), None
        case "three levels":
            levels, groups = THIRDS - 1.0, THIRDS
        case "two spreads":
            options["spreads"], groups = np.where(HALVES, 1.5, 0.7), HALVES
        case "three profiles":
            levels, groups = 0.9 * (np.arange(subjects) % 3 == THIRDS[:, None]), THIRDS
        case _:
            assert truth == "no differences"
    return schools.term(rng, levels, subjects=subjects, **options), groups


@dataclass(frozen=True)
class VerdictTrial:
    verdict: str
    rand: float
    #: Classes with a confidence of 0.9 or more, and how many of those are in the right group.
    sure: int
    sure_and_right: int


def judge(truth, subjects, seed):
    table, groups = one_term(truth, np.random.default_rng(seed), subjects)
    (analysis,) = analyse({"Term 1": table})
    if groups is None:
        return VerdictTrial(analysis.verdict, np.nan, 0, 0)
    letters = np.array([entry.group for entry in analysis.classes])
    sure = np.array([entry.confidence >= 0.9 for entry in analysis.classes])
    # A class is in the right group when its true group and its found one are each other's main.
    right = [
        2 * ((letters == letter) & (groups == group)).sum()
        > max((letters == letter).sum(), (groups == group).sum())
        for letter, group in zip(letters, groups, strict=True)
    ]
    rand = adjusted_rand(groups, letters)
    return VerdictTrial(analysis.verdict, rand, int(sure.sum()), int((sure & right).sum()))


def low_class_is_apart(subjects, seed):
    """One of 4 to 15 like classes lies 1.5 SD below the rest."""
    rng = np.random.default_rng(seed)
    levels = np.zeros(rng.integers(4, 16))
    low = rng.integers(len(levels))
    levels[low] = -1.5
    findings = results_of({"Term 1": schools.term(rng, levels, subjects=subjects)}).findings
    return ("apart", f"10A{low + 1}") in [(one.kind, one.class_name) for one in findings]


@dataclass(frozen=True)
class ProgressTrial:
    #: The planted class was named, with its subject and direction.
    named: bool
    another_named: bool
    #: The classes in the planted one's year group.
    classes: int
    #: For each estimate of the last term. Half-widths are in SDs of the cohort's marks.
    holds_zero: list[bool]
    half_widths: list[float]


def whole_school(plan, fall, seed):
    """`fall` is None, or (SDs, "elective" / "compulsory" / "everything", whether every term).

    How each year group is dealt, and which class and subject fall, are drawn by lot.
    """
    rng = np.random.default_rng(seed)
    plan = replace(plan, dealing=tuple(rng.permutation(plan.dealing)))
    story, classes = _draw_story(rng, plan, *fall) if fall else (None, 0)
    results = results_of(invent(rng, replace(plan, stories=(story,) if story else ())))
    return _progress_trial(results, story, classes)


def _draw_story(rng, plan, size, kind, every_term):
    """Among subjects that three classes take: of two, marks cannot say which one changed."""
    while True:
        year = rng.integers(len(plan.classes))
        number, count = rng.integers(plan.classes[year]), plan.classes[year]
        subjects = {
            "elective": plan.subjects_of(number)[len(plan.compulsory) :],
            "compulsory": plan.compulsory,
            "everything": [None],
        }[kind]
        subject = subjects[rng.integers(len(subjects))]
        if sum(subject in (None, *plan.subjects_of(other)) for other in range(count)) >= 3:
            name = plan.class_name(plan.first_year + year, number, subject)
            return Story(-size, name, subject, every_term=every_term), count


def _progress_trial(results, story=None, classes=0):
    findings = [one for one in results.findings if one.kind == "progress"]
    planted = story and (story.class_name, story.subject, "down")
    intervals = [
        np.array(entry.progress[subject.name].interval) / subject.figures.sd
        for analysis in results.analyses
        for entry in analysis.classes
        for subject in analysis.by_subject
        if analysis.term == results.terms[-1] and subject.name in entry.progress
    ]
    return ProgressTrial(
        named=planted in [(one.class_name, one.subject, one.direction) for one in findings],
        another_named=any(not story or one.class_name != story.class_name for one in findings),
        classes=classes,
        holds_zero=[low <= 0 <= high for low, high in intervals],
        half_widths=[(high - low) / 2 for low, high in intervals],
    )


def district(fall, seed):
    """Whether the first school is named, and whether another is, when it falls in everything.

    There are 4 to 12 small schools. Each wobbles by 0.08 SD, as a whole and in each subject.
    """
    rng = np.random.default_rng(seed)
    plans = []
    for number in range(rng.integers(4, 13)):
        wobble = [Story(rng.normal(0, 0.08), subject=name) for name in (None, *SMALL.subjects)]
        stories = (*wobble, Story(0 if number else -fall))
        name, intake = f"School {number}", rng.normal(0, 0.3)
        plans.append(replace(SMALL, name=name, terms=2, intake=intake, stories=stories))
    findings = results_of(invent_district(rng, plans)).findings
    named = {one.school for one in findings if one.kind == "school"}
    fallen = {"School 0"} if fall else set()
    return bool(named & fallen), bool(named - fallen)


def redealt(pool, dealing, seed):
    """Real students in 2 to 8 invented classes of 30, so that no class has any effect.

    Their second and third terms are analysed. They are dealt by "lot", by the second term's
    "marks", or by the first term's "test", which the pipeline does not see.
    """
    rng = np.random.default_rng(seed)
    (subjects, settings), everyone = POOLS[pool], _students_of(pool)
    marks = everyone[:, rng.choice(everyone.shape[1], 30 * rng.integers(2, 9), replace=False)]
    seen = marks[int(dealing == "marks")]
    merit = rng.random(len(seen)) if dealing == "lot" else (seen / seen.std(axis=0)).sum(axis=1)
    students = {
        "student_id": [f"S{row:06}" for row in range(len(merit))],
        "class": [f"3A{place // 30 + 1}" for place in np.argsort(np.argsort(-merit))],
    }
    terms = {
        f"Term {term}": pd.DataFrame(students | dict(zip(subjects, marks[term].T, strict=True)))
        for term in (1, 2)
    }
    return _progress_trial(results_of(terms, settings))


@cache
def _students_of(pool):
    """Terms x students x subjects, for those with every mark. Of Baroda, only grade 3."""
    tables = [pd.read_csv(path) for path in sorted((PUBLIC_DATA / pool).glob("*.csv"))[:3]]
    if pool == "baroda":
        tables = [table[table["class"].str.startswith("3")] for table in tables]
    tables = [table.set_index("student_id")[POOLS[pool][0]].dropna() for table in tables]
    common = tables[0].index.intersection(tables[1].index).intersection(tables[2].index)
    return np.stack([table.loc[common].to_numpy(float) for table in tables])
