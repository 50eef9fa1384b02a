"""Adds to each analysis what changed since the term before. It never alters an earlier term."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from classlens.algorithms import adjusted_rand
from classlens.algorithms.arrays import Ints
from classlens.algorithms.verdict.descent import descents
from classlens.reports.results import Analysis, ClassResult, Group, History, SinceLastTerm, Source
from classlens.reports.saved.methods import MethodResult
from classlens.reports.saved.progress import Change
from classlens.tasks.analysis.changes import changes_of_classes, cohort_shifts
from classlens.tasks.analysis.cohorts import ClassName, Cohort
from classlens.tasks.analysis.describe import letter
from classlens.tasks.analysis.lineage import Lineage, Link


def follow_terms(
    cohorts: Sequence[Cohort], analyses: Sequence[Analysis], lineage: Lineage, fewest: int
) -> list[Analysis]:
    """`cohorts` and their `analyses` are in time order."""
    followed: list[Analysis] = []
    homes: dict[tuple[str, ClassName], list[int]] = {}
    for cohort, analysis in zip(cohorts, analyses, strict=True):
        links = [lineage.links.get((analysis.term, member.key)) for member in cohort.members]
        origins: Counter[int] = Counter()
        for member, link in zip(cohort.members, links, strict=True):
            if link and link.descent != "new":
                for name, students in link.sources.items():
                    source = link.previous_term, ClassName(member.key.school, name)
                    for home in homes.get(source, ()):
                        if cohorts[home].place.course in (None, cohort.place.course):
                            origins[home] += students
        classes = (
            entry.model_copy(update={"history": link and _history(link)})
            for entry, link in zip(analysis.classes, links, strict=True)
        )
        analysis = analysis.model_copy(update={"classes": tuple(classes)})
        if origins:
            origin = origins.most_common(1)[0][0]
            pair = _TwoTerms(cohorts[origin], followed[origin], cohort, analysis, links)
            analysis = pair.compared(lineage, fewest)
        for member in cohort.members:
            homes.setdefault((analysis.term, member.key), []).append(len(followed))
        followed.append(analysis)
    return followed


def _history(link: Link) -> History:
    return History(
        descent=link.descent,
        sources=_sources(link.sources.items()),
        predecessor=link.predecessor,
        joined=link.joined,
        left=link.left,
    )


def _sources(counts: Iterable[tuple[str, int]]) -> tuple[Source, ...]:
    return tuple(Source(name=name, count=count) for name, count in counts)


class _TwoTerms:
    """A cohort, and the one that most of its students were in the term before."""

    def __init__(
        self,
        before: Cohort,
        earlier: Analysis,
        after: Cohort,
        later: Analysis,
        links: Sequence[Link | None],
    ) -> None:
        self.before, self.earlier, self.after, self.later = before, earlier, after, later
        self.old_groups, self.new_groups = _labels(earlier), _labels(later)
        #: Indices in `earlier.classes`, by index in `later.classes`.
        self.predecessors: dict[int, int] = {}
        #: Students by (last term's group, this term's group).
        self.flows = np.zeros((len(earlier.groups), len(later.groups)), np.intp)
        places = {member.key: at for at, member in enumerate(before.members)}
        ways = set()
        for new, (member, link) in enumerate(zip(after.members, links, strict=True)):
            if link is None or link.previous_term != earlier.term:
                continue
            ways.add(link.linked_by)
            for name, students in link.sources.items():
                if (old := places.get(ClassName(member.key.school, name))) is not None:
                    self.flows[self.old_groups[old], self.new_groups[new]] += students
                    if name == link.predecessor:
                        self.predecessors[new] = old
        self.by_students = "students" in ways
        self.letters = self._carried_letters()

    def compared(self, lineage: Lineage, fewest: int) -> Analysis:
        earlier, later = self.earlier, self.later
        regrouped = {
            new
            for new, old in self.predecessors.items()
            if self.letters[later.classes[new].group] != earlier.classes[old].group
        }
        changes = changes_of_classes(
            self.before, self.after, self.predecessors, regrouped, by_students=self.by_students
        )
        since = SinceLastTerm(
            term=earlier.term,
            cohort=earlier.cohort,
            linked_by="students" if self.by_students else "names",
            shifts=cohort_shifts(self.before, self.after, fewest, by_students=self.by_students),
            agreement=self._agreement(self.old_groups.tolist(), self.new_groups.tolist()),
            ended_classes=tuple(
                tuple(member.key)
                for member in self.before.members
                if (earlier.term, member.key) in lineage.ended
            ),
            ended_groups=tuple(
                group.letter
                for group in earlier.groups
                if group.letter not in self.letters.values()
            ),
        )
        classes = (
            self._class(at, changes.get(at), regrouped=at in regrouped)
            for at in range(len(later.classes))
        )
        methods = {label: self._method(label, method) for label, method in later.methods.items()}
        return later.model_copy(
            update={
                "classes": tuple(classes),
                "groups": self._groups(),
                "methods": methods,
                "since": since,
            }
        )

    def _carried_letters(self) -> dict[str, str]:
        """A group takes the letter of the one that it shares most students with, or a new one."""
        old_letters = [group.letter for group in self.earlier.groups]
        olds, news = linear_sum_assignment(self.flows, maximize=True)
        kept = {
            new: old_letters[old]
            for old, new in zip(olds, news, strict=True)
            if self.flows[old, new]
        }
        unused = (fresh for fresh in map(letter, count()) if fresh not in old_letters)
        return {
            group.letter: kept.get(at) or next(unused) for at, group in enumerate(self.later.groups)
        }

    def _class(self, at: int, change: Change | None, *, regrouped: bool) -> ClassResult:
        entry = self.later.classes[at]
        update: dict[str, object] = {
            "group": self.letters[entry.group],
            "runner_up": entry.runner_up and self.letters[entry.runner_up],
        }
        if entry.history and at in self.predecessors:
            previous = self.earlier.classes[self.predecessors[at]].group
            update["history"] = entry.history.model_copy(
                update={"previous_group": previous, "change": change}
            )
            update["moved"] = bool(regrouped and change and change.real)
        return entry.model_copy(update=update)

    def _groups(self) -> tuple[Group, ...]:
        sizes = np.array([group.students for group in self.later.groups])
        groups = []
        for at, (descent, _) in enumerate(descents(self.flows, sizes)):
            group = self.later.groups[at]
            givers = Counter(
                self.earlier.classes[old].group
                for new, old in self.predecessors.items()
                if self.new_groups[new] == at
            )
            update = {
                "letter": self.letters[group.letter],
                "descent": descent,
                "sources": _sources(givers.most_common()),
            }
            groups.append(group.model_copy(update=update))
        return tuple(groups)

    def _method(self, label: str, method: MethodResult) -> MethodResult:
        previous = self.earlier.methods.get(label)
        if not (previous and previous.labels and method.labels):
            return method
        agreement = self._agreement(previous.labels, method.labels)
        return method.model_copy(update={"agreement_with_previous": agreement})

    def _agreement(self, old: Sequence[int], new: Sequence[int]) -> float | None:
        if len(self.predecessors) < 2:
            return None
        pairs = ((old[then], new[now]) for now, then in self.predecessors.items())
        return round(adjusted_rand(*zip(*pairs, strict=True)), 3)


def _labels(analysis: Analysis) -> Ints:
    places = {group.letter: at for at, group in enumerate(analysis.groups)}
    return np.array([places[entry.group] for entry in analysis.classes], np.intp)
