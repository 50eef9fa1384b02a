"""Follows classes and groups from each term to the next. It never alters an earlier term."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

import numpy as np

from classlens.algorithms.arrays import Ints
from classlens.algorithms.indices import adjusted_rand, matched_groups
from classlens.algorithms.verdict.descent import descents
from classlens.reports.results import Analysis, ClassResult, Group, History, SinceLastTerm, Source
from classlens.tasks.analysis.cohorts import ClassName, Cohort
from classlens.tasks.analysis.lineage import Lineage, Origin
from classlens.tasks.analysis.standardise import FEWEST_ROWS_TO_NAME


def follow_terms(
    cohorts: Sequence[Cohort], analyses: Sequence[Analysis], lineage: Lineage
) -> list[Analysis]:
    """`cohorts` and their `analyses` are in time order."""
    followed: list[Analysis] = []
    #: By term and class: the cohorts that it was in, by their places in `cohorts`.
    homes: dict[tuple[str, ClassName], list[int]] = {}
    for cohort, analysis in zip(cohorts, analyses, strict=True):
        links = [lineage.links.get((analysis.term, member.key)) for member in cohort.members]
        classes = (
            entry.model_copy(
                update={
                    "key": _lasting_key(analysis.term, member.key, lineage),
                    "history": link and _history(link, lineage),
                }
            )
            for entry, member, link in zip(analysis.classes, cohort.members, links, strict=True)
        )
        analysis = analysis.model_copy(update={"classes": tuple(classes)})
        origins: Counter[int] = Counter()
        for link in (link for link in links if link and link.descent != "new"):
            for source, students in link.sources.items():
                for home in homes.get((link.previous_term, source), ()):
                    if cohorts[home].place.course in (None, cohort.place.course):
                        origins[home] += students
        if origins:
            origin = origins.most_common(1)[0][0]
            analysis = _TwoTerms(cohorts[origin], followed[origin], analysis, links).joined(lineage)
        for member in cohort.members:
            homes.setdefault((analysis.term, member.key), []).append(len(followed))
        followed.append(analysis)
    return followed


def _lasting_key(term: str, name: ClassName, lineage: Lineage) -> str:
    """A class is known by the name that it began with, and when that was."""
    while (link := lineage.links.get((term, name))) and link.predecessor:
        if lineage.sizes[link.previous_term, link.predecessor] < FEWEST_ROWS_TO_NAME:
            break
        term, name = link.previous_term, link.predecessor
    return " / ".join(filter(None, [name.school, name.course, name.name, term]))


def _history(link: Origin, lineage: Lineage) -> History:
    named = {
        source: students
        for source, students in link.sources.items()
        if lineage.sizes[link.previous_term, source] >= FEWEST_ROWS_TO_NAME
    }
    return History(
        descent=link.descent,
        sources=[Source(name=source.name, count=students) for source, students in named.items()],
        predecessor=link.predecessor.name if link.predecessor in named else None,
        joined=link.joined,
        left=link.left,
    )


class _TwoTerms:
    """A cohort, and the one that most of its students were in the term before."""

    def __init__(
        self, before: Cohort, earlier: Analysis, later: Analysis, links: Sequence[Origin | None]
    ) -> None:
        self.before, self.earlier, self.later = before, earlier, later
        self.old_groups, self.new_groups = _labels(earlier), _labels(later)
        #: Places in `earlier.classes`, by place in `later.classes`.
        self.predecessors: dict[int, int] = {}
        #: Students by (last term's group, this term's group).
        self.flows = np.zeros((len(earlier.groups), len(later.groups)), np.intp)
        self.by_students = False
        places = {member.key: at for at, member in enumerate(before.members)}
        for new, link in enumerate(links):
            if link is None or link.previous_term != earlier.term:
                continue
            self.by_students |= link.linked_by == "students"
            for source, students in link.sources.items():
                if (old := places.get(source)) is not None:
                    self.flows[self.old_groups[old], self.new_groups[new]] += students
                    if source == link.predecessor:
                        self.predecessors[new] = old
        self.keys = self._carried_keys()

    def joined(self, lineage: Lineage) -> Analysis:
        earlier = self.earlier
        since = SinceLastTerm(
            term=earlier.term,
            cohort=earlier.cohort,
            linked_by="students" if self.by_students else "names",
            agreement=self._agreement(),
            ended_classes=[
                (member.key.school, member.key.name)
                for member in self.before.members
                if (earlier.term, member.key) in lineage.ended
            ],
            ended_groups=[group.letter for group in earlier.groups if group.key not in self.keys],
        )
        classes = tuple(map(self._class, range(len(self.later.classes))))
        update = {"classes": classes, "groups": self._groups(), "since": since}
        return self.later.model_copy(update=update)

    def _carried_keys(self) -> list[int]:
        """A group takes the key of the one that it shares most students with, or a new one."""
        old_keys = [group.key for group in self.earlier.groups]
        kept = {new: old_keys[old] for new, old in matched_groups(self.flows).items()}
        unused = (key for key in count() if key not in old_keys)
        return [kept[at] if at in kept else next(unused) for at in range(len(self.later.groups))]

    def _class(self, at: int) -> ClassResult:
        entry = self.later.classes[at]
        if not (entry.history and at in self.predecessors):
            return entry
        previous = self.earlier.groups[self.old_groups[self.predecessors[at]]]
        regrouped = previous.key != self.keys[self.new_groups[at]]
        update = {"previous_group": previous.letter, "regrouped": regrouped}
        history = entry.history.model_copy(update=update)
        return entry.model_copy(update={"history": history, "moved": False})

    def _groups(self) -> tuple[Group, ...]:
        sizes = np.array([group.students for group in self.later.groups])
        groups = []
        for at, (descent, _) in enumerate(descents(self.flows, sizes)):
            givers = Counter(
                self.earlier.classes[old].group
                for new, old in self.predecessors.items()
                if self.new_groups[new] == at
            )
            sources = tuple(Source(name=name, count=given) for name, given in givers.most_common())
            update = {"key": self.keys[at], "descent": descent, "sources": sources}
            groups.append(self.later.groups[at].model_copy(update=update))
        return tuple(groups)

    def _agreement(self) -> float | None:
        if len(self.predecessors) < 2:
            return None
        old = self.old_groups[list(self.predecessors.values())]
        return round(adjusted_rand(old, self.new_groups[list(self.predecessors)]), 3)


def _labels(analysis: Analysis) -> Ints:
    places = {group.letter: at for at, group in enumerate(analysis.groups)}
    return np.array([places[entry.group] for entry in analysis.classes], np.intp)
