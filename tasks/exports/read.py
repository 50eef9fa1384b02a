"""Reading from start to finish: list the files, detect, apply, validate, and account for it all."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from classlens.configs.faults import Fault, InputError
from classlens.configs.reading import ReadingSettings
from classlens.tasks.exports.apply import Batch, apply_layout
from classlens.tasks.exports.cells import pairs
from classlens.tasks.exports.detect.layouts import detect_layouts
from classlens.tasks.exports.detect.paths import path_term
from classlens.tasks.exports.files import list_exports
from classlens.tasks.exports.formats.documents import Document, open_export
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.oneroster.files import find_bundles, main_document
from classlens.tasks.exports.oneroster.results import read_bundle
from classlens.tasks.exports.problems import Refusal, listed
from classlens.tasks.exports.result import Reading
from classlens.tasks.exports.validate import classes, marks, repeats, students
from classlens.tasks.exports.validate.account import OWN_COLUMNS, as_reading
from classlens.tasks.exports.validate.combine import (
    combine,
    in_wanted_subjects,
    keep,
    without_blank_labels,
)
from classlens.tasks.exports.validate.schools import hold_back, name_schools
from classlens.tasks.exports.validate.timeline import in_wanted_terms


def read_exports(
    settings: ReadingSettings, skip: Path | None = None, attributes: Sequence[str] = ()
) -> Reading:
    """Reads all that `exports` points at, except under `skip`.

    Raises `InputError` with every fault together, unless they hold back only some of a
    district's schools.
    """
    wanted = dict.fromkeys([*settings.student_groups, *attributes])
    job = ReadingJob(settings, tuple(name for name in wanted if name not in OWN_COLUMNS))
    batches = _detect_and_apply(skip, job)
    _stop_if(not batches, job)
    frame = combine(batches, job)
    schools = defaultdict(set)
    for file, school in pairs(frame, "file", "school").values:
        schools[file].add(school)
    frame, scales = _validate(frame, batches, job)

    held = hold_back(schools, job)
    withheld = {file.school for file in held}
    frame = keep(frame, ~frame["school"].isin(withheld).to_numpy())
    _stop_if(frame.empty, job)
    repeats.warn_of_copied_classes(frame, job)
    classes.warn_of_small_classes(frame, job)
    classes.note_electives(frame, job)
    marks.note_letters(scales, job)
    if job.problems.passed_over:
        job.problems.note(None, "passed_over", files=listed(job.problems.passed_over))
    kept = {file: sorted(own - withheld) for file, own in schools.items()}
    return as_reading(frame, scales, kept, held, job)


def _detect_and_apply(skip: Path | None, job: ReadingJob) -> list[Batch]:
    problems, documents = job.problems, []
    exports, problems.passed_over = list_exports(job.settings, skip)
    for export in exports:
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
    return name_schools(batches, [own for own in documents if own.name in unread], job)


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


def _validate(
    frame: pd.DataFrame, batches: list[Batch], job: ReadingJob
) -> tuple[pd.DataFrame, marks.Scales]:
    """From text to one score per student, class and subject. Faults go to the problems."""
    starts = {term: day for batch in batches for term, day in batch.term_starts.items()}
    frame = in_wanted_terms(without_blank_labels(frame, job), starts, job)
    frame = marks.without_pass_fail(in_wanted_subjects(frame, job), job)
    _stop_if(frame.empty, job)
    frame = students.without_shared_labels(frame, job)
    scales = marks.stated_scales(frame, batches, job)
    frame = marks.without_empty_subjects(marks.with_scores(frame, scales, batches, job), job)
    _stop_if(frame.empty, job)
    frame = students.with_students(frame, job)
    frame = classes.without_peoples_names(classes.with_sections_apart(frame, job), job)
    marks.ask_of_unnamed_subjects(frame, job)
    marks.refuse_fractions(frame, scales, job)
    frame = repeats.without_repeats(frame, job)
    repeats.refuse_copied_terms(frame, job)
    _check_config_was_met(frame, job)
    return frame, scales


def _check_config_was_met(frame: pd.DataFrame, job: ReadingJob) -> None:
    """A name that no file has is a typo, unless it may be in a file that was refused."""
    if job.problems.faults:
        return
    settings, subjects = job.settings, frame["subject"].unique().tolist()
    if unmet := [name for name in settings.subjects if name not in subjects]:
        fix = "Check the spelling against the files' headers, and that the marks are entered."
        job.problems.refuse(None, Fault("subjects", f"no file has marks in {listed(unmet)}", fix))
    stated = [name for role, names in settings.columns if role != "ignore" for name in names]
    if unmet := [name for name in stated if name not in job.problems.headers_met]:
        fix = "Write the header as it stands in the files."
        job.problems.refuse(None, Fault("columns", f"no file has a column {listed(unmet)}", fix))
    if unmet := [name for name in settings.student_groups if name not in {*frame, *OWN_COLUMNS}]:
        fix = "Write the header as it stands in the files, and check that the column is filled in."
        problem = f"no file has a column {listed(unmet)}"
        job.problems.refuse(None, Fault("student_groups", problem, fix))


def _stop_if(is_empty: bool, job: ReadingJob) -> None:
    if is_empty:
        fix = "Check `exports`, `subjects` and `terms`. Pass/fail subjects cannot be compared."
        faults = job.problems.all_faults() or [Fault("exports", "no marks were found", fix)]
        raise InputError(faults)
