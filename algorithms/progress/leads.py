"""Each class's lead over the other classes that sat the same paper, for many papers at once.

A cell is one class in one subject. Units are student SDs, and the work is linear in the cells.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Flags, Floats, Ints
from classlens.algorithms.progress.comparison import Comparison

# How far classes usually lie off the line through them. It weighs the slope that they show
# against the slope that was assumed.
_USUAL_SCATTER = 0.2


@dataclass(frozen=True)
class ClassCells:
    """Comparisons end to end. All have an entry per cell; see `Comparison`."""

    #: The index of the cell's comparison.
    papers: Ints
    #: One number for a class in all its subjects, and another for every other class.
    classes: Ints
    residual: Floats
    sampling: Floats
    doubt: Floats
    shared: Floats
    drift: Floats


@dataclass(frozen=True)
class Leads:
    """One entry per cell."""

    estimate: Floats
    #: Its variance from which students sat the papers, in this class and in the others.
    sampling: Floats
    #: Its variance from the doubt about the slope between classes.
    doubt: Floats
    #: How many times one class's wobble it holds, as a variance: 2 when there are two classes.
    wobbles: Floats
    #: The classes that it is set against.
    others: Floats

    @property
    def margin(self) -> Floats:
        """Half the 95% interval."""
        margin: Floats = 2 * np.sqrt(self.sampling + self.doubt)
        return margin


def gather_cells(comparisons: Sequence[Comparison]) -> ClassCells:
    """The comparisons must number their classes as `ClassCells.classes` does."""
    counts = [len(comparison.classes) for comparison in comparisons]
    return ClassCells(
        papers=np.repeat(np.arange(len(counts)), counts),
        classes=np.concatenate([comparison.classes for comparison in comparisons]),
        residual=np.concatenate([comparison.residual for comparison in comparisons]),
        sampling=np.concatenate([comparison.sampling for comparison in comparisons]),
        doubt=np.concatenate([comparison.doubt for comparison in comparisons]),
        shared=np.repeat([comparison.shared for comparison in comparisons], counts),
        drift=np.repeat([comparison.drift for comparison in comparisons], counts),
    )


def class_leads(cells: ClassCells, ordinary: Flags | None = None) -> Leads:
    """Each cell against a line through the paper's other `ordinary` cells, by default all."""
    weight = np.ones(len(cells.papers)) if ordinary is None else ordinary.astype(float)

    def over_others(values: Floats | float) -> Floats:
        own = weight * values
        total: Floats = np.bincount(cells.papers, own)[cells.papers] - own
        return total

    others = over_others(1.0)
    count = np.maximum(others, 1)
    residual, doubt, sampling = (
        over_others(values) / count for values in (cells.residual, cells.doubt, cells.sampling)
    )
    # The line's slope, in SDs of the doubt, is what the others show, pulled towards none.
    squares = np.maximum(over_others(cells.doubt**2) - count * doubt**2, 0)
    products = over_others(cells.doubt * cells.residual) - count * doubt * residual
    scatter = sampling + _USUAL_SCATTER**2
    reach = (cells.doubt - doubt) / (squares + scatter)
    leverage = 1 / count + reach**2 * squares
    return Leads(
        estimate=cells.residual - residual - reach * products,
        sampling=cells.sampling + leverage * sampling,
        doubt=(reach * scatter) ** 2,
        wobbles=1 + leverage,
        others=others,
    )
