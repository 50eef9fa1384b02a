"""Gives each column of a table its role, from the config, a vendor's profile or the vocabulary."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np

from classlens.tasks.exports.cells import CodedCells
from classlens.tasks.exports.detect.arithmetic import FEWEST_ROWS
from classlens.tasks.exports.detect.headers import (
    STATED,
    Column,
    SheetTable,
    role_of,
    stated_role,
    unbracketed,
)
from classlens.tasks.exports.detect.roles import Rivals, Roles
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.exports.problems import Refusal
from classlens.tasks.exports.scores import is_number
from classlens.tasks.exports.vocabulary import Profile, WordPatterns
from classlens.tasks.spelling import fold

_LAST_RESORT = 99
#: Unlike a name or a footer, an id is one word with a digit or an @ in it.
ID = re.compile(r"[^ \d@]*[\d@][^ ]*")
YEAR_GROUP = re.compile(r"(?i)(?:[^\W\d]+[ .-]?)?(0?[1-9]|1[0-3])(?:st|nd|rd|th)?|[kr]g?|[ivx]+")
_FORMATTED_NUMBER = re.compile(r"(\d+)[.,]0|[1-9]\d{0,2}([., ])\d{3}(?:\2\d{3})*")
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_DECIMAL = re.compile(r"\d+[.,]\d*[1-9]")


def assign_roles(table: SheetTable, job: ReadingJob) -> Roles:
    fitting = _profiles(tuple(column.labels for column in table.columns), job)
    profile = next((own for own in fitting if not own.points_row or _points(own, table)), None)
    sets = {} if profile else _subject_classes(table, job)
    in_sets = {column.index for column in sets.values()}
    claims: dict[str, Rivals] = defaultdict(list)
    others = []
    for column in (column for column in table.columns if column.index not in in_sets):
        claim = stated_role(column, job) or _found_role(column, profile, job)
        if claim is None and not column.labels and _follows_name(column, claims):
            claim = "name", 0
        if claim and any(column.cells.values):
            is_text = claim[0] in ("name", "status", "ignore")
            claims[claim[0]].append(
                (claim[1], column if is_text else _without_number_format(column))
            )
        # A letter grade both tells of a withdrawal and may be the mark.
        if claim is None or (profile and claim[0] == "status" and column.is_called("grade")):
            others.append(column)
    names, statuses, _ = (
        [column for _, column in claims.pop(role, [])] for role in ("name", "status", "ignore")
    )
    _split_year_from_section(claims)
    classes = claims.get("class", [])
    labels = {role: best_of(role, rivals, role != "class") for role, rivals in claims.items()}
    found = "vendor" if profile else "vocabulary"
    bases = {role: "config" if min(dict(own)) == STATED else found for role, own in claims.items()}
    claimed = [column for role, own in claims.items() if role != "class" for _, column in own]
    unused = [column for column in claimed if column not in labels.values()]
    for attribute in job.attributes:
        if listed := _attribute(attribute, table.columns, job):
            labels.setdefault(attribute, listed)
            if attribute in job.settings.student_groups or not job.is_subject(attribute):
                others = [other for other in others if other is not listed]
    points = _points(profile, table) if profile else {}
    roles = Roles(
        len(table.rows),
        labels,
        bases,
        names,
        classes,
        sets,
        statuses,
        others,
        unused,
        profile,
        points,
    )
    return _with_year_group(roles, job)


def with_sound_ids(roles: Roles) -> Roles:
    """A dash is no id, and one that a spreadsheet has rounded is of no use."""
    column = roles.labels.get("student_id")
    if column is None or column.cells.is_plain:
        return roles
    if rounded := next(filter(_ROUNDED_ID.fullmatch, column.cells.values), None):
        raise Refusal(
            "a spreadsheet has rounded the ids, so students can no longer be told apart",
            "Export the file again, and do not save it from Excel.",
            at=f"column {column.place}",
            found=rounded,
        )
    ids = column.cells.map(lambda text: text if text.strip("-–?. ") else "")
    return replace(roles, labels=roles.labels | {"student_id": replace(column, cells=ids)})


def _subject_classes(table: SheetTable, job: ReadingJob) -> dict[Hashable, Column]:
    """Columns such as `Maths Set`, whose subject heads another column too."""
    found: dict[Hashable, Column] = {}
    for column in table.columns:
        subject = _beside_class_word(" ".join(column.words), job)
        if not subject or stated_role(column, job):
            continue
        rest = (" ".join(other.words) for other in table.columns if other is not column)
        is_subject = job.is_subject(subject) or any(
            f"{fold(other)} ".startswith(f"{fold(subject)} ") for other in rest
        )
        are_groups = 2 * len(column.cells.values) <= max(len(table.rows), 8)
        has_decimals = column.cells.share(_DECIMAL.fullmatch) > 0
        if is_subject and are_groups and not has_decimals:
            found.setdefault(job.subject_key(subject), _without_number_format(column))
    return found


@once_per_job
def _beside_class_word(header: str, job: ReadingJob) -> str:
    word = job.words.subject_classes.search(header)
    if not word or role_of(header, job):
        return ""
    return (header[: word.start()] + header[word.end() :]).strip(" -–_/:,.()")


def rank_in(words: WordPatterns, column: Column) -> int | None:
    return _rank_in(words, column.labels)


def _rank_in(words: WordPatterns, labels: tuple[str, ...]) -> int | None:
    texts = (text for label in labels for text in (label, unbracketed(label)))
    return next((rank for text in texts if (rank := words.rank(text)) is not None), None)


@once_per_job
def _profiles(headers: tuple[tuple[str, ...], ...], job: ReadingJob) -> list[Profile]:
    """Those with a signature of which each line matches one of the headers."""

    def fits(signature: WordPatterns) -> bool:
        return len({_rank_in(signature, labels) for labels in headers} - {None}) == len(
            signature.lines
        )

    return [profile for profile in job.words.profiles if any(map(fits, profile.signatures))]


def _points(profile: Profile, table: SheetTable) -> dict[int, str]:
    """The row, just under the header, that says what each assignment is out of."""
    for row in range(min(len(table.rows), 4)):
        cells = {column.index: column.cells[row] for column in table.columns}
        if any(cell in profile.points_row for cell in cells.values()):
            return cells
    return {}


def _found_role(column: Column, profile: Profile | None, job: ReadingJob) -> tuple[str, int] | None:
    if profile:
        ranks = ((role, rank_in(words, column)) for role, words in profile.labels.items())
        return next(((role, rank) for role, rank in ranks if rank is not None), None)
    is_chosen = any(map(column.is_called, job.settings.columns.score + job.settings.columns.exam))
    is_chosen |= any(map(column.is_called, job.settings.student_groups))
    found = None if is_chosen else _role_by_header(tuple(column.words), job)
    return _by_content(found, column, job) if found else None


@once_per_job
def _role_by_header(words: tuple[str, ...], job: ReadingJob) -> tuple[str, int] | None:
    if not words or any(map(job.is_subject, words)):
        return None
    return role_of(" ".join(words), job) or role_of(words[-1], job)


def _by_content(claim: tuple[str, int], column: Column, job: ReadingJob) -> tuple[str, int] | None:
    """Some headers, such as `Student`, `Year` and `Course`, mean two things."""
    role, cells = claim[0], column.cells
    if role not in ("student_id", "row_number") and _holds_marks(column, role):
        return None
    if role == "name":
        return ("student_id", _LAST_RESORT) if _most_of(cells, ID.fullmatch, 0.8) else claim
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


def _holds_marks(column: Column, role: str) -> bool:
    """Names of classes or subjects are few, even where they are numbers."""
    cells = column.cells
    if len(cells.values) <= FEWEST_ROWS or not all(map(is_number, filter(None, cells.values[:3]))):
        return False
    has_decimals = _most_of(cells, _DECIMAL.fullmatch, 0.3)
    are_small = role != "name" and column.is_numeric and np.nanmax(column.numbers) <= 100
    are_many = role == "subject" or 3 * len(cells.values) > min(len(cells), 150)
    return bool(are_many and (has_decimals or (are_small and len(cells.values) > 13)))


def _most_of(cells: CodedCells[str], rule: Callable[[str], object], share: float) -> bool:
    """Whether the rule holds for more than that share of a dozen of the distinct values."""
    sample = list(filter(None, cells.values[:: len(cells.values) // 12 + 1]))
    return sum(map(bool, map(rule, sample))) > share * len(sample)


def _follows_name(column: Column, claims: dict[str, Rivals]) -> bool:
    """One merged header often covers the family name and the given name."""
    follows = any(name.index == column.index - 1 for _, name in claims.get("name", []))
    return follows and column.cells.share(lambda text: text[0].isalpha()) > 0.5


def _split_year_from_section(claims: dict[str, Rivals]) -> None:
    """In `Class 9, Section A`, the class is the year group and the section is the class."""
    rivals = sorted(claims.get("class", []), key=lambda rival: rival[0])
    if len(rivals) < 2 or rivals[0][0] == STATED or "year" in claims:
        return
    years, sections = rivals[0][1].cells, rivals[1][1].cells
    is_divided = len(years.pair(sections).values) > len(years.values)
    if is_divided and years.share(YEAR_GROUP.fullmatch) > 0.9:
        claims["year"], claims["class"] = rivals[:1], rivals[1:]


def best_of(role: str, rivals: Rivals, is_final: bool = True) -> Column:
    """`is_final`: whether to refuse two that rank alike and differ."""
    if len(rivals) == 1:
        return rivals[0][1]
    (rank, best), (next_rank, second), *_ = sorted(
        rivals, key=lambda rival: (rival[0] != STATED, _is_sparse(rival[1]), rival[0])
    )
    groups_alike = len(best.cells.pair(second.cells).values) == len(best.cells.values)
    is_tie = rank == next_rank and role in ("class", "term", "subject", "school")
    if is_final and is_tie and not groups_alike:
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
    return bool(column.cells.is_filled().mean() < 0.5)


def _attribute(name: str, columns: list[Column], job: ReadingJob) -> Column | None:
    spellings = next(
        (words for words in job.words.attributes.values() if name in words), WordPatterns()
    )
    return next(
        (
            column
            for column in columns
            if column.is_called(name) or rank_in(spellings, column) is not None
        ),
        None,
    )


def _with_year_group(roles: Roles, job: ReadingJob) -> Roles:
    """`Grade` is the year group where it holds years and other columns hold the marks."""
    grade = next((column for column in roles.others if column.is_called("grade")), None)
    if grade is None or roles.profile or "year" in roles.labels:
        return roles
    if any(map(grade.is_called, job.settings.columns.score)):
        return roles
    rest = [column for column in roles.others if column is not grade]
    has_rival = any(column.cells.share(lambda text: text[0].isdigit()) > 0.5 for column in rest)
    if has_rival and grade.cells.share(YEAR_GROUP.fullmatch) > 0.9 and _is_steady(grade, roles):
        return roles.with_label("year", grade, "arithmetic")
    return roles


def _is_steady(column: Column, roles: Roles) -> bool:
    """Marks from 1 to 10 look like years, but vary from row to row and within a class."""
    cells = column.cells
    classes = roles.labels["class"].cells if "class" in roles.labels else None
    if classes and len(cells.pair(classes).values) < 2 * len(classes.values):
        return True
    return bool((cells.codes[1:] != cells.codes[:-1]).sum() < 0.3 * len(cells))
