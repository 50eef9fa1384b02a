"""A real SMTP server on loopback that keeps what it receives, and misbehaves on request.

with Mailbox(tmp_path, security="starttls", password="secret") as mailbox:
    config["email"]["smtp"] = mailbox.settings(password_env="SMTP_PASSWORD")
    ...
    assert mailbox.recipients == ["head@school.example"]
"""

import asyncio
import email
import email.policy
import os
import socket
import ssl
import weakref
from dataclasses import dataclass, field
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

HOST = "127.0.0.1"


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def server_context(ca_file, name=HOST):
    """TLS for `name`, signed by a new authority whose certificate is written to `ca_file`."""
    authority = trustme.CA()
    with ca_file.open("ab") as file:
        file.write(authority.cert_pem.bytes())
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return context


@dataclass(frozen=True)
class Received:
    sender: str
    recipients: list[str]
    raw: bytes

    @property
    def message(self):
        return email.message_from_bytes(self.raw, policy=email.policy.default)


@dataclass
class Mailbox:
    """Listens only inside `with`, and may be entered again: outside, it is a server that is down.

    `refuse`, `delay`, `answers` and `hangs_up` may be changed while it runs.
    """

    #: Where the certificate authority is written; needed unless `security` is none.
    folder: Path | None = None
    security: str = "none"
    certificate_name: str = HOST
    username: str = "data"
    #: With a password or an OAuth token, a login is required.
    password: str | None = None
    token: str | None = None
    #: Addresses that are answered with 550.
    refuse: set[str] = field(default_factory=set)
    #: Seconds between keeping a message and acknowledging it.
    delay: float = 0
    #: Answers to give to the next messages instead of keeping them, such as "451 Try later".
    answers: list[str] = field(default_factory=list)
    #: Whether it keeps a message, and hangs up without an answer.
    hangs_up: bool = False
    received: list[Received] = field(default_factory=list)
    logins: int = 0

    def __post_init__(self):
        # A bound socket keeps the port from anyone else while this server is down. Windows would
        # keep it from this server too.
        keeper = socket.socket()
        keeper.bind((HOST, 0))
        keeper.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.port = keeper.getsockname()[1]
        weakref.finalize(self, keeper.close)
        if os.name == "nt":
            keeper.close()

    @property
    def recipients(self):
        return [address for mail in self.received for address in mail.recipients]

    def settings(self, **more):
        """The config's `email.smtp` for this server."""
        smtp = {"host": HOST, "port": self.port, "security": self.security, "timeout": 600}
        if self.security != "none":
            smtp["ca_file"] = str(self.folder / "ca.pem")
        if self.password or self.token:
            smtp["username"] = self.username
        return smtp | more

    def __enter__(self):
        options = {}
        if self.security != "none":
            context = server_context(self.folder / "ca.pem", self.certificate_name)
            if self.security == "tls":
                options = {"ssl_context": context, "auth_require_tls": False}
            else:
                options = {"tls_context": context, "require_starttls": True}
        self._controller = Controller(
            self,
            hostname=HOST,
            port=self.port,
            server_hostname="mailbox.example",
            ready_timeout=600,
            authenticator=self._check_password,
            **options,
        )
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    def _check_password(self, server, session, envelope, mechanism, given):
        self.logins += 1
        if (given.login.decode(), given.password.decode()) == (self.username, self.password):
            return AuthResult(success=True)
        # A careless server, which repeats the secret in its answer.
        return AuthResult(success=False, handled=False, message=f"535 5.7.8 Not {given.password}")

    async def auth_XOAUTH2(self, server, arguments):
        self.logins += 1
        given = await server.challenge_auth("")
        if given == f"user={self.username}\1auth=Bearer {self.token}\1\1".encode():
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False, message=f"535 5.7.3 Not {given}")

    async def handle_MAIL(self, server, session, envelope, address, options):
        if (self.password or self.token) and not session.authenticated:
            return "530 5.7.0 Authentication required"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refuse:
            return "550 5.1.1 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answers:
            return self.answers.pop(0)
        self.received.append(Received(envelope.mail_from, envelope.rcpt_tos, envelope.content))
        if self.hangs_up:
            server.transport.abort()
        await asyncio.sleep(self.delay)
        return "250 OK"
