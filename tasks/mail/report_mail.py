"""Who is owed the newest term's report, and getting it to them."""

from collections import Counter
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path

from classlens.configs.email import DEFAULT_ATTACH_LIMIT_MB, EmailSettings, Recipient
from classlens.configs.settings import Language
from classlens.reports.results import Results
from classlens.tasks.mail.courier import Courier
from classlens.tasks.mail.ledger import Record, addressee
from classlens.tasks.mail.letters import addressed, flatten, save
from classlens.tasks.mail.outcomes import Delivery, NotSent, Outcome, Status


def newest_terms(results: Results) -> dict[str, str]:
    """Each school's newest term, with the newest of all last."""
    newest: dict[str, str] = {}
    for analysis in results.analyses:
        schools = [entry.school for entry in analysis.classes]
        for school in [*schools, *(entry.school for entry in analysis.left_out)]:
            newest.pop(school, None)
            newest[school] = analysis.term
    return newest


def owed(
    email: EmailSettings | None, output: Path, newest: Mapping[str, str], *, resend: bool = False
) -> list[Recipient]:
    """Recipients whom `deliver` would send to or report on: all not known to have their mail."""
    if email is None or email.smtp is None:
        return []
    records = ((recipient, _record(recipient, output, newest)) for recipient in email.to)
    return [recipient for recipient, record in records if resend or not (record and record.is_sent)]


def deliver(
    email: EmailSettings | None,
    output: Path,
    results: Results,
    language: Language,
    *,
    send: bool,
    resend: bool = False,
    hold: Collection[str] = (),
) -> Delivery:
    """Saves every recipient's message and, if `send`, sends those that are owed.

    `hold` names the schools whose newest term looks incomplete. The caller must have `output` to
    itself meanwhile.
    """
    newest = newest_terms(results)
    limit_mb = email.attach_limit_mb if email else DEFAULT_ATTACH_LIMIT_MB
    content = cache(partial(_content, results, limit_mb))
    if email is None or not email.to:
        try:
            save(content(language, None), output, results.terms[-1], "preview")
        except NotSent as failure:
            return Delivery((failure.outcome("the preview file"),))
        return Delivery()

    courier = Courier(email, email.smtp) if send and email.smtp else None
    listings = Counter(recipient.address.lower() for recipient in email.to)

    def serve(recipient: Recipient) -> Outcome:
        address, school = recipient.address, recipient.school
        record = _record(recipient, output, newest)
        if record is None or (school and not results.district and len(results.schools) > 1):
            return _without_a_report(recipient, results, newest)
        letter = addressed(content(recipient.language or language, school), email, address)
        name = addressee(address, school if listings[address.lower()] > 1 else None)
        try:
            path = save(letter, output, record.topic, name)
        except NotSent as failure:
            return failure.outcome(address)
        if courier is None:
            return Outcome(address, Status.SAVED, f"See {path}")
        if not resend and (earlier := record.earlier_outcome()):
            return earlier
        if school in hold if school else hold:
            return Outcome(address, Status.HELD, f"{record.topic} looks incomplete.")
        return courier.send(letter, address, record)

    return Delivery(tuple(serve(recipient) for recipient in email.to))


def _record(recipient: Recipient, output: Path, newest: Mapping[str, str]) -> Record | None:
    """None when there is no term for this recipient."""
    school = recipient.school
    term = next(reversed(list(newest.values())), None) if school is None else newest.get(school)
    return None if term is None else Record(output, "reports", term, recipient.address, school)


def _without_a_report(recipient: Recipient, results: Results, newest: Mapping[str, str]) -> Outcome:
    address, school = recipient.address, recipient.school
    if school is None:
        return Outcome(address, Status.FAILED, "The report holds no classes.")
    if school in newest:
        return Outcome(
            address,
            Status.FAILED,
            f"It is limited to {school}, but the report compares classes across schools. "
            "Add `school` to `compare_within`, or remove the recipient's `school`.",
        )
    if any(file.school == school for file in results.held):
        return Outcome(address, Status.HELD, f"{school} has a faulty export, and so no report.")
    nearest = get_close_matches(school, list(newest), n=1)
    fix = f"Did you mean {nearest[0]}?" if nearest else "Write the name as the exports do."
    return Outcome(address, Status.FAILED, f"No school is called {school}. {fix}")


def _content(results: Results, limit_mb: float, language: Language, school: str | None) -> bytes:
    # Imported late: they load the charts, which a run with no mail to write does not need.
    from classlens.reports.email import compose
    from classlens.reports.scope import for_school

    shown = for_school(results, school) if school and results.district else results
    return flatten(compose(shown, language, attach_limit=int(limit_mb * 1_000_000)))
