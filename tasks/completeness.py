"""Does the newest term look incomplete? Its mail is then held, since none can be recalled."""

from collections.abc import Iterator

import pandas as pd

from classlens.reports.notes import N_, Note
from classlens.tasks.analysis.cohorts import ClassName, natural_order
from classlens.tasks.analysis.lineage import Lineage
from classlens.tasks.exports import Reading

#: A class or subject is missing when it has under this share of the marks that it had.
_LEAST_SHARE = 0.5


_NO_SCHOOL = N_("{term} looks incomplete: there are no marks from {school}.")
_NO_CLASSES = N_("{term} looks incomplete: these classes of {previous} are missing: {classes}.")
_NO_SUBJECT = N_("{term} looks incomplete: {subject} marks are missing for {classes}.")


def find_gaps(reading: Reading, lineage: Lineage) -> tuple[Note, ...]:
    """What each school's previous term had that its newest lacks, with nothing to explain it."""
    terms = [term.name for term in reading.terms]
    gaps = []
    for school, rows in reading.marks.groupby("school", observed=True):
        own = [term for term in terms if term in set(rows["term"].unique())]
        if len(terms) > 1 and own[-1] == terms[-2]:
            gaps.append(_gap(_NO_SCHOOL, str(school), term=terms[-1], school=str(school)))
        if len(own) > 1:
            gaps.extend(_school_gaps(str(school), rows, own[-2], own[-1], reading, lineage))
    return tuple(gaps)


def is_gap(note: Note) -> bool:
    return note.message in (_NO_SCHOOL, _NO_CLASSES, _NO_SUBJECT)


def _school_gaps(
    school: str, rows: pd.DataFrame, previous: str, term: str, reading: Reading, lineage: Lineage
) -> Iterator[Note]:
    old, new = (rows[rows["term"] == name] for name in (previous, term))
    old_years, new_years = _years(old), _years(new)
    links = {name: lineage.links[term, ClassName(school, name)] for name in new_years}
    ended = [name for name in old_years if (previous, ClassName(school, name)) in lineage.ended]
    moves = [
        (old_years[source], new_years[name])
        for name, link in links.items()
        if link.descent != "new"
        for source in list(link.sources)[:1]
    ]
    school_years = {each.name: each.school_year for each in reading.terms}
    new_year = school_years[previous] != school_years[term] or (
        2 * sum(then != now for then, now in moves) > len(moves)
    )
    if new_year:
        # Only the oldest year leaves, and then all of it.
        oldest = max(old_years.values(), key=natural_order)
        leavers = {""} | ({oldest} - {then for then, _ in moves})
        missing = [name for name in ended if old_years[name] not in leavers]
    else:
        missing = [name for name in ended if name not in new_years]
    if missing:
        yield _gap(_NO_CLASSES, school, term=term, previous=previous, classes=_listed(missing))

    had, has = _mark_counts(old), _mark_counts(new)
    lacking: dict[str, list[str]] = {}
    for name, link in links.items():
        for subject, marks in _expected(name, link.predecessor or "", had, has, new_year).items():
            if has[name].get(subject, 0) < _LEAST_SHARE * marks:
                lacking.setdefault(subject, []).append(name)
    for subject, classes in lacking.items():
        yield _gap(_NO_SUBJECT, school, term=term, subject=subject, classes=_listed(classes))


def _expected(
    name: str,
    predecessor: str,
    had: dict[str, dict[str, int]],
    has: dict[str, dict[str, int]],
    new_year: bool,
) -> dict[str, int]:
    """The marks that a class should have in each subject."""
    if not any(has[name].values()):
        return dict.fromkeys(has[name], 1)
    return {} if new_year else had.get(predecessor, {})


def _years(rows: pd.DataFrame) -> dict[str, str]:
    classes = rows[["class", "year"]].drop_duplicates("class")
    return dict(zip(classes["class"], classes["year"], strict=True))


def _mark_counts(rows: pd.DataFrame) -> dict[str, dict[str, int]]:
    counts = rows.groupby(["class", "subject"], observed=True)["score"].count().reset_index()
    by_class: dict[str, dict[str, int]] = {}
    for name, subject, count in counts.itertuples(index=False):
        by_class.setdefault(name, {})[subject] = count
    return by_class


def _listed(names: list[str]) -> str:
    return ", ".join(sorted(names, key=natural_order))


def _gap(message: str, school: str, /, **values: str) -> Note:
    return Note(message=message, values=values, warning=True, school=school)
