"""Reading from start to finish: list the files, detect, apply, validate, and account for it all."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classlens.configs.reading import ReadingSettings
from classlens.tasks.exports.apply import apply_layout
from classlens.tasks.exports.batch import EXAM_FIELDS, FIELDS, Batch
from classlens.tasks.exports.detect.layouts import detect_layouts
from classlens.tasks.exports.detect.paths import path_term
from classlens.tasks.exports.files import list_exports
from classlens.tasks.exports.formats.documents import Document, open_export
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.oneroster.files import find_bundles, main_document
from classlens.tasks.exports.oneroster.results import read_bundle
from classlens.tasks.exports.problems import Refusal, listed
from classlens.tasks.exports.result import Reading, Term
from classlens.tasks.exports.teaching_groups import with_courses
from classlens.tasks.exports.validate.account import (
    count_files,
    general_notes,
    open_questions,
)
from classlens.tasks.exports.validate.scales import final_scales
from classlens.tasks.exports.validate.schools import name_schools
from classlens.tasks.exports.validate.tables import validate_tables

_LABELS = ["term", "school", "class", "year", "student_id", "subject", "letter"]
_RESULTS = ["student", "followed", "score", "exam", "name_hash"]
_WORKING = ["file", "where", "sheet", "table", "row", "is_bad"]


def read_exports(
    settings: ReadingSettings, skip: Path | None = None, attributes: Sequence[str] = ()
) -> Reading:
    """Reads all that `exports` points at, except under `skip`.

    Raises `InputError` with every fault together.
    """
    taken = {*FIELDS, *EXAM_FIELDS, *_LABELS, *_RESULTS, *_WORKING}
    wanted = dict.fromkeys([*settings.student_groups, *attributes])
    job = ReadingJob(settings, tuple(name for name in wanted if name not in taken))
    valid = validate_tables(_detect_and_apply(skip, job), job)
    if job.problems.passed_over:
        job.problems.note(None, "passed_over", files=listed(job.problems.passed_over))
    frame, schools = valid.frame, valid.schools
    marks = with_courses(_published(frame, job))
    terms = {name: job.terms.parse(name) for name in marks["term"].cat.categories}
    subjects = set(marks["subject"].cat.categories).union(*job.problems.unmarked.values())
    return Reading(
        marks=marks,
        terms=tuple(
            Term(name, term.school_year, term.whole_term_number) for name, term in terms.items()
        ),
        scales=final_scales(marks, valid.scales),
        files=tuple(count_files(frame, schools, job)),
        notes=general_notes(schools, job),
        held=tuple(valid.held),
        held_faults=tuple(job.problems.all_faults()),
        questions=open_questions(schools, job),
        unmarked=job.problems.unmarked,
        spare_exams=tuple(sorted(job.problems.spare_exams)),
        main_subjects=frozenset(name for name in subjects if name in job.words.main_subjects),
    )


def _detect_and_apply(skip: Path | None, job: ReadingJob) -> list[Batch]:
    listing, problems = list_exports(job.settings, skip), job.problems
    problems.passed_over += listing.passed_over
    documents = []
    for export in listing.exports:
        members = [Document.of(export)]  # stands for a zip that will not open
        with problems.catching(export.name):
            members, others = open_export(export)
            problems.passed_over += others
        documents += members
    opened = [document for document in documents if document.name not in problems.faults]
    bundles, singles = find_bundles(opened)
    batches = []
    for bundle in bundles:
        with problems.catching(main_document(bundle).name):
            batches.append(read_bundle(bundle, job))
    for document in singles:
        with problems.catching(document.name):
            batches += _read_document(document, job)
    unread = problems.faults.keys() - {batch.source.file for batch in batches}
    return name_schools(
        batches, [document for document in documents if document.name in unread], job
    )


def _read_document(document: Document, job: ReadingJob) -> list[Batch]:
    layouts = detect_layouts(document, job)
    decisions = (line for layout in layouts for line in layout.decisions())
    job.problems.layouts[document.name] = tuple(dict.fromkeys(decisions))
    batches = [apply_layout(layout, job) for layout in layouts]
    # Both terms often download under one name, and one is then saved in the wrong folder.
    filed_under = path_term(document.path, job)
    inside = [term for batch in batches for term in batch["term"].values]
    if inside and all(job.terms.parse(term).contradicts(filed_under) for term in inside):
        raise Refusal(
            f"it is filed under {filed_under.text}, but its content says {listed(inside)}",
            f"Export {filed_under.text} again, or move or rename the file.",
        )
    return [batch for batch in batches if len(batch.rows)]


def _published(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Leaves behind names, cell texts, and categories that only dropped rows had."""
    labels = {name: _without_unused(frame[name]) for name in _LABELS}
    extras = {name: frame[name].astype(str) for name in job.attributes if name in frame}
    return pd.DataFrame(labels | {name: frame[name] for name in _RESULTS if name in frame} | extras)


def _without_unused(labels: "pd.Series[Any]") -> "pd.Series[Any]":
    counts = np.bincount(labels.cat.codes, minlength=len(labels.cat.categories))
    return labels if counts.all() else labels.cat.remove_unused_categories()
