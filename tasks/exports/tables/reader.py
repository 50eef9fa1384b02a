"""The one way through a file: sheets, tables, roles, students, marks."""

from collections.abc import Iterator

import numpy as np

from classlens.tasks.exports.batch import Batch, Source
from classlens.tasks.exports.cells import Indices, Mask
from classlens.tasks.exports.findings import NO_MARKS, Refusal, listed
from classlens.tasks.exports.formats.documents import Document, read_sheets
from classlens.tasks.exports.formats.sheet import Sheet
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.scores import is_number
from classlens.tasks.exports.tables.columns import Roles, assign_roles
from classlens.tasks.exports.tables.layout import Table, find_tables
from classlens.tasks.exports.tables.melting import melt
from classlens.tasks.exports.tables.paths import path_term
from classlens.tasks.exports.tables.rows import rows_of_no_subject, student_rows, with_blocks_filled
from classlens.tasks.exports.tables.titles import Clues, read_titles

_SHIFTED_ROW = (
    "the row has more cells than the header",
    "Put quotes around any value that holds the separator, such as a decimal comma, "
    "or give the extra column a header.",
)
_NO_HEADER = (
    "no header was found that names a student or a class",
    "Name the headers in the config, as in `columns: {student_id: HEADER, class: HEADER}`, "
    "or move the file out of the exports.",
)


def read_document(document: Document, job: Job) -> list[Batch]:
    """Raises `Refusal` for a fault of the whole file. A sheet's fault goes to the findings."""
    sheets = read_sheets(document)
    found = [(sheet, [] if sheet.is_hidden else find_tables(sheet, job)) for sheet in sheets]
    with_tables = sum(bool(tables) for _, tables in found)
    if not with_tables:
        if document.path.suffix.lower() == ".txt" and not _holds_numbers(sheets[0]):
            job.findings.passed_over.append(document.name)
            return []
        raise Refusal(*_NO_HEADER)
    batches = []
    for sheet, tables in found:
        source = Source(document.name, document.path, sheet.name, with_tables > 1)
        with job.findings.catching(document.name, source.where):
            read = list(_read_sheet(sheet, tables, source, job))
            batches += read
            if not read and len(sheets) > 1:
                _note_unread(sheet, bool(tables), document.name, job)
    if not batches and document.name not in job.findings.faults:
        raise Refusal(*NO_MARKS)
    _check_term(document, batches, job)
    return batches


def _read_sheet(sheet: Sheet, tables: list[Table], source: Source, job: Job) -> Iterator[Batch]:
    clues, read_until = Clues(), 0
    for table in filter(lambda table: len(table.rows), tables):
        clues = read_titles(_rows(sheet, read_until, table.top), clues, job)
        job.findings.schools_named(source.file, [clues.school])
        roles = with_blocks_filled(assign_roles(table, job))
        is_student, is_stray = student_rows(roles, job)
        _note_strays(table.rows[is_stray], source, job)
        if (is_other := rows_of_no_subject(roles, job)).any():
            names = listed(roles.labels["subject"].cells.take(is_other).values)
            job.findings.note(source.file, "not_subjects", names=names)
            is_student &= ~is_other
        read_until = table.rows[0]
        for part in _parts(sheet, table, roles, is_student, job):
            rows = table.rows[part]
            clues = read_titles(_headings(sheet, read_until, rows[0]), clues, job)
            students = roles if len(part) == len(table.rows) else roles.take(part)
            job.findings.schools_named(source.file, students.values("school"))
            _check_shape(sheet, table, students, rows, job)
            if batch := melt(students, rows, clues, source, job):
                yield batch
            read_until = rows[-1] + 1


def _parts(sheet: Sheet, table: Table, roles: Roles, is_student: Mask, job: Job) -> list[Indices]:
    """The students' rows, split wherever a heading such as `Class 7B` stands between them."""
    students = np.flatnonzero(is_student)
    if "class" in roles.labels or not len(students):
        return [students] if len(students) else []
    cuts = []
    for gap in np.flatnonzero(np.diff(students) > 1):
        between = _headings(sheet, table.rows[students[gap]] + 1, table.rows[students[gap + 1]])
        if read_titles(between, Clues(), job).class_name:
            cuts.append(gap + 1)
    return np.split(students, cuts)


def _rows(sheet: Sheet, start: int, end: int) -> Iterator[list[str]]:
    return map(sheet.row, range(start, end))


def _headings(sheet: Sheet, start: int, end: int) -> Iterator[list[str]]:
    return (row for row in _rows(sheet, start, end) if 0 < sum(map(bool, row)) <= 2)


def _check_shape(sheet: Sheet, table: Table, students: Roles, rows: Indices, job: Job) -> None:
    if students.names and not {"student_id", "class"} & students.labels.keys():
        names = students.names[0].cells
        if len(names.values) < 40 and names.share(job.is_subject) > 0.8:
            raise Refusal("its rows are subjects", "Export it with one row for each student.")
    last_header = max(column.index for column in table.columns if column.labels)
    for column in students.others:
        if sheet.is_delimited and column.index > last_header:
            is_shifted = column.cells.test(is_number)
            if is_shifted.any():
                raise Refusal(*_SHIFTED_ROW, at=f"row {listed(rows[is_shifted] + 1)}")


def _check_term(document: Document, batches: list[Batch], job: Job) -> None:
    """Both terms often download under one name, and one is then saved in the wrong folder."""
    filed_under = path_term(document.path, job)
    inside = [term for batch in batches for term in batch["term"].values]
    if inside and all(job.terms.parse(term).contradicts(filed_under) for term in inside):
        raise Refusal(
            f"it is filed under {filed_under.text}, but its content says {listed(inside)}",
            f"Export {filed_under.text} again, or move or rename the file.",
        )


def _holds_numbers(sheet: Sheet) -> bool:
    return any(column.test(is_number).sum() >= 5 for column in sheet.columns)


def _note_unread(sheet: Sheet, has_header: bool, file: str, job: Job) -> None:
    if sheet.is_hidden:
        job.findings.note(file, "hidden_sheet", sheet=sheet.name)
    elif has_header or _holds_numbers(sheet):
        job.findings.warn(file, "unread_sheet", file=file, sheet=sheet.name)
    else:
        job.findings.note(file, "empty_sheet", sheet=sheet.name)


def _note_strays(rows: Indices, source: Source, job: Job) -> None:
    if len(rows):
        job.findings.warn(source.file, "stray_rows", file=source.label, rows=listed(rows + 1))
