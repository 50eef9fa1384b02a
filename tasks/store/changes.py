"""What changed in the findings from one run to the next."""

from collections.abc import Iterator
from itertools import islice

from classlens.reports.results import Analysis, Results

_MOST_LINES = 40


def describe_changes(before: Results, after: Results) -> list[str]:
    changes = _changes(before, after)
    lines = list(islice(changes, _MOST_LINES))
    if more := sum(1 for _ in changes):
        lines.append(f"... and {more} more.")
    if not lines:
        return ["No finding changed since the last run."]
    return ["Changed since the last run:", *(f"  {line}" for line in lines)]


def _changes(before: Results, after: Results) -> Iterator[str]:
    old, new = (
        {f"{analysis.term}, {analysis.cohort}": analysis for analysis in results.analyses}
        for results in (before, after)
    )
    for name, analysis in new.items():
        if name in old:
            yield from (f"{name}: {change}." for change in _within(old[name], analysis))
        else:
            yield f"{name}: new, with the verdict `{analysis.verdict}`."
    yield from (f"{name}: gone." for name in old if name not in new)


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
    for label in before.methods | after.methods:
        if label not in before.methods or label not in after.methods:
            yield f"method {label} was {'added' if label in after.methods else 'removed'}"
        elif list(old) == list(new) and before.methods[label].labels != after.methods[label].labels:
            yield f"method {label} groups the classes differently"
