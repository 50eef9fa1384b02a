"""A cohort as the report tells of it: one term, the terms that led to it, and its names."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

from classlens.reports.charts.palette import NEUTRAL, key_colour
from classlens.reports.language import Words, capital
from classlens.reports.privacy import mark_digits
from classlens.reports.results import Analysis, ClassResult, Group, LeftOut, Results, Subject
from classlens.reports.saved.progress import Finding
from classlens.reports.tables import Badge, Link, Number

#: Above this many classes, sentences and charts tell of groups, and leave classes to the tables.
MANY_CLASSES = 40
#: Charts across terms, and cards, show this many.
MOST_TERMS = 6


@dataclass(frozen=True)
class CohortView:
    now: Analysis
    #: The same students in the previous term.
    before: "CohortView | None"
    words: Words
    #: Its index among its school's analyses, from which the page's anchors are made.
    number: int = 0
    findings: tuple[Finding, ...] = ()
    #: The address of the page that has its cards: empty for this page, None if there is none.
    page: str | None = ""

    @cached_property
    def year_name(self) -> str:
        year = self.now.year or ""
        return self.words.say("Year {year}", year=year) if year.isdecimal() else year

    @cached_property
    def name(self) -> str:
        parts = filter(None, [self.year_name, self.now.course])
        return " · ".join(parts) or self.words.say("All classes")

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
    def _decimals(self) -> dict[str, int]:
        return {subject.name: decimals(subject) for subject in self.now.by_subject}

    @cached_property
    def core(self) -> list[Subject]:
        return [subject for subject in self.now.by_subject if subject.core]

    @cached_property
    def students(self) -> int:
        return sum(result.students for result in self.now.classes)

    @property
    def few_classes(self) -> bool:
        return len(self.now.classes) <= MANY_CLASSES

    @property
    def compared(self) -> bool:
        return self.now.verdict in ("alike", "continuum", "groups")

    @property
    def in_sets(self) -> bool:
        return bool(self.now.questions.sets)

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        """Those worth naming, which are none if there is one, or one for each class."""
        groups = self.now.groups
        if self.in_sets or not 1 < len(groups) < len(self.now.classes):
            return ()
        # Bands that nothing sets apart would be read as a ranking.
        return groups if self.now.verdict == "groups" or any(map(_has_traits, groups)) else ()

    @cached_property
    def group_keys(self) -> dict[str, int]:
        """By letter, also of groups that are not worth naming."""
        return {group.letter: group.key for group in self.now.groups}

    @cached_property
    def members(self) -> dict[str, list[ClassResult]]:
        """Each group's classes, never ranked. With no groups, all are under the empty letter."""
        members: dict[str, list[ClassResult]] = {group.letter: [] for group in self.groups}
        for result in self.now.classes:
            members.setdefault(self.letter(result), []).append(result)
        return members

    @cached_property
    def by_name(self) -> dict[tuple[str, str], ClassResult]:
        return {(result.school, result.name): result for result in self.now.classes}

    @cached_property
    def _places(self) -> dict[tuple[str, str], int]:
        return {name: place for place, name in enumerate(self.by_name)}

    @cached_property
    def subjects_for_labels(self) -> list[Subject]:
        """The core subjects; first those in which the groups' ranges of averages overlap least."""

        def within_ranges(subject: Subject) -> int:
            by_group = [
                [result.means[subject.name] for result in members if subject.name in result.means]
                for members in self.members.values()
            ]
            ranges = [(min(means), max(means)) for means in by_group if means]
            return sum(low <= mean <= high for low, high in ranges for mean in chain(*by_group))

        return sorted(self.core, key=within_ranges)

    @cached_property
    def spans_schools(self) -> bool:
        listed: list[ClassResult | LeftOut] = [*self.now.classes, *self.now.left_out]
        return len({result.school for result in listed}) > 1

    def letter(self, result: ClassResult) -> str:
        return result.group if self.groups else ""

    def label(self, result: ClassResult | LeftOut) -> str:
        if self.spans_schools:
            return f"{result.name} ({school_name(result.school, self.words)})"
        return result.name

    def listed(self, classes: Iterable[ClassResult | LeftOut], most: int = 8) -> str:
        """Their names or, where those would be a few picked from very many, their number."""
        names = list(map(self.label, classes))
        if len(names) > 3 and not self.few_classes:
            return self.words.classes(len(names))
        return self.words.join(names, most)

    def badge(self, result: ClassResult) -> Badge:
        return Badge(self.letter(result), self.label(result), self.colour(self.letter(result)))

    def colour(self, letter: str) -> str:
        """It follows the group from term to term, whatever its letter."""
        return (
            key_colour(self.group_keys[letter])
            if self.groups and letter in self.group_keys
            else NEUTRAL
        )

    @property
    def anchor(self) -> str:
        """The id of its table in the school's page."""
        return f"marks-{self.number}"

    def card_anchor(self, result: ClassResult) -> str:
        return f"class-{self.number}-{self._places[result.school, result.name]}"

    def target(self, anchor: str) -> str:
        return "" if self.page is None else f"{self.page}#{anchor}"

    def link(self, result: ClassResult) -> Link:
        """To its card, which the school's page has for each class of the newest term."""
        return Link(self.label(result), self.target(self.card_anchor(result)))

    def links(self, classes: Iterable[ClassResult] | None = None) -> list[Link]:
        return list(map(self.link, self.now.classes if classes is None else classes))

    def link_in(self, term: "CohortView", then: ClassResult) -> Link:
        """From a class of any of `terms` to the card of what it became, if it continues."""
        return Link(term.label(then), self._cards.get((term.number, then.school, then.name), ""))

    @cached_property
    def _cards(self) -> dict[tuple[int, str, str], str]:
        return {
            (term.number, then.school, then.name): self.link(result).target
            for result in self.now.classes
            for term, then in zip(self.terms, self.track(result), strict=True)
            if then
        }

    def class_of(self, finding: Finding) -> ClassResult | None:
        return self.by_name.get((finding.school or "", finding.class_name or ""))

    def in_term(self, term: str | None) -> "CohortView | None":
        return next((earlier for earlier in self.terms if earlier.now.term == term), None)

    def predecessor(self, result: ClassResult) -> ClassResult | None:
        if self.before and result.history and result.history.predecessor:
            return self.before.by_name.get((result.school, result.history.predecessor))
        return None

    def track(self, result: ClassResult) -> list[ClassResult | None]:
        """The class in each of `terms`; None from where it cannot be followed back."""
        earlier = self.predecessor(result)
        if self.before and earlier:
            return [*self.before.track(earlier), result]
        return [*[None] * (len(self.terms) - 1), result]

    def group_name(self, letter: str) -> str:
        if self.now.verdict == "continuum":
            return self.words.say("band {letter}", letter=letter)
        return self.words.say("group {letter}", letter=letter)

    @property
    def group_heading(self) -> str:
        return capital(self.group_name("").strip())

    def mark(self, subject: str, value: float) -> str:
        return self.words.number(value, self._decimals[subject])

    def mark_cell(self, subject: str, value: float | None) -> Number | None:
        return None if value is None else Number(value, self._decimals[subject])


def _has_traits(group: Group) -> bool:
    usual = group.level == "middle" and group.spread == "usual"
    return not usual or bool(group.stronger_in or group.weaker_in or group.halves)


def cohorts_of(results: Results, words: Words) -> list[CohortView]:
    """One for each analysis, in time order."""
    found: dict[tuple[str | None, str, str], CohortView] = {}
    counts: Counter[str | None] = Counter()
    findings = defaultdict(list)
    for finding in results.findings:
        findings[finding.term, finding.cohort].append(finding)
    for analysis in results.analyses:
        since, number = analysis.since, counts[analysis.school]
        counts[analysis.school] += 1
        before = found.get((analysis.school, since.term, since.cohort)) if since else None
        own = tuple(findings[analysis.term, analysis.cohort])
        cohort = CohortView(analysis, before, words, number, own)
        found[analysis.school, analysis.term, analysis.cohort] = cohort
    return list(found.values())


def current(cohorts: list[CohortView]) -> list[CohortView]:
    """Those of each school's newest term."""
    newest = {cohort.now.school: cohort.now.term for cohort in cohorts}
    return [cohort for cohort in cohorts if cohort.now.term == newest[cohort.now.school]]


def ended(cohorts: list[CohortView]) -> list[CohortView]:
    """The last term of each of a school's year groups or courses that has no marks now."""
    continued = {cohort.before.number for cohort in cohorts if cohort.before}
    latest = {cohort.name: cohort for cohort in cohorts}
    newest = {cohort.number for cohort in current(cohorts)}
    return [cohort for cohort in latest.values() if cohort.number not in continued | newest]


@dataclass(frozen=True)
class YearGroup:
    """The cohorts of one year: its form classes, and each course that has its own classes."""

    cohorts: list[CohortView]

    @property
    def name(self) -> str:
        first = self.cohorts[0]
        return first.year_name or first.words.say("All classes")

    @property
    def anchor(self) -> str:
        return f"year-{self.cohorts[0].number}"

    @property
    def forms(self) -> list[CohortView]:
        return [cohort for cohort in self.cohorts if not cohort.now.course]

    @property
    def courses(self) -> list[CohortView]:
        return [cohort for cohort in self.cohorts if cohort.now.course]


def year_groups(cohorts: list[CohortView]) -> list[YearGroup]:
    years: dict[tuple[str | None, str | None], list[CohortView]] = {}
    for cohort in cohorts:
        years.setdefault((cohort.now.school, cohort.now.year), []).append(cohort)
    return [YearGroup(members) for members in years.values()]


def takers(subject: str, classes: Iterable[ClassResult]) -> list[ClassResult]:
    return [result for result in classes if subject in result.means]


def cohort_by_subject(cohorts: Iterable[CohortView]) -> dict[str, CohortView]:
    """For each subject, a cohort that takes it, and so knows how its marks are written."""
    return {name: cohort for cohort in cohorts for name in cohort.subjects}


def subjects_of(cohorts: Iterable[CohortView]) -> dict[str, Subject]:
    return {name: subject for cohort in cohorts for name, subject in cohort.subjects.items()}


def school_name(school: str, words: Words) -> str:
    """A bare number would not read as a school."""
    return words.say("School {number}", number=school) if school.isdecimal() else school


def low_is_good(subject: Subject) -> bool:
    return subject.scale.direction < 0


def weak_to_strong(subject: Subject, low: float, high: float) -> tuple[float, float]:
    """The ends of an axis, so that every chart has stronger marks to the right or on top."""
    return (high, low) if low_is_good(subject) else (low, high)


def decimals(subject: Subject) -> int:
    return max(0, mark_digits(subject.scale))


def grade(subject: Subject, mark: float, words: Words) -> str:
    """An edge or a pass mark as the school writes it: a letter, where the scale has one."""
    letters = (letter for letter, value in subject.scale.letters.items() if value == mark)
    return next(letters, None) or words.short_number(mark)


def band_names(subject: Subject, words: Words) -> list[str]:
    """The grade bands, weakest first, with the school's names for them if it has any."""
    ranges = _band_ranges(subject, words)
    if not subject.band_names:
        return ranges
    return [f"{name} ({marks})" for name, marks in zip(subject.band_names, ranges, strict=True)]


def _band_ranges(subject: Subject, words: Words) -> list[str]:
    edges = [grade(subject, edge, words) for edge in subject.band_edges]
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
