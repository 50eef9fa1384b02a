"""A method's saved result, read out for the page, the workbook and the Parquet tables."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from classlens.algorithms.registry import METHODS
from classlens.reports.language import Words
from classlens.reports.methods.options import word_setting
from classlens.reports.results import Analysis, ClassResult
from classlens.reports.saved.methods import Merge, MethodResult


class Stage(NamedTuple):
    """A line of a merge schedule. As in SPSS, a cluster is known by its first class."""

    merge: Merge
    first: ClassResult
    second: ClassResult
    first_size: int
    second_size: int


def method_title(name: str, method: MethodResult, words: Words) -> str:
    """With its options too, where the config lists a method more than once."""
    title = words.phrase(METHODS[method.method].title)
    options = [
        word_setting(key, method.options.get(key), words) for key in re.findall(r"(\w+)=", name)
    ]
    return f"{title} ({'; '.join(options)})" if options else title


def grouped_methods(analysis: Analysis) -> dict[str, MethodResult]:
    """Those that were neither skipped nor failed."""
    return {name: method for name, method in analysis.methods.items() if method.labels}


def members_by_label(analysis: Analysis, method: MethodResult) -> dict[int, list[ClassResult]]:
    members: dict[int, list[ClassResult]] = {label: [] for label in sorted(set(method.labels))}
    for label, result in zip(method.labels, analysis.classes, strict=False):
        members[label].append(result)
    return members


def centre(classes: list[ClassResult], subject: str) -> float | None:
    """The average of the classes' averages, over those that take the subject."""
    means = [result.means[subject] for result in classes if subject in result.means]
    return sum(means) / len(means) if means else None


def degrees_of_freedom(analysis: Analysis, method: MethodResult, subject: str) -> tuple[int, int]:
    """Of the subject's F: between the groups, and within them."""
    pairs = zip(method.labels, analysis.classes, strict=True)
    labels = [label for label, result in pairs if subject in result.means]
    return len(set(labels)) - 1, len(labels) - len(set(labels))


def membership_labels(method: MethodResult) -> list[int]:
    """The labels in which any class has a share."""
    columns = zip(*method.memberships, strict=True)
    return [label for label, shares in enumerate(columns) if any(shares)]


def merge_schedule(analysis: Analysis, method: MethodResult) -> Iterator[Stage]:
    classes = analysis.classes
    firsts, sizes = list(range(len(classes))), [1] * len(classes)
    for merge in method.tree:
        left, right = merge.left, merge.right
        yield Stage(merge, classes[firsts[left]], classes[firsts[right]], sizes[left], sizes[right])
        firsts.append(min(firsts[left], firsts[right]))
        sizes.append(sizes[left] + sizes[right])


def pair_widths(
    analysis: Analysis,
) -> Iterator[tuple[ClassResult, ClassResult, float | None, float | None]]:
    """Each pair once, with its width and that of chance; None if they share no core subject."""
    if likeness := analysis.likeness:
        pairs = combinations(analysis.classes, 2)
        for (one, other), *widths in zip(pairs, likeness.widths, likeness.chance, strict=True):
            if len({*one.lacks, *other.lacks}) < len(analysis.subjects):
                yield one, other, widths[0], widths[1]
            else:
                yield one, other, None, None
