"""The job: from grade exports to a published, mailed report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from classlens.configs import Config, load_config
from classlens.reports.render import reported_schools
from classlens.reports.results import Analysis
from classlens.reports.scope import for_school
from classlens.tasks import steps
from classlens.tasks.analysis.batches import CohortBatch, in_batches, with_groupings
from classlens.tasks.errors import scrubbed
from classlens.tasks.mail.dispatch import JobResult, MailOptions
from classlens.tasks.store.cache import Opaque, TaskCache
from classlens.tasks.store.runs import output_lock, state_folder
from classlens.tasks.terminal import counted, print_status


@flow(name="term-report", persist_result=False)
@scrubbed
def term_report(
    config_path: Path, send: bool = True, resend: bool = False, allow_partial: bool = False
) -> JobResult:
    """Prefect stores a flow's parameters, so this takes the config's path and nothing in it."""
    config = load_config(config_path)
    with output_lock(config.output):
        cache_folder = state_folder(config.output) / "cache"
        inputs = steps.read_exports(config)
        cohorts = steps.standardise(config, inputs)

        print_status("Comparing the classes.")
        batches = in_batches(cohorts.value, config)
        analysing = [
            analyse.submit(batch, TaskCache(cache_folder, lists_reuse=not batch.is_of_district))
            for batch in batches
        ]
        analysed, caches = zip(*(one.result() for one in counted(analysing, "parts")), strict=True)
        results = steps.compare_terms(config, inputs, cohorts, analysed)

        print_status("Writing the report.")
        rendering = [
            steps.render_school.submit(
                school, Opaque(for_school(results.value, school)), config.language, cache_folder
            )
            for school in reported_schools(results.value)
        ]
        rendered = [steps.render_report(results, config.language)]
        rendered += [one.result() for one in counted(rendering, "schools")]
        run = steps.publish(config, inputs, cohorts, results, rendered)

        result = steps.send_mail(config, run, MailOptions(send, resend, allow_partial))
    computed, reused = sum(one.computed for one in caches), sum(one.reused for one in caches)
    work = f"Computed {computed} results and reused {reused}."
    return replace(result, lines=(work, *result.lines), faults=inputs.value.reading.held_faults)


@steps.step(task_run_name="{batch.name}")
def analyse(batch: CohortBatch, cache: TaskCache) -> tuple[Opaque[list[Analysis]], TaskCache]:
    """One term of a school, or one school of a district. Dask gets this as one piece of work."""
    densities = steps.fit_densities(batch)
    verdicts = steps.judge_classes(batch, densities, cache)
    groupings = {
        choice.label: steps.run_method(batch, densities, choice, cache) for choice in batch.methods
    }
    return Opaque(with_groupings(verdicts, groupings)), cache


def run_term_report(config_path: Path, config: Config, options: MailOptions) -> JobResult:
    """Runs the flow on the runner that the config asks for."""
    on_runner = term_report.with_options(task_runner=_runner(config))
    try:
        return on_runner(config_path.resolve(), options.send, options.resend, options.allow_partial)
    except steps.MailFailed as failure:
        return failure.result


def _runner(config: Config) -> TaskRunner[Any]:
    dask = config.runner.dask
    if dask is None:
        return ThreadPoolTaskRunner(max_workers=2)
    from prefect_dask.task_runners import DaskTaskRunner

    if dask.address:
        return DaskTaskRunner(address=dask.address)
    # Left to itself, Dask opens a dashboard to the network and spills marks into the temp folder.
    return DaskTaskRunner(
        cluster_kwargs={
            "n_workers": dask.workers,
            "threads_per_worker": 1,
            "host": "127.0.0.1",
            "dashboard_address": None,
            "local_directory": str(state_folder(config.output) / "dask"),
        }
    )
