"""The methods' sheets in the workbook: the tables that SPSS gives. Groups count from 1."""

from collections.abc import Callable
from itertools import combinations

from classlens.reports.language import Words
from classlens.reports.methods.agreement import methods_table
from classlens.reports.methods.groups import (
    centre,
    grouped_methods,
    members_by_label,
    membership_labels,
    merge_schedule,
    method_title,
    pair_widths,
)
from classlens.reports.saved.methods import MethodResult
from classlens.reports.tables import Cell, Number, Table, percent, stack
from classlens.reports.view import CohortView, current, decimals


def method_sheets(words: Words) -> list[tuple[str, Callable[[CohortView], Table]]]:
    """Each sheet's title, and its table for one cohort in one term."""
    return [
        (words.say("Methods"), methods_table),
        (words.say("Groups by method"), _membership),
        (words.say("Centres"), _centres),
        (words.say("F by subject"), _subject_f),
        (words.say("Merge schedule"), _merges),
        (words.say("Fuzzy memberships"), _fuzzy_memberships),
        (words.say("Validity indices"), _indices),
    ]


def with_width_matrix(cohorts: list[CohortView]) -> list[CohortView]:
    """Pairs grow so fast that a large cohort has its matrix in the newest term only."""
    newest = {cohort.number for cohort in current(cohorts)}
    return [cohort for cohort in cohorts if cohort.few_classes or cohort.number in newest]


def width_matrix(cohort: CohortView) -> Table:
    """Columns are numbered and not named, so that cohorts share them within Excel's limit."""
    likeness = cohort.now.likeness
    if likeness is None:
        return Table("", [], [])
    say, classes = cohort.words.say, cohort.now.classes
    widths: list[list[Cell]] = [[0] * len(classes) for _ in classes]
    places = combinations(range(len(classes)), 2)
    for (first, second), (_, _, width, _) in zip(places, pair_widths(cohort.now), strict=True):
        widths[first][second] = widths[second][first] = _number(width)
    chance = _number(likeness.mean_chance)
    rows: list[list[Cell]] = [
        [cohort.label(result), result.key, chance, at + 1, *widths[at]]
        for at, result in enumerate(classes)
    ]
    header = [say("Class"), say("Class key"), say("Mean width by chance"), say("Its column")]
    return Table("", [*header, *map(str, range(1, len(classes) + 1))], rows)


def _titled_methods(cohort: CohortView) -> list[tuple[str, MethodResult]]:
    methods = grouped_methods(cohort.now)
    return [(method_title(name, method, cohort.words), method) for name, method in methods.items()]


def _membership(cohort: CohortView) -> Table:
    say, methods = cohort.words.say, _titled_methods(cohort)
    rows: list[list[Cell]] = [
        [
            result.school,
            result.name,
            result.key,
            cohort.letter(result) or None,
            *(method.labels[at] + 1 for _, method in methods),
        ]
        for at, result in enumerate(cohort.now.classes)
        if methods
    ]
    header = [say("School"), say("Class"), say("Class key"), say("This report’s grouping")]
    return Table("", [*header, *(title for title, _ in methods)], rows)


def _centres(cohort: CohortView) -> Table:
    """No more exact than the averages that they are made of."""
    say, digits = cohort.words.say, [(subject.name, decimals(subject)) for subject in cohort.core]
    rows: list[list[Cell]] = [
        [
            title,
            label + 1,
            len(classes),
            *(_number(centre(classes, subject), places) for subject, places in digits),
        ]
        for title, method in _titled_methods(cohort)
        for label, classes in members_by_label(cohort.now, method).items()
    ]
    return Table("", [say("Method"), say("Group"), say("Classes"), *dict(digits)], rows)


def _subject_f(cohort: CohortView) -> Table:
    rows: list[list[Cell]] = [
        [title, *(_number(method.subject_f.get(name), 1) for name in cohort.now.subjects)]
        for title, method in _titled_methods(cohort)
        if method.subject_f
    ]
    return Table("", [cohort.words.say("Method"), *cohort.now.subjects], rows)


def _merges(cohort: CohortView) -> Table:
    say = cohort.words.say
    rows: list[list[Cell]] = [
        [
            title,
            number,
            cohort.label(stage.first),
            cohort.label(stage.second),
            stage.first_size + stage.second_size,
            Number(stage.merge.height, 3),
            _number(stage.merge.chance),
        ]
        for title, method in _titled_methods(cohort)
        for number, stage in enumerate(merge_schedule(cohort.now, method), start=1)
    ]
    header = [say("Method"), say("Stage"), say("Cluster 1"), say("Cluster 2"), say("Classes")]
    return Table("", [*header, say("Height"), say("Height by chance")], rows)


def _fuzzy_memberships(cohort: CohortView) -> Table:
    say, tables = cohort.words.say, []
    for title, method in _titled_methods(cohort):
        labels = membership_labels(method)
        rows: list[list[Cell]] = [
            [cohort.label(result), result.key, *(percent(shares[label]) for label in labels)]
            for result, shares in zip(cohort.now.classes, method.memberships, strict=False)
        ]
        groups = [say("Share in group {label}", label=label + 1) for label in labels]
        header = [say("Class"), say("Class key"), *groups]
        tables.append(({say("Method"): title}, Table("", header, rows)))
    return stack("", tables)


def _indices(cohort: CohortView) -> Table:
    """Indices keep the names that results.json gives them."""
    methods = _titled_methods(cohort)
    names = dict.fromkeys(name for _, method in methods for name in method.indices)
    rows: list[list[Cell]] = [
        [title, *(_number(method.indices.get(name)) for name in names)]
        for title, method in methods
        if method.indices
    ]
    return Table("", [cohort.words.say("Method"), *names], rows)


def _number(value: float | None, digits: int = 3) -> Number | None:
    return None if value is None else Number(round(value, digits), digits)
