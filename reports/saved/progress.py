"""What changed, and the findings that a report leads with."""

from typing import Literal

from pydantic import Field

from classlens.reports.saved.base import Saved

FindingKind = Literal["progress", "apart", "halves", "support", "shift", "school", "marking", "gap"]
LinkedBy = Literal["students", "names"]


class Progress(Saved):
    """How far a class is above students with the same earlier marks in the other classes."""

    #: In this term's marks. Positive is stronger, whichever way the scale runs.
    estimate: float
    #: 95% interval, for which students happened to sit the papers.
    interval: tuple[float, float]
    #: The earlier term.
    since: str
    #: `names` is weaker: without ids, a class is set against its namesake's average.
    linked_by: LinkedBy
    #: The estimate in units of what classes ordinarily do here. Beyond 2 either way is unusual.
    unusualness: float


class Sensitivity(Saved):
    """How large a thing could have gone unnoticed in a cohort. All are by subject."""

    #: The largest gap between two classes' averages that the marks cannot rule out.
    gap: dict[str, float] = {}
    #: The size from which a class's change would most likely have been a finding.
    change: dict[str, float] = {}


class SchoolProgress(Saved):
    """A school in one subject, against students with the same earlier marks in its district."""

    term: str
    school: str
    subject: str
    progress: Progress
    progress_since_baseline: Progress | None = None


class Finding(Saved):
    """One claim about the newest term. Fields that do not apply are null."""

    kind: FindingKind
    school: str | None = None
    year: str | None = None
    class_name: str | None = Field(default=None, alias="class")
    #: None for a finding on all of a class's subjects.
    subject: str | None = None
    direction: Literal["up", "down"] | None = None
    term: str
    #: The `Analysis.cohort` that it is about; None for a whole school.
    cohort: str | None = None
    #: The earlier term that `before` is from.
    since: str | None = None
    #: The published averages, by subject. `before` is empty for a class that did not exist then.
    before: dict[str, float] = {}
    after: dict[str, float] = {}
    #: How large it is, in student standard deviations.
    size: float = 0
    #: The same was found in the term before.
    held_two_terms: bool = False
    #: The opposite was found in the term before, so this may only be a return to normal.
    reverses_last_term: bool = False
    #: For `progress` and `school`. `names` is weaker: see `Progress.linked_by`.
    linked_by: LinkedBy | None = None
    #: For `progress`: the one other class that takes the subject. Marks cannot then say which of
    #: the two changed.
    only_against: str | None = None
    #: For `gap`: the column of `student_groups`.
    student_group: str | None = None
    #: For `gap`: the group's value in that column.
    student_group_value: str | None = None


class Change(Saved):
    """How a class changed against the other classes since the previous term."""

    #: It is a finding. When false, nothing below should be presented as a change.
    real: bool
    #: All subjects together, or one. Only format 1 has `spread`, and the cause `membership`.
    aspect: Literal["level", "subject", "spread"]
    subject: str | None = None
    #: Stronger (whichever way the scale runs) or, for spread, wider.
    upward: bool
    #: `unknown` when there are no ids to follow students by.
    cause: Literal["same_students", "membership", "unknown"]
    #: The estimates of `ClassResult.progress`.
    gains: dict[str, float]


class Shift(Saved):
    """The whole cohort's change in one subject. Marks cannot say if the paper caused it."""

    #: The two cohorts' published averages.
    before: float
    after: float
    #: 95% interval of after - before.
    interval: tuple[float, float]
    #: Beyond chance, and shared by most of the classes.
    real: bool
    #: `real` was checked on the students who have a mark in both terms.
    same_students: bool
