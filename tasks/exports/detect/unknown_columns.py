"""Columns under unknown headers that say who or what a row is about, as their cells show."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from classlens.tasks.exports.cells import number_groups
from classlens.tasks.exports.detect.arithmetic import FEWEST_ROWS
from classlens.tasks.exports.detect.columns import ID
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Column, Roles
from classlens.tasks.exports.year_groups import YEAR_GROUP, year_of
from classlens.tasks.spelling import squeeze

#: More distinct values than a column of year groups, terms or subjects is taken to have.
_MOST_LABELS = 40
#: A longer list is likely two classes of one name.
_LARGEST_CLASS = 45
#: A name of two words or more, or a code that is too long for a mark.
_PERSON = re.compile(r"[^\W\d][^\d ]*( [^\d ]+){1,4}|[\w-]*\d{5}[\w-]*")


def with_labels_by_cells(roles: Roles, job: ReadingJob) -> Roles:
    """Finds the students' names, and the subjects or terms that each has several rows for."""
    if roles.profile or not (roles.who or roles.classes):
        return roles
    if not roles.who:
        people = [column for column in roles.others if _lists_people(column, roles, job)][:1]
        others = [column for column in roles.others if column not in people]
        roles = replace(roles, names=people, others=others)

    def is_term(text: str) -> bool:
        term = job.terms.find(text)
        is_clear = term.is_numbered or job.words.terms["seasons"].search(text) is not None
        return is_clear and len(squeeze(term.part_text)) > 2  # `S1` may be anything

    few = [own for own in roles.others if len(own.cells.values) <= _MOST_LABELS and roles.who]
    rules: dict[str, Callable[[str], bool]] = {"subject": job.is_subject, "term": is_term}
    for role, column in product(rules, (column for column in few if not column.is_numeric)):
        keys = [*roles.who, *roles.columns("school", "term", "class", "subject")]
        fits = role not in roles.labels and column.cells.share(rules[role]) > 0.7
        if fits and roles.divides(column, keys):
            roles = roles.with_label(role, column, "vocabulary")
    return roles


def _lists_people(column: Column, roles: Roles, job: ReadingJob) -> bool:
    cells, classes = column.cells, roles.label("class")
    if "" in cells.values or len(cells.values) < FEWEST_ROWS * len(classes.values):
        return False
    is_remark = job.words.not_marks.search(column.title) and not ID.fullmatch(cells[0])
    return not is_remark and all(map(_PERSON.fullmatch, cells.values[:50]))


def with_grade_as_year(roles: Roles, job: ReadingJob) -> Roles:
    """`Grade` is the year group where it holds years and other columns hold the marks."""
    grade = next((column for column in roles.others if column.is_called("grade")), None)
    if grade is None or roles.profile or "year" in roles.labels:
        return roles
    years, classes = grade.cells, roles.label("class")
    rest = [column.cells for column in roles.others if column is not grade]
    has_rival = any(cells.share(lambda text: text[0].isdigit()) > 0.5 for cells in rest)
    has_rival &= not any(map(grade.is_called, job.settings.columns.score))
    # Marks from 1 to 10 look like years, but vary from row to row and within a class.
    is_steady = len(years.pair(classes).values) < 2 * len(classes.values)
    is_steady |= years.count_changes() < 0.3 * len(years)
    is_year = has_rival and is_steady and years.share(YEAR_GROUP.fullmatch) > 0.9
    return roles.with_label("year", grade, "arithmetic") if is_year else roles


def with_dividing_column(roles: Roles, job: ReadingJob) -> Roles:
    """A column that stands in blocks, with the same classes in each, tells those classes apart.

    It is read if it holds year groups. Whether it holds schools, shifts or terms is asked.
    """
    if roles.profile or not roles.classes:
        return roles
    lacks_year = "year" not in roles.labels and not any(map(year_of, roles.values("class")))
    for column in (column for column in roles.others if not job.is_subject(column.title)):
        cells = column.cells
        if not 1 < len(cells.values) <= _MOST_LABELS or "" in cells.values:
            continue
        sizes = np.bincount(number_groups(roles.papers, cells.codes))
        if len(sizes) <= max(roles.papers.max() + 1, len(cells.values)) or sizes.min() < 5:
            continue
        is_barred = job.words.not_marks.search(column.title)
        in_blocks = cells.count_changes() < len(sizes)
        is_label = in_blocks or not (column.is_numeric or is_barred)
        if lacks_year and is_label and all(map(YEAR_GROUP.fullmatch, cells.values)):
            job.problems.ask(roles.file, "year_group", header=column.title)
            return roles.with_label("year", column, "likely")
        # Within one class, the boys may well be listed before the girls.
        is_outer = cells.count_changes() < len(cells.values) or 2 * sizes.mean() > _LARGEST_CLASS
        if in_blocks and is_outer and not is_barred:
            job.problems.ask(roles.file, "dividing_column", header=column.title)
    return roles
