"""A cohort as the report tells of it: one term, the terms that led to it, and its names."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from classlens.reports.language import Words, capital
from classlens.reports.results import Analysis, ClassResult, Group, LeftOut, Results, Subject
from classlens.reports.saved.progress import Change
from classlens.reports.tables import Badge, Number

#: Above this many classes, a page tells of groups, and leaves classes to cards and the workbook.
MANY_CLASSES = 40


@dataclass(frozen=True)
class CohortView:
    now: Analysis
    #: The same students in the previous term.
    before: "CohortView | None"
    words: Words

    @cached_property
    def name(self) -> str:
        year = self.now.year
        if year and year.isdecimal():
            year = self.words.say("Year {year}", year=year)
        return " · ".join(filter(None, [year, self.now.course])) or self.words.say("All classes")

    @property
    def named(self) -> bool:
        """Whether it is a part of its school, with a name of its own."""
        return bool(self.now.year or self.now.course)

    @cached_property
    def terms(self) -> tuple["CohortView", ...]:
        """Itself in every term so far, oldest first."""
        return (*self.before.terms, self) if self.before else (self,)

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        return {subject.name: subject for subject in self.now.by_subject}

    @cached_property
    def core(self) -> list[Subject]:
        return [subject for subject in self.now.by_subject if subject.core]

    @cached_property
    def students(self) -> int:
        return sum(each.students for each in self.now.classes)

    @property
    def few_classes(self) -> bool:
        return len(self.now.classes) <= MANY_CLASSES

    @property
    def compared(self) -> bool:
        return self.now.verdict != "too_few"

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        """Those worth naming: none when the classes are all in one."""
        groups = self.now.groups if len(self.now.groups) > 1 else ()
        if all(group.level == "middle" for group in groups) and self.now.verdict == "groups":
            # Strongest first would be an order of chance, and a new one every term.
            return tuple(sorted(groups, key=lambda group: group.letter))
        return groups

    @cached_property
    def members(self) -> dict[str, list[ClassResult]]:
        """Each group's classes, never ranked. With no groups, all are under the empty letter."""
        members: dict[str, list[ClassResult]] = {group.letter: [] for group in self.groups}
        for each in self.now.classes:
            members.setdefault(self.letter(each), []).append(each)
        return members

    @cached_property
    def by_name(self) -> dict[tuple[str, str], ClassResult]:
        return {(each.school, each.name): each for each in self.now.classes}

    @cached_property
    def changed(self) -> list[ClassResult]:
        """The classes that changed beyond noise; first those that also changed group."""
        return sorted(filter(real_change, self.now.classes), key=lambda each: not each.moved)

    @cached_property
    def telling_subject(self) -> Subject:
        """The core subject whose groups lie furthest apart, for its spread of marks."""

        def gap(subject: Subject) -> float:
            means = [group.figures[subject.name].mean for group in self.groups] or [0]
            return (max(means) - min(means)) / (subject.figures.sd or 1)

        return max(self.core, key=gap)

    @cached_property
    def spans_schools(self) -> bool:
        listed: list[ClassResult | LeftOut] = [*self.now.classes, *self.now.left_out]
        return len({each.school for each in listed}) > 1

    def letter(self, each: ClassResult) -> str:
        return each.group if self.groups else ""

    def label(self, each: ClassResult | LeftOut) -> str:
        if self.spans_schools:
            return f"{each.name} ({school_name(each.school, self.words)})"
        return each.name

    def listed(self, classes: Iterable[ClassResult | LeftOut], most: int = 8) -> str:
        """Their names or, where those would be a few picked from very many, their number."""
        names = list(map(self.label, classes))
        if len(names) > 3 and not self.few_classes:
            return self.words.classes(len(names))
        return self.words.join(names, most)

    def badge(self, each: ClassResult) -> Badge:
        return Badge(self.letter(each), self.label(each))

    def predecessor(self, each: ClassResult) -> ClassResult | None:
        if self.before and each.history and each.history.predecessor:
            return self.before.by_name.get((each.school, each.history.predecessor))
        return None

    def track(self, each: ClassResult) -> list[ClassResult | None]:
        """The class in each of `terms`; None from where it cannot be followed back."""
        earlier = self.predecessor(each)
        if self.before and earlier:
            return [*self.before.track(earlier), each]
        return [*[None] * (len(self.terms) - 1), each]

    def group_name(self, letter: str) -> str:
        if self.now.verdict == "continuum":
            return self.words.say("band {letter}", letter=letter)
        return self.words.say("group {letter}", letter=letter)

    @property
    def group_heading(self) -> str:
        return capital(self.group_name("").strip())

    def mark(self, subject: str, value: float) -> str:
        return self.words.number(value, decimals(self.subjects[subject]))

    def mark_cell(self, subject: str, value: float | None) -> Number | None:
        return None if value is None else Number(value, decimals(self.subjects[subject]))


def cohorts_of(results: Results, words: Words) -> list[CohortView]:
    """One for each analysis, in time order."""
    found: dict[tuple[str | None, str, str], CohortView] = {}
    for analysis in results.analyses:
        since = analysis.since
        before = found.get((analysis.school, since.term, since.cohort)) if since else None
        found[analysis.school, analysis.term, analysis.cohort] = CohortView(analysis, before, words)
    return list(found.values())


def current(cohorts: list[CohortView]) -> list[CohortView]:
    """Those of each school's newest term."""
    newest = {cohort.now.school: cohort.now.term for cohort in cohorts}
    return [cohort for cohort in cohorts if cohort.now.term == newest[cohort.now.school]]


def ended(cohorts: list[CohortView]) -> list[CohortView]:
    """The last term of each cohort that does not reach the newest term, latest first."""
    told = {id(cohort.before) for cohort in cohorts} | set(map(id, current(cohorts)))
    return [cohort for cohort in reversed(cohorts) if id(cohort) not in told]


def school_name(school: str, words: Words) -> str:
    """A bare number would not read as a school."""
    return words.say("School {number}", number=school) if school.isdecimal() else school


def real_change(each: ClassResult) -> Change | None:
    change = each.history.change if each.history else None
    return change if change and change.real else None


def low_is_good(subject: Subject) -> bool:
    return subject.scale.best < subject.scale.worst


def weak_to_strong(subject: Subject, low: float, high: float) -> tuple[float, float]:
    """The ends of an axis, so that every chart has stronger marks to the right or on top."""
    return (high, low) if low_is_good(subject) else (low, high)


def decimals(subject: Subject) -> int:
    """Enough to show a step of a hundredth of the scale, and for most scales one."""
    span = abs(subject.scale.best - subject.scale.worst)
    return 0 if span > 200 else max(1, math.ceil(-math.log10(span / 50)))


def band_names(subject: Subject, words: Words) -> list[str]:
    """The grade bands, weakest first."""
    letters = {value: letter for letter, value in reversed(subject.scale.letters.items())}
    edges = [letters.get(edge) or words.short_number(edge) for edge in subject.band_edges]
    if not edges:
        return [words.say("any mark")]
    if low_is_good(subject):
        return [
            words.say("over {mark}", mark=edges[0]),
            *(words.say("over {low} to {high}", low=b, high=a) for a, b in pairwise(edges)),
            words.say("{mark} or better", mark=edges[-1]),
        ]
    return [
        words.say("below {mark}", mark=edges[0]),
        *(words.say("{low} to under {high}", low=a, high=b) for a, b in pairwise(edges)),
        words.say("{mark} or above", mark=edges[-1]),
    ]
