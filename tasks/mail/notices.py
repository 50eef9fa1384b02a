"""Plain-text mail for the person who runs classlens, in the config's language."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from classlens.configs import Config, InputError
from classlens.configs.email import EmailSettings, parse_address
from classlens.configs.settings import Language
from classlens.configs.yaml_tree import read_yaml
from classlens.reports.saved.base import N_
from classlens.tasks.errors import safe_text
from classlens.tasks.mail.ledger import LedgerEntry
from classlens.tasks.mail.message import addressed, plain_text
from classlens.tasks.mail.outcomes import (
    Delivery,
    OperatorLine,
    Outcome,
    Status,
    sentence,
    untranslated,
)
from classlens.tasks.mail.smtp import SmtpSender
from classlens.tasks.store.files import InTheWay
from classlens.tasks.store.fingerprint import digest
from classlens.tasks.store.folders import saved_mail
from classlens.tasks.store.runs import check_output, state_folder
from classlens.tasks.terminal import print_status

NEEDS_ATTENTION = N_("classlens needs attention")


def tell_operator(
    config: Config,
    subject: str,
    lines: Sequence[OperatorLine],
    occasion: object = None,
    *,
    may_write: bool = True,
) -> Delivery:
    """Sends once for each text and `occasion`, so that a lasting trouble floods nobody."""
    email = config.email
    if email is None or email.operator is None:
        return Delivery()
    address, key = email.operator, digest(subject, list(lines), occasion)[:16]
    record = LedgerEntry(config.output, "notices", key, address)
    with suppress(OSError):
        if earlier := record.earlier_outcome():
            return Delivery((earlier,))
    folders = (
        (sentence(N_("Config folder: {folder}"), folder=config.folder),),
        (sentence(N_("Output folder: {folder}"), folder=config.output),),
    )
    message = addressed(_worded(subject, [*lines, (), *folders], config.language), email, address)
    path = _save(message, config.output, key) if may_write else None
    if email.smtp is None:
        detail = sentence(N_("See {path}"), path=path) if path else None
        return Delivery((Outcome(address, Status.SAVED if path else Status.FAILED, detail),))
    # Where the output or its ledger is the trouble, the operator must hear of it all the same.
    sender = SmtpSender(email, email.smtp)
    outcome = sender.send(message, address, record if path else None)
    if outcome.status == Status.UNRECORDED:
        outcome = sender.send(message, address)
    return Delivery((outcome,))


def _worded(subject: str, lines: Sequence[OperatorLine], language: Language) -> bytes:
    from classlens.reports.language import words_for  # late: a run with no mail needs no Babel

    words = words_for(language)
    text = "".join(" ".join(map(words.note, line)) + "\n" for line in lines)
    return plain_text(words.phrase(subject), text)


def _save(message: bytes, output: Path, key: str) -> Path | None:
    try:
        check_output(output)
        state_folder(output)
        return saved_mail(output).write(f"operator/{key}.eml", message)
    except (OSError, InputError):
        return None


@contextmanager
def reporting_failure(config_path: Path) -> Iterator[None]:
    """Tells the operator of any error, even one in the config, and lets it pass on."""
    try:
        yield
    except Exception as error:
        if config := _operator_config(config_path):
            report_failure(config, error)
        raise


def report_failure(config: Config, error: Exception) -> None:
    """At most once a day for each error."""
    lines = [(sentence(N_("The run stopped with this error:")),), untranslated(safe_text(error))]
    subject, may_write = N_("classlens run failed"), not isinstance(error, InTheWay)
    for line in tell_operator(config, subject, lines, date.today(), may_write=may_write).lines:
        print_status(line)


def _operator_config(path: Path) -> Config | None:
    """Just enough of a faulty config to tell its operator; None if even that cannot be read."""
    with suppress(InputError, ValidationError):
        match read_yaml(path).content:
            case {"email": dict(email), **others}:
                needed = ("from", "operator", "smtp", "allowed_domains")
                folder = path.resolve().parent
                keys = {
                    "exports": ".",
                    "folder": folder,
                    "email": {key: email[key] for key in needed if key in email},
                }
                if isinstance(others.get("output"), str):
                    keys["output"] = others["output"]
                if others.get("language") in get_args(Language):
                    keys["language"] = others["language"]
                return Config.model_validate(keys, context={"folder": folder})
    return None


def send_test(email: EmailSettings, to: str | None = None, language: Language = "en") -> Delivery:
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
    text = sentence(N_("classlens can send mail. This message holds no school data."))
    message = addressed(_worded(N_("classlens test message"), [(text,)], language), email, address)
    return Delivery((SmtpSender(email, email.smtp).send(message, address),))


def _failed(address: str, detail: str) -> Delivery:
    return Delivery((Outcome(address, Status.FAILED, *untranslated(detail)),))
