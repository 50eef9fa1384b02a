"""Finds and opens the tables of a OneRoster export."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from classlens.tasks.exports.cells import CodedCells, Indices
from classlens.tasks.exports.formats.documents import Document, read_sheets
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import Refusal, listed
from classlens.tasks.spelling import squeeze

#: The tables that marks need, each with the columns that it must have.
NEEDED = {
    "results": ("lineItemSourcedId", "studentSourcedId", "score"),
    "lineItems": ("sourcedId", "title", "classSourcedId"),
    "classes": ("sourcedId", "title", "courseSourcedId"),
    "courses": ("sourcedId", "title"),
    "academicSessions": ("sourcedId", "title"),
}
_OTHERS = (
    "manifest orgs users roles enrollments categories demographics userProfiles userResources "
    "resources classResources courseResources scoreScales lineItemScoreScales resultScoreScales "
    "lineItemLearningObjectiveIds resultLearningObjectiveIds"
)
_TABLE_NAMES = {squeeze(name): name for name in (*NEEDED, *_OTHERS.split())}
EXPORT_AGAIN = "Export the whole set again in bulk mode, with the gradebook files."
Bundle = dict[str, Document]
RosterRow = dict[str, str]


@dataclass(frozen=True)
class RosterTable:
    """Its live rows, by column."""

    columns: dict[str, CodedCells[str]]
    rows: Indices

    def __getitem__(self, name: str) -> CodedCells[str]:
        return self.columns.get(squeeze(name)) or CodedCells.repeat("", len(self.rows))

    def records(self, *names: str) -> dict[str, RosterRow]:
        """By sourcedId."""
        rows = zip(*(self[name].as_list() for name in ("sourcedId", *names)), strict=True)
        return {key: dict(zip(names, cells, strict=True)) for key, *cells in rows}


def find_bundles(documents: list[Document]) -> tuple[list[Bundle], list[Document]]:
    """Sets apart each folder's OneRoster tables from the other documents."""
    folders: dict[PurePosixPath, Bundle] = defaultdict(dict)
    for document in documents:
        if name := _TABLE_NAMES.get(squeeze(document.path.stem)):
            folders[document.path.parent][name] = document
    telling = {"lineItems", "academicSessions", "orgs"}
    bundles = [bundle for bundle in folders.values() if telling & bundle.keys()]
    bundled = {document.name for bundle in bundles for document in bundle.values()}
    return bundles, [document for document in documents if document.name not in bundled]


def main_document(bundle: Bundle) -> Document:
    """The one that the set's counts and faults are listed under."""
    return bundle.get("results") or next(iter(bundle.values()))


def read_table(bundle: Bundle, name: str, job: ReadingJob) -> RosterTable:
    if name not in bundle:
        return RosterTable({}, np.arange(0))
    try:
        sheet = read_sheets(bundle[name], job.settings.encoding)[0]
    except Refusal as refusal:
        raise Refusal(f"in {name}.csv, {refusal.problem}", refusal.fix, at=refusal.at) from None
    filled = sheet.filled_rows
    top = next((row for row in filled[:10] if "sourcedid" in map(squeeze, sheet.row(row))), 0)
    columns = dict(zip(map(squeeze, sheet.row(top)), sheet.columns, strict=True))
    if lacking := [header for header in NEEDED.get(name, ()) if squeeze(header) not in columns]:
        raise Refusal(f"{name}.csv has no column {listed(lacking)}", EXPORT_AGAIN)
    rows = filled[filled > top]
    if "status" in columns:
        rows = rows[~columns["status"].test(lambda text: squeeze(text) == "tobedeleted")[rows]]
    return RosterTable({header: cells.take(rows) for header, cells in columns.items()}, rows + 1)
