"""The steps that look at one cohort at a time, done for a batch of cohorts at once."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from classlens.algorithms.density.fit import Densities, fit_densities
from classlens.configs import Config
from classlens.configs.methods import MethodChoice
from classlens.reports.results import Analysis
from classlens.reports.saved.methods import MethodResult
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.describe import describe_cohort
from classlens.tasks.analysis.methods import apply_method, with_methods, without_groups
from classlens.tasks.analysis.settings import AnalysisSettings
from classlens.tasks.errors import RunError
from classlens.tasks.store.fingerprint import analysis_version, digest

#: For each cohort of a batch; None where it has too few classes.
BatchDensities = list[Densities | None]
BatchGroupings = list[MethodResult | None]


class CohortBatch:
    """The cohorts that one task works on. A task for each cohort would cost more than its work.

    It holds all that a worker needs, and no more of the config, which may name students.
    """

    def __init__(
        self, name: str, cohorts: Sequence[Cohort], config: Config, *, is_of_district: bool
    ) -> None:
        self.name, self.cohorts, self.is_of_district = name, cohorts, is_of_district
        self.settings = AnalysisSettings(config.groups, config.min_class_size, config.seed)
        self.methods = config.methods

    @cached_property
    def digest(self) -> str:
        """Covers all that the results depend on, apart from a method's own options."""
        return digest([cohort.digest for cohort in self.cohorts], self.settings, analysis_version())


def in_batches(cohorts: Sequence[Cohort], config: Config) -> list[CohortBatch]:
    """By school in a district, and otherwise by term."""
    is_district = len({cohort.place.school for cohort in cohorts}) > 1
    batches: dict[str, list[Cohort]] = {}
    for cohort in cohorts:
        name = cohort.place.school or "" if is_district else cohort.place.term
        batches.setdefault(name, []).append(cohort)
    return [
        CohortBatch(name, members, config, is_of_district=is_district)
        for name, members in batches.items()
    ]


def fit_cohorts(batch: CohortBatch) -> BatchDensities:
    """Fits a kernel density to each class's marks."""
    seed = batch.settings.seed
    return [
        fit_densities(cohort.core_marks, seed=seed) if len(cohort.members) > 1 else None
        for cohort in batch.cohorts
    ]


def judge_cohorts(batch: CohortBatch, densities: BatchDensities) -> list[Analysis]:
    """Says whether the classes differ, and groups them if they do."""
    pairs = zip(batch.cohorts, densities, strict=True)
    return [describe_cohort(cohort, batch.settings, fitted) for cohort, fitted in pairs]


def group_cohorts(
    batch: CohortBatch, densities: BatchDensities, choice: MethodChoice
) -> BatchGroupings:
    """Groups the classes by one clustering method."""
    return [
        apply_method(choice, fitted.classes, fitted, batch.settings) if fitted else None
        for fitted in densities
    ]


def no_groupings(batch: CohortBatch, choice: MethodChoice, error: RunError) -> BatchGroupings:
    """Stands for a method that failed, so that the others are still reported."""
    failure = without_groups(choice, "failed", str(error))
    return [failure if len(cohort.members) > 1 else None for cohort in batch.cohorts]


def with_groupings(
    verdicts: Sequence[Analysis], groupings: Mapping[str, BatchGroupings]
) -> list[Analysis]:
    """`groupings` is by each method's label."""
    analyses = []
    for at, verdict in enumerate(verdicts):
        methods = {label: method for label, found in groupings.items() if (method := found[at])}
        analyses.append(with_methods(verdict, methods))
    return analyses
