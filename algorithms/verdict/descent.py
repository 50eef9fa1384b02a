"""What became of classes, or of groups, judged by the students that they share."""

import numpy as np

from classlens.algorithms.arrays import Ints
from classlens.algorithms.phrases import Descent

#: With fewer of its students found in the other term, a class is new, or has ended.
KNOWN_SHARE = 1 / 3


def descents(shared: Ints, sizes: Ints) -> list[tuple[Descent, int | None]]:
    """For each of this term's classes, its descent, and its predecessor if it continued.

    `shared[old, new]` counts the students in both; `sizes` are this term's.
    """
    successors = [_main(row) for row in shared]
    found: list[tuple[Descent, int | None]] = []
    for new, (column, size) in enumerate(zip(shared.T, sizes, strict=True)):
        source = _main(column)
        if column.sum() < KNOWN_SHARE * size:
            found.append(("new", None))
        elif source is None:
            found.append(("merged" if successors.count(new) > 1 else "reshuffled", None))
        elif successors[source] == new:
            found.append(("continued", source))
        else:
            found.append(("split", None))
    return found


def _main(counts: Ints) -> int | None:
    """The entry with most of the total and twice the next, which an even mix rarely gives."""
    second, first = np.sort(np.append(counts, [0, 0]))[-2:]
    return int(counts.argmax()) if 2 * first > counts.sum() and first >= 2 * second else None
