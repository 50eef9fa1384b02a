"""Proposes next year's classes from the newest term."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from prefect import flow

from classlens.configs import Config, load_config
from classlens.reports.language import words_for
from classlens.reports.rebalance.findings import proposal_lines
from classlens.reports.rebalance.proposal import Proposal
from classlens.tasks.errors import scrubbed
from classlens.tasks.exports import read_exports
from classlens.tasks.rebalance import Placed, place_students, summarise, write_proposal
from classlens.tasks.steps import step
from classlens.tasks.store.folders import PROPOSAL_NAMES, proposal_files
from classlens.tasks.store.runs import output_lock

_read = step(name="read_exports")(read_exports)
_place = step(name="place_students")(place_students)
_summarise = step(name="summarise_proposal")(summarise)
_write = step(name="write_proposal")(write_proposal)


@flow(name="rebalance", persist_result=False)
@scrubbed
def rebalance(config_path: Path, max_moves: int | None = None) -> list[str]:
    """Returns the lines to print, which name no student. `max_moves` overrides the config's."""
    config = load_config(config_path)
    if max_moves is None:
        max_moves = config.rebalance.max_moves
    proposal_files(config.output).refuse_others(PROPOSAL_NAMES)
    with output_lock(config.output):
        reading = _read(config, config.output, config.rebalance.balance_on)
        placed = _place(reading, config, max_moves)
        proposal = _summarise(placed, reading, config, max_moves)
        folder = _write(placed, proposal, config.output, config.language)
    return [
        *proposal_lines(proposal, words_for(config.language)),
        *_operator_hints(proposal),
        *_unmatched_selective(placed, config),
        f"Report: {folder / 'report.html'}",
        f"Placements: {folder / 'placements.csv'} and {folder / 'classes.xlsx'}",
    ]


def _operator_hints(proposal: Proposal) -> Iterator[str]:
    """The report is for staff, so it names no option and no key."""
    if proposal.choices and len(proposal.choices.rows) > 1:
        yield "For another number of moves from the report's table, add --max-moves NUMBER."
    if any(mixed.undoes_sorting for mixed in proposal.mixed):
        yield "To keep ability sets as sets, list their subjects under `sets` in the config."
        yield "To keep a streamed class as it is, list it under `selective`."
    if proposal.faulty_files:
        yield "`classlens check` says what is wrong with the exports that were not read."


def _unmatched_selective(placed: Sequence[Placed], config: Config) -> Iterator[str]:
    """Not a fault, as the same config may name last year's classes for `classlens run`."""
    classes = [member.key for one in placed for member in one.pool.cohort.members]
    for name in config.selective:
        if not any(key.is_among([name]) for key in classes):
            yield f"Warning: `selective: {name}` kept no class as it is: the newest term has none."
