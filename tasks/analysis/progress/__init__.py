"""How far classes, cohorts and schools moved since earlier terms."""

from classlens.tasks.analysis.progress.classes import baseline_term, with_progress
from classlens.tasks.analysis.progress.district import district_progress

__all__ = ["baseline_term", "district_progress", "with_progress"]
