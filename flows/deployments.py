"""Serves the scheduled flows, catches up on missed dates, and follows changes to the config."""

import asyncio
import contextvars
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import cast
from uuid import UUID

from prefect import get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import TerminationSignal
from prefect.runner import Runner
from prefect.schedules import Cron, RRule
from prefect.schedules import Schedule as PrefectSchedule
from prefect.types.entrypoint import EntrypointType

from classlens.configs import Config, load_config
from classlens.configs.running import Schedule
from classlens.flows.scheduled import end_of_term, reprocess
from classlens.tasks.errors import safe_text
from classlens.tasks.mail.dispatch import warn_operator
from classlens.tasks.mail.timetable import load_timetable
from classlens.tasks.store.fingerprint import digest
from classlens.tasks.terminal import print_status

_SECONDS_BETWEEN_LOOKS = 2
#: Prefect's scheduler has this long to start a date's run before one is started for it.
_SCHEDULER_LEEWAY = timedelta(seconds=60)
#: A run that was asked for and left no word in the timetable is asked for again after this long.
_LOST_AFTER = timedelta(hours=1)


def serve_deployments(config_path: Path, config: Config) -> None:
    """Returns only when the process is told to stop."""
    # Pausing at the end would delete the runs that are still to come.
    runner = Runner(pause_on_shutdown=False, limit=1, query_seconds=_SECONDS_BETWEEN_LOOKS)
    watcher = _Watcher(config_path, config, runner)
    context = contextvars.copy_context()  # carries Prefect's settings into the thread
    threading.Thread(target=context.run, args=[watcher.watch], daemon=True).start()
    print_status(f"Serving the schedule of {config_path}. Stop with Ctrl-C.")
    with suppress(KeyboardInterrupt, TerminationSignal):
        asyncio.run(runner.start())


def _deployments(config_path: Path, config: Config) -> list[RunnerDeployment]:
    # Several configs may share a school's own server.
    name = f"classlens-{digest(str(config_path))[:8]}"
    return [
        RunnerDeployment.from_flow(
            each,
            name=name,
            schedules=schedules,
            parameters={"config_path": str(config_path)},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for each, schedules in ((end_of_term, _schedules(config.schedule)), (reprocess, []))
    ]


def _schedules(schedule: Schedule | None) -> list[PrefectSchedule]:
    if schedule is None:
        return []
    if schedule.cron:
        return [Cron(schedule.cron, timezone=schedule.timezone.key)]
    dates = ",".join(f"{date:%Y%m%dT%H%M%S}" for date in sorted(schedule.dates))
    return [RRule(f"RDATE:{dates}", timezone=schedule.timezone.key)]


class _Watcher:
    def __init__(self, config_path: Path, config: Config, runner: Runner) -> None:
        self.config_path, self.config, self.runner = config_path, config, runner
        self.text = config_path.read_bytes()
        self.started = datetime.now(UTC)
        #: The timetable's state when a run was last asked for, and when that was.
        self.asked: tuple[object, datetime] = None, self.started
        self.job, self.reprocessing = self._deploy()

    def watch(self) -> None:
        complaint = None
        while True:
            try:
                self._follow_config()
                self._catch_up()
                complaint = None
            except Exception as error:
                if complaint != (complaint := safe_text(error)):
                    print_status(complaint)
                    warn_operator(self.config, "cannot run", complaint, self.started)
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _deploy(self) -> list[UUID]:
        deployments = _deployments(self.config_path, self.config)
        ids = [cast(UUID, self.runner.add_deployment(each)) for each in deployments]
        # Prefect's scheduler might not look for another minute.
        with get_client(sync_client=True) as client:
            client.request("POST", "/deployments/{id}/schedule", path_params={"id": ids[0]})
        return ids

    def _follow_config(self) -> None:
        text = self.config_path.read_bytes()
        if text == self.text:
            return
        self.text = text
        self.config = load_config(self.config_path)
        print_status("The config changed. Reprocessing.")
        self.asked = None, self.started
        self._deploy()
        _start(self.reprocessing)

    def _catch_up(self) -> None:
        now, schedule = datetime.now(UTC), self.config.schedule
        timetable = load_timetable(self.config, now)
        due = schedule and timetable.waiting(schedule, now)
        if not due or (
            due > self.started and not timetable.tried and now < due + _SCHEDULER_LEEWAY
        ):
            return
        state, when = self.asked
        if state != (due, timetable) or now > when + _LOST_AFTER:
            _start(self.job)
            self.asked = (due, timetable), now


def _start(deployment: UUID) -> None:
    with get_client(sync_client=True) as client:
        client.create_flow_run_from_deployment(deployment)
