"""The flows that `classlens serve` deploys, and their deployment."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import cast
from uuid import UUID

from prefect import flow, get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import TerminationSignal
from prefect.runner import Runner
from prefect.runtime import flow_run
from prefect.schedules import Interval, RRule
from prefect.schedules import Schedule as PrefectSchedule
from prefect.types.entrypoint import EntrypointType

from classlens.configs import Config, load_config
from classlens.configs.running import Schedule
from classlens.flows.job import finish, run_job
from classlens.flows.term_report import run_term_report
from classlens.tasks.errors import RunError, safe_text, scrubbed
from classlens.tasks.mail.dispatch import MailOptions
from classlens.tasks.mail.notices import report_failure, reporting_failure
from classlens.tasks.mail.timetable import dispatch_on_schedule, load_timetable
from classlens.tasks.steps import MailFailed
from classlens.tasks.store.fingerprint import digest
from classlens.tasks.store.runs import newest_run, output_lock
from classlens.tasks.terminal import print_status

_SECONDS_BETWEEN_LOOKS = 2
#: Each run is a new process. Any more often, and they would queue up.
_SHORTEST_INTERVAL = timedelta(seconds=15)
#: Prefect takes a list of dates up to 6,500 characters long.
_DATES_DEPLOYED = 300
_NO_MAIL = MailOptions(send=False)


@flow(name="end-of-term", persist_result=False)
@scrubbed
def end_of_term(config_path: Path, output: Path) -> None:
    """Runs on each date and every `retry_hours`. The timetable says if there is anything to do."""
    # Prefect may start a run a moment before its time.
    now = max(datetime.now(UTC), flow_run.scheduled_start_time)
    with _telling_the_operator(config_path):
        config = _served_config(config_path, output)
        schedule = config.schedule
        if not (schedule and load_timetable(config, now).needs_a_look(schedule, now)):
            return
        with output_lock(output):
            run_job(config_path, _NO_MAIL, run_flow=run_term_report)
            run = newest_run(output)
            assert run
            result = dispatch_on_schedule(config, run, now)
        print_status(
            f"Looked at the exports on {now.astimezone(schedule.timezone):%Y-%m-%d %H:%M}."
        )
        finish(result)
    if result.mail_failed:
        raise MailFailed(result)


@flow(name="reprocess", persist_result=False)
@scrubbed
def reprocess(config_path: Path, output: Path) -> None:
    """Brings the report up to date with the config and the exports, and mails no recipient."""
    with _telling_the_operator(config_path):
        _served_config(config_path, output)
        finish(run_job(config_path, _NO_MAIL, show_changes=True, run_flow=run_term_report))


def _served_config(config_path: Path, output: Path) -> Config:
    config = load_config(config_path)
    if config.output != output:
        raise RunError(
            f"`output` has changed, but the record of sent mail is in {output}. Stop "
            "`classlens serve`, move that folder to the new place, and start it again."
        )
    return config


@contextmanager
def _telling_the_operator(config_path: Path) -> Iterator[None]:
    try:
        with reporting_failure(config_path):
            yield
    except Exception as error:
        print_status(safe_text(error))
        raise


def serve_deployments(config_path: Path, config: Config) -> None:
    """Returns only when the process is told to stop."""
    runner = Runner(pause_on_shutdown=False, limit=1, query_seconds=_SECONDS_BETWEEN_LOOKS)
    watcher = _ConfigWatcher(config_path, config, runner)
    context = contextvars.copy_context()  # carries Prefect's settings into the thread
    threading.Thread(target=context.run, args=[watcher.watch], daemon=True).start()
    print_status(f"Serving the schedule of {config_path}. Stop with Ctrl-C.")
    with suppress(KeyboardInterrupt, TerminationSignal):
        asyncio.run(runner.start())


class _ConfigWatcher:
    """Deploys again when the config is saved, and once a day.

    That keeps a cron line's dates coming, and replaces runs that were planned under a wrong clock.
    """

    def __init__(self, config_path: Path, config: Config, runner: Runner) -> None:
        self._config_path, self._config, self._runner = config_path, config, runner
        self._text = config_path.read_bytes()
        self._deploy(reprocess_first=False)

    def watch(self) -> None:
        last_complaint = None
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            try:
                self._follow_config()
                last_complaint = None
            except Exception as error:
                if safe_text(error) != last_complaint:
                    last_complaint = safe_text(error)
                    print_status(last_complaint)
                    report_failure(self._config, error)

    def _follow_config(self) -> None:
        text = self._config_path.read_bytes()
        if text != self._text:
            self._config = _served_config(self._config_path, self._config.output)
            print_status("The config changed. Reprocessing.")
            self._deploy(reprocess_first=True)
            self._text = text
        elif date.today() != self._deployed_on:
            self._deploy(reprocess_first=False)

    def _deploy(self, *, reprocess_first: bool) -> None:
        schedules = prefect_schedules(self._config.schedule, datetime.now(UTC))
        job, reprocessing = (
            cast(UUID, self._runner.add_deployment(deployment))
            for deployment in (
                RunnerDeployment.from_flow(
                    served_flow,
                    # Several configs may share a school's own server.
                    name=f"classlens-{digest(str(self._config_path))[:8]}",
                    schedules=own_schedules,
                    parameters={
                        "config_path": str(self._config_path),
                        "output": str(self._config.output),
                    },
                    entrypoint_type=EntrypointType.MODULE_PATH,
                )
                for served_flow, own_schedules in ((end_of_term, schedules), (reprocess, []))
            )
        )
        with get_client(sync_client=True) as client:
            # Prefect's scheduler might not look for another minute.
            client.request("POST", "/deployments/{id}/schedule", path_params={"id": job})
            if reprocess_first:
                client.create_flow_run_from_deployment(reprocessing)
            # For a date that passed while it was not deployed.
            client.create_flow_run_from_deployment(job)
        self._deployed_on = date.today()


def prefect_schedules(schedule: Schedule | None, now: datetime) -> list[PrefectSchedule]:
    """A cron line is given as its dates, since Prefect reads cron in a dialect of its own."""
    if schedule is None:
        return []
    retries = Interval(max(timedelta(hours=schedule.retry_hours), _SHORTEST_INTERVAL))
    moments = islice(schedule.upcoming(now), _DATES_DEPLOYED)
    dates = ",".join(f"{moment:%Y%m%dT%H%M%S}" for moment in moments)
    return (
        [RRule(f"RDATE:{dates}", timezone=schedule.timezone.key), retries] if dates else [retries]
    )
