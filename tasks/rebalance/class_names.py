"""How many classes each pool will have, and what the new ones are called."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from string import ascii_lowercase, ascii_uppercase

from classlens.configs import Fault, InputError
from classlens.configs.rebalance import EVERY_YEAR
from classlens.tasks.rebalance.pools import Pool

_KEY = "rebalance.classes"


def class_counts(pools: Sequence[Pool], wanted: Mapping[str, int]) -> list[int]:
    """`wanted` is by `school/year`, year or `all`, and does not count classes that are left out."""
    counts = [len(pool.classes) for pool in pools]
    year_groups = defaultdict(list)
    for index, pool in enumerate(pools):
        if not pool.is_left_out:
            year_groups[pool.school, pool.year].append(index)
    faults, unused = [], set(wanted) - {EVERY_YEAR}
    for (school, year), indices in year_groups.items():
        keys = [key for key in (f"{school}/{year}", year, EVERY_YEAR) if key in wanted]
        unused -= set(keys)
        if not keys or wanted[keys[0]] == sum(counts[index] for index in indices):
            continue
        total, students = wanted[keys[0]], [len(pools[index].homes) for index in indices]
        if len(indices) <= total <= sum(students):
            for index, share in zip(indices, _apportioned(total, students), strict=True):
                counts[index] = share
        else:
            problem = (
                f"{' and '.join(pools[index].label for index in indices)} cannot become {total}: "
                "each combination of subjects needs a class, and each class a student"
            )
            faults.append(Fault(_KEY, problem, f"Ask for {len(indices)} to {sum(students)}."))
    years = ", ".join(dict.fromkeys(year for _, year in year_groups if year))
    fix = f"The years are {years}." if years else "The classes have no year: give one number."
    faults += [Fault(_KEY, f"there is no year {key} to mix", fix) for key in sorted(unused)]
    if faults:
        raise InputError(faults)
    return counts


def class_names(pools: Sequence[Pool], counts: Sequence[int]) -> list[tuple[str, ...]]:
    """Each pool's present classes, followed by as many new ones as it needs."""
    taken = {(pool.school, name.casefold()) for pool in pools for name in pool.classes}
    names = []
    for pool, total in zip(pools, counts, strict=True):
        following = _following(pool.classes[-1])
        unused = (name for name in following if (pool.school, name.casefold()) not in taken)
        new = list(islice(unused, max(total - len(pool.classes), 0)))
        taken |= {(pool.school, name.casefold()) for name in new}
        names.append((*pool.classes, *new))
    return names


def _apportioned(total: int, students: Sequence[int]) -> list[int]:
    """One class each; every further one goes where classes would be largest."""
    shares = [1] * len(students)
    for _ in range(total - len(shares)):
        shares[max(range(len(shares)), key=lambda at: students[at] / shares[at])] += 1
    return shares


def _following(name: str) -> Iterator[str]:
    """After 10A4 comes 10A5, after 7B comes 7C, and after Oak comes Oak 2."""
    if numbered := re.fullmatch(r"(.*?)([0-9]{1,9})", name):
        stem, digits = numbered.groups()
        yield from (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
    if not name[-2:-1].isalpha():
        for alphabet in (ascii_uppercase, ascii_lowercase):
            yield from (name[:-1] + letter for letter in alphabet.partition(name[-1:] or " ")[2])
    yield from (f"{name} {number}" for number in count(2))
