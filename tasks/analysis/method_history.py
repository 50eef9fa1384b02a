"""Matches each method's groups to its groups of the term before, and to the headline's."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.indices import adjusted_rand, matched_groups, shared_items
from classlens.reports.results import Analysis
from classlens.reports.saved.methods import MethodResult

#: Of two groups with an equal claim to a label, the one whose classes changed less keeps it.
_TIE_BREAK = 1e-6


def follow_methods(analyses: Sequence[Analysis]) -> list[Analysis]:
    """`analyses` are in time order, with their `since`, histories and letters. None looks ahead."""
    followed: dict[tuple[str | None, str, str], Analysis] = {}
    for analysis in analyses:
        methods, since = dict(analysis.methods), analysis.since
        if since and (earlier := followed.get((analysis.school, since.term, since.cohort))):
            methods |= _continued_methods(earlier, analysis)
        letters = [result.group for result in analysis.classes]
        methods = {name: _beside_headline(method, letters) for name, method in methods.items()}
        place = analysis.school, analysis.term, analysis.cohort
        followed[place] = analysis.model_copy(update={"methods": methods})
    return list(followed.values())


def _continued_methods(earlier: Analysis, later: Analysis) -> dict[str, MethodResult]:
    """The methods that grouped both terms, with their labels carried over."""
    olds, news, shares, continued = [], [], [], []
    places = {(result.school, result.name): at for at, result in enumerate(earlier.classes)}
    for new, result in enumerate(later.classes):
        history = result.history
        if history is None:
            continue
        # A class that continues counts whole; a re-mixed one, by where its students came from.
        sources = {source.name: source.count for source in history.sources}
        sources = {history.predecessor: 1} if history.predecessor else sources
        for name, students in sources.items():
            if (old := places.get((result.school, name))) is not None:
                olds.append(old)
                news.append(new)
                shares.append(students / max(sum(sources.values()), 1))
                if history.predecessor:
                    continued.append((old, new))
    if not olds:
        return {}
    weights = np.array(shares) / (
        1 + _TIE_BREAK * np.abs(_levels(earlier)[olds] - _levels(later)[news])
    )

    methods = {}
    for name, method in later.methods.items():
        before = earlier.methods.get(name)
        if before and before.labels and method.labels:
            shared = shared_items(
                np.take(before.labels, olds), np.take(method.labels, news), weights
            )
            method = _relabelled(method, matched_groups(shared), set(before.labels))
            pairs = [(before.labels[old], method.labels[new]) for old, new in continued]
            agreement = (
                round(adjusted_rand(*zip(*pairs, strict=True)), 3) if len(pairs) > 1 else None
            )
            methods[name] = method.model_copy(update={"agreement_with_previous": agreement})
    return methods


def _levels(analysis: Analysis) -> Floats:
    """How far each class's marks are above its cohort's, in student standard deviations."""
    cohort = {subject.name: subject.figures for subject in analysis.by_subject}
    levels = []
    for result in analysis.classes:
        leads = [
            (mean - cohort[subject].mean) / (cohort[subject].sd or 1)
            for subject, mean in result.means.items()
        ]
        levels.append(sum(leads) / len(leads))
    return np.array(levels)


def _relabelled(method: MethodResult, kept: dict[int, int], in_use: set[int]) -> MethodResult:
    """A group that continues none takes the lowest label that was free last term."""
    groups = len(method.memberships[0]) if method.memberships else max(method.labels) + 1
    free = (label for label in count() if label not in in_use)
    labels = [kept[group] if group in kept else next(free) for group in range(groups)]
    memberships = np.zeros((len(method.memberships), max(labels) + 1))
    memberships[:, labels] = np.reshape(method.memberships, (-1, groups))
    return method.model_copy(
        update={
            "labels": tuple(labels[group] for group in method.labels),
            "memberships": tuple(map(tuple, memberships.tolist())),
        }
    )


def _beside_headline(method: MethodResult, letters: Sequence[str]) -> MethodResult:
    if not method.labels:
        return method
    known, headline = np.unique(letters, return_inverse=True)
    shared = shared_items(headline, np.array(method.labels))
    names = {label: str(known[group]) for label, group in matched_groups(shared).items()}
    split_off: Counter[str] = Counter()
    for label in sorted(set(method.labels) - set(names)):
        letter = str(known[shared[:, label].argmax()])
        split_off[letter] += 1
        names[label] = f"{letter}{split_off[letter] + 1}"
    return method.model_copy(update={"headline_groups": dict(sorted(names.items()))})
