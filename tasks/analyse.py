"""The flow's steps from exports to results, for scripts and tests that need no Prefect."""

from classlens.configs import Config
from classlens.reports.results import Analysis, Results
from classlens.tasks.analysis import batches
from classlens.tasks.analysis.compare import compare_terms
from classlens.tasks.analysis.standardise import standardised_cohorts
from classlens.tasks.errors import RunError, scrubbed
from classlens.tasks.inputs import read_inputs


def analyse_exports(config: Config) -> Results:
    """Gives the results that the flow does, but caches, stores and sends nothing."""
    inputs = read_inputs(config)
    cohorts = standardised_cohorts(inputs.reading, config)
    analyses = (found for batch in batches.in_batches(cohorts, config) for found in _analyse(batch))
    return compare_terms(config, inputs, cohorts, analyses)


def _analyse(batch: batches.CohortBatch) -> list[Analysis]:
    densities = batches.fit_cohorts(batch)
    verdicts = batches.judge_cohorts(batch, densities)
    groupings = {}
    for choice in batch.methods:
        try:
            groupings[choice.label] = scrubbed(batches.group_cohorts)(batch, densities, choice)
        except RunError as error:
            groupings[choice.label] = batches.no_groupings(batch, choice, error)
    return batches.with_groupings(verdicts, groupings)
