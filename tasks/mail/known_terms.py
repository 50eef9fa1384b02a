"""Every term that has been seen, whatever it is called now: `state/mail/terms.json`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from pathlib import Path

from pydantic import ConfigDict

from classlens.configs import Config
from classlens.configs.email import Recipient
from classlens.reports.saved.base import Saved
from classlens.tasks.errors import RunError
from classlens.tasks.mail.ledger import LedgerEntry, ledger_folder, part_name
from classlens.tasks.mail.message import safe_name
from classlens.tasks.mail.recognition import (
    are_of_a_size,
    has_other_marks,
    has_other_students,
    match_terms,
)
from classlens.tasks.store.files import write_atomically
from classlens.tasks.store.manifest import TERMS_FILE, RunTerms, Signature
from classlens.tasks.store.runs import Run, list_runs, read_stored

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class KnownTerm(Saved):
    """One school's term. Unlike most saved values, it is updated in place."""

    model_config = ConfigDict(frozen=False)

    #: The names that the ledger files it under: those that the term and its school first had.
    #: A district's schools share a topic.
    topic: str
    ledger_school: str
    latest: Signature
    #: When its marks arrived or, until it was mailed, last changed.
    arrived: datetime
    #: Whether the newest run has it.
    is_present: bool = True
    #: Whether any recipient has had it.
    is_mailed: bool = False
    #: The topics of the mailed terms that come after it.
    followed_by: list[str] = []
    #: What recipients have, if its marks have changed since.
    as_mailed: Signature | None = None
    #: Whether the operator has yet to hear of that, or that it arrived out of order.
    is_news: bool = False

    @property
    def is_reported(self) -> bool:
        """Mailed, or part of the history in a later term's report."""
        return self.is_mailed or bool(self.followed_by)


class KnownTerms(Saved):
    model_config = ConfigDict(frozen=False)

    format: int = 1
    #: The last run that was taken in, and when.
    run: str = ""
    updated: datetime | None = None
    #: Those that are present come last, in time order.
    terms: list[KnownTerm] = []
    #: The keys of the questions that a mailed run had open.
    confirmed: list[str] = []
    #: The exports of mailed runs of format 1, which asked no questions.
    confirmed_exports: list[str] = []

    @cached_property
    def by_school(self) -> dict[str, list[KnownTerm]]:
        """The terms that are present, in time order."""
        by_school = defaultdict(list)
        for term in self.terms:
            if term.is_present:
                by_school[term.latest.school].append(term)
        return dict(by_school)

    @cached_property
    def newest_of_all(self) -> list[KnownTerm]:
        """Each school's that has the newest term."""
        newest = [terms[-1] for terms in self.by_school.values()]
        namesakes = [term for term in newest if term.latest.term == self.terms[-1].latest.term]
        # Under one name, some schools may have next year's term and others still the mailed one.
        latest = max(namesakes, key=lambda term: (not term.is_mailed, term.arrived))
        return [term for term in namesakes if term.topic == latest.topic]

    def newest_for(self, recipient: Recipient) -> list[KnownTerm]:
        """The term that the recipient's mail is about, in each school that it covers."""
        if recipient.school is None:
            return self.newest_of_all
        return self.by_school.get(recipient.school, [])[-1:]

    def note_mailed(self, config: Config) -> None:
        """Takes from the ledger what has gone, so that a crash after sending loses nothing."""
        for recipient in config.email.to if config.email and self.by_school else ():
            terms = self.newest_for(recipient)
            if terms and report_record(config.output, recipient, terms[0]).earlier_outcome():
                for term in terms:
                    self._set_mailed(term)

    def _set_mailed(self, term: KnownTerm) -> None:
        if not term.is_mailed:
            term.is_mailed = True
            for earlier in self.by_school[term.latest.school][:-1]:
                earlier.followed_by.append(term.topic)

    def save(self, output: Path) -> None:
        path, content = _path(output), self.model_dump_json().encode()
        if not path.exists() or path.read_bytes() != content:
            write_atomically(path, content)


def report_record(output: Path, recipient: Recipient, term: KnownTerm) -> LedgerEntry:
    part = part_name(recipient, term.ledger_school)
    return LedgerEntry(output, "reports", term.topic, recipient.address, part)


def load_known_terms(config: Config) -> KnownTerms:
    path = _path(config.output)
    known = read_stored(KnownTerms, path) if path.exists() else _from_format_1(config.output)
    known.note_mailed(config)
    return known


def recognise_terms(config: Config, run: Run, now: datetime) -> KnownTerms:
    """The known terms with those of `run` taken in. They are stored before any mail can leave."""
    known = load_known_terms(config)
    if known.run != run.folder.name:
        since = known.updated if known.updated and known.updated <= now else None
        terms = _take_in(known.terms, _signatures(run), since, now)
        known = KnownTerms(**dict(known) | {"run": run.folder.name, "updated": now, "terms": terms})
        for own in known.by_school.values():
            _place_among_mailed(own, known.terms)
        mailed = {term.topic for term in terms if term.is_mailed}
        joiners = [term for term in terms if term.topic in mailed and not term.is_mailed]
        known.note_mailed(config)
        for term in joiners:
            # A school that joins a term after the district's mail has gone changes that term.
            if term.is_mailed:
                term.as_mailed, term.is_news = Signature(school="", term=""), True
    known.save(config.output)
    return known


def _signatures(run: Run) -> list[Signature]:
    if run.manifest().format > 1:
        return list(read_stored(RunTerms, run.folder / TERMS_FILE).terms)
    from classlens.tasks.mail.signatures import sign_stored_terms  # late: it loads pandas

    return sign_stored_terms(run)


def _take_in(
    known: list[KnownTerm], found: list[Signature], since: datetime | None, now: datetime
) -> list[KnownTerm]:
    matches = _match(known, found)
    for term in known:
        term.is_present = False
    for index, term in matches.items():
        _update(term, found[index], _arrival(found[index], since, now))
    topics = _Topics(known)
    for index, signature in enumerate(found):
        if index not in matches:
            matches[index] = KnownTerm(
                topic=topics.take(signature),
                ledger_school=signature.school,
                latest=signature,
                arrived=_arrival(signature, since, now),
                is_news=True,
            )
    absent = [term for term in known if not term.is_present]
    return absent + [matches[index] for index in range(len(found))]


def _match(known: list[KnownTerm], found: list[Signature]) -> dict[int, KnownTerm]:
    """By marks first. What is left goes by name, unless other students sit under that name."""
    by_marks = match_terms([_recognised_by(term) for term in known], found)
    matches = {new: known[old] for new, old in by_marks.items()}
    taken = set(by_marks.values())
    by_name = {
        (term.latest.school, term.latest.term): term
        for old, term in enumerate(known)
        if old not in taken
    }
    for new, signature in enumerate(found):
        term = by_name.get((signature.school, signature.term))
        if new not in matches and term and not has_other_students(term.latest, signature):
            matches[new] = term
    return matches


def _recognised_by(term: KnownTerm) -> list[Signature]:
    old, new = term.as_mailed, term.latest
    if old is None:
        return [new]
    # Wholly other marks that got here by name alone are a new term once they are renamed.
    is_replaced = are_of_a_size(old, new) and not match_terms([[old]], [new])
    return [old] if is_replaced else [old, new]


def _update(term: KnownTerm, signature: Signature, arrived: datetime) -> None:
    if has_other_marks(term.latest, signature):
        if term.is_reported:
            mailed = term.as_mailed or term.latest
            term.as_mailed = mailed if has_other_marks(mailed, signature) else None
            term.is_news = term.as_mailed is not None
        if not term.is_mailed:
            term.arrived = arrived
    term.latest, term.is_present = signature, True


def _arrival(signature: Signature, since: datetime | None, now: datetime) -> datetime:
    """When its files were saved, but not before the last look, at which they were not there."""
    earliest = since.timestamp() if since else 0
    return datetime.fromtimestamp(min(max(signature.saved, earliest), now.timestamp()), UTC)


def _place_among_mailed(own: list[KnownTerm], known: Iterable[KnownTerm]) -> None:
    """Notes which mailed terms follow each of a school's terms, even once they are taken out."""
    present = {term.topic for term in own}
    school = own[0].ledger_school
    absent = [t for t in known if t.is_mailed and not t.is_present and t.ledger_school == school]
    for index, term in enumerate(own):
        year = term.latest.school_year
        later = [
            other
            for other in own[index + 1 :]
            # With no year in its name, a term of other students may well be next year's.
            if other.is_mailed
            and (
                year
                or other.topic in term.followed_by
                or not has_other_students(term.latest, other.latest)
            )
        ]
        if term.as_mailed is None:
            term.is_news &= not year and any(other.is_mailed for other in own[index + 1 :])
        later += [other for other in absent if year and year < (other.latest.school_year or 0)]
        taken_out = {topic for topic in term.followed_by if topic not in present}
        term.followed_by = sorted(taken_out | {other.topic for other in later})


class _Topics:
    """Hands out ledger names: the one that other schools have for that term, or a new one."""

    def __init__(self, known: list[KnownTerm]) -> None:
        self._used = {term.topic.casefold() for term in known}
        self._owned = {(term.latest.school, term.topic) for term in known}
        in_order = sorted(known, key=lambda term: term.arrived)
        self._by_name = {term.latest.term: term.topic for term in in_order}

    def take(self, signature: Signature) -> str:
        topic = self._by_name.get(signature.term)
        if topic is None or (signature.school, topic) in self._owned:
            topic = next(self._unused(signature.term))
        self._by_name[signature.term] = topic
        self._used.add(topic.casefold())
        self._owned.add((signature.school, topic))
        return topic

    def _unused(self, name: str) -> Iterator[str]:
        for number in count(1):
            topic = name if number == 1 else f"{name.replace('.', ' ')} ({number})"
            if topic.casefold() not in self._used and not _RESERVED_ON_WINDOWS.fullmatch(topic):
                yield topic


def _from_format_1(output: Path) -> KnownTerms:
    """The terms of a ledger that knew them by name alone, from the runs that were mailed."""
    known: dict[tuple[str, str], KnownTerm] = {}
    exports: set[str] = set()
    for run in _mailed_runs(output):
        manifest, signatures = run.manifest(), _signatures(run)
        exports.update(manifest.inputs.values())
        for signature in signatures:
            school, name = signature.school, signature.term
            newest = manifest.newest.get(school, name)
            term = known.setdefault(
                (school, name),
                KnownTerm(
                    topic=name,
                    ledger_school=school,
                    latest=signature,
                    arrived=manifest.created,
                    is_present=False,
                    is_mailed=bool(_last_sent(output, name)),
                ),
            )
            if name != newest and _last_sent(output, newest):
                term.followed_by.append(newest)
    return KnownTerms(terms=list(known.values()), confirmed_exports=sorted(exports))


def _mailed_runs(output: Path) -> list[Run]:
    """For each mailed term the last run before its mail, or the nearest that `purge` has left."""
    chosen: dict[tuple[str, str], Run] = {}
    for run in list_runs(output) if (ledger_folder(output) / "reports").exists() else ():
        try:
            manifest = run.manifest()
        except RunError:
            continue  # its terms are then known by name alone
        for school, term in manifest.newest.items() if manifest.format == 1 else ():
            sent = _last_sent(output, term)
            if sent and ((school, term) not in chosen or manifest.created <= sent):
                chosen[school, term] = run
    return [run for run in list_runs(output) if run in set(chosen.values())]


def _last_sent(output: Path, topic: str) -> str | None:
    """When a term's mail last left, as an ISO time."""
    folder = ledger_folder(output) / "reports" / safe_name(topic)
    times = [path.stat().st_mtime for path in folder.glob("*.sen*")]
    return datetime.fromtimestamp(max(times), UTC).isoformat() if times else None


def _path(output: Path) -> Path:
    return ledger_folder(output) / "terms.json"
