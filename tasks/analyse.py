"""The whole analysis as one plain function, for scripts and tests that need no Prefect."""

from collections.abc import Sequence
from datetime import UTC, datetime

from classlens.algorithms.arrays import natural_order
from classlens.algorithms.density.fit import fit_densities
from classlens.configs import Config
from classlens.reports.results import Analysis, HeadCount, Provenance, Results
from classlens.tasks.analysis.across_terms import follow_terms
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.describe import describe_cohort
from classlens.tasks.analysis.lineage import trace_classes
from classlens.tasks.analysis.methods import apply_method, with_methods
from classlens.tasks.analysis.settings import analysis_settings
from classlens.tasks.analysis.standardise import standardised_cohorts
from classlens.tasks.analysis.unused import unused_settings
from classlens.tasks.exports import Reading
from classlens.tasks.inputs import Inputs, read_inputs
from classlens.tasks.store.fingerprint import versions


def analyse_exports(config: Config) -> Results:
    """Gives the results that the flow does, but caches, stores and sends nothing."""
    inputs = read_inputs(config)
    cohorts = standardised_cohorts(inputs.reading, config)
    analyses = [_analysed(cohort, config) for cohort in cohorts]
    return gather_results(config, inputs, cohorts, analyses)


def _analysed(cohort: Cohort, config: Config) -> Analysis:
    settings = analysis_settings(config)
    analysis = describe_cohort(cohort, settings)
    if analysis.verdict == "too_few":
        return analysis
    classes = cohort.core_marks
    densities = fit_densities(classes)
    methods = {
        choice.label: apply_method(choice, classes, densities, settings)
        for choice in config.methods
    }
    return with_methods(analysis, methods)


def gather_results(
    config: Config,
    inputs: Inputs,
    cohorts: Sequence[Cohort],
    analyses: Sequence[Analysis],
) -> Results:
    """Follows the cohorts' analyses across terms, and adds what they were made from."""
    reading, hashes, now = inputs.reading, inputs.hashes, datetime.now(UTC)
    lineage = trace_classes(reading)
    schools = sorted(reading.marks["school"].unique(), key=natural_order)
    return Results(
        analyses=follow_terms(cohorts, analyses, lineage),
        terms=[term.name for term in reading.terms],
        schools=schools,
        head_counts=_head_counts(reading),
        district="school" in config.compare_within and (len(schools) > 1 or bool(reading.held)),
        invented=config.invented,
        files=reading.files,
        notes=(*unused_settings(config, reading), *reading.notes),
        held=reading.held,
        provenance=Provenance(
            run=f"{now:%Y%m%d-%H%M%S-%f}"[:-3],
            created=now.isoformat(timespec="seconds"),
            seed=config.seed,
            standardise=config.standardise,
            min_class_size=config.min_class_size,
            config_hash=hashes.config,
            inputs=hashes.inputs,
            versions=versions(),
        ),
    )


def _head_counts(reading: Reading) -> list[HeadCount]:
    marked = reading.marks.loc[
        reading.marks["score"].notna(), ["term", "school", "year", "student"]
    ]
    counts = marked.groupby(["term", "school", "year"], observed=True)["student"].nunique()
    return [
        HeadCount(term=term, school=school, year=year, students=students)
        for term, school, year, students in counts.reset_index().itertuples(index=False)
    ]
