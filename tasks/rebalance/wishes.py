"""The school's rules about single students, as written in the config and in its rules file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from classlens.algorithms.balance import RuleKind
from classlens.configs import Fault, InputError
from classlens.configs.rebalance import RebalanceSettings
from classlens.tasks.exports.findings import Refusal
from classlens.tasks.exports.formats.documents import Document, read_sheets

_KINDS: dict[str, RuleKind] = {
    "together": "together",
    "apart": "apart",
    "pinned": "pinned",
    "pin": "pinned",
}
_HEADER = "rule"


@dataclass(frozen=True)
class Wish:
    kind: RuleKind
    #: Where it is written. Messages use this, since they must not hold the ids.
    where: str
    ids: tuple[str, ...] = field(repr=False)
    to_class: str | None = field(default=None, repr=False)

    def fault(self, problem: str, fix: str) -> Fault:
        return Fault(self.where, problem, fix, found=", ".join(self.ids))


def read_wishes(settings: RebalanceSettings) -> list[Wish]:
    wishes = [
        Wish(_KINDS[key], f"rebalance.{key}, item {number}", ids)
        for key, sets in [("together", settings.together), ("apart", settings.apart)]
        for number, ids in enumerate(sets, start=1)
    ]
    wishes += [
        Wish("pinned", f"rebalance.pinned, item {number}", (pin.student,), pin.to_class)
        for number, pin in enumerate(settings.pinned, start=1)
    ]
    if settings.rules:
        in_file = [_wish(where, cells) for where, cells in _rows(settings.rules)]
        if faults := [each for each in in_file if isinstance(each, Fault)]:
            raise InputError(faults)
        wishes += [each for each in in_file if isinstance(each, Wish)]
    return wishes


def _rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The filled cells of each row below the header, or of every row when there is none."""
    if not path.is_file():
        fix = "Give its path from the config's folder."
        raise InputError([Fault("rebalance.rules", f"there is no file {path}", fix)])
    content = path.read_bytes()
    if b"\0" not in content:
        # Rules differ in length, so a short last row is not the sign of a cut-off file.
        content += b"\n"
    try:
        sheets = read_sheets(Document(path.name, PurePosixPath(path.name), lambda: content))
    except Refusal as refusal:
        raise InputError([Fault(path.name, refusal.problem, refusal.fix)]) from None
    for sheet in sheets:
        rows = [list(filter(None, sheet.row(index))) for index in range(sheet.height)]
        headers = [index for index, row in enumerate(rows) if row and row[0].lower() == _HEADER]
        for index, row in enumerate(rows):
            is_title = headers and index < headers[0] and row and row[0].lower() not in _KINDS
            if row and not is_title and index not in headers:
                yield ", ".join(filter(None, [path.name, sheet.name, f"row {index + 1}"])), row


def _wish(where: str, cells: list[str]) -> Wish | Fault:
    kind, values = _KINDS.get(cells[0].lower()), cells[1:]
    if kind is None:
        fix = "Start each row with together, apart or pinned, or put a header `rule` below a title."
        return Fault(where, "this is not a kind of rule", fix, found=cells[0])
    if kind != "pinned":
        if len(set(values)) < 2:
            return Fault(
                where, f"`{kind}` needs two or more students", "Give each id its own cell."
            )
        return Wish(kind, where, tuple(values))
    if len(values) not in (1, 2):
        fix = "Write its id and then, if the student is to move, the class."
        return Fault(where, "`pinned` takes one student", fix)
    return Wish(kind, where, (values[0],), values[1] if len(values) == 2 else None)
