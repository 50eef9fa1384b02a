"""Attempts to get at one student, or at a name, through what a recipient is sent."""

import re
from email import message_from_bytes, policy

import numpy as np
import openpyxl
import pandas as pd
import pytest
from kits import schools
from kits.reports import (
    Page,
    analysed,
    open_workbook,
    records,
    renamed,
    render_files,
    workbook_text,
)

from classlens.configs.scale import Scale
from classlens.reports.email import compose
from classlens.reports.privacy import mark_digits, recipients_copy, withheld
from classlens.reports.render import render_workbook, standalone_page
from classlens.reports.scope import Part, for_part

ONLY_WARD = "methods: [ward]"


def classes_with(marks):
    """One term's table, from each class's marks in maths."""
    rows = [(name, mark) for name, own in marks.items() for mark in own]
    table = pd.DataFrame(rows, columns=["class", "math"])
    return table.assign(student_id=[f"S{row:04}" for row in range(len(table))])


def sheet(results, title):
    return records(open_workbook(render_workbook(results, "en"))[title])


def everything_in_the_mail(results):
    sent = compose(results, "en", attach_limit=10**8).as_bytes()
    message = message_from_bytes(sent, policy=policy.default)
    texts = [message["Subject"]]
    for part in message.walk():
        if part.get_content_maintype() == "text":
            texts.append(part.get_content())
        elif part.get_filename() == "report.xlsx":
            texts.append(workbook_text(part.get_content()))
    return " ".join(texts)


def everything_in(files):
    return " ".join(
        workbook_text(file) if name.endswith(".xlsx") else file.decode() for name, file in files
    )


@pytest.mark.parametrize(
    ("worst", "best", "digits"),
    [(0, 10, 1), (0, 20, 1), (6, 1, 1), (0, 4.3, 1), (0, 100, 0), (0, 1, 2), (200, 800, -1)],
)
def test_figures_are_as_coarse_on_every_scale(worst, best, digits):
    assert mark_digits(Scale(worst=worst, best=best)) == digits


@pytest.mark.parametrize("best", [10, 100])
def test_a_leaver_s_marks_do_not_follow_from_averages_with_and_without_them(best, tmp_path):
    rng = np.random.default_rng(0)
    terms = {f"Term {n}": schools.term(rng, [0, 0], subjects=8, sizes=30) for n in (1, 2)}
    for table in terms.values():
        table[list(schools.SUBJECTS)] *= best / 10
    leaver = terms["Term 1"].iloc[0]
    terms["Term 2"] = terms["Term 2"].iloc[1:]
    results = analysed(tmp_path, terms, f"{ONLY_WARD}\nscale: {{worst: 0, best: {best}}}")

    averages = [row for row in sheet(results, "The classes") if row["Term"] == "Term 1"]
    errors = [
        30 * sum(own[row["Subject"]] for own in averages)
        - 59 * row["Last term"]
        - leaver[row["Subject"]]
        for row in sheet(results, "Change since last term")
    ]
    assert len(errors) == len(schools.SUBJECTS)
    # No better than guessing the average, which is out by the students' standard deviation.
    assert np.sqrt(np.mean(np.square(errors))) > 0.1 * best


def test_no_figure_in_marks_is_finer_than_the_page_shows(demo):
    """Walks the whole copy, so that a new field must be rounded or be named here."""
    not_marks = {
        *("confidence", "position", "likeness", "tests", "agreement", "agreement_with"),
        *("agreement_with_previous", "tree", "evidence", "indices", "memberships", "options"),
        *("subject_f", "axis", "sets"),
    }

    def finer(value, path=""):
        if isinstance(value, dict):
            for key in value.keys() - not_marks:
                yield from finer(value[key], f"{path}.{key}")
        elif isinstance(value, tuple | list):
            for item in value:
                yield from finer(item, path)
        elif isinstance(value, float) and value != round(value, 1):
            yield path

    assert set(finer(demo.model_dump()))
    assert not set(finer(recipients_copy(demo).model_dump()))


def test_what_is_rounded_away_changes_no_byte_of_any_file(demo):
    """So no chart's coordinate, and no cell, can hold more of an average than its text."""

    def nudged(value, key=None):
        if isinstance(value, dict):
            return {
                name: nudged(item, key if key == "means" else name) for name, item in value.items()
            }
        if isinstance(value, list):
            return [nudged(item, key) for item in value]
        return round(round(value, 4), 1) + 0.02 if key in ("mean", "means") else value

    demo = for_part(demo, Part(years=("10",)))
    other = type(demo).model_validate(nudged(demo.model_dump(mode="json")))
    other = other.model_copy(update={"only_years": demo.only_years})
    assert other.analyses != demo.analyses
    assert dict(render_files(other, "en")) == dict(render_files(demo, "en"))


def test_the_halves_of_a_group_and_its_classes_do_not_isolate_a_student(tmp_path):
    rng = np.random.default_rng(1)
    marks = {
        f"10A{n}": np.r_[rng.normal(3.5, 0.8, 20), rng.normal(8, 0.8, 20)].clip(0, 10).round(2)
        for n in (1, 2, 3)
    }
    marks |= {f"10A{n}": rng.normal(6, 0.7, 40).round(2) for n in (4, 5, 6)}
    (analysis,) = recipients_copy(
        analysed(tmp_path, {"T1": classes_with(marks)}, ONLY_WARD)
    ).analyses
    halves = [one.halves for one in (*analysis.classes, *analysis.groups) if one.halves]
    assert len(halves) >= 3
    assert all(one.weak_means["math"] == round(one.weak_means["math"], 1) for one in halves)
    for group in filter(lambda group: group.halves, analysis.groups):
        own = [one.halves for one in analysis.classes if one.group == group.letter and one.halves]
        assert abs(group.halves.weak_students - sum(one.weak_students for one in own)) != 1


def weak_class(folder, passing, settings=""):
    """10A1 has twelve students, of whom `passing` reach 5."""
    others = [4.5, 5, 5.5, 6, 6.5, 6.5, 7, 7, 7.5, 8, 8.5, 9]
    marks = {"10A1": [2.5, 3, 4, 4.5] * 3, "10A2": others, "10A3": others, "10A4": others}
    marks["10A1"][:passing] = [5.5] * passing
    return analysed(folder, {"T1": classes_with(marks)}, f"{ONLY_WARD}\n{settings}")


def test_a_class_wholly_in_the_weakest_band_reads_like_one_with_two_outside_it(tmp_path):
    seen = []
    for passing in (0, 1, 2):
        results = weak_class(tmp_path / str(passing), passing)
        (analysis,) = recipients_copy(results).analyses
        everyone = (*analysis.classes, *analysis.groups)
        seen.append(
            [analysis.by_subject[0].figures.bands, analysis.classes[0].figures["math"].bands]
        )
        assert all(one.figures["math"].bands[0] < one.figures["math"].marks - 1 for one in everyone)
        rows = sheet(results, "Marks by class")
        weakest = next(column for column in rows[0] if "below 5" in column)
        total = sheet(results, "Marks by group")[-1][weakest]
        assert total - sum(row[weakest] for row in rows[1:]) == rows[0][weakest] == 10
        assert rows[0]["Band withheld"] == 2
        text = Page(standalone_page(results, "en")).text
        assert "At least 10 of its 12 students" in text
        assert not re.search(r"1[12] of (its )?12|10A1 0%", text)
    assert seen[0] == seen[1] == seen[2] == [(13, 9, 15, 9), (10, 0, 0, 0)]


def test_other_counts_stay_exact(tmp_path):
    results = weak_class(tmp_path, passing=3)
    figures = [one.figures["math"] for one in recipients_copy(results).analyses[0].classes]
    assert [one.bands for one in figures] == [(9, 3, 0, 0), *[(1, 3, 5, 3)] * 3]
    assert not any(map(withheld, figures))


def test_nor_is_it_shown_that_all_miss_a_pass_mark_above_the_weakest_band(tmp_path):
    results = weak_class(tmp_path, 0, "grade_bands: [3.5, 5, 8]\npass_mark: 5")
    assert results.analyses[0].classes[0].figures["math"].bands == (6, 6, 0, 0)
    assert recipients_copy(results).analyses[0].classes[0].figures["math"].bands == (6, 4, 0, 0)


def test_a_lone_mark_among_full_marks_is_not_given_away_by_the_average_or_spread(tmp_path):
    seen = set()
    for lone in (3, 3.25, 3.5):
        marks = {"10A1": [10] * 19 + [lone], "10A2": [4, 5, 6, 7, 8] * 4}
        results = analysed(tmp_path / str(lone), {"T1": classes_with(marks)}, ONLY_WARD)
        row = sheet(results, "Marks by class")[0]
        seen.add((row["Average"], row["Spread"], row["Likely from"], row["Likely to"]))
    assert len(seen) == 1


def test_names_of_files_sheets_and_misplaced_students_reach_no_recipient(tmp_path):
    rng = np.random.default_rng(2)
    terms = {f"Term {n}": schools.term(rng, np.zeros(4), sizes=20) for n in (1, 2)}
    terms["Term 1"].loc[0, "class"] = "Pupilsecret Tran"
    terms["Term 2"].loc[1, "class"] = "Pupilsecret Le"
    (tmp_path / "exports").mkdir()
    (tmp_path / "exports" / "IEP Pupilsecret.docx").write_text("private")
    book = openpyxl.Workbook()
    last = terms.pop("Term 2")
    for row in [list(last), *last.itertuples(index=False)]:
        book.active.append(list(row))
    book.create_sheet("Pupilsecret appeal").sheet_state = "hidden"
    book.save(tmp_path / "exports" / "Term 2.xlsx")
    results = analysed(tmp_path, terms, ONLY_WARD)
    assert results.terms == ("Term 1", "Term 2")
    told = everything_in_the_mail(results) + everything_in(render_files(results, "en"))
    assert not re.findall(r"secret|Term \d\.(?:csv|xlsx)", told)


def test_one_school_gets_no_name_from_another_s_folder(tmp_path):
    rng = np.random.default_rng(3)
    terms = {
        f"{folder}/Term 1": schools.term(rng, np.zeros(3), sizes=20, school=school)
        for folder, school in [("0101", "North High"), ("0202", "South High")]
    }
    terms["0202/Term 1"] = terms["0202/Term 1"].rename(columns={"physics": "latin"})
    (tmp_path / "exports" / "0202").mkdir(parents=True)
    (tmp_path / "exports" / "0202" / "Hearing Pupilsecret.pdf").write_text("private")
    results = analysed(tmp_path, terms, f"{ONLY_WARD}\nselective: [South High/10Z9]")
    folder = [file for file in render_files(results, "en") if "north" in file[0]]
    told = everything_in_the_mail(for_part(results, Part("North High"))) + everything_in(folder)
    assert "North High" in told
    assert not re.findall(r"secret|South|latin|10Z9|0[12]0[12]/", told)


def test_a_year_s_part_has_its_own_past_and_no_other_year_group(demo):
    part = for_part(demo, Part(years=("12",)))
    assert [analysis.year for analysis in part.analyses] == ["11", "11", "12", "12"]
    assert part.analyses[-1] == demo.analyses[-1]
    assert {finding.year for finding in part.findings} == {"12"}
    assert not re.findall(r"10A\d|Year 10", everything_in_the_mail(part))


@pytest.mark.parametrize("subject", ["Chemistry", "Maths"])
def test_a_subject_s_part_has_no_other_subject_and_no_grouping_made_on_them(demo, subject):
    others = {one.name for one in demo.analyses[-1].by_subject} - {subject}
    demo = renamed(demo, {name: f"Secret {name}" for name in others})
    part = for_part(demo, Part(subjects=(subject,)))
    assert "Secret" not in part.model_dump_json()
    assert "Secret" not in everything_in_the_mail(part)
    for analysis in part.analyses:
        assert (analysis.verdict, analysis.groups, analysis.methods) == ("ungrouped", (), {})
        assert len(analysis.classes) == (7 if subject == "Chemistry" else 10)
        assert {(one.group, one.halves, one.moved) for one in analysis.classes} == {
            ("", None, None)
        }


def test_a_subject_s_part_keeps_the_findings_on_it(demo):
    def told(subject):
        findings = for_part(demo, Part(subjects=(subject,))).findings
        return {(one.class_name, one.subject, one.direction, *one.after) for one in findings}

    assert told("Chemistry") == {("11A6", "Chemistry", "down", "Chemistry")}
    # 12A9 rose in all its subjects. 10A4's halves were found on all that its year has in common.
    assert told("Literature") == {("12A9", "Literature", "up", "Literature")}


def test_a_grouping_stays_when_the_part_has_all_the_subjects_it_was_made_on(demo):
    whole = demo.analyses[-1]
    own = for_part(demo, Part(subjects=whole.subjects)).analyses[-1]
    assert [one.group for one in own.classes] == [one.group for one in whole.classes]
    assert "Chemistry" not in own.model_dump_json()


@pytest.mark.parametrize("kind", ["gap", "marking"])
def test_a_subject_s_part_keeps_its_share_of_a_finding_on_several(demo, kind):
    marks = {"Maths": 1.0, "Chemistry": 2.0}
    change = {"before": {"Maths": 0.5, "Chemistry": 0.5}, "after": marks, "direction": "up"}
    finding = demo.findings[0].model_copy(update={"kind": kind, "subject": None, **change})
    results = demo.model_copy(update={"findings": (finding,)})
    (kept,) = for_part(results, Part(subjects=("Chemistry",))).findings
    assert (kept.after, kept.cohort) == ({"Chemistry": 2.0}, finding.cohort)
    assert not for_part(results, Part(subjects=("History",))).findings
