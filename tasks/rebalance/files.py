"""Writes `<output>/rebalance/`. Two of its files name students, so all are the owner's alone."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from classlens.algorithms.arrays import natural_order
from classlens.configs.settings import Language
from classlens.reports.rebalance.class_lists import Placement, render_class_lists
from classlens.reports.rebalance.page import render_proposal
from classlens.reports.rebalance.proposal import Proposal
from classlens.tasks.exports import spreadsheet_text
from classlens.tasks.rebalance.propose import Placed
from classlens.tasks.store.folders import proposal_files


def write_proposal(
    placed: Sequence[Placed], proposal: Proposal, output: Path, language: Language
) -> Path:
    """Returns the folder. Other files in it, such as the staff's own copies, are left alone."""
    placements = _placements(placed)
    reports = {code: render_proposal(proposal, code) for code in get_args(Language)}
    files = {
        "placements.csv": _as_csv(placements),
        "classes.xlsx": render_class_lists(placements, language),
        **{f"report.{code}.html": report for code, report in reports.items()},
        "report.html": reports[language],
    }
    folder = proposal_files(output)
    folder.replace_all(files)
    return folder.folder


def _placements(placed: Sequence[Placed]) -> list[Placement]:
    uses = Counter((one.pool.school, name) for one in placed for name in one.names)
    needs_subject = max(uses.values(), default=0) > 1
    placements = [
        Placement(pool.school, student_id, names[home], names[new], pool.course * needs_subject)
        for pool, names, _, placement in placed
        for student_id, home, new in zip(
            pool.cohort.students["student_id"], pool.homes, placement, strict=True
        )
    ]
    classes = sorted(
        {(one.school, one.subject, one.to_class) for one in placements},
        key=lambda names: [*map(natural_order, names)],
    )
    rank = {names: place for place, names in enumerate(classes)}
    return sorted(
        placements, key=lambda one: (rank[one.school, one.subject, one.to_class], one.student_id)
    )


def _as_csv(placements: Sequence[Placement]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    width = None if any(one.subject for one in placements) else Placement._fields.index("subject")
    writer.writerow(Placement._fields[:width])
    writer.writerows(map(spreadsheet_text, one[:width]) for one in placements)
    return text.getvalue().encode()
