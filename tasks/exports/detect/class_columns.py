"""Settles which column gives the classes, and repairs what exports do to their names."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from classlens.tasks.exports.detect.arithmetic import are_bands, row_means
from classlens.tasks.exports.detect.columns import best_of
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Column, Rivals, Roles
from classlens.tasks.exports.problems import Refusal, listed
from classlens.tasks.exports.year_groups import year_of

#: A date cell, and the ways in which Excel writes one to CSV.
_DATE_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y")
#: A date that has lost its format is a count of days. These are 2015 to 2035.
_DAY_COUNTS = range(42_005, 49_675)
_DAY_ZERO = datetime(1899, 12, 30)
_AND = re.compile(r",? and |, ?")
_MOST_BANDS = 8


def with_settled_classes(roles: Roles, job: ReadingJob) -> Roles:
    if not roles.classes:
        return _with_years_as_classes(roles) if job.settings.student_groups else roles
    rivals, profile = roles.classes, roles.profile
    if roles.bases["class"] != "config":
        rivals = rivals if profile else _without_bands(roles, job)
        roles, rivals = _with_teaching_groups(roles, rivals, job)
    column = best_of("class", rivals)
    unused = [other for _, other in roles.classes if other not in (column, *roles.sets.values())]
    column, names = _unswapped(column, roles.names)
    # A vendor's section numbers may look like dates by chance.
    if not (profile and "".join(column.cells.values).isdecimal()):
        column = _without_dates(column, roles.file, job)
    if profile and profile.joins_classes:
        column = _one_class_each(column, roles.file, job)
    return replace(roles, names=names, unused=roles.unused + unused).with_label("class", column)


def _with_years_as_classes(roles: Roles) -> Roles:
    """Groups of students can be compared within a year group that has no classes."""
    if "year" not in roles.labels or roles.sets:
        return roles
    names = roles.labels["year"].map(lambda text: f"Year {text}" if text.isdecimal() else text)
    return roles.with_label("class", names, roles.bases["year"])


def _without_bands(roles: Roles, job: ReadingJob) -> Rivals:
    """A column headed `Class` may hold each student's result, such as L, M or H.

    Its names and its marks can each show that. One of the two is enough beside another column.
    """
    rivals, has_rival, best = [], len(roles.classes) > 1, min(dict(roles.classes))
    for rank, column in roles.classes:
        names = [name for name in column.cells.values if name]
        is_named_so = len(names) > 1 and all(name in job.words.cells["bands"] for name in names)
        may_be = len(names) <= _MOST_BANDS and not any(map(year_of, names))
        is_cut = may_be and (is_named_so or rank == best) and _cuts_the_marks(column, roles)
        if is_cut + is_named_so < (1 if has_rival else 2):
            rivals.append((rank, column))
        if is_cut != is_named_so and (is_cut or not has_rival):
            use = "not used" if has_rival else "read as the classes"
            job.problems.ask(roles.file, "bands", header=column.title, use=use)
    if not rivals:
        raise Refusal(
            "it holds bands of results, and nothing else says which class these students are in",
            "Name the column that holds the classes with `columns: {class: HEADER}`, or leave this "
            "one out with `columns: {ignore: HEADER}` if the file's name gives the class.",
            at=f"column {roles.classes[0][1].place}",
        )
    return rivals


def _cuts_the_marks(column: Column, roles: Roles) -> bool:
    marks = [other.numbers for other in roles.numeric]
    # A column that only rises, such as a row number, would tell any sorted classes apart.
    marks = [own for own in marks if np.any(np.diff(own) < 0) and len(np.unique(own)) > _MOST_BANDS]
    is_sorted = column.cells.count_changes() < len(column.cells.values)
    wanted = [row_means(marks), *([] if is_sorted else marks)] if marks else []
    return any(are_bands(own, roles.group_by([column])) for own in wanted)


def _with_teaching_groups(roles: Roles, rivals: Rivals, job: ReadingJob) -> tuple[Roles, Rivals]:
    """In a long table, a column that changes with a student's subject outranks their form."""
    if len(rivals) < 2 or not {"subject", "student_id"} <= roles.labels.keys():
        return roles, rivals
    who = roles.columns("school", "term", "student_id")
    groups = [rival for rival in rivals if roles.divides(rival[1], who)]
    forms = [own for own in rivals if own not in groups]
    if not (groups and forms):
        return roles, rivals
    column = best_of("class", groups)
    if min(dict(forms)) == 0:  # it displaces a column that is headed `Class`
        job.problems.ask(roles.file, "teaching_groups", header=column.title)
    return replace(roles, sets={job.subject_key(""): column}), forms


def _unswapped(column: Column, names: list[Column]) -> tuple[Column, list[Column]]:
    """A row with its name and class swapped would make a class of a child's name."""
    classes, names, sizes = column.cells, list(names), column.cells.counts()
    is_rare = classes.test(lambda text: sizes[text] <= 2)
    for at, name in enumerate(names if is_rare.any() else ()):
        is_swapped = is_rare & name.cells.test(lambda text: text and sizes.get(text, 0) > 2)
        names[at] = replace(name, cells=classes.where(is_swapped, name.cells))
        classes = name.cells.where(is_swapped, classes)
    return replace(column, cells=classes), names


def _without_dates(column: Column, file: str, job: ReadingJob) -> Column:
    """Excel turns a typed 10/1 into 10 January or 1 October. Only one reading numbers from 1."""
    dates = {name: pair for name in column.cells.values if (pair := _day_and_month(name))}
    if not dates:
        return column
    swapped = {name: (month, day) for name, (day, month) in dates.items()}
    readings = [order for order in (dates, swapped) if _numbers_from_one(list(order.values()))]
    if "".join(dates).isdecimal() and not (readings and len(dates) == len(column.cells.values) > 1):
        return column
    if not readings or (len(readings) == 2 and dates != swapped):
        raise Refusal(
            "the class names have been turned into dates, and cannot be told from them",
            "Format the column as Text, type the names again, and save.",
            at=f"column {column.place}",
        )
    names = {name: f"{year}/{number}" for name, (year, number) in readings[0].items()}
    values = {"file": file, "column": column.title, "classes": listed(names.values())}
    job.problems.warn(file, "classes_as_dates", **values)
    return column.map(lambda name: names.get(name, name))


def _one_class_each(column: Column, file: str, job: ReadingJob) -> Column:
    """`9A and Study Support` is a student in two sections, who counts in the larger."""
    sizes, main = column.cells.counts(), {}
    for name in sizes:
        parts = _AND.split(name)
        own = [part for part in parts if part in sizes] or list(filter(year_of, parts))
        if len(parts) > 1 and own:
            main[name] = max(own, key=lambda part: sizes.get(part, 0))
            job.problems.warn(file, "two_sections", classes=name, counted=main[name])
    return column.map(lambda name: main.get(name, name))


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
