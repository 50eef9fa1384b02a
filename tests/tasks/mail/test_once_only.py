"""The ledger and the retries, shown on the operator's plain-text mail."""

import errno
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from kits.mail import OPERATOR, email_for, statuses
from kits.mailbox_server import Mailbox
from kits.schools import term

from classlens.configs import Config
from classlens.tasks.mail import ledger
from classlens.tasks.mail.message import safe_name
from classlens.tasks.mail.notices import tell_operator
from classlens.tasks.mail.outcomes import untranslated


def config_for(email, output):
    return Config(exports=["."], folder=output, output=output, email=email)


def tell(mailbox, output, key="held", text="Hello", subject="Subject"):
    config = config_for(email_for(mailbox.settings()), output)
    return tell_operator(config, subject, [untranslated(text)], key)


def test_each_key_is_sent_once(mailbox, tmp_path):
    outcomes = [statuses(tell(mailbox, tmp_path, key)) for key in ("a/b", "a/b", "a:b")]
    assert outcomes == [["sent"], ["already sent"], ["sent"]]
    assert mailbox.recipients == [OPERATOR, OPERATOR]


def test_what_arrives_is_what_was_saved(mailbox, tmp_path):
    text = "Học kỳ 1\n.\n..two dots\n" + "long " * 400
    tell(mailbox, tmp_path, text=text, subject="Lỗi\r\nBcc: x@y.example")
    (mail,) = mailbox.received
    assert mail.raw == next(tmp_path.glob("mail/operator/*.eml")).read_bytes()
    assert mail.raw.isascii()
    assert mail.message.get_content().splitlines()[:4] == text.splitlines()
    assert (mail.message["Subject"], mail.message["Bcc"]) == ("Lỗi Bcc: x@y.example", None)


def test_a_line_with_one_dot_does_not_end_the_message(mailbox, tmp_path):
    tell(mailbox, tmp_path, text="one\n.\ntwo")
    assert mailbox.received[0].message.get_content().split()[:3] == ["one", ".", "two"]


@pytest.mark.parametrize(
    ("answers", "status"),
    [(["451 Later"] * 3, "sent"), (["451 Later"] * 4, "failed"), (["554 Spam"], "refused")],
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
def test_a_lost_answer_is_unknown_until_a_person_settles_it(mailbox, tmp_path, arrived, copies):
    mailbox.hangs_up = True
    assert statuses(tell(mailbox, tmp_path)) == ["unknown"]
    mailbox.hangs_up = False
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
    mailbox.delay = 3600
    script = (
        "import sys\n"
        "from classlens.configs import Config\n"
        "from classlens.configs.email import EmailSettings\n"
        "from classlens.tasks.mail.notices import tell_operator, untranslated\n"
        "email, output = EmailSettings.model_validate_json(sys.argv[1]), sys.argv[2]\n"
        "config = Config(exports=['.'], folder=output, output=output, email=email)\n"
        "tell_operator(config, 'Subject', [untranslated('Hello')], 'held')"
    )
    settings = email_for(mailbox.settings()).model_dump_json()
    with subprocess.Popen([sys.executable, "-c", script, settings, tmp_path]) as run:
        while not mailbox.received and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    mailbox.delay = 0
    assert statuses(tell(mailbox, tmp_path)) == ["unknown"]
    assert len(mailbox.received) == 1


def test_no_report_is_sent_that_cannot_be_recorded_but_the_operator_hears(office, monkeypatch):
    def full_disk(path, content):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    office.put({"Term 1": term(np.random.default_rng(0), [0, 0])})
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "write_atomically", full_disk)
        assert statuses(office.run()) == ["unrecorded"]
    assert "No space left" in office.notices()[0]
    assert statuses(office.run()) == ["sent"]
    assert len(office.reports()) == 1


def test_a_damaged_record_still_counts(mailbox, tmp_path):
    tell(mailbox, tmp_path)
    next(tmp_path.rglob("*.sent")).write_bytes(b"")
    assert statuses(tell(mailbox, tmp_path)) == ["already sent"]


def test_a_ledger_of_another_format_stops_the_reports(office):
    office.put({"Term 1": term(np.random.default_rng(0), [0, 0])})
    office.run()
    (office.output / "state/mail/format.json").write_text('{"format": 2}')
    assert "newer classlens" in office.run(resend=True).troubles[0]
    assert len(office.reports()) == 1


def test_without_an_operator_there_is_nobody_to_tell(mailbox, tmp_path):
    email = email_for(mailbox.settings(), operator=None)
    assert tell_operator(config_for(email, tmp_path), "Subject", []).outcomes == ()


def test_file_names_are_safe_and_distinct():
    texts = ["", ".", "..", "../x", "a/b", "a\\b", "a_b", "a\0b", "ỳ" * 200, "ỳ" * 201, "x.", "x"]
    names = [safe_name(text) for text in texts]
    assert len(set(names)) == len(texts)
    for name in names:
        assert name.strip(".") == name and len(name.encode()) < 200
        assert not set(name) & set('/\\\0:*?"<>|')
    assert safe_name("Học kỳ 1 2026-27") == "Học kỳ 1 2026-27"


def test_importing_mail_loads_nothing_slow():
    script = "import sys, classlens.flows.job, classlens.tasks.mail.timetable; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"prefect", "pandas", "numpy", "babel", "jinja2"} & set(loaded)
