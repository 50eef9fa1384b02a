"""The few settings that a cohort's results depend on, and so all that its cache key needs."""

from dataclasses import dataclass

from classlens.configs import Config


@dataclass(frozen=True)
class AnalysisSettings:
    groups: int | None
    min_class_size: int
    seed: int


def analysis_settings(config: Config) -> AnalysisSettings:
    return AnalysisSettings(config.groups, config.min_class_size, config.seed)
