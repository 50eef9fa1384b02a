"""Invented whole schools whose students persist from term to term, with planted stories.

    plan = replace(USUAL, stories=(Story(-1.2, class_name="10A2", subject="Chemistry"),))
    config = write_school(folder, invent(rng, plan), "methods: [ward]")

A mark is general ability (55% of the variance), talent in the subject (20%), the term's form (5%)
and noise. Effects are in student standard deviations of one mark, and marks are out of ten.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

COMPULSORY = ("Maths", "Literature", "English", "History")
ELECTIVES = ("Physics", "Biology", "Chemistry", "Geography", "Computing", "Economics")


@dataclass(frozen=True)
class Story:
    """A planted change in the newest term. What is left as None means all of them."""

    change: float
    #: A form class, as "10A2", or a set, as "10 Maths 2".
    class_name: str | None = None
    subject: str | None = None
    year: int | None = None
    #: The change is added again in every term after the first: a slow slide.
    every_term: bool = False
    #: Otherwise it starts this many terms before the newest, and stays.
    terms_ago: int = 0


@dataclass(frozen=True)
class SchoolPlan:
    name: str | None = None
    #: Classes in each year group. They are called 10A1, 10A2, ... and the first is the top stream.
    classes: tuple[int, ...] = (12, 6, 4)
    #: How each year group is dealt: by "lot", by an unseen "test", or by the first term's "marks".
    dealing: tuple[str, ...] = ("lot", "test", "marks")
    first_year: int = 10
    sizes: tuple[int, int] = (28, 43)
    compulsory: tuple[str, ...] = COMPULSORY
    electives: tuple[str, ...] = ELECTIVES
    electives_taken: int = 3
    terms: int = 3
    #: SDs, fresh each term, of a class in one subject and of a whole class.
    subject_wobble: float = 0.12
    class_wobble: float = 0.08
    #: Share of papers so easy that many students get full marks.
    ceilings: float = 0.15
    #: Shares of students who join or leave in a term, and who miss a paper.
    turnover: float = 0.02
    absence: float = 0.01
    #: Classes are dealt afresh each term; by "marks" then means the previous term's.
    remixed: bool = False
    #: Each term is a new school year, so 10A1 becomes 11A1. Stories use the first term's names.
    yearly: bool = False
    #: Every subject has its own teaching groups, in a long table. Those in `sets` are by ability,
    #: and a few students move set each term.
    teaching_groups: bool = False
    sets: tuple[str, ...] = ()
    ids: bool = True
    #: The whole school's level.
    intake: float = 0.0
    stories: tuple[Story, ...] = ()

    @property
    def subjects(self):
        return self.compulsory + self.electives

    def class_name(self, year, number, subject):
        return f"{year} {subject} {number + 1}" if self.teaching_groups else f"{year}A{number + 1}"

    def subjects_of(self, number):
        """What the class with this index takes. Combinations are overlapping runs of electives."""
        first = number % max(len(self.electives) - self.electives_taken + 1, 1)
        return self.compulsory + self.electives[first : first + self.electives_taken]


USUAL = SchoolPlan()
CALM = replace(USUAL, subject_wobble=0, class_wobble=0)
ROUGH = replace(USUAL, subject_wobble=0.2, class_wobble=0.15)
SMALL = replace(USUAL, classes=(3, 2, 4))
#: Three year groups of 12 classes, each with 10 of 12 subjects, over four terms.
LARGE = replace(
    USUAL,
    classes=(12, 12, 12),
    compulsory=(*COMPULSORY, "Civics", "Music"),
    electives_taken=4,
    terms=4,
)
SECONDARY = replace(
    USUAL,
    classes=(6, 6),
    dealing=("lot", "lot"),
    sizes=(24, 31),
    compulsory=("Maths", "English", "Science", "History"),
    electives=(),
    teaching_groups=True,
    sets=("Maths", "Science"),
)
PRIMARY = replace(
    USUAL,
    classes=(3, 2, 4),
    first_year=1,
    sizes=(20, 30),
    compulsory=("Reading", "Maths"),
    electives=(),
    remixed=True,
    yearly=True,
)


def invent(rng, plan=USUAL, papers=None):
    """`{term: table}`, for `kits.schools.write_school`."""
    papers = _set_papers(rng, plan) if papers is None else papers
    years = [_year_group(rng, plan, index, papers[index]) for index in range(len(plan.classes))]
    tables = {}
    for term, parts in enumerate(zip(*years, strict=True)):
        table = pd.concat(parts, ignore_index=True)
        if plan.name:
            table.insert(0, "school", plan.name)
        name = f"{2020 + term}-{2021 + term} Term 1" if plan.yearly else f"Term {term + 1}"
        tables[name] = table if plan.ids else table.drop(columns="student_id")
    return tables


def invent_district(rng, plans, *, same_papers=True):
    """`{school/term: table}`. `plans` is a list of named plans, or a number of small schools."""
    if isinstance(plans, int):
        plans = [
            replace(SMALL, name=f"School {number + 1}", intake=rng.normal(0, 0.3))
            for number in range(plans)
        ]
    papers = _set_papers(rng, max(plans, key=lambda plan: plan.terms)) if same_papers else None
    return {
        f"{plan.name}/{term}": table
        for plan in plans
        for term, table in invent(rng, plan, papers).items()
    }


def _set_papers(rng, plan):
    """Each paper's mean and spread: (year groups, terms, 2, subjects)."""
    shape = (len(plan.classes), plan.terms, len(plan.subjects))
    easy = rng.random(shape) < plan.ceilings
    means = np.where(easy, 8.3, rng.uniform(5.7, 6.9, shape))
    return np.stack([means, rng.uniform(1.1, 1.6, shape)], axis=2)


def _year_group(rng, plan, index, papers):
    """One table for each term."""
    count, year = plan.classes[index], plan.first_year + index
    seats = np.repeat(np.arange(count), rng.integers(plan.sizes[0], plan.sizes[1] + 1, count))
    shape = (len(seats), len(plan.subjects))
    general = rng.normal(size=(len(seats), 1))
    lasting = plan.intake + 0.55**0.5 * general + 0.2**0.5 * rng.normal(size=shape)
    scores = [
        lasting + 0.05**0.5 * rng.normal(size=general.shape) + 0.2**0.5 * rng.normal(size=shape)
        for _ in range(plan.terms)
    ]
    # A joiner's first term, and the term after a leaver's last.
    arrives, leaves = rng.geometric(max(plan.turnover, 1e-9), (2, len(seats)))
    arrives = np.where(arrives < np.minimum(plan.terms, leaves), arrives, 0)

    tables, dealing = [], plan.dealing[index % len(plan.dealing)]
    for term in range(plan.terms):
        if term == 0 or plan.remixed:
            merit = {
                "lot": rng.random(len(seats)),
                "test": general[:, 0] + 0.5 * rng.normal(size=len(seats)),
                "marks": scores[max(term - 1, 0)][:, : len(plan.compulsory)].mean(axis=1),
            }[dealing]
            forms = _deal(seats, merit)
            classes = _teaching_groups(rng, plan, seats, forms, lasting)
        else:
            classes = _move_sets(plan, classes, scores[term - 1])
        wobble = plan.subject_wobble * rng.normal(size=(count, shape[1]))
        wobble += plan.class_wobble * rng.normal(size=(count, 1))
        effects = np.take_along_axis(wobble + _planted(plan, year, count, term), classes, axis=0)
        mean, spread = papers[term]
        marks = np.clip(np.round(mean + spread * (scores[term] + effects), 1), 0, 10)
        takes = np.array([np.isin(plan.subjects, plan.subjects_of(n)) for n in range(count)])
        marks[~takes[forms] | (rng.random(shape) < plan.absence)] = np.nan
        ids = np.array([f"S{year:02}{row:05}" for row in range(len(seats))])
        here = (arrives <= term) & (term < leaves)
        shown_year = year + term * plan.yearly
        tables.append(_table(plan, shown_year, ids[here], classes[here], marks[here]))
    return tables


def _deal(seats, merit):
    """Each student's class, with the best in the first."""
    return seats[np.argsort(np.argsort(-merit))]


def _teaching_groups(rng, plan, seats, forms, lasting):
    """Each student's class in each subject."""
    classes = np.tile(forms[:, None], len(plan.subjects))
    if plan.teaching_groups:
        for column, subject in enumerate(plan.subjects):
            merit = lasting[:, column] * (subject in plan.sets) + 0.4 * rng.normal(size=len(seats))
            classes[:, column] = _deal(seats, merit)
    return classes


def _move_sets(plan, classes, scores):
    """Each set's weakest student last term changes places with the best of the set below."""
    classes = classes.copy()
    for column in np.flatnonzero(np.isin(plan.subjects, plan.sets) & plan.teaching_groups):
        was = classes[:, column].copy()
        for upper in range(was.max()):
            down = np.where(was == upper, scores[:, column], np.inf).argmin()
            up = np.where(was == upper + 1, scores[:, column], -np.inf).argmax()
            classes[[down, up], column] = upper + 1, upper
    return classes


def _planted(plan, year, count, term):
    """The stories' effect on each class in each subject."""
    effects = np.zeros((count, len(plan.subjects)))
    for story in plan.stories:
        times = term if story.every_term else term >= plan.terms - 1 - story.terms_ago
        for number, column in np.ndindex(effects.shape):
            subject = plan.subjects[column]
            if (
                story.year in (None, year)
                and story.subject in (None, subject)
                and story.class_name in (None, plan.class_name(year, number, subject))
            ):
                effects[number, column] += times * story.change
    return effects


def _table(plan, year, ids, classes, marks):
    """Wide, or long when every subject has its own teaching groups."""
    parts = []
    for column, subject in enumerate(plan.subjects if plan.teaching_groups else plan.subjects[:1]):
        names = [plan.class_name(year, number, subject) for number in classes[:, column]]
        part = pd.DataFrame({"student_id": ids, "class": names})
        if plan.teaching_groups:
            part = part.assign(year=year, subject=subject, score=marks[:, column]).dropna()
        else:
            part[list(plan.subjects)] = marks
        parts.append(part.iloc[np.argsort(classes[part.index, column], kind="stable")])
    return pd.concat(parts)
