"""Takes a run's terms in among the known ones: which are new, renamed, changed or gone."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from classlens.configs import Config
from classlens.tasks.errors import RunError
from classlens.tasks.mail.known_terms import KnownTerm, KnownTerms, known_terms_path
from classlens.tasks.mail.ledger import last_sent, ledger_folder
from classlens.tasks.mail.recognition import has_other_marks, has_other_students, match_terms
from classlens.tasks.store.manifest import TERMS_FILE, RunTerms, Signature
from classlens.tasks.store.runs import Run, list_runs, read_stored

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def load_known_terms(config: Config) -> KnownTerms:
    path = known_terms_path(config.output)
    known = read_stored(KnownTerms, path) if path.exists() else _known_from_format_1(config.output)
    known.note_mailed(config)
    return known


def recognise_terms(config: Config, run: Run, now: datetime) -> KnownTerms:
    """The known terms with those of `run` taken in. They are stored before any mail can leave."""
    known = load_known_terms(config)
    if known.run != run.folder.name:
        since = known.updated if known.updated and known.updated <= now else None
        known = KnownTerms(
            run=run.folder.name,
            updated=now,
            terms=_take_in(known.terms, _signatures(run), since, now),
            confirmed=known.confirmed,
            confirmed_exports=known.confirmed_exports,
        )
        for own in known.by_school.values():
            _place_among_mailed(own, known.terms)
        mailed = {term.topic for term in known.terms if term.is_mailed}
        joiners = [term for term in known.terms if term.topic in mailed and not term.is_mailed]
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
    matches = match_terms(known, found)
    for term in known:
        term.is_present = False
    for index, term in matches.items():
        _update(term, found[index], _arrival(found[index], since, now))
    terms = sorted(known, key=lambda term: term.arrived)
    for index, signature in enumerate(found):
        if index not in matches:
            matches[index] = KnownTerm(
                topic=_shared_topic(signature, terms) or _unused_topic(signature.term, terms),
                ledger_school=signature.school,
                latest=signature,
                arrived=_arrival(signature, since, now),
                is_news=True,
            )
            terms.append(matches[index])
    absent = [term for term in known if not term.is_present]
    return absent + [matches[index] for index in range(len(found))]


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


def _shared_topic(new: Signature, terms: list[KnownTerm]) -> str | None:
    """The topic of the latest term of that name, if only other schools have it."""
    topic = next((term.topic for term in reversed(terms) if term.latest.term == new.term), None)
    is_taken = any(term.topic == topic and term.latest.school == new.school for term in terms)
    return None if is_taken else topic


def _unused_topic(name: str, terms: Iterable[KnownTerm]) -> str:
    used = {term.topic.casefold() for term in terms}
    numbered = (f"{name.replace('.', ' ')} ({number})" for number in count(2))
    topic = name
    while topic.casefold() in used or _RESERVED_ON_WINDOWS.fullmatch(topic):
        topic = next(numbered)
    return topic


def _signatures(run: Run) -> list[Signature]:
    if run.manifest().format > 1:
        return list(read_stored(RunTerms, run.folder / TERMS_FILE).terms)
    from classlens.tasks.mail.signatures import sign_stored_terms  # late: it loads pandas

    return sign_stored_terms(run)


def _known_from_format_1(output: Path) -> KnownTerms:
    """Its ledger knew terms by name alone, so they are taken from the runs that were mailed."""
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
                    is_mailed=bool(last_sent(output, name)),
                ),
            )
            if name != newest and last_sent(output, newest):
                term.followed_by.append(newest)
    return KnownTerms(terms=list(known.values()), confirmed_exports=sorted(exports))


def _mailed_runs(output: Path) -> list[Run]:
    """For each mailed term the last run before its mail, or the nearest that `purge` has left."""
    if not (ledger_folder(output) / "reports").exists():
        return []
    chosen: dict[tuple[str, str], Run] = {}
    for run in list_runs(output):
        try:
            manifest = run.manifest()
        except RunError:
            continue  # its terms are then known by name alone
        if manifest.format > 1:
            continue
        for school, term in manifest.newest.items():
            sent = last_sent(output, term)
            if sent and ((school, term) not in chosen or manifest.created <= sent):
                chosen[school, term] = run
    return [run for run in list_runs(output) if run in set(chosen.values())]
