"""Sentences about what changed between terms. Only what is beyond noise is called a change."""

from collections.abc import Iterator

from classlens.reports.findings.sentences import QUOTED_SUBJECTS
from classlens.reports.language import capital
from classlens.reports.results import ClassResult
from classlens.reports.saved.progress import Change
from classlens.reports.view import CohortView, real_change


def lead(*cohorts: CohortView) -> str:
    words = cohorts[0].words
    if count := sum(len(cohort.changed) for cohort in cohorts):
        return words.plural(
            "{n} class changed by more than chance.",
            "{n} classes changed by more than chance.",
            count,
        )
    if any(cohort.predecessor(each) for cohort in cohorts for each in cohort.now.classes):
        return words.say("No class gained or lost ground by more than chance.")
    if any(cohort.before for cohort in cohorts):
        return words.say("No class can be compared with itself last term.")
    return words.say("There is no earlier term to compare with.")


def class_change(cohort: CohortView, each: ClassResult) -> str:
    """What changed in a class, in marks, and why. Empty unless the change is real."""
    change = real_change(each)
    if change is None:
        return ""
    words, before, earlier = cohort.words, cohort.before, cohort.predecessor(each)
    told = [_direction(cohort, each, change)]
    if before and earlier:
        if each.moved and cohort.groups and before.groups:
            old, new = before.group_name(earlier.group), cohort.group_name(each.group)
            told.append(words.say("It moved from {old} to {new}.", old=old, new=new))
        if change.aspect != "spread":
            told += _in_marks(cohort, before, each, change)
    if change.cause == "same_students":
        told.append(words.say("This is not due to students joining or leaving."))
    elif change.cause == "membership":
        told.append(words.say("This is due to students joining or leaving."))
    return " ".join(told)


def changes_in_brief(cohort: CohortView) -> Iterator[str]:
    """The classes that really changed, named together by the kind of change."""
    words = cohort.words
    kinds: dict[str, list[ClassResult]] = {"gained": [], "lost": [], "spread": []}
    for each in cohort.changed:
        if change := real_change(each):
            direction = "gained" if change.upward else "lost"
            kinds["spread" if change.aspect == "spread" else direction].append(each)
    gained, lost, spread = (cohort.listed(classes, 4) for classes in kinds.values())
    if gained:
        yield words.say("Gained ground on the other classes: {classes}.", classes=gained)
    if lost:
        yield words.say("Lost ground to the other classes: {classes}.", classes=lost)
    if spread:
        yield words.say("Changed in how far apart their students are: {classes}.", classes=spread)


def _direction(cohort: CohortView, each: ClassResult, change: Change) -> str:
    words, name = cohort.words, cohort.label(each)
    match change.aspect, change.upward:
        case "spread", True:
            return words.say("The students of {name} are now further apart.", name=name)
        case "spread", False:
            return words.say("The students of {name} are now closer together.", name=name)
        case "subject", True:
            return words.say(
                "{name} gained ground in {subject}.", name=name, subject=change.subject
            )
        case "subject", False:
            return words.say("{name} lost ground in {subject}.", name=name, subject=change.subject)
        case _, True:
            return words.say("{name} gained ground on the other classes.", name=name)
        case _:
            return words.say("{name} lost ground to the other classes.", name=name)


def _in_marks(
    cohort: CohortView, before: CohortView, each: ClassResult, change: Change
) -> Iterator[str]:
    """The subject that shows the change best, beside what all the classes did."""
    earlier = cohort.predecessor(each)
    gains = {
        subject: gain
        for subject, gain in change.gains.items()
        if earlier and subject in earlier.means and change.subject in (None, subject)
    }
    if not (earlier and gains):
        return
    subject = (max if change.upward else min)(gains, key=gains.__getitem__)
    marks = {
        "subject": subject,
        "before": before.mark(subject, earlier.means[subject]),
        "after": cohort.mark(subject, each.means[subject]),
        "all_before": before.mark(subject, before.subjects[subject].figures.mean),
        "all_after": cohort.mark(subject, cohort.subjects[subject].figures.mean),
    }
    if marks["all_before"] == marks["all_after"]:
        yield cohort.words.say(
            "Its {subject} average went from {before} to {after}, while the overall average "
            "stayed at {all_after}.",
            **marks,
        )
    else:
        yield cohort.words.say(
            "Its {subject} average went from {before} to {after}, while the overall average "
            "went from {all_before} to {all_after}.",
            **marks,
        )


def cohort_shift(cohort: CohortView) -> Iterator[str]:
    words, since = cohort.words, cohort.now.since
    shifts = {name: shift for name, shift in since.shifts.items() if shift.real} if since else {}
    if not shifts:
        return
    moves = [
        words.say(
            "{subject} went from {before} to {after}",
            subject=name,
            before=cohort.mark(name, shift.before),
            after=cohort.mark(name, shift.after),
        )
        for name, shift in shifts.items()
    ]
    listed = words.join(moves, QUOTED_SUBJECTS)
    # Leaving out those who came or went can give other averages than the charts show.
    if any(
        cohort.mark(name, mean) != cohort.mark(name, term.subjects[name].figures.mean)
        for name, shift in shifts.items()
        for term, mean in zip(cohort.terms[-2:], (shift.before, shift.after), strict=False)
        if shift.same_students and name in term.subjects
    ):
        told = words.say("Among all students with marks in both terms, {moves}.", moves=listed)
    else:
        told = words.say("Across all the classes, {moves}.", moves=listed)
    caution = words.say("Marks cannot tell whether the papers or the students changed.")
    yield f"{told} {caution}"


def remixed_classes(cohort: CohortView) -> Iterator[str]:
    descents = [(each, each.history.descent) for each in cohort.now.classes if each.history]
    if mixed := [each for each, descent in descents if descent not in ("continued", "new")]:
        yield cohort.words.plural(
            "{classes} has no single predecessor: its students were regrouped.",
            "{classes} have no single predecessor: their students were regrouped.",
            len(mixed),
            classes=cohort.listed(mixed, 6),
        )
    if new := [each for each, descent in descents if descent == "new"]:
        yield cohort.words.say("New this term: {classes}.", classes=cohort.listed(new, 6))


def background(cohort: CohortView) -> Iterator[str]:
    """What else a reader needs to make sense of this term against the earlier ones."""
    words, before = cohort.words, cohort.before
    if before is None:
        return
    if before.now.verdict == "alike" and cohort.now.verdict != "alike":
        yield words.say("Last term the classes did not differ by more than chance.")
    elif cohort.now.verdict == "alike" and before.groups:
        yield words.say("The differences seen last term no longer show.")
    earlier_moves = [
        words.say(
            "{name} to {group} in {term}",
            name=cohort.label(each),
            group=term.group_name(then.group),
            term=term.now.term,
        )
        for each in cohort.now.classes
        for term, then in zip(before.terms, cohort.track(each), strict=False)
        if then and then.moved and term.groups
    ]
    if earlier_moves and cohort.few_classes:
        yield words.say("Earlier real moves: {moves}.", moves=words.join(earlier_moves, 3))
    yield from _how_followed(cohort)


def _how_followed(cohort: CohortView) -> Iterator[str]:
    if cohort.now.since and cohort.now.since.linked_by == "names":
        yield cohort.words.say(
            "The files have no student ids to follow, so classes were matched by name."
        )
    for each in cohort.now.classes:
        if (earlier := cohort.predecessor(each)) and earlier.name != each.name:
            yield cohort.words.say(
                "Classes are followed by their students: for example, {old} is now {new}.",
                old=earlier.name,
                new=cohort.label(each),
            )
            return


def group_history(cohort: CohortView) -> Iterator[str]:
    """Groups that did not simply carry on, and the groups and classes that are gone."""
    words, before, since = cohort.words, cohort.before, cohort.now.since
    if not (before and since):
        return
    # Bands are cut anew each term, so their comings and goings mean nothing.
    distinct = before.now.verdict == cohort.now.verdict == "groups"
    for group in cohort.groups if distinct else ():
        names = {
            "group": cohort.group_name(group.letter),
            "sources": words.join(before.group_name(source.name) for source in group.sources),
        }
        match group.descent:
            case "split":
                yield capital(words.say("{group} split off from {sources}.", **names))
            case "merged":
                yield capital(words.say("{group} brings together {sources}.", **names))
            case "reshuffled" if group.sources:
                yield capital(words.say("{group} draws on {sources}.", **names))
            case "new":
                yield capital(words.say("{group} is new.", **names))
    gone = [name for _, name in since.ended_classes]
    if distinct:
        gone = [*map(before.group_name, since.ended_groups), *gone]
    if gone:
        yield words.say("No longer present: {names}.", names=words.join(gone, 8))


def origin(cohort: CohortView, each: ClassResult) -> Iterator[str]:
    """Where a class's students came from, unless nothing about that changed."""
    words, history = cohort.words, each.history
    if history is None:
        return
    if history.descent == "new":
        yield words.say("New this term.")
    elif history.descent != "continued":
        sources = [f"{source.name} ({source.count})" for source in history.sources]
        yield words.say("Its students came from {classes}.", classes=words.join(sources, 3))
    else:
        if history.predecessor != each.name:
            yield words.say("Last term it was {name}.", name=history.predecessor)
        if history.joined or history.left:
            yield words.say(
                "Students who joined: {joined}; who left: {left}.",
                joined=history.joined or 0,
                left=history.left or 0,
            )
