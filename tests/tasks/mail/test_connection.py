"""Encryption and logins, against real servers on loopback."""

import base64

import pytest
from kits.mail import HEAD, OPERATOR, email_for, statuses
from kits.mailbox_server import Mailbox
from kits.token_server import token_server

from classlens.tasks.mail import send_test

PASSWORD = "marker-password"
TOKEN = "marker-token" + "x" * 600  # too long for the AUTH line


def assert_hides(delivery, secret):
    shown = repr(delivery) + " ".join(delivery.lines)
    assert secret not in shown
    assert base64.b64encode(secret.encode()).decode()[:12] not in shown


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("password", [PASSWORD, "mật khẩu"])
def test_a_password_login_over_the_schools_own_ca(tmp_path, monkeypatch, security, password):
    monkeypatch.setenv("SMTP_PASSWORD", password)
    with Mailbox(tmp_path, security, password=password) as mailbox:
        delivery = send_test(email_for(mailbox.settings(password_env="SMTP_PASSWORD")), None)
    assert statuses(delivery) == ["sent"]
    assert mailbox.recipients == [OPERATOR]


def test_a_relay_needs_no_login(mailbox):
    email = email_for(mailbox.settings(), **{"from": "Phòng dữ liệu, THPT <data@school.example>"})
    assert send_test(email, HEAD).ok
    (mail,) = mailbox.received
    assert (mail.sender, mail.recipients) == ("data@school.example", [HEAD])
    assert mail.message["From"].addresses[0].display_name == "Phòng dữ liệu, THPT"
    assert mail.message["Date"] and mail.message["Message-ID"].endswith("@school.example>")


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(
    ("name", "settings"), [("127.0.0.1", {"ca_file": None}), ("other.example", {})]
)
def test_an_untrusted_server_never_sees_the_password(
    tmp_path, monkeypatch, security, name, settings
):
    monkeypatch.setenv("SMTP_PASSWORD", PASSWORD)
    with Mailbox(tmp_path, security, certificate_name=name, password=PASSWORD) as mailbox:
        smtp = mailbox.settings(password_env="SMTP_PASSWORD", **settings)
        delivery = send_test(email_for(smtp), None)
    assert "is not trusted" in delivery.lines[0]
    assert (mailbox.logins, mailbox.received) == (0, [])


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_there_is_no_falling_back_to_plain_text(mailbox, security):
    delivery = send_test(email_for(mailbox.settings(security=security)), None)
    assert f"did not agree to `security: {security}`" in delivery.lines[0]
    assert not mailbox.received


@pytest.mark.parametrize("wrong", [PASSWORD, PASSWORD + "ậ"])
def test_a_wrong_password_is_not_shown_though_the_server_repeats_it(tmp_path, monkeypatch, wrong):
    monkeypatch.setenv("SMTP_PASSWORD", wrong)
    with Mailbox(tmp_path, "starttls", password="other") as mailbox:
        delivery = send_test(email_for(mailbox.settings(password_env="SMTP_PASSWORD")), None)
    assert "did not accept the login of data (535 5.7.8)" in delivery.lines[0]
    assert_hides(delivery, PASSWORD)


@pytest.mark.parametrize(("variable", "is_shown"), [("UNSET_PASSWORD", True), ("hunter2", False)])
def test_a_missing_variable_is_named_unless_it_could_be_the_secret(tmp_path, variable, is_shown):
    with Mailbox(tmp_path, "starttls", password=PASSWORD) as mailbox:
        (line,) = send_test(email_for(mailbox.settings(password_env=variable)), None).lines
    assert "is not set" in line
    assert (variable in line) == is_shown


def test_a_missing_ca_file_is_named(mailbox, tmp_path):
    smtp = mailbox.settings(security="tls", ca_file=tmp_path / "gone.pem")
    assert "gone.pem is missing" in send_test(email_for(smtp), None).lines[0]


@pytest.mark.parametrize(
    ("client_secret", "accepted_token", "expected"),
    [
        (PASSWORD, TOKEN, "was sent"),
        ("other", TOKEN, "gave no token (HTTP 401, invalid_client)"),
        (PASSWORD, "other", "did not accept the login"),
    ],
    ids=["works", "wrong secret", "token refused"],
)
def test_oauth(tmp_path, monkeypatch, client_secret, accepted_token, expected):
    monkeypatch.setenv("CLIENT_SECRET", PASSWORD)
    with (
        Mailbox(tmp_path, "starttls", token=accepted_token) as mailbox,
        token_server(tmp_path / "ca.pem", client_secret, TOKEN) as (url, forms),
    ):
        oauth = {"token_url": url, "client_id": "app", "client_secret_env": "CLIENT_SECRET"}
        delivery = send_test(email_for(mailbox.settings(oauth=oauth)), None)
    assert expected in delivery.lines[0]
    assert len(mailbox.received) == delivery.ok
    assert [(form["grant_type"], form["client_id"]) for form in forms] == [
        ("client_credentials", "app")
    ]
    assert_hides(delivery, PASSWORD)
    assert_hides(delivery, "marker-token")


@pytest.mark.parametrize("to", ["head@elsewhere.example", "not an address"])
def test_a_test_message_is_guarded_like_any_other(mailbox, to):
    email = email_for(mailbox.settings(), allowed_domains=["@School.example"])
    assert statuses(send_test(email, to)) == ["failed"]
    assert not mailbox.received
