"""A subject's scale, grade bands and chart axis."""

from dataclasses import dataclass

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.configs import Config
from classlens.configs.model import EVERY_SUBJECT
from classlens.configs.scale import ObservedScale, Scale

# The bands that schools report on the commonest scales, by (worst, best).
_USUAL_BANDS: dict[tuple[float, float], tuple[float, ...]] = {
    (0, 10): (5, 6.5, 8),
    (1, 10): (5, 6.5, 8),
    (0, 20): (10, 12, 14, 16),
    (0, 100): (60, 70, 80, 90),
    (6, 1): (4.5, 3.5, 2.5),
}


@dataclass(frozen=True)
class MarkedSubject:
    name: str
    scale: Scale
    #: From weak to strong.
    band_edges: tuple[float, ...]

    @property
    def direction(self) -> int:
        """1 where high marks are good, -1 where low ones are."""
        return 1 if self.scale.best > self.scale.worst else -1

    @property
    def axis(self) -> tuple[float, float]:
        return self.scale.low, self.scale.high

    def band_counts(self, scores: Floats, classes: Ints) -> Ints:
        """Classes x grade bands, the weakest band first. `classes` gives each score's class."""
        marked, width = ~np.isnan(scores), len(self.band_edges) + 1
        edges = self.direction * np.array(self.band_edges) - 1e-9
        cells = classes[marked] * width + np.searchsorted(edges, self.direction * scores[marked])
        return np.bincount(cells, minlength=(classes.max() + 1) * width).reshape(-1, width)


def shares_of(scores: Floats, scale: Scale) -> Floats:
    """Marks on the common scale: 0 is the worst and 1 the best."""
    return (scores - scale.worst) / (scale.best - scale.worst)


def marked_subject(name: str, scale: Scale, config: Config) -> MarkedSubject:
    given = {subject.casefold(): edges for subject, edges in config.grade_bands.items()}
    asked = given.get(name.casefold()) or given.get(EVERY_SUBJECT, ())
    # One list may serve subjects with different scales; an edge off this one opens no band.
    edges = {edge for edge in asked if scale.low <= edge <= scale.high and edge != scale.worst}
    ordered = sorted(edges or _usual_bands(scale), reverse=scale.best < scale.worst)
    return MarkedSubject(name, scale, tuple(map(float, ordered)))


def _usual_bands(scale: Scale) -> set[float]:
    if scale.letters:
        # A band opens at the weakest grade that starts with its letter, such as B-.
        weakest_last = sorted(
            scale.letters.items(), key=lambda grade: grade[1], reverse=scale.best > scale.worst
        )
        openings = {letter[0]: value for letter, value in weakest_last}
        if edges := set(openings.values()) - {scale.worst}:
            return edges
    if isinstance(scale, ObservedScale) and scale.quarters:
        return set(scale.quarters)
    if usual := _USUAL_BANDS.get((scale.worst, scale.best)):
        return set(usual)
    span = scale.best - scale.worst
    digits = 1 - int(np.floor(np.log10(abs(span))))
    return {round(scale.worst + span * share, digits) for share in (0.25, 0.5, 0.75)}
