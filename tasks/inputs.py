"""The exports as read, with the hashes of what was read."""

from dataclasses import dataclass

from classlens.configs import Config
from classlens.tasks.exports import Reading, read_exports
from classlens.tasks.fingerprint import Fingerprint, fingerprint


@dataclass(frozen=True)
class Inputs:
    hashes: Fingerprint
    reading: Reading


# A flow's parameters are stored by Prefect, so marks cannot be handed to it as one.
_read_ahead: dict[str, Reading] = {}


def read_ahead(config: Config) -> Inputs:
    """Reads while the Prefect server starts, so that faults show at once and no time is lost."""
    inputs = read_inputs(config)
    _read_ahead[inputs.hashes.whole] = inputs.reading
    return inputs


def read_inputs(config: Config) -> Inputs:
    # Hashing comes first: a file replaced in between then looks changed to the next run.
    hashes = fingerprint(config)
    reading = _read_ahead.pop(hashes.whole, None) or read_exports(config, skip=config.output)
    return Inputs(hashes, reading)
