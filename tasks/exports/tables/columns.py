"""Gives each column of a table its role, from the config, a vendor's profile or the vocabulary."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from classlens.configs.vocabulary import Profile, Words, fold
from classlens.tasks.exports.cells import Cells, Indices, Mask
from classlens.tasks.exports.findings import Refusal
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.scores import is_number
from classlens.tasks.exports.tables.layout import (
    STATED,
    Column,
    Table,
    role_of,
    stated_role,
    unbracketed,
)

_LAST_RESORT = 99
#: Unlike a name or a footer, an id is one word with a digit or an @ in it.
ID = re.compile(r"[^ \d@]*[\d@][^ ]*")
_FORMATTED_NUMBER = re.compile(r"(\d+)[.,]0|[1-9]\d{0,2}([., ])\d{3}(?:\2\d{3})*")
_DECIMAL = re.compile(r"\d+[.,]\d*[1-9]")
_YEAR_GROUP = re.compile(r"(?i)(?:[^\W\d]{2,} ?|y)?(0?[1-9]|1[0-3])(?:st|nd|rd|th)?|[kr]g?|[ivx]+")


@dataclass(frozen=True)
class Roles:
    height: int
    #: The one column for each role or attribute that the table has.
    labels: dict[str, Column]
    names: list[Column]
    #: Columns that may hold marks.
    others: list[Column]
    profile: Profile | None
    #: What each assignment is out of, by column index, where the mark is a percent of points.
    points: dict[int, str]
    #: The class column of each subject that has its own, by the subject's key.
    sets: dict[str | int, Column]

    def columns(self, *roles: str) -> list[Column]:
        return [self.labels[role] for role in roles if role in self.labels]

    def values(self, role: str) -> list[str]:
        return self.labels[role].cells.values if role in self.labels else []

    def take(self, rows: Indices | Mask) -> "Roles":
        return replace(
            self,
            height=int(rows.sum()) if rows.dtype == bool else len(rows),
            labels={role: column.take(rows) for role, column in self.labels.items()},
            names=[column.take(rows) for column in self.names],
            others=[column.take(rows) for column in self.others],
            sets={subject: column.take(rows) for subject, column in self.sets.items()},
        )


def assign_roles(table: Table, job: Job) -> Roles:
    profile = next((each for each in job.words.profiles if _fits(each, table)), None)
    claims: dict[str, list[tuple[int, Column]]] = defaultdict(list)
    others = []
    sets = {} if profile else _subject_classes(table, job)
    for column in (column for column in table.columns if column not in sets.values()):
        claim = stated_role(column, job) or _found_role(column, profile, job)
        if claim is None and not column.labels and _follows_name(column, claims):
            claim = "name", 0
        if claim:
            claims[claim[0]].append((claim[1], column))
        # A letter grade both tells of a withdrawal and may be the mark.
        if claim is None or (profile and claim[0] == "status"):
            others.append(column)
    names = [column for _, column in claims.pop("name", []) if any(column.cells.values)]
    claims.pop("ignore", None)
    _split_year_from_section(claims)
    labels = {role: best for role, rivals in claims.items() if (best := _best(role, rivals))}
    labels = {role: _without_number_format(column) for role, column in labels.items()}
    for attribute in job.attributes:
        if found := _attribute(attribute, [*others, *labels.values()], job):
            labels.setdefault(attribute, found)
            if attribute in job.settings.student_groups or not job.is_subject(attribute):
                others = [column for column in others if column is not found]
    points = _points(profile, table) if profile else {}
    roles = Roles(len(table.rows), labels, names, others, profile, points, sets)
    return _with_year_group(roles, job)


def _subject_classes(table: Table, job: Job) -> dict[str | int, Column]:
    """Columns such as `Maths Set`, whose subject heads another column too."""
    found: dict[str | int, Column] = {}
    for column in table.columns:
        header = " ".join(column.words)
        word = job.words.subject_classes.search(header)
        if not word or stated_role(column, job) or role_of(header, job):
            continue
        subject = header.replace(header[slice(*word.span())], "").strip(" -–_/:,.()")
        rest = (" ".join(other.words) for other in table.columns if other is not column)
        is_subject = job.is_subject(subject) or any(
            f"{fold(other)} ".startswith(f"{fold(subject)} ") for other in rest
        )
        are_groups = 2 * len(column.cells.values) <= max(len(table.rows), 8)
        has_decimals = column.cells.share(_DECIMAL.fullmatch) > 0
        if subject and is_subject and are_groups and not has_decimals:
            found.setdefault(job.subject_key(subject), _without_number_format(column))
    return found


def rank_in(words: Words, column: Column) -> int | None:
    texts = (text for label in column.labels for text in (label, unbracketed(label)))
    return next((rank for text in texts if (rank := words.rank(text)) is not None), None)


def _fits(profile: Profile, table: Table) -> bool:
    met = {rank_in(profile.signature, column) for column in table.columns}
    if not met.issuperset(range(len(profile.signature.lines))):
        return False
    return not profile.points_row or bool(_points(profile, table))


def _points(profile: Profile, table: Table) -> dict[int, str]:
    """The row, just under the header, that says what each assignment is out of."""
    for row in range(min(len(table.rows), 4)):
        cells = {column.index: column.cells[row] for column in table.columns}
        if any(cell in profile.points_row for cell in cells.values()):
            return cells
    return {}


def _found_role(column: Column, profile: Profile | None, job: Job) -> tuple[str, int] | None:
    if profile:
        ranks = ((role, rank_in(words, column)) for role, words in profile.labels.items())
        return next(((role, rank) for role, rank in ranks if rank is not None), None)
    is_chosen = any(map(column.is_called, job.settings.columns.score + job.settings.columns.exam))
    is_chosen |= any(map(column.is_called, job.settings.student_groups))
    if is_chosen or not column.words or any(map(job.is_subject, column.words)):
        return None
    found = role_of(" ".join(column.words), job) or role_of(column.words[-1], job)
    return _by_content(found, column, job) if found else None


def _by_content(claim: tuple[str, int], column: Column, job: Job) -> tuple[str, int]:
    """Some headers, such as `Student` and `Year`, mean two things."""
    role, cells = claim[0], column.cells
    if role == "name" and _sample(cells).share(ID.fullmatch) > 0.8:
        return "student_id", _LAST_RESORT
    if role == "year" and cells.share(lambda text: job.terms.find(text).year_text) > 0.5:
        return "school_year", _LAST_RESORT
    if column.is_called("period") and cells.share(lambda text: job.terms.find(text).unit) > 0.5:
        return "term", _LAST_RESORT
    # In French it is the subject, and in English a mark for conduct.
    if column.is_called("discipline") and cells.share(is_number) > 0.5:
        return "ignore", _LAST_RESORT
    # In Vietnam, HK is short both for the term and for conduct.
    if column.is_called("hk") and cells.share(lambda text: job.terms.parse(text).unit) < 0.5:
        return "ignore", _LAST_RESORT
    return claim


def _sample(cells: Cells[str]) -> Cells[str]:
    return cells.take(np.arange(0, len(cells), len(cells) // 1000 + 1))


def _follows_name(column: Column, claims: dict[str, list[tuple[int, Column]]]) -> bool:
    """One merged header often covers the family name and the given name."""
    follows = any(name.index == column.index - 1 for _, name in claims.get("name", []))
    return follows and column.cells.share(lambda text: text[0].isalpha()) > 0.5


def _split_year_from_section(claims: dict[str, list[tuple[int, Column]]]) -> None:
    """In `Class 9, Section A`, the class is the year group and the section is the class."""
    rivals = sorted(claims.get("class", []), key=lambda rival: rival[0])
    if len(rivals) < 2 or rivals[0][0] == STATED or "year" in claims:
        return
    years, sections = rivals[0][1].cells, rivals[1][1].cells
    is_divided = len(years.pair(sections).values) > len(years.values)
    if is_divided and years.share(_YEAR_GROUP.fullmatch) > 0.9:
        claims["year"], claims["class"] = rivals[:1], rivals[1:]


def _best(role: str, rivals: list[tuple[int, Column]]) -> Column | None:
    filled = [(rank, column) for rank, column in rivals if any(column.cells.values)]
    if len(filled) < 2:
        return filled[0][1] if filled else None
    (rank, best), (next_rank, second), *_ = sorted(
        filled, key=lambda rival: (rival[0] != STATED, _is_sparse(rival[1]), rival[0])
    )
    groups_alike = len(best.cells.pair(second.cells).values) == len(best.cells.values)
    if rank == next_rank and role in ("class", "term", "subject", "school") and not groups_alike:
        raise Refusal(
            f"both could give the {role}, and they differ",
            f"Say which does, as in `columns: {{{role}: column {best.letter}}}`.",
            at=f"columns {best.place} and {second.place}",
        )
    return best


def _without_number_format(column: Column) -> Column:
    """A spreadsheet that takes an id or a class for a number writes 7100.0 or 7,100."""
    if column.cells.is_plain:
        return column

    def plain(text: str) -> str:
        number = _FORMATTED_NUMBER.fullmatch(text)
        return re.sub(r"\D", "", number[1] or text) if number else text.removeprefix("'")

    return replace(column, cells=column.cells.map(plain))


def _is_sparse(column: Column) -> bool:
    return bool(column.cells.test(bool).mean() < 0.5)


def _attribute(name: str, columns: list[Column], job: Job) -> Column | None:
    spellings = next((words for words in job.words.attributes.values() if name in words), Words())
    return next(
        (each for each in columns if each.is_called(name) or rank_in(spellings, each) is not None),
        None,
    )


def _with_year_group(roles: Roles, job: Job) -> Roles:
    """`Grade` is the year group where it holds years and other columns hold the marks."""
    grade = next((column for column in roles.others if column.is_called("grade")), None)
    if grade is None or roles.profile or "year" in roles.labels:
        return roles
    if any(map(grade.is_called, job.settings.columns.score)):
        return roles
    rest = [column for column in roles.others if column is not grade]
    has_rival = any(column.cells.share(lambda text: text[0].isdigit()) > 0.5 for column in rest)
    if has_rival and grade.cells.share(_YEAR_GROUP.fullmatch) > 0.9 and _is_steady(grade, roles):
        return replace(roles, labels=roles.labels | {"year": grade}, others=rest)
    return roles


def _is_steady(column: Column, roles: Roles) -> bool:
    """Marks from 1 to 10 look like years, but vary from row to row and within a class."""
    cells = column.cells
    classes = roles.labels["class"].cells if "class" in roles.labels else None
    if classes and len(cells.pair(classes).values) < 2 * len(classes.values):
        return True
    return bool((cells.codes[1:] != cells.codes[:-1]).sum() < 0.3 * len(cells))
