"""The exports as read, with the hashes of what was read."""

from dataclasses import dataclass

from classlens.configs import Config
from classlens.tasks.exports import Reading, read_exports
from classlens.tasks.store.fingerprint import Fingerprint, fingerprint


@dataclass(frozen=True)
class Inputs:
    hashes: Fingerprint
    reading: Reading


def read_inputs(config: Config) -> Inputs:
    # Hashing comes first: a file replaced in between then looks changed to the next run.
    hashes = fingerprint(config)
    return Inputs(hashes, read_exports(config, config.output))
