"""A card for each class: its averages, group and grade counts, term by term."""

from collections.abc import Iterator, Sequence

from classlens.reports.charts.curves import occupied
from classlens.reports.charts.drawing import short_term
from classlens.reports.findings import word_finding
from classlens.reports.findings.claims import class_named
from classlens.reports.findings.grouping import halves_in_marks
from classlens.reports.privacy import withheld
from classlens.reports.results import ClassResult, Figures, Subject
from classlens.reports.sections.section import Card, CardCell, CardLine, Deck, Section
from classlens.reports.tables import Link
from classlens.reports.view import MOST_TERMS, CohortView, YearGroup, band_names, low_is_good


def cards_section(year: YearGroup, *, named: bool) -> Section | None:
    """`named` puts the year group in the title."""
    words = year.cohorts[0].words
    cards, backdrops = [], {}
    for cohort in year.cohorts:
        windows = [_window(subject) for subject in cohort.now.by_subject]
        back = Link(year.name, f"#{cohort.anchor}")
        cards += [_card(cohort, result, windows, back) for result in cohort.now.classes]
        for place, (subject, window) in enumerate(zip(cohort.now.by_subject, windows, strict=True)):
            backdrops[_backdrop(cohort, place)] = _outline(subject.figures.curve, window) + "V0H0"
    if not cards:
        return None
    title = words.say("Class by class")
    return Section(
        f"classes-{year.anchor}",
        f"{year.name}: {title}" if named else title,
        text=_key(year),
        deck=Deck(cards, backdrops),
        help=[
            words.say(
                "To see how sure a class’s place is, its students are drawn again at random many "
                "times. The percentage says how often the class keeps its letter."
            )
        ]
        if any(cohort.groups for cohort in year.cohorts)
        else [],
        # The tables have this term's figures, and cards for so many would fill a book.
        printed=not year.courses and all(cohort.few_classes for cohort in year.cohorts),
    )


def _key(year: YearGroup) -> list[str]:
    """What the counts and curves on the cards are."""
    words = year.cohorts[0].words
    subjects_by_bands: dict[str, list[str]] = {}
    for cohort in year.cohorts:
        for subject in cohort.now.by_subject:
            bands = " · ".join(band_names(subject, words))
            subjects_by_bands.setdefault(bands, []).append(subject.name)
    keys = [
        f"{bands} ({words.join(subjects, 4)})" if len(subjects_by_bands) > 1 else bands
        for bands, subjects in subjects_by_bands.items()
    ]
    return [
        words.say(
            "Under each average are the students at each grade: {bands}. The line shows how this "
            "term’s marks are spread, over the grey shape of all the classes.",
            bands="; ".join(keys),
        )
    ]


def _card(cohort: CohortView, result: ClassResult, windows: Sequence[range], back: Link) -> Card:
    track = zip(cohort.terms, cohort.track(result), strict=True)
    history = [(term, then) for term, then in track if then][-MOST_TERMS:]
    lines = []
    for place, (subject, window) in enumerate(zip(cohort.now.by_subject, windows, strict=True)):
        if figures := result.figures.get(subject.name):
            peak = max(*figures.curve, *subject.figures.curve, 1)
            lines.append(
                CardLine(
                    subject.name,
                    [_cell(term, then, subject) for term, then in history],
                    _outline(figures.curve, window),
                    f"0 {-peak} {len(window) - 1} {peak}",
                    _backdrop(cohort, place),
                )
            )
    groups = [
        term.badge(then)._replace(text=then.name if then.name != result.name else "")
        for term, then in history
    ]
    return Card(
        cohort.card_anchor(result),
        cohort.badge(result),
        cohort.words.students(result.students),
        [short_term(term.now.term) for term, _ in history],
        groups if any(badge.letter or badge.text for badge in groups[:-1]) else [],
        lines,
        " ".join(_highlights(cohort, result)),
        " ".join([*_notes(cohort, result), *_origin(cohort, result)]),
        back,
    )


def _cell(term: CohortView, then: ClassResult, subject: Subject) -> CardCell:
    figures = then.figures.get(subject.name)
    if figures is None:
        return CardCell("–", "")
    # Counts between other edges than the key's would be misread.
    same_bands = term.subjects[subject.name].band_edges == subject.band_edges
    mean = term.mark(subject.name, then.means[subject.name])
    return CardCell(mean, _counts(figures) if same_bands and subject.band_edges else "")


def _counts(figures: Figures) -> str:
    if withheld(figures):
        return "·".join(f"≥{count}" if count else "–" for count in figures.bands)
    return "·".join(map(str, figures.bands))


def _highlights(cohort: CohortView, result: ClassResult) -> Iterator[str]:
    own = [finding for finding in cohort.findings if class_named(finding, cohort) is result]
    for finding in own:
        yield f"{word_finding(finding, [cohort]).title}."
    if result.halves:
        subject = next((finding.subject for finding in own if finding.kind == "halves"), None)
        yield halves_in_marks(cohort, result.halves, subject)


def _notes(cohort: CohortView, result: ClassResult) -> Iterator[str]:
    words = cohort.words
    if cohort.groups:
        # No resampling can show that a place is certain.
        sure = words.percent(min(result.confidence, 0.99))
        group = cohort.group_name(result.group)
        yield words.say("{share} sure to belong in {group}.", share=sure, group=group)
        if result.runner_up:
            group = cohort.group_name(result.runner_up)
            yield words.say("It is also close to {group}.", group=group)
    if result.lacks and cohort.compared:
        yield words.say("Placed by the subjects that it has.")
    if result.selective:
        yield words.say("Chosen by selection.")
    if absent := result.enrolled - result.students:
        yield words.plural(
            "{n} more student has no marks.", "{n} more students have no marks.", absent
        )


def _origin(cohort: CohortView, result: ClassResult) -> Iterator[str]:
    """Where a class's students came from, unless nothing about that changed."""
    words, history = cohort.words, result.history
    if history is None or cohort.before is None:
        return
    if history.descent == "new":
        yield words.say("New this term.")
    elif history.descent != "continued":
        if sources := [f"{source.name} ({source.count})" for source in history.sources]:
            yield words.say(
                "Its students came from last term’s {classes}.", classes=words.join(sources, 3)
            )
    elif history.joined or history.left:
        # A student with no marks may have been absent, so this does not say that any left.
        yield words.say(
            "Students listed only this term: {joined}; only last term: {left}.",
            joined=history.joined or 0,
            left=history.left or 0,
        )


def _backdrop(cohort: CohortView, place: int) -> str:
    return f"all-{cohort.number}-{place}"


def _window(subject: Subject) -> range:
    """The points of a curve that cards show, from weak to strong. Every second one is enough."""
    shown = occupied(subject.figures.curve)[::2]
    return shown[::-1] if low_is_good(subject) else shown


def _outline(curve: Sequence[int], window: range) -> str:
    """An SVG path in the curve's own whole numbers, which keeps hundreds of them small."""
    return "M" + " ".join([f"{x}-{curve[place]}" for x, place in enumerate(window)])
