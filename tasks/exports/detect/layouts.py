"""The one way through a file: sheets, tables, roles, students, marks, and what is left unsaid."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from classlens.tasks.exports.cells import Indices
from classlens.tasks.exports.detect.class_columns import with_settled_classes
from classlens.tasks.exports.detect.columns import assign_roles, with_blocks_filled, with_sound_ids
from classlens.tasks.exports.detect.headers import MAX_TITLE_ROWS, SheetTable, find_tables
from classlens.tasks.exports.detect.leavers import outsiders
from classlens.tasks.exports.detect.maxima import Surroundings, with_fractions, with_maximum
from classlens.tasks.exports.detect.measures import choose_measures
from classlens.tasks.exports.detect.placing import is_filed_by_subject, place_table
from classlens.tasks.exports.detect.repeated_sheets import without_repeated_sheets
from classlens.tasks.exports.detect.rows import listed_rows
from classlens.tasks.exports.detect.sifting import without_other_subjects
from classlens.tasks.exports.detect.summaries import without_summaries
from classlens.tasks.exports.detect.titles import read_titles
from classlens.tasks.exports.detect.unknown_columns import (
    with_dividing_column,
    with_grade_as_year,
    with_labels_by_cells,
)
from classlens.tasks.exports.formats.documents import Document, read_sheets
from classlens.tasks.exports.formats.sheet import Sheet
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Clues, Column, Layout, Placing, Roles, TableSource
from classlens.tasks.exports.problems import NO_MARKS, Refusal, listed
from classlens.tasks.exports.scores import is_number, is_pass_fail

_SHIFTED_ROW = (
    "the row has more cells than the header",
    "Put quotes around any value that holds the separator, such as a decimal comma, "
    "or give the extra column a header.",
)
#: How many titles and footers on each side of the students may state a maximum.
_NEAREST_ROWS = 12


def detect_layouts(document: Document, job: ReadingJob) -> list[Layout]:
    """Raises `Refusal` for a fault of the whole file. A sheet's fault goes to the problems."""
    file, sheets = document.name, read_sheets(document, job.settings.encoding)
    found = [[] if sheet.is_hidden else find_tables(sheet, job) for sheet in sheets]
    if not any(found):
        if document.path.suffix.lower() == ".txt" and not _holds_numbers(sheets[0]):
            job.problems.passed_over.append(file)
            return []
        raise _no_header(sheets[0])
    unplaced: list[Layout] = []
    for sheet, tables in zip(sheets, found, strict=True):
        source = TableSource(file, document.path, sheet.name, sum(map(bool, found)) > 1)
        with job.problems.catching(file, source.where):
            own = list(_sheet_layouts(tables, source, job))
            unplaced += own
            if not own and len(sheets) > 1:
                _note_unread(sheet, bool(tables), file, job)
    layouts = []
    for layout in without_repeated_sheets(unplaced, job):
        with job.problems.catching(file, layout.roles.source.where):
            layouts.append(replace(layout, placing=place_table(layout, job)))
    if not layouts and file not in job.problems.faults:
        raise Refusal(*NO_MARKS)
    for layout in layouts if sheets[0].guessed_encoding else ():
        _ask_of_encoding(sheets[0].guessed_encoding, layout, job)
    return layouts


def _sheet_layouts(
    tables: list[SheetTable], source: TableSource, job: ReadingJob
) -> Iterator[Layout]:
    clues, read_until = Clues(), 0
    for table in filter(lambda table: len(table.rows), tables):
        if table.top < read_until:  # it stands beside the one before
            read_until = 0
        titles = list(map(table.sheet.row, range(read_until, table.top)))
        clues = read_titles(titles, clues, job)
        job.problems.schools_named(source.file, [clues.school])
        everyone = with_grade_as_year(assign_roles(table, source, job), job)
        if job.is_subject(table.heading):
            clues = read_titles([["Subject:", table.heading]], clues, job)
        elif not everyone.classes and _is_unexplained(table.heading, job):
            clues = replace(clues, class_name=table.heading)
            if tables[0].top != tables[-1].top:  # a long list may be parted for other reasons
                job.problems.ask(source.file, "one_class", name=table.heading)
        everyone = with_labels_by_cells(with_blocks_filled(everyone), job)
        everyone = without_other_subjects(listed_rows(everyone, job), job)
        read_until = table.rows[0]
        for roles in _parts(table, everyone, job):
            clues = read_titles(_headings(table.sheet, read_until, roles.rows[0]), clues, job)
            read_until = roles.rows[-1] + 1
            roles = without_summaries(roles, job)
            job.problems.schools_named(source.file, roles.values("school"))
            _check_shape(table, roles, job)
            # A table with one row for each class, and no students, is a summary.
            is_summary = not roles.who and roles.classes and np.all(np.bincount(roles.papers) == 1)
            has_students = roles.height and not is_summary
            if has_students and (layout := _layout(table, roles, titles, clues, job)):
                yield layout


def _is_unexplained(heading: str, job: ReadingJob) -> bool:
    """Neither a title that is understood, nor the likes of `Girls` or `Page 2`."""
    is_known = job.words.not_marks.search(heading) or heading in job.words.names["filler"]
    return bool(heading) and not is_known and read_titles([[heading]], Clues(), job) == Clues()


def _layout(
    table: SheetTable, roles: Roles, titles: list[list[str]], clues: Clues, job: ReadingJob
) -> Layout | None:
    """None if the table offers no marks. Its `placing` has only what the titles say."""
    roles = with_dividing_column(with_settled_classes(with_sound_ids(roles), job), job)
    measures, reasons = choose_measures(roles, clues, is_filed_by_subject(roles.source, job), job)
    if not measures:
        return None
    around = Surroundings([], []) if roles.profile else _rows_around(table, roles.rows, titles)
    is_only = len({measure.subject for measure in measures}) == 1
    measures = [with_maximum(own, roles, around, is_only, job) for own in measures]
    if table.sheet.hides_percent_signs:
        measures = [with_fractions(own, roles, job) for own in measures]
    if table.sheet.has_hidden_cells:
        job.problems.note(roles.file, "hidden_cells")
    used = [column for measure in measures for column in measure.all_columns]
    maxima = {measure.maximum.name for measure in measures if measure.maximum}
    unread = {
        column: reasons.get(column, "pass/fail" if _holds_verdicts(column, roles, job) else "")
        for column in (*roles.others, *roles.unused)
        if column not in used and column.title not in maxima and not column.is_empty
    }
    return Layout(roles, ~outsiders(roles, used, job), measures, unread, Placing(**vars(clues)))


def _holds_verdicts(column: Column, roles: Roles, job: ReadingJob) -> bool:
    if "subject" in roles.labels or len(column.cells.values) >= 10:
        return False
    is_barred = job.words.not_marks.search(column.title)
    return not is_barred and is_pass_fail(column.cells.values, column.title, job)


def _parts(table: SheetTable, roles: Roles, job: ReadingJob) -> list[Roles]:
    """Splits the students wherever a heading such as `Class 7B` or `Term 2` stands between them."""
    rows = roles.rows
    starts = np.zeros(len(rows), dtype=np.intp)
    for gap in np.flatnonzero(np.diff(rows) > 1):
        said = read_titles(_headings(table.sheet, rows[gap] + 1, rows[gap + 1]), Clues(), job)
        starts[gap + 1] = bool(said.term.is_numbered or (said.class_name and not roles.classes))
    parts = starts.cumsum()
    return [roles.take(parts == part) for part in range(parts.max(initial=-1) + 1)]


def _headings(sheet: Sheet, start: int, end: int) -> Iterator[list[str]]:
    return (row for row in map(sheet.row, range(start, end)) if 0 < sum(map(bool, row)) <= 2)


def _rows_around(table: SheetTable, students: Indices, titles: list[list[str]]) -> Surroundings:
    titles = titles[::-1][:_NEAREST_ROWS]
    if len(students) == len(table.rows):
        return Surroundings([], titles)
    above = table.rows[table.rows < students[0]][::-1][:_NEAREST_ROWS]
    below = table.rows[table.rows > students[-1]][:_NEAREST_ROWS]
    return Surroundings([*map(table.sheet.row, above)], [*map(table.sheet.row, below), *titles])


def _check_shape(table: SheetTable, students: Roles, job: ReadingJob) -> None:
    if students.names and not {"student_id", "class"} & students.labels.keys():
        names = students.names[0].cells
        if len(names.values) < 40 and names.share(job.is_subject) > 0.8:
            raise Refusal("its rows are subjects", "Export it with one row for each student.")
    last_header = max(column.index for column in table.columns if column.labels)
    for column in students.others:
        if table.sheet.is_delimited and column.index > last_header:
            is_shifted = column.cells.test(is_number)
            if is_shifted.any():
                raise Refusal(*_SHIFTED_ROW, at=f"row {listed(students.rows[is_shifted] + 1)}")


def _no_header(sheet: Sheet) -> Refusal:
    problem = f"no header that names a student or a class is in the first {MAX_TITLE_ROWS + 1} rows"
    fix = (
        "Name the headers in the config, as in `columns: {student_id: HEADER, class: HEADER}`, "
        f"keep to the limit of {MAX_TITLE_ROWS} rows above the header, or move the file out of "
        "the exports."
    )
    if sheet.guessed_encoding:
        fix += (
            f" Its encoding was taken for {sheet.guessed_encoding}: if that is wrong, set "
            "`encoding`, or save the file as CSV UTF-8."
        )
    return Refusal(problem, fix)


def _ask_of_encoding(encoding: str, layout: Layout, job: ReadingJob) -> None:
    """A known word that is not plain ASCII proves the encoding. Without one, names may be wrong."""
    roles, placing = layout.roles, layout.placing
    names = [name for role in ("school", "class", "subject", "term") for name in roles.values(role)]
    names += [placing.school, placing.class_name, *(own.subject for own in layout.measures)]
    known = [column.title for column in (*roles.labels.values(), *roles.names)]
    known += filter(job.is_subject, names)
    doubtful = [name for name in names if not name.isascii()]
    if doubtful and all(map(str.isascii, known)):
        job.problems.ask(roles.file, "encoding", name=doubtful[0], encoding=encoding)


def _holds_numbers(sheet: Sheet) -> bool:
    return any(column.test(is_number).sum() >= 5 for column in sheet.columns)


def _note_unread(sheet: Sheet, has_header: bool, file: str, job: ReadingJob) -> None:
    if sheet.is_hidden:
        job.problems.note(file, "hidden_sheet", sheet=sheet.name)
    elif has_header or _holds_numbers(sheet):
        job.problems.warn(file, "unread_sheet", file=file, sheet=sheet.name)
    else:
        job.problems.note(file, "empty_sheet", sheet=sheet.name)
