"""A term is known by its students and marks, whatever its files are called."""

import json

import numpy as np
import pytest
from kits.mail import DEPUTY, HEAD, statuses
from kits.schools import term


def table(seed, **options):
    return term(np.random.default_rng(seed), [0, 0, 0], sizes=20, **options)


def test_renaming_mails_nothing_again_and_removing_mails_no_older_term(office):
    office.put({"HK1": table(1), "HK2": table(2)})
    office.run()
    office.rename("HK1", "2025-2026/HK1")
    office.rename("HK2", "2025-2026/HK2")
    assert statuses(office.run()) == ["already sent"]
    office.remove("2025-2026/HK2")
    result = office.run()
    assert (statuses(result), result.exit_code) == (["not owed"], 0)
    assert len(office.mailbox.received) == 1


def test_a_term_is_known_when_exported_afresh_with_leavers_under_a_new_name(office):
    office.put({"HK1": table(1)})
    office.run()
    office.remove("HK1")
    office.put({"2025-2026 Term 1": table(1).drop(index=[0, 20, 40]).iloc[::-1]})
    assert statuses(office.run()) == ["already sent"]


def test_a_term_that_was_cut_short_is_known_when_it_returns_whole_under_a_new_name(office):
    for name, marks in [("HK1", table(1)), ("HK1", table(1)[::3]), ("Term 1", table(1))]:
        office.put({name: marks})
        office.run()
        office.remove(name)
    assert len(office.reports()) == 1


@pytest.mark.parametrize(
    ("name", "is_new"),
    [("Term 1", False), ("2025-2026 HK1", False), ("2025-2026 HK2", True), ("2026-2027 HK1", True)],
)
def test_a_term_that_is_renamed_and_marked_afresh_at_once_is_a_correction(office, name, is_new):
    office.put({"2025-2026 Semester 1": table(1)})
    office.run()
    office.remove("2025-2026 Semester 1")
    office.put({name: table(2)})
    assert statuses(office.run()) == ["sent" if is_new else "already sent"]
    assert len(office.notices()) == (not is_new)


@pytest.mark.parametrize(
    ("name", "change", "status"),
    [
        ("2026-2027 HK1", lambda marks: marks.drop(index=[0, 20, 40]), "already sent"),
        ("Học kỳ 1", lambda marks: marks.round(), "already sent"),
        ("2026-2027 HK1", lambda _: table(2), "sent"),
    ],
    ids=["leavers", "rounded", "next year"],
)
def test_a_renamed_term_with_no_ids(office, name, change, status):
    office.put({"HK1": table(1).drop(columns="student_id")})
    office.run()
    office.remove("HK1")
    office.put({name: change(table(1)).drop(columns="student_id")})
    assert statuses(office.run()) == [status]


def test_a_term_is_held_against_the_mailed_one_that_it_replaced(office):
    office.put({"HK1": table(1)})
    office.run()
    office.remove("HK1")
    office.put({"HK2": table(2)[::2]})
    assert statuses(office.run()) == ["held"]
    assert "far fewer students than HK1" in office.notices()[0]
    office.put({"HK2": table(2)})
    assert statuses(office.run()) == ["sent"]


@pytest.mark.parametrize("name", ["Mid Term 1", "Quarter 1"])
def test_a_term_that_replaces_a_part_of_itself_is_new(office, name):
    office.put({name: table(1)})
    office.run()
    office.remove(name)
    office.put({"Term 1": table(2)})
    assert statuses(office.run()) == ["sent"]


def test_a_renamed_school_is_not_mailed_again(office):
    for school in ("North", "North High"):
        office.configure(to=[{"address": HEAD, "school": school}])
        office.put({"HK1": table(1, school=school)})
        office.run()
    assert len(office.mailbox.received) == 1


def test_next_years_file_under_last_years_name_is_mailed(office):
    for year in range(3):
        office.put({"HK1": table(year, first_id=1000 * year)})
        assert statuses(office.run()) == ["sent"]
    assert len(set(office.subjects())) == 1  # none is marked as a correction


@pytest.mark.parametrize("first_id", [0, 1000], ids=["same ids", "other ids"])
def test_next_years_file_behind_last_years_is_brought_to_the_operator(office, first_id):
    office.put({"HK1": table(1), "HK2": table(2)})
    office.run()
    office.put({"HK1": table(3, first_id=first_id)})
    assert statuses(office.run()) == ["already sent"]
    (notice,) = office.notices()
    assert "HK1" in notice and "school year" in notice
    office.rename("HK2", "2025-2026 HK2")
    office.rename("HK1", "2026-2027 HK1")
    assert statuses(office.run()) == ["sent"]


def test_the_overview_waits_until_every_school_has_replaced_last_years_file(office):
    def put(school, seed):
        office.put({f"{school}/HK1": table(seed, school=school, first_id=1000 * seed)})

    put("North", 0)
    put("South", 1)
    office.run()
    put("North", 2)
    assert statuses(office.run()) == ["held"]
    put("South", 3)
    assert statuses(office.run()) == ["sent"]


def test_changed_marks_are_told_once_and_resent_as_a_correction(office):
    office.configure(to=[HEAD, DEPUTY])
    marks = table(1)
    office.put({"HK1": marks})
    office.run()
    marks.loc[25, "physics"] = 0.25
    office.put({"HK1": marks})
    assert [office.run().exit_code for _ in range(2)] == [0, 0]
    (notice,) = office.notices()
    assert "in 10A2 (physics)." in notice

    office.mailbox.refuse = {DEPUTY}
    office.run(resend=True)
    office.mailbox.refuse = set()
    office.run(resend=True)
    office.run(resend=True)
    corrections = ["correction" in subject.lower() for subject in office.subjects(DEPUTY)]
    assert corrections == [False, True, False]
    first_line = office.reports(DEPUTY)[1].get_body(["plain"]).get_content().strip().split("\n\n")
    named = next(part for part in first_line if "10A2" in part)
    assert "physics" in named and "10A1" not in named


def test_marks_entered_against_the_wrong_students_are_a_change(office):
    marks = table(1)
    office.put({"HK1": marks})
    office.run()
    marks.loc[:19, "math"] = marks["math"][:20].to_numpy()[::-1]
    office.put({"HK1": marks})
    office.run()
    assert "have changed" in office.notices()[0]


def test_another_config_or_the_same_marks_saved_again_are_no_change(office):
    office.put({"HK1": table(1)})
    office.run()
    office.configure("subjects: [math, physics]")
    office.run()
    office.put({"HK1": table(1).iloc[::-1].replace({"class": {"10A1": "10B1"}})})
    office.run()
    assert len(office.mailbox.received) == 1


def test_what_is_stored_has_nothing_of_a_student(office):
    marks = table(1).assign(name=[f"Pupil Secret{chr(97 + row % 26)}" for row in range(60)])
    marks.loc[0, "class"] = "Secret Swapped"
    office.put({"HK1": marks})
    office.run()
    stored = (office.output / "state/mail/terms.json").read_text()
    assert "secret" not in stored.lower() and "S0000" not in stored
    signature = json.loads(stored)["terms"][0]["latest"]
    assert len(signature["student_sketch"]) == len(signature["mark_sketch"]) <= len(marks)
    # The digest of a class is the same whoever has which of its marks.
    marks.loc[20:39, "math"] = marks["math"][20:40].to_numpy()[::-1]
    office.put({"HK1": marks})
    office.run()
    again = json.loads((office.output / "state/mail/terms.json").read_text())
    assert again["terms"][0]["latest"]["classes"] == signature["classes"]
