"""A subject's scale, grade bands, pass mark and chart axis."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.configs import Config
from classlens.configs.model import EVERY_SUBJECT
from classlens.configs.scale import ObservedScale, Scale

_Setting = TypeVar("_Setting")


class _Usual(NamedTuple):
    """What schools report on a common scale."""

    band_edges: tuple[float, ...]
    pass_mark: float | None
    band_names: tuple[str, ...] = ()


#: By (worst, best). Marks out of 100 pass at anything from 33 to 70, so the config must say.
_USUAL: dict[tuple[float, float], _Usual] = {
    (0, 10): _Usual((5, 6.5, 8), 5, ("Chưa đạt", "Đạt", "Khá", "Tốt")),
    (1, 10): _Usual((5, 6.5, 8), None),
    (0, 20): _Usual((10, 12, 14, 16), 10),
    (0, 100): _Usual((60, 70, 80, 90), None),
    (6, 1): _Usual((4.5, 3.5, 2.5), 4.5),
}
_GCSE = _Usual((4, 5, 7), 4, ("Below 4", "Standard pass", "Strong pass", "7 and above"))


@dataclass(frozen=True)
class MarkedSubject:
    name: str
    scale: Scale
    #: From weak to strong.
    band_edges: tuple[float, ...]
    band_names: tuple[str, ...] = ()
    pass_mark: float | None = None

    @property
    def direction(self) -> int:
        return self.scale.direction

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
    usual = _usual(scale)
    asked = _for_subject(config.grade_bands, name) or ()
    # One list may serve subjects with different scales; an edge off this one opens no band.
    edges = {edge for edge in asked if scale.low <= edge <= scale.high and edge != scale.worst}
    pass_mark = _for_subject(config.pass_mark, name)
    if pass_mark is None or not scale.low <= pass_mark <= scale.high:
        pass_mark = usual.pass_mark if usual else None
    if not edges:
        edges = set(usual.band_edges if usual else _other_bands(scale))
        if pass_mark is not None and pass_mark != scale.worst and not config.band_names:
            edges.add(pass_mark)  # so that the tables have the pass rate
    ordered = tuple(map(float, sorted(edges, reverse=scale.direction < 0)))

    names = usual.band_names if usual and ordered == usual.band_edges else ()
    if len(config.band_names) == len(ordered) + 1:
        names = config.band_names
    return MarkedSubject(name, scale, ordered, names, pass_mark)


def _for_subject(setting: Mapping[str, _Setting], name: str) -> _Setting | None:
    given = {subject.casefold(): value for subject, value in setting.items()}
    return given.get(name.casefold(), given.get(EVERY_SUBJECT))


def _usual(scale: Scale) -> _Usual | None:
    if isinstance(scale, ObservedScale):
        return None
    if scale.is_gcse:
        return _GCSE
    return None if scale.letters else _USUAL.get((scale.worst, scale.best))


def _other_bands(scale: Scale) -> set[float]:
    if scale.letters:
        # A band opens at the weakest grade that starts with its letter, such as B-.
        weakest_last = sorted(
            scale.letters.items(), key=lambda grade: grade[1], reverse=scale.direction > 0
        )
        openings = {letter[0]: value for letter, value in weakest_last}
        if edges := set(openings.values()) - {scale.worst}:
            return edges
    if isinstance(scale, ObservedScale) and scale.quarters:
        return set(scale.quarters)
    span = scale.best - scale.worst
    digits = 1 - int(np.floor(np.log10(abs(span))))
    return {round(scale.worst + span * share, digits) for share in (0.25, 0.5, 0.75)}
