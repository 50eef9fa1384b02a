"""Who gets which report, and when."""

import stat
import zipfile
from io import BytesIO

import numpy as np
import pytest
from kits.mail import DEPUTY, HEAD, email_for, statuses
from kits.mailbox_server import Mailbox
from kits.schools import term, write_school

from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.mail import deliver, newest_terms, owed

NORTH, SOUTH = "Northgate", "Southfield"
NORTH_HEAD = {"address": "head@north.example", "school": NORTH}
SOUTH_HEAD = {"address": "head@south.example", "school": SOUTH}


def analysed(folder, files, settings=""):
    rng = np.random.default_rng(0)
    tables = {
        f"{school}/{name}": term(rng, [0, 1], subjects=1, school=school) for school, name in files
    }
    return analyse_exports(
        load_config(write_school(folder, tables, f"methods: [ward]\n{settings}"))
    )


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    return analysed(tmp_path_factory.mktemp("school"), [(NORTH, "Term 1")])


@pytest.fixture(scope="module")
def district(tmp_path_factory):
    """Southfield's second term is not in yet."""
    files = [(NORTH, "Term 1"), (NORTH, "Term 2"), (SOUTH, "Term 1")]
    return analysed(tmp_path_factory.mktemp("district"), files)


def everything_in(message):
    texts = [message["Subject"]]
    for part in message.walk():
        if (part.get_filename() or "").endswith(".xlsx"):
            with zipfile.ZipFile(BytesIO(part.get_content())) as book:
                texts += [book.read(name).decode() for name in book.namelist()]
        elif part.get_content_maintype() == "text":
            texts.append(part.get_content())
    return " ".join(texts)


def test_each_recipient_gets_one_message_in_their_language(mailbox, school, tmp_path):
    email = email_for(mailbox.settings(), to=[HEAD, {"address": DEPUTY, "language": "vi"}])
    assert len(owed(email, tmp_path, newest_terms(school))) == 2
    assert statuses(deliver(email, tmp_path, school, "en", send=True)) == ["sent"] * 2
    assert owed(email, tmp_path, newest_terms(school)) == []
    assert statuses(deliver(email, tmp_path, school, "en", send=True)) == ["already sent"] * 2

    messages = [mail.message for mail in mailbox.received]
    assert [each["To"] for each in messages] == [HEAD, DEPUTY]
    for message, language in zip(messages, ["en", "vi"], strict=True):
        assert f'lang="{language}"' in message.get_body(["html"]).get_content()
    assert not any(part.defects for each in messages for part in each.walk())
    assert "report.html" in [part.get_filename() for part in messages[0].iter_attachments()]
    assert max(map(len, mailbox.received[1].raw.splitlines())) < 998


def test_a_refused_recipient_holds_back_nobody_and_is_still_owed(mailbox, school, tmp_path):
    mailbox.refuse = {HEAD}
    email = email_for(mailbox.settings(), to=[HEAD, DEPUTY])
    delivery = deliver(email, tmp_path, school, "en", send=True)
    assert (statuses(delivery), delivery.ok) == (["refused", "sent"], False)
    assert "550 5.1.1 No such mailbox" in delivery.lines[0]
    assert [each.address for each in owed(email, tmp_path, newest_terms(school))] == [HEAD]


def test_resending_is_explicit_and_a_refused_resend_forgets_nothing(mailbox, school, tmp_path):
    email = email_for(mailbox.settings())
    deliver(email, tmp_path, school, "en", send=True)
    assert statuses(deliver(email, tmp_path, school, "en", send=True, resend=True)) == ["sent"]
    mailbox.answers = ["554 No"]
    assert statuses(deliver(email, tmp_path, school, "en", send=True, resend=True)) == ["refused"]
    respelt = email_for(mailbox.settings(), to=HEAD.upper())
    assert statuses(deliver(respelt, tmp_path, school, "en", send=True)) == ["already sent"]
    assert mailbox.recipients == [HEAD, HEAD]


def test_a_wrong_password_is_not_tried_again_for_each_recipient(school, tmp_path, monkeypatch):
    monkeypatch.setenv("SMTP_PASSWORD", "wrong")
    with Mailbox(tmp_path, "starttls", password="right") as mailbox:
        to = [f"teacher{number}@school.example" for number in range(5)]
        email = email_for(mailbox.settings(password_env="SMTP_PASSWORD"), to=to)
        assert statuses(deliver(email, tmp_path, school, "en", send=True)) == ["failed"] * 5
    assert mailbox.logins == 2  # once for each mechanism that the server offers


def test_a_preview_is_saved_for_the_owner_only_and_counts_as_nothing(mailbox, school, tmp_path):
    email = email_for(mailbox.settings())
    assert statuses(deliver(email, tmp_path, school, "en", send=False)) == ["saved"]
    assert stat.S_IMODE((tmp_path / f"mail/Term 1/{HEAD}.eml").stat().st_mode) == 0o600
    assert not mailbox.received
    assert owed(email, tmp_path, newest_terms(school))


@pytest.mark.parametrize(("email", "name"), [(None, "preview"), (email_for(None), HEAD)])
def test_with_no_server_the_message_is_only_saved(school, tmp_path, email, name):
    assert deliver(email, tmp_path, school, "en", send=True).ok
    assert [path.name for path in tmp_path.rglob("*.*")] == [f"{name}.eml"]
    assert owed(email, tmp_path, newest_terms(school)) == []


def test_a_schools_mail_holds_nothing_of_another(mailbox, district, tmp_path):
    email = email_for(mailbox.settings(), to=[NORTH_HEAD, SOUTH_HEAD, HEAD])
    assert deliver(email, tmp_path, district, "en", send=True).ok
    texts = [everything_in(mail.message) for mail in mailbox.received]
    assert [(NORTH in text, SOUTH in text) for text in texts] == [
        (True, False),
        (False, True),
        (True, True),
    ]
    caught_up = {NORTH: "Term 2", SOUTH: "Term 2"}
    assert [each.school for each in owed(email, tmp_path, caught_up)] == [SOUTH]


def test_one_address_may_stand_for_two_schools(mailbox, district, tmp_path):
    email = email_for(mailbox.settings(), to=[NORTH_HEAD, {"address": NORTH_HEAD["address"]}])
    assert statuses(deliver(email, tmp_path, district, "en", send=True)) == ["sent"] * 2
    assert len(list(tmp_path.rglob("*.eml"))) == 2


def test_an_incomplete_school_holds_its_own_mail_and_the_overview(mailbox, district, tmp_path):
    email = email_for(mailbox.settings(), to=[NORTH_HEAD, SOUTH_HEAD, HEAD])
    delivery = deliver(email, tmp_path, district, "en", send=True, resend=True, hold={SOUTH})
    assert statuses(delivery) == ["sent", "held", "held"]
    assert len(owed(email, tmp_path, newest_terms(district))) == 2


def test_a_misspelt_school_gets_nothing(mailbox, district, tmp_path):
    email = email_for(mailbox.settings(), to=[{"address": HEAD, "school": "Nortgate"}])
    delivery = deliver(email, tmp_path, district, "en", send=True)
    assert not delivery.ok and "Did you mean Northgate?" in delivery.lines[0]
    assert not mailbox.received and not list(tmp_path.rglob("*.eml"))


def test_a_school_gets_nothing_of_a_comparison_across_schools(mailbox, tmp_path):
    pooled = analysed(tmp_path, [(NORTH, "Term 1"), (SOUTH, "Term 1")], "compare_within: [year]")
    delivery = deliver(
        email_for(mailbox.settings(), to=[NORTH_HEAD]), tmp_path, pooled, "en", send=True
    )
    assert not delivery.ok and "compare_within" in delivery.lines[0]
    assert not mailbox.received and not list(tmp_path.rglob("*.eml"))
