"""The one way through validation: from all tables' texts to one frame of sound scores."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from classlens.configs.faults import Fault, InputError
from classlens.reports.saved.reading import HeldFile
from classlens.tasks.exports.batch import Batch
from classlens.tasks.exports.cells import pairs
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.validate import cautions, repeats
from classlens.tasks.exports.validate.class_names import with_sections_apart, without_peoples_names
from classlens.tasks.exports.validate.combine import combine, keep, keep_wanted
from classlens.tasks.exports.validate.scales import (
    Scales,
    stated_scales,
    with_scores,
    without_pass_fail,
)
from classlens.tasks.exports.validate.schools import hold_back
from classlens.tasks.exports.validate.students import with_students
from classlens.tasks.exports.validate.unlisted_rows import without_shared_labels
from classlens.tasks.exports.year_groups import with_named_years


@dataclass(frozen=True)
class Validated:
    frame: pd.DataFrame
    scales: Scales
    #: Each file's schools, other than those that are held back.
    schools: dict[str, set[str]]
    held: list[HeldFile]


def validate_tables(batches: list[Batch], job: ReadingJob) -> Validated:
    """Raises `InputError`, unless the faults hold back only some of a district's schools."""
    if not batches:
        raise _stop(job)
    frame = combine(with_named_years(batches, job), job)
    schools = _schools_by_file(frame)
    frame, scales = _sound_scores(frame, batches, job)

    held = hold_back(schools, job)
    withheld = {file.school for file in held}
    schools = {file: own - withheld for file, own in schools.items()}
    frame = _or_stop(keep(frame, ~frame["school"].isin(withheld).to_numpy()), job)

    repeats.warn_of_copied_classes(frame, job)
    cautions.warn_of_small_classes(frame, job)
    cautions.warn_of_electives(frame, job)
    _note_letters(scales, job)
    return Validated(frame, scales, schools, held)


def _sound_scores(
    frame: pd.DataFrame, batches: list[Batch], job: ReadingJob
) -> tuple[pd.DataFrame, Scales]:
    """From text to one score per student, class and subject. Faults go to the problems."""
    starts = {term: day for batch in batches for term, day in batch.term_starts.items()}
    in_exports = {subject: scale for batch in batches for subject, scale in batch.scales.items()}
    frame = _or_stop(without_pass_fail(keep_wanted(frame, starts, job), job), job)
    frame = without_shared_labels(frame, job)
    scales = stated_scales(frame, in_exports, job)
    extra_credit = np.array([batch.allows_extra_credit for batch in batches])
    frame = with_scores(frame, scales, extra_credit, job)
    frame = _or_stop(cautions.without_empty_subjects(frame, job), job)
    frame = without_peoples_names(with_sections_apart(with_students(frame, job)), job)
    cautions.ask_of_unnamed_subjects(frame, job)
    cautions.refuse_fractions(frame, scales, job)
    frame = repeats.without_repeats(frame, job)
    repeats.refuse_copied_terms(frame, job)
    _check_config_was_met(frame, job)
    return frame, scales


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


def _note_letters(scales: Scales, job: ReadingJob) -> None:
    for scale in scales.values():
        if scale and scale.letters and not scale.is_gcse:
            table = listed(f"{letter} = {points:g}" for letter, points in scale.letters.items())
            job.problems.note(None, "letters", table=table)
