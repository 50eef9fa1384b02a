"""The first screen of a whole report, which says less of each cohort the more there are."""

from collections.abc import Callable, Iterable

from classlens.reports.findings import changes, sentences
from classlens.reports.findings.answers import Answer, Point, answers, concerns
from classlens.reports.findings.warnings import warnings_of
from classlens.reports.language import Words, words_for
from classlens.reports.results import ClassResult, LeftOut, Results, Verdict
from classlens.reports.view import CohortView, cohorts_of, current, school_name

#: Up to this many cohorts are summed up one by one; more are counted.
MOST_COHORTS_TOLD = 6


def headlines(results: Results, language: str) -> list[str]:
    """The essential findings, as lines of plain text."""
    words = words_for(language)
    cohorts = current(cohorts_of(results, words))
    names = {cohort.name for cohort in cohorts}
    lines = []
    for answer in first_screen(results, cohorts, words):
        lead, *points = answer.lines()
        lines += [f"{answer.question}: {lead}" if answer.question in names else lead, *points]
    return lines


def first_screen(results: Results, cohorts: list[CohortView], words: Words) -> list[Answer]:
    """`cohorts` are those of the newest term."""
    warnings = [Point(text) for text in warnings_of(results, words)]
    if len(cohorts) == 1 and not results.district:
        return answers(cohorts[0], warnings)
    if not cohorts:
        lead = words.say("There are no classes to report on.")
        return [Answer(words.say("What needs a look?"), lead, warnings)]
    if results.district or len(cohorts) > MOST_COHORTS_TOLD:
        return _counted(cohorts, warnings, results.district)
    return [*map(_in_brief, cohorts), *([concerns(warnings, words)] if warnings else [])]


def verdict_names(words: Words) -> dict[Verdict, str]:
    return {
        "alike": words.say("Classes are alike"),
        "continuum": words.say("Differ by degrees"),
        "groups": words.say("Distinct groups"),
        "too_few": words.say("Too few to compare"),
    }


def _in_brief(cohort: CohortView) -> Answer:
    whole = answers(cohort)
    # What the classes were compared on matters least here, so it comes last.
    points = [each for answer in whole[1:] for each in answer.points if each.essential]
    if cohort.compared and cohort.before and not cohort.changed:
        points.append(Point(changes.lead(cohort)))
    points += [each for each in whole[0].points if each.essential]
    return Answer(cohort.name, whole[0].lead, points, wide=True)


def _counted(cohorts: list[CohortView], warnings: list[Point], district: bool) -> list[Answer]:
    words = cohorts[0].words

    def named(pick: Callable[[CohortView], Iterable[ClassResult | LeftOut]]) -> str:
        names = [f"{each.name} ({_place(one, district)})" for one in cohorts for each in pick(one)]
        return words.join(names, 5)

    changed = named(lambda cohort: cohort.changed)
    texts = []
    if split := named(lambda cohort: [each for each in cohort.now.classes if each.halves]):
        texts.append(
            words.say("Split into a stronger and a weaker half: {classes}.", classes=split)
        )
    if left_out := named(lambda cohort: cohort.now.left_out):
        texts.append(words.say("Left out for having too few marks: {classes}.", classes=left_out))
    return [
        _count_verdicts(cohorts, district),
        Answer(
            words.say("What changed since last term?"),
            changes.lead(*cohorts),
            [Point(f"{changed}.")] if changed else [],
        ),
        concerns([*warnings, *map(Point, texts)], words),
    ]


def _place(cohort: CohortView, district: bool) -> str:
    if not district:
        return cohort.name
    school = school_name(cohort.now.school or "", cohort.words)
    return f"{school} · {cohort.name}" if cohort.named else school


def _count_verdicts(cohorts: list[CohortView], district: bool) -> Answer:
    words, points = cohorts[0].words, []
    for kind, name in verdict_names(words).items():
        if places := [_place(each, district) for each in cohorts if each.now.verdict == kind]:
            title = f"{name} ({words.number(len(places))})"
            points.append(Point(f"{words.join(places, 3)}.", title=title))
    if district:
        text = words.say("Classes are compared within their own school. Schools are not ranked.")
        points.append(Point(text, essential=False))
    return Answer(words.say("Do the classes differ?"), _tally(cohorts), points, wide=True)


def _tally(cohorts: list[CohortView]) -> str:
    words = cohorts[0].words
    compared = [cohort for cohort in cohorts if cohort.compared]
    differing = [cohort for cohort in compared if cohort.now.verdict != "alike"]
    if not differing:
        return sentences.verdict((compared or cohorts)[0])
    counts = {"count": words.number(len(differing)), "total": words.number(len(compared))}
    if any(cohort.now.course for cohort in compared):
        return words.say("The classes differ in {count} of {total} courses.", **counts)
    if any(cohort.now.year for cohort in compared):
        return words.say("The classes differ in {count} of {total} year groups.", **counts)
    return words.say("The classes differ in {count} of {total} schools.", **counts)
