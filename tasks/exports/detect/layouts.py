"""The one way through a file: sheets, tables, roles, students, marks, and what is left unsaid."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.batch import TableSource
from classlens.tasks.exports.cells import Indices, Mask
from classlens.tasks.exports.detect.class_columns import with_settled_classes
from classlens.tasks.exports.detect.columns import assign_roles, with_sound_ids
from classlens.tasks.exports.detect.headers import MAX_TITLE_ROWS, Column, SheetTable, find_tables
from classlens.tasks.exports.detect.maxima import Surroundings
from classlens.tasks.exports.detect.measures import choose_measures
from classlens.tasks.exports.detect.non_students import outsiders, summary_rows
from classlens.tasks.exports.detect.placing import Placing, is_filed_by_subject, place_table
from classlens.tasks.exports.detect.repeated_sheets import without_repeated_sheets
from classlens.tasks.exports.detect.roles import Roles
from classlens.tasks.exports.detect.rows import (
    student_rows,
    with_blocks_filled,
    without_other_subjects,
)
from classlens.tasks.exports.detect.scaling import with_fractions, with_maximum
from classlens.tasks.exports.detect.titles import Clues, read_titles
from classlens.tasks.exports.formats.documents import Document, read_sheets
from classlens.tasks.exports.formats.sheet import Sheet
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Layout
from classlens.tasks.exports.problems import NO_MARKS, Refusal, listed
from classlens.tasks.exports.scores import is_number, is_pass_fail

_SHIFTED_ROW = (
    "the row has more cells than the header",
    "Put quotes around any value that holds the separator, such as a decimal comma, "
    "or give the extra column a header.",
)
_UTF_8 = "set `encoding`, or save the file as CSV UTF-8."
#: How many titles and footers on each side of the students may state a maximum.
_NEAREST_ROWS = 12


def detect_layouts(document: Document, job: ReadingJob) -> list[Layout]:
    """Raises `Refusal` for a fault of the whole file. A sheet's fault goes to the problems."""
    file, sheets = document.name, read_sheets(document, job.settings.encoding)
    found = [(sheet, [] if sheet.is_hidden else find_tables(sheet, job)) for sheet in sheets]
    if not any(tables for _, tables in found):
        if document.path.suffix.lower() == ".txt" and not _holds_numbers(sheets[0]):
            job.problems.passed_over.append(file)
            return []
        raise _no_header(sheets[0])
    unplaced: list[Layout] = []
    for sheet, tables in found:
        source = TableSource(
            file, document.path, sheet.name, sum(bool(own) for _, own in found) > 1
        )
        with job.problems.catching(file, source.where):
            own = list(_sheet_layouts(sheet, tables, source, job))
            unplaced += own
            if not own and len(sheets) > 1:
                _note_unread(sheet, bool(tables), file, job)
    layouts = []
    for layout in without_repeated_sheets(unplaced, job):
        with job.problems.catching(file, layout.source.where):
            placing = place_table(
                layout.source, layout.roles, layout.placing, _needs(layout, job), job
            )
            layouts.append(replace(layout, placing=placing))
    if not layouts and file not in job.problems.faults:
        raise Refusal(*NO_MARKS)
    if sheets[0].guessed_encoding:
        _ask_of_encoding(sheets[0].guessed_encoding, layouts, job)
    return layouts


def _sheet_layouts(
    sheet: Sheet, tables: list[SheetTable], source: TableSource, job: ReadingJob
) -> Iterator[Layout]:
    clues, read_until = Clues(), 0
    for table in filter(lambda table: len(table.rows), tables):
        if table.top < read_until:  # it stands beside the one before
            read_until = 0
        titles = list(_rows(table.sheet, read_until, table.top))
        clues = read_titles(titles, clues, job)
        if table.heading and read_titles([[table.heading]], Clues(), job) == Clues():
            role = "Subject" if job.is_subject(table.heading) else "Class"
            clues = read_titles([[f"{role}: {table.heading}"]], clues, job)
        job.problems.schools_named(source.file, [clues.school])
        roles = with_blocks_filled(assign_roles(table, job))
        roles, is_listed = _listed_rows(table, roles, source, job)
        read_until = table.rows[0]
        for part in _parts(table, roles, is_listed, job):
            rows = table.rows[part]
            clues = read_titles(_headings(table.sheet, read_until, rows[0]), clues, job)
            read_until = rows[-1] + 1
            people = roles if len(part) == len(table.rows) else roles.take(part)
            if (is_summary := summary_rows(people, rows, source, job)).any():
                job.problems.note(source.file, "summary_rows", names=listed(rows[is_summary] + 1))
                people, rows = people.take(~is_summary), rows[~is_summary]
            job.problems.schools_named(source.file, people.values("school"))
            _check_shape(table, people, rows, job)
            around = Surroundings([], []) if roles.profile else _rows_around(table, rows, titles)
            if len(rows) and (layout := _layout(people, rows, around, clues, sheet, source, job)):
                yield layout


def _layout(
    roles: Roles,
    rows: Indices,
    around: Surroundings,
    title: Clues,
    sheet: Sheet,
    source: TableSource,
    job: ReadingJob,
) -> Layout | None:
    """None if the table offers no marks. Its `placing` has only what the titles say."""
    if _is_class_summary(roles):
        return None
    roles = with_settled_classes(with_sound_ids(roles), source, job)
    is_one_subject = is_filed_by_subject(source, job)
    measures, reasons = choose_measures(roles, title, is_one_subject, source.file, job)
    if not measures:
        return None
    is_only = len({measure.subject for measure in measures}) == 1
    measures = [with_maximum(own, roles, around, is_only, source, job) for own in measures]
    if sheet.hides_percent_signs:
        measures = [with_fractions(own, roles, job) for own in measures]
    used = [column for measure in measures for column in measure.all_columns]
    if sheet.has_hidden_cells:
        job.problems.note(source.file, "hidden_cells")
    maxima = {measure.maximum.name for measure in measures if measure.maximum}
    unread = {
        column: reasons.get(column, "pass/fail" if _holds_verdicts(column, roles, job) else "")
        for column in (*roles.others, *roles.unused)
        if column not in used and column.title not in maxima and any(column.cells.values)
    }
    is_student = ~outsiders(roles, used, source, job)
    return Layout(source, rows, is_student, roles, measures, unread, Placing(**vars(title)))


def _holds_verdicts(column: Column, roles: Roles, job: ReadingJob) -> bool:
    if "subject" in roles.labels or len(column.cells.values) >= 10:
        return False
    is_barred = job.words.not_marks.search(column.title)
    return not is_barred and is_pass_fail(column.cells.values, column.title, job)


def _needs(layout: Layout, job: ReadingJob) -> set[str]:
    """Those of "class", "subject" and "term" that no column gives."""
    measures, roles = layout.measures, layout.roles
    in_headers = {
        "class": all(job.subject_key(measure.subject) in roles.sets for measure in measures),
        "subject": all(measure.subject for measure in measures),
        "term": all(measure.term for measure in measures),
    }
    return {role for role, is_given in in_headers.items() if not is_given} - roles.labels.keys()


def _listed_rows(
    table: SheetTable, roles: Roles, source: TableSource, job: ReadingJob
) -> tuple[Roles, Mask]:
    is_listed, is_stray = student_rows(roles, job)
    if is_stray.any():
        rows = listed(table.rows[is_stray] + 1)
        job.problems.warn(source.file, "stray_rows", file=source.label, rows=rows)
    roles, is_other = without_other_subjects(roles, source.file, job)
    if is_other.any():
        names = listed(roles.labels["subject"].cells.take(is_other).values)
        job.problems.note(source.file, "not_subjects", names=names)
    return roles, is_listed & ~is_other


def _is_class_summary(roles: Roles) -> bool:
    """One row for each class, and no students."""
    if roles.names or "student_id" in roles.labels or "class" not in roles.labels:
        return False
    return int(roles.papers.max()) + 1 == roles.height


def _parts(table: SheetTable, roles: Roles, is_listed: Mask, job: ReadingJob) -> list[Indices]:
    """The students' rows, split wherever a heading such as `Class 7B` stands between them."""
    students = np.flatnonzero(is_listed)
    if "class" in roles.labels or len(students) in (0, len(is_listed)):
        return [students] if len(students) else []
    cuts = []
    for gap in np.flatnonzero(np.diff(students) > 1):
        start, end = table.rows[students[gap]] + 1, table.rows[students[gap + 1]]
        if read_titles(_headings(table.sheet, start, end), Clues(), job).class_name:
            cuts.append(gap + 1)
    return np.split(students, cuts)


def _rows(sheet: Sheet, start: int, end: int) -> Iterator[list[str]]:
    return map(sheet.row, range(start, end))


def _headings(sheet: Sheet, start: int, end: int) -> Iterator[list[str]]:
    return (row for row in _rows(sheet, start, end) if 0 < sum(map(bool, row)) <= 2)


def _rows_around(table: SheetTable, students: Indices, titles: list[list[str]]) -> Surroundings:
    titles = titles[::-1][:_NEAREST_ROWS]
    if len(students) in (0, len(table.rows)):
        return Surroundings([], titles)
    above = table.rows[table.rows < students[0]][::-1][:_NEAREST_ROWS]
    below = table.rows[table.rows > students[-1]][:_NEAREST_ROWS]
    return Surroundings([*map(table.sheet.row, above)], [*map(table.sheet.row, below), *titles])


def _check_shape(table: SheetTable, students: Roles, rows: Indices, job: ReadingJob) -> None:
    if students.names and not {"student_id", "class"} & students.labels.keys():
        names = students.names[0].cells
        if len(names.values) < 40 and names.share(job.is_subject) > 0.8:
            raise Refusal("its rows are subjects", "Export it with one row for each student.")
    last_header = max(column.index for column in table.columns if column.labels)
    for column in students.others:
        if table.sheet.is_delimited and column.index > last_header:
            is_shifted = column.cells.test(is_number)
            if is_shifted.any():
                raise Refusal(*_SHIFTED_ROW, at=f"row {listed(rows[is_shifted] + 1)}")


def _no_header(sheet: Sheet) -> Refusal:
    problem = f"no header that names a student or a class is in the first {MAX_TITLE_ROWS + 1} rows"
    fix = (
        "Name the headers in the config, as in `columns: {student_id: HEADER, class: HEADER}`, "
        f"keep to the limit of {MAX_TITLE_ROWS} rows above the header, or move the file out of "
        "the exports."
    )
    if sheet.guessed_encoding:
        fix += f" Its encoding was taken for {sheet.guessed_encoding}: if that is wrong, {_UTF_8}"
    return Refusal(problem, fix)


def _ask_of_encoding(encoding: str, layouts: list[Layout], job: ReadingJob) -> None:
    """A known word that is not plain ASCII proves the encoding. Without one, names may be wrong."""
    for layout in layouts:
        roles, placing = layout.roles, layout.placing
        names = [
            name for role in ("school", "class", "subject", "term") for name in roles.values(role)
        ]
        names += [placing.school, placing.class_name, *(own.subject for own in layout.measures)]
        known = [column.title for column in (*roles.labels.values(), *roles.names)]
        known += filter(job.is_subject, names)
        doubtful = [name for name in names if not name.isascii()]
        if doubtful and all(map(str.isascii, known)):
            question = (
                f"Is {quoted(doubtful[0])} spelled right? The text is not Unicode, and its "
                f"encoding was taken for {encoding}. If that is wrong, {_UTF_8}"
            )
            job.problems.ask(layout.source.file, f"encoding {encoding}", question)


def _holds_numbers(sheet: Sheet) -> bool:
    return any(column.test(is_number).sum() >= 5 for column in sheet.columns)


def _note_unread(sheet: Sheet, has_header: bool, file: str, job: ReadingJob) -> None:
    if sheet.is_hidden:
        job.problems.note(file, "hidden_sheet", sheet=sheet.name)
    elif has_header or _holds_numbers(sheet):
        job.problems.warn(file, "unread_sheet", file=file, sheet=sheet.name)
    else:
        job.problems.note(file, "empty_sheet", sheet=sheet.name)
