"""The before-and-after report of a proposal."""

from collections.abc import Iterator

from classlens.reports.language import Words, words_for
from classlens.reports.pages import render_page
from classlens.reports.rebalance import charts, findings
from classlens.reports.rebalance.proposal import MixedClasses, Proposal
from classlens.reports.results import Figures, Subject
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Number, Table, percent
from classlens.reports.view import decimals, school_name

#: With more year groups than this, each gets one chart and its tables are folded.
_MOST_IN_FULL = 12


def render_proposal(proposal: Proposal, language: str) -> bytes:
    words = words_for(language)
    sections = [_options_section(proposal, words)] if len(proposal.options) > 1 else []
    sections += [
        _mixed_section(f"classes{number}", each, proposal, words)
        for number, each in enumerate(proposal.mixed, start=1)
    ]
    if proposal.unmixed:
        sections.append(_unmixed_section(proposal, words))
    if len(proposal.schools) == 1:
        owner = school_name(min(proposal.schools), words)
    else:
        owner = words.plural("{n} school", "{n} schools", len(proposal.schools))
    return render_page(
        "templates/proposal.html.jinja",
        language,
        owner=owner,
        term=proposal.term,
        invented=proposal.invented,
        first_screen=findings.first_screen(proposal, words),
        sections=sections,
    ).encode()


def _options_section(proposal: Proposal, words: Words) -> Section:
    options = proposal.options
    table = Table(
        words.say("The choices as a table"),
        [words.say("Students moved"), words.say("Share of students"), words.say("Imbalance left")],
        [
            [words.number(moves), percent(moves / proposal.students), percent(imbalance)]
            for moves, imbalance in options
        ],
        folded=True,
        totals=frozenset(row for row, each in enumerate(options) if each == proposal.chosen),
    )
    return Section(
        "options",
        words.say("How many students should move?"),
        lead=words.say(
            "The first moves do the most good. To choose another point on the curve, "
            "run classlens rebalance again with --max-moves and its number of students."
        ),
        drawings=[charts.options_chart(proposal, words)],
        tables=[table],
        help=[
            words.say(
                "Imbalance is how far the classes’ averages lie from their year’s average, over "
                "all subjects. Large gaps count most: halving every gap leaves a quarter of it. "
                "Statisticians call it the between-class variance."
            ),
            words.say(
                "The first moves bring the averages together. Later ones also give each class the "
                "same mix of stronger and weaker students, which this curve does not show."
            ),
        ],
    )


def _mixed_section(anchor: str, mixed: MixedClasses, proposal: Proposal, words: Words) -> Section:
    in_full = len(proposal.mixed) <= _MOST_IN_FULL
    drawings = []
    if widest := findings.widest(mixed):
        shown = findings.averages(mixed) if in_full else [widest]
        drawings = [charts.averages_chart(each, words) for each in shown]
        if in_full:
            drawings += charts.spread_charts(mixed, widest.subject, words)
    return Section(
        anchor,
        findings.title_of(mixed, proposal, words),
        lead=findings.moves_sentence(mixed.moves, mixed.students, words),
        text=[findings.gap_sentence(mixed, words)],
        drawings=drawings,
        tables=[
            _sizes_table(mixed, words, folded=not in_full),
            _attributes_table(mixed, words, folded=not in_full),
            *_subject_tables(mixed, words),
        ],
        help=[
            words.say(
                "Each line joins a class’s average today to the average that its proposed "
                "students have in the same marks. It is not a forecast."
            ),
            words.say(
                "Spread is the standard deviation: about two students in three lie within it of "
                "the average. Figures need at least {count} marks, and show as a dash otherwise.",
                count=proposal.min_class_size,
            ),
        ],
    )


def _sizes_table(mixed: MixedClasses, words: Words, *, folded: bool) -> Table:
    header = [
        words.say("Class"),
        words.say("Today"),
        words.say("Leaving"),
        words.say("Joining"),
        words.say("Proposed"),
    ]
    rows: list[list[Cell]] = [
        [each.name, each.students, each.leaving, each.joining, each.proposed_students]
        for each in mixed.classes
    ]
    return Table(words.say("Students in each class"), header, rows, folded)


def _attributes_table(mixed: MixedClasses, words: Words, *, folded: bool) -> Table:
    def span(shares: tuple[float, float]) -> str:
        return "–".join(dict.fromkeys(map(words.percent, shares)))

    return Table(
        words.say("Lowest and highest share in a class"),
        [words.say("Balanced on"), words.say("Today"), words.say("Proposed")],
        [
            [f"{each.attribute}: {each.value}", span(each.before), span(each.after)]
            for each in mixed.attributes
        ],
        folded,
    )


def _subject_tables(mixed: MixedClasses, words: Words) -> Iterator[Table]:
    header = [
        words.say("Class"),
        words.say("Average today"),
        words.say("Spread today"),
        words.say("Proposed average"),
        words.say("Proposed spread"),
    ]
    for subject, *_ in findings.averages(mixed):
        rows = [
            [each.name, *_cells(each.before, subject), *_cells(each.after, subject)]
            for each in mixed.classes
        ]
        title = words.say("{subject}: averages and spreads", subject=subject.name)
        yield Table(title, header, rows, folded=True)


def _cells(by_subject: dict[str, Figures], subject: Subject) -> list[Cell]:
    if figures := by_subject.get(subject.name):
        return [Number(figures.mean, decimals(subject)), Number(figures.sd, decimals(subject))]
    return [None, None]


def _unmixed_section(proposal: Proposal, words: Words) -> Section:
    reasons = {
        True: words.say("Left out at the school’s request"),
        False: words.say("No other class of its year takes the same subjects"),
    }
    several_schools = len(proposal.schools) > 1
    table = Table(
        words.say("These classes keep their students"),
        [words.say("Class"), words.say("School"), words.say("Students"), words.say("Why")],
        [
            [name, school if several_schools else None, students, reasons[by_request]]
            for school, name, students, by_request in proposal.unmixed
        ],
    )
    return Section("unmixed", words.say("Not mixed"), tables=[table.without_empty_columns()])
