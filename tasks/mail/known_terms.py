"""Every term that has been seen, whatever it is called now: `state/mail/terms.json`."""

from collections import defaultdict
from datetime import datetime
from functools import cached_property
from pathlib import Path

from pydantic import ConfigDict

from classlens.configs import Config
from classlens.configs.email import Recipient
from classlens.reports.saved.base import Saved
from classlens.tasks.mail.ledger import LedgerEntry, ledger_folder, part_name
from classlens.tasks.store.files import write_atomically
from classlens.tasks.store.manifest import Signature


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
    def newest_by_school(self) -> list[KnownTerm]:
        return [terms[-1] for terms in self.by_school.values()]

    @cached_property
    def newest_of_all(self) -> list[KnownTerm]:
        """Each school's that has the newest term."""
        name = self.terms[-1].latest.term
        namesakes = [term for term in self.newest_by_school if term.latest.term == name]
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
        if not (config.email and self.by_school):
            return
        for recipient in config.email.to:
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
        path, content = known_terms_path(output), self.model_dump_json().encode()
        if not path.exists() or path.read_bytes() != content:
            write_atomically(path, content)


def report_record(output: Path, recipient: Recipient, term: KnownTerm) -> LedgerEntry:
    part = part_name(recipient, term.ledger_school)
    return LedgerEntry(output, "reports", term.topic, recipient.address, part)


def known_terms_path(output: Path) -> Path:
    return ledger_folder(output) / "terms.json"
