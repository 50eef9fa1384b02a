"""Who gets which report."""

import errno
import os
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from kits.mail import DEPUTY, HEAD, Office, everything_in, statuses
from kits.mailbox_server import Mailbox
from kits.schools import term

from classlens.configs import InputError
from classlens.tasks.store.runs import Run

NORTH, SOUTH = "Northgate", "Southfield"
NORTH_HEAD = {"address": "head@north.example", "school": NORTH}
SOUTH_HEAD = {"address": "head@south.example", "school": SOUTH}


def table(seed=0, **options):
    return term(np.random.default_rng(seed), [0, 0], **{"sizes": 15, "subjects": 2} | options)


def district(*files):
    return {
        f"{school}/Term {number}": table(seed, school=school)
        for seed, (school, number) in enumerate(files)
    }


def attachments(message):
    return {part.get_filename(): part.get_content() for part in message.iter_attachments()}


def test_each_recipient_gets_one_message_in_their_language(office):
    office.configure(to=[HEAD, {"address": DEPUTY, "language": "vi"}])
    office.put({"Term 1": table()})
    assert statuses(office.run()) == ["sent"] * 2
    assert statuses(office.run()) == ["already sent"] * 2

    messages = [mail.message for mail in office.mailbox.received]
    assert [message["To"] for message in messages] == [HEAD, DEPUTY]
    for message, language in zip(messages, ["en", "vi"], strict=True):
        assert f'lang="{language}"' in message.get_body(["html"]).get_content()
    assert not any(part.defects for message in messages for part in message.walk())
    assert max(map(len, office.mailbox.received[1].raw.splitlines())) < 998
    assert attachments(messages[0])["report.html"] == "stored report.html"
    assert 'lang="vi"' in attachments(messages[1])["report.html"]
    assert "Term 1.csv" in next(office.output.glob("runs/*/reading.txt")).read_text("utf-8")
    assert not any("Term 1.csv" in everything_in(message) for message in messages)


def test_a_refused_recipient_holds_back_nobody_and_is_still_owed(office):
    office.configure(to=[HEAD, DEPUTY])
    office.put({"Term 1": table()})
    office.mailbox.refuse = {HEAD}
    result = office.run()
    assert (statuses(result), result.exit_code) == (["refused", "sent"], 1)
    assert result.mail_failed
    office.run()
    (notice,) = office.notices()
    assert "550 5.1.1 No such mailbox" in notice
    office.mailbox.refuse = set()
    assert statuses(office.run()) == ["sent", "already sent"]


def test_resending_is_explicit_and_a_refused_resend_forgets_nothing(office):
    office.put({"Term 1": table()})
    office.run()
    assert statuses(office.run(resend=True)) == ["sent"]
    office.mailbox.answers = ["554 No"]
    assert statuses(office.run(resend=True)) == ["refused"]
    office.configure(to=HEAD.upper())
    assert statuses(office.run()) == ["already sent"]
    first, second = office.subjects()
    assert first == second


def test_a_wrong_password_is_not_tried_again_for_each_recipient(tmp_path, monkeypatch):
    monkeypatch.setenv("SMTP_PASSWORD", "wrong")
    with Mailbox(tmp_path, "starttls", password="right") as mailbox:
        office = Office(tmp_path, mailbox)
        to = [f"teacher{number}@school.example" for number in range(5)]
        smtp = mailbox.settings(password_env="SMTP_PASSWORD")
        office.configure(to=to, operator=None, smtp=smtp)
        office.put({"Term 1": table()})
        assert statuses(office.run()) == ["failed"] * 5
    assert mailbox.logins == 2  # once for each mechanism that the server offers


def test_a_minute_is_waited_for_a_limit_but_not_for_every_recipient(office, pauses):
    office.configure(to=[f"teacher{number}@school.example" for number in range(3)], operator=None)
    office.put({"Term 1": table()})
    office.mailbox.answers = ["421 4.4.2 Too many messages"] * 3
    assert statuses(office.run()) == ["sent"] * 3
    assert max(pauses) > 60
    pauses.clear()
    office.mailbox.answers = ["451 Later"] * 20
    assert statuses(office.run(resend=True)) == ["failed"] * 3
    assert sum(pauses) < 120


@pytest.mark.parametrize(
    ("email", "send", "name"),
    [({}, False, HEAD), ({"smtp": None}, True, HEAD), ({"to": []}, True, "preview")],
)
def test_mail_that_is_only_saved_is_never_held_and_counts_as_nothing(office, email, send, name):
    office.configure(**email)
    unfinished = table()
    unfinished.loc[15:, ["math", "physics"]] = np.nan
    office.put({"Term 1": unfinished})
    result = office.run(send=send)
    assert (result.exit_code, office.mailbox.received) == (0, [])
    assert any("looks incomplete" in line for line in result.lines)
    mode = stat.S_IMODE((office.output / f"mail/Term 1/{name}.eml").stat().st_mode)
    assert mode == 0o600 or os.name == "nt"
    office.configure()
    assert statuses(office.run()) == ["held"]
    assert statuses(office.run(allow_partial=True)) == ["sent"]


@pytest.mark.parametrize("to", [[], [HEAD]])
def test_mail_on_the_whole_report_does_not_read_the_results_back(office, monkeypatch, to):
    monkeypatch.delattr(Run, "results")
    office.configure(to=to)
    office.put(district((NORTH, 1), (SOUTH, 1)))
    assert office.run().exit_code == 0
    assert len(list(office.output.glob("mail/Term 1/*.eml"))) == 1


def test_a_late_school_holds_its_own_mail_and_the_overview(office):
    office.configure(to=[NORTH_HEAD, SOUTH_HEAD, HEAD])
    files = district((NORTH, 1), (SOUTH, 1), (NORTH, 2), (SOUTH, 2))
    late = {"Southfield/Term 2": files.pop("Southfield/Term 2")}
    office.put(files)
    assert statuses(office.run()) == ["sent", "held", "held"]
    office.put(late)
    assert statuses(office.run()) == ["already sent", "sent", "sent"]
    messages = [
        office.reports(to)[0] for to in (NORTH_HEAD["address"], SOUTH_HEAD["address"], HEAD)
    ]
    texts = [everything_in(message) for message in messages]
    named = [(NORTH in text, SOUTH in text) for text in texts]
    assert named[:2] == [(True, False), (False, True)]
    assert attachments(messages[0])["report.html"].startswith("stored schools/northgate")


def test_a_districts_first_overview_waits_for_the_schools_that_the_config_names(office):
    office.configure(to=[NORTH_HEAD, SOUTH_HEAD, HEAD])
    office.put(district((NORTH, 1)))
    assert statuses(office.run()) == ["sent", "held", "held"]


def test_a_school_that_joins_a_mailed_overview_is_brought_to_the_operator(office):
    office.put(district((NORTH, 1)))
    office.run()
    office.put(district((NORTH, 1), (SOUTH, 1)))
    assert statuses(office.run()) == ["already sent"]
    (notice,) = office.notices()
    assert "Southfield: The marks of Term 1 have changed" in notice


def test_a_misspelt_school_gets_nothing_and_holds_nobody(office):
    office.configure(to=[{"address": DEPUTY, "school": "Nortgate"}, HEAD])
    office.put(district((NORTH, 1), (SOUTH, 1)))
    result = office.run()
    assert statuses(result) == ["failed", "sent"]
    assert "Did you mean Northgate?" in result.troubles[0]


def test_a_school_gets_nothing_of_a_comparison_across_schools(office):
    office.configure("compare_within: [year]", to=[NORTH_HEAD])
    office.put(district((NORTH, 1), (SOUTH, 1)))
    assert "compare_within" in office.run().troubles[0]
    assert not office.reports(NORTH_HEAD["address"])


@pytest.mark.slow
def test_a_year_or_a_subject_gets_that_part_alone(office):
    def both_years(seed):
        return pd.concat(
            [table(seed, subjects=4), table(seed + 1, subjects=4, year=11, first_id=50)]
        )

    parts = [
        {"year": 11},
        {"subject": ["Physics"], "year": ["Khối 10", "Year 11"]},
        {"subject": "biology"},
        {"subject": ["math", "fysics"]},
        {"year": 12},
    ]
    office.configure(to=[{"address": HEAD} | part for part in parts])
    office.put({"Term 1": both_years(0), "Term 2": both_years(2).drop(columns="biology")})
    result = office.run()
    assert statuses(result) == ["sent", "sent", "empty", "failed", "failed"]
    assert "Did you mean physics?" in result.troubles[0]
    assert "Term 2 has no marks for this part" in office.notices()[0]
    year, subject = map(everything_in, office.reports())
    assert ("11A1" in year, "10A1" in year, "english" in year) == (True, False, True)
    assert ("10A1" in subject, "physics" in subject, "english" in subject) == (True, True, False)
    assert statuses(office.run())[:2] == ["already sent"] * 2
    assert len(list(office.output.glob("mail/Term 2/*.eml"))) == 2


def test_the_operator_hears_each_reason_for_a_hold_once_and_in_the_configs_language(office):
    office.configure("language: vi")
    marks = table()
    office.put({"Term 1": marks.assign(math=[0] * 15 + [*marks["math"][15:]])})
    assert [office.run().exit_code for _ in range(2)] == [1, 1]
    office.put({"Term 1": marks.assign(physics=[*marks["physics"][:15]] + [0] * 15)})
    office.run()
    first, second = office.notices()
    assert "10A1" in first and "10A2" in second
    assert "chưa đầy đủ" in first and "held" not in first
    assert not office.reports()


def test_an_open_question_holds_the_mail_until_a_mailed_run_has_used_it(office):
    def with_an_odd_subject(seed):
        return table(seed, subjects=3).rename(columns={"english": "Orienteering"})

    office.put({"Term 1": with_an_odd_subject(0)})
    preview = office.run(send=False)
    assert preview.exit_code == 0 and "Orienteering" in "".join(preview.lines)
    assert statuses(office.run()) == ["held"]
    assert "confirmed:" in office.notices()[0]
    assert statuses(office.run(allow_partial=True)) == ["sent"]
    office.remove("Term 1")
    office.put({"Term 2": with_an_odd_subject(1)})
    result = office.run()
    assert statuses(result) == ["sent"] and "Question" not in "".join(result.lines)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [("sedd: 1", "Did you mean `seed`?"), ("output: unmounted/out", "does not exist")],
)
def test_the_operator_hears_of_a_run_that_cannot_start(office, setting, expected):
    office.configure(setting)
    with pytest.raises(InputError):
        office.run()
    (notice,) = office.notices()
    assert expected in notice
    assert not (office.folder / "unmounted").exists()


def test_the_operator_hears_of_an_output_that_is_read_only(office, monkeypatch):
    def refuse(path, *_, **__):
        raise PermissionError(errno.EROFS, os.strerror(errno.EROFS), str(path))

    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(PermissionError):
        office.run()
    assert str(office.output) in office.notices()[0]
