"""One table's marks, still as text, in the one shape that every layout is brought to."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from classlens.configs.scale import Scale
from classlens.tasks.exports.cells import CodedCells, Indices

#: `text` is the mark as typed and `place` its column.
FIELDS = ("term", "school", "class", "year", "student_id", "name", "subject", "text", "place")
#: The same for the second mark, where the config asks for one.
EXAM_FIELDS = ("exam_text", "exam_place")


@dataclass(frozen=True)
class TableSource:
    """Where a table stands."""

    file: str
    path: PurePosixPath
    sheet: str = ""
    #: Whether the workbook has other tables, so that the sheet's name must tell them apart.
    is_one_of_several: bool = False

    @property
    def where(self) -> str:
        return f"{self.file}, sheet {self.sheet}" if self.sheet else self.file

    @property
    def label(self) -> str:
        """The same without English, for notes that are translated."""
        return f"{self.file} [{self.sheet}]" if self.is_one_of_several else self.file


@dataclass(frozen=True)
class Batch:
    source: TableSource
    #: Each mark's row in the sheet, from 1.
    rows: Indices
    #: `FIELDS` and any attributes, with an entry for each mark. One that is absent is blank.
    fields: dict[str, CodedCells[str]]
    #: Names around the table that nothing explains, outermost first. One may be the school's.
    unexplained: tuple[str, ...] = ()
    #: Where the export itself states them: each subject's scale, and each term's first day.
    scales: dict[str, Scale] = field(default_factory=dict)
    term_starts: dict[str, str] = field(default_factory=dict)
    #: The classes that come from one subject's own class column.
    sets: frozenset[str] = frozenset()
    #: The likes of `Year 2` among the names around the table.
    year_group: str = ""
    #: Whether the marks are a grade system's totals, which may pass 100%.
    allows_extra_credit: bool = False

    def __getitem__(self, name: str) -> CodedCells[str]:
        return self.fields[name] if name in self.fields else CodedCells.repeat("", len(self.rows))
