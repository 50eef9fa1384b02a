"""Which scheduled date has been dealt with. Prefect's database cannot be relied on for that."""

from datetime import datetime, timedelta
from pathlib import Path

from classlens.configs import Config
from classlens.configs.running import Schedule
from classlens.reports.saved.base import Saved
from classlens.tasks.mail import owed
from classlens.tasks.store.files import write_atomically
from classlens.tasks.store.runs import newest_run, read_stored, state_folder

#: On the very first start, a listed date counts as missed if it is at most this long ago.
_GRACE = timedelta(days=7)


class Timetable(Saved):
    format: int = 1
    #: Every date up to this moment has been dealt with.
    settled: datetime
    #: Each school's newest term at that point.
    terms: dict[str, str]
    #: When a run last ended without settling its date.
    tried: datetime | None = None

    def waiting(self, schedule: Schedule, now: datetime) -> datetime | None:
        """The date for which a run should start now."""
        due = schedule.last_due(now)
        if due is None or due <= self.settled:
            return None
        retry = timedelta(hours=schedule.retry_hours)
        return None if self.tried and due <= self.tried and now < self.tried + retry else due

    def save(self, output: Path) -> None:
        write_atomically(_path(output), self.model_dump_json().encode())


def load_timetable(config: Config, now: datetime) -> Timetable:
    """The stored timetable, or else a new one, which is stored."""
    if _path(config.output).exists():
        return read_stored(Timetable, _path(config.output))
    # A cron line always has a past date, and starting to serve must not mail anyone unasked.
    has_dates = config.schedule and config.schedule.dates
    run = newest_run(config.output)
    terms = run.manifest().newest if run else {}
    timetable = Timetable(
        settled=now - _GRACE if has_dates else now,
        terms={} if owed(config.email, config.output, terms) else terms,
    )
    timetable.save(config.output)
    return timetable


def _path(output: Path) -> Path:
    return state_folder(output) / "timetable.json"
