"""When and where the job runs."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BeforeValidator, Field, NaiveDatetime, model_validator

from classlens.configs.settings import Name, OneOrMany, Settings

END_OF_DAY = time(17)


def _local_time(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        raise ValueError("this is not a date. Write it as 2027-05-28 17:00") from None
    if moment.tzinfo:
        raise ValueError("a date takes no offset. Write local time, and set `timezone`")
    return moment if ":" in value else datetime.combine(moment, END_OF_DAY)


def _cron_line(line: str) -> str:
    try:
        next(CronSim(line, datetime.now()))
        if len(line.split()) == 5:
            return line
    except (CronSimError, StopIteration):
        pass
    raise ValueError("this is not a cron line. Give five fields, such as `0 17 28 5,12 *`")


def _bare_date(value: object) -> object:
    return value if isinstance(value, dict | ScheduledDate) else {"date": value}


class ScheduledDate(Settings):
    #: In the schedule's time zone.
    date: Annotated[NaiveDatetime, BeforeValidator(_local_time)]
    #: None: the term whose marks are new around that date.
    term: Name | None = None


class Schedule(Settings):
    dates: Annotated[
        tuple[Annotated[ScheduledDate, BeforeValidator(_bare_date)], ...], OneOrMany
    ] = ()
    cron: Annotated[str, AfterValidator(_cron_line)] | None = None
    timezone: ZoneInfo
    #: How long to wait before looking again, when a date came and its mail could not go.
    retry_hours: float = Field(default=6, gt=0)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.dates) == bool(self.cron):
            raise ValueError("a schedule has `dates` or `cron`. Give exactly one of them")
        return self

    def last_due(self, now: datetime) -> datetime | None:
        """The latest scheduled moment that is not after `now`."""
        if self.cron:
            just_after = now.astimezone(self.timezone).replace(microsecond=0) + timedelta(seconds=1)
            return next(CronSim(self.cron, just_after, reverse=True), None)
        return max((moment for moment in self._listed() if moment <= now), default=None)

    def upcoming(self, now: datetime) -> Iterator[datetime]:
        """The scheduled moments after `now`, in order."""
        if self.cron:
            return CronSim(self.cron, now.astimezone(self.timezone))
        return iter(sorted(moment for moment in self._listed() if moment > now))

    def term_of(self, moment: datetime) -> str | None:
        """The term that the config names for a scheduled moment."""
        return self._listed().get(moment)

    def _listed(self) -> dict[datetime, str | None]:
        return {entry.date.replace(tzinfo=self.timezone): entry.term for entry in self.dates}


class Dask(Settings):
    workers: int | None = Field(default=None, ge=1)
    address: str | None = None

    @model_validator(mode="after")
    def _one_cluster(self) -> Self:
        if (self.workers is None) == (self.address is None):
            raise ValueError(
                "Dask needs `workers` for a local cluster or `address` for a scheduler. "
                "Give exactly one of them"
            )
        return self


def _threads_or_dask(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value != "threads":
        raise ValueError("this is not a runner. Write `threads` or `{dask: {workers: 4}}`")
    return {}


class RunnerSettings(Settings):
    #: None runs tasks on threads.
    dask: Dask | None = None


Runner = Annotated[RunnerSettings, BeforeValidator(_threads_or_dask)]


def _api_url(url: str) -> str:
    if not url.startswith(("http://", "https://")) or "@" in url:
        raise ValueError(
            "this is not a server's address. Write it as https://prefect.school.example/api, "
            "with any password in the variable that `auth_env` names"
        )
    return url.rstrip("/")


class PrefectServer(Settings):
    """A school's own Prefect server, in place of the private one."""

    url: Annotated[str, AfterValidator(_api_url)]
    #: The environment variable that holds its `user:password`.
    auth_env: str | None = None
