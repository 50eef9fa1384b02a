"""What changed in the findings from one run to the next."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from classlens.algorithms.indices import matched_groups, shared_items
from classlens.reports.results import Analysis, Results
from classlens.reports.saved.methods import MethodResult

_MOST_LINES, _MOST_NAMES = 40, 20


def describe_changes(before: Results, after: Results) -> list[str]:
    changes = _changes(before, after)
    lines = list(islice(changes, _MOST_LINES))
    if more := sum(1 for _ in changes):
        lines.append(f"... and {more} more.")
    if not lines:
        return ["No finding changed since the last run."]
    return ["Changed since the last run:", *(f"  {line}" for line in lines)]


def _changes(before: Results, after: Results) -> Iterator[str]:
    """The settings of the methods once, and then each cohort, the newest term first."""
    old, new = (
        {f"{one.term}, {one.cohort}": one for one in _newest_first(results)}
        for results in (before, after)
    )
    old_methods, new_methods = (
        {name: method for one in results.analyses for name, method in one.methods.items()}
        for results in (before, after)
    )
    old_names = _old_names(old_methods, new_methods)
    for name, method in new_methods.items():
        if name not in old_names:
            yield f"Method {name} was added."
        elif options := _changed_options(old_methods[old_names[name]], method):
            yield f"Method {name}: {', '.join(options)}."
    yield from (
        f"Method {name} was removed." for name in old_methods if name not in old_names.values()
    )
    for name, analysis in new.items():
        if name in old:
            changes = chain(
                _within(old[name], analysis), _by_method(old[name], analysis, old_names)
            )
            yield from (f"{name}: {change}." for change in changes)
        else:
            yield f"{name}: new, with the verdict `{analysis.verdict}`."
    yield from (f"{name}: gone." for name in old if name not in new)


def _newest_first(results: Results) -> list[Analysis]:
    return sorted(results.analyses, key=lambda analysis: -results.terms.index(analysis.term))


def _old_names(old: dict[str, MethodResult], new: dict[str, MethodResult]) -> dict[str, str]:
    """A method that is listed twice is named for its options, so a new option renames it."""
    names = {name: name for name in new if name in old}
    for name, method in new.items():
        for old_name, old_method in old.items():
            is_free = name not in names and old_name not in names.values()
            if is_free and old_method.method == method.method:
                names[name] = old_name
    return names


def _changed_options(then: MethodResult, now: MethodResult) -> list[str]:
    return [
        f"{key} was {then.options.get(key, 'not set')} and is {now.options.get(key, 'not set')}"
        for key in then.options | now.options
        if then.options.get(key) != now.options.get(key)
    ]


def _within(before: Analysis, after: Analysis) -> Iterator[str]:
    if before.verdict != after.verdict:
        yield f"the verdict was `{before.verdict}` and is `{after.verdict}`"
    if before.subjects != after.subjects:
        yield f"now compared on {', '.join(after.subjects) or 'no subject'}"
    old, new = (
        {(entry.school, entry.name): entry for entry in analysis.classes}
        for analysis in (before, after)
    )
    several_schools = len({school for school, _ in old | new}) > 1
    for key in old | new:
        name = "/".join(key) if several_schools else key[1]
        if key not in old or key not in new:
            yield f"{name} is {'now' if key in new else 'no longer'} compared"
            continue
        then, now = old[key], new[key]
        if then.group != now.group:
            yield f"{name} was in group {then.group} and is in {now.group}"
        if bool(then.moved) != bool(now.moved):
            yield f"{name} {'now' if now.moved else 'no longer'} counts as having moved"
        for subject, mean in now.means.items():
            if (earlier := then.means.get(subject, mean)) != mean:
                yield f"{name}'s {subject} mean was {earlier:.2f} and is {mean:.2f}"


def _by_method(before: Analysis, after: Analysis, old_names: dict[str, str]) -> Iterator[str]:
    """Groups are matched first, so a class that only has a new number has not moved."""
    places = {(result.school, result.name): at for at, result in enumerate(before.classes)}
    in_both = [
        (places[result.school, result.name], at)
        for at, result in enumerate(after.classes)
        if (result.school, result.name) in places
    ]
    several_schools = len({result.school for result in after.classes}) > 1
    names = [f"{one.school}/{one.name}" if several_schools else one.name for one in after.classes]
    for name, now in after.methods.items():
        then = before.methods.get(old_names.get(name, ""))
        if then and then.status != now.status:
            yield f"method {name} was `{then.status}` and is `{now.status}`"
        if not (then and then.labels and now.labels and in_both):
            continue
        labels = np.array([(then.labels[old], now.labels[new]) for old, new in in_both])
        kept = matched_groups(shared_items(*labels.T))
        moved = [
            names[new] for old, new in in_both if kept.get(now.labels[new]) != then.labels[old]
        ]
        if moved:
            listed = ", ".join(moved[:_MOST_NAMES])
            if len(moved) > _MOST_NAMES:
                listed += f" and {len(moved) - _MOST_NAMES} more"
            was, is_now = len(set(then.labels)), len(set(now.labels))
            groups = f" (groups: {was}, now {is_now})" if was != is_now else ""
            yield f"method {name} moved {listed}{groups}"
