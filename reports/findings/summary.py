"""The first screen of a whole report, which says less of each cohort the more there are."""

from collections import Counter
from collections.abc import Iterator

from classlens.reports.cohorts import Cohort, cohorts_of, current
from classlens.reports.findings.answers import Answer, Point, answers
from classlens.reports.language import Words, words_for
from classlens.reports.results import Results, Verdict

#: Up to this many cohorts are summed up one by one; more are counted.
MOST_COHORTS_TOLD = 6
MOST_WARNINGS = 5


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


def first_screen(results: Results, cohorts: list[Cohort], words: Words) -> list[Answer]:
    """`cohorts` are those of the newest term."""
    warnings = _warnings(results, words)
    if len(cohorts) == 1 and not results.district:
        return answers(cohorts[0], warnings)
    if not cohorts:
        lead = words.say("There are no classes to report on.")
        return [Answer(words.say("What needs a look?"), lead, warnings)]
    if results.district or len(cohorts) > MOST_COHORTS_TOLD:
        found = [
            _count_verdicts(cohorts, results.district),
            _count_changes(cohorts, results.district),
        ]
        warnings += map(Point, _count_concerns(cohorts, results.district))
    else:
        found = list(map(_in_brief, cohorts))
    if warnings:
        lead = words.plural(
            "{n} thing is worth a look.", "{n} things are worth a look.", len(warnings)
        )
        found.append(Answer(words.say("What needs a look?"), lead, warnings))
    return found


def verdict_names(words: Words) -> dict[Verdict, str]:
    return {
        "alike": words.say("Classes are alike"),
        "continuum": words.say("Differ by degrees"),
        "groups": words.say("Distinct groups"),
        "too_few": words.say("Too few to compare"),
    }


def place(cohort: Cohort, district: bool) -> str:
    """A cohort's name, with its school where there are several."""
    return f"{cohort.now.school} · {cohort.name}" if district else cohort.name


def _in_brief(cohort: Cohort) -> Answer:
    whole = answers(cohort)
    points = [point for answer in whole for point in answer.points if point.essential]
    if cohort.compared and cohort.before and not cohort.changed:
        points.append(Point(whole[2].lead))
    return Answer(cohort.name, whole[0].lead, points)


def _count_verdicts(cohorts: list[Cohort], district: bool) -> Answer:
    words = cohorts[0].words
    counts = Counter(cohort.now.verdict for cohort in cohorts)
    differing = counts["groups"] + counts["continuum"]
    if counts["too_few"] == len(cohorts):
        lead = words.say("There are too few classes to compare.")
    elif differing:
        lead = words.say(
            "The classes differ in {count} of the {total} comparisons.",
            count=words.number(differing),
            total=words.number(differing + counts["alike"]),
        )
    else:
        lead = words.say("The classes do not differ by more than chance.")
    points = [
        Point(
            words.join((place(each, district) for each in cohorts if each.now.verdict == kind), 4)
            + ".",
            title=f"{name} ({words.number(counts[kind])})",
        )
        for kind, name in verdict_names(words).items()
        if counts[kind]
    ]
    if district:
        text = words.say("Classes are compared within their own school. Schools are not ranked.")
        points.append(Point(text, essential=False))
    return Answer(words.say("Do the classes differ?"), lead, points)


def _count_changes(cohorts: list[Cohort], district: bool) -> Answer:
    words = cohorts[0].words
    changed = [
        f"{each.name} ({place(cohort, district)})" for cohort in cohorts for each in cohort.changed
    ]
    if changed:
        lead = words.plural(
            "{n} class changed by more than chance.",
            "{n} classes changed by more than chance.",
            len(changed),
        )
    elif any(cohort.predecessor(each) for cohort in cohorts for each in cohort.now.classes):
        lead = words.say("No class gained or lost ground by more than chance.")
    else:
        lead = words.say("No class can be compared with itself last term.")
    points = [Point(words.join(changed, 6) + ".")] if changed else []
    return Answer(words.say("What changed since last term?"), lead, points)


def _count_concerns(cohorts: list[Cohort], district: bool) -> Iterator[str]:
    words = cohorts[0].words
    split, left_out = [], []
    for cohort in cohorts:
        where = place(cohort, district)
        split += [f"{each.name} ({where})" for each in cohort.now.classes if each.halves]
        left_out += [f"{each.name} ({where})" for each in cohort.now.left_out]
    if split:
        yield words.say(
            "Split into a stronger and a weaker half: {classes}.", classes=words.join(split, 4)
        )
    if left_out:
        yield words.say(
            "Left out for having too few marks: {classes}.", classes=words.join(left_out, 4)
        )


def _warnings(results: Results, words: Words) -> list[Point]:
    texts = [
        words.say(
            "{file} has faults and was held back, so {school} has no report.",
            file=held.file,
            school=held.school or words.say("its school"),
        )
        for held in results.held
    ]
    notes = [(note.school, note) for note in results.notes]
    notes += [(file.school, note) for file in results.files for note in file.notes]
    texts += [
        f"{school}: {words.note(note)}" if school and results.district else words.note(note)
        for school, note in notes
        if note.warning
    ]
    texts = list(dict.fromkeys(texts))
    if len(texts) > MOST_WARNINGS + 1:
        texts[MOST_WARNINGS:] = [
            words.say(
                "{count} more warnings are listed at the end of the report.",
                count=words.number(len(texts) - MOST_WARNINGS),
            )
        ]
    return list(map(Point, texts))
