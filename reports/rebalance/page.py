"""The before-and-after report of a proposal."""

from classlens.reports.language import Words, words_for
from classlens.reports.pages import render_page
from classlens.reports.rebalance import charts, findings
from classlens.reports.rebalance.proposal import (
    Choices,
    ClassMarks,
    MixedClasses,
    PoolChange,
    Proposal,
    SetMoves,
    SubjectChange,
)
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Number, Table, percent
from classlens.reports.view import decimals, school_name

#: With more year groups than this, each gets one chart and its tables are folded.
_MOST_IN_FULL = 12


def render_proposal(proposal: Proposal, language: str) -> bytes:
    words = words_for(language)
    sections = []
    if proposal.choices and len(proposal.choices.rows) > 1:
        sections.append(_choices_section(proposal.choices, proposal, words))
    for number, mixed in enumerate(proposal.mixed, start=1):
        sections.append(_mixed_section(f"classes{number}", mixed, proposal, words))
    for number, sets in enumerate(proposal.sets, start=1):
        sections.append(_sets_section(f"sets{number}", sets, proposal, words))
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
        first_screen=findings.proposal_answers(proposal, words),
        sections=sections,
    ).encode()


def _choices_section(choices: Choices, proposal: Proposal, words: Words) -> Section:
    marked = [
        (choices.enough, words.say("Nearly all the good")),
        (choices.chosen, words.say("This proposal")),
    ]
    remarks = [" · ".join(text for row, text in marked if row == choice) for choice in choices.rows]
    digits = decimals(choices.subjects[0])
    table = Table(
        words.say("The choices"),
        [
            words.say("Students moved"),
            words.say("Share moved"),
            words.say("Of them, between sets"),
            words.say("Widest gap, in marks"),
            words.say("Remark"),
        ],
        [
            [
                words.number(moves),
                percent(moves / proposal.students),
                set_moves if proposal.sets else None,
                Number(gap, digits),
                remark,
            ]
            for (moves, gap, set_moves), remark in zip(choices.rows, remarks, strict=True)
        ],
        totals=frozenset(row for row, remark in enumerate(remarks) if remark),
    )
    return Section(
        "choices",
        words.say("How many students should move?"),
        lead=words.say(
            "Each row of the table is a proposal of its own. If you prefer another, "
            "ask whoever prepared the proposal for its class lists."
        ),
        drawings=[charts.choices_chart(choices, words)],
        tables=[table.without_empty_columns()],
        help=[
            words.say(
                "The gap is between the highest and the lowest average of classes that are mixed "
                "with each other, in whichever year and subject it is widest. “Nearly all the "
                "good” is nine tenths of the most that any number of moves takes off it."
            ),
            words.say(
                "The first moves bring the averages together. Later ones also give each class the "
                "same mix of stronger and weaker students, which this curve does not show."
            ),
        ],
    )


def _sets_section(anchor: str, sets: SetMoves, proposal: Proposal, words: Words) -> Section:
    return Section(
        anchor,
        findings.title_of(sets, proposal, words),
        lead=findings.set_moves_sentence(sets, words),
        tables=[_sizes_table(sets, words, folded=len(proposal.pools) > _MOST_IN_FULL)],
        help=[
            words.say(
                "A student moves up or down one set after being well inside that set’s range of "
                "marks in two terms running, if the sizes and the school’s rules allow. The rules "
                "can also force a move. This assumes that all the sets sat the same papers."
            )
        ],
    )


def _mixed_section(anchor: str, mixed: MixedClasses, proposal: Proposal, words: Words) -> Section:
    in_full = len(proposal.pools) <= _MOST_IN_FULL
    text = [findings.averages_sentence(mixed, words)]
    if mixed.undoes_sorting:
        text.append(findings.undoing_sentence(words))
    drawings = []
    if mixed.widest:
        shown = mixed.subjects if in_full else [mixed.widest]
        drawings = [charts.averages_chart(change, words) for change in shown]
        if in_full:
            drawings += charts.spread_charts(mixed.widest, words)
    return Section(
        anchor,
        findings.title_of(mixed, proposal, words),
        lead=findings.moves_sentence(mixed.moves, mixed.students, words),
        text=text,
        drawings=drawings,
        tables=[
            _sizes_table(mixed, words, folded=not in_full),
            _attributes_table(mixed, words, folded=not in_full),
            *(_subject_table(mixed, change, words) for change in mixed.subjects),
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


def _sizes_table(pool: PoolChange, words: Words, *, folded: bool) -> Table:
    header = [
        words.say("Class"),
        words.say("Today"),
        words.say("Leaving"),
        words.say("Joining"),
        words.say("Proposed"),
    ]
    rows: list[list[Cell]] = [
        [name, today, leaving, joining, today - leaving + joining]
        for name, today, leaving, joining in pool.classes
    ]
    return Table(words.say("Students in each class"), header, rows, folded)


def _attributes_table(mixed: MixedClasses, words: Words, *, folded: bool) -> Table:
    def span(shares: tuple[float, float]) -> str:
        return "–".join(dict.fromkeys(map(words.percent, shares)))

    return Table(
        words.say("Lowest and highest share in a class"),
        [words.say("Balanced on"), words.say("Today"), words.say("Proposed")],
        [
            [f"{attribute}: {value}", span(before), span(after)]
            for attribute, value, before, after in mixed.attributes
        ],
        folded,
    )


def _subject_table(mixed: MixedClasses, change: SubjectChange, words: Words) -> Table:
    digits = decimals(change.subject)

    def cells(marks: ClassMarks | None) -> list[Cell]:
        return [Number(marks.mean, digits), Number(marks.sd, digits)] if marks else [None, None]

    header = [
        words.say("Class"),
        words.say("Average today"),
        words.say("Spread today"),
        words.say("Proposed average"),
        words.say("Proposed spread"),
    ]
    rows = [
        [name, *cells(change.before.get(name)), *cells(change.after.get(name))]
        for name, *_ in mixed.classes
    ]
    title = words.say("{subject}: averages and spreads", subject=change.subject.name)
    return Table(title, header, rows, folded=True)


def _unmixed_section(proposal: Proposal, words: Words) -> Section:
    reasons = {
        True: words.say("Left out at the school’s request"),
        False: words.say("No other class of its year takes the same subjects"),
    }
    several_schools = len(proposal.schools) > 1
    table = Table(
        words.say("These classes keep their students"),
        [
            words.say("Class"),
            words.say("Subject"),
            words.say("School"),
            words.say("Students"),
            words.say("Why"),
        ],
        [
            [
                name,
                course or None,
                school if several_schools else None,
                students,
                reasons[by_request],
            ]
            for school, _, course, name, students, by_request in proposal.unmixed
        ],
    )
    return Section("unmixed", words.say("Not mixed"), tables=[table.without_empty_columns()])
