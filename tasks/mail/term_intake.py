"""Takes a run's terms in among the known ones: which are new, renamed, changed or gone."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import count

from classlens.configs import Config
from classlens.tasks.mail.known_terms import KnownTerm, KnownTerms, known_terms_path
from classlens.tasks.mail.recognition import (
    are_of_a_size,
    has_other_marks,
    has_other_students,
    is_respelt,
    match_terms,
)
from classlens.tasks.mail.stored_terms import known_from_format_1, stored_signatures
from classlens.tasks.store.manifest import Signature
from classlens.tasks.store.runs import Run, read_stored

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def load_known_terms(config: Config) -> KnownTerms:
    path = known_terms_path(config.output)
    known = read_stored(KnownTerms, path) if path.exists() else known_from_format_1(config.output)
    known.note_mailed(config)
    return known


def recognise_terms(config: Config, run: Run, now: datetime) -> KnownTerms:
    """The known terms with those of `run` taken in. They are stored before any mail can leave."""
    known = load_known_terms(config)
    if known.run != run.folder.name:
        since = known.updated if known.updated and known.updated <= now else None
        terms = _take_in(known.terms, stored_signatures(run), since, now)
        known = KnownTerms(
            run=run.folder.name,
            updated=now,
            terms=terms,
            confirmed=known.confirmed,
            confirmed_exports=known.confirmed_exports,
        )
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
    matches = match_terms([_recognised_by(term) for term in known], found)
    unmatched = sorted(set(range(len(known))) - set(matches.values()))
    by_name = {(known[old].latest.school, known[old].latest.term): old for old in unmatched}
    for new, signature in enumerate(found):
        old = by_name.get((signature.school, signature.term))
        if old is not None and not has_other_students(known[old].latest, signature):
            matches.setdefault(new, old)

    # A term that was renamed and corrected at once has neither its marks nor its name to go by.
    for old in sorted(set(unmatched) - set(matches.values())):
        term = known[old]
        if term.is_present and not term.as_mailed:
            for new, signature in enumerate(found):
                if new not in matches and is_respelt(term.latest, signature):
                    matches[new] = old
                    break
    return {new: known[old] for new, old in matches.items()}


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
    mailed = [term for term in known if term.is_mailed and term.ledger_school == school]
    absent = [term for term in mailed if not term.is_present]
    for index, term in enumerate(own):
        year = term.latest.school_year
        mailed_after = [other for other in own[index + 1 :] if other.is_mailed]
        # An arrival is news only if it is out of order, and no year in its name settles that.
        if term.as_mailed is None and (year or not mailed_after):
            term.is_news = False
        later = [other for other in mailed_after if _surely_follows(other, term)]
        later += [other for other in absent if year and year < (other.latest.school_year or 0)]
        taken_out = {topic for topic in term.followed_by if topic not in present}
        term.followed_by = sorted(taken_out | {other.topic for other in later})


def _surely_follows(later: KnownTerm, term: KnownTerm) -> bool:
    """With no year in its name, a term of other students may well be next year's."""
    if term.latest.school_year or later.topic in term.followed_by:
        return True
    return not has_other_students(term.latest, later.latest)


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
