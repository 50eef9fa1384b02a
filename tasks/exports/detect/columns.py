"""Gives each column of a table its role, from the config, a vendor's profile or the vocabulary."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from classlens.tasks.exports.cells import CodedCells, Mask
from classlens.tasks.exports.detect.arithmetic import FEWEST_ROWS
from classlens.tasks.exports.detect.headers import STATED, SheetTable, role_of, stated_role
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.exports.layout import Column, Rivals, Roles, TableSource
from classlens.tasks.exports.problems import Refusal
from classlens.tasks.exports.scores import is_number
from classlens.tasks.exports.vocabulary import PROFILES, Profile, WordPatterns, first_match
from classlens.tasks.exports.year_groups import YEAR_GROUP
from classlens.tasks.spelling import fold

_LAST_RESORT = 99
_TEXT_ROLES = ("name", "status", "ignore")
_DITTO = frozenset({'"', "''", "”", "〃", ",,", "-do-", "ditto", "idem", "-nt-"})
#: Unlike a name or a footer, an id is one word with a digit or an @ in it.
ID = re.compile(r"[^ \d@]*[\d@][^ ]*")
_FORMATTED_NUMBER = re.compile(r"(\d+)[.,]0|[1-9]\d{0,2}([., ])\d{3}(?:\2\d{3})*")
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_DECIMAL = re.compile(r"\d+[.,]\d*[1-9]")


def assign_roles(table: SheetTable, source: TableSource, job: ReadingJob) -> Roles:
    fitting = _profiles(tuple(column.labels for column in table.columns), job)
    profile = next((own for own in fitting if not own.points_row or _points(own, table)), None)
    sets = {} if profile else _subject_classes(table, job)
    aside = _side_table(table.columns)
    taken = {column.index for column in (*sets.values(), *aside)}
    claims, others = _claims([own for own in table.columns if own.index not in taken], profile, job)
    names, statuses, _ = ([own for _, own in claims.pop(role, [])] for role in _TEXT_ROLES)
    _split_year_from_section(claims)
    labels = {role: best_of(role, rivals, role != "class") for role, rivals in claims.items()}
    found = "vendor" if profile else "vocabulary"
    bases = {role: "config" if min(dict(own)) == STATED else found for role, own in claims.items()}
    classes = claims.pop("class", [])
    unused = [own for role in claims for _, own in claims[role] if own is not labels[role]] + aside
    for attribute in job.attributes:
        if listed := _attribute(attribute, table.columns, job):
            labels.setdefault(attribute, listed)
            if attribute in job.settings.student_groups or not job.is_subject(attribute):
                others = [other for other in others if other is not listed]
    roles = Roles(source, table.rows, labels, bases, names, classes, sets, statuses, others, unused)
    return replace(roles, profile=profile, points=_points(profile, table)) if profile else roles


def _side_table(columns: list[Column]) -> list[Column]:
    """A short table past an empty column, such as a key to the grades, that names its own rows."""
    for gap, first in pairwise(columns[1:-1]):
        if gap.is_empty and not (gap.labels or first.is_empty or first.is_numeric):
            aside, is_named = columns[first.index :], first.cells.is_filled()
            names = len(first.cells.values) - 1
            is_list = names == is_named.sum() > 1 and is_named[:names].all()
            if is_list and all(column.is_sparse for column in aside):
                return aside
    return []


def _claims(
    columns: list[Column], profile: Profile | None, job: ReadingJob
) -> tuple[dict[str, Rivals], list[Column]]:
    """The columns that claim each role, and those that may hold marks."""
    claims: dict[str, Rivals] = defaultdict(list)
    others = []
    for column in columns:
        claim = stated_role(column, job) or _found_role(column, profile, job)
        if claim is None and not column.labels and _follows_name(column, claims):
            claim = "name", 0
        if claim and not column.is_empty:
            role, rank = claim
            cleaned = column if role in _TEXT_ROLES else _without_number_format(column)
            claims[role].append((rank, cleaned))
        # A letter grade both tells of a withdrawal and may be the mark.
        if claim is None or (profile and claim[0] == "status" and column.is_called("grade")):
            others.append(column)
    return claims, others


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
    return roles.with_label(
        "student_id", column.map(lambda text: text if text.strip("-–?. ") else "")
    )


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


@once_per_job
def _profiles(headers: tuple[tuple[str, ...], ...], job: ReadingJob) -> list[Profile]:
    """Those with a signature of which each line matches one of the headers."""

    def fits(signature: WordPatterns) -> bool:
        return len(set(map(signature.rank_among, headers)) - {None}) == len(signature.lines)

    return [profile for profile in PROFILES if any(map(fits, profile.signatures))]


def _points(profile: Profile, table: SheetTable) -> list[str]:
    """The row, just under the header, that says what each assignment is out of."""
    rows = map(table.sheet.row, table.rows[:4])
    labels = profile.points_row
    return next((row for row in rows if any(cell in labels for cell in row)), []) if labels else []


def _found_role(column: Column, profile: Profile | None, job: ReadingJob) -> tuple[str, int] | None:
    if profile:
        return first_match(profile.labels, column.labels)
    settings, words = job.settings, column.words
    stated = (*settings.columns.score, *settings.columns.exam, *settings.student_groups)
    if not words or any(map(job.is_subject, words)) or any(map(column.is_called, stated)):
        return None
    found = role_of(" ".join(words), job) or role_of(words[-1], job)
    if not found or _holds_marks(column, found[0]):
        return None
    meaning = _other_meaning(found[0], column, job)
    return (meaning, _LAST_RESORT) if meaning else found


def _other_meaning(role: str, column: Column, job: ReadingJob) -> str:
    """Some headers, such as `Student`, `Year` and `Period`, mean two things. The cells decide."""
    cells, terms = column.cells, job.terms
    kind, _ = first_match(job.words.two_meanings, column.labels) or ("", 0)
    if role == "name" and _most_of(cells, ID.fullmatch, 0.8):
        return "student_id"
    if role == "year" and cells.share(lambda text: terms.find(text).year_text) > 0.5:
        return "school_year"
    if kind == "class_or_term" and cells.share(lambda text: terms.find(text).unit) > 0.5:
        return "term"
    if kind == "term_or_conduct" and cells.share(lambda text: terms.parse(text).unit) < 0.5:
        return "ignore"
    return "ignore" if kind == "subject_or_conduct" and column.is_numeric else ""


def _split_year_from_section(claims: dict[str, Rivals]) -> None:
    """In `Class 9, Section A`, the class is the year group and the section is the class."""
    rivals = sorted(claims.get("class", []), key=lambda rival: rival[0])
    if len(rivals) < 2 or rivals[0][0] == STATED or "year" in claims:
        return
    years, sections = rivals[0][1].cells, rivals[1][1].cells
    is_divided = len(years.pair(sections).values) > len(years.values)
    if is_divided and years.share(YEAR_GROUP.fullmatch) > 0.9:
        claims["year"], claims["class"] = rivals[:1], rivals[1:]


def _holds_marks(column: Column, role: str) -> bool:
    """Names of classes or subjects are few, even where they are numbers."""
    cells = column.cells
    if role in ("student_id", "row_number") or len(cells.values) <= FEWEST_ROWS:
        return False
    if not all(map(is_number, filter(None, cells.values[:3]))):
        return False
    has_decimals = _most_of(cells, _DECIMAL.fullmatch, 0.3)
    are_small = role != "name" and column.is_numeric and column.highest <= 100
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


def best_of(role: str, rivals: Rivals, is_final: bool = True) -> Column:
    """`is_final`: whether to refuse two that rank alike and differ."""
    if len(rivals) == 1:
        return rivals[0][1]
    (rank, best), (next_rank, second), *_ = sorted(
        rivals, key=lambda rival: (rival[0] != STATED, rival[1].is_sparse, rival[0])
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

    return column.map(plain)


def _attribute(name: str, columns: list[Column], job: ReadingJob) -> Column | None:
    spellings = {key: words for key, words in job.words.attributes.items() if name in words}
    found = (own for own in columns if own.is_called(name) or first_match(spellings, own.labels))
    return next(found, None)


def with_blocks_filled(roles: Roles) -> Roles:
    """Repeats a label that is written, or merged, once for a whole block of rows, or dittoed."""
    blocks = ["school", "school_year", "term", "year", "class", "subject"]
    # In a long table, a student's subjects may make a block too.
    is_long = "subject" in roles.labels and not roles.labels["subject"].is_sparse
    wanted = roles.labels.keys() & {*blocks, *(["student_id"] if is_long else [])}
    students = roles.who[0].cells.is_filled() if is_long and roles.who else None
    filled = cache(lambda column: _filled_down(column, students))
    labels = {role: filled(roles.labels[role]) for role in wanted}
    names = list(map(filled, roles.names)) if is_long else roles.names
    classes = [(rank, filled(column)) for rank, column in roles.classes]
    return replace(roles, labels=roles.labels | labels, names=names, classes=classes)


def _filled_down(column: Column, students: Mask | None) -> Column:
    """`students`: the rows that name one, beside which a label may stand again."""
    cells = column.cells
    if {"", *_DITTO}.isdisjoint(cells.values):
        return column
    is_filled, is_own = cells.is_filled(), ~cells.test(_DITTO.__contains__)
    written = cells.codes[is_filled]
    starts_blocks = np.all(written[1:] != written[:-1]) or np.all(is_filled == students)
    if is_filled[0] and is_filled.mean() <= 0.5 and starts_blocks:
        is_own &= is_filled
    return column.take(np.maximum.accumulate(np.where(is_own, np.arange(len(cells)), 0)))
