"""What a proposal comes to, in plain sentences and real marks."""

from collections.abc import Iterator

from classlens.reports.answers import Answer, BulletPoint
from classlens.reports.language import Words
from classlens.reports.rebalance.proposal import (
    Choices,
    ClassMarks,
    MixedClasses,
    PoolChange,
    Proposal,
    SetMoves,
)
from classlens.reports.view import decimals, school_name

#: The first screen tells of this many year groups one by one.
_MOST_TOLD = 6


def proposal_answers(proposal: Proposal, words: Words) -> list[Answer]:
    answers = [_what_changes(proposal, words)]
    if proposal.choices:
        answers.append(_how_even(proposal, proposal.choices, words))
    return [*answers, _to_check(proposal, words)]


def proposal_lines(proposal: Proposal, words: Words) -> list[str]:
    """For the terminal."""
    return [line for answer in proposal_answers(proposal, words) for line in answer.lines()]


def title_of(pool: PoolChange, proposal: Proposal, words: Words) -> str:
    parts = [school_name(pool.school, words)] if len(proposal.schools) > 1 else []
    parts.append(words.say("Year {year}", year=pool.year) if pool.year.isdecimal() else pool.year)
    parts.append(pool.course)
    places = [(other.school, other.year, other.course) for other in proposal.pools]
    places += [(other.school, other.year, other.course) for other in proposal.unmixed]
    if places.count((pool.school, pool.year, pool.course)) > 1:
        parts.append(words.join((size.name for size in pool.classes), most=3))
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


def averages_sentence(mixed: MixedClasses, words: Words) -> str:
    if mixed.widest is None:
        return words.say("These classes have too few marks to show their averages.")
    subject, before, after = mixed.widest

    def span(classes: dict[str, ClassMarks]) -> str:
        means = [marks.mean for marks in classes.values()]
        low, high = (words.number(mean, decimals(subject)) for mean in (min(means), max(means)))
        return low if low == high else f"{low}–{high}"

    return words.say(
        "Class averages in {subject} go from {before} today to {after}.",
        subject=subject.name,
        before=span(before),
        after=span(after),
    )


def set_moves_sentence(sets: SetMoves, words: Words) -> str:
    sentences = [words.say("These are ability sets, so they are not evened out.")]
    if sets.moves or not sets.obstacle:
        sentences.append(_changing_set(sets.moves, words))
    if sets.obstacle == "one_term":
        sentences.append(
            words.say("Moving a student on marks takes two terms of them, and there is only one.")
        )
    elif sets.obstacle == "sets_alike":
        sentences.append(words.say("Their marks are too alike to say who belongs in which."))
    return " ".join(sentences)


def undoing_sentence(words: Words) -> str:
    return words.say(
        "These classes look formed by ability, as sets or streams. This proposal would undo that."
    )


def gap_text(gap: float, choices: Choices, words: Words) -> str:
    return words.number(gap, decimals(choices.subjects[0]))


def _what_changes(proposal: Proposal, words: Words) -> Answer:
    question = words.say("What is proposed?")
    if not proposal.pools:
        lead = words.say("There are no two classes that can be mixed, so nobody moves.")
        return Answer(question, lead, wide=True)
    sentences = [averages_sentence(mixed, words) for mixed in proposal.mixed]
    sentences += [set_moves_sentence(sets, words) for sets in proposal.sets]
    points = [
        BulletPoint(sentence, title=title_of(pool, proposal, words))
        for pool, sentence in zip(proposal.pools, sentences, strict=True)
        if len(proposal.pools) <= _MOST_TOLD
    ]
    if proposal.sets and not points:
        points = [BulletPoint(_all_sets_sentence(proposal, words))]
    lead = moves_sentence(proposal.moves, proposal.students, words)
    if proposal.moves and len({pool.course for pool in proposal.pools}) > 1:
        lead += " " + words.say("A student counts once for each class that they are in.")
    return Answer(question, lead, points, wide=True)


def _all_sets_sentence(proposal: Proposal, words: Words) -> str:
    moves = sum(sets.moves for sets in proposal.sets)
    return " ".join([words.say("Ability sets are not evened out."), _changing_set(moves, words)])


def _changing_set(moves: int, words: Words) -> str:
    if not moves:
        return words.say("No student changes set.")
    return words.plural("{n} student changes set.", "{n} students change set.", moves)


def _how_even(proposal: Proposal, choices: Choices, words: Words) -> Answer:
    subjects = [change.subject for mixed in proposal.mixed for change in mixed.subjects]
    today, left = (gap_text(gap, choices, words) for gap in (choices.gap_today, choices.chosen.gap))
    if today == left:
        lead = words.say("The widest gap between two classes’ averages stays at {gap}.", gap=left)
    else:
        lead = words.say(
            "The widest gap between two classes’ averages goes from {before} marks to {after}.",
            before=today,
            after=left,
        )
    points = []
    places = [(mixed.school, mixed.year, mixed.course) for mixed in proposal.mixed]
    if proposal.unmixed or len(set(places)) < len(places):
        points.append(
            words.say(
                "That is among classes that are mixed with each other. Those that are left out, "
                "or take other subjects, can still be further apart."
            )
        )
    if proposal.sets:
        points.append(words.say("That does not count ability sets, which are meant to differ."))
    measured = [subject.name for subject in choices.subjects]
    if any(subject.name not in measured for subject in subjects):
        points.append(
            words.say(
                "That is in {subjects}. The other subjects are marked on other scales.",
                subjects=words.join(measured, most=4),
            )
        )
    if not any(subject.differs for subject in subjects):
        points.append(
            words.say(
                "Today’s class averages already differ by no more than chance, "
                "so there may be no need to move anyone."
            )
        )
    elif choices.enough:
        points.append(
            words.say(
                "Moving {students} is enough to do nearly all the good: it leaves a gap of {gap}.",
                students=words.students(choices.enough.moves),
                gap=gap_text(choices.enough.gap, choices, words),
            )
        )
        if choices.enough.set_moves < choices.rows[-1].set_moves:
            points.append(
                words.say(
                    "That number includes only {some} of the {all} moves between sets.",
                    some=words.number(choices.enough.set_moves),
                    all=words.number(choices.rows[-1].set_moves),
                )
            )
    if any(mixed.moves for mixed in proposal.mixed) and choices.chosen != choices.rows[-1]:
        points.append(
            words.say(
                "The averages even out first: with this few moves, some classes may have a much "
                "wider range of marks than others."
            )
        )
    return Answer(words.say("How even would the classes be?"), lead, [*map(BulletPoint, points)])


def _to_check(proposal: Proposal, words: Words) -> Answer:
    advice = [
        words.say(
            "It knows only the marks and the rules it was given. Check friendships, "
            "support needs and the timetable before telling any student."
        ),
        words.say("The lists of who goes where are in classes.xlsx, beside this report."),
    ]
    points = [*_undoing(proposal, words), *map(BulletPoint, _cautions(proposal, words))]
    points += [BulletPoint(text, essential=False) for text in advice]
    lead = words.say("This is a proposal for staff to review, not a decision.")
    return Answer(words.say("What should staff check?"), lead, points)


def _undoing(proposal: Proposal, words: Words) -> list[BulletPoint]:
    undone = [title_of(mixed, proposal, words) for mixed in proposal.mixed if mixed.undoes_sorting]
    if len(undone) <= _MOST_TOLD:
        return [BulletPoint(undoing_sentence(words), title=title) for title in undone]
    text = words.say(
        "Many of today’s classes look formed by ability, as sets or streams. "
        "This proposal would undo that; the sections below say where."
    )
    return [BulletPoint(text)]


def _cautions(proposal: Proposal, words: Words) -> Iterator[str]:
    if proposal.unmixed:
        names = words.join(dict.fromkeys(one.name for one in proposal.unmixed), most=5)
        yield words.say("Not mixed with any other class: {names}.", names=names)
    if any(not mixed.year for mixed in proposal.mixed):
        yield words.say("Classes whose year the exports do not give were mixed as one year group.")
    if proposal.absent_schools:
        names = words.join((school_name(name, words) for name in proposal.absent_schools), most=5)
        yield words.say("No usable marks in this term, so no proposal: {names}.", names=names)
    if proposal.faulty_files:
        yield words.say("Some exports could not be read, so their classes may be missing.")
