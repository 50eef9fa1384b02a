"""The Prefect tasks of a run. Each is thin; the work is in the plain functions that it calls."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from prefect import task
from prefect.cache_policies import NO_CACHE

from classlens.algorithms.classes import Classes
from classlens.algorithms.density.fit import Densities, fit_densities
from classlens.algorithms.registry import needs_densities
from classlens.configs import Config
from classlens.configs.methods import MethodChoice
from classlens.reports.results import Analysis, Results
from classlens.reports.saved.methods import MethodResult
from classlens.tasks.analyse import gather_results
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.describe import describe_cohort
from classlens.tasks.analysis.methods import apply_method, failed_method, with_methods
from classlens.tasks.analysis.settings import AnalysisSettings
from classlens.tasks.analysis.standardise import standardised_cohorts
from classlens.tasks.caching import Cached, cached_task
from classlens.tasks.errors import RunError, scrubbed
from classlens.tasks.inputs import Inputs, read_inputs
from classlens.tasks.mail.dispatch import JobResult, MailOptions, dispatch
from classlens.tasks.sealed import Sealed
from classlens.tasks.store.contents import run_files
from classlens.tasks.store.runs import Run, publish
from classlens.tasks.terminal import print_status

#: A task whose result, which may hold marks, Prefect must neither hash nor store.
step = partial(task, cache_policy=NO_CACHE, persist_result=False)


class CohortWork(NamedTuple):
    """All that a worker needs. It gets no more of the config, which may name students."""

    cohort: Cohort
    settings: AnalysisSettings
    methods: tuple[MethodChoice, ...]
    cache: Path


@dataclass(frozen=True)
class Analysed:
    analysis: Analysis
    computed: int
    reused: int


@step(name="read_exports")
@scrubbed
def read(config: Config) -> Sealed[Inputs]:
    inputs = read_inputs(config)
    for fault in inputs.reading.held_faults:
        if fault.found:
            print_status(fault.describe(with_value=True))
    return Sealed(inputs)


@step(name="standardise")
@scrubbed
def standardise(config: Config, inputs: Sealed[Inputs]) -> Sealed[list[Cohort]]:
    return Sealed(standardised_cohorts(inputs.value.reading, config))


@step(name="fit_densities")
@scrubbed
def densities(classes: Sealed[Classes]) -> Sealed[Densities]:
    return Sealed(fit_densities(classes.value))


@step(name="analyse_cohort", task_run_name="{where}")
@scrubbed
def analyse_cohort(where: str, work: Sealed[CohortWork]) -> Sealed[Analysed]:
    """The verdict, and a task for each method. One cohort is the unit of work that Dask gets."""
    cohort, settings, methods, folder = work.value
    content = cohort.digest, settings
    describe = partial(describe_cohort, cohort, settings)
    verdict = cached_task("verdict", f"verdict: {where}", folder, content, Analysis, describe)
    # Neither is needed when every method's result is in the cache.
    classes = cache(lambda: cohort.core_marks)
    fitted = cache(lambda: densities(Sealed(classes())).value)

    def compute(choice: MethodChoice) -> MethodResult:
        shared = fitted() if needs_densities(choice.name, choice.options) else None
        return apply_method(choice, classes(), shared, settings)

    def run(choice: MethodChoice) -> Cached[MethodResult]:
        name, depends_on = f"{choice.label}: {where}", (content, choice.options)
        try:
            work = partial(compute, choice)
            return cached_task(choice.name, name, folder, depends_on, MethodResult, work)
        except RunError as error:
            return Cached(failed_method(choice, str(error)), reused=False)

    found = {choice.label: run(choice) for choice in methods if len(cohort.members) > 1}
    reused = verdict.reused + sum(each.reused for each in found.values())
    analysis = with_methods(verdict.result, {label: each.result for label, each in found.items()})
    return Sealed(Analysed(analysis, computed=1 + len(found) - reused, reused=reused))


@step(name="compare_terms")
@scrubbed
def compare_terms(
    config: Config,
    inputs: Sealed[Inputs],
    cohorts: Sealed[list[Cohort]],
    analysed: list[Sealed[Analysed]],
) -> Sealed[Results]:
    analyses = [each.value.analysis for each in analysed]
    return Sealed(gather_results(config, inputs.value, cohorts.value, analyses))


@step(name="publish_report")
@scrubbed
def publish_report(
    config: Config, inputs: Sealed[Inputs], cohorts: Sealed[list[Cohort]], results: Sealed[Results]
) -> Run:
    files = run_files(config, inputs.value, cohorts.value, results.value)
    return publish(config.output, results.value.provenance.run, files)


@step(name="send_mail")
@scrubbed
def send_mail(config: Config, run: Run, options: MailOptions) -> JobResult:
    return dispatch(config, run, options)
