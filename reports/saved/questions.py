"""Answers to the questions that a config must ask for."""

from typing import Literal

from pydantic import Field

from classlens.reports.saved.base import Saved


class Marking(Saved):
    """A class's marks in one subject, held against its exam marks."""

    school: str
    name: str = Field(alias="class")
    exam_mean: float
    #: How far its marks are above those of students with the same exam mark in the other classes.
    #: Positive is more generous, whichever way the scale runs.
    estimate: float
    #: 95% interval, for which students happened to sit the papers.
    interval: tuple[float, float]
    #: Beyond what classes ordinarily differ by.
    out_of_line: bool = False


class Gap(Saved):
    """One group of students against all the others of the cohort, in one subject.

    It has no head count: two that differed by one would say which group an absent student is in.
    """

    #: The column of `student_groups`, and the group's value in it.
    column: str
    value: str
    #: The difference of the averages. Positive where the group is stronger.
    estimate: float
    #: 95% interval.
    interval: tuple[float, float]


class NeighbouringSets(Saved):
    """A set and the one below it, in one subject."""

    school: str
    upper: str
    lower: str
    #: Share of the lower set's students who are stronger than the upper set's average.
    lower_above: float
    #: Share of the upper set's students who are weaker than the lower set's average.
    upper_below: float
    #: `level` when the two averages differ by no more than chance.
    order: Literal["in_order", "level", "reversed"]


class Questions(Saved):
    """One cohort's marking against the exam, gaps between students, and ability sets.

    Each is by subject.
    """

    marking: dict[str, tuple[Marking, ...]] = {}
    gaps: dict[str, tuple[Gap, ...]] = {}
    #: The top set first. Not empty exactly when the cohort's classes are ability sets.
    sets: dict[str, tuple[NeighbouringSets, ...]] = {}
