"""`classlens serve`, with real clocks and a real mail server."""

import os
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from kits import schools
from kits.installed import (
    RECIPIENTS,
    analyses,
    mail_settings,
    notices,
    prefect_rows,
    reports_received,
    servers_of,
    start,
    terms,
    wait_until,
)
from kits.mailbox_server import Mailbox

from classlens.configs.running import Schedule

ZONE = ZoneInfo("Asia/Ho_Chi_Minh")


def schedule(*dates, retry_hours=6):
    listed = ", ".join(f'"{date:%Y-%m-%d %H:%M:%S}"' for date in dates)
    return f"schedule: {{dates: [{listed}], timezone: {ZONE.key}, retry_hours: {retry_hours}}}\n"


def eventually(condition):
    """The limit is only there to end a test that has failed."""
    return wait_until(condition, seconds=300)


def save_whole(folder, tables, settings):
    """Each file appears in one step, so that `serve` never reads half of one."""
    draft = folder / "draft"
    schools.write_school(draft, tables, settings)
    (folder / "exports").mkdir(exist_ok=True)
    for name in (*(f"exports/{table}.csv" for table in tables), "config.yaml"):
        os.utime(draft / name, (time.time(),) * 2)  # the disk may keep another clock
        (draft / name).replace(folder / name)
    return folder / "config.yaml"


@contextmanager
def serving(config):
    log = config.with_name("serve.log")
    with log.open("wb") as file:
        process = start("serve", config, stdout=file, stderr=file)

    def says(text):
        eventually(lambda: process.poll() is not None or text.encode() in log.read_bytes())
        assert process.poll() is None

    try:
        yield says
    finally:
        process.terminate()
        process.wait()
        print(log.read_text(encoding="utf-8"))
    eventually(lambda: not servers_of(config.parent))


@pytest.mark.slow
def test_dates_are_planned_and_caught_up_on_and_one_waits_for_its_exports(tmp_path):
    """Every date is days from now, so nothing depends on how long a step takes."""
    output, today = tmp_path / "out", datetime.now(ZONE)
    first, second, coming, far = (today + timedelta(days=days) for days in (-3, -2, 2, 300))

    def flow_runs(condition):
        query = f"select count(*) from flow_run where {condition}"
        return prefect_rows(output, query, "serve")[0][0]

    with Mailbox() as mailbox:
        mailbox.refuse = {RECIPIENTS[1]}
        settings = "methods: ward\n" + mail_settings(mailbox)
        config = save_whole(tmp_path, terms(1), settings + schedule(far))
        with serving(config) as says:
            says("Serving")
            # A changed config is reprocessed, without mail, and its new dates are served.
            save_whole(tmp_path, {}, settings + schedule(first, coming))
            says("was refused")
            eventually(lambda: flow_runs("state_type = 'FAILED'"))
            on_the_date = f"expected_start_time like '{coming.astimezone(UTC):%F %T}%'"
            eventually(lambda: flow_runs(f"auto_scheduled and {on_the_date}"))
            is_to_come = "state_type = 'SCHEDULED' and not auto_scheduled"
            eventually(
                lambda: not flow_runs(f"state_type in ('PENDING', 'RUNNING') or {is_to_come}")
            )
        assert reports_received(mailbox) == RECIPIENTS[:1]

        mailbox.refuse = set()
        entry = f'{{date: "{second:%F %T}", term: Term 2}}, '
        settings += schedule(first, coming, retry_hours=0.001).replace("[", f"[{entry}")
        save_whole(tmp_path, {}, settings)
        with serving(config) as says:
            says("The report on Term 2 is due")
            # Only a run that Prefect starts by its schedule can find these.
            save_whole(tmp_path, {"Term 2": terms(2)["Term 2"]}, settings)
            says(f"Mail to {RECIPIENTS[1]} was sent")
        assert reports_received(mailbox) == sorted([RECIPIENTS[0], *RECIPIENTS])
        assert len(analyses(output)) == 2
        refused, waiting = notices(mailbox)
        assert "refused" in refused and "is due" in waiting


@pytest.mark.parametrize("line", ["0 17 * * 5L", "0 17 LW * *", "* * * * *"])
def test_prefect_takes_every_cron_line_that_the_config_does(line):
    from prefect.client.schemas.schedules import RRuleSchedule

    from classlens.flows.end_of_term import prefect_schedules

    schedule, now = Schedule(cron=line, timezone=ZONE), datetime(2031, 1, 10, tzinfo=UTC)
    dates, retries = prefect_schedules(schedule, now)
    first = RRuleSchedule(rrule=dates.rrule, timezone=dates.timezone).to_rrule()[0]
    assert first == next(schedule.upcoming(now))
    assert retries.interval == timedelta(hours=6)
