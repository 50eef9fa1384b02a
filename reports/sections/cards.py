"""A card for each class: its averages, its curves and what is worth knowing about it."""

from collections.abc import Iterator, Sequence

from classlens.reports.charts.curves import occupied
from classlens.reports.findings import changes, sentences
from classlens.reports.language import capital
from classlens.reports.results import ClassResult, Subject
from classlens.reports.sections.section import Card, CardLine, Deck, Section
from classlens.reports.view import CohortView, low_is_good


def cards_section(cohort: CohortView) -> Section:
    words = cohort.words
    windows = [_window(subject) for subject in cohort.now.by_subject]
    piles = [
        (_pile_title(cohort, letter), [_card(cohort, each, windows) for each in members])
        for letter, members in cohort.members.items()
    ]
    if cohort.few_classes:
        piles = [("", [card for _, cards in piles for card in cards])]
    backdrops = [
        _outline(subject.figures.curve, window) + "V0H0"
        for subject, window in zip(cohort.now.by_subject, windows, strict=True)
    ]
    return Section(
        "classes",
        words.say("Class by class"),
        words.say(
            "Each line shows how a class’s marks are spread, over the grey shape of all the "
            "classes. The number is its average."
        ),
        deck=Deck(piles, backdrops, folded=not cohort.few_classes),
        help=[
            words.say(
                "To see how sure a class’s place is, its students are drawn again at random many "
                "times. The percentage says how often the class keeps its letter."
            )
        ]
        if cohort.groups
        else [],
    )


def _pile_title(cohort: CohortView, letter: str) -> str:
    name = capital(cohort.group_name(letter)) if letter else cohort.words.say("All classes")
    return f"{name} · {cohort.words.classes(len(cohort.members[letter]))}"


def _card(cohort: CohortView, each: ClassResult, windows: Sequence[range]) -> Card:
    lines = []
    for place, (subject, window) in enumerate(zip(cohort.now.by_subject, windows, strict=True)):
        if figures := each.figures.get(subject.name):
            peak = max(*figures.curve, *subject.figures.curve, 1)
            frame = f"0 {-peak} {len(window) - 1} {peak}"
            mean = cohort.mark(subject.name, figures.mean)
            lines.append(
                CardLine(subject.name, mean, _outline(figures.curve, window), frame, place)
            )
    highlights = [changes.class_change(cohort, each)]
    if each.halves:
        highlights.append(sentences.halves(cohort, cohort.label(each), each.halves))
    return Card(
        cohort.label(each),
        cohort.letter(each),
        cohort.words.students(each.students),
        lines,
        " ".join(filter(None, highlights)),
        " ".join(_notes(cohort, each)),
    )


def _notes(cohort: CohortView, each: ClassResult) -> Iterator[str]:
    words = cohort.words
    if cohort.groups:
        # No resampling can show that a place is certain.
        sure = words.percent(min(each.confidence, 0.99))
        yield words.say(
            "{share} sure to belong in {group}.", share=sure, group=cohort.group_name(each.group)
        )
        if each.runner_up:
            yield words.say("It is also close to {group}.", group=cohort.group_name(each.runner_up))
    if each.selective:
        yield words.say("Chosen by selection.")
    if absent := each.enrolled - each.students:
        yield words.plural(
            "{n} more student has no marks.", "{n} more students have no marks.", absent
        )
    yield from changes.origin(cohort, each)


def _window(subject: Subject) -> range:
    """The points of a curve that cards show, from weak to strong."""
    shown = occupied(subject.figures.curve)
    return shown[::-1] if low_is_good(subject) else shown


def _outline(curve: Sequence[int], window: range) -> str:
    """An SVG path in the curve's own whole numbers, which keeps hundreds of them small."""
    return "M" + " ".join([f"{x}-{curve[place]}" for x, place in enumerate(window)])
