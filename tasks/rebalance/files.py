"""Writes `<output>/rebalance/`. Two of its files name students, so all are the owner's alone."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from classlens.configs.settings import Language
from classlens.reports.rebalance.class_lists import Placement, render_class_lists
from classlens.reports.rebalance.page import render_proposal
from classlens.reports.rebalance.proposal import Proposal
from classlens.tasks.analysis.cohorts import natural_order
from classlens.tasks.exports.describe import spreadsheet_text
from classlens.tasks.rebalance.propose import Placed
from classlens.tasks.store.files import write_atomically


def write_proposal(
    placed: Sequence[Placed], proposal: Proposal, output: Path, language: Language
) -> Path:
    """Returns the folder. Other files in it, such as the staff's own copies, are left alone."""
    placements = _placements(placed)
    reports = {each: render_proposal(proposal, each) for each in get_args(Language)}
    files = {
        "placements.csv": _as_csv(placements),
        "classes.xlsx": render_class_lists(placements, language),
        **{f"report.{each}.html": report for each, report in reports.items()},
        "report.html": reports[language],
    }
    folder = output / "rebalance"
    # The old files go first, so that an interrupted run cannot leave parts of two proposals.
    for name in files:
        (folder / name).unlink(missing_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)
    return folder


def _placements(placed: Sequence[Placed]) -> list[Placement]:
    placements = [
        Placement(each.pool.school, student_id, each.names[home], each.names[new])
        for each in placed
        for student_id, home, new in zip(
            each.pool.roll["student_id"], each.pool.homes, each.placement, strict=True
        )
    ]
    classes = sorted(
        {(each.school, each.to_class) for each in placements},
        key=lambda names: [*map(natural_order, names)],
    )
    rank = {names: place for place, names in enumerate(classes)}
    return sorted(placements, key=lambda each: (rank[each.school, each.to_class], each.student_id))


def _as_csv(placements: Sequence[Placement]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(Placement._fields)
    writer.writerows(map(spreadsheet_text, each) for each in placements)
    return text.getvalue().encode()
