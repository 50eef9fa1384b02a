"""Pair widths beside the widths that chance gives classes of those sizes."""

import numpy as np

from classlens.algorithms import subject_widths
from classlens.algorithms.arrays import Floats, Ints

_PAIRS_WANTED = 200
_MOST_CLASSES = 40


def chance_widths(marks: Floats, sizes: Ints, rng: np.random.Generator) -> Floats:
    """The mean of `subject_widths` for each pair of sizes, were the students shuffled.

    A width is noise from two classes, so it grows as a power of 1/n + 1/m. The power and its
    factor are fitted to classes of shuffled students that span the real sizes.
    """
    kept = np.sort(sizes)[np.unique(np.linspace(0, len(sizes) - 1, _MOST_CLASSES).astype(int))]
    pairs = np.triu_indices(len(kept), 1)
    rounds = min(20, -(-_PAIRS_WANTED // len(pairs[0])))
    widths = np.mean(
        [subject_widths(_dealt(marks, kept, rng), kept)[pairs] for _ in range(rounds)], axis=0
    )
    if not widths.all():  # everyone has the same marks
        return np.full((len(sizes), len(sizes)), widths.mean())
    smallness = np.log(1 / kept[:, None] + 1 / kept)[pairs]
    centred = smallness - smallness.mean()
    # Similar sizes say little about the power, so it leans on the 0.4 of smoothed densities.
    lean = 0.05 * len(centred)
    power = (centred @ np.log(widths) + 0.4 * lean) / (centred @ centred + lean)
    factor = widths.mean() / np.exp(power * smallness).mean()
    chance: Floats = factor * (1 / sizes[:, None] + 1 / sizes) ** power
    return np.minimum(chance, 1)


def _dealt(marks: Floats, sizes: Ints, rng: np.random.Generator) -> Floats:
    """Shuffled marks for classes of `sizes`. Subjects are dealt apart, so that none goes short."""
    columns = (column[~np.isnan(column)] for column in marks.T)
    return np.column_stack([np.resize(rng.permutation(column), sizes.sum()) for column in columns])


def map_positions(widths: Floats) -> Floats:
    """(classes, 2) places whose distances come close to the widths, by classical scaling."""
    squares = widths**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    positions = np.pad(vectors * np.sqrt(np.maximum(values, 0)), [(0, 0), (1, 0)])[:, :-3:-1]
    # An eigenvector's sign is arbitrary; fix it so that equal input gives an equal map.
    farthest = positions[np.abs(positions).argmax(axis=0), [0, 1]]
    oriented: Floats = positions * np.where(farthest < 0, -1, 1)
    return oriented
