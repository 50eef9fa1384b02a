"""The job: from grade exports to a published, mailed report."""

import gc
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

from prefect import flow
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from classlens.configs import Config, load_config
from classlens.reports.privacy import RecipientsCopy
from classlens.reports.render import reported_schools
from classlens.reports.results import Analysis, Results
from classlens.reports.scope import for_school
from classlens.tasks import steps
from classlens.tasks.analysis.batches import CohortBatch, in_batches, with_groupings
from classlens.tasks.errors import scrubbed
from classlens.tasks.mail.dispatch import JobResult, MailOptions
from classlens.tasks.store.cache import Opaque, TaskCache
from classlens.tasks.store.runs import cache_folder, output_lock, state_folder
from classlens.tasks.terminal import counted, print_status

_Work = TypeVar("_Work")
_USUAL_PIECES, _LARGEST_PIECE = 12, 10


@flow(name="term-report", persist_result=False)
@scrubbed
def term_report(
    config_path: Path, send: bool = True, resend: bool = False, allow_partial: bool = False
) -> JobResult:
    """Prefect stores a flow's parameters, so this takes the config's path and nothing in it."""
    config = load_config(config_path)
    with output_lock(config.output):
        inputs = steps.read_exports(config)
        cohorts = steps.standardise(config, inputs)

        print_status("Comparing the classes.")
        analysed, work_done = _analyse_all(in_batches(cohorts.value, config), config)
        results = steps.compare_terms(config, inputs, cohorts, analysed)

        print_status("Writing the report.")
        shown = steps.round_for_recipients(results)
        rendered = _render_all(results, shown, config)
        run = steps.publish(config, inputs, cohorts, results, shown, rendered)
        faults = inputs.value.reading.held_faults
        del inputs, cohorts, analysed, results, rendered  # the mail needs the room

        result = steps.send_mail(config, run, shown, MailOptions(send, resend, allow_partial))
    return replace(result, lines=(work_done, *result.lines), faults=faults)


@steps.step(task_run_name="analyse: from {batches[0].name}")
def analyse(
    batches: list[CohortBatch], cache: TaskCache
) -> tuple[Opaque[list[Analysis]], TaskCache]:
    """A batch is one term of a school, or one school of a district."""
    analyses = []
    for batch in batches:
        densities = steps.densities(batch)
        verdicts = steps.verdict(batch, densities, cache)
        groupings = {
            choice.label: steps.method(batch, densities, choice, cache) for choice in batch.methods
        }
        analyses += with_groupings(verdicts, groupings)
    return Opaque(analyses), cache


def _analyse_all(
    batches: list[CohortBatch], config: Config
) -> tuple[list[Opaque[list[Analysis]]], str]:
    """All the analyses, and a line on how much of the work the cache saved."""
    folder = cache_folder(config.output)
    futures = [
        analyse.submit(some, TaskCache(folder, lists_reuse=not some[0].is_of_district))
        for some in _in_pieces(batches)
    ]
    done = [future.result() for future in counted(futures, "parts")]
    computed = sum(cache.computed for _, cache in done)
    reused = sum(cache.reused for _, cache in done)
    return [analyses for analyses, _ in done], f"Computed {computed} results and reused {reused}."


def _render_all(
    results: Opaque[Results], shown: Opaque[RecipientsCopy], config: Config
) -> list[Opaque[steps.Files]]:
    """The report and, in a district, each school's own."""
    folder, language = cache_folder(config.output), config.language
    schools = [for_school(results.value, name) for name in reported_schools(results.value)]
    futures = [
        steps.render_schools.submit(Opaque(some), language, folder) for some in _in_pieces(schools)
    ]
    report = steps.render_report(shown, language)
    return [report, *(future.result() for future in counted(futures, "parts"))]


def _in_pieces(work: list[_Work]) -> list[list[_Work]]:
    """Prefect takes as long to hand a task to Dask as a school does, so one task has several."""
    size = min(ceil(len(work) / _USUAL_PIECES), _LARGEST_PIECE) or 1
    return [work[start : start + size] for start in range(0, len(work), size)]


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
        # Threads only overlap in compiled loops. A school's cohorts are too small for that to pay.
        return ThreadPoolTaskRunner(max_workers=1 if "school" in config.compare_within else 2)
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
            # Workers collect garbage as seldom as this process does.
            "preload": f"import gc\ngc.set_threshold{gc.get_threshold()}",
            "local_directory": str(state_folder(config.output) / "dask"),
        }
    )
