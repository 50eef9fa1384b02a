import re
from email import message_from_bytes, policy
from io import BytesIO

import pytest
from kits.reports import Page, workbook_text
from PIL import Image

from classlens.reports.email import compose
from classlens.reports.findings import headlines
from classlens.reports.privacy import recipients_copy
from classlens.reports.render import school_files, standalone_page, top_files
from classlens.reports.scope import Part, for_part, for_school

#: Stands in for a run's files where a test is not about them, which saves rendering them.
STORED = {"report.html": b"<p>A page</p>", "report.xlsx": b"A workbook"}


def received(results, language="en", limit=10_000_000, **options):
    sent = compose(results, language, attach_limit=limit, **options).as_bytes(policy=policy.SMTP)
    assert sent.isascii()
    return message_from_bytes(sent, policy=policy.default)


def body(message, kind):
    return message.get_body([kind]).get_content()


def attachments(message):
    return {
        part.get_filename(): part.get_payload(decode=True) for part in message.iter_attachments()
    }


@pytest.mark.parametrize("language", ["en", "vi"])
def test_both_bodies_tell_the_findings_and_the_report_is_attached(demo, language):
    message = received(demo, language)
    assert demo.terms[-1] in message["Subject"]
    assert not {"From", "To", "Date", "Message-ID"} & set(message.keys())
    lines = headlines(recipients_copy(demo), language)
    assert [line for line in lines if line not in body(message, "plain")] == []
    first_screen = Page(body(message, "html")).text
    assert all(part in first_screen for line in lines for part in line.split(": "))
    assert list(attachments(message)) == ["report.html", "report.xlsx"]
    assert attachments(message)["report.html"] == standalone_page(demo, language)


@pytest.mark.parametrize("school", ["demo", "alike", "district", "large"])
def test_the_body_suits_mail_programs(school, request):
    message = received(request.getfixturevalue(school), stored=STORED)
    html = body(message, "html")
    page = Page(html)
    assert len(html.encode()) < 80_000
    assert not {"style", "svg", "script"} & set(dict(page.tags))
    pictures = {part["Content-ID"]: part for part in message.walk() if part["Content-ID"]}
    assert len(pictures) in (1, 2)
    assert not page.values("href")
    (related,) = [part for part in message.walk() if part.get_content_subtype() == "related"]
    assert related.get_param("type") == "text/html"
    assert [f"<{source.removeprefix('cid:')}>" for source in page.values("src")] == list(pictures)
    assert len(list(filter(None, page.values("alt")))) == len(pictures)
    for part in pictures.values():
        picture = Image.open(BytesIO(part.get_content()))
        assert picture.format == "PNG"
        assert picture.convert("L").getextrema()[0] < 100


def test_the_charts_show_the_leading_findings(demo):
    html = body(received(demo, stored=STORED), "html")
    first, second = re.findall(r'<div class="picture".*?</p>', html, re.DOTALL)
    assert "11A6 · Chemistry" in first
    assert "12A9" in second


def test_files_are_attached_only_within_the_limit(alike):
    page, workbook = map(len, STORED.values())
    assert attachments(received(alike, limit=page + workbook, stored=STORED)) == STORED
    assert list(attachments(received(alike, limit=page, stored=STORED))) == ["report.html"]
    message = received(alike, limit=page - 1, stored=STORED)
    assert not [part for part in message.walk() if part.is_attachment()]
    assert "too large to attach" in body(message, "plain")


def test_stored_pages_are_attached_without_their_links_to_other_files(district):
    own = for_school(district, "School 2")
    for results, files in [(district, top_files(district, "en")), (own, school_files(own, "en"))]:
        stored = {name.rpartition("/")[2]: file for name, file in files.items()}
        assert any(not link.startswith("#") for link in links(stored["report.html"]))
        attached = attachments(received(results, stored=stored))["report.html"]
        page = Page(attached)
        assert "School 2" in page.text
        assert set(links(attached)) <= {f"#{name}" for name in page.values("id")}


def links(html):
    return [attrs["href"] for tag, attrs in Page(html).tags if tag == "a"]


def test_a_correction_says_so_and_names_only_the_recipient_s_classes_and_subjects(demo):
    (school,) = demo.schools
    corrected = [(school, "11A6", "Maths"), (school, "11A6", "Physics"), (school, "12A1", "Maths")]
    own = for_part(demo, Part(years=("11",), subjects=("Maths",)))
    message = received(own, stored=STORED, corrected=corrected)
    assert message["Subject"].startswith("Correction: ")
    for text in (body(message, "plain"), Page(body(message, "html")).text):
        assert "This is a correction" in text
        assert "11A6: Maths" in text
        assert not re.findall("Physics|12A1", text)
    assert "Correction" in received(own, stored=STORED, corrected=[])["Subject"]
    assert "orrection" not in received(own, stored=STORED).as_string()


def test_a_school_s_mail_holds_nothing_of_another(district):
    message = received(for_school(district, "School 2"))
    files = attachments(message)
    parts = [message["Subject"], body(message, "plain"), body(message, "html")]
    parts += [files["report.html"].decode(), workbook_text(files["report.xlsx"])]
    assert set(re.findall(r"School \d", " ".join(parts))) == {"School 2"}


def test_names_stay_text_in_headers_and_body(awkward):
    message = received(awkward)
    assert "Bcc" not in message
    assert "Riverside</title> Bcc: x@example.org" in message["Subject"]
    assert "\n" not in message["Subject"]
    page = Page(body(message, "html"))
    assert "<script>alert(1)</script>" in page.text
    assert not page.values("onerror")
