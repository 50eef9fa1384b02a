"""The ledger and the retries, shown on the operator's plain-text mail."""

import errno
import os
import subprocess
import sys
import time

import pytest
from kits.mail import OPERATOR, email_for, statuses
from kits.mailbox_server import Mailbox

from classlens.tasks.mail import ledger, tell_operator
from classlens.tasks.mail.letters import safe_name


def tell(mailbox, output, key="held", text="Hello", **smtp):
    return tell_operator(email_for(mailbox.settings(**smtp)), output, key, "Subject", text)


def test_each_key_is_sent_once(mailbox, tmp_path):
    outcomes = [statuses(tell(mailbox, tmp_path, key)) for key in ("a/b", "a/b", "a:b")]
    assert outcomes == [["sent"], ["already sent"], ["sent"]]
    assert mailbox.recipients == [OPERATOR, OPERATOR]


def test_what_arrives_is_what_was_saved(mailbox, tmp_path):
    text = "Học kỳ 1\n.\n..two dots\n" + "long " * 400
    email = email_for(mailbox.settings())
    tell_operator(email, tmp_path, "held", "Lỗi\r\nBcc: x@y.example", text)
    (mail,) = mailbox.received
    assert mail.raw == (tmp_path / "mail/operator/held.eml").read_bytes()
    assert mail.raw.isascii()
    assert mail.message.get_content().splitlines() == text.splitlines()
    assert (mail.message["Subject"], mail.message["Bcc"]) == ("Lỗi Bcc: x@y.example", None)


def test_a_line_with_one_dot_does_not_end_the_message(mailbox, tmp_path):
    tell(mailbox, tmp_path, text="one\n.\ntwo")
    assert mailbox.received[0].message.get_content().split() == ["one", ".", "two"]


@pytest.mark.parametrize(
    ("answers", "status"),
    [(["451 Later"] * 2, "sent"), (["451 Later"] * 3, "failed"), (["554 Spam"], "refused")],
)
def test_only_passing_refusals_are_retried_and_none_blocks_the_next_run(
    mailbox, tmp_path, answers, status
):
    mailbox.answers = list(answers)
    assert statuses(tell(mailbox, tmp_path)) == [status]
    assert tell(mailbox, tmp_path).ok
    assert mailbox.recipients == [OPERATOR]


def test_mail_waits_for_a_server_that_is_down(tmp_path):
    mailbox = Mailbox()
    assert statuses(tell(mailbox, tmp_path)) == ["failed"]
    with mailbox:
        assert statuses(tell(mailbox, tmp_path)) == ["sent"]


@pytest.mark.parametrize(("arrived", "copies"), [(True, 1), (False, 2)])
def test_a_late_answer_is_unknown_until_a_person_settles_it(mailbox, tmp_path, arrived, copies):
    mailbox.delay = 30
    assert statuses(tell(mailbox, tmp_path, timeout=1)) == ["unknown"]
    mailbox.delay = 0
    delivery = tell(mailbox, tmp_path)
    assert (statuses(delivery), delivery.ok, len(mailbox.received)) == (["unknown"], False, 1)

    (record,) = tmp_path.rglob("*.sending")
    assert str(record) in delivery.lines[0]
    if arrived:
        record.rename(record.with_suffix(".sent"))
    else:
        record.unlink()
    assert tell(mailbox, tmp_path).ok
    assert len(mailbox.received) == copies


def test_a_run_killed_before_the_answer_sends_no_second_copy(mailbox, tmp_path):
    mailbox.delay = 30
    script = (
        "import pathlib, sys\n"
        "from classlens.configs.email import EmailSettings\n"
        "from classlens.tasks.mail import tell_operator\n"
        "email = EmailSettings.model_validate_json(sys.argv[1])\n"
        "tell_operator(email, pathlib.Path(sys.argv[2]), 'held', 'Subject', 'Hello')"
    )
    settings = email_for(mailbox.settings()).model_dump_json()
    with subprocess.Popen([sys.executable, "-c", script, settings, tmp_path]) as run:
        while not mailbox.received and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    mailbox.delay = 0
    assert statuses(tell(mailbox, tmp_path)) == ["unknown"]
    assert len(mailbox.received) == 1


def test_nothing_is_sent_that_cannot_be_recorded(mailbox, tmp_path, monkeypatch):
    def full_disk(path, content):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "write_atomically", full_disk)
        assert "No space left" in tell(mailbox, tmp_path).lines[0]
    assert statuses(tell(mailbox, tmp_path)) == ["sent"]
    assert len(mailbox.received) == 1


def test_a_damaged_record_still_counts(mailbox, tmp_path):
    tell(mailbox, tmp_path)
    next(tmp_path.rglob("*.sent")).write_bytes(b"")
    assert statuses(tell(mailbox, tmp_path)) == ["already sent"]


def test_a_ledger_of_another_format_stops_the_mail(mailbox, tmp_path):
    tell(mailbox, tmp_path)
    (tmp_path / "state/mail/format.json").write_text('{"format": 2}')
    assert "newer classlens" in tell(mailbox, tmp_path, "other").lines[0]
    assert len(mailbox.received) == 1


def test_without_an_operator_there_is_nobody_to_tell(mailbox, tmp_path):
    email = email_for(mailbox.settings(), operator=None)
    assert tell_operator(email, tmp_path, "held", "Subject", "Hello").outcomes == ()


def test_file_names_are_safe_and_distinct():
    texts = ["", ".", "..", "../x", "a/b", "a\\b", "a_b", "a\0b", "ỳ" * 200, "ỳ" * 201, "x.", "x"]
    names = [safe_name(text) for text in texts]
    assert len(set(names)) == len(texts)
    for name in names:
        assert name.strip(".") == name and len(name.encode()) < 200
        assert not set(name) & set('/\\\0:*?"<>|')
    assert safe_name("Học kỳ 1 2026-27") == "Học kỳ 1 2026-27"


def test_importing_mail_loads_nothing_slow():
    script = "import sys, classlens.tasks.mail; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"prefect", "pandas", "numpy", "matplotlib", "jinja2"} & set(loaded)
