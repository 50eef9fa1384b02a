"""The appendix on the statistics: the tests behind the verdict, and every method beside it."""

from collections.abc import Iterator, Sequence

from classlens.algorithms.registry import VIEWS
from classlens.reports.saved.methods import MethodResult
from classlens.reports.sections.method_details import headline_details, method_details, method_title
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Number, Table
from classlens.reports.view import CohortView

#: The adjusted Rand index from which two groupings are said to agree closely.
CLOSE_AGREEMENT = 0.8


def methods_section(cohort: CohortView) -> Section:
    words = cohort.words
    ran = {key: each for key, each in cohort.now.methods.items() if each.status == "ok"}
    details = [method_details(cohort, key, each) for key, each in ran.items()]
    if cohort.now.tree:
        details.insert(0, headline_details(cohort))
    return Section(
        "methods",
        words.say("Appendix: the statistics"),
        words.say("For readers who want to check the findings. Nothing here changes them."),
        text=[" ".join(_tests(cohort)), " ".join(_agreement(cohort, list(ran.values())))],
        tables=[
            methods_table(cohort),
            labels_table(cohort),
            _between_methods(cohort, ran),
            _across_terms(cohort),
        ],
        folded=[Section("each", words.say("Each method in detail"), folded=details)]
        if details
        else [],
        help=[
            words.say(
                "Agreement is the adjusted Rand index: 1 for the same grouping, and about 0 for "
                "groupings that are no more alike than chance."
            ),
            words.say(
                "A p-value is how often chance alone would give a result at least as strong as "
                "the one seen."
            ),
        ],
    )


def _tests(cohort: CohortView) -> Iterator[str]:
    words, tests = cohort.words, cohort.now.tests
    if tests is None:
        return
    yield words.say(
        "Whether the classes differ was tested against {count} shuffles of the students (p = {p}).",
        count=words.number(tests.shuffles),
        p=words.number(max(tests.p_differ, 0.001), 3),
    )
    if tests.p_groups is not None:
        yield words.say(
            "Whether they form distinct groups was tested against classes that differ only by "
            "degrees (p = {p}).",
            p=words.number(max(tests.p_groups, 0.001), 3),
        )
    if cohort.groups:
        yield words.say(
            "Each class’s confidence comes from {count} resamples of its students.",
            count=words.number(tests.resamples),
        )


def _agreement(cohort: CohortView, ran: Sequence[MethodResult]) -> Iterator[str]:
    words = cohort.words
    if not ran:
        return
    if not cohort.groups:
        yield words.say(
            "Most methods return groups even for identical classes. The tests found none, so "
            "the groups below should not be acted on."
        )
        return
    apart = [each for each in ran if (each.agreement or 0) < CLOSE_AGREEMENT]
    yield words.say(
        "Methods that agree closely with this report’s grouping: {count} of {total}.",
        count=len(ran) - len(apart),
        total=len(ran),
    )
    aspects = set(cohort.now.tests.differ_in if cohort.now.tests else ())
    if aspects & {"spread", "shape"} and any(each.sees != "distributions" for each in apart):
        yield words.say(
            "These classes also differ in the spread or shape of their marks, which a method "
            "that sees only averages will miss."
        )
    if any(len(set(each.labels)) != len(cohort.groups) for each in apart):
        yield words.say("Some methods differ because they chose another number of groups.")
    if cohort.now.verdict == "continuum":
        yield words.say("With no natural gaps, each method draws its lines in other places.")


def methods_table(cohort: CohortView) -> Table:
    say, phrase = cohort.words.say, cohort.words.phrase
    rows: list[list[Cell]] = [
        [
            method_title(cohort, key, each),
            phrase(VIEWS[each.sees]),
            len(set(each.labels)) or None,
            _index(each.agreement),
            _index(each.agreement_with_previous),
            _outcome(cohort, each),
        ]
        for key, each in cohort.now.methods.items()
    ]
    header = [
        say("Method"),
        say("What it sees"),
        say("Groups"),
        say("Agreement with this report"),
        say("Agreement with its last term"),
        say("Remarks"),
    ]
    return Table(say("The methods side by side"), header, rows).without_empty_columns()


def _outcome(cohort: CohortView, method: MethodResult) -> str | None:
    words = cohort.words
    if method.status == "ok":
        return None
    status = words.say("Skipped.") if method.status == "skipped" else words.say("Failed.")
    return f"{status} {words.phrase(method.reason or '')}"


def labels_table(cohort: CohortView) -> Table:
    words = cohort.words
    ran = {key: each for key, each in cohort.now.methods.items() if each.labels}
    rows: list[list[Cell]] = [
        [cohort.badge(each), *(method.labels[place] + 1 for method in ran.values())]
        for place, each in sorted(enumerate(cohort.now.classes), key=lambda pair: pair[1].group)
        if ran
    ]
    header = [words.say("Class"), *(method_title(cohort, *pair) for pair in ran.items())]
    return Table(words.say("Each class’s group under each method"), header, rows, folded=True)


def _between_methods(cohort: CohortView, ran: dict[str, MethodResult]) -> Table:
    words = cohort.words
    rows: list[list[Cell]] = [
        [
            f"{number}. {method_title(cohort, key, each)}",
            *(_index(each.agreement_with.get(other)) for other in ran),
        ]
        for number, (key, each) in enumerate(ran.items(), start=1)
        if len(ran) > 1
    ]
    header = [words.say("Method"), *(str(number + 1) for number in range(len(ran)))]
    return Table(words.say("Agreement between the methods"), header, rows, folded=True)


def _across_terms(cohort: CohortView) -> Table:
    words, terms = cohort.words, [term.now for term in cohort.terms[1:]]
    headline = [_index(term.since.agreement) if term.since else None for term in terms]
    rows: list[list[Cell]] = [[words.say("This report’s grouping"), *headline]]
    for key, each in cohort.now.methods.items():
        results = [term.methods.get(key) for term in terms]
        indices = [_index(then.agreement_with_previous) if then else None for then in results]
        rows.append([method_title(cohort, key, each), *indices])
    header = [words.say("Method"), *(term.term for term in terms)]
    rows = [row for row in rows if any(row[1:])]
    return Table(words.say("Agreement of each term with the one before"), header, rows, folded=True)


def _index(value: float | None) -> Number | None:
    return None if value is None else Number(value, 2)
