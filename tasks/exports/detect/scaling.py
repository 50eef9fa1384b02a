"""Settles what each measure's marks are out of, and asks where the file leaves that open."""

from dataclasses import replace

import numpy as np

from classlens.configs.scale import Scale
from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.batch import TableSource
from classlens.tasks.exports.detect.headers import Column
from classlens.tasks.exports.detect.maxima import (
    SHORT_OF_THE_SCALE,
    Maximum,
    Surroundings,
    find_maximum,
)
from classlens.tasks.exports.detect.measures import Measure
from classlens.tasks.exports.detect.roles import Roles
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.scores import number_in


def with_maximum(
    measure: Measure,
    roles: Roles,
    around: Surroundings,
    is_only: bool,
    source: TableSource,
    job: ReadingJob,
) -> Measure:
    """`is_only`: whether the table has no other subject's."""
    if measure.formula:
        return measure
    override, exam = (
        own and with_maximum(own, roles, around, False, source, job)
        for own in (measure.override, measure.exam)
    )
    column, scale = measure.columns[0], job.scale_of(measure.subject)
    maximum = find_maximum(column, roles, around, is_only, scale.high if scale else 0, job)
    if maximum and not maximum.is_certain:
        maximum = _if_it_matters(maximum, column, scale, source, job)
    is_unscaled = roles.profile and column.labels[-1] in roles.profile.unscaled
    if (
        is_unscaled
        and scale
        and column.is_numeric
        and np.nanmax(column.numbers) <= SHORT_OF_THE_SCALE * scale.high
    ):
        question = (
            f"Is {quoted(column.title)} out of {scale.high:g} in {source.where}? The file does "
            "not say, and no mark comes near that. If not, export the total as a percentage."
        )
        key = f"{column.title} out of {scale.high:g} in {source.label}"
        job.problems.ask(source.file, key, question)
    if not (maximum or override or exam):
        return measure
    return replace(measure, maximum=maximum, override=override, exam=exam)


def with_fractions(measure: Measure, roles: Roles, job: ReadingJob) -> Measure:
    """For formats that drop the percent sign: out of 100, 0.85 is 85%, and beside it 1 is 100%."""
    scale, marks = job.scale_of(measure.subject), measure.columns[0].numbers
    if measure.formula or measure.maximum or not scale or scale.high != 100:
        return measure
    is_between = (marks > 0) & (marks < 1)
    in_such_class = np.bincount(roles.papers, is_between)[roles.papers] > 0
    exam = measure.exam and with_fractions(measure.exam, roles, job)
    return replace(measure, is_fraction=is_between | (in_such_class & (marks == 1)), exam=exam)


def _if_it_matters(
    maximum: Maximum, column: Column, scale: Scale | None, source: TableSource, job: ReadingJob
) -> Maximum | None:
    if not scale or set(map(number_in, maximum.values.values)) == {scale.high}:
        return None
    question = (
        f"Are the marks under {quoted(column.title)} out of {quoted(maximum.name)}? They are read "
        "so, and put on the scale. If not, take that out of the file."
    )
    job.problems.ask(source.file, f"{column.title} out of {maximum.name}", question)
    return maximum
