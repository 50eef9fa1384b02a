"""Proposes next year's classes from the newest term."""

from pathlib import Path

from prefect import flow

from classlens.configs import load_config
from classlens.reports.language import words_for
from classlens.reports.rebalance.findings import proposal_lines
from classlens.tasks.errors import scrubbed
from classlens.tasks.exports import read_exports
from classlens.tasks.rebalance import place_students, summarise, write_proposal
from classlens.tasks.steps import step
from classlens.tasks.store.runs import output_lock

_read = step(name="read_exports")(scrubbed(read_exports))
_place = step(name="place_students")(scrubbed(place_students))
_summarise = step(name="summarise_proposal")(scrubbed(summarise))
_write = step(name="write_proposal")(scrubbed(write_proposal))


@flow(name="rebalance", persist_result=False)
@scrubbed
def rebalance(config_path: Path, max_moves: int | None = None) -> list[str]:
    """Returns the lines to print, which name no student. `max_moves` overrides the config's."""
    config = load_config(config_path)
    if max_moves is None:
        max_moves = config.rebalance.max_moves
    with output_lock(config.output):
        reading = _read(config, config.output, config.rebalance.balance_on)
        placed = _place(reading, config, max_moves)
        proposal = _summarise(placed, reading, config, max_moves)
        folder = _write(placed, proposal, config.output, config.language)
    return [
        *proposal_lines(proposal, words_for(config.language)),
        f"Report: {folder / 'report.html'}",
        f"Placements: {folder / 'placements.csv'} and {folder / 'classes.xlsx'}",
    ]
