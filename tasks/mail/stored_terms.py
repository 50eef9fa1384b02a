"""The terms of stored runs, also those of format 1, whose ledger knew them by name alone."""

from datetime import UTC, datetime
from pathlib import Path

from classlens.tasks.errors import RunError
from classlens.tasks.mail.known_terms import KnownTerm, KnownTerms
from classlens.tasks.mail.ledger import ledger_folder
from classlens.tasks.mail.message import safe_name
from classlens.tasks.store.manifest import TERMS_FILE, RunTerms, Signature
from classlens.tasks.store.runs import Run, list_runs, read_stored


def stored_signatures(run: Run) -> list[Signature]:
    if run.manifest().format > 1:
        return list(read_stored(RunTerms, run.folder / TERMS_FILE).terms)
    from classlens.tasks.mail.signatures import sign_stored_terms  # late: it loads pandas

    return sign_stored_terms(run)


def known_from_format_1(output: Path) -> KnownTerms:
    """From the runs that were mailed."""
    known: dict[tuple[str, str], KnownTerm] = {}
    exports: set[str] = set()
    for run in _mailed_runs(output):
        manifest, signatures = run.manifest(), stored_signatures(run)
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
            sent = _last_sent(output, term)
            if sent and ((school, term) not in chosen or manifest.created <= sent):
                chosen[school, term] = run
    return [run for run in list_runs(output) if run in set(chosen.values())]


def _last_sent(output: Path, topic: str) -> str | None:
    """When a term's mail last left, as an ISO time."""
    folder = ledger_folder(output) / "reports" / safe_name(topic)
    times = [path.stat().st_mtime for path in folder.glob("*.sen*")]
    return datetime.fromtimestamp(max(times), UTC).isoformat() if times else None
