"""A user's file under a name that only the exports tell stops the run before it writes."""

import numpy as np
import pytest
from kits.mail import HEAD, Office
from kits.mailbox_server import Mailbox
from kits.schools import term

from classlens.configs import InputError
from classlens.reports.render import school_folder

SCHOOL = "THPT Lê Quý Đôn"


@pytest.fixture
def office(tmp_path):
    with Mailbox() as mailbox:
        office = Office(tmp_path, mailbox)
        for seed, school in enumerate([SCHOOL, "North"]):
            marks = term(np.random.default_rng(seed), [0, 0], sizes=12, school=school)
            office.put({f"{school}/HK1": marks})
        yield office


def put(office, name):
    path = office.output / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    return path


@pytest.mark.parametrize(
    ("to", "name"),
    [
        ([HEAD], f"{school_folder(SCHOOL)}/report.xlsx"),
        ([HEAD], "schools"),
        ([HEAD], f"mail/HK1/{HEAD}.eml"),
        ([{"address": HEAD, "school": SCHOOL}], f"mail/HK1/{HEAD}.eml"),
        ([HEAD], "mail/HK1"),
        ([], "mail/HK1/preview.eml"),
    ],
)
def test_it_is_named_to_the_operator_and_nothing_is_written(office, to, name):
    office.configure(to=to)
    path = put(office, name)
    with pytest.raises(InputError, match="in the way"):
        office.run()
    assert [file for file in office.output.rglob("*") if file.is_file()] == [path]
    assert str(path) in office.notices()[0]


def test_files_beside_ours_stop_nothing(office):
    office.run()
    for name in (f"mail/HK0/{HEAD}.eml", "mail/HK1/reply.eml", f"{school_folder(SCHOOL)}/notes"):
        put(office, name)
    assert office.run(resend=True).exit_code == 0
