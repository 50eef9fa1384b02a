"""Across the terms: the group that each class has been in, and the year groups that are gone."""

from collections.abc import Iterator, Sequence

from classlens.reports.answers import BulletPoint
from classlens.reports.charts.flow import STROKES, Passage, flow_chart, names_classes, steps
from classlens.reports.charts.palette import FAINT, INK
from classlens.reports.findings.grouping import name_classes
from classlens.reports.findings.summary import verdict_names
from classlens.reports.language import Words, capital
from classlens.reports.results import ClassResult
from classlens.reports.sections.section import LegendEntry, Section
from classlens.reports.tables import Cell, Table
from classlens.reports.view import MOST_TERMS, CohortView


def flow_section(cohort: CohortView) -> Section | None:
    """None where it would only be straight lines between classes in no group."""
    words, terms = cohort.words, cohort.terms[-MOST_TERMS:]
    passages = {step.passage for term in terms[1:] for step in steps(term)}
    # Bands are only a guide, so those of earlier terms are not worth a chart of their own.
    had_groups = any(term.groups and term.now.verdict == "groups" for term in terms)
    if not passages or (passages == {"stayed"} and not cohort.groups and not had_groups):
        return None
    text = [*_group_history(cohort)]
    if len({bool(term.groups) for term in terms}) > 1:
        text.append(words.say("In a term with no letters, no groups stood out."))
    if "redrawn" in passages:
        text.append(
            words.say(
                "Groups are drawn anew each term. A class that only fell on the other side of a "
                "new line has not moved, and is not joined to the term before."
            )
        )
    if len(cohort.terms) > MOST_TERMS:
        text.append(words.say("The chart shows the last {count} terms.", count=MOST_TERMS))
    return Section(
        f"flow-{cohort.number}",
        words.say("From term to term"),
        text=[" ".join(text)] if text else [],
        points=list(_moves(cohort)),
        drawings=[flow_chart(cohort)],
        legend=_flow_legend(cohort, passages),
        help=[
            words.say(
                "In every term, A is the group with the strongest marks. A colour stays with its "
                "group."
            )
        ],
    )


def _moves(cohort: CohortView) -> Iterator[BulletPoint]:
    """Each is told with its term, the newest first."""
    words = cohort.words
    moved: dict[str, list[ClassResult]] = {}
    for result in cohort.now.classes:
        for term, then in zip(cohort.terms, cohort.track(result), strict=True):
            if then and then.moved and term.groups and term.before and term.before.groups:
                moved.setdefault(term.now.term, []).append(result)
    for term in reversed(cohort.terms[-MOST_TERMS:]):
        if classes := moved.get(term.now.term):
            title = words.say("Moved to another group in {term}", term=term.now.term)
            yield name_classes(cohort, classes, title)
    descents = [(one, one.history.descent) for one in cohort.now.classes if one.history]
    if mixed := [result for result, descent in descents if descent not in ("continued", "new")]:
        yield name_classes(cohort, mixed, words.say("Students regrouped"))
    if new := [result for result, descent in descents if descent == "new"]:
        yield name_classes(cohort, new, words.say("New this term"))


def _group_history(cohort: CohortView) -> Iterator[str]:
    """Groups that did not simply carry on, and the classes that are gone."""
    words, before, since = cohort.words, cohort.before, cohort.now.since
    if not (before and since):
        return
    # Bands are cut anew each term, so their comings and goings mean nothing.
    distinct = before.now.verdict == cohort.now.verdict == "groups" and before.groups
    for group in cohort.groups if distinct else ():
        names = {
            "group": cohort.group_name(group.letter),
            "sources": words.join(before.group_name(source.name) for source in group.sources),
        }
        if group.descent == "split":
            yield capital(words.say("{group} split off from last term’s {sources}.", **names))
        elif group.descent == "merged":
            yield capital(words.say("{group} brings together last term’s {sources}.", **names))
    if gone := [name for _, name in since.ended_classes]:
        yield words.say(
            "Last term’s classes with no marks now: {names}.", names=words.join(gone, 8)
        )


def _flow_legend(cohort: CohortView, passages: set[Passage]) -> list[LegendEntry]:
    say = cohort.words.say
    names = {
        "moved": say("Moved, with a real change"),
        "stayed": say("The same class"),
        "remixed": say("Students regrouped"),
    }
    if names_classes(cohort):
        return [
            LegendEntry(names[kind], *STROKES[kind])
            for kind in reversed(STROKES)
            if kind in passages
        ]
    ribbon = LegendEntry(say("Classes, by where most of their students were"), FAINT, 10)
    return [ribbon, LegendEntry(names["moved"], INK, 4)] if "moved" in passages else [ribbon]


def earlier_section(cohorts: Sequence[CohortView], words: Words) -> Section | None:
    """Year groups and courses that have left, or whose newest marks have not come."""
    if not cohorts:
        return None
    say, outcomes = words.say, verdict_names(words)
    rows: list[list[Cell]] = [
        [cohort.name, cohort.now.term, len(cohort.now.classes), outcomes.get(cohort.now.verdict)]
        for cohort in cohorts
    ]
    header = [say("Year group"), say("Last marks"), say("Classes"), say("Comparison")]
    table = Table(say("With no marks in the newest term"), header, rows, folded=len(rows) > 8)
    lead = say("The workbook has their figures.")
    return Section("earlier", say("Earlier year groups and courses"), lead, tables=[table])
