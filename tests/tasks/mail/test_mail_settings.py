import pytest
from kits.mail import HEAD, email_for
from pydantic import ValidationError

HOST = {"host": "smtp.school.example"}
OAUTH = {"token_url": "https://login.example/token", "client_id": "a", "client_secret_env": "S"}


@pytest.mark.parametrize(
    ("smtp", "more", "message"),
    [
        (None, {"to": "head.school.example"}, "not a mail address"),
        (None, {"to": "a@school.example, b@school.example"}, "more than one address"),
        (None, {"to": "a@school.example\nBcc: b"}, "not a mail address"),
        (None, {"from": "Data\nBcc: x <data@school.example>"}, "not a mail address"),
        (None, {"to": [HEAD, {"address": HEAD, "language": "vi"}]}, "two languages"),
        (None, {"to": "a@shcool.example", "allowed_domains": "school.example"}, "a@shcool"),
        (None, {"operator": "a@x.school.example", "allowed_domains": "school.example"}, "a@x"),
        ({"host": "smtp.school.example:587"}, {}, "under `port`"),
        (HOST | {"security": "none", "password_env": "P"}, {}, "unencrypted"),
        (HOST | {"security": "none", "oauth": OAUTH}, {}, "unencrypted"),
        (HOST | {"password_env": "P", "oauth": OAUTH}, {}, "Keep one"),
        (HOST | {"username": "data"}, {}, "no password"),
        (HOST | {"password_env": "my secret!"}, {}, "name of an environment variable"),
        (HOST | {"port": "465", "security": "starttls"}, {}, "security: tls"),
        (HOST | {"oauth": OAUTH | {"token_url": "http://login.example"}}, {}, "https://"),
    ],
)
def test_a_mistake_is_named(smtp, more, message):
    with pytest.raises(ValidationError, match=message):
        email_for(smtp, **more)


def test_an_address_is_one_recipient_however_it_is_typed():
    email = email_for(None, to=[f" {HEAD} ", HEAD.upper(), f'"Head, The" <{HEAD}>'])
    assert [recipient.address for recipient in email.to] == [HEAD]


@pytest.mark.parametrize(("security", "port"), [("starttls", 587), ("tls", 465), ("none", 25)])
def test_the_port_follows_the_security(security, port):
    assert email_for(HOST | {"security": security}).smtp.endpoint[1] == port
