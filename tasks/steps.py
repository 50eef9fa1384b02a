"""The Prefect tasks of a run. Each is thin; the work is in the plain function that it calls."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE
from pydantic import ConfigDict, TypeAdapter

from classlens.configs import Config
from classlens.configs.methods import MethodChoice
from classlens.reports import render
from classlens.reports.results import Analysis, Results
from classlens.tasks.analysis import batches, compare
from classlens.tasks.analysis.batches import BatchDensities, BatchGroupings, CohortBatch
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.standardise import standardised_cohorts
from classlens.tasks.errors import RunError, scrubbed
from classlens.tasks.inputs import Inputs, read_inputs
from classlens.tasks.mail.dispatch import JobResult, MailOptions, dispatch
from classlens.tasks.run_log import run_log
from classlens.tasks.store import runs
from classlens.tasks.store.cache import CachedTask, Opaque, TaskCache
from classlens.tasks.store.contents import run_files
from classlens.tasks.store.fingerprint import code_version, digest

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
Files = Mapping[str, bytes]


class MailFailed(RunError):
    """The report is published, but its mail did not reach everyone."""

    def __init__(self, result: JobResult) -> None:
        self.result = result

    def __str__(self) -> str:
        return "The report is published, but some of its mail could not be sent."


def step(
    **options: Any,
) -> Callable[[Callable[_Arguments, _Result]], Task[_Arguments, _Result]]:
    """A task whose result, which may hold marks, Prefect must neither hash nor store."""
    return lambda function: Task(
        scrubbed(function), cache_policy=NO_CACHE, persist_result=False, **options
    )


@step()
def read_exports(config: Config) -> Opaque[Inputs]:
    inputs = read_inputs(config)
    marks, files = inputs.reading.marks["score"].count(), len(inputs.hashes.inputs)
    run_log.info("Read %d marks from %d files.", marks, files)
    return Opaque(inputs)


@step()
def standardise(config: Config, inputs: Opaque[Inputs]) -> Opaque[list[Cohort]]:
    cohorts = standardised_cohorts(inputs.value.reading, config)
    run_log.info("Standardised the marks of %d cohorts.", len(cohorts))
    return Opaque(cohorts)


@step(task_run_name="densities: {batch.name}")
def fit_densities(batch: CohortBatch) -> Opaque[BatchDensities]:
    return Opaque(batches.fit_cohorts(batch))


_verdict = CachedTask("verdict", batches.judge_cohorts, TypeAdapter(list[Analysis]))


def judge_classes(
    batch: CohortBatch, densities: Opaque[BatchDensities], cached: TaskCache
) -> list[Analysis]:
    key = digest("verdict", batch.digest)
    return cached.run(_verdict, batch.name, key, batch, densities.value)


@cache
def _method(name: str) -> CachedTask[BatchGroupings]:
    return CachedTask(name, batches.group_cohorts, TypeAdapter(BatchGroupings))


def run_method(
    batch: CohortBatch, densities: Opaque[BatchDensities], choice: MethodChoice, cached: TaskCache
) -> BatchGroupings:
    """Each method is a task of its own name. If it fails, the run goes on without it."""
    key = digest(choice.name, choice.options, batch.digest)
    try:
        return cached.run(_method(choice.name), batch.name, key, batch, densities.value, choice)
    except RunError as error:
        return batches.no_groupings(batch, choice, error)


@step()
def compare_terms(
    config: Config,
    inputs: Opaque[Inputs],
    cohorts: Opaque[list[Cohort]],
    analysed: Iterable[Opaque[list[Analysis]]],
) -> Opaque[Results]:
    analyses = (analysis for batch in analysed for analysis in batch.value)
    results = compare.compare_terms(config, inputs.value, cohorts.value, analyses)
    run_log.info("Made %d findings.", len(results.findings))
    return Opaque(results)


@step()
def render_report(results: Opaque[Results], language: str) -> Opaque[Files]:
    """One school's pages and workbook, or those of a district's overview."""
    return Opaque(render.top_files(results.value, language))


_BYTES_AS_TEXT = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
_school_files = CachedTask(
    "render_files", render.school_files, TypeAdapter(dict[str, bytes], config=_BYTES_AS_TEXT)
)


@step(task_run_name="report: {school}")
def render_school(
    school: str, own: Opaque[Results], language: str, cache_folder: Path
) -> Opaque[Files]:
    """One school of a district, whose files are reused while its results stay the same."""
    key = digest(render.school_key(own.value), language, code_version())
    cached = TaskCache(cache_folder, lists_reuse=False)
    return Opaque(cached.run(_school_files, school, key, own.value, language))


@step()
def publish(
    config: Config,
    inputs: Opaque[Inputs],
    cohorts: Opaque[list[Cohort]],
    results: Opaque[Results],
    rendered: Iterable[Opaque[Files]],
) -> runs.Run:
    pages = {path: content for files in rendered for path, content in files.value.items()}
    files = run_files(config, inputs.value, cohorts.value, results.value, pages)
    run = runs.publish(config.output, results.value.provenance.run, files)
    run_log.info("Published run %s.", run.folder.name)
    return run


@step()
def send_mail(config: Config, run: runs.Run, options: MailOptions) -> JobResult:
    result = dispatch(config, run, options)
    if result.mail_failed:
        raise MailFailed(result)
    return result
