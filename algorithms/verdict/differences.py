"""Do the classes differ by more than shuffled students would, and in what?"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from classlens.algorithms.arrays import Floats
from classlens.algorithms.phrases import Aspect
from classlens.algorithms.verdict.traits import LEAN, MEAN, SPLIT, SPREAD, Traits

#: At most this share of cohorts of identical classes will be said to differ.
FALSE_ALARMS = 0.045
_CLEARLY = 0.01
#: The resamples are copied in rounds of this many values, to save memory.
_VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Contrast:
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
        total: Floats = trait.sum(axis=-1, keepdims=True)
        return total / math.sqrt(subjects) if self.overall else trait - total / subjects


CONTRASTS = (
    Contrast("level", MEAN, True, 0.66),
    Contrast("profile", MEAN, False, 0.115),
    Contrast("spread", SPREAD, True, 0.07),
    Contrast("spread", SPREAD, False, 0.055),
    Contrast("shape", LEAN, True, 0.025),
    Contrast("shape", LEAN, False, 0.025),
    Contrast("shape", SPLIT, True, 0.025),
    Contrast("shape", SPLIT, False, 0.025),
)


@dataclass(frozen=True)
class Differences:
    p: float
    #: The contrasts in which the classes differ; none when they are alike.
    contrasts: tuple[Contrast, ...]
    #: The real classes' traits, and each resample's error, in units of one student's noise.
    values: Floats
    errors: Floats


def find_differences(
    real: Traits, shuffles: Iterator[Traits], resample: Callable[[], Traits]
) -> Differences:
    """The first round of `shuffles` sets the units, and all of them give the p-values."""
    by_size, unit, by_chance = _by_chance(shuffles)
    values = (real.values - by_size) / unit
    observed = _inertias(_to_departures(values.copy(), real.counts))
    p_shuffled = _p_values(observed, by_chance)

    errors = resample().values
    errors -= errors.mean(axis=0)
    errors /= unit
    rounds = np.array_split(errors, 1 + errors.size // _VALUES_AT_ONCE)
    by_noise = [_inertias(_to_departures(part.copy("K"), real.counts)) for part in rounds]
    p_resampled = _p_values(observed, np.concatenate(by_noise))
    if not real.is_complete:
        # Shuffling mixes students who take different subjects, which understates the noise.
        p_shuffled = np.maximum(p_shuffled, p_resampled)
    adjusted = p_shuffled / [contrast.share for contrast in CONTRASTS]
    p = min(1.0, float(adjusted.min()))
    if p > FALSE_ALARMS:
        return Differences(p, (), values, errors)

    # Once classes differ in one contrast, shuffling misjudges the noise in the others. Each must
    # then also exceed the noise within the classes as they are.
    doubt = np.maximum(p_shuffled, p_resampled)
    clear = (doubt <= _CLEARLY) if doubt.min() <= _CLEARLY else (adjusted == adjusted.min())
    contrasts = tuple(contrast for contrast, chosen in zip(CONTRASTS, clear, strict=True) if chosen)
    return Differences(p, contrasts, values, errors)


def _by_chance(shuffles: Iterator[Traits]) -> tuple[Floats, Floats, Floats]:
    """What size alone does to each trait, each trait's unit, and each shuffle's inertias."""
    first = next(shuffles)
    # A small class leans, splits and spreads differently by size alone. Shuffles show how much.
    by_size = first.values.mean(axis=0)
    by_size[MEAN] = 0

    def departures_of(shuffled: Traits) -> Floats:
        values = np.subtract(shuffled.values, by_size, out=shuffled.values)
        return _to_departures(values, shuffled.counts)

    chance = departures_of(first)
    unit = np.sqrt(np.einsum("dtcs,dtcs->ts", chance, chance) / chance[:, 0, :, 0].size)[:, None]
    unit[unit < 1e-6] = np.inf  # everyone has the same mark
    inertias = []
    for departures in chain([chance], map(departures_of, shuffles)):
        departures /= unit
        inertias.append(_inertias(departures))
    return by_size, unit, np.concatenate(inertias)


def _to_departures(values: Floats, counts: Floats) -> Floats:
    """In place: each class's departure from the cohort, scaled so every size has equal noise."""
    totals = np.maximum(counts.sum(axis=1), 1)[:, None]
    values -= (np.einsum("dtcs,dcs->dts", values, counts) / totals)[:, :, None]
    values *= np.sqrt(counts)[:, None]
    return values


def _inertias(departures: Floats) -> Floats:
    """(draws, contrasts)"""
    sums = departures.sum(axis=3)
    overall = np.einsum("dtc,dtc->dt", sums, sums) / departures.shape[3]
    by_subject = np.einsum("dtcs,dtcs->dt", departures, departures) - overall
    columns = [(overall if one.overall else by_subject)[:, one.trait] for one in CONTRASTS]
    return np.stack(columns, axis=1)


def _p_values(observed: Floats, null: Floats) -> Floats:
    at_least: Floats = (null >= observed - 1e-7).sum(axis=0)
    return (1 + at_least) / (1 + len(null))
