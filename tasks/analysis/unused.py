"""Settings that match nothing in the exports, which are most likely typos.

They only warn: classes get new names each year, and that must not stop an unattended run.
"""

from collections.abc import Iterator

from classlens.configs import Config
from classlens.configs.model import EVERY_SUBJECT
from classlens.reports.saved.base import N_, Note
from classlens.tasks.analysis.cohorts import ClassName
from classlens.tasks.exports import Reading

_UNUSED = N_("In the config, these entries under {key} match nothing in the exports: {entries}.")


def unused_settings(config: Config, reading: Reading) -> Iterator[Note]:
    pairs = reading.marks[["school", "class"]].drop_duplicates().itertuples(index=False)
    classes = {spelling for pair in pairs for spelling in ClassName(*pair).spellings}
    unused = {
        "selective": [name for name in config.selective if name not in classes],
        "class_attributes": [name for name in config.class_attributes if name not in classes],
        "grade_bands": list(_unused_bands(config, reading)),
    }
    # Such a note names no one school, so it must not carry the names of several to each.
    is_shared = reading.marks["school"].nunique() > 1
    for key, entries in unused.items():
        if shown := [each.rpartition("/")[2] if is_shared else each for each in entries]:
            values = {"key": key, "entries": ", ".join(shown)}
            yield Note(message=_UNUSED, values=values, warning=True)


def _unused_bands(config: Config, reading: Reading) -> Iterator[str]:
    for subject, edges in config.grade_bands.items():
        scales = [
            scale
            for (_, name), scale in reading.scales.items()
            if subject == EVERY_SUBJECT or subject.casefold() == name.casefold()
        ]
        if not scales:
            yield subject
            continue
        yield from (
            f"{edge:g}" for edge in edges if not any(s.low <= edge <= s.high for s in scales)
        )
