"""How a cohort's classes compare in one term, claiming no more than the marks show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from classlens.algorithms.phrases import Aspect
from classlens.reports.answers import Answer, BulletPoint
from classlens.reports.language import Words, capital
from classlens.reports.questions.sets import sets_points
from classlens.reports.results import ClassResult, Group, Halves, Subject
from classlens.reports.tables import Link
from classlens.reports.view import CohortView, YearGroup, takers

#: Subjects that one sentence names.
_MOST_SUBJECTS = 3
#: A longer list of classes is counted.
_MOST_NAMED = 14


def year_in_brief(year: YearGroup) -> Answer:
    """A year group in a line or two."""
    words = year.cohorts[0].words
    alone = year.cohorts if len(year.cohorts) == 1 else year.forms
    leads = [verdict(cohort) for cohort in alone]
    points = [
        point
        for cohort in alone
        for point in (*sets_points(cohort), *gap_points(cohort), *_group_points(cohort))
    ]
    if year.courses and len(year.cohorts) > 1:
        leads.append(_courses_tally(year.courses))
        points += _courses_by_verdict(year.courses)
    if small := [name for cohort in year.cohorts for name in _left_out(cohort)]:
        title = words.say("Left out, with too few marks to show")
        points.append(BulletPoint(f"{words.join(small, 5)}.", title=title))
    name = year.cohorts[0].name if len(year.cohorts) == 1 else year.name
    lead = " ".join(filter(None, leads))
    return Answer(name, lead, points, layout="brief", target=f"#{year.anchor}")


def _left_out(cohort: CohortView) -> Iterator[str]:
    course = f" ({cohort.now.course})" if cohort.now.course else ""
    yield from (cohort.label(left) + course for left in cohort.now.left_out if left.name)
    if unnamed := sum(not left.name for left in cohort.now.left_out):
        yield (
            cohort.words.plural(
                "{n} class of one or two students", "{n} classes of one or two students", unnamed
            )
            + course
        )


def verdict(cohort: CohortView) -> str:
    words = cohort.words
    if cohort.now.verdict == "too_few":
        return " ".join([words.say("There are too few classes to compare."), *_own_change(cohort)])
    if not cohort.compared:
        count = f"{words.classes(len(cohort.now.classes))}."
        return " ".join([count, *_averages(cohort, cohort.core[:_MOST_SUBJECTS])])
    if cohort.in_sets:
        return words.say("The classes are ability sets.")
    if cohort.now.verdict == "alike":
        return " ".join(_no_clear_difference(cohort))
    if not cohort.groups:
        return " ".join([words.say("The classes differ by more than chance."), *_how(cohort)])
    if cohort.now.verdict == "groups":
        return words.say("The classes fall into {count} distinct groups.", count=len(cohort.groups))
    return words.say(
        "The classes differ. The marks show no clear line between them, so the bands are a guide."
    )


def _no_clear_difference(cohort: CohortView) -> Iterator[str]:
    words = cohort.words
    if electives := [subject.name for subject in cohort.now.by_subject if subject.differs]:
        yield words.say(
            "The classes differ in {subjects}, but not clearly in the subjects that all take.",
            subjects=words.join(electives, _MOST_SUBJECTS),
        )
    else:
        yield words.say("The classes do not differ by more than chance.")
    gaps = cohort.now.sensitivity.gap
    if subjects := [subject for subject in cohort.core if subject.name in gaps]:
        widest = max(subjects, key=lambda one: gaps[one.name] / (one.scale.high - one.scale.low))
        yield words.say(
            "A gap of up to {gap} marks in {subject} cannot be ruled out.",
            gap=cohort.mark(widest.name, gaps[widest.name]),
            subject=widest.name,
        )


def _own_change(cohort: CohortView) -> Iterator[str]:
    """With no class to set it against, a lone class's largest changes are given untested."""
    if not cohort.before:
        return
    now, then = (
        {name: subject.figures.mean for name, subject in term.subjects.items()}
        for term in (cohort, cohort.before)
    )

    def share_of_scale(name: str) -> float:
        scale = cohort.subjects[name].scale
        return abs(now[name] - then[name]) / (scale.high - scale.low)

    told = {finding.subject for finding in cohort.findings if finding.kind == "shift"}
    untold = [name for name in now if name in then and name not in told]
    if largest := sorted(untold, key=share_of_scale, reverse=True):
        moves = marks_in(cohort, largest[:_MOST_SUBJECTS], now, then, named=True)
        term = cohort.before.now.term
        yield cohort.words.say("Since {term}, its average went {moves}.", term=term, moves=moves)


def marks_in(
    cohort: CohortView,
    subjects: Sequence[str],
    after: Mapping[str, float],
    before: Mapping[str, float] | None = None,
    *,
    named: bool = False,
) -> str:
    """As in "from 7.1 to 5.0". A lone subject is left to the title unless it is `named`."""
    words, told = cohort.words, []
    for name in subjects:
        marks = cohort.mark(name, after[name])
        if before:
            marks = words.say("from {old} to {new}", old=cohort.mark(name, before[name]), new=marks)
        if named or len(subjects) > 1:
            marks = words.say("{marks} in {subject}", marks=marks, subject=name)
        told.append(marks)
    return words.join(told)


def _how(cohort: CohortView) -> Iterator[str]:
    """How classes differ when they are in no groups, in marks where their averages do."""
    subjects, tests = [subject for subject in cohort.core if subject.differs], cohort.now.tests
    if not subjects and tests and tests.differ_in:
        yield aspects(tests.differ_in, cohort.words)
    if len(cohort.now.classes) > 2:
        yield from _averages(cohort, subjects[:1])


def _averages(cohort: CohortView, subjects: Sequence[Subject]) -> Iterator[str]:
    if ranges := [marks for one in subjects if (marks := _range(cohort, one, cohort.now.classes))]:
        yield cohort.words.say("Their averages: {marks}.", marks=cohort.words.join(ranges))


def gap_points(cohort: CohortView) -> Iterator[BulletPoint]:
    """Two classes that differ get their gap in marks, in place of groups."""
    words, classes = cohort.words, cohort.now.classes
    if len(classes) != 2 or cohort.in_sets or cohort.now.verdict not in ("continuum", "groups"):
        return
    shared = [subject for subject in cohort.core if len(takers(subject.name, classes)) == 2]
    for subject in ([one for one in shared if one.differs] or shared)[:_MOST_SUBJECTS]:
        means = [result.means[subject.name] for result in classes]
        gap = cohort.mark(subject.name, max(means) - min(means))
        title = words.say("In {subject} the gap is {gap}", subject=subject.name, gap=gap)
        averages = [
            words.say(
                "{name} averages {mark}",
                name=cohort.label(one),
                mark=cohort.mark(subject.name, mean),
            )
            for one, mean in zip(classes, means, strict=True)
        ]
        yield BulletPoint(f"{words.join(averages)}.", title=title, links=cohort.links())


def _courses_tally(courses: Sequence[CohortView]) -> str:
    words = courses[0].words
    compared = [cohort for cohort in courses if cohort.compared and not cohort.in_sets]
    if not compared:
        count = len(courses)
        return words.plural(
            "{n} course has its own classes.", "{n} courses have their own classes.", count
        )
    if differing := [cohort for cohort in compared if cohort.now.verdict != "alike"]:
        return words.plural(
            "The classes differ in {count} of {n} course compared.",
            "The classes differ in {count} of {n} courses compared.",
            len(compared),
            count=words.number(len(differing)),
        )
    return words.plural(
        "The classes show no clear difference in the {n} course compared.",
        "The classes show no clear difference in the {n} courses compared.",
        len(compared),
    )


def _courses_by_verdict(courses: Sequence[CohortView]) -> Iterator[BulletPoint]:
    words = courses[0].words
    kinds = {
        words.say("Differ"): [
            cohort
            for cohort in courses
            if cohort.now.verdict in ("continuum", "groups") and not cohort.in_sets
        ],
        words.say("In ability sets"): [cohort for cohort in courses if cohort.in_sets],
    }
    for title, found in kinds.items():
        if links := [Link(cohort.now.course or "", f"#{cohort.anchor}") for cohort in found]:
            yield BulletPoint(
                f"{words.join(link.text for link in links)}.", title=title, links=links
            )
    for cohort in courses:
        if any(pair.order == "reversed" for pair in chain(*cohort.now.questions.sets.values())):
            yield from sets_points(cohort)


def _group_points(cohort: CohortView) -> Iterator[BulletPoint]:
    """Each group, with what it is and its classes."""
    for group in cohort.groups:
        title = capital(group_label(cohort, group.letter))
        point = name_classes(cohort, cohort.members[group.letter], title)
        yield replace(point, letter=group.letter, colour=cohort.colour(group.letter))


def name_classes(cohort: CohortView, classes: Sequence[ClassResult], title: str) -> BulletPoint:
    words = cohort.words
    if len(classes) > _MOST_NAMED:
        return BulletPoint(f"{words.classes(len(classes))}.", title=title)
    links = cohort.links(classes)
    return BulletPoint(f"{words.join(link.text for link in links)}.", title=title, links=links)


def group_label(cohort: CohortView, letter: str) -> str:
    """True of each of its classes. Where words do not tell groups apart, their marks are added."""
    words = cohort.words
    traits = {group.letter: _traits(cohort, group) for group in cohort.groups}
    rivals = [other for other in traits if other != letter and traits[other] == traits[letter]]
    if traits[letter] and not rivals:
        return ", ".join(traits[letter])
    ranges = []
    members = cohort.members[letter]
    shared = [one for one in cohort.subjects_for_labels if takers(one.name, members) == members]
    for subject in shared or cohort.subjects_for_labels:
        if marks := _range(cohort, subject, members):
            ranges.append(marks)
            rivals = [
                one for one in rivals if _range(cohort, subject, cohort.members[one]) == marks
            ]
            if not rivals:
                averages = words.say("averaging {marks}", marks=words.join(ranges))
                if not shared:
                    averages = words.say("{averages}, where it is taken", averages=averages)
                return ", ".join([*traits[letter], averages])
    return ", ".join([*traits[letter], cohort.group_name(letter)])


def _traits(cohort: CohortView, group: Group) -> list[str]:
    words, traits = cohort.words, []
    levels = {other.level for other in cohort.groups}
    if group.level == "higher":
        traits.append(words.say("stronger results"))
    elif group.level == "lower":
        traits.append(words.say("weaker results"))
    elif levels >= {"higher", "lower"}:
        traits.append(words.say("mid-range results"))
    if all(result.halves for result in cohort.members[group.letter]):
        traits.append(words.say("in two halves"))
    elif group.spread == "wider":
        traits.append(words.say("students far apart"))
    elif group.spread == "narrower":
        traits.append(words.say("students close together"))
    if group.stronger_in:
        subjects = words.join(group.stronger_in, _MOST_SUBJECTS)
        traits.append(words.say("especially strong in {subjects}", subjects=subjects))
    if group.weaker_in:
        subjects = words.join(group.weaker_in, _MOST_SUBJECTS)
        traits.append(words.say("less strong in {subjects}", subjects=subjects))
    return traits


def _range(cohort: CohortView, subject: Subject, classes: Sequence[ClassResult]) -> str:
    """From the lowest of those classes' averages to the highest; empty if none takes it."""
    means = [result.means[subject.name] for result in takers(subject.name, classes)]
    if not means:
        return ""
    say = cohort.words.say
    low, high = cohort.mark(subject.name, min(means)), cohort.mark(subject.name, max(means))
    marks = low if low == high else say("{low} to {high}", low=low, high=high)
    return say("{marks} in {subject}", marks=marks, subject=subject.name)


def aspects(found: Sequence[Aspect], words: Words) -> str:
    names = {
        "level": words.say("in overall level"),
        "profile": words.say("in their strong subjects"),
        "spread": words.say("in how far apart their students are"),
        "shape": words.say("in the pattern of their marks"),
    }
    return words.say("They differ {aspects}.", aspects=words.join(names[one] for one in found))


def halves_in_marks(cohort: CohortView, halves: Halves, subject: str | None = None) -> str:
    """In `subject`, or else in the first that both halves have enough marks in."""
    shown = [name for name in cohort.subjects if name in halves.strong_means]
    if not shown:
        return ""
    subject = subject if subject and subject in shown else shown[0]
    return cohort.words.say(
        "In {subject}, {strong} students average {strong_mark} and the other {weak} "
        "average {weak_mark}.",
        subject=subject,
        strong=cohort.words.number(halves.strong_students),
        strong_mark=cohort.mark(subject, halves.strong_means[subject]),
        weak=cohort.words.number(halves.weak_students),
        weak_mark=cohort.mark(subject, halves.weak_means[subject]),
    )
