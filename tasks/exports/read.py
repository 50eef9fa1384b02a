"""Reading from start to finish: files, tables, one frame, checks, and the account of it all."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classlens.configs.faults import Fault, InputError
from classlens.configs.reading import ReadingSettings
from classlens.tasks.exports.apply import apply_layout
from classlens.tasks.exports.batch import EXAM_FIELDS, FIELDS, Batch
from classlens.tasks.exports.cells import pairs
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
from classlens.tasks.exports.validate import cautions, marking, repeats
from classlens.tasks.exports.validate.account import (
    count_files,
    general_notes,
    open_questions,
)
from classlens.tasks.exports.validate.class_names import with_sections_apart, without_peoples_names
from classlens.tasks.exports.validate.combine import combine, keep, keep_wanted
from classlens.tasks.exports.validate.schools import hold_back, name_schools
from classlens.tasks.exports.validate.students import with_students
from classlens.tasks.exports.validate.unlisted_rows import without_shared_labels
from classlens.tasks.exports.year_groups import with_named_years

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
    batches = _read_files(skip, job)
    if not batches:
        raise _stop(job)
    frame = combine(with_named_years(batches, job), job)
    schools = _schools_by_file(frame)
    frame, scales = _check(frame, batches, job)

    held = hold_back(schools, job)
    withheld = {file.school for file in held}
    if job.problems.passed_over:
        job.problems.note(None, "passed_over", files=listed(job.problems.passed_over))
    schools = {file: own - withheld for file, own in schools.items()}
    frame = _or_stop(keep(frame, ~frame["school"].isin(withheld).to_numpy()), job)

    repeats.warn_of_copied_classes(frame, job)
    cautions.warn_of_small_classes(frame, job)
    cautions.warn_of_electives(frame, job)
    _note_letters(scales, job)
    marks = with_courses(_published(frame, job))
    terms = {name: job.terms.parse(name) for name in marks["term"].cat.categories}
    subjects = marks["subject"].cat.categories
    return Reading(
        marks=marks,
        terms=tuple(Term(name, term.school_year, term.number) for name, term in terms.items()),
        scales=marking.final_scales(marks, scales),
        files=tuple(count_files(frame, schools, job)),
        notes=general_notes(schools, job),
        held=tuple(held),
        held_faults=tuple(job.problems.all_faults()),
        questions=open_questions(schools, job),
        unmarked=job.problems.unmarked,
        spare_exams=tuple(sorted(job.problems.spare_exams)),
        main_subjects=frozenset(name for name in subjects if name in job.words.main_subjects),
    )


def _check(
    frame: pd.DataFrame, batches: list[Batch], job: ReadingJob
) -> tuple[pd.DataFrame, marking.Scales]:
    """From text to one score per student, class and subject. Faults go to the problems."""
    starts = {term: day for batch in batches for term, day in batch.term_starts.items()}
    in_exports = {subject: scale for batch in batches for subject, scale in batch.scales.items()}
    frame = _or_stop(marking.without_pass_fail(keep_wanted(frame, starts, job), job), job)
    frame = without_shared_labels(frame, job)
    scales = marking.stated_scales(frame, in_exports, job)
    extra_credit = np.array([batch.allows_extra_credit for batch in batches])
    frame = marking.with_scores(frame, scales, extra_credit, job)
    frame = _or_stop(cautions.without_empty_subjects(frame, job), job)
    frame = without_peoples_names(with_sections_apart(with_students(frame, job)), job)
    cautions.ask_of_unnamed_subjects(frame, job)
    cautions.refuse_fractions(frame, scales, job)
    frame = repeats.without_repeats(frame, job)
    repeats.refuse_copied_terms(frame, job)
    _check_config_was_met(frame, job)
    return frame, scales


def _read_files(skip: Path | None, job: ReadingJob) -> list[Batch]:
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


def _schools_by_file(frame: pd.DataFrame) -> dict[str, set[str]]:
    schools = defaultdict(set)
    for file, school in pairs(frame, "file", "school").values:
        schools[file].add(school)
    return dict(schools)


def _or_stop(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    if frame.empty:
        raise _stop(job)
    return frame


def _stop(job: ReadingJob) -> InputError:
    fix = "Check `exports`, `subjects` and `terms`. Pass/fail subjects cannot be compared."
    return InputError(job.problems.all_faults() or [Fault("exports", "no marks were found", fix)])


def _check_config_was_met(frame: pd.DataFrame, job: ReadingJob) -> None:
    """A name that no file has is a typo, unless it may be in a file that was refused."""
    if job.problems.faults:
        return
    subjects = frame["subject"].unique().tolist()
    if unmet := [name for name in job.settings.subjects if name not in subjects]:
        fix = "Check the spelling against the files' headers, and that the marks are entered."
        job.problems.refuse(None, Fault("subjects", f"no file has marks in {listed(unmet)}", fix))
    columns = job.settings.columns
    stated = [name for role, names in columns if role != "ignore" for name in names]
    if unmet := [name for name in stated if name not in job.problems.headers_met]:
        fix = "Write the header as it stands in the files."
        job.problems.refuse(None, Fault("columns", f"no file has a column {listed(unmet)}", fix))
    groups = [name for name in job.settings.student_groups if name in job.attributes]
    if unmet := [name for name in groups if name not in frame]:
        fix = "Write the header as it stands in the files, and check that the column is filled in."
        fault = Fault("student_groups", f"no file has a column {listed(unmet)}", fix)
        job.problems.refuse(None, fault)


def _note_letters(scales: marking.Scales, job: ReadingJob) -> None:
    for scale in scales.values():
        if scale and scale.letters and not scale.is_gcse:
            table = listed(f"{letter} = {points:g}" for letter, points in scale.letters.items())
            job.problems.note(None, "letters", table=table)


def _published(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Leaves behind names, cell texts, and categories that only dropped rows had."""
    labels = {name: _without_unused(frame[name]) for name in _LABELS}
    extras = {name: frame[name].astype(str) for name in job.attributes if name in frame}
    return pd.DataFrame(labels | {name: frame[name] for name in _RESULTS if name in frame} | extras)


def _without_unused(labels: "pd.Series[Any]") -> "pd.Series[Any]":
    counts = np.bincount(labels.cat.codes, minlength=len(labels.cat.categories))
    return labels if counts.all() else labels.cat.remove_unused_categories()
