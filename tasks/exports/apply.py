"""Step 2: applies a layout, and so goes from a table's cells to one entry for each mark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal
from functools import partial

import numpy as np

from classlens.configs.scale import PERCENT, Scale
from classlens.tasks.exports.cells import CodedCells, Indices, Mask
from classlens.tasks.exports.detect.maxima import stated_in, without_maximum
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.exports.layout import Column, Layout, Measure, TableSource
from classlens.tasks.exports.scores import is_no_mark, number_in, out_of, read_score
from classlens.tasks.exports.term_names import TermName, with_year
from classlens.tasks.exports.year_groups import year_of
from classlens.tasks.spelling import squeeze

#: For each column of a formula, the marks that one student has in it.
_Parts = list[list[Decimal]]
#: `text` is the mark as typed and `place` its column.
FIELDS = ("term", "school", "class", "year", "student_id", "name", "subject", "text", "place")
#: The same for the second mark, where the config asks for one.
EXAM_FIELDS = ("exam_text", "exam_place")
#: For each student, the mark as text and the column to blame if it is faulty.
_Marks = tuple[CodedCells[str], CodedCells[str]]


@dataclass(frozen=True)
class Batch:
    source: TableSource
    #: Each mark's row in the sheet, from 1.
    rows: Indices
    #: `FIELDS` and any attributes, with an entry for each mark. One that is absent is blank.
    fields: dict[str, CodedCells[str]]
    #: Names around the table that nothing explains, outermost first. One may be the school's.
    unexplained: tuple[str, ...] = ()
    #: Where the export itself states them: each subject's scale, and each term's first day.
    scales: dict[str, Scale] = field(default_factory=dict)
    term_starts: dict[str, str] = field(default_factory=dict)
    #: The classes that come from one subject's own class column.
    sets: frozenset[str] = frozenset()
    #: The likes of `Year 2` among the names around the table.
    year_group: str = ""
    #: Whether the marks are a grade system's totals, which may pass 100%.
    allows_extra_credit: bool = False

    def __getitem__(self, name: str) -> CodedCells[str]:
        return self.fields[name] if name in self.fields else CodedCells.repeat("", len(self.rows))

    def with_field(self, name: str, cells: CodedCells[str]) -> "Batch":
        return replace(self, fields=self.fields | {name: cells})


def apply_layout(layout: Layout, job: ReadingJob) -> Batch:
    roles, measures, placing = layout.roles, layout.measures, layout.placing
    per_student = {name: roles.label(name) for name in job.attributes if name in roles.labels}
    per_student |= {
        "school": roles.label("school", placing.school),
        "class": roles.label("class", placing.class_name),
        "year": roles.label("year"),
        "student_id": roles.label("student_id"),
        "name": roles.full_names,
    }
    fields = {name: cells.tile(len(measures)) for name, cells in per_student.items()}
    fields["subject"] = CodedCells.join([_subjects(measure, layout) for measure in measures])
    fields["term"] = CodedCells.join([_terms(measure, layout, job) for measure in measures])
    wanted: dict[str, list[Measure | None]] = {"": [*measures]}
    if job.settings.columns.exam:
        wanted["exam_"] = [measure.exam for measure in measures]
    for prefix, sources in wanted.items():
        texts, places = zip(*(_marks(measure, layout, job) for measure in sources), strict=True)
        fields[f"{prefix}text"], fields[f"{prefix}place"] = map(CodedCells.join, (texts, places))

    rows = np.concatenate([roles.rows + 1] * len(measures))
    is_kept = np.concatenate([layout.is_student] * len(measures))
    sets: list[str] = []
    if roles.sets:
        sets, takes_subject = _put_in_sets(fields, layout, job)
        is_kept &= takes_subject
    if not is_kept.all():
        rows, fields = rows[is_kept], {name: cells.take(is_kept) for name, cells in fields.items()}
    scales = dict.fromkeys(fields["subject"].values, PERCENT) if measures[0].points else {}
    return Batch(
        layout.roles.source,
        rows,
        fields,
        unexplained=placing.unexplained,
        scales=scales,
        sets=frozenset(sets),
        year_group=placing.year_group,
        allows_extra_credit=roles.profile is not None,
    )


def _subjects(measure: Measure, layout: Layout) -> CodedCells[str]:
    name = measure.subject or layout.placing.subject
    if "subject" not in layout.roles.labels:
        name = name or measure.columns[-1].title
    subjects = layout.roles.label("subject", name)
    return subjects.map(lambda text: without_maximum(text) if stated_in((text,)) else text)


def _terms(measure: Measure, layout: Layout, job: ReadingJob) -> CodedCells[str]:
    roles, placing = layout.roles, layout.placing
    epoch = roles.profile.term_id_epoch if roles.profile else None

    def name(texts: tuple[str, str]) -> str:
        term, year = measure.term or texts[0], texts[1]
        if epoch and year.isdecimal():
            first = epoch + int(year) // 100
            year = f"{first}-{first + 1}"
        if not term and "term" in roles.labels:
            return ""
        return _term_name(term, year, placing.term, placing.year, job)

    return roles.label("term").pair(roles.label("school_year")).map(name)


@once_per_job
def _term_name(
    term: str, year: str, around: TermName, year_around: TermName, job: ReadingJob
) -> str:
    part = job.terms.verbatim(term) if term else around
    return with_year(part, job.terms.find(year), around, year_around)


def _put_in_sets(
    fields: dict[str, CodedCells[str]], layout: Layout, job: ReadingJob
) -> tuple[list[str], Mask]:
    """Gives subjects their own classes. Returns these, and who takes each entry's subject."""
    roles = layout.roles
    columns = [roles.sets.get(job.subject_key(measure.subject)) for measure in layout.measures]
    blank = CodedCells.repeat("", roles.height)
    own = CodedCells.join([_set_names(column) if column else blank for column in columns])
    forms, years = fields["class"], fields["year"]
    fields["class"] = own.or_else(forms)
    fields["year"] = years.or_else(forms.map(year_of))
    has_sets = np.repeat([column is not None for column in columns], roles.height)
    has_mark = ~fields["text"].test(lambda text: is_no_mark(text, job))
    return own.values, ~has_sets | own.is_filled() | has_mark


def _set_names(column: Column) -> CodedCells[str]:
    """A bare `2` under `Maths Set` is Maths Set 2."""
    header = " ".join(column.words)
    names = column.cells.map(lambda name: name if squeeze(name) else "")
    return names.map(lambda name: f"{header} {name}" if re.fullmatch(r"\d\d?|\w", name) else name)


def _marks(measure: Measure | None, layout: Layout, job: ReadingJob) -> _Marks:
    blank = CodedCells.repeat("", layout.roles.height)
    if measure is None:
        return blank, blank
    if measure.points:
        texts, places = _worked_out(measure, partial(_percent, measure.points), None, job)
    elif measure.formula:
        scale = job.scale_of(measure.subject or layout.placing.subject)
        texts, places = _worked_out(measure, _circular_22, scale, job)
    else:
        column = measure.columns[0]
        texts, places = column.cells, CodedCells.repeat(column.place, len(blank))
    if measure.is_fraction is not None:
        percentages = texts.map(lambda text: f"{100 * number_in(text):.12g}%")
        texts = percentages.where(measure.is_fraction, texts)
    if measure.maximum:
        texts = texts.pair(measure.maximum.values).map(lambda pair: out_of(*pair))
    if measure.override:
        own_texts, own_places = _marks(measure.override, layout, job)
        texts, places = own_texts.or_else(texts), own_places.where(own_texts.is_filled(), places)
    return texts if measure.is_excused is None else blank.where(measure.is_excused, texts), places


def _circular_22(parts: _Parts) -> str:
    """Vietnam's term average: regular marks count once, the midterm twice, the final thrice."""
    *cells, midterms, finals = parts
    regular = [mark for cell in cells for mark in cell]
    if not (regular and midterms and finals):
        return ""
    marks = regular + 2 * midterms + 3 * finals
    return str((sum(marks) / Decimal(len(marks))).quantize(Decimal("0.1"), ROUND_HALF_UP))


def _percent(possible: tuple[float, ...], parts: _Parts) -> str:
    """Points earned over points possible, counting only the work that has been marked."""
    marked = [(float(cell[0]), most) for cell, most in zip(parts, possible, strict=True) if cell]
    total = sum(most for _, most in marked)
    return f"{100 * sum(earned for earned, _ in marked) / total:.4f}" if total else ""


def _worked_out(
    measure: Measure, formula: Callable[[_Parts], str], scale: Scale | None, job: ReadingJob
) -> _Marks:
    """A faulty part stands in for the result, so that it is reported like any faulty mark."""
    columns = measure.columns
    parsed = [column.cells.map(lambda text: _parts(text, scale, job)) for column in columns]
    everywhere = f"{columns[0].place} – {columns[-1].place}"
    texts, places = [], []
    for row, cells in enumerate(zip(*(column.as_list() for column in parsed), strict=True)):
        faulty = columns[cells.index(None)] if None in cells else None
        texts.append(faulty.cells[row] if faulty else formula([list(cell or ()) for cell in cells]))
        places.append(faulty.place if faulty else everywhere)
    return CodedCells.of(texts), CodedCells.of(places)


def _parts(text: str, scale: Scale | None, job: ReadingJob) -> tuple[Decimal, ...] | None:
    """The marks in one cell, which may hold several, as in `7 8 9`. None if one is faulty."""
    pieces = re.split(r"[ ;]+", text) if re.fullmatch(r"[\d.,; ]+", text) else [text]
    scores = [read_score(piece, scale, job) for piece in pieces]
    if any(score.flaw for score in scores):
        return None
    return tuple(Decimal(str(score.value)) for score in scores if score.is_sound)
