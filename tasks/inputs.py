"""The exports as read, with the hashes of what was read."""

from dataclasses import dataclass

from classlens.configs import Config
from classlens.tasks.analysis.progress import baseline_term
from classlens.tasks.analysis.questions import check_questions
from classlens.tasks.exports import Reading, read_exports
from classlens.tasks.store.fingerprint import Fingerprint, fingerprint


@dataclass(frozen=True)
class Inputs:
    hashes: Fingerprint
    reading: Reading


def read_inputs(config: Config) -> Inputs:
    # Hashing comes first: a file replaced in between then looks changed to the next run.
    hashes = fingerprint(config)
    reading = read_exports(config, config.output)
    check_questions(reading, config)
    baseline_term(config, [term.name for term in reading.terms])  # a wrong name stops the run now
    return Inputs(hashes, reading)
