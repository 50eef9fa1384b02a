"""`classlens serve`, with real clocks and a real mail server."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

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

from classlens.configs import load_config
from classlens.tasks.mail.timetable import load_timetable

ZONE = ZoneInfo("Asia/Ho_Chi_Minh")


def schedule(*dates):
    listed = ", ".join(f'"{date:%Y-%m-%d %H:%M:%S}"' for date in dates)
    return f"schedule: {{dates: [{listed}], timezone: {ZONE.key}, retry_hours: 0.001}}\n"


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


def test_a_date_fires_and_a_missed_one_waits_for_its_exports(tmp_path):
    output, far = tmp_path / "out", datetime.now(ZONE) + timedelta(days=300)
    with Mailbox() as mailbox:
        settings = "methods: ward\n" + mail_settings(mailbox)
        config = schools.write_school(tmp_path, terms(1), settings + schedule(far))
        with serving(config) as says:
            says("Serving")
            # A changed config is reprocessed, without mail, and its new date is served.
            first = datetime.now(ZONE) + timedelta(seconds=15)
            schools.write_school(tmp_path, {}, settings + schedule(first, far))
            says("was sent")
            assert datetime.now(ZONE) >= first - timedelta(seconds=2)
            wait_until(lambda: load_timetable(load_config(config), datetime.now(UTC)).terms)
        assert reports_received(mailbox) == sorted(RECIPIENTS)
        by_scheduler = "select count(*) from flow_run where auto_scheduled and start_time not null"
        assert prefect_rows(output, by_scheduler, "serve") == [(1,)]

        missed = datetime.now(ZONE)
        schools.write_school(tmp_path, {}, settings + schedule(first, missed, far))
        with serving(config) as says:
            says("no new term's exports have arrived")
            schools.write_school(tmp_path, terms(2), settings + schedule(first, missed, far))
            wait_until(lambda: len(reports_received(mailbox)) == 4)
        assert len(analyses(output)) == 2
        (notice,) = notices(mailbox)
        assert "no new term" in notice


def test_starting_to_serve_catches_up_only_on_recent_listed_dates(tmp_path):
    now = datetime.now(ZONE)
    cases = {
        schedule(now - timedelta(days=2)): True,
        schedule(now - timedelta(days=30)): False,
        "schedule: {cron: 0 0 * * *, timezone: UTC}": False,
    }
    for number, (settings, is_waiting) in enumerate(cases.items()):
        config = load_config(schools.write_school(tmp_path / str(number), terms(1), settings))
        assert bool(load_timetable(config, now).waiting(config.schedule, now)) == is_waiting
