"""Which term goes out on which date, on a clock of the test's own."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from kits.mail import DEPUTY, HEAD, statuses
from kits.schools import term

from classlens.configs import load_config
from classlens.tasks.mail.timetable import load_timetable

DATES = "schedule: {dates: [2031-01-10, 2031-05-28], timezone: UTC}"
JANUARY, MAY = datetime(2031, 1, 10, 17, tzinfo=UTC), datetime(2031, 5, 28, 17, tzinfo=UTC)
DAY = timedelta(days=1)


def put(office, when, name, seed, **options):
    office.now = when
    marks = term(np.random.default_rng(seed), [0, 0], sizes=15, subjects=2, **options)
    office.put({name: marks})


def open_date(office, now):
    config = load_config(office.path)
    return load_timetable(config, now).open_date(config.schedule, now)


def test_last_terms_marks_are_left_to_the_operator_and_the_date_waits(office):
    office.configure(DATES)
    put(office, MAY - 100 * DAY, "HK1", 1)
    office.run(send=False)
    for day in range(2):
        assert statuses(office.serve(MAY + day * DAY)) == ["not due"]
    (notice,) = office.notices()
    assert "no new term" in notice and "HK1 has not been mailed" in notice
    put(office, MAY + 2 * DAY, "HK2", 2)
    assert statuses(office.serve(MAY + 2 * DAY)) == ["sent"]
    assert open_date(office, MAY + 3 * DAY) is None


@pytest.mark.parametrize(
    ("named", "other", "own"),
    [
        ("hk2", "2030-2031/HK1", "2030-2031/HK2"),
        ("HK2", "Giữa HK2", "Học kỳ II"),
        ("2030-2031 Term 2", "2029-2030 Term 2", "2030-31 T2"),
    ],
)
def test_a_date_that_names_its_term_takes_no_other(office, named, other, own):
    office.configure(f"schedule: {{dates: [{{date: 2031-05-28, term: {named}}}], timezone: UTC}}")
    put(office, MAY - DAY, other, 1)
    assert statuses(office.serve(MAY)) == ["not due"]
    assert f"The report on {named} is due" in office.notices()[0]
    put(office, MAY + DAY, own, 2)
    assert statuses(office.serve(MAY + DAY)) == ["sent"]


def test_a_term_that_comes_after_its_date_has_closed_is_brought_to_the_operator(office):
    office.configure(DATES)
    put(office, JANUARY - DAY, "HK1", 1)
    assert statuses(office.serve(JANUARY)) == ["sent"]
    put(office, JANUARY + DAY, "HK2", 2)
    assert statuses(office.serve(JANUARY + DAY)) == ["not due"]
    assert "no scheduled date is for it" in office.notices()[0]


def test_a_term_mailed_by_hand_uses_up_its_date(office):
    office.configure(DATES)
    office.serve(JANUARY - 9 * DAY)
    put(office, JANUARY - DAY, "HK1", 1)
    office.run()
    put(office, MAY - 9 * DAY, "HK2", 2)
    assert statuses(office.serve(MAY - 9 * DAY)) == ["not due"]
    assert statuses(office.serve(MAY)) == ["sent"]
    assert not office.notices()


def test_a_correction_to_last_term_does_not_use_up_the_next_date(office):
    office.configure(DATES)
    put(office, JANUARY - DAY, "HK1", 1)
    office.serve(JANUARY)
    put(office, MAY - DAY, "HK1", 2)
    office.serve(MAY)
    assert open_date(office, MAY + DAY) == MAY


def test_a_date_stays_open_for_a_late_school(office):
    heads = {"North": HEAD, "South": DEPUTY}
    office.configure(DATES, to=[{"address": heads[school], "school": school} for school in heads])
    put(office, JANUARY - DAY, "North/HK1", 1, school="North")
    put(office, JANUARY - DAY, "South/HK1", 2, school="South")
    assert statuses(office.serve(JANUARY)) == ["sent", "sent"]
    put(office, MAY - DAY, "North/HK2", 3, school="North")
    assert statuses(office.serve(MAY)) == ["sent", "not due"]
    assert "South" in office.notices()[0]
    put(office, MAY + 40 * DAY, "South/HK2", 4, school="South")
    assert statuses(office.serve(MAY + 40 * DAY)) == ["already sent", "sent"]
    assert open_date(office, MAY + 41 * DAY) is None


def test_a_date_kept_open_by_one_address_sends_no_later_term(office):
    office.configure(DATES, to=[HEAD, DEPUTY])
    office.mailbox.refuse = {DEPUTY}
    put(office, JANUARY - DAY, "HK1", 1)
    assert office.serve(JANUARY).mail_failed
    put(office, MAY - 9 * DAY, "HK2", 2)
    assert statuses(office.serve(MAY - 9 * DAY)) == ["not due"] * 2
    assert statuses(office.serve(MAY)) == ["sent", "refused"]


def test_a_clock_that_was_wrong_blocks_no_later_date(office):
    office.configure(DATES)
    put(office, JANUARY - DAY, "HK1", 1)
    office.serve(MAY + 3000 * DAY)
    assert statuses(office.serve(JANUARY)) == ["sent"]
    put(office, MAY - DAY, "HK2", 2)
    assert statuses(office.serve(MAY)) == ["sent"]


@pytest.mark.parametrize(
    ("schedule", "is_open"),
    [("dates: [2031-05-26]", True), ("dates: [2031-04-28]", False), ("cron: 0 0 * * *", False)],
)
def test_starting_to_serve_catches_up_only_on_recent_listed_dates(office, schedule, is_open):
    office.configure(f"schedule: {{{schedule}, timezone: UTC}}")
    assert bool(open_date(office, MAY)) == is_open
