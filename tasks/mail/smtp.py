"""Hands messages to the SMTP server, and retries only what certainly did not arrive.

A server takes a message only at the line with a single dot that ends it. Up to that line, any
failure is safe to retry. After it, only the server's answer says what happened.
"""

import re
import smtplib
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from time import sleep

from classlens.configs.email import EmailSettings, SmtpSettings
from classlens.reports.saved.base import N_
from classlens.tasks.mail.ledger import LedgerEntry
from classlens.tasks.mail.login import Login, find_login
from classlens.tasks.mail.outcomes import NotSent, Outcome, Retry, Status, sentence

#: Seconds before each further try. The last outlasts a limit on messages per minute.
RETRY_PAUSES: dict[Retry, tuple[float, ...]] = {"never": (), "soon": (1, 4), "later": (1, 4, 65)}

_ANSWERED = N_('The server answered "{answer}".')
_ANSWERED_WITH_HINT = {
    530: N_('The server answered "{answer}". It wants a login or encryption: check `email.smtp`.'),
    552: N_('The server answered "{answer}". If it is too large, lower `email.attach_limit_mb`.'),
}
_NO_AUTHORITY = N_("{path} is missing or holds no certificate. Point `ca_file` at a PEM file.")
_UNTRUSTED = N_(
    "The certificate of {server} is not trusted: {reason}. Check `host`. If the school has its own "
    "certificate authority, set `ca_file`. On a Mac, run Python's Install Certificates.command."
)
_NO_ENCRYPTION = N_(
    "{server} did not agree to `security: {security}`. "
    "Port 587 usually takes starttls, and 465 tls."
)
_TIMED_OUT = N_(
    "{server} did not answer within {seconds} s. Check `port` and `security`, or raise `timeout`."
)
_NO_CONNECTION = N_(
    "The connection to {server} failed: {reason}. Check `host` and `port`. "
    "The next run tries again."
)

Reply = tuple[int, bytes | str]


class SmtpSender:
    """Each message has a connection of its own, so that one's trouble cannot touch the next."""

    def __init__(self, email: EmailSettings, smtp: SmtpSettings) -> None:
        self._email = email
        self._smtp = smtp
        # Once connecting has failed for good, the other messages do not try: each would wait as
        # long, and repeating a wrong password can lock the account.
        self._outage: NotSent | None = None
        # A minute's wait that did not help is not repeated until some message has got through.
        self._waited_in_vain = False

    def send(self, message: bytes, address: str, record: LedgerEntry | None = None) -> Outcome:
        if self._outage:
            return self._outage.outcome(address)
        tries = 0
        while True:
            connected = False
            try:
                with self._session() as server:
                    connected = True
                    self._offer(server, message, address)
                    outcome = _commit(server, address, record)
                self._waited_in_vain = False
                return outcome
            except NotSent as failure:
                must_wait = failure.retry == "later"
                retry = "soon" if must_wait and self._waited_in_vain else failure.retry
                if tries >= len(RETRY_PAUSES[retry]):
                    self._waited_in_vain |= must_wait
                    self._outage = None if connected else failure
                    return failure.outcome(address)
            sleep(RETRY_PAUSES[retry][tries])
            tries += 1

    @contextmanager
    def _session(self) -> Iterator[smtplib.SMTP]:
        try:
            with closing(self._connect()) as server:
                if self._smtp.security == "starttls":
                    server.starttls(context=self._tls)
                server.ehlo_or_helo_if_needed()
                if self._login:
                    self._login.present(server)
                yield server
        except OSError as error:  # smtplib's and ssl's errors are OSErrors too
            raise self._explained(error) from None

    def _connect(self) -> smtplib.SMTP:
        host, port = self._smtp.endpoint
        # Servers want a full name in the greeting, and smtplib would ask DNS for one.
        name, timeout = socket.gethostname(), self._smtp.timeout
        if "." not in name or not name.isascii():
            name = self._email.sender_domain
        if self._smtp.security == "tls":
            return smtplib.SMTP_SSL(host, port, name, timeout=timeout, context=self._tls)
        return smtplib.SMTP(host, port, name, timeout=timeout)

    def _offer(self, server: smtplib.SMTP, message: bytes, address: str) -> None:
        """Everything but the closing dot."""
        size = [f"SIZE={len(message)}"] if server.has_extn("size") else []
        _expect(server.mail(self._email.sender_address, size), Status.FAILED)
        _expect(server.rcpt(address), Status.REFUSED)
        _expect(server.docmd("DATA"), Status.REFUSED)
        server.send(re.sub(rb"(?m)^\.", b"..", message).removesuffix(b"\r\n") + b"\r\n")

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if self._smtp.ca_file:
            try:
                context.load_verify_locations(self._smtp.ca_file)
            except OSError:
                raise NotSent(sentence(_NO_AUTHORITY, path=self._smtp.ca_file)) from None
            # From 3.13, Python asks for extensions that a plain `openssl req -x509` leaves out.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context

    @cached_property
    def _login(self) -> Login | None:
        if self._smtp.security == "none":
            return None
        return find_login(self._smtp, self._email.sender_address, self._tls)

    def _explained(self, error: OSError) -> NotSent:
        server = "{}:{}".format(*self._smtp.endpoint)
        match error:
            case ssl.SSLCertVerificationError():
                reason = error.verify_message.rstrip(".")
                return NotSent(sentence(_UNTRUSTED, server=server, reason=reason))
            case ssl.SSLError() | smtplib.SMTPNotSupportedError():
                security = self._smtp.security
                return NotSent(sentence(_NO_ENCRYPTION, server=server, security=security))
            case smtplib.SMTPResponseException():
                return _refusal((error.smtp_code, error.smtp_error), Status.FAILED)
        # smtplib reports a timeout as a disconnection. Having waited once, we do not wait again.
        if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
            return NotSent(sentence(_TIMED_OUT, server=server, seconds=f"{self._smtp.timeout:g}"))
        detail = sentence(_NO_CONNECTION, server=server, reason=error.strerror or error)
        return NotSent(detail, retry="soon")


def _commit(server: smtplib.SMTP, address: str, record: LedgerEntry | None) -> Outcome:
    """The one step that cannot be taken back, with the ledger written on both sides of it."""
    if record:
        record.begin()
    # An error from here on must not reach the caller, who would try again.
    with suppress(OSError):
        reply = server.docmd(".")
        if 400 <= reply[0] < 600:
            if record:
                record.withdraw()
            raise _refusal(reply, Status.REFUSED)
        if 200 <= reply[0] < 300:
            if record:
                record.confirm()
            with suppress(OSError):
                server.quit()
            return Outcome(address, Status.SENT)
    if record:
        return record.unknown_outcome()
    return Outcome(address, Status.UNKNOWN, sentence(N_("The server did not say if it took it.")))


def _expect(reply: Reply, status: Status) -> None:
    if not 200 <= reply[0] < 400:
        raise _refusal(reply, status)


def _refusal(reply: Reply, status: Status) -> NotSent:
    """`status` applies when the refusal is final (5xx)."""
    code, text = reply
    words = re.sub(r"[^ -~]+", " ", text if isinstance(text, str) else text.decode("latin-1"))
    detail = sentence(_ANSWERED_WITH_HINT.get(code, _ANSWERED), answer=f"{code} {words[:300]}")
    return NotSent(detail, retry="later") if 400 <= code < 500 else NotSent(detail, status=status)
