"""The exports as read, with the hashes of what was read."""

from dataclasses import dataclass, replace

from classlens.configs import Config
from classlens.tasks.exports import Reading, read_exports
from classlens.tasks.exports.teaching_groups import with_courses
from classlens.tasks.store.fingerprint import Fingerprint, fingerprint


@dataclass(frozen=True)
class Inputs:
    hashes: Fingerprint
    reading: Reading


def read_inputs(config: Config) -> Inputs:
    # Hashing comes first: a file replaced in between then looks changed to the next run.
    hashes = fingerprint(config)
    reading = read_exports(config, config.output)
    return Inputs(hashes, replace(reading, marks=with_courses(reading.marks)))
