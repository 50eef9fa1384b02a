"""What a proposal comes to, in plain sentences and real marks."""

from typing import NamedTuple

from classlens.reports.findings.answers import Answer, Point
from classlens.reports.language import Words
from classlens.reports.rebalance.proposal import MixedClasses, Proposal
from classlens.reports.results import Subject
from classlens.reports.view import decimals, school_name

#: The first screen tells of this many year groups one by one.
_MOST_TOLD = 6
#: With no cap, the report points out the fewest moves that leave at most this much imbalance.
_MOSTLY_BALANCED = 0.15


class Averages(NamedTuple):
    """The classes' averages in one subject, by class name.

    They are rounded here, once. Exact ones, before and after, could give away a mover's marks.
    """

    subject: Subject
    before: dict[str, float]
    after: dict[str, float]


def averages(mixed: MixedClasses) -> list[Averages]:
    """For the subjects in which some class has enough marks both before and after."""
    found = []
    for subject in mixed.subjects:
        before: dict[str, float] = {}
        after: dict[str, float] = {}
        for each in mixed.classes:
            for means, figures in ((before, each.before), (after, each.after)):
                if subject.name in figures:
                    means[each.name] = round(figures[subject.name].mean, decimals(subject))
        if before and after:
            found.append(Averages(subject, before, after))
    return found


def widest(mixed: MixedClasses) -> Averages | None:
    """The subject whose classes are furthest apart today, for its spread of marks."""

    def gap(each: Averages) -> float:
        means = each.before.values()
        return (max(means) - min(means)) / (each.subject.figures.sd or 1)

    return max(averages(mixed), key=gap, default=None)


def title_of(mixed: MixedClasses, proposal: Proposal, words: Words) -> str:
    parts = [school_name(mixed.school, words)] if len(proposal.schools) > 1 else []
    parts.append(
        words.say("Year {year}", year=mixed.year) if mixed.year.isdecimal() else mixed.year
    )
    if sum((each.school, each.year) == (mixed.school, mixed.year) for each in proposal.mixed) > 1:
        parts.append(words.join((each.name for each in mixed.classes), most=3))
    return " · ".join(filter(None, parts)) or words.say("All classes")


def moves_sentence(moves: int, students: int, words: Words) -> str:
    if not moves:
        return words.say("No student changes class.")
    return words.plural(
        "{n} of {students} students changes class ({share}).",
        "{n} of {students} students change class ({share}).",
        moves,
        students=words.number(students),
        share=words.percent(moves / students),
    )


def gap_sentence(mixed: MixedClasses, words: Words) -> str:
    shown = widest(mixed)
    if shown is None:
        return words.say("These classes have too few marks to show their averages.")

    def span(means: dict[str, float]) -> str:
        low, high = (
            words.number(end(means.values()), decimals(shown.subject)) for end in (min, max)
        )
        return low if low == high else f"{low}–{high}"

    return words.say(
        "Class averages in {subject} go from {before} today to {after}.",
        subject=shown.subject.name,
        before=span(shown.before),
        after=span(shown.after),
    )


def first_screen(proposal: Proposal, words: Words) -> list[Answer]:
    return [_what_changes(proposal, words), *_how_even(proposal, words), _to_check(proposal, words)]


def proposal_lines(proposal: Proposal, words: Words) -> list[str]:
    """For the terminal."""
    return [line for answer in first_screen(proposal, words) for line in answer.lines()]


def _what_changes(proposal: Proposal, words: Words) -> Answer:
    question = words.say("What is proposed?")
    if not proposal.mixed:
        lead = words.say("There are no two classes that can be mixed, so nobody moves.")
        return Answer(question, lead, wide=True)
    points = [
        Point(gap_sentence(each, words), title=title_of(each, proposal, words))
        for each in proposal.mixed
        if len(proposal.mixed) <= _MOST_TOLD
    ]
    lead = moves_sentence(proposal.moves, proposal.students, words)
    return Answer(question, lead, points, wide=True)


def _how_even(proposal: Proposal, words: Words) -> list[Answer]:
    chosen = proposal.chosen
    if chosen is None:
        return []
    points = []
    subjects = [subject for each in proposal.mixed for subject in each.subjects]
    enough = next((each for each in proposal.options if each.imbalance <= _MOSTLY_BALANCED), None)
    if subjects and not any(subject.differs for subject in subjects):
        points.append(
            words.say(
                "Today’s class averages already differ by no more than chance, "
                "so there may be no need to move anyone."
            )
        )
    if chosen.moves and chosen != proposal.options[-1]:
        points.append(
            words.say(
                "The averages even out first: with this few moves, some classes may have a much "
                "wider range of marks than others."
            )
        )
    others = {enough if proposal.max_moves is None else None, proposal.options[-1]} - {None, chosen}
    points += [
        words.say(
            "Moving {students} instead would leave {share}.",
            students=words.students(each.moves),
            share=words.percent(each.imbalance),
        )
        for each in proposal.options
        if each in others and words.percent(each.imbalance) != words.percent(chosen.imbalance)
    ]
    lead = words.say(
        "{share} of today’s imbalance between the classes is left.",
        share=words.percent(chosen.imbalance),
    )
    return [Answer(words.say("How even would the classes be?"), lead, [*map(Point, points)])]


def _to_check(proposal: Proposal, words: Words) -> Answer:
    points = [
        Point(
            words.say(
                "It knows only the marks and the rules it was given. Check friendships, "
                "support needs and the timetable before telling any student."
            ),
            essential=False,
        )
    ]
    cautions = []
    if proposal.unmixed:
        names = words.join(dict.fromkeys(each.name for each in proposal.unmixed), most=5)
        cautions.append(words.say("Not mixed with any other class: {names}.", names=names))
    if any(not each.year for each in proposal.mixed):
        cautions.append(
            words.say("Classes whose year the exports do not give were mixed as one year group.")
        )
    if proposal.absent_schools:
        names = words.join((school_name(name, words) for name in proposal.absent_schools), most=5)
        cautions.append(
            words.say("No usable marks in this term, so no proposal: {names}.", names=names)
        )
    if proposal.faulty_files:
        cautions.append(words.say("Some exports are faulty. Run classlens check to see why."))
    lead = words.say("This is a proposal for staff to review, not a decision.")
    return Answer(words.say("What should staff check?"), lead, [*points, *map(Point, cautions)])
