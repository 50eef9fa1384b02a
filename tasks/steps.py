"""The Prefect tasks of a run. Each is thin; the work is in the plain function that it calls."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import pyarrow
from prefect import Task
from prefect.cache_policies import NO_CACHE
from pydantic import ConfigDict, TypeAdapter

from classlens.configs import Config
from classlens.configs.methods import MethodChoice
from classlens.reports import render
from classlens.reports.privacy import RecipientsCopy, recipients_copy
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
    pyarrow.default_memory_pool().release_unused()  # reading takes far more room than it keeps
    marks, files = inputs.reading.marks["score"].count(), len(inputs.hashes.inputs)
    run_log.info("Read %d marks from %d files.", marks, files)
    return Opaque(inputs)


@step()
def standardise(config: Config, inputs: Opaque[Inputs]) -> Opaque[list[Cohort]]:
    cohorts = standardised_cohorts(inputs.value.reading, config)
    run_log.info("Standardised the marks of %d cohorts.", len(cohorts))
    return Opaque(cohorts)


@step(task_run_name="densities: {batch.name}")
def densities(batch: CohortBatch) -> Opaque[BatchDensities]:
    return Opaque(batches.fit_cohorts(batch))


_verdict = CachedTask("verdict", batches.judge_cohorts, TypeAdapter(list[Analysis]))


def verdict(
    batch: CohortBatch, fitted: Opaque[BatchDensities], cached: TaskCache
) -> list[Analysis]:
    key = digest("verdict", batch.digest)
    return cached.run(_verdict, batch.name, key, batch, fitted.value)


@cache
def _method(name: str) -> CachedTask[BatchGroupings]:
    return CachedTask(name, batches.group_cohorts, TypeAdapter(BatchGroupings))


def method(
    batch: CohortBatch, fitted: Opaque[BatchDensities], choice: MethodChoice, cached: TaskCache
) -> BatchGroupings:
    """Each method is a task of its own name. If it fails, the run goes on without it."""
    key = digest(choice.name, choice.options, batch.digest)
    try:
        return cached.run(_method(choice.name), batch.name, key, batch, fitted.value, choice)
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
def round_for_recipients(results: Opaque[Results]) -> Opaque[RecipientsCopy]:
    return Opaque(recipients_copy(results.value))


@step()
def render_report(shown: Opaque[RecipientsCopy], language: str) -> Opaque[Files]:
    """One school's pages and workbook, or those of a district's overview."""
    return Opaque(render.top_files(shown.value, language))


_BYTES_AS_TEXT = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
_school_files = CachedTask(
    "report", render.school_files, TypeAdapter(dict[str, bytes], config=_BYTES_AS_TEXT)
)


@step()
def render_schools(
    schools: Opaque[list[Results]], language: str, cache_folder: Path
) -> Opaque[Files]:
    """Schools of a district. Each one's files are reused while its results stay the same."""
    cached = TaskCache(cache_folder, lists_reuse=False)
    files: dict[str, bytes] = {}
    for own in schools.value:
        key = digest(render.school_key(own), language, code_version())
        files |= cached.run(_school_files, own.schools[0], key, own, language)
    return Opaque(files)


@step()
def publish(
    config: Config,
    inputs: Opaque[Inputs],
    cohorts: Opaque[list[Cohort]],
    results: Opaque[Results],
    shown: Opaque[RecipientsCopy],
    rendered: Iterable[Opaque[Files]],
) -> runs.Run:
    pages = {path: content for files in rendered for path, content in files.value.items()}
    files = run_files(config, inputs.value, cohorts.value, results.value, shown.value, pages)
    run = runs.publish(config.output, results.value.provenance.run, files)
    run_log.info("Published run %s.", run.folder.name)
    return run


@step()
def send_mail(
    config: Config, run: runs.Run, shown: Opaque[RecipientsCopy], options: MailOptions
) -> JobResult:
    result = dispatch(config, run, options, whole=shown.value)
    if result.mail_failed:
        raise MailFailed(result)
    return result
