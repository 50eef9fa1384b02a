"""methods.html: for each cohort, the methods over the terms, side by side, and one by one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from classlens.reports.charts.palette import key_colour
from classlens.reports.heading import heading_of, size_of
from classlens.reports.language import words_for
from classlens.reports.methods.agreement import (
    agreement_sentences,
    between_methods_table,
    between_terms_table,
    methods_table,
)
from classlens.reports.methods.charts import history_chart
from classlens.reports.methods.evidence import evidence_section
from classlens.reports.methods.grids import (
    TileGrid,
    TileHistory,
    class_tracks,
    headline_history,
    history_grid,
    method_history,
    side_by_side_grid,
)
from classlens.reports.methods.groups import grouped_methods, method_title
from classlens.reports.pages import render_page
from classlens.reports.results import Results
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Link, Table
from classlens.reports.view import MANY_CLASSES, CohortView, cohorts_of, current, ended

#: The page's style has a rule for each of this many colours, which then repeat.
_COLOURS = 8


class GridSection(NamedTuple):
    """A section's words and drawings, then its grids, then its tables."""

    section: Section
    grids: Sequence[TileGrid]
    tables: Sequence[Table]


class CohortChapter(NamedTuple):
    id: str
    title: str
    scope: str
    #: Set when the report shows no groups.
    caution: str
    #: None with a single term.
    over_terms: GridSection | None
    #: A grid for each term, the newest first.
    side_by_side: GridSection
    evidence: Section


def render_methods_page(results: Results, language: str, links: Sequence[Link] = ()) -> bytes:
    """The first of `links` leads back to the report. A district's own page has only those."""
    words = words_for(language)
    every_term = cohorts_of(results, words)
    cohorts = current(every_term)
    shown = []
    if not results.district:
        shown += [replace(cohort, page=links[0].target if links else None) for cohort in cohorts]
        shown += [replace(cohort, page=None) for cohort in ended(every_term)]
    return render_page(
        "templates/methods.html.jinja",
        language,
        heading=heading_of(results, cohorts, words),
        invented=results.invented,
        links=links,
        district=results.district,
        colours=[key_colour(key) for key in range(_COLOURS)],
        chapters=[_chapter(results, cohort) for cohort in shown if cohort.now.methods],
    ).encode()


def _chapter(results: Results, cohort: CohortView) -> CohortChapter:
    return CohortChapter(
        f"methods-{cohort.number}",
        cohort.name,
        f"{cohort.now.term} · {size_of(results, [cohort], cohort.words)}",
        _caution(cohort),
        _over_terms(cohort) if cohort.before else None,
        _side_by_side(cohort),
        evidence_section(cohort),
    )


def _caution(cohort: CohortView) -> str:
    if cohort.now.verdict == "alike":
        return cohort.words.say(
            "Most methods return groups even for identical classes. The tests found none, so "
            "the groups below should not be acted on."
        )
    if len(cohort.now.groups) > 1 and not cohort.groups:
        return cohort.words.say(
            "The report gives these classes no letters. Those below are only there to compare the "
            "methods with."
        )
    return ""


def _over_terms(cohort: CohortView) -> GridSection:
    words, tracks = cohort.words, class_tracks(cohort)
    methods = {
        method_title(name, method, words): method_history(cohort, name, tracks)
        for name, method in cohort.now.methods.items()
    }
    histories = {words.say("This report’s grouping"): headline_history(cohort)} | {
        title: history for title, history in methods.items() if any(history)
    }
    grids, drawings = [], []
    if cohort.few_classes:
        grids = [history_grid(cohort, *titled, tracks) for titled in histories.items()]
        key = words.say(
            "Each tile is a class’s group. A group keeps its number and colour from term to term. "
            "This report’s letters follow the averages, so a group may change its letter."
        )
    else:
        drawings = [history_chart(cohort, *titled, tracks) for titled in histories.items()]
        key = words.say(
            "Each bar is a group, and each grey line the classes that changed group. A red line "
            "is a change beyond ordinary wobble."
        )
    moves = _real_moves(cohort, methods)
    section = Section(
        "over-terms",
        words.say("Each method’s groups over the terms"),
        _newest_moves(cohort, moves),
        text=[key],
        drawings=drawings,
        links=cohort.links(),
    )
    return GridSection(section, grids, [_moves_table(cohort, moves), between_terms_table(cohort)])


def _real_moves(
    cohort: CohortView, methods: Mapping[str, TileHistory]
) -> Counter[tuple[int, Link]]:
    """By the term's index and the class, how many methods saw it move beyond wobble."""
    return Counter(
        (at, cohort.link_in(term, result))
        for history in methods.values()
        for at, (term, tiles) in enumerate(zip(cohort.terms, history, strict=True))
        for tile, result in zip(tiles, term.now.classes, strict=False)
        if tile.mark == "moved"
    )


def _newest_moves(cohort: CohortView, moves: Counter[tuple[int, Link]]) -> str:
    words, newest = cohort.words, len(cohort.terms) - 1
    if names := [link.text for (at, link), _ in moves.most_common() if at == newest]:
        return words.say(
            "Changed group since last term under at least one method, and beyond ordinary "
            "wobble: {classes}.",
            classes=words.join(names, 8),
        )
    if not any(map(cohort.predecessor, cohort.now.classes)):
        return words.say("The classes were mixed afresh, so none can be followed from last term.")
    return words.say("Since last term, no class changed group beyond ordinary wobble.")


def _moves_table(cohort: CohortView, moves: Counter[tuple[int, Link]]) -> Table:
    say = cohort.words.say
    newest_first = sorted(moves, key=lambda move: (-move[0], -moves[move]))
    rows: list[list[Cell]] = [
        [link, cohort.terms[at].now.term, moves[at, link]] for at, link in newest_first
    ]
    header = [say("Class"), say("Term"), say("Methods under which it changed group")]
    title = say("Changes of group beyond ordinary wobble")
    return Table(title, header, rows, folded=len(rows) > MANY_CLASSES // 4)


def _side_by_side(cohort: CohortView) -> GridSection:
    words = cohort.words
    if len(cohort.now.groups) > 1:
        key = words.say(
            "Each method’s groups are matched to this report’s. A dot agrees with it. A letter is "
            "the group that the method chose instead, and A2 is a group that it split off A."
        )
    else:
        key = words.say("A dot is a method’s largest group, and a number is one of its others.")
    section = Section(
        "side-by-side",
        words.say("The methods side by side"),
        " ".join(agreement_sentences(cohort)),
        text=[key],
    )
    grids = [
        side_by_side_grid(cohort, term) for term in cohort.terms[::-1] if grouped_methods(term.now)
    ]
    return GridSection(section, grids, [methods_table(cohort), between_methods_table(cohort)])
