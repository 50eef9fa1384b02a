"""How far the methods agree: with the report's grouping, with each other, and with last term."""

from collections.abc import Iterator
from statistics import fmean

from classlens.algorithms.registry import VIEWS
from classlens.reports.language import Words
from classlens.reports.methods.groups import grouped_methods, method_title
from classlens.reports.saved.methods import MethodResult
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Number, Table
from classlens.reports.view import CohortView

#: Two groupings agree closely from this adjusted Rand index, or share of classes placed alike.
_CLOSE_AGREEMENT, _MOST_CLASSES = 0.8, 0.9
#: With more cohorts than this, the main report's table has a row for each year.
_MOST_ROWS = 6


def agreement_section(cohorts: list[CohortView]) -> Section | None:
    """For the main report: one short table."""
    cohorts = [cohort for cohort in cohorts if grouped_methods(cohort.now)]
    if not cohorts:
        return None
    words, say = cohorts[0].words, cohorts[0].words.say
    by_row: dict[str, list[CohortView]] = {}
    for cohort in cohorts:
        name = cohort.name if len(cohorts) <= _MOST_ROWS else cohort.year_name
        by_row.setdefault(name or say("All classes"), []).append(cohort)
    rows: list[list[Cell]] = [[name, _agreeing(some, words)] for name, some in by_row.items()]
    header = [say("Year group"), say("Methods that agree closely with this report")]
    return Section(
        "methods",
        say("How far the methods agree"),
        text=[
            say(
                "Other ways of grouping the classes are second opinions, and change no finding. "
                "Few agree closely unless wide gaps lie between the groups."
            )
        ],
        tables=[Table(say("Second opinions"), header, rows)],
    )


def _agreeing(cohorts: list[CohortView], words: Words) -> str:
    agree = [
        _agrees(method, cohort)
        for cohort in cohorts
        if cohort.groups
        for method in grouped_methods(cohort.now).values()
    ]
    if not agree:
        return words.say("No groups to agree on")
    return words.say("{count} of {total}", count=sum(agree), total=len(agree))


def _agrees(method: MethodResult, cohort: CohortView) -> bool:
    """Among a dozen classes, one that is placed elsewhere can pull the index below the bar."""
    pairs = zip(method.labels, cohort.now.classes, strict=True)
    alike = fmean(method.headline_groups.get(label) == result.group for label, result in pairs)
    agreement = method.agreement or 0
    return agreement >= _CLOSE_AGREEMENT or (alike >= _MOST_CLASSES and agreement > 0.5)


def agreement_sentences(cohort: CohortView) -> Iterator[str]:
    words, now = cohort.words, cohort.now
    methods = grouped_methods(now).values()
    if len(now.groups) < 2 or not methods:
        return
    apart = [method for method in methods if not _agrees(method, cohort)]
    yield words.say(
        "Methods that agree closely with this report’s grouping: {count} of {total}.",
        count=len(methods) - len(apart),
        total=len(methods),
    )
    aspects = set(now.tests.differ_in if now.tests else ())
    if aspects & {"spread", "shape"} and any(method.sees != "distributions" for method in apart):
        yield words.say(
            "These classes also differ in the spread or shape of their marks, which a method "
            "that sees only averages will miss."
        )
    if any(len(set(method.labels)) != len(now.groups) for method in apart):
        yield words.say("Some methods differ because they chose another number of groups.")
    if now.verdict == "continuum":
        yield words.say("With no natural gaps, each method draws its lines in other places.")


def methods_table(cohort: CohortView) -> Table:
    words, say = cohort.words, cohort.words.say
    rows: list[list[Cell]] = [
        [
            method_title(name, method, words),
            words.phrase(VIEWS[method.sees]),
            len(set(method.labels)) or None,
            _index(method.agreement),
            _index(method.agreement_with_previous),
            _why_no_groups(method, words),
        ]
        for name, method in cohort.now.methods.items()
    ]
    header = [
        say("Method"),
        say("What it sees"),
        say("Groups"),
        say("Agreement with this report"),
        say("Agreement with its last term"),
        say("Remarks"),
    ]
    return Table(say("The methods in figures"), header, rows).without_empty_columns()


def _why_no_groups(method: MethodResult, words: Words) -> str | None:
    if method.status == "ok":
        return None
    status = words.say("Skipped.") if method.status == "skipped" else words.say("Failed.")
    return f"{status} {words.phrase(method.reason or '')}"


def between_methods_table(cohort: CohortView) -> Table:
    """Each pair once."""
    words, methods = cohort.words, grouped_methods(cohort.now)
    names = list(methods)
    rows: list[list[Cell]] = [
        [
            f"{row + 1}. {method_title(name, method, words)}",
            *(_index(method.agreement_with.get(other)) for other in names[:row]),
            *[""] * (len(names) - 1 - row),
        ]
        for row, (name, method) in enumerate(methods.items())
        if len(methods) > 1
    ]
    header = [words.say("Method"), *map(str, range(1, len(names)))]
    return Table(words.say("Agreement between the methods"), header, rows, folded=True)


def between_terms_table(cohort: CohortView) -> Table:
    words, terms = cohort.words, [term.now for term in cohort.terms[1:]]
    headline = [_index(term.since.agreement) if term.since else None for term in terms]
    rows: list[list[Cell]] = [[words.say("This report’s grouping"), *headline]]
    for name, method in cohort.now.methods.items():
        results = [term.methods.get(name) for term in terms]
        indices = [_index(then.agreement_with_previous) if then else None for then in results]
        rows.append([method_title(name, method, words), *indices])
    header = [words.say("Method"), *(term.term for term in terms)]
    rows = [row for row in rows if any(row[1:])]
    return Table(words.say("Agreement of each term with the one before"), header, rows, folded=True)


def _index(value: float | None) -> Number | None:
    return None if value is None else Number(value, 2)
