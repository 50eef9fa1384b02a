"""Finds the students whom the school's rules name, and gives each pool its own rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from classlens.algorithms.balance import Rule
from classlens.configs import Fault, InputError
from classlens.tasks.rebalance.pools import Pool
from classlens.tasks.rebalance.wishes import Wish

#: A student's row in each pool. There are several pools where each course has its own sections.
Seats = dict[int, int]


class Matched(NamedTuple):
    wish: Wish
    rule: Rule


def match_wishes(
    wishes: Sequence[Wish], pools: Sequence[Pool], names: Sequence[tuple[str, ...]]
) -> list[list[Matched]]:
    """The rules of each pool. `names` are each pool's classes, the new ones included."""
    matched = [list(_unidentified(pool)) for pool in pools]
    directory = _Directory(pools if wishes else ())
    faults: list[Fault] = []
    for wish in wishes:
        try:
            students = [directory.find(student_id, wish) for student_id in wish.ids]
            if wish.kind == "pinned":
                rules = _pins(wish, students[0], pools, names)
            else:
                rules = _set_rules(wish, students)
        except InputError as error:
            faults += error.faults
            continue
        for index, rule in rules.items():
            matched[index].append(Matched(wish, rule))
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
            roll = pool.roll[["student", "student_id", "class"]].itertuples(index=False)
            for row, (student, student_id, name) in enumerate(roll):
                self._seats[student][index] = row
                for prefix in ("", f"{name}/", f"{pool.school}/", f"{pool.school}/{name}/"):
                    self._exact[prefix + student_id].add(student)
                    self._loose[_loosely(prefix + student_id)].add(student)

    def find(self, student_id: str, wish: Wish) -> Seats:
        students = self._exact.get(student_id) or self._loose.get(_loosely(student_id), set())
        if len(students) == 1:
            return self._seats[min(students)]
        if students:
            problem = f"{len(students)} students have this id"
            fix = "Write it as class/id, school/id or school/class/id."
        else:
            problem = "no student of the newest term has this id"
            fix = "Correct it, or remove the rule if the student has left."
        raise InputError([Fault(wish.where, problem, fix, found=student_id)])


def _loosely(student_id: str) -> str:
    """A spreadsheet saves `007` as `7`, and people type ids in either case."""
    prefix, _, own = student_id.casefold().rpartition("/")
    return f"{prefix}/{own.lstrip('0') or own[:1]}"


def _unidentified(pool: Pool) -> Iterator[Matched]:
    """Students without an id stay, since the placements could not say which of them moves."""
    has_no_id = (pool.roll["student_id"] == "").to_numpy()
    for home in sorted(set(pool.homes[has_no_id].tolist())):
        rows = pool.roll.index[has_no_id & (pool.homes == home)]
        wish = Wish("pinned", f"the students of {pool.classes[home]} who have no id", ())
        yield Matched(wish, Rule("pinned", tuple(rows), home))


def _pins(
    wish: Wish, seats: Seats, pools: Sequence[Pool], names: Sequence[tuple[str, ...]]
) -> dict[int, Rule]:
    if wish.to_class is None:
        return {
            index: Rule("pinned", (row,), int(pools[index].homes[row]))
            for index, row in seats.items()
        }
    for index, row in seats.items():
        for place, name in enumerate(names[index]):
            if name.casefold() == wish.to_class.casefold():
                return {index: Rule("pinned", (row,), place)}
    choices = ", ".join(name for index in seats for name in names[index])
    problem = "the student cannot go to that class"
    raise InputError([Fault(wish.where, problem, f"Choose among {choices}.", found=wish.to_class)])


def _set_rules(wish: Wish, students: Sequence[Seats]) -> dict[int, Rule]:
    rows_by_pool = defaultdict(list)
    for seats in students:
        for index, row in seats.items():
            rows_by_pool[index].append(row)
    if wish.kind == "together" and max(map(len, rows_by_pool.values())) < len(students):
        problem = "these students cannot be together, since their classes are not mixed"
        fix = "Only classes of one year and with the same subjects are mixed, if not left out."
        raise InputError([wish.fault(problem, fix)])
    return {
        index: Rule(wish.kind, tuple(rows)) for index, rows in rows_by_pool.items() if len(rows) > 1
    }
