"""Across the terms: where each class has been, and how each subject has gone."""

from classlens.reports.charts.averages import trend_chart
from classlens.reports.charts.flow import (
    MOST_TERMS,
    STROKES,
    Passage,
    flow_chart,
    names_classes,
    steps,
)
from classlens.reports.charts.palette import ACCENT, FAINT, INK
from classlens.reports.findings import changes
from classlens.reports.findings.answers import answers
from classlens.reports.language import Words
from classlens.reports.results import ClassResult
from classlens.reports.sections.section import Key, Section
from classlens.reports.tables import Badge, Cell, Number, Table
from classlens.reports.view import CohortView, decimals, real_change


def flow_section(cohort: CohortView) -> Section | None:
    words = cohort.words
    terms = cohort.terms[-MOST_TERMS:]
    passages = {step.passage for term in terms[1:] for step in steps(term)}
    if not passages:
        return None
    text = [" ".join([*changes.remixed_classes(cohort), *changes.group_history(cohort)])]
    # Straight lines between unlettered classes would show nothing.
    eventful = passages != {"stayed"} or any(term.groups for term in terms)
    if eventful and len(cohort.terms) > MOST_TERMS:
        text.append(words.say("The chart shows the last {count} terms.", count=MOST_TERMS))
    return Section(
        "flow",
        words.say("From term to term"),
        changes.lead(cohort),
        text=list(filter(None, text)),
        drawings=[flow_chart(cohort)] if eventful else [],
        legend=_flow_legend(cohort, passages) if eventful else [],
        tables=[_changes_table(cohort), _letters_table(cohort)],
        help=[
            words.say(
                "A class near the line between two groups can get another letter with no real "
                "change. A change is called real only when it is larger than chance would give, "
                "after allowing for what all the classes did."
            ),
            words.say(
                "A group keeps its letter and colour from term to term. In a term with no letters, "
                "the classes did not form groups."
            ),
        ],
    )


def _flow_legend(cohort: CohortView, passages: set[Passage]) -> list[Key]:
    say = cohort.words.say
    names = {
        "real": say("A real change"),
        "stayed": say("No real change"),
        "drifted": say("Another letter, but only by chance"),
        "remixed": say("Students regrouped"),
    }
    if names_classes(cohort):
        return [Key(names[kind], *STROKES[kind]) for kind in reversed(STROKES) if kind in passages]
    ribbon = Key(say("Classes, by where most of their students were"), FAINT, 10)
    return [ribbon, Key(names["real"], INK, 4)] if "real" in passages else [ribbon]


def _changes_table(cohort: CohortView) -> Table:
    words = cohort.words
    rows = [
        [term.now.term, changes.class_change(term, each)]
        for term in reversed(cohort.terms)
        for each in term.changed
    ]
    header = [words.say("Term"), words.say("What changed")]
    return Table(words.say("Every real change"), header, rows, folded=len(rows) > 8)


def _letters_table(cohort: CohortView) -> Table:
    words = cohort.words

    def cell(term: CohortView, then: ClassResult | None, name: str) -> Cell:
        if then is None:
            return None
        notes = [then.name if then.name != name or not term.groups else ""]
        notes.append(words.say("real change") if real_change(then) else "")
        return Badge(term.letter(then), ", ".join(filter(None, notes)))

    rows = [
        [
            cohort.label(each),
            *(
                cell(*pair, each.name)
                for pair in zip(cohort.terms, cohort.track(each), strict=True)
            ),
        ]
        for each in cohort.now.classes
        if cohort.predecessor(each)
    ]
    header = [words.say("Class"), *(term.now.term for term in cohort.terms)]
    return Table(words.say("Each class, term by term"), header, rows, folded=True)


def trend_section(cohort: CohortView) -> Section | None:
    words, since = cohort.words, cohort.now.since
    subjects = [
        subject
        for subject in cohort.now.by_subject
        if any(subject.name in term.subjects for term in cohort.terms[:-1])
    ]
    if not (subjects and since):
        return None
    steady = words.say("Since last term, no subject’s overall average moved by more than chance.")
    drawings = [trend_chart(cohort, subject) for subject in subjects]
    colours = {line.colour for drawing in drawings for line in drawing.lines}
    keys = [
        Key(words.say("All classes"), INK, 2.5),
        Key(words.say("One class"), FAINT, 1),
        Key(words.say("A class with a real change"), ACCENT, 2, "5 2"),
    ]
    return Section(
        "trend",
        words.say("Each subject over time"),
        next(changes.cohort_shift(cohort), steady),
        drawings=drawings,
        legend=[key for key in keys if key.colour in colours],
        tables=[_means_table(cohort), shifts_table(cohort)],
        help=[
            words.say(
                "When every line rises or falls together, an easier or harder paper is as likely a "
                "cause as the students. Look for a line that parts from the others."
            )
        ],
    )


def _means_table(cohort: CohortView) -> Table:
    words = cohort.words
    rows = [
        [
            name,
            *(
                cohort.mark_cell(name, term.subjects[name].figures.mean)
                if name in term.subjects
                else None
                for term in cohort.terms
            ),
        ]
        for name in cohort.subjects
    ]
    header = [words.say("Subject"), *(term.now.term for term in cohort.terms)]
    return Table(words.say("Average marks, term by term"), header, rows, folded=True)


def shifts_table(cohort: CohortView) -> Table:
    say, since = cohort.words.say, cohort.now.since
    rows: list[list[Cell]] = []
    for name, shift in since.shifts.items() if since else ():
        digits = decimals(cohort.subjects[name])
        gaps = (shift.after - shift.before, *shift.interval)
        rows.append(
            [
                name,
                Number(shift.before, digits),
                Number(shift.after, digits),
                *(Number(gap, digits, "signed") for gap in gaps),
                say("yes") if shift.real else say("no"),
                say("students with both marks") if shift.same_students else say("all students"),
            ]
        )
    header = [
        say("Subject"),
        say("Last term"),
        say("This term"),
        say("Change"),
        say("Likely from"),
        say("Likely to"),
        say("More than chance"),
        say("Measured on"),
    ]
    return Table(say("Change since last term"), header, rows, folded=True)


def earlier_section(cohorts: list[CohortView], words: Words) -> Section | None:
    """The findings for cohorts that have left, or whose newest marks have not come."""
    if not cohorts:
        return None
    parts = [
        Section(
            "cohort",
            f"{cohort.name} · {cohort.now.term}",
            text=[line for answer in answers(cohort) for line in answer.lines()],
        )
        for cohort in cohorts
    ]
    lead = words.say("These have no marks in the newest term. The workbook has their figures.")
    return Section("earlier", words.say("Earlier year groups"), lead, folded=parts)
