"""The job: from grade exports to a published, mailed report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from classlens.configs import Config, load_config
from classlens.tasks import steps
from classlens.tasks.analysis.settings import analysis_settings
from classlens.tasks.errors import scrubbed
from classlens.tasks.mail.dispatch import JobResult, MailOptions
from classlens.tasks.sealed import Sealed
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
        inputs = steps.read(config)
        cohorts = steps.standardise(config, inputs)

        print_status("Comparing the classes.")
        settings, cache = analysis_settings(config), state_folder(config.output) / "cache"
        futures = [
            steps.analyse_cohort.submit(
                f"{cohort.place.term}, {cohort.place.name}",
                Sealed(steps.CohortWork(cohort, settings, config.methods, cache)),
            )
            for cohort in cohorts.value
        ]
        analysed = [future.result() for future in counted(futures, "year groups and terms")]
        results = steps.compare_terms(config, inputs, cohorts, analysed)

        print_status("Writing the report.")
        run = steps.publish_report(config, inputs, cohorts, results)
        ending: JobResult = steps.send_mail(config, run, MailOptions(send, resend, allow_partial))
    computed = sum(each.value.computed for each in analysed)
    reused = sum(each.value.reused for each in analysed)
    work = f"Computed {computed} results and reused {reused}."
    return replace(ending, lines=(work, *ending.lines))


def run_term_report(config_path: Path, config: Config, options: MailOptions) -> JobResult:
    """Runs the flow on the runner that the config asks for."""
    on_runner = term_report.with_options(task_runner=_runner(config))
    return on_runner(config_path.resolve(), options.send, options.resend, options.allow_partial)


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
