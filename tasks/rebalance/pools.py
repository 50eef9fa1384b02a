"""Which classes can be mixed: those of one school and year that take the same subjects."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from classlens.algorithms.arrays import Floats, Ints
from classlens.configs import Config, Fault, InputError
from classlens.tasks.analysis.cohorts import ClassName, natural_order

#: A class takes a subject when more than this share of its marked students have a mark in it.
_TAKEN_SHARE = 0.25
_MOST_ATTRIBUTE_VALUES = 20
_SEAT = ["school", "year", "class", "student"]


@dataclass(frozen=True)
class Pool:
    """Classes that may exchange students. A class that is left out is a pool by itself."""

    school: str
    year: str
    classes: tuple[str, ...]
    subjects: tuple[str, ...]
    is_left_out: bool
    #: A row per student: `class`, `student`, `student_id`, and the attributes to balance on.
    roll: pd.DataFrame
    #: Each student's place in `classes`.
    homes: Ints
    #: Students x subjects.
    marks: Floats

    @property
    def label(self) -> str:
        """For messages."""
        first, last = self.classes[0], self.classes[-1]
        classes = f"class {first}" if first == last else f"classes {first} to {last}"
        return ", ".join(filter(None, [self.school, classes]))


def form_pools(marks: pd.DataFrame, config: Config) -> list[Pool]:
    """`marks` is one term of `Reading.marks`. The order of its rows makes no difference."""
    if faults := [*_column_faults(marks, config), *_unknown_classes(marks, config)]:
        raise InputError(faults)
    roll, scores = _by_student(marks, config.rebalance.balance_on)
    subjects = marks["subject"].cat.categories
    left_out = {*config.rebalance.leave_out}
    if not config.rebalance.include_selective:
        left_out |= {*config.selective}

    by_class = roll.groupby(["school", "year", "class"], observed=True)
    rows_by_class = cast(dict[tuple[str, str, str], Ints], by_class.indices)
    members: dict[tuple[str, str, tuple[int, ...], str | None], dict[str, Ints]] = defaultdict(dict)
    for key in sorted(rows_by_class, key=lambda key: [*map(natural_order, key)]):
        school, year, name = key
        rows = rows_by_class[key]
        alone = name if ClassName(school, name).is_among(left_out) else None
        members[school, year, _subjects_taken(scores[rows]), alone][name] = rows

    pools = []
    for (school, year, taken, alone), classes in members.items():
        rows = np.concatenate(list(classes.values()))
        pools.append(
            Pool(
                school=school,
                year=year,
                classes=tuple(classes),
                subjects=tuple(subjects[list(taken)]),
                is_left_out=alone is not None,
                roll=roll.iloc[rows].reset_index(drop=True),
                homes=np.repeat(np.arange(len(classes)), [*map(len, classes.values())]),
                marks=scores[rows][:, list(taken)],
            )
        )
    return pools


def attribute_codes(pool: Pool, attributes: Collection[str]) -> Ints:
    """Students x attributes: each value's number, and -1 for a blank."""
    codes = [pd.factorize(pool.roll[name], sort=True)[0] for name in attributes]
    return np.array(codes, np.intp).reshape(len(attributes), len(pool.roll)).T


def _by_student(marks: pd.DataFrame, attributes: Collection[str]) -> tuple[pd.DataFrame, Floats]:
    """One row for each student of each class, in order of id, and their marks by subject."""
    facts = marks[[*_SEAT, "student_id"]].assign(
        **{name: _tidied(marks[name]) for name in attributes}
    )
    seats = facts.groupby(_SEAT, observed=True, sort=False)
    roll = seats.first().reset_index().astype({"student_id": str})
    scores = np.full((len(roll), len(marks["subject"].cat.categories)), np.nan)
    scores[seats.ngroup(), marks["subject"].cat.codes] = marks["score"]
    order = roll["student_id"].argsort(kind="stable").to_numpy()
    return roll.iloc[order].reset_index(drop=True), scores[order]


def _tidied(values: "pd.Series[str]") -> "pd.Series[str]":
    """`F` and `f` are one value, and a blank is missing."""
    return values.str.strip().str.capitalize().replace("", None)


def _subjects_taken(scores: Floats) -> tuple[int, ...]:
    has_mark = ~np.isnan(scores)
    is_taken = has_mark.sum(axis=0) > _TAKEN_SHARE * has_mark.any(axis=1).sum()
    return tuple(np.flatnonzero(is_taken).tolist())


def _unknown_classes(marks: pd.DataFrame, config: Config) -> Iterator[Fault]:
    """A misspelt name would mix the very class that was to stay as it is."""
    classes = marks[["school", "class"]].drop_duplicates().to_numpy()
    for name in config.rebalance.leave_out:
        if not any(name in ClassName(*each).spellings for each in classes):
            fix = "Write it as the exports do, such as 10A1 or School/10A1."
            yield Fault("rebalance.leave_out", f"the newest term has no class {name}", fix)


def _column_faults(marks: pd.DataFrame, config: Config) -> Iterator[Fault]:
    if (marks["student_id"] == "").all():
        problem = "the newest term has no student ids, so a proposal could not say who moves"
        yield Fault("exports", problem, "Export it with ids, or name their column in `columns`.")
    for name in config.rebalance.balance_on:
        is_attribute = name in marks and name not in (*_SEAT, "student_id", "score", "followed")
        values = _tidied(marks[name]).nunique() if is_attribute else 0
        if not values:
            fix = "Write the column's header as it stands in the exports."
            yield Fault("rebalance.balance_on", f"the newest term has no column `{name}`", fix)
        elif values > _MOST_ATTRIBUTE_VALUES:
            problem = f"`{name}` has {values} different values"
            fix = f"Use a column with at most {_MOST_ATTRIBUTE_VALUES}, such as gender."
            yield Fault("rebalance.balance_on", problem, fix)
