"""Logging in to the mail server. Secrets are read here, and go only to the server."""

import json
import os
import re
import smtplib
import ssl
from base64 import b64encode
from contextlib import closing
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException, HTTPSConnection
from typing import cast
from urllib.parse import urlencode, urlsplit

from classlens.configs.email import OAuthSettings, SmtpSettings
from classlens.reports.saved.base import N_
from classlens.tasks.mail.outcomes import NotSent, sentence

# The codes of RFC 6749, section 5.2. Free text in a refusal is never shown: it may quote a secret.
_OAUTH_ERRORS = (
    "invalid_request",
    "invalid_client",
    "invalid_grant",
    "invalid_scope",
    "unauthorized_client",
    "unsupported_grant_type",
)
_LOGIN_REFUSED = N_(
    "The server did not accept the login of {username} ({codes}). Check the username and its "
    "secret, and that this account may use SMTP."
)
_NO_PASSWORDS = N_("The server offers no login by password. Use `oauth`, or no login for a relay.")
_NO_SECRET = N_(
    "The environment variable that `{key}` names{name} is not set. "
    "Put the secret in it and run again."
)
_NO_TOKEN_SERVER = N_("No token came from {host}: {reason}. Check `token_url` and the network.")
_NO_TOKEN = N_(
    "{host} gave no token ({reason}). Check the `oauth` settings, and that the client secret has "
    "not expired."
)


@dataclass(frozen=True)
class Login:
    username: str
    secret: str = field(repr=False)
    is_token: bool

    def present(self, server: smtplib.SMTP) -> None:
        try:
            self._authenticate(server)
        except smtplib.SMTPAuthenticationError as refusal:
            # Only the codes are shown, since a server may repeat what it was sent.
            reason = re.match(rb"[45]\.\d{1,3}\.\d{1,3}\b", cast(bytes, refusal.smtp_error))
            codes = f"{refusal.smtp_code} {reason[0].decode() if reason else ''}".strip()
            raise NotSent(
                sentence(_LOGIN_REFUSED, username=self.username, codes=codes),
                retry="soon" if refusal.smtp_code < 500 else "never",
            ) from None
        except smtplib.SMTPServerDisconnected:
            raise
        except smtplib.SMTPException:
            raise NotSent(sentence(_NO_PASSWORDS)) from None

    def _authenticate(self, server: smtplib.SMTP) -> None:
        if self.is_token:
            # Tokens are too long for the AUTH line. A second challenge is an error report, which
            # takes an empty answer.
            answers = iter([f"user={self.username}\1auth=Bearer {self.secret}\1\1"])
            server.auth("XOAUTH2", lambda _=None: next(answers, ""), initial_response_ok=False)
        elif (self.username + self.secret).isascii():
            server.login(self.username, self.secret)
        else:  # smtplib's own login cannot send accents
            plain = f"\0{self.username}\0{self.secret}".encode(errors="surrogateescape")
            code, text = server.docmd("AUTH", f"PLAIN {b64encode(plain).decode()}")
            if code != 235:
                raise smtplib.SMTPAuthenticationError(code, text)


def find_login(smtp: SmtpSettings, sender: str, tls: ssl.SSLContext) -> Login | None:
    """None for a relay."""
    username = smtp.username or sender
    if smtp.oauth:
        return Login(username, _fetch_token(smtp.oauth, tls, smtp.timeout), is_token=True)
    if smtp.password_env:
        return Login(username, _secret(smtp.password_env, "password_env"), is_token=False)
    return None


def _secret(variable: str, key: str) -> str:
    if secret := os.environ.get(variable):
        return secret
    # What does not look like a variable's name may be the secret itself, typed in the wrong place.
    shown = f" ({variable})" if re.fullmatch(r"[A-Z_]+", variable) else ""
    raise NotSent(sentence(_NO_SECRET, key=key, name=shown))


def _fetch_token(oauth: OAuthSettings, tls: ssl.SSLContext, timeout: float) -> str:
    """Asks the configured host directly: no proxy and no redirect gets the client secret."""
    url = urlsplit(oauth.token_url)
    form = {
        "grant_type": "client_credentials",
        "client_id": oauth.client_id,
        "client_secret": _secret(oauth.client_secret_env, "client_secret_env"),
        "scope": oauth.scope,
    }
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    target = url._replace(scheme="", netloc="", fragment="").geturl()
    try:
        with closing(HTTPSConnection(url.netloc, timeout=timeout, context=tls)) as connection:
            connection.request("POST", target, urlencode(form), headers)
            response = connection.getresponse()
            return _token_in(response.status, response.read(), url.netloc)
    except (OSError, HTTPException) as error:
        cause = error if isinstance(error, OSError) else "its answer was not HTTP"
        raise NotSent(
            sentence(_NO_TOKEN_SERVER, host=url.netloc, reason=cause),
            retry="soon" if isinstance(error, ConnectionError) else "never",
        ) from None


def _token_in(status: int, body: bytes, host: str) -> str:
    try:
        answer = json.loads(body)
    except ValueError:
        answer = None
    match answer:
        case {"access_token": str(token)} if status == HTTPStatus.OK and token.isascii():
            return token
        case {"error": code} if code in _OAUTH_ERRORS:
            reason = f"HTTP {status}, {code}"
        case _:
            reason = f"HTTP {status}"
    is_busy = status == HTTPStatus.TOO_MANY_REQUESTS or status >= 500
    detail = sentence(_NO_TOKEN, host=host, reason=reason)
    raise NotSent(detail, retry="soon" if is_busy else "never")
