"""Who gets the report by mail, and how it is sent."""

import re
from collections.abc import Hashable
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from classlens.configs.settings import ConfigPath, Language, Name, OneOrMany, Settings

#: Encoding adds a third, and many servers stop at 10 MB.
DEFAULT_ATTACH_LIMIT_MB = 7.0

_WORD = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_DOMAIN = r"[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*"
_ADDRESS = re.compile(rf"{_WORD}(?:\.{_WORD})*@{_DOMAIN}")
_NAMED = re.compile(r"([^<>@\r\n]*)<([^<>]*)>")
_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}


def split_name(mailbox: str) -> tuple[str, str]:
    """The name and the address in `Head Teacher <head@school.example>`. The name is optional."""
    named = _NAMED.fullmatch(mailbox.strip())
    if named is None:
        return "", mailbox.strip()
    return " ".join(named[1].replace('"', " ").split()), named[2].strip()


def parse_address(mailbox: str) -> str:
    """The bare address. Raises `ValueError`, worded as problem and fix."""
    address = split_name(mailbox)[1]
    if address.count("@") > 1:
        raise ValueError("this is more than one address. List several as [first, second]")
    if not _ADDRESS.fullmatch(address) or len(address) > 254:
        raise ValueError(
            "this is not a mail address. Write it like head@school.example, "
            "with no spaces or accents"
        )
    return address


def _mailbox(mailbox: str) -> str:
    parse_address(mailbox)
    return mailbox


def _domain(text: str) -> str:
    domain = text.strip().removeprefix("@").lower()
    if not re.fullmatch(_DOMAIN, domain):
        raise ValueError("this is not a domain. Give the part after the @, like school.example")
    return domain


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError(
            "this is not the name of an environment variable. Write a name like SMTP_PASSWORD "
            "here, and put the secret in that variable"
        )
    return name


def _bare_address(value: object) -> object:
    return {"address": value} if isinstance(value, str) else value


Address = Annotated[str, AfterValidator(parse_address)]
Variable = Annotated[str, AfterValidator(_variable)]


class Recipient(Settings):
    address: Address
    #: None: the config's language.
    language: Language | None = None
    #: These limit the mail to one school of a district, and to year groups and subjects.
    school: Name | None = None
    year: Annotated[tuple[Name, ...], OneOrMany] = ()
    subject: Annotated[tuple[Name, ...], OneOrMany] = ()

    @property
    def identity(self) -> Hashable:
        """One address may be listed once for each part of the report."""
        subjects = frozenset(subject.lower() for subject in self.subject)
        return self.address.lower(), self.school, frozenset(self.year), subjects


class OAuthSettings(Settings):
    """OAuth 2 client credentials. The default scope is Microsoft 365's."""

    token_url: str
    client_id: str = Field(min_length=1)
    client_secret_env: Variable
    scope: str = "https://outlook.office365.com/.default"

    @field_validator("token_url")
    @classmethod
    def _is_encrypted(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme != "https" or not parts.hostname or parts.username:
            raise ValueError(
                "this is not a plain https:// address. Copy the token endpoint from your provider"
            )
        return url


class SmtpSettings(Settings):
    host: str
    #: None: the usual one for `security`.
    port: int | None = Field(default=None, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    #: None: the `from` address.
    username: str | None = None
    password_env: Variable | None = None
    oauth: OAuthSettings | None = None
    #: A school's own certificate authority (PEM), trusted beside the system's.
    ca_file: ConfigPath | None = None
    #: Seconds to wait for each answer from the server.
    timeout: float = Field(default=60, gt=0, le=3600)

    @property
    def endpoint(self) -> tuple[str, int]:
        return self.host, self.port or _USUAL_PORTS[self.security]

    @field_validator("host")
    @classmethod
    def _is_only_a_host(cls, host: str) -> str:
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*", host):
            raise ValueError(
                "this is not a host name. Write it like smtp.school.example, "
                "and give the port under `port`"
            )
        return host

    @model_validator(mode="after")
    def _has_one_safe_login(self) -> Self:
        has_secret = self.password_env or self.oauth
        if self.password_env and self.oauth:
            raise ValueError("both password_env and oauth are set. Keep one of them")
        if has_secret and self.security == "none":
            raise ValueError(
                "with `security: none` the password would travel unencrypted. "
                "Use starttls or tls, or remove the login for a relay"
            )
        if self.username and not has_secret:
            raise ValueError(
                "there is a username but no password. Add password_env or oauth, "
                "or remove username for a relay"
            )
        if self.port == _USUAL_PORTS["tls"] and self.security != "tls":
            raise ValueError("port 465 is encrypted from the start. Set `security: tls`")
        return self


class EmailSettings(Settings):
    #: An address, or `Name <address>`.
    sender: Annotated[str, AfterValidator(_mailbox)] = Field(alias="from")
    to: Annotated[tuple[Annotated[Recipient, BeforeValidator(_bare_address)], ...], OneOrMany] = ()
    #: Hears of failed and held-back runs.
    operator: Address | None = None
    #: None: messages are only saved as .eml files.
    smtp: SmtpSettings | None = None
    #: When set, every recipient and the operator must be at one of these.
    allowed_domains: Annotated[tuple[Annotated[str, AfterValidator(_domain)], ...], OneOrMany] = ()
    #: A larger report is not attached.
    attach_limit_mb: float = Field(default=DEFAULT_ATTACH_LIMIT_MB, ge=0)

    @property
    def sender_address(self) -> str:
        return split_name(self.sender)[1]

    @property
    def sender_domain(self) -> str:
        return self.sender_address.partition("@")[2]

    def allows(self, address: str) -> bool:
        domain = address.rpartition("@")[2].lower()
        return not self.allowed_domains or domain in self.allowed_domains

    @field_validator("to")
    @classmethod
    def _each_once(cls, recipients: tuple[Recipient, ...]) -> tuple[Recipient, ...]:
        kept: dict[Hashable, Recipient] = {}
        for recipient in recipients:
            if kept.setdefault(recipient.identity, recipient).language != recipient.language:
                raise ValueError(f"{recipient.address} is listed in two languages. Keep one")
        return tuple(kept.values())

    @model_validator(mode="after")
    def _within_allowed_domains(self) -> Self:
        addresses = [*(recipient.address for recipient in self.to), self.operator]
        if outside := [address for address in addresses if address and not self.allows(address)]:
            raise ValueError(
                f"allowed_domains does not cover {', '.join(outside)}. "
                "Correct the address, or add its domain"
            )
        return self
