"""Do the classes differ by more than shuffled students would, and in what?"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.phrases import Aspect
from classlens.algorithms.verdict.traits import LEAN, MEAN, SPLIT, SPREAD, Traits

#: At most this share of cohorts of identical classes will be said to differ.
FALSE_ALARMS = 0.045
_CLEARLY = 0.01


@dataclass(frozen=True)
class View:
    """One way in which classes can differ."""

    aspect: Aspect
    trait: int
    #: The trait over all subjects together, or each subject's departure from that.
    overall: bool
    #: Its part of `FALSE_ALARMS`. Level is the commonest real difference, so it gets most.
    share: float

    def of(self, values: Floats) -> Floats:
        """(draws, trait, classes, subjects) to (draws, classes, coordinates), keeping lengths."""
        trait: Floats = values[:, self.trait]
        subjects = trait.shape[-1]
        total: Floats = trait @ np.full((subjects, 1), subjects**-0.5)
        return total if self.overall else trait - total / math.sqrt(subjects)


DIFFERENCES = (
    View("level", MEAN, True, 0.66),
    View("profile", MEAN, False, 0.115),
    View("spread", SPREAD, True, 0.07),
    View("spread", SPREAD, False, 0.055),
    View("shape", LEAN, True, 0.025),
    View("shape", LEAN, False, 0.025),
    View("shape", SPLIT, True, 0.025),
    View("shape", SPLIT, False, 0.025),
)


@dataclass(frozen=True)
class Differences:
    p: float
    #: The views in which the classes differ; none when they are alike.
    views: tuple[View, ...]
    #: The real classes' traits, and each resample's error, in units of one student's noise.
    values: Floats
    errors: Floats


def find_differences(
    real: Traits, shuffles: Iterator[Traits], resample: Callable[[], Traits]
) -> Differences:
    """The first round of `shuffles` sets the units, and all of them give the p-values."""
    first = next(shuffles)
    # A small class leans, splits and spreads differently by size alone. Shuffles show how much.
    by_size = first.values.mean(axis=0)
    by_size[MEAN] = 0
    chance = _departures(first.values - by_size, first.counts)
    unit = np.sqrt(np.einsum("dtcs,dtcs->ts", chance, chance) / chance[:, 0, :, 0].size)[:, None]
    unit[unit < 1e-6] = np.inf  # everyone has the same mark
    by_chance = [_inertias(chance / unit)]
    by_chance += [
        _inertias(_departures((later.values - by_size) / unit, later.counts)) for later in shuffles
    ]

    values = (real.values - by_size) / unit
    observed = _inertias(_departures(values, real.counts))
    p_shuffled = _p_values(observed, np.concatenate(by_chance))
    errors = resample().values
    errors -= errors.mean(axis=0)
    errors /= unit
    rounds = np.split(errors, range(len(chance), len(errors), len(chance)))
    by_noise = [_inertias(_departures(part, real.counts)) for part in rounds]
    p_resampled = _p_values(observed, np.concatenate(by_noise))
    if not real.is_complete:
        # Shuffling mixes students who take different subjects, which understates the noise.
        p_shuffled = np.maximum(p_shuffled, p_resampled)
    adjusted = p_shuffled / [view.share for view in DIFFERENCES]
    p = min(1.0, float(adjusted.min()))
    if p > FALSE_ALARMS:
        return Differences(p, (), values, errors)

    # Once classes differ in one view, shuffling misjudges the noise in the others. Each must
    # then also exceed the noise within the classes as they are.
    doubt = np.maximum(p_shuffled, p_resampled)
    clear = (doubt <= _CLEARLY) if doubt.min() <= _CLEARLY else (adjusted == adjusted.min())
    views = tuple(view for view, chosen in zip(DIFFERENCES, clear, strict=True) if chosen)
    return Differences(p, views, values, errors)


def _departures(values: Floats, counts: Floats) -> Floats:
    """Each class's departure from the cohort, scaled so that every size has equal noise."""
    total = np.maximum(np.einsum("dcs->ds", counts), 1)[:, None, None]
    weights = np.broadcast_to(counts, values[:, 0].shape)
    centre = np.einsum("dtcs,dcs->dts", values, weights)[:, :, None] / total
    departures: Floats = values - centre
    departures *= np.sqrt(counts)[:, None]
    return departures


def _inertias(departures: Floats) -> Floats:
    """(draws, views)"""
    subjects = departures.shape[-1]
    sums = departures.reshape(-1, subjects) @ np.ones(subjects)
    overall = (sums * sums).reshape(departures.shape[:3]).sum(axis=2) / subjects
    by_subject = np.einsum("dtcs,dtcs->dt", departures, departures) - overall
    return np.stack(
        [(overall if v.overall else by_subject)[:, v.trait] for v in DIFFERENCES], axis=1
    )


def _p_values(observed: Floats, null: Floats) -> Floats:
    at_least: Floats = (null >= observed - 1e-7).sum(axis=0)
    return (1 + at_least) / (1 + len(null))
