"""A school's year with every kind of trouble, in a random order."""

import re
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from kits.mail import DEPUTY, HEAD, Office
from kits.mailbox_server import Mailbox
from kits.schools import term

DATES = [datetime(2031, month, 20, 17, tzinfo=UTC) for month in (1, 4, 7)]
SPELLINGS = ("Term {}", "term{}", "2030-2031 Term {}", "2030-2031/T{}")


class SchoolYear:
    def __init__(self, office, rng, server):
        self.office, self.rng, self.server = office, rng, server
        self.spelling = SPELLINGS[0]
        #: By term: all its marks, and whether its file holds all of them. A file may be absent.
        self.marks, self.is_whole = {}, {}

    def write(self, number, *, whole=True):
        marks = self.marks[number].copy()
        if not whole and self.rng.random() < 0.5:
            marks.loc[marks.index % 3 > 0, ["math", "physics"]] = np.nan
        elif not whole:
            marks.loc[:14, "physics"] = 0
        self.office.put({self.spelling.format(number): marks})
        self.is_whole[number] = whole

    def enter(self):
        self.write(max(self.marks))

    def half_enter(self):
        self.write(max(self.marks), whole=False)

    def correct(self):
        number = self.rng.choice(list(self.marks))
        self.marks[number].loc[self.rng.integers(30), "math"] = self.rng.integers(1, 10)
        self.write(number)

    def rename(self):
        spelling = self.rng.choice([other for other in SPELLINGS if other != self.spelling])
        for number in self.is_whole:
            self.office.rename(self.spelling.format(number), spelling.format(number))
        self.spelling = spelling

    def remove(self):
        if len(self.is_whole) > 1:
            self.office.remove(self.spelling.format(max(self.is_whole)))
            del self.is_whole[max(self.is_whole)]

    def stop_the_server(self):
        self.server.close()

    def start_the_server(self):
        self.server.close()
        self.server.enter_context(self.office.mailbox)
        self.office.mailbox.refuse = set()

    def refuse_the_deputy(self):
        self.office.mailbox.refuse = {DEPUTY}

    def mailed(self):
        """How often each recipient has had each term."""
        return Counter(
            (address, int(re.search(r"(?i)t(?:erm)? ?(\d)$", subject)[1]))
            for address in (HEAD, DEPUTY)
            for subject in self.office.subjects(address)
        )

    def look(self, now, by_hand):
        before, self.office.now = self.mailed(), now
        self.office.run() if by_hand else self.office.serve(now)
        for _, number in self.mailed() - before:
            assert self.is_whole[number], "an unfinished term was mailed"
            assert number >= max((had for _, had in before), default=0), "an older term was mailed"
            # A date on which nothing has gone stays open for whatever comes next.
            is_early = now < DATES[number - 1] and before[HEAD, number - 1]
            assert by_hand or not is_early, "a term was mailed before its date"
        assert set(self.mailed().values()) <= {1}, "a term was mailed twice"


EVENTS = (
    SchoolYear.enter,
    SchoolYear.half_enter,
    SchoolYear.correct,
    SchoolYear.rename,
    SchoolYear.remove,
    SchoolYear.stop_the_server,
    SchoolYear.start_the_server,
    SchoolYear.refuse_the_deputy,
)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [4, 12])
def test_nobody_gets_a_term_twice_or_unfinished_and_everyone_gets_the_last(tmp_path, seed):
    rng = np.random.default_rng(seed)
    schedule = f"schedule: {{dates: {[f'{date:%Y-%m-%d}' for date in DATES]}, timezone: UTC}}"
    office = Office(tmp_path, Mailbox(), schedule, to=[HEAD, DEPUTY])
    with ExitStack() as server:
        year = SchoolYear(office, rng, server)
        year.start_the_server()
        for number, date in enumerate(DATES, start=1):
            office.now = date - timedelta(days=6)
            year.marks[number] = term(rng, [0, 0], sizes=15, subjects=2)
            year.write(number, whole=rng.random() < 0.5)
            for day in (-3, 0, 3, 6, 9, 12):
                rng.choice(EVENTS)(year)
                year.look(date + timedelta(days=day), by_hand=rng.random() < 0.2)
        year.start_the_server()
        year.enter()
        year.look(DATES[-1] + timedelta(days=15), by_hand=False)
    assert year.mailed()[HEAD, 3] == year.mailed()[DEPUTY, 3] == 1
