"""Plain-text mail for the person who runs classlens."""

from pathlib import Path

from classlens.configs.email import EmailSettings, parse_address
from classlens.tasks.mail.courier import Courier
from classlens.tasks.mail.ledger import Record
from classlens.tasks.mail.letters import addressed, plain_text, save
from classlens.tasks.mail.outcomes import Delivery, NotSent, Outcome, Status


def tell_operator(
    email: EmailSettings | None, output: Path, key: str, subject: str, text: str
) -> Delivery:
    """Sends once per `key`, so that a run that keeps failing does not flood the operator."""
    if email is None or email.operator is None:
        return Delivery()
    address = email.operator
    record = Record(output, "notices", key, address)
    if earlier := record.earlier_outcome():
        return Delivery((earlier,))
    letter = addressed(plain_text(subject, text), email, address)
    try:
        path = save(letter, output, "operator", key)
    except NotSent as failure:
        return Delivery((failure.outcome(address),))
    if email.smtp is None:
        return Delivery((Outcome(address, Status.SAVED, f"See {path}"),))
    return Delivery((Courier(email, email.smtp).send(letter, address, record),))


def send_test(email: EmailSettings, to: str | None = None) -> Delivery:
    """Tries the mail settings, on the operator or else the sender unless `to` is given."""
    to = to or email.operator or email.sender_address
    try:
        address = parse_address(to)
    except ValueError as error:
        return _failed(repr(to), f"{str(error)[0].upper()}{str(error)[1:]}.")
    if not email.allows(address):
        return _failed(address, "Its domain is not among `email.allowed_domains`.")
    if email.smtp is None:
        return _failed(address, "The config names no server. Add `email.smtp`.")
    content = plain_text(
        "classlens test message", "classlens can send mail. This message holds no school data."
    )
    return Delivery((Courier(email, email.smtp).send(addressed(content, email, address), address),))


def _failed(address: str, detail: str) -> Delivery:
    return Delivery((Outcome(address, Status.FAILED, detail),))
