"""Runs the job from outside Prefect: skips it when nothing changed, or starts a server for it."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from classlens.configs import Config, Fault, InputError, load_config
from classlens.flows.garbage import collecting_seldom
from classlens.flows.server.launch import prefect_server
from classlens.tasks.errors import RunError
from classlens.tasks.exports.files import find_exports
from classlens.tasks.mail.dispatch import JobResult, MailOptions, dispatch
from classlens.tasks.mail.notices import reporting_failure
from classlens.tasks.store.files import checksum
from classlens.tasks.store.fingerprint import Fingerprint, digest, fingerprint
from classlens.tasks.store.manifest import Manifest
from classlens.tasks.store.obstacles import refuse_obstacles
from classlens.tasks.store.runs import Run, newest_run, output_lock, state_folder
from classlens.tasks.store.shown import show_run
from classlens.tasks.terminal import print_status


@collecting_seldom()
def run_job(
    config_path: Path | str,
    options: MailOptions = MailOptions(),  # noqa: B008 (frozen)
    *,
    show_changes: bool = False,
    run_flow: Callable[[Path, Config, MailOptions], JobResult] | None = None,
) -> JobResult:
    """The whole job, as `classlens run` does it. `run_flow` is for callers that have a server."""
    with reporting_failure(Path(config_path)) if options.send else nullcontext():
        config = load_config(config_path)
        refuse_obstacles(config)
        with output_lock(config.output):
            work = partial(run_flow or _with_a_server, Path(config_path), config, options)
            return _run(config, options, work, show_changes=show_changes)


def _run(
    config: Config, options: MailOptions, work: Callable[[], JobResult], *, show_changes: bool
) -> JobResult:
    last = newest_run(config.output)
    if last and _still_holds(last, config):
        show_run(last.folder)  # the run that stored it may have been killed before this
        result = dispatch(config, last, options)
        changes = ["The exports and settings are those of the last run, so its report stands."]
    else:
        result, changes = work(), []
    run = newest_run(config.output)
    assert run
    if show_changes and last and last != run and last.is_whole():
        from classlens.tasks.store.changes import describe_changes

        changes = describe_changes(last.results(), run.results())
    findings, report = run.manifest().findings, f"Report: {config.output / 'report.html'}"
    return replace(result, lines=(*findings, "", *changes, *result.lines, report))


def _still_holds(run: Run, config: Config) -> bool:
    try:
        manifest = run.manifest()
    except RunError:
        return False
    if _has_plainly_changed(manifest, config) or manifest.failed_methods or not run.is_whole():
        return False
    return manifest.fingerprint == fingerprint(config).whole


def _has_plainly_changed(manifest: Manifest, config: Config) -> bool:
    """Spares hashing every export, which the flow does anyway: most changes show in one file."""
    with_the_old_exports = Fingerprint(digest(config.report_settings()), manifest.inputs)
    exports = find_exports(config, skip=config.output)
    if (
        with_the_old_exports.whole != manifest.fingerprint
        or exports.keys() != manifest.inputs.keys()
    ):
        return True
    with suppress(OSError):  # reading the exports says what is wrong
        latest = max(exports, key=lambda name: exports[name].stat().st_mtime)
        return checksum(exports[latest].read_bytes()) != manifest.inputs[latest]
    return True


def _with_a_server(config_path: Path, config: Config, options: MailOptions) -> JobResult:
    require_dask_if_asked(config)
    with prefect_server(state_folder(config.output) / "prefect", config.prefect) as server:
        print_status("Starting Prefect.")
        from classlens.flows.term_report import run_term_report

        with server.connected():
            return run_term_report(config_path, config, options)


def require_dask_if_asked(config: Config) -> None:
    if config.runner.dask and not find_spec("prefect_dask"):
        fix = 'Run `pip install ".[dask]"` in the clone, or write `runner: threads`.'
        raise InputError([Fault("runner", "Dask is not installed", fix)])


def finish(result: JobResult) -> int:
    """Prints how the job ended, and returns its exit code."""
    print("\n".join(result.lines), flush=True)
    if result.troubles:
        print_status("\n".join(result.troubles))
    return result.exit_code
