"""`classlens serve`, with real clocks and a real mail server."""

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


@contextmanager
def serving(config):
    log = config.with_name("serve.log")
    with log.open("wb") as file:
        process = start("serve", config, stdout=file, stderr=file)
    try:
        yield lambda text: wait_until(lambda: text in log.read_text(encoding="utf-8"))
    finally:
        process.terminate()
        process.wait(60)
        print(log.read_text(encoding="utf-8"))
    wait_until(lambda: not servers_of(config.parent), 10)


@pytest.mark.slow
def test_a_date_fires_and_a_missed_one_waits_for_its_exports(tmp_path):
    output, far = tmp_path / "out", datetime.now(ZONE) + timedelta(days=300)

    def flow_runs(condition):
        query = f"select count(*) from flow_run where {condition}"
        return prefect_rows(output, query, "serve")[0][0]

    with Mailbox() as mailbox:
        settings = "methods: ward\n" + mail_settings(mailbox)
        config = schools.write_school(tmp_path, terms(1), settings + schedule(far))
        with serving(config) as says:
            says("Serving")
            # A changed config is reprocessed, without mail, and its new date is served.
            first = datetime.now(ZONE) + timedelta(seconds=10)
            schools.write_school(tmp_path, {}, settings + schedule(first, far))
            mailbox.refuse = {RECIPIENTS[1]}
            says("was refused")
            assert datetime.now(ZONE) >= first - timedelta(seconds=2)
            wait_until(lambda: flow_runs("state_type = 'FAILED'"))
            on_the_date = f"expected_start_time like '{first.astimezone(UTC):%F %T}%'"
            wait_until(lambda: flow_runs(f"auto_scheduled and {on_the_date}"))
        assert reports_received(mailbox) == RECIPIENTS[:1]

        mailbox.refuse, missed = set(), datetime.now(ZONE)
        entry = f'{{date: "{missed:%F %T}", term: Term 2}}, '
        later = schedule(first, far, retry_hours=0.001).replace("[", f"[{entry}")
        schools.write_school(tmp_path, {}, settings + later)
        with serving(config) as says:
            says("The report on Term 2 is due")
            schools.write_school(tmp_path, terms(2), settings + later)
            wait_until(lambda: len(reports_received(mailbox)) == 3)
        assert len(analyses(output)) == 2
        refused, waiting = notices(mailbox)
        assert "refused" in refused and "is due" in waiting


@pytest.mark.parametrize("line", ["0 17 * * 5L", "0 17 LW * *", "* * * * *"])
def test_prefect_takes_every_cron_line_that_the_config_does(line):
    from prefect.client.schemas.schedules import RRuleSchedule

    from classlens.flows.end_of_term import prefect_schedules

    schedule = Schedule(cron=line, timezone=ZONE)
    dates, retries = prefect_schedules(schedule)
    first = RRuleSchedule(rrule=dates.rrule, timezone=dates.timezone).to_rrule()[0]
    assert schedule.last_due(first) == first > datetime.now(UTC) - timedelta(minutes=1)
    assert retries.interval == timedelta(hours=6)
