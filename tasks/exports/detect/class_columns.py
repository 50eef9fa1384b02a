"""Settles which column gives the classes, and repairs what exports do to their names."""

import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.batch import TableSource
from classlens.tasks.exports.cells import CodedCells, number_groups
from classlens.tasks.exports.detect.arithmetic import are_bands, row_means
from classlens.tasks.exports.detect.columns import YEAR_GROUP, best_of
from classlens.tasks.exports.detect.headers import Column
from classlens.tasks.exports.detect.roles import Rivals, Roles
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import Refusal, listed
from classlens.tasks.exports.year_groups import year_of

#: A date cell, and the ways in which Excel writes one to CSV.
_DATE_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y")
#: A date that has lost its format is a count of days. These are 2015 to 2035.
_DAY_COUNTS = range(42_005, 49_675)
_DAY_ZERO = datetime(1899, 12, 30)
_AND = re.compile(r",? and |, ?")
_MOST_BANDS = 8


def with_settled_classes(roles: Roles, source: TableSource, job: ReadingJob) -> Roles:
    if not roles.classes:
        return _with_years_as_classes(roles) if job.settings.student_groups else roles
    rivals = roles.classes
    if roles.bases["class"] != "config" and not roles.profile:
        rivals = _without_bands(roles, source, job)
    if len(rivals) > 1 and roles.bases["class"] != "config":
        roles, rivals = _with_teaching_groups(roles, rivals, source, job)
    column = best_of("class", rivals)
    unused = [other for _, other in roles.classes if other not in (column, *roles.sets.values())]
    roles = _unswapped(roles, column)
    column = roles.labels["class"]
    # A vendor's section numbers may look like dates by chance.
    are_sections = roles.profile and "".join(column.cells.values).isdecimal()
    cells = column.cells if are_sections else _without_dates(column, source, job)
    if roles.profile and roles.profile.joins_classes:
        cells = _one_class_each(cells, source, job)
    labels = roles.labels | {"class": replace(column, cells=cells)}
    return _with_year_column(
        replace(roles, labels=labels, unused=roles.unused + unused), source, job
    )


def _with_years_as_classes(roles: Roles) -> Roles:
    """Groups of students can be compared within a year group that has no classes."""
    if "year" not in roles.labels or roles.sets:
        return roles
    year = roles.labels["year"]
    names = year.cells.map(lambda text: f"Year {text}" if text.isdecimal() else text)
    return roles.with_label("class", replace(year, cells=names), roles.bases["year"])


def _without_bands(roles: Roles, source: TableSource, job: ReadingJob) -> Rivals:
    """A column headed `Class` may hold each student's result, such as L, M or H."""
    rivals = []
    for rank, column in roles.classes:
        names = [name for name in column.cells.values if name]
        is_named_so = len(names) > 1 and all(name in job.words.cells["bands"] for name in names)
        may_be = len(names) <= _MOST_BANDS and not any(map(year_of, names))
        if len(roles.classes) > 1 and rank > min(dict(roles.classes)) and not is_named_so:
            may_be = False  # it would not be used anyway
        is_cut = may_be and _cuts_the_marks(column, roles)
        has_rival = len(roles.classes) > 1
        if (is_cut and not is_named_so) or (is_named_so and not (is_cut or has_rival)):
            use = "It is not used." if has_rival else "It is read as the classes."
            question = (
                f"By their names or their marks, the groups under {quoted(column.title)} could be "
                f"bands of results. {use} Is that right? If not, name the column that holds the "
                "classes with `columns: {class: HEADER}`."
            )
            job.problems.ask(source.file, f"bands or classes in {column.title}", question)
        if not (is_cut and is_named_so) and not (has_rival and (is_cut or is_named_so)):
            rivals.append((rank, column))
    if not rivals:
        raise Refusal(
            "it holds bands of results, and nothing else says which class these students are in",
            "Name the column that holds the classes with `columns: {class: HEADER}`, or leave this "
            "one out with `columns: {ignore: HEADER}` if the file's name gives the class.",
            at=f"column {roles.classes[0][1].place}",
        )
    return rivals


def _cuts_the_marks(column: Column, roles: Roles) -> bool:
    marks = [other.numbers for other in roles.others if other.is_numeric]
    # A column that only rises, such as a row number, would tell any sorted classes apart.
    marks = [own for own in marks if np.any(np.diff(own) < 0) and len(np.unique(own)) > _MOST_BANDS]
    groups = number_groups(column.cells.codes)
    is_sorted = np.count_nonzero(np.diff(groups)) < len(column.cells.values)
    wanted = [row_means(marks), *([] if is_sorted else marks)] if marks else []
    return any(are_bands(own, groups) for own in wanted)


def _with_teaching_groups(
    roles: Roles, rivals: Rivals, source: TableSource, job: ReadingJob
) -> tuple[Roles, Rivals]:
    """In a long table, a column that changes with a student's subject outranks their form."""
    if not {"subject", "student_id"} <= roles.labels.keys():
        return roles, rivals
    keys = [column.cells.codes for column in roles.columns("school", "term", "student_id")]
    students = number_groups(*keys)

    def varies(column: Column) -> bool:
        return bool(number_groups(students, column.cells.codes).max() > 1.3 * students.max())

    groups = [rival for rival in rivals if varies(rival[1])]
    forms = [rival for rival in rivals if rival not in groups]
    if not (groups and forms):
        return roles, rivals
    column = best_of("class", groups)
    sets: dict[Hashable, Column] = {job.subject_key(""): column}
    if min(rank for rank, _ in forms) == 0:  # it displaces a column that is headed `Class`
        question = (
            f"Does {quoted(column.title)} hold each subject's classes? It changes with the "
            f"subject, and is read so. If not, add `columns: {{ignore: {quoted(column.title)}}}`."
        )
        job.problems.ask(source.file, f"classes in {column.title}", question)
    return replace(roles, sets=sets), forms


def _unswapped(roles: Roles, column: Column) -> Roles:
    """A row with its name and class swapped would make a class of a child's name."""
    classes, names = column.cells, list(roles.names)
    sizes = classes.counts()
    if min(sizes.values()) <= 2 < max(sizes.values()):
        is_rare = classes.test(lambda text: sizes[text] <= 2)
        for at, name in enumerate(names):
            is_swapped = is_rare & name.cells.test(lambda text: text and sizes.get(text, 0) > 2)
            names[at] = replace(name, cells=classes.where(is_swapped, name.cells))
            classes = name.cells.where(is_swapped, classes)
    elif column is roles.labels["class"]:
        return roles
    return replace(
        roles, labels=roles.labels | {"class": replace(column, cells=classes)}, names=names
    )


def _with_year_column(roles: Roles, source: TableSource, job: ReadingJob) -> Roles:
    """Beside classes A, B and C, a column of 7s and 8s in blocks is likely their year group."""
    classes = roles.labels["class"].cells
    if "year" in roles.labels or roles.profile or any(map(year_of, classes.values)):
        return roles
    for column in roles.others:
        years = column.cells
        if not 1 < len(years.values) <= 13 or not all(map(YEAR_GROUP.fullmatch, years.values)):
            continue
        both = years.pair(classes)
        is_crossed = len(both.values) > max(len(classes.values), len(years.values))
        in_blocks = np.count_nonzero(np.diff(years.codes)) < len(both.values)
        is_year = in_blocks or (
            not column.is_numeric and not job.words.not_marks.search(column.title)
        )
        if is_crossed and is_year and min(both.counts().values()) >= 5:
            if job.is_subject(column.title):
                continue
            question = (
                f"Does {quoted(column.title)} hold the year group? It is read so, which parts the "
                f"classes by year. If not, add `columns: {{ignore: {quoted(column.title)}}}`."
            )
            job.problems.ask(source.file, f"year group in {column.title}", question)
            return roles.with_label("year", column, "likely")
    return roles


def _without_dates(column: Column, source: TableSource, job: ReadingJob) -> CodedCells[str]:
    """Excel turns a typed 10/1 into 10 January or 1 October. Only one reading numbers from 1."""
    dates = {name: pair for name in column.cells.values if (pair := _day_and_month(name))}
    if not dates:
        return column.cells
    swapped = {name: (month, day) for name, (day, month) in dates.items()}
    readings = [order for order in (dates, swapped) if _numbers_from_one(list(order.values()))]
    if "".join(dates).isdecimal() and not (readings and len(dates) == len(column.cells.values) > 1):
        return column.cells
    if not readings or (len(readings) == 2 and dates != swapped):
        raise Refusal(
            "the class names have been turned into dates, and cannot be told from them",
            "Format the column as Text, type the names again, and save.",
            at=f"column {column.place}",
        )
    names = {name: f"{year}/{number}" for name, (year, number) in readings[0].items()}
    values = {"file": source.file, "column": column.title, "classes": listed(names.values())}
    job.problems.warn(source.file, "classes_as_dates", **values)
    return column.cells.map(lambda name: names.get(name, name))


def _one_class_each(
    classes: CodedCells[str], source: TableSource, job: ReadingJob
) -> CodedCells[str]:
    """`9A and Study Support` is a student in two sections, who counts in the larger."""
    sizes = classes.counts()
    main = {}
    for name in classes.values:
        parts = _AND.split(name)
        own = [part for part in parts if part in sizes] or list(filter(year_of, parts))
        if len(parts) > 1 and own:
            main[name] = max(own, key=lambda part: sizes.get(part, 0))
    for name, counted in main.items():
        job.problems.warn(source.file, "two_sections", classes=name, counted=counted)
    return classes.map(lambda name: main.get(name, name))


def _day_and_month(text: str) -> tuple[int, int] | None:
    if text.isdecimal() and len(text) == 5 and int(text) in _DAY_COUNTS:
        date = _DAY_ZERO + timedelta(days=int(text))
        return date.day, date.month
    if text.isalnum() or (not text[:1].isdecimal() and not text[-1:].isdecimal()):
        return None
    pieces = re.split(r"[-/., T]+", text)[:3]
    if len(pieces) == 2 and pieces[0].isdecimal() and pieces[1].isalpha():
        pieces.append("2024")  # Excel leaves the year out of `10-Jan`
    for form in _DATE_FORMATS if len(pieces) == 3 else ():
        with suppress(ValueError):
            date = datetime.strptime("-".join(pieces), form)
            return date.day, date.month
    return None


def _numbers_from_one(classes: list[tuple[int, int]]) -> bool:
    return all(year <= 13 and (year, 1) in classes for year, _ in classes)
