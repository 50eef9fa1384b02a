"""Settings that match nothing in the exports, which are most likely typos.

They only warn: classes get new names each year, and that must not stop an unattended run.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from classlens.configs import Config
from classlens.configs.model import EVERY_SUBJECT
from classlens.reports.results import Analysis
from classlens.reports.saved.base import N_, Note
from classlens.tasks.analysis.cohorts import ClassName
from classlens.tasks.analysis.subjects import marked_subject
from classlens.tasks.exports import Reading

_UNUSED = N_("In the config, these entries under {key} match nothing in the exports: {entries}.")
_NO_GAP = N_("No group under {columns} is large enough to show without giving students away.")


def unused_settings(
    config: Config, reading: Reading, analyses: Sequence[Analysis]
) -> Iterator[Note]:
    """The notes are for the operator, since a setting may name any school's classes."""
    pairs = reading.marks[["school", "class"]].drop_duplicates().itertuples(index=False)
    classes = [ClassName(*pair) for pair in pairs]
    spellings = {spelling for key in classes for spelling in key.spellings}
    unused = {
        "selective": [
            pattern
            for pattern in config.selective
            if not any(key.is_among([pattern]) for key in classes)
        ],
        "class_attributes": [name for name in config.class_attributes if name not in spellings],
        "grade_bands": _off_every_scale(config.grade_bands, reading),
        "pass_mark": _off_every_scale({k: [v] for k, v in config.pass_mark.items()}, reading),
        "band_names": _unused_band_names(config, reading),
    }
    for key, entries in unused.items():
        if entries:
            values = {"key": key, "entries": ", ".join(entries)}
            yield Note(code="unused_setting", message=_UNUSED, values=values, warning=True)
    shown = {gap.column for one in analyses for gap in chain(*one.questions.gaps.values())}
    if hidden := ", ".join(column for column in config.student_groups if column not in shown):
        yield Note(code="no_gap_shown", message=_NO_GAP, values={"columns": hidden}, warning=True)


def _unused_band_names(config: Config, reading: Reading) -> list[str]:
    """They are used for each subject that has as many bands."""
    subjects = (marked_subject(name, scale, config) for (_, name), scale in reading.scales.items())
    is_used = any(subject.band_names == config.band_names for subject in subjects)
    return [] if is_used else list(config.band_names)


def _off_every_scale(marks: Mapping[str, Sequence[float]], reading: Reading) -> list[str]:
    """The subjects that no file has, and the marks that are on none of their subject's scales."""
    unused = []
    for subject, asked in marks.items():
        scales = [
            scale
            for (_, name), scale in reading.scales.items()
            if subject == EVERY_SUBJECT or subject.casefold() == name.casefold()
        ]
        off = (mark for mark in asked if not any(on.low <= mark <= on.high for on in scales))
        unused += [f"{mark:g}" for mark in off] if scales else [subject]
    return unused
