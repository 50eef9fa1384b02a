"""Which classes may exchange students, how many of them there will be, and their names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, groupby, islice
from string import ascii_lowercase, ascii_uppercase
from typing import Literal

import numpy as np
import pandas as pd

from classlens.algorithms.arrays import Flags, Floats, Ints, natural_order
from classlens.algorithms.moments import class_moments
from classlens.configs import Config, Fault, InputError
from classlens.configs.rebalance import EVERY_YEAR
from classlens.tasks.analysis.cohorts import ClassName, Cohort, gather_cohorts
from classlens.tasks.analysis.questions.gaps import OWN_COLUMNS, number_values
from classlens.tasks.analysis.questions.sets import find_sets, set_faults
from classlens.tasks.exports import Reading

_MOST_ATTRIBUTE_VALUES = 20
#: Two subjects are taught in the same groups when this share of their students sit alike.
_SAME_GROUPS = 0.8
_CLASSES_KEY = "rebalance.classes"

PoolKind = Literal["mixed", "sets", "left_out"]


@dataclass(frozen=True)
class Pool:
    """Classes of one school and year that take the same subjects, or neighbouring ability sets.

    A class that is left out is a pool by itself.
    """

    kind: PoolKind
    #: Those classes, the top set first, in the subjects that they take. Rows are in order of id.
    cohort: Cohort
    #: For sets: each student's level last term and now, as in `AbilitySets`.
    levels: Floats | None = None

    @property
    def school(self) -> str:
        return self.cohort.place.school or ""

    @property
    def year(self) -> str:
        return self.cohort.place.year or ""

    @property
    def course(self) -> str:
        return self.cohort.place.course or ""

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(member.key.name for member in self.cohort.members)

    @property
    def homes(self) -> Ints:
        """Each student's place in `classes`."""
        return self.cohort.classes

    @property
    def label(self) -> str:
        """For messages. It lists the classes, which need not be a run such as 10A1 to 10A4."""
        classes = f"{'class' if len(self.classes) == 1 else 'classes'} {', '.join(self.classes)}"
        return ", ".join(filter(None, [self.school, self.course, classes]))


def form_pools(reading: Reading, config: Config) -> list[Pool]:
    """Of the newest term. The order of the exports' rows makes no difference."""
    marks = reading.marks[reading.marks["term"] == reading.terms[-1].name]
    faults = [*_column_faults(marks, config), *_unknown_classes(marks, config)]
    if faults := [*faults, *set_faults(reading, config)]:
        raise InputError(faults)
    newest = replace(reading, marks=_with_joint_courses(marks))
    attributes = ["student_id", *config.rebalance.balance_on]
    cohorts = gather_cohorts(newest, config, ("school", "year"), attributes)
    cohorts.sort(key=lambda cohort: natural_order(cohort.place.name))
    last_term = _last_term(reading, config)
    return [
        pool
        for cohort in cohorts
        for pool in _pools(cohort, last_term.get(cohort.place.school), config)
    ]


def _with_joint_courses(marks: pd.DataFrame) -> pd.DataFrame:
    """Makes one course of subjects that share their groups, so that a student moves in all."""
    courses = marks["course"].to_numpy(object)
    in_groups = marks.reset_index(drop=True)[courses != ""]
    for _, year_group in in_groups.groupby(["school", "year"], observed=True):
        by_course = dict(iter(year_group.groupby("course", observed=True)))
        seats = {
            course: set(zip(rows["class"], rows["student"], strict=True))
            for course, rows in by_course.items()
        }
        for course, own in seats.items():
            joint = (
                str(other)
                for other, theirs in seats.items()
                if len(own & theirs) >= _SAME_GROUPS * len(own | theirs)
            )
            courses[by_course[course].index] = ", ".join(joint)
    return marks.assign(course=pd.Categorical(courses))


def _last_term(reading: Reading, config: Config) -> dict[str | None, Cohort]:
    """Each school as one cohort, since a student's year or class may have been another."""
    if not config.sets or len(reading.terms) < 2:
        return {}
    marks = reading.marks[reading.marks["term"] == reading.terms[-2].name]
    cohorts = gather_cohorts(
        replace(reading, marks=marks.assign(course="")), config, ["school"], []
    )
    return {cohort.place.school: cohort for cohort in cohorts}


def _pools(cohort: Cohort, last_term: Cohort | None, config: Config) -> Iterator[Pool]:
    settings, takes = config.rebalance, cohort.takes(config.min_class_size)
    by_id = np.argsort(cohort.students["student_id"].to_numpy(), kind="stable")
    rows_of = np.split(
        by_id[np.argsort(cohort.classes[by_id], kind="stable")], cohort.sizes.cumsum()
    )

    def pool(kind: PoolKind, classes: Sequence[int], levels: Floats | None = None) -> Pool:
        rows = np.concatenate([rows_of[at] for at in classes])
        part = cohort.cut(rows, np.flatnonzero(takes[classes].any(axis=0)))
        homes = np.repeat(np.arange(len(classes)), cohort.sizes[classes])
        members = tuple(cohort.members[at] for at in classes)
        part = replace(part, members=members, students=part.students.assign(**{"class": homes}))
        return Pool(kind, part, None if levels is None else levels[rows])

    sets = find_sets(cohort, last_term, config)
    in_sets = {at for ladder in sets.ladders for at in ladder}
    left_out = {
        at
        for at, member in enumerate(cohort.members)
        if member.key.is_among(settings.leave_out)
        or (member.selective and not settings.include_selective and at not in in_sets)
    }
    for ladder in sets.ladders:
        # Nobody passes over a set that is left out.
        for is_left_out, neighbours in groupby(ladder, left_out.__contains__):
            if not is_left_out:
                yield pool("sets", list(neighbours), sets.levels)
    yield from (pool("left_out", [at]) for at in sorted(left_out))
    mixed = [at for at in range(len(cohort.members)) if at not in left_out and at not in in_sets]
    by_subjects, goes_by_class = defaultdict(list), _go_by_class(cohort, mixed)
    for at in mixed:
        by_subjects[takes[at, goes_by_class].tobytes()].append(at)
    yield from (pool("mixed", classes) for classes in by_subjects.values())


def _go_by_class(cohort: Cohort, classes: Sequence[int]) -> Flags:
    """By subject: whether a student's class decides who takes it.

    An option that some students of every class choose does not, and keeps no classes apart.
    """
    has_mark = np.isfinite(cohort.scores)
    counted = has_mark.any(axis=1) & np.isin(cohort.classes, classes)
    takers = np.where(counted[:, None], has_mark, np.nan)
    return class_moments(takers, cohort.classes).look_sorted()


def _unknown_classes(marks: pd.DataFrame, config: Config) -> Iterator[Fault]:
    """A misspelt name would mix the very class that was to stay as it is."""
    classes = [ClassName(*pair) for pair in marks[["school", "class"]].drop_duplicates().to_numpy()]
    for name in config.rebalance.leave_out:
        if not any(key.is_among([name]) for key in classes):
            fix = "Write it as the exports do, such as 10A1 or School/10A1."
            yield Fault("rebalance.leave_out", f"the newest term has no class {name}", fix)


def _column_faults(marks: pd.DataFrame, config: Config) -> Iterator[Fault]:
    if (marks["student_id"] == "").all():
        problem = "the newest term has no student ids, so a proposal could not say who moves"
        yield Fault("exports", problem, "Export it with ids, or name their column in `columns`.")
    for name in config.rebalance.balance_on:
        is_attribute = name in marks and name not in OWN_COLUMNS
        values = len(number_values(marks[name])[1]) if is_attribute else 0
        if not values:
            fix = "Write the column's header as it stands in the exports."
            yield Fault("rebalance.balance_on", f"the newest term has no column `{name}`", fix)
        elif values > _MOST_ATTRIBUTE_VALUES:
            problem = f"`{name}` has {values} different values"
            fix = f"Use a column with at most {_MOST_ATTRIBUTE_VALUES}, such as gender."
            yield Fault("rebalance.balance_on", problem, fix)


def class_counts(pools: Sequence[Pool], wanted: Mapping[str, int]) -> list[int]:
    """`wanted` is by `school/year`, year or `all`, and counts no sets or left-out classes.

    Where a year has form classes, it is the number of those, and teaching groups keep theirs.
    """
    counts = [len(pool.classes) for pool in pools]
    year_groups = defaultdict(list)
    with_forms = {(pool.school, pool.year) for pool in pools if not pool.course}
    for index, pool in enumerate(pools):
        if pool.kind == "mixed" and not (pool.course and (pool.school, pool.year) in with_forms):
            year_groups[pool.school, pool.year].append(index)
    faults, unused = [], set(wanted) - {EVERY_YEAR}
    for (school, year), indices in year_groups.items():
        keys = [key for key in (f"{school}/{year}", year, EVERY_YEAR) if key in wanted]
        unused -= set(keys)
        if not keys or wanted[keys[0]] == sum(counts[index] for index in indices):
            continue
        total, students = wanted[keys[0]], [len(pools[index].homes) for index in indices]
        if len(indices) <= total <= sum(students):
            for index, share in zip(indices, _apportioned(total, students), strict=True):
                counts[index] = share
        else:
            problem = (
                f"{' and '.join(pools[index].label for index in indices)} cannot become {total}: "
                "each combination of subjects needs a class, and each class a student"
            )
            faults.append(
                Fault(_CLASSES_KEY, problem, f"Ask for {len(indices)} to {sum(students)}.")
            )
    years = ", ".join(dict.fromkeys(year for _, year in year_groups if year))
    fix = f"The years are {years}." if years else "The classes have no year: give one number."
    faults += [Fault(_CLASSES_KEY, f"there is no year {key} to mix", fix) for key in sorted(unused)]
    if faults:
        raise InputError(faults)
    return counts


def class_names(pools: Sequence[Pool], counts: Sequence[int]) -> list[tuple[str, ...]]:
    """Each pool's present classes, followed by as many new ones as it needs."""
    taken = {(pool.school, name.casefold()) for pool in pools for name in pool.classes}
    names = []
    for pool, total in zip(pools, counts, strict=True):
        following = _following(pool.classes[-1])
        unused = (name for name in following if (pool.school, name.casefold()) not in taken)
        new = list(islice(unused, max(total - len(pool.classes), 0)))
        taken |= {(pool.school, name.casefold()) for name in new}
        names.append((*pool.classes, *new))
    return names


def _apportioned(total: int, students: Sequence[int]) -> list[int]:
    """One class each; every further one goes where classes would be largest."""
    shares = [1] * len(students)
    for _ in range(total - len(shares)):
        shares[max(range(len(shares)), key=lambda at: students[at] / shares[at])] += 1
    return shares


def _following(name: str) -> Iterator[str]:
    """After 10A4 comes 10A5, after 7B comes 7C, and after Oak comes Oak 2."""
    if numbered := re.fullmatch(r"(.*?)([0-9]{1,9})", name):
        stem, digits = numbered.groups()
        yield from (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
    if not name[-2:-1].isalpha():
        for alphabet in (ascii_uppercase, ascii_lowercase):
            yield from (name[:-1] + letter for letter in alphabet.partition(name[-1:] or " ")[2])
    yield from (f"{name} {number}" for number in count(2))
