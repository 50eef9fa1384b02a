"""The four questions that a head teacher asks about a cohort, and their answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from classlens.reports.findings import changes, sentences
from classlens.reports.language import Words, capital
from classlens.reports.view import CohortView, band_names, low_is_good

#: Fewer classes than this get a few sentences each; more are named together.
TOLD_IN_FULL = 3
#: The share of students in the weakest grade band from which the first screen points it out.
SUPPORT_SHARE = 1 / 3


@dataclass(frozen=True)
class Point:
    text: str
    #: Kept where there is only room for a summary.
    essential: bool = True
    #: The group that it is about, and what marks that group out.
    letter: str = ""
    title: str = ""
    #: Figures that follow the text in smaller type.
    aside: str = ""

    def __str__(self) -> str:
        text = f"{self.text} {self.aside}".strip()
        return f"{self.title}: {text}" if self.title else text


@dataclass(frozen=True)
class Answer:
    question: str
    #: A whole sentence, which also makes sense without the question.
    lead: str
    points: Sequence[Point] = ()
    #: Takes the page's whole width, with its titled points side by side.
    wide: bool = False

    def lines(self) -> list[str]:
        """The lead and the essential points."""
        return [self.lead, *(str(point) for point in self.points if point.essential)]


def answers(cohort: CohortView, warnings: Sequence[Point] = ()) -> list[Answer]:
    """`warnings` are about the input, and join what needs a look."""
    if not cohort.compared:
        return [differences(cohort), needs_a_look(cohort, warnings)]
    return [
        differences(cohort),
        alike_classes(cohort),
        what_changed(cohort),
        needs_a_look(cohort, warnings),
    ]


def differences(cohort: CohortView) -> Answer:
    points = [
        Point(" ".join(_evidence(cohort)), essential=False),
        Point(" ".join(_subjects_compared(cohort))),
        Point(" ".join(_unusual_scales(cohort)), essential=False),
    ]
    question = cohort.words.say("Do the classes differ?")
    told = [point for point in points if point.text]
    return Answer(question, sentences.verdict(cohort), told, wide=True)


def _subjects_compared(cohort: CohortView) -> Iterator[str]:
    words = cohort.words
    if cohort.now.course or not cohort.compared:
        return
    yield words.say("Compared on {subjects}.", subjects=words.join(cohort.now.subjects, 20))
    if others := [each.name for each in cohort.now.by_subject if not each.core]:
        yield words.say(
            "Taken by too few classes to be part of the comparison: {subjects}.",
            subjects=words.join(others, 8),
        )


def _unusual_scales(cohort: CohortView) -> Iterator[str]:
    words, subjects = cohort.words, cohort.now.by_subject
    if reversed_scales := [each.name for each in subjects if low_is_good(each)]:
        yield words.say(
            "A lower mark is a better mark in {subjects}.", subjects=words.join(reversed_scales, 8)
        )
    if letters := next((each.scale.letters for each in subjects if each.scale.letters), None):
        ranked = sorted(letters, key=letters.__getitem__)
        values = [f"{each} = {words.short_number(letters[each])}" for each in ranked]
        yield words.say(
            "Letter grades are averaged as numbers, from {low} to {high}.",
            low=values[0],
            high=values[-1],
        )


def _evidence(cohort: CohortView) -> Iterator[str]:
    words, tests = cohort.words, cohort.now.tests
    if not cohort.compared:
        yield words.say("A comparison needs at least two classes with enough marks.")
    elif cohort.now.verdict == "alike":
        yield words.say(
            "They are evenly balanced: gaps of this size also appear when "
            "students are shared out at random."
        )
    else:
        if tests and tests.differ_in:
            yield sentences.aspects(tests.differ_in, words)
        if cohort.groups and cohort.telling_subject.differs:
            yield sentences.widest_gap(cohort)


def alike_classes(cohort: CohortView) -> Answer:
    words = cohort.words
    points = [
        Point(
            f"{cohort.listed(cohort.members[group.letter], 12)}.",
            letter=group.letter,
            title=sentences.group_title(cohort, group),
            aside=sentences.averages(cohort, group.figures),
        )
        for group in cohort.groups
    ]
    if not points:
        overall = {subject.name: subject.figures for subject in cohort.core}
        points = [Point(sentences.averages(cohort, overall))]
    if selective := [each for each in cohort.now.classes if each.selective]:
        text = words.say(
            "Chosen by selection, so a gap is to be expected: {classes}.",
            classes=cohort.listed(selective),
        )
        points.append(Point(text, essential=False))
    return Answer(
        words.say("Which classes are alike?"), sentences.advice(cohort), points, wide=True
    )


def what_changed(cohort: CohortView) -> Answer:
    words, before = cohort.words, cohort.before
    if before is None:
        return Answer(words.say("What changed since last term?"), changes.lead(cohort))
    if len(cohort.changed) < TOLD_IN_FULL:
        points = [Point(changes.class_change(cohort, each)) for each in cohort.changed]
    else:
        points = list(map(Point, changes.changes_in_brief(cohort)))
    points += map(Point, changes.cohort_shift(cohort))
    points += map(Point, changes.remixed_classes(cohort))
    points += [Point(text, essential=False) for text in changes.background(cohort)]
    question = words.say("What changed since {term}?", term=before.now.term)
    return Answer(question, changes.lead(cohort), points)


def needs_a_look(cohort: CohortView, warnings: Sequence[Point] = ()) -> Answer:
    words = cohort.words
    texts = [*_split_classes(cohort), *_need_for_support(cohort), *sentences.left_out(cohort)]
    borderline = [each for each in cohort.now.classes if each.runner_up]
    if borderline and cohort.now.verdict == "groups":
        listed = cohort.listed(borderline)
        texts.append(words.say("Close to the line between two groups: {classes}.", classes=listed))
    return concerns([*warnings, *map(Point, texts)], words)


def concerns(points: Sequence[Point], words: Words) -> Answer:
    lead = words.plural("{n} point deserves a look.", "{n} points deserve a look.", len(points))
    if not points:
        lead = words.say("Nothing stands out, and no class was left out.")
    return Answer(words.say("What needs a look?"), lead, points)


def _split_classes(cohort: CohortView) -> Iterator[str]:
    words = cohort.words
    split = [(each, each.halves) for each in cohort.now.classes if each.halves]
    advice = words.say("Teaching at two levels may help.")
    if len(split) >= TOLD_IN_FULL:
        text = words.say(
            "Split into a stronger and a weaker half: {classes}.",
            classes=cohort.listed((each for each, _ in split), 6),
        )
        yield f"{text} {advice}"
    else:
        for each, halves in split:
            yield f"{sentences.halves(cohort, cohort.label(each), halves)} {advice}"


def _need_for_support(cohort: CohortView) -> Iterator[str]:
    """The group and subject with the largest share in the weakest grade band, if it is large."""
    words = cohort.words
    candidates = [
        (cohort.group_name(group.letter), subject, group.figures[subject.name])
        for group in cohort.groups
        for subject in cohort.core
    ] or [(words.say("these classes"), subject, subject.figures) for subject in cohort.core]
    shares = [
        (figures.bands[0] / figures.marks, who, subject)
        for who, subject, figures in candidates
        if subject.band_edges
    ]
    if not shares:
        return
    share, who, subject = max(shares, key=lambda each: each[0])
    if share >= SUPPORT_SHARE:
        yield capital(
            words.say(
                "{group} may need support in {subject}: {share} of the students are {band}.",
                group=who,
                subject=subject.name,
                share=words.percent(share),
                band=band_names(subject, words)[0],
            )
        )
