"""Which term each scheduled date is for, and whether it has gone: `state/timetable.json`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from classlens.configs import Config
from classlens.configs.running import Schedule
from classlens.reports.saved.base import N_, Saved
from classlens.tasks.mail.dispatch import JobResult, MailOptions, dispatch
from classlens.tasks.mail.known_terms import KnownTerm, KnownTerms
from classlens.tasks.mail.notices import NEEDS_ATTENTION, tell_operator
from classlens.tasks.mail.outcomes import OperatorLine, Status, in_english, sentence
from classlens.tasks.mail.term_intake import load_known_terms, recognise_terms
from classlens.tasks.spelling import fold
from classlens.tasks.store.files import write_atomically
from classlens.tasks.store.runs import Run, read_stored, state_folder

#: On the very first start, a listed date counts as missed if it is at most this long ago.
_GRACE = timedelta(days=7)
#: A date is for marks that are at most this much older. For as long after it, changes are watched.
_FRESH = timedelta(days=30)
_DONE = {Status.SENT, Status.ALREADY_SENT, Status.SAVED, Status.EMPTY}

_NO_NEW_TERM = N_("A report is due, but no new term's exports have arrived.")
_NOT_THAT_TERM = N_("The report on {term} is due, but the newest exports are those of {newest}.")
_TOO_OLD = N_(
    "{term} has not been mailed, but its marks are over 30 days older than the date. "
    "To mail it, use `classlens run`."
)
_LATE_SCHOOLS = N_(
    "The report on {term} is due, but these schools are not at that term: {schools}."
)
_LOOKS_AGAIN = N_("classlens looks again every {hours} hours.")
_NO_DATE = N_(
    "{term} has arrived, but no scheduled date is for it. "
    "To mail it, use `classlens run`, or add a date."
)


class ServedDate(Saved):
    date: datetime
    #: What the ledger files its term under.
    topic: str
    #: Whether that term has gone to every recipient.
    is_closed: bool


class Timetable(Saved):
    format: int = 2
    #: No date up to this moment is served.
    settled: datetime
    #: Each school's newest topic that had been mailed by then.
    terms: dict[str, str]
    served: tuple[ServedDate, ...] = ()

    def open_date(self, schedule: Schedule, now: datetime) -> datetime | None:
        """The latest date that has come, unless it is closed."""
        due = schedule.last_due(now)
        is_closed = any(served.is_closed and served.date == due for served in self.served)
        return due if due and due > self.settled and not is_closed else None

    def needs_a_look(self, schedule: Schedule, now: datetime) -> bool:
        is_soon_after = any(now < served.date + _FRESH for served in self.served)
        return is_soon_after or self.open_date(schedule, now) is not None

    def record(self, served: ServedDate, output: Path) -> None:
        others = [other for other in self.served if other.date != served.date]
        self.model_copy(update={"served": (*others, served)}).save(output)

    def save(self, output: Path) -> None:
        write_atomically(_path(output), self.model_dump_json().encode())


def load_timetable(config: Config, now: datetime) -> Timetable:
    """The stored timetable, or else a new one, which is stored."""
    if _path(config.output).exists():
        stored = read_stored(Timetable, _path(config.output))
        # What lies in the future was written under a wrong clock, and must block no date.
        return Timetable(
            settled=stored.settled if stored.settled <= now else now - _GRACE,
            terms=stored.terms,
            served=[served for served in stored.served if served.date <= now],
        )
    # A cron line always has a past date, and starting to serve must not mail anyone unasked.
    has_dates = config.schedule and config.schedule.dates
    known = load_known_terms(config).terms
    timetable = Timetable(
        settled=now - _GRACE if has_dates else now,
        terms={term.latest.school: term.topic for term in known if term.is_mailed},
    )
    timetable.save(config.output)
    return timetable


def dispatch_on_schedule(config: Config, run: Run, now: datetime) -> JobResult:
    """Mails the open date's term, and closes the date once every recipient has it."""
    schedule = config.schedule
    assert schedule
    timetable, known = load_timetable(config, now), recognise_terms(config, run, now)
    date = timetable.open_date(schedule, now)
    term = _term_for(date, config, timetable, known) if date else None
    # Only a school's newest term can be mailed, so there is no more to do for an earlier one.
    if date and term and all(own.topic != term.topic for own in known.newest_by_school):
        timetable.record(ServedDate(date=date, topic=term.topic, is_closed=True), config.output)
        date = term = None
    result = dispatch(config, run, MailOptions(), now=now, due=[term.topic] if term else [])

    statuses = {outcome.status for outcome in result.outcomes}
    if date and term and (statuses <= _DONE or statuses & {Status.SENT, Status.ALREADY_SENT}):
        served = ServedDate(date=date, topic=term.topic, is_closed=statuses <= _DONE)
        timetable.record(served, config.output)

    newest = known.newest_of_all[0]
    lines: list[OperatorLine] = []
    if date:
        lines += _why_open(date, term, statuses, schedule, known)
    elif Status.NOT_DUE in statuses and _lacks_a_date(newest, config, now):
        lines.append((sentence(_NO_DATE, term=newest.latest.term),))
    if not lines:
        return result
    # A daily cron line must not bring a daily notice.
    occasion = newest.topic, date if schedule.dates else None
    subject = N_("classlens is waiting for exports") if date else NEEDS_ATTENTION
    told = tell_operator(config, subject, lines, occasion)
    return replace(result, lines=(*result.lines, *map(in_english, lines), *told.lines))


def _term_for(
    date: datetime, config: Config, timetable: Timetable, known: KnownTerms
) -> KnownTerm | None:
    """One school's term stands for those of all the schools that share its topic."""
    newest = known.newest_by_school
    # Once some have had a term for this date, no other goes out on it.
    for served in timetable.served:
        if served.date == date:
            return next((term for term in newest if term.topic == served.topic), None)
    done = {served.topic for served in timetable.served if served.is_closed}
    if name := config.schedule and config.schedule.term_of(date):
        fitting = [
            term for term in (*known.newest_of_all, *newest) if _is_called(term, name, config)
        ]
    else:
        done |= set(timetable.terms.values())
        candidates = known.newest_of_all
        if all(term.arrived > date for term in candidates):
            # A term that was mailed by hand before these came has used the date up.
            scheduled = {served.topic for served in timetable.served}
            mailed = [term for term in known.terms if term.is_mailed]
            by_hand = [term for term in mailed if term.topic not in scheduled]
            candidates = [*by_hand, *candidates]
        fitting = [term for term in candidates if term.arrived >= date - _FRESH]
    return next((term for term in fitting if term.topic not in done and not term.followed_by), None)


def _is_called(term: KnownTerm, name: str, config: Config) -> bool:
    """`HK1` also stands for `2026-2027 Học kỳ I`, but not for `Giữa HK1`."""
    from classlens.tasks.exports.job import ReadingJob  # late: it loads pandas

    def words(text: str) -> str:
        return " ".join(["", *re.findall(r"\d+|[^\W\d]+", fold(text)), ""])

    named, own = map(ReadingJob(config, ()).terms.parse, (name, term.latest.term))
    if not named.unit:
        return words(name) in words(term.latest.term)
    is_same_part = named.part == own.part or named.whole_term_number == own.whole_term_number != 0
    years = {named.school_year, own.school_year} - {None}
    return is_same_part and len(years) < 2 and words(named.rest) in words(own.rest)


def _why_open(
    date: datetime,
    term: KnownTerm | None,
    statuses: set[Status],
    schedule: Schedule,
    known: KnownTerms,
) -> Iterator[OperatorLine]:
    """Held and failed mail has its own notice."""
    newest = known.newest_of_all[0]
    if term and Status.NOT_DUE not in statuses:
        return
    if term:
        late = [school for school, own in known.by_school.items() if own[-1].topic != term.topic]
        yield (sentence(_LATE_SCHOOLS, term=term.latest.term, schools=", ".join(late)),)
    elif name := schedule.term_of(date):
        yield (sentence(_NOT_THAT_TERM, term=name, newest=newest.latest.term),)
    else:
        yield (sentence(_NO_NEW_TERM),)
        if not newest.is_reported and newest.arrived < date - _FRESH:
            yield (sentence(_TOO_OLD, term=newest.latest.term),)
    yield (sentence(_LOOKS_AGAIN, hours=f"{schedule.retry_hours:g}"),)


def _lacks_a_date(term: KnownTerm, config: Config, now: datetime) -> bool:
    """Whether it has not been mailed, and the next date would not take it."""
    assert config.schedule
    date = next(config.schedule.upcoming(now), None)
    if term.is_reported or date is None:
        return not term.is_reported
    name = config.schedule.term_of(date)
    return not _is_called(term, name, config) if name else term.arrived < date - _FRESH


def _path(output: Path) -> Path:
    return state_folder(output) / "timetable.json"
