import re
from email import message_from_bytes, policy
from io import BytesIO

import pytest
from kits.reports import Page, workbook_text
from PIL import Image

from classlens.reports.email import compose
from classlens.reports.findings import headlines
from classlens.reports.render import render_report
from classlens.reports.scope import for_school


def received(results, language="en", limit=10_000_000):
    sent = compose(results, language, attach_limit=limit).as_bytes(policy=policy.SMTP)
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
    lead = headlines(demo, language)[0]
    assert lead in Page(body(message, "html")).text
    assert all(line in body(message, "plain") for line in headlines(demo, language))
    assert list(attachments(message)) == ["report.html", "report.xlsx"]
    assert attachments(message)["report.html"] == render_report(demo, language)


@pytest.mark.parametrize("school", ["demo", "alike", "district", "large"])
def test_the_body_suits_mail_programs(school, request):
    message = received(request.getfixturevalue(school))
    html = body(message, "html")
    page = Page(html)
    assert len(html.encode()) < 80_000
    assert not {"style", "svg", "script"} & set(dict(page.tags))
    pictures = {part["Content-ID"]: part for part in message.walk() if part["Content-ID"]}
    assert len(pictures) in (1, 2)
    assert [f"<{source.removeprefix('cid:')}>" for source in page.values("src")] == list(pictures)
    assert len(list(filter(None, page.values("alt")))) == len(pictures)
    for part in pictures.values():
        picture = Image.open(BytesIO(part.get_content()))
        assert picture.format == "PNG"
        assert picture.convert("L").getextrema()[0] < 100


def test_files_are_attached_only_within_the_limit(demo):
    size = len(render_report(demo, "en"))
    assert list(attachments(received(demo, limit=size))) == ["report.html"]
    message = received(demo, limit=size - 1)
    assert not [part for part in message.walk() if part.is_attachment()]
    assert "too large to attach" in body(message, "plain")


def test_an_attached_overview_has_no_dead_links(district):
    page = Page(attachments(received(district))["report.html"])
    assert "School 3" in page.text
    assert not [link for link in page.values("href") if "/" in link]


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
