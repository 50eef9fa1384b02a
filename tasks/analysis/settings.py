"""The few settings that a cohort's results depend on, and so all that its cache key needs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AnalysisSettings:
    groups: int | None
    min_class_size: int
    seed: int
