"""One method in full: its tree, its memberships and the evidence for its number of groups."""

from collections.abc import Iterator

from classlens.algorithms.registry import METHODS, RULES
from classlens.reports.charts.methods import MOST_BRANCHES, branch_names, scores_chart, tree_chart
from classlens.reports.saved.methods import MethodResult
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Number, Table, percent
from classlens.reports.view import CohortView


def method_title(cohort: CohortView, key: str, method: MethodResult) -> str:
    """With its key too, where the config lists a method more than once."""
    title = cohort.words.phrase(METHODS[method.method].title)
    return title if key == method.method else f"{title} ({key})"


def headline_details(cohort: CohortView) -> Section:
    words = cohort.words
    summary = words.say(
        "Joins the classes whose marks are most alike in level, spread, shape and subject "
        "profile, allowing for class size."
    )
    drawings = [tree_chart(cohort, cohort.now.tree)]
    return Section(
        "headline", words.say("This report’s grouping"), text=[summary], drawings=drawings
    )


def method_details(cohort: CohortView, key: str, method: MethodResult) -> Section:
    words = cohort.words
    drawings = [tree_chart(cohort, method.tree)] if method.tree else []
    if method.evidence and len(method.evidence.scores) > 1:
        drawings.append(scores_chart(method.evidence.scores, len(set(method.labels)), words))
    return Section(
        "method",
        method_title(cohort, key, method),
        text=list(_account(cohort, method)),
        drawings=drawings,
        tables=[_memberships_table(cohort, method), _merges_table(cohort, method)],
    )


def _account(cohort: CohortView, method: MethodResult) -> Iterator[str]:
    words = cohort.words
    told = [words.phrase(METHODS[method.method].summary)]
    if method.evidence:
        rule = words.phrase(RULES[method.evidence.rule])
        count = len(set(method.labels))
        told.append(words.say("Number of groups: {count}, from {rule}.", count=count, rule=rule))
    yield " ".join([*told, *map(words.phrase, method.remarks)])
    # Options and indices keep the names that the config and results.json give them.
    if options := [f"{name} = {value}" for name, value in method.options.items()]:
        yield words.say("Options: {options}.", options="; ".join(options))
    if indices := [f"{name} = {words.number(value, 3)}" for name, value in method.indices.items()]:
        yield words.say("Indices: {indices}.", indices="; ".join(indices))


def _memberships_table(cohort: CohortView, method: MethodResult) -> Table:
    words = cohort.words
    rows: list[list[Cell]] = [
        [cohort.badge(each), *map(percent, shares)]
        for each, shares in zip(cohort.now.classes, method.memberships, strict=False)
    ]
    groups = range(1, len(method.memberships[0]) + 1) if method.memberships else ()
    header = [words.say("Class"), *map(str, groups)]
    return Table(words.say("Each class’s share in each group"), header, rows, folded=True)


def _merges_table(cohort: CohortView, method: MethodResult) -> Table:
    """Only for trees that say more of a join than the chart can."""
    say = cohort.words.say
    merges = [
        merge
        for merge in method.tree[1 - MOST_BRANCHES :]
        if merge.chance is not None or merge.memberships
    ]
    names = branch_names(cohort, method.tree) if merges else []
    rows: list[list[Cell]] = [
        [
            f"{names[merge.left]} + {names[merge.right]}",
            Number(merge.height, 3),
            None if merge.chance is None else Number(merge.chance, 3),
            *(map(percent, merge.memberships) if merge.memberships else (None, None)),
        ]
        for merge in merges
    ]
    header = [
        say("Join"),
        say("Height"),
        say("Height by chance"),
        say("Membership of the first"),
        say("Membership of the second"),
    ]
    return Table(say("The joins"), header, rows, folded=True).without_empty_columns()
