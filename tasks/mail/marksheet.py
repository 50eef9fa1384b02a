"""One school's marks in one term as a table of students by subjects, for quick counting."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classlens.algorithms.arrays import Flags, Floats, Ints, class_sums
from classlens.algorithms.moments import Moments, class_moments

#: Where a smaller share of the students is found again in the next term, ids were issued afresh.
_FEWEST_FOUND_AGAIN = 0.25

_Value = TypeVar("_Value", bound=np.generic)


@dataclass(frozen=True)
class Marksheet:
    """A school's sheets share their lists of names, so their classes and columns line up."""

    school: str
    term: str
    class_names: list[str]
    year_names: list[str]
    subjects: list[str]
    #: The reading's number for each student, ascending.
    students: Ints
    #: A row of the reading for each student.
    rows: Ints
    years: Ints
    #: Students by subjects: the class, or -1 where the student is not listed.
    classes: Ints
    #: Students by subjects, NaN where there is no mark.
    scores: Floats

    @cached_property
    def marked(self) -> Flags:
        return ~np.isnan(self.scores)

    @cached_property
    def present(self) -> Flags:
        """The students who have any mark."""
        return np.asarray(self.marked.any(axis=1))

    @cached_property
    def home_classes(self) -> Ints:
        """One class for each student, so that one in several teaching groups counts once."""
        first_listed = (self.classes >= 0).argmax(axis=1)
        return np.asarray(self.classes[np.arange(len(self.students)), first_listed])

    @cached_property
    def class_years(self) -> Ints:
        years = np.zeros(len(self.class_names), np.intp)
        students, columns = np.nonzero(self.classes >= 0)
        years[self.classes[students, columns]] = self.years[students]
        return years

    @cached_property
    def class_sizes(self) -> Floats:
        """The students listed in each class, with marks or not."""
        return self.by_class(np.ones(len(self.students)))

    @cached_property
    def class_marks(self) -> Floats:
        """Classes by subjects: how many marks there are."""
        return self.by_class_and_subject(self.marked)

    @cached_property
    def year_shares(self) -> Floats:
        """Year groups by subjects: the share of the students who have a mark."""
        return share_of(self.by_year(self.marked), self.by_year(self.present)[:, None])

    @cached_property
    def class_highest(self) -> Floats:
        """Classes by subjects: the highest mark, and at least 0."""
        highest = np.zeros(self.class_marks.shape)
        students, columns = np.nonzero(self.marked)
        np.maximum.at(highest, (self.classes[students, columns], columns), self.scores[self.marked])
        return highest

    @cached_property
    def year_moments(self) -> Moments:
        return self.moments_by_year(self.scores)

    @cached_property
    def school_moments(self) -> Moments:
        return self.year_moments.pooled(np.arange(len(self.year_names)))

    def moments_by_year(self, scores: Floats) -> Moments:
        return _moments(scores, self.years, len(self.year_names))

    def moments_by_class(self, scores: Floats) -> Moments:
        """Of a score for each student and subject, in the class that it is listed in."""
        listed, width = self.classes >= 0, len(self.subjects)
        cells = (self.classes * width + np.arange(width))[listed]
        by_cell = _moments(scores[listed][:, None], cells, len(self.class_names) * width)
        return Moments(*(column.reshape(-1, width) for column in astuple(by_cell)))

    def by_student(self, values: NDArray[_Value]) -> NDArray[_Value]:
        """Students by subjects, from classes by subjects. Arbitrary where one is not listed."""
        return np.take_along_axis(values, self.classes, axis=0)

    def by_class(self, values: Flags | Floats) -> Floats:
        """Sums of a value, or a row of values, for each student."""
        return sums_by(self.home_classes, values, len(self.class_names))

    def by_year(self, values: Flags | Floats) -> Floats:
        return sums_by(self.years, values, len(self.year_names))

    def by_class_and_subject(self, values: Flags | Floats, classes: Ints | None = None) -> Floats:
        """Sums of a value for each student and subject, in the class that it is listed in."""
        classes = self.classes if classes is None else classes
        width, listed = len(self.subjects), classes >= 0
        cells = (classes * width + np.arange(width))[listed]
        sums = np.bincount(cells, values[listed], len(self.class_names) * width)
        return sums.astype(float).reshape(-1, width)


@dataclass(frozen=True)
class PreviousTerm:
    """A school's previous term, beside its newest."""

    sheet: Marksheet
    is_last_year: bool
    #: Where the students who have marks in both terms stand in each.
    then: Ints
    now: Ints

    @property
    def has_same_ids(self) -> bool:
        return len(self.now) > 0


def previous_term(
    old: Marksheet, new: Marksheet, school_years: Mapping[str, int | None]
) -> PreviousTerm:
    _, then, now = np.intersect1d(
        old.students, new.students, assume_unique=True, return_indices=True
    )
    in_both = old.present[then] & new.present[now]
    if in_both.sum() < _FEWEST_FOUND_AGAIN * min(old.present.sum(), new.present.sum()):
        in_both[:] = False
    then, now = then[in_both], now[in_both]
    most_moved_up = np.sum(old.years[then] != new.years[now]) > len(now) / 2
    is_last_year = bool(most_moved_up) or school_years[old.term] != school_years[new.term]
    return PreviousTerm(old, is_last_year, then, now)


def _moments(scores: Floats, groups: Ints, count: int) -> Moments:
    """`class_moments` for `count` groups: a last student with no marks makes it reach that far."""
    nobody = np.full(scores.shape[1], np.nan)
    return class_moments(np.vstack([scores, nobody]), np.append(groups, count - 1))


def sums_by(groups: Ints, values: Flags | Floats, count: int) -> Floats:
    """`class_sums`, for a single value of each student too."""
    sums = class_sums(np.column_stack([values]).astype(float), groups, count)
    return sums.reshape(count, *values.shape[1:])


def share_of(part: Floats, count: Floats | Ints) -> Floats:
    """0 where the count is."""
    return np.asarray(part / np.maximum(count, 1))


def marksheets(marks: pd.DataFrame) -> Iterator[list[Marksheet]]:
    """Each school's sheets, in time order."""
    labels = ("school", "term", "class", "year", "subject")
    codes = {label: marks[label].cat.codes.to_numpy() for label in labels}
    names = {label: marks[label].cat.categories.to_numpy() for label in labels}
    students, scores = marks["student"].to_numpy(), marks["score"].to_numpy(float)

    def numbered(label: str, rows: Ints) -> tuple[list[str], Ints]:
        numbers, used = pd.factorize(codes[label][rows], sort=True)
        return names[label][used].tolist(), numbers

    by_school = np.argsort(codes["school"], kind="stable")
    for rows in np.split(by_school, np.flatnonzero(np.diff(codes["school"][by_school])) + 1):
        class_names, classes = numbered("class", rows)
        year_names, years = numbered("year", rows)
        subjects, columns = numbered("subject", rows)
        terms, term_numbers = numbered("term", rows)
        sheets = []
        for number, term in enumerate(terms):
            own = np.flatnonzero(term_numbers == number)
            people, first, lines = np.unique(
                students[rows[own]], return_index=True, return_inverse=True
            )
            shape = len(people), len(subjects)
            class_table, score_table = np.full(shape, -1), np.full(shape, np.nan)
            # Marks are written last: a student may also be listed, with none, in a former class.
            order = np.argsort(~np.isnan(scores[rows[own]]), kind="stable")
            cells = lines[order], columns[own][order]
            class_table[cells], score_table[cells] = classes[own][order], scores[rows[own]][order]
            sheets.append(
                Marksheet(
                    school=names["school"][codes["school"][rows[0]]],
                    term=term,
                    class_names=class_names,
                    year_names=year_names,
                    subjects=subjects,
                    students=people,
                    rows=rows[own][first],
                    years=years[own][first],
                    classes=class_table,
                    scores=score_table,
                )
            )
        yield sheets
