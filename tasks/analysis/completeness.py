"""Does the newest term look incomplete? Its mail is then held, since none can be recalled."""

from collections.abc import Iterator

import pandas as pd

from classlens.reports.saved.base import N_, Note
from classlens.tasks.analysis.cohorts import ClassName, natural_order
from classlens.tasks.analysis.lineage import Lineage, Link
from classlens.tasks.exports import Reading

#: Absences can halve a small class's marks, but seldom take this many.
_MANY_MARKS = 15

_NO_SCHOOL = N_("{term} looks incomplete: this school has no marks.")
_NO_CLASSES = N_("{term} looks incomplete: these classes of {previous} are missing: {classes}.")
_NO_SUBJECTS = N_("{term} looks incomplete: marks in {subjects} are missing for class {classes}.")

Marks = dict[str, dict[str, int]]


def find_gaps(reading: Reading, lineage: Lineage) -> tuple[Note, ...]:
    """What each school's previous term had that its newest lacks, with nothing to explain it."""
    terms = [term.name for term in reading.terms]
    gaps = []
    for school, rows in reading.marks.groupby("school", observed=True):
        present = set(rows["term"].unique())
        own = [term for term in terms if term in present]
        if len(terms) > 1 and own[-1] == terms[-2]:
            gaps.append(_gap(_NO_SCHOOL, str(school), term=terms[-1]))
        if len(own) > 1:
            gaps.extend(_school_gaps(str(school), rows, own[-2], own[-1], reading, lineage))
    return tuple(gaps)


def is_gap(note: Note) -> bool:
    return note.message in (_NO_SCHOOL, _NO_CLASSES, _NO_SUBJECTS)


def _school_gaps(
    school: str, rows: pd.DataFrame, previous: str, term: str, reading: Reading, lineage: Lineage
) -> Iterator[Note]:
    old, new = (rows[rows["term"] == name] for name in (previous, term))
    old_years, new_years = _years(old), _years(new)
    links = {name: lineage.links[term, ClassName(school, name)] for name in new_years}
    ended = [name for name in old_years if (previous, ClassName(school, name)) in lineage.ended]
    moves = [
        (old_years[next(iter(link.sources))], new_years[name])
        for name, link in links.items()
        if link.descent != "new"
    ]
    school_years = {each.name: each.school_year for each in reading.terms}
    most_moved_up = 2 * sum(then != now for then, now in moves) > len(moves)
    is_new_year = most_moved_up or school_years[previous] != school_years[term]
    if is_new_year:
        # Only the oldest year leaves, and then all of it.
        oldest = max(old_years.values(), key=natural_order)
        leavers = {""} | ({oldest} - {then for then, _ in moves})
        missing = [name for name in ended if old_years[name] not in leavers]
    else:
        missing = [name for name in ended if name not in new_years]
    if missing:
        yield _gap(_NO_CLASSES, school, term=term, previous=previous, classes=_listed(missing))

    had = {} if is_new_year else _mark_counts(old)
    for subjects, classes in _lacking(links, had, _mark_counts(new)).items():
        yield _gap(_NO_SUBJECTS, school, term=term, subjects=subjects, classes=_listed(classes))


def _lacking(links: dict[str, Link], had: Marks, has: Marks) -> dict[str, list[str]]:
    """Classes, by the subjects in which they have lost all or most of their marks."""
    lacking: dict[str, list[str]] = {}
    for name, link in links.items():
        is_blank = not any(has[name].values())
        expected = dict.fromkeys(has[name], 1) if is_blank else had.get(link.predecessor or "", {})
        lost = [each for each, then in expected.items() if _is_lost(then, has[name].get(each, 0))]
        if lost:
            lacking.setdefault(_listed(lost), []).append(name)
    return lacking


def _is_lost(then: int, now: int) -> bool:
    return 2 * now < then and (now == 0 or then - now >= _MANY_MARKS)


def _years(rows: pd.DataFrame) -> dict[str, str]:
    classes = rows[["class", "year"]].drop_duplicates("class")
    return dict(zip(classes["class"], classes["year"], strict=True))


def _mark_counts(rows: pd.DataFrame) -> Marks:
    """By class, then subject."""
    counts = rows.groupby(["class", "subject"], observed=True)["score"].count().reset_index()
    by_class: Marks = {}
    for name, subject, count in counts.itertuples(index=False):
        by_class.setdefault(name, {})[subject] = count
    return by_class


def _listed(names: list[str]) -> str:
    return ", ".join(sorted(names, key=natural_order))


def _gap(message: str, school: str, **values: str) -> Note:
    return Note(message=message, values=values, warning=True, school=school)
