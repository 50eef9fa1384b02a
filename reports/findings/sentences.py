"""Sentences about one term, shared by the first screen and the sections below it."""

from collections.abc import Iterator, Mapping, Sequence

from classlens.reports.language import Words, capital
from classlens.reports.results import Aspect, Figures, Group, Halves
from classlens.reports.view import CohortView, weak_to_strong

#: Subjects whose marks a sentence quotes.
QUOTED_SUBJECTS = 4


def verdict(cohort: CohortView) -> str:
    words = cohort.words
    match cohort.now.verdict:
        case "too_few":
            return words.say("There are too few classes to compare.")
        case "alike":
            return words.say("The classes do not differ by more than chance.")
        case "groups":
            return words.say(
                "The classes fall into {count} distinct groups.", count=len(cohort.now.groups)
            )
        case _ if len(cohort.now.classes) <= len(cohort.groups):
            return words.say("The classes differ by more than chance.")
        case _:
            return words.say("The classes differ by degrees, with no distinct groups.")


def advice(cohort: CohortView) -> str:
    words = cohort.words
    if cohort.now.verdict == "alike":
        return words.say("All the classes can share one teaching plan.")
    if not cohort.groups:
        return words.say("No set of classes stands apart from the rest.")
    if cohort.now.verdict == "groups":
        return words.say("Classes in the same group can share a teaching plan.")
    return words.say("These bands are only a guide: each shades into the next.")


def aspects(found: Sequence[Aspect], words: Words) -> str:
    names = {
        "level": words.say("in overall level"),
        "profile": words.say("in their strong subjects"),
        "spread": words.say("in how far apart their students are"),
        "shape": words.say("in the pattern of their marks"),
    }
    return words.say("They differ {aspects}.", aspects=words.join(names[each] for each in found))


def widest_gap(cohort: CohortView) -> str:
    subject = cohort.telling_subject
    means = {group.letter: group.figures[subject.name].mean for group in cohort.groups}
    weak, strong = weak_to_strong(subject, min(means.values()), max(means.values()))
    letters = {mean: letter for letter, mean in means.items()}
    return cohort.words.say(
        "The gap is clearest in {subject}: {first} averages {first_mark} and {second} "
        "averages {second_mark}.",
        subject=subject.name,
        first=cohort.group_name(letters[strong]),
        first_mark=cohort.mark(subject.name, strong),
        second=cohort.group_name(letters[weak]),
        second_mark=cohort.mark(subject.name, weak),
    )


def group_traits(cohort: CohortView, group: Group) -> str:
    """What marks a group out, in a few words."""
    words = cohort.words
    narrow = [each for each in cohort.groups if each.spread == "narrower"]
    levels = {
        "higher": words.say("stronger results"),
        "middle": words.say("mid-range results"),
        "lower": words.say("weaker results"),
    }
    has_profile = group.stronger_in or group.weaker_in
    traits = [] if group.level == "middle" and has_profile else [levels[group.level]]
    if group.halves:
        traits.append(words.say("in two halves"))
    elif group.spread == "wider":
        traits.append(words.say("students far apart"))
    elif group in narrow and len(narrow) <= len(cohort.groups) / 2:
        traits.append(words.say("students close together"))
    if group.stronger_in:
        traits.append(words.say("best in {subjects}", subjects=words.join(group.stronger_in, 3)))
    if group.weaker_in and not group.stronger_in:
        traits.append(
            words.say("less strong in {subjects}", subjects=words.join(group.weaker_in, 3))
        )
    return ", ".join(traits)


def group_title(cohort: CohortView, group: Group) -> str:
    return f"{capital(cohort.group_name(group.letter))} · {group_traits(cohort, group)}"


def averages(cohort: CohortView, figures: Mapping[str, Figures]) -> str:
    quoted = [subject.name for subject in cohort.core][:QUOTED_SUBJECTS]
    if cohort.telling_subject.name not in quoted:
        quoted[-1] = cohort.telling_subject.name
    marks = [_beside(name, cohort.mark(name, figures[name].mean)) for name in quoted]
    return cohort.words.say("Averages: {marks}.", marks="; ".join(marks))


def _beside(subject: str, mark: str) -> str:
    """On one line, and in brackets after a name such as English 9."""
    return "\N{NO-BREAK SPACE}".join([subject, f"({mark})" if subject[-1:].isdigit() else mark])


def halves(cohort: CohortView, name: str, split: Halves) -> str:
    def gap(subject: str) -> float:
        apart = abs(split.strong_means[subject] - split.weak_means[subject])
        return apart / (cohort.subjects[subject].figures.sd or 1)

    words = cohort.words
    text = words.say("{name} is split into a stronger and a weaker half.", name=name)
    if not (shared := [each for each in split.strong_means if each in split.weak_means]):
        return text
    subject = max(shared, key=gap)
    marks = words.say(
        "In {subject}, {strong} students average {strong_mark} and the other {weak} "
        "average {weak_mark}.",
        subject=subject,
        strong=words.number(split.strong_students),
        strong_mark=cohort.mark(subject, split.strong_means[subject]),
        weak=words.number(split.weak_students),
        weak_mark=cohort.mark(subject, split.weak_means[subject]),
    )
    return f"{text} {marks}"


def left_out(cohort: CohortView) -> Iterator[str]:
    words = cohort.words
    if small := [each for each in cohort.now.left_out if each.reason == "too_small"]:
        yield words.say(
            "Left out as too small to show without exposing a student: {classes}.",
            classes=cohort.listed(small),
        )
    if lacking := [each for each in cohort.now.left_out if each.reason == "lacks_subject"]:
        subjects = dict.fromkeys(subject for each in lacking for subject in each.lacks)
        yield words.say(
            "Left out for having too few marks in {subjects}: {classes}.",
            subjects=words.join(subjects, 4),
            classes=cohort.listed(lacking),
        )
