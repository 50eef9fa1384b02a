"""Why each method gave its groups, in words and figures.

The figures follow from what a result holds and from what its method sees, so a new method needs
no code here.
"""

from collections.abc import Iterator, Sequence

from classlens.algorithms.registry import METHODS, RULES, VIEWS
from classlens.reports.charts.drawing import Drawing
from classlens.reports.charts.palette import key_colour
from classlens.reports.language import capital
from classlens.reports.methods.charts import (
    Marker,
    density_charts,
    group_dots_chart,
    levels_chart,
    memberships_chart,
    scores_chart,
    tree_chart,
    widths_chart,
)
from classlens.reports.methods.grids import label_colours
from classlens.reports.methods.groups import (
    grouped_methods,
    members_by_label,
    merge_schedule,
    method_title,
)
from classlens.reports.methods.options import word_setting
from classlens.reports.saved.methods import MethodResult
from classlens.reports.sections.section import LegendEntry, Section
from classlens.reports.tables import Cell, Number, Table, percent
from classlens.reports.view import MANY_CLASSES, CohortView

#: A class with less than this share in its own fuzzy group is borderline.
_FIRM_SHARE = 0.6
_MOST_JOINS = 24


def evidence_section(cohort: CohortView) -> Section:
    words = cohort.words
    methods = [_method(cohort, *named) for named in grouped_methods(cohort.now).items()]
    return Section(
        "evidence",
        words.say("Each method’s evidence"),
        text=[" ".join(_tests(cohort))],
        folded=[_headline(cohort), *methods] if cohort.now.tree else methods,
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


def _headline(cohort: CohortView) -> Section:
    words = cohort.words
    summary = words.say(
        "Joins the classes whose marks are most alike in level, spread, shape and subject "
        "profile, allowing for class size."
    )
    markers = [Marker(result.group, cohort.colour(result.group)) for result in cohort.now.classes]
    return Section(
        "headline",
        words.say("This report’s grouping"),
        text=[summary],
        drawings=[tree_chart(cohort, cohort.now.tree, markers, cut=False)],
    )


def _method(cohort: CohortView, name: str, method: MethodResult) -> Section:
    words = cohort.words
    colours = {label: key_colour(key) for label, key in label_colours(cohort, name).items()}
    markers = [Marker(str(label + 1), colours[label]) for label in method.labels]
    figures = list(_figures(cohort, method, markers, colours))
    groups = words.plural("{n} group", "{n} groups", len(set(method.labels)))
    return Section(
        "method",
        f"{method_title(name, method, words)}: {groups}",
        text=[
            " ".join(_account(cohort, method)),
            " ".join(reading for reading, _ in figures),
            " ".join(_settings(cohort, method)),
        ],
        drawings=[drawing for _, drawings in figures for drawing in drawings],
        legend=[
            LegendEntry(cohort.listed(classes, MANY_CLASSES), colours[label], letter=str(label + 1))
            for label, classes in members_by_label(cohort.now, method).items()
        ],
        tables=[_joins_table(cohort, method)],
        links=cohort.links(),
    )


def _account(cohort: CohortView, method: MethodResult) -> Iterator[str]:
    words = cohort.words
    yield words.phrase(METHODS[method.method].summary)
    yield words.say("It sees: {view}.", view=words.phrase(VIEWS[method.sees]))
    if method.evidence:
        rule, count = words.phrase(RULES[method.evidence.rule]), len(set(method.labels))
        yield words.say("Number of groups: {count}, from {rule}.", count=count, rule=rule)
    yield from map(words.phrase, method.remarks)


def _settings(cohort: CohortView, method: MethodResult) -> Iterator[str]:
    """Its options and indices. How the number of groups was chosen is said already."""
    for name, value in (method.options | method.indices).items():
        if name not in ("rule", "groups"):
            yield f"{capital(word_setting(name, value, cohort.words))}."


def _figures(
    cohort: CohortView, method: MethodResult, markers: Sequence[Marker], colours: dict[int, str]
) -> Iterator[tuple[str, list[Drawing]]]:
    """Each kind of evidence that the method has: how to read it, and its drawings."""
    words, likeness = cohort.words, cohort.now.likeness
    if method.tree:
        reading = words.say(
            "In the tree, classes that join further left are more alike, and the dashed line is "
            "the cut."
        )
        yield reading, [tree_chart(cohort, method.tree, markers, cut=True)]
    if method.memberships:
        yield _borderline(cohort, method), [memberships_chart(cohort, method, colours)]
    if method.sees != "distributions" and not (method.tree or method.memberships):
        reading = words.say("Each dot is a class’s average, and each upright line the cohort’s.")
        yield reading, [group_dots_chart(cohort, markers)]
    # A closure says at what level it cut, as a distance or as a similarity.
    if method.indices.keys() & {"level", "alpha"}:
        level = method.indices.get("level", 1 - method.indices.get("alpha", 0))
        reading = words.say("The steps show how many groups are left at each level.")
        yield reading, [levels_chart(method.tree, level, words)]
    if method.sees == "distributions":
        reading = words.say(
            "The curves show how marks are spread, coloured by group. A pair’s width is the part "
            "of their curves that does not overlap, from 0 to 1, averaged over the subjects."
        )
        widths = [widths_chart(likeness, method, colours, words)] if likeness else []
        members = members_by_label(cohort.now, method)
        yield reading, [*widths, *density_charts(cohort, members, colours)]
    if method.evidence and len(method.evidence.scores) > 1:
        reading = words.say("The large dot is the number of groups that the rule chose.")
        yield reading, [scores_chart(method.evidence.scores, len(set(method.labels)), words)]


def _borderline(cohort: CohortView, method: MethodResult) -> str:
    words, shares = cohort.words, zip(cohort.now.classes, method.memberships, strict=True)
    firm = words.percent(_FIRM_SHARE)
    if classes := [result for result, row in shares if max(row) < _FIRM_SHARE]:
        return words.say(
            "Less than {share} in any one group: {classes}.",
            share=firm,
            classes=cohort.listed(classes),
        )
    return words.say("Every class has at least {share} in its own group.", share=firm)


def _joins_table(cohort: CohortView, method: MethodResult) -> Table:
    """Only for trees that say more of a join than the chart can."""
    words, say = cohort.words, cohort.words.say
    rows: list[list[Cell]] = []
    for merge, first, second, *sizes in list(merge_schedule(cohort.now, method))[-_MOST_JOINS:]:
        if merge.chance is not None or merge.memberships:
            sides = [
                cohort.label(result) if size == 1 else words.classes(size)
                for result, size in zip((first, second), sizes, strict=True)
            ]
            chance = None if merge.chance is None else Number(merge.chance, 2)
            shares = map(percent, merge.memberships) if merge.memberships else (None, None)
            rows.append([" + ".join(sides), Number(merge.height, 2), chance, *shares])
    header = [
        say("Join"),
        say("Height"),
        say("Height by chance"),
        say("Membership of the first"),
        say("Membership of the second"),
    ]
    return Table(say("The joins"), header, rows, folded=True).without_empty_columns()
