"""The school's rules about single students: as written, and matched to each pool's students."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from classlens.algorithms.balance import Rule, RuleKind
from classlens.configs import Fault, InputError
from classlens.configs.rebalance import RebalanceSettings
from classlens.tasks.exports import Document, Refusal, read_sheets
from classlens.tasks.rebalance.pools import Pool

_KINDS: dict[str, RuleKind] = {
    "together": "together",
    "apart": "apart",
    "pinned": "pinned",
    "pin": "pinned",
}
_HEADER = "rule"
#: A student's row in each pool. There are several pools where each course has its own sections.
Seats = dict[int, int]


@dataclass(frozen=True)
class WrittenRule:
    kind: RuleKind
    #: Where it is written. Messages use this, since they must not hold the ids.
    where: str
    ids: tuple[str, ...] = field(repr=False)
    to_class: str | None = field(default=None, repr=False)

    def fault(self, problem: str, fix: str) -> Fault:
        return Fault(self.where, problem, fix, found=", ".join(self.ids))


def read_rules(settings: RebalanceSettings) -> list[WrittenRule]:
    written_rules = [
        WrittenRule(_KINDS[key], f"rebalance.{key}, item {number}", ids)
        for key, sets in [("together", settings.together), ("apart", settings.apart)]
        for number, ids in enumerate(sets, start=1)
    ]
    written_rules += [
        WrittenRule("pinned", f"rebalance.pinned, item {number}", (pin.student,), pin.to_class)
        for number, pin in enumerate(settings.pinned, start=1)
    ]
    if settings.rules:
        in_file = [_rule_in_row(where, cells) for where, cells in _rows(settings.rules)]
        if faults := [row for row in in_file if isinstance(row, Fault)]:
            raise InputError(faults)
        written_rules += [row for row in in_file if isinstance(row, WrittenRule)]
    return written_rules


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


def _rule_in_row(where: str, cells: list[str]) -> WrittenRule | Fault:
    kind, values = _KINDS.get(cells[0].lower()), cells[1:]
    if kind is None:
        fix = "Start each row with together, apart or pinned, or put a header `rule` below a title."
        return Fault(where, "this is not a kind of rule", fix, found=cells[0])
    if kind != "pinned":
        if len(set(values)) < 2:
            return Fault(
                where, f"`{kind}` needs two or more students", "Give each id its own cell."
            )
        return WrittenRule(kind, where, tuple(values))
    if len(values) not in (1, 2):
        fix = "Write its id and then, if the student is to move, the class."
        return Fault(where, "`pinned` takes one student", fix)
    return WrittenRule(kind, where, (values[0],), values[1] if len(values) == 2 else None)


class MatchedRule(NamedTuple):
    written: WrittenRule
    rule: Rule


def match_rules(
    written_rules: Sequence[WrittenRule], pools: Sequence[Pool], names: Sequence[tuple[str, ...]]
) -> list[list[MatchedRule]]:
    """The rules of each pool. `names` are each pool's classes, the new ones included."""
    matched = [list(_unidentified(pool)) for pool in pools]
    directory = _Directory(pools if written_rules else ())
    faults: list[Fault] = []
    for written in written_rules:
        try:
            students = [directory.find(student_id, written) for student_id in written.ids]
            if written.kind == "pinned":
                rules = _pins(written, students[0], pools, names)
            else:
                rules = _shared_rules(written, students)
        except InputError as error:
            faults += error.faults
            continue
        for index, rule in rules.items():
            matched[index].append(MatchedRule(written, rule))
    if faults:
        raise InputError(faults)
    return matched


class _Directory:
    """Students by `id`, `class/id`, `school/id` and `school/class/id`."""

    def __init__(self, pools: Sequence[Pool]) -> None:
        self._seats: dict[int, Seats] = defaultdict(dict)
        self._exact: dict[str, set[int]] = defaultdict(set)
        self._loose: dict[str, set[int]] = defaultdict(set)
        for index, pool in enumerate(pools):
            roll = pool.cohort.students[["student", "student_id", "class"]].itertuples(index=False)
            for row, (student, student_id, home) in enumerate(roll):
                name = pool.classes[home]
                self._seats[student][index] = row
                for prefix in ("", f"{name}/", f"{pool.school}/", f"{pool.school}/{name}/"):
                    self._exact[prefix + student_id].add(student)
                    self._loose[_loosely(prefix + student_id)].add(student)

    def find(self, student_id: str, written: WrittenRule) -> Seats:
        students = self._exact.get(student_id) or self._loose.get(_loosely(student_id), set())
        if len(students) == 1:
            return self._seats[min(students)]
        if students:
            problem = f"{len(students)} students have this id"
            fix = "Write it as class/id, school/id or school/class/id."
        else:
            problem = "no student of the newest term has this id"
            fix = "Correct it, or remove the rule if the student has left."
        raise InputError([Fault(written.where, problem, fix, found=student_id)])


def _loosely(student_id: str) -> str:
    """A spreadsheet saves `007` as `7`, and people type ids in either case."""
    prefix, _, own = student_id.casefold().rpartition("/")
    return f"{prefix}/{own.lstrip('0') or own[:1]}"


def _unidentified(pool: Pool) -> Iterator[MatchedRule]:
    """Students without an id stay, since the placements could not say which of them moves."""
    has_no_id = (pool.cohort.students["student_id"] == "").to_numpy()
    for home in sorted(set(pool.homes[has_no_id].tolist())):
        rows = pool.cohort.students.index[has_no_id & (pool.homes == home)]
        written = WrittenRule("pinned", f"the students of {pool.classes[home]} who have no id", ())
        yield MatchedRule(written, Rule("pinned", tuple(rows), home))


def _pins(
    written: WrittenRule, seats: Seats, pools: Sequence[Pool], names: Sequence[tuple[str, ...]]
) -> dict[int, Rule]:
    if written.to_class is None:
        return {
            index: Rule("pinned", (row,), int(pools[index].homes[row]))
            for index, row in seats.items()
        }
    for index, row in seats.items():
        for place, name in enumerate(names[index]):
            if name.casefold() == written.to_class.casefold():
                return {index: Rule("pinned", (row,), place)}
    choices = ", ".join(name for index in seats for name in names[index])
    problem = "the student cannot go to that class"
    raise InputError(
        [Fault(written.where, problem, f"Choose among {choices}.", found=written.to_class)]
    )


def _shared_rules(written: WrittenRule, students: Sequence[Seats]) -> dict[int, Rule]:
    rows_by_pool = defaultdict(list)
    for seats in students:
        for index, row in seats.items():
            rows_by_pool[index].append(row)
    if written.kind == "together" and max(map(len, rows_by_pool.values())) < len(students):
        problem = "these students cannot be together, since their classes are not mixed"
        fix = "Only classes of one year and with the same subjects are mixed, if not left out."
        raise InputError([written.fault(problem, fix)])
    return {
        index: Rule(written.kind, tuple(rows))
        for index, rows in rows_by_pool.items()
        if len(rows) > 1
    }
