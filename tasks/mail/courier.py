"""Hands messages to the SMTP server, and retries only what certainly did not arrive.

A server takes a message only at the line with a single dot that ends it. Up to that line, any
failure is safe to retry. After it, only the server's answer says what happened.
"""

import re
import smtplib
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property

from classlens.configs.email import EmailSettings, SmtpSettings
from classlens.tasks.mail.ledger import Record
from classlens.tasks.mail.login import Login, find_login
from classlens.tasks.mail.outcomes import NotSent, Outcome, Status

#: Seconds before the second and the third try.
RETRY_PAUSES = (1.0, 4.0)
_HINTS = {
    530: "It wants a login or encryption: check `email.smtp`.",
    552: "If the message is too large, lower `email.attach_limit_mb`.",
}

Reply = tuple[int, bytes | str]


class Courier:
    """Each message has a connection of its own, so that one's trouble cannot touch the next."""

    def __init__(self, email: EmailSettings, smtp: SmtpSettings) -> None:
        self._email = email
        self._smtp = smtp
        # Once connecting has failed for good, the other messages do not try: each would wait as
        # long, and repeating a wrong password can lock the account.
        self._outage: NotSent | None = None

    def send(self, letter: bytes, address: str, record: Record | None = None) -> Outcome:
        if self._outage:
            return self._outage.outcome(address)
        pauses = list(RETRY_PAUSES)
        while True:
            connected = False
            try:
                with self._session() as server:
                    connected = True
                    self._offer(server, letter, address)
                    return _commit(server, address, record)
            except NotSent as failure:
                if not (failure.passing and pauses):
                    self._outage = None if connected else failure
                    return failure.outcome(address)
            time.sleep(pauses.pop(0))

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
        # Left to itself, smtplib would ask DNS for this machine's name.
        name, timeout = self._email.sender_domain, self._smtp.timeout
        if self._smtp.security == "tls":
            return smtplib.SMTP_SSL(host, port, name, timeout=timeout, context=self._tls)
        return smtplib.SMTP(host, port, name, timeout=timeout)

    def _offer(self, server: smtplib.SMTP, letter: bytes, address: str) -> None:
        """Everything but the closing dot."""
        size = [f"SIZE={len(letter)}"] if server.has_extn("size") else []
        _expect(server.mail(self._email.sender_address, size), Status.FAILED)
        _expect(server.rcpt(address), Status.REFUSED)
        _expect(server.docmd("DATA"), Status.REFUSED)
        server.send(re.sub(rb"(?m)^\.", b"..", letter).removesuffix(b"\r\n") + b"\r\n")

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if self._smtp.ca_file:
            try:
                context.load_verify_locations(self._smtp.ca_file)
            except OSError:
                raise NotSent(
                    f"{self._smtp.ca_file} is missing or holds no certificate. "
                    "Point `ca_file` at a PEM file."
                ) from None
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
                return NotSent(
                    f"The certificate of {server} is not trusted: "
                    f"{error.verify_message.rstrip('.')}. Check `host`; if the school has its "
                    "own certificate authority, set `ca_file`."
                )
            case ssl.SSLError() | smtplib.SMTPNotSupportedError():
                return NotSent(
                    f"{server} did not agree to `security: {self._smtp.security}`. "
                    "Port 587 usually takes starttls, and 465 tls."
                )
            case smtplib.SMTPResponseException():
                return _refusal((error.smtp_code, error.smtp_error), Status.FAILED)
        # smtplib reports a timeout as a disconnection. Having waited once, we do not wait again.
        if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
            return NotSent(
                f"{server} did not answer within {self._smtp.timeout:g} s. "
                "Check `port` and `security`, or raise `timeout`."
            )
        return NotSent(
            f"The connection to {server} failed: {error.strerror or error}. "
            "Check `host` and `port`. The next run tries again.",
            passing=True,
        )


def _commit(server: smtplib.SMTP, address: str, record: Record | None) -> Outcome:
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
    return Outcome(address, Status.UNKNOWN, "The server did not say whether it took it.")


def _expect(reply: Reply, status: Status) -> None:
    if not 200 <= reply[0] < 400:
        raise _refusal(reply, status)


def _refusal(reply: Reply, status: Status) -> NotSent:
    """`status` applies when the refusal is final (5xx)."""
    code, text = reply
    words = re.sub(r"[^ -~]+", " ", text if isinstance(text, str) else text.decode("latin-1"))
    detail = f'The server answered "{code} {words[:300]}". {_HINTS.get(code, "")}'.strip()
    passing = 400 <= code < 500
    return NotSent(detail, status=Status.FAILED if passing else status, passing=passing)
