"""Which classes are the ability sets that `sets` speaks of, and how far neighbours overlap."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.moments import class_moments
from classlens.algorithms.progress.comparison import general_level, normal_scores
from classlens.algorithms.questions.averages import student_means
from classlens.algorithms.questions.sets import look_formed_by_ability, overlap, top_set_first
from classlens.configs import Config, Fault
from classlens.reports.saved.questions import NeighbouringSets
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.questions.school import SchoolTerms, earlier_shares
from classlens.tasks.exports import Reading

#: Where a set's place may stand in its name: the last number, as in 10x/Ma2, or a last letter.
_NUMBERINGS = (re.compile(r"\d+(?=\D*$)"), re.compile("[A-Za-z]$"))


class AbilitySets(NamedTuple):
    """The sets of one cohort."""

    #: The columns of the subjects that they are set in.
    subjects: list[int]
    #: Places in the cohort's `members`, the top set first. A year that is timetabled in halves,
    #: as 10x/Ma1 and 10y/Ma1, has a list for each.
    ladders: list[list[int]]
    #: Students x 2: last term's and this term's level in those subjects, in student SDs.
    levels: Floats


def set_faults(reading: Reading, config: Config) -> Iterator[Fault]:
    """A misspelt subject would let `rebalance` even out its sets."""
    subjects = reading.marks["subject"].cat.categories
    for name in config.sets:
        if name.casefold() not in subjects.str.casefold():
            fix = f"Write it as the exports do: {', '.join(subjects)}."
            yield Fault("sets", f"the exports have no subject `{name}`", fix)


def find_sets(cohort: Cohort, earlier: Cohort | None, config: Config) -> AbilitySets:
    """Classes that also take unlisted subjects may be ordinary ones, so must look like sets too."""
    listed = {name.casefold() for name in config.sets}
    columns = [
        at for at, subject in enumerate(cohort.subjects) if subject.name.casefold() in listed
    ]
    if not columns:
        return AbilitySets([], [], np.empty((0, 2)))
    before = earlier_shares(cohort, earlier) if earlier else np.full_like(cohort.shares, np.nan)
    levels = np.column_stack(
        [normal_scores(general_level(term[:, columns])) for term in (before, cohort.shares)]
    )
    moments = class_moments(levels, cohort.classes)
    names: dict[str, dict[int, str]] = defaultdict(dict)
    for at in np.flatnonzero(moments.counts[:, 1]).tolist():
        names[cohort.members[at].key.school][at] = cohort.members[at].key.name

    ladders = []
    for classes, numbered in (one for own in names.values() for one in _by_numbering(own)):
        rows = np.isin(cohort.classes, classes)
        are_sets = len(columns) == len(cohort.subjects) or look_formed_by_ability(
            student_means(levels[rows]), cohort.classes[rows]
        )
        if are_sets and len(classes) > 1:
            # Last term's order, if it is known, so that this term's can be seen to differ.
            term = 0 if moments.counts[classes, 0].all() else 1
            order = top_set_first(moments.means[classes, term], numbered=numbered)
            ladders.append([classes[at] for at in order])
    return AbilitySets(columns, ladders, levels)


def _by_numbering(names: dict[int, str]) -> list[tuple[list[int], bool]]:
    """The classes whose names differ only in a number, or else all of them, as not numbered."""
    for numbering in _NUMBERINGS:
        stems = defaultdict(list)
        for at, name in names.items():
            stems[numbering.sub("#", name)].append(at)
        if all(len(classes) > 1 for classes in stems.values()):
            return [(classes, True) for classes in stems.values()]
    return [(list(names), False)]


def measure_sets(
    school: SchoolTerms, config: Config
) -> list[dict[str, tuple[NeighbouringSets, ...]]]:
    """For each cohort, by subject."""
    measured = []
    for at, cohort in enumerate(school.cohorts):
        earlier = next((school.cohorts[then] for then in school.earlier(at)), None)
        sets = find_sets(cohort, earlier, config)
        by_subject = {
            cohort.subjects[column].name: tuple(_neighbours(cohort, column, sets.ladders))
            for column in sets.subjects
        }
        measured.append({name: pairs for name, pairs in by_subject.items() if pairs})
    return measured


def _neighbours(
    cohort: Cohort, column: int, ladders: Sequence[list[int]]
) -> Iterator[NeighbouringSets]:
    by_class = np.split(cohort.shares[:, column], cohort.sizes.cumsum()[:-1])
    for ladder in ladders:
        for upper, lower in pairwise(at for at in ladder if cohort.mark_counts[at, column]):
            found = overlap(by_class[upper], by_class[lower])
            yield NeighbouringSets(
                school=cohort.members[upper].key.school,
                upper=cohort.members[upper].key.name,
                lower=cohort.members[lower].key.name,
                lower_above=round(found.lower_above, 2),
                upper_below=round(found.upper_below, 2),
                order=found.order,
            )
