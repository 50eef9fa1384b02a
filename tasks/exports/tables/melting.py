"""Turns a table's students into one entry per mark."""

import re
from dataclasses import replace

import numpy as np

from classlens.configs.vocabulary import squeeze
from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.batch import Batch, Source
from classlens.tasks.exports.cells import Cells, Indices, number_groups
from classlens.tasks.exports.classes import one_class_each, undo_dates, year_of
from classlens.tasks.exports.findings import Refusal, listed
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.scores import is_no_mark, is_pass_fail
from classlens.tasks.exports.tables.columns import Roles
from classlens.tasks.exports.tables.formulas import Marks
from classlens.tasks.exports.tables.layout import Column
from classlens.tasks.exports.tables.measures import Measure, choose_measures
from classlens.tasks.exports.tables.paths import read_name
from classlens.tasks.exports.tables.placing import Placing, place_table
from classlens.tasks.exports.tables.rows import joined_names
from classlens.tasks.exports.tables.titles import Clues
from classlens.tasks.exports.term_names import with_year

_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


def melt(roles: Roles, rows: Indices, title: Clues, source: Source, job: Job) -> Batch | None:
    """None if the table offers no marks. `rows` are the students' positions in the sheet."""
    if _is_summary(roles):
        return None
    is_filed_by_subject = job.is_subject(read_name(source.path.stem, job).rest)
    measures = choose_measures(roles, title, is_filed_by_subject, job)
    if not measures:
        return None
    needs = {"class", "subject", "term"} - roles.labels.keys()
    needs -= {"subject"} if all(each.subject for each in measures) else set()
    needs -= {"term"} if all(each.term for each in measures) else set()
    sets = [roles.sets.get(job.subject_key(measure.subject)) for measure in measures]
    needs -= {"class"} if all(sets) else set()
    placing = place_table(source, roles, title, needs, job)
    _note_columns(roles, measures, source, job)

    per_student = _student_fields(roles, placing, source, job)
    fields = {name: cells.tile(len(measures)) for name, cells in per_student.items()}
    fields["text"] = Cells.join([each.marks.texts for each in measures])
    fields["place"] = Cells.join([each.marks.places for each in measures])
    fields["subject"] = Cells.join([_subjects(each, roles, placing) for each in measures])
    fields["term"] = Cells.join([_terms(each, roles, placing, job) for each in measures])
    if job.settings.columns.exam:
        blank = Column(0, (), Cells.repeat("", roles.height))
        exams = [Marks.of(measure.exam or blank) for measure in measures]
        fields["exam_text"] = Cells.join([exam.texts for exam in exams])
        fields["exam_place"] = Cells.join([exam.places for exam in exams])
    scale = measures[0].scale
    scales = dict.fromkeys(fields["subject"].values, scale) if scale else {}
    rows = np.tile(rows + 1, len(measures))
    batch = Batch(source, rows, fields, placing.unexplained, scales, year_group=placing.year_group)
    return _in_sets(batch, sets, job) if any(sets) else batch


def _in_sets(batch: Batch, sets: list[Column | None], job: Job) -> Batch:
    """Puts each subject's marks in its own classes. The year group still comes from the form."""
    blank = Cells.repeat("", len(batch.rows) // len(sets))
    own = Cells.join([_set_names(column) if column else blank for column in sets])
    forms, years = batch["class"], batch["year"]
    fields = batch.fields | {
        "class": own.where(own.test(bool), forms),
        "year": years.where(years.test(bool), forms.map(year_of)),
    }
    # With neither a class nor a mark in a subject, a student does not take it.
    has_sets = np.repeat([column is not None for column in sets], len(blank))
    takes = ~has_sets | own.test(bool) | ~batch["text"].test(lambda text: is_no_mark(text, job))
    fields = {name: cells.take(takes) for name, cells in fields.items()}
    return replace(batch, rows=batch.rows[takes], fields=fields, sets=frozenset(own.values))


def _set_names(column: Column) -> Cells[str]:
    """A bare `2` under `Maths Set` is Maths Set 2."""
    header = " ".join(column.words)
    names = column.cells.map(lambda name: name if squeeze(name) else "")
    return names.map(lambda name: f"{header} {name}" if re.fullmatch(r"\d\d?|\w", name) else name)


def _is_summary(roles: Roles) -> bool:
    """One row for each class, and no students."""
    if roles.names or "student_id" in roles.labels or "class" not in roles.labels:
        return False
    keys = [column.cells.codes for column in roles.columns("school", "term", "class", "subject")]
    return int(number_groups(*keys).max()) + 1 == roles.height


def _student_fields(
    roles: Roles, placing: Placing, source: Source, job: Job
) -> dict[str, Cells[str]]:
    fields = {
        name: roles.labels[name].cells for name in ("year", *job.attributes) if name in roles.labels
    }
    fields["school"] = _label(roles, "school", placing.school)
    fields["class"] = Cells.repeat(placing.class_name, roles.height)
    if not placing.class_name and job.settings.student_groups:
        fields["class"] = _label(roles, "year", "").map(
            lambda year: f"Year {year}" if year.isdecimal() else year
        )
    if "class" in roles.labels:
        column = roles.labels["class"]
        # A vendor's section numbers may look like dates by chance.
        are_sections = roles.profile and "".join(column.cells.values).isdecimal()
        fields["class"] = column.cells if are_sections else undo_dates(column, source, job)
        if roles.profile and roles.profile.joins_classes:
            fields["class"] = one_class_each(fields["class"], source, job)
    fields["student_id"], fields["name"] = _ids(roles), joined_names(roles)
    return fields


def _label(roles: Roles, role: str, otherwise: str) -> Cells[str]:
    if role not in roles.labels:
        return Cells.repeat(otherwise, roles.height)
    return roles.labels[role].cells.map(lambda text: text or otherwise)


def _ids(roles: Roles) -> Cells[str]:
    if "student_id" not in roles.labels:
        return Cells.repeat("", roles.height)
    column = roles.labels["student_id"]
    if column.cells.is_plain:
        return column.cells
    if rounded := next(filter(_ROUNDED_ID.fullmatch, column.cells.values), None):
        raise Refusal(
            "a spreadsheet has rounded the ids, so students can no longer be told apart",
            "Export the file again, and do not save it from Excel.",
            at=f"column {column.place}",
            found=rounded,
        )
    return column.cells.map(lambda text: text if text.strip("-–?. ") else "")


def _subjects(measure: Measure, roles: Roles, placing: Placing) -> Cells[str]:
    name = measure.subject or placing.subject
    if "subject" not in roles.labels:
        name = name or measure.columns[-1].title
    return _label(roles, "subject", name)


def _terms(measure: Measure, roles: Roles, placing: Placing, job: Job) -> Cells[str]:
    epoch = roles.profile.term_id_epoch if roles.profile else None

    def name(texts: tuple[str, str]) -> str:
        term, year = measure.term or texts[0], texts[1]
        if epoch and year.isdecimal():
            first = epoch + int(year) // 100
            year = f"{first}-{first + 1}"
        if not term and "term" in roles.labels:
            return ""
        part = job.terms.verbatim(term) if term else placing.term
        return with_year(part, job.terms.find(year), placing.term, placing.year)

    return _label(roles, "term", "").pair(_label(roles, "school_year", "")).map(name)


def _note_columns(roles: Roles, measures: list[Measure], source: Source, job: Job) -> None:
    """Says which column gave the marks and the classes, and which gave nothing."""

    def note(code: str, **values: str) -> None:
        job.findings.note(source.file, code, None, **values)

    for measure in measures:
        first, *more = (column.title for column in measure.columns)
        if measure.subject and not job.is_subject(measure.subject):
            question = (
                f"Is {quoted(measure.subject)} a subject? It is read as one. If it is not, add "
                f"`columns: {{ignore: {quoted(measure.subject)}}}`."
            )
            job.findings.ask(source.file, f"subject {measure.subject}", question)
        if measure.spare_exam:
            job.findings.spare_exams.add(measure.spare_exam)
        if measure.formula:
            note(measure.formula)
        elif first != measure.subject and not more:
            note("marks_column", column=first)
    if roles.profile and "class" in roles.labels:
        note("class_column", column=roles.labels["class"].title)
    used = {column.index for measure in measures for column in measure.columns}
    unused = [column for column in roles.others if column.index not in used and column.labels]
    verdicts = [
        column
        for column in unused
        if not job.words.not_marks.search(column.title)
        and len(column.cells.values) < 10
        and is_pass_fail(column.cells.values, column.title, job)
        and "subject" not in roles.labels
    ]
    if verdicts:
        note("pass_fail", names=listed(column.title for column in verdicts))
    unheaded = [each for each in roles.others if not each.labels and any(each.cells.values)]
    rest = [column.title for column in unused if column not in verdicts]
    if rest or unheaded:
        names = listed([*rest, *(column.place for column in unheaded)])
        note("unread_columns", columns=names)
