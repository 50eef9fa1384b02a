"""The rounds of fuzzy c-means, written so that the compiler can work on several items at once."""

import math

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.compiling import compiled

#: Items updated at once, so that their distances stay in cache.
_BLOCK = 256
#: A squared distance that counts as none, and what stands in for it so as to outweigh any other.
_AT_CENTRE, _TINY = 1e-24, 1e-250


def settle(
    columns: Floats, shares: Floats, fuzziness: float, epsilon: float, limit: int
) -> tuple[Floats, int, float]:
    """Update groups x items `shares` in place, for variables x items `columns`.

    Gives the centres that the last shares came from, the rounds, and the last change.
    """
    weights = shares**fuzziness
    sums, totals = weights @ columns.T, weights.sum(axis=1)
    centres, room = np.zeros_like(sums), np.empty((2 * len(shares) + 4, _BLOCK))
    # The usual fuzziness needs no powers, and None has the compiler leave them out.
    excess = None if fuzziness == 2 else fuzziness - 1.0
    rounds, change = _rounds(
        columns, shares, centres, sums, totals, excess, float(epsilon), limit, room
    )
    return centres, rounds, change


@compiled
def _rounds(
    columns: Floats,
    shares: Floats,
    centres: Floats,
    sums: Floats,
    totals: Floats,
    excess: float | None,
    epsilon: float,
    limit: int,
    room: Floats,
) -> tuple[int, float]:
    """Each round reads the items once: it finds their shares and sums up the next centres.

    With nearness = least squared distance / this one, pull = nearness ^ (1 / excess), and whole
    the sum of an item's pulls: share = pull / whole, and its weight share ^ (1 + excess) comes to
    share * nearness / whole ^ excess. Row g of `room` holds nearness, and row groups + g pull.
    """
    (groups, variables), items = centres.shape, columns.shape[1]
    least, whole, damping, weight = room[-1], room[-2], room[-3], room[-4]
    rounds, change = 0, np.inf
    while change > epsilon and rounds < limit:
        rounds, change = rounds + 1, 0.0
        for group in range(groups):
            for variable in range(variables):
                if totals[group] > 0:
                    centres[group, variable] = sums[group, variable] / totals[group]
                sums[group, variable] = 0
            totals[group] = 0

        for first in range(0, items, _BLOCK):
            block, at = range(np.uintp(min(_BLOCK, items - first))), np.uintp(first)
            for group in range(groups):
                for variable in range(variables):
                    middle = centres[group, variable]
                    for item in block:
                        gap = columns[variable, at + item] - middle
                        room[group, item] = gap * gap + (room[group, item] if variable else 0.0)
                for item in block:
                    square = room[group, item] if room[group, item] > _AT_CENTRE else _TINY
                    room[group, item] = square
                    least[item] = square if (group == 0) | (square < least[item]) else least[item]

            for group in range(groups):
                for item in block:
                    pull = room[group, item] = least[item] / room[group, item]
                    if excess is not None:
                        pull = room[groups + group, item] = math.exp(math.log(pull) / excess)
                    whole[item] = pull + (whole[item] if group else 0.0)
            for item in block:
                damping[item] = whole[item] = 1 / whole[item]
                if excess is not None:
                    damping[item] = math.exp(math.log(whole[item]) * excess)

            for group in range(groups):
                total, pulls = 0.0, group if excess is None else groups + group
                for item in block:
                    share = room[pulls, item] * whole[item]
                    change = max(change, abs(share - shares[group, at + item]))
                    shares[group, at + item] = share
                    weight[item] = share * room[group, item] * damping[item]
                    total += weight[item]
                totals[group] += total
                for variable in range(variables):
                    total = 0.0
                    for item in block:
                        total += weight[item] * columns[variable, at + item]
                    sums[group, variable] += total
    return rounds, change
