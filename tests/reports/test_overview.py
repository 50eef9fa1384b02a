import posixpath
import re
from dataclasses import replace

import numpy as np
import pytest
from kits.reports import Page, analysed, render_files, unlinked_classes
from kits.whole_schools import SMALL, Story, invent_district

from classlens.reports.email import compose
from classlens.reports.findings.summary import FINDINGS_ANCHOR
from classlens.reports.render import school_files, school_key
from classlens.reports.scope import Part, for_part, for_school

NAMES = ("Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Cedar falls as a whole, and one class of Fir rises. Averages go up with the alphabet."""
    stories = {"Cedar": (Story(-0.8),), "Fir": (Story(1.8, "10A2", "Maths"),)}
    usual = replace(SMALL, classes=(5,), terms=2, electives=(), subject_wobble=0.05, class_wobble=0)
    plans = [
        replace(usual, name=name, intake=0.4 + place / 20, stories=stories.get(name, ()))
        for place, name in enumerate(NAMES)
    ]
    terms = invent_district(np.random.default_rng(0), plans)
    return analysed(tmp_path_factory.mktemp("overview"), terms, "methods: [ward]")


@pytest.fixture(scope="module")
def files(results):
    return dict(render_files(results, "en"))


def section(files, name):
    return files["report.html"].decode().split(f'<section id="{name}"')[1].split("</section>")[0]


def test_schools_are_in_the_order_of_their_names_and_marked_by_their_findings(files):
    first_table = section(files, "schools").split("<tbody>")[1].split("</tbody>")[0]
    rows = [Page(row).text for row in first_table.split("</tr>")[:-1]]
    assert tuple(row.split()[0] for row in rows) == NAMES
    assert [row.split()[0] for row in rows if "Needs a look" in row] == ["Cedar"]
    assert rows[2].count("−") == 4


def test_each_school_s_own_findings_are_told(files):
    text = Page(section(files, FINDINGS_ANCHOR)).text
    assert "Cedar lost ground" in text
    assert "10A2 gained ground in Maths" in text


def test_every_link_between_and_within_the_pages_leads_somewhere(files):
    pages = {name: Page(file) for name, file in files.items() if name.endswith(".html")}
    linked = set()
    for name, page in pages.items():
        for link in (attrs["href"] for tag, attrs in page.tags if tag == "a"):
            path, _, anchor = link.partition("#")
            target = posixpath.normpath(posixpath.join(name, "..", path)) if path else name
            assert not anchor or anchor in pages[target].values("id"), (name, link)
            linked.add((name, target))
    assert {target for _, target in linked} <= set(pages)
    reports = [name for name in pages if name.endswith("/report.html")]
    assert len(reports) == len(NAMES)
    assert all({(name, "report.html"), ("report.html", name)} <= linked for name in reports)


def test_a_class_named_in_the_overview_leads_to_its_card_in_its_school_s_report(results, files):
    assert unlinked_classes(files["report.html"], results) == []
    overview = files["report.html"].decode()
    ((path, card),) = set(re.findall(r'href="([^"]+)#([^"]+)">10A2[^<]* gained', overview))
    assert path.startswith("schools/fir-")
    assert re.search(rf'id="{card}".*\n.*<strong>10A2<', files[path].decode())


def test_a_school_s_files_and_their_key_are_the_same_in_a_later_run_of_the_day(results, files):
    day = results.provenance.created[:10]
    later = results.provenance.model_copy(update={"run": "later", "created": f"{day}T23:59:59"})
    own = for_school(results.model_copy(update={"provenance": later}), "Cedar")
    assert school_key(own) == school_key(for_school(results, "Cedar"))
    assert school_key(own) != school_key(for_school(results, "Elm"))
    assert school_files(own, "en").items() <= files.items()


def test_a_district_s_head_of_subject_hears_of_a_school_s_fall_in_that_subject_alone(results):
    part = for_part(results, Part(subjects=("History",)))
    assert ("school", "Cedar") in {(one.kind, one.school) for one in part.findings}
    assert {one.subject for one in part.findings} == {"History"}
    assert "Maths" not in Page(dict(render_files(part, "en"))["report.html"]).text


@pytest.mark.parametrize("part", [Part(), Part("Cedar"), Part(subjects=("Maths",))])
def test_the_mail_draws_a_school_s_fall_against_its_district(results, part):
    message = compose(for_part(results, part), "en", attach_limit=0)
    titles = Page(message.get_body(["html"]).get_content()).values("alt")
    assert titles[0] == "Cedar: progress against its district since Term 1, in marks"
