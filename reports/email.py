"""The email: the findings first, a chart or two, and the report attached."""

from email.message import EmailMessage
from hashlib import sha256
from typing import NamedTuple

from css_inline import inline

from classlens.reports.charts.averages import dots_chart
from classlens.reports.charts.drawing import Drawing
from classlens.reports.charts.png import to_png
from classlens.reports.findings import first_screen
from classlens.reports.heading import heading_of
from classlens.reports.language import Words, words_for
from classlens.reports.pages import render_page
from classlens.reports.render import render_report, render_workbook
from classlens.reports.results import Results
from classlens.reports.sections.groups import spread_chart
from classlens.reports.sections.overview import verdicts_chart
from classlens.reports.view import CohortView, cohorts_of, current

_TYPES = {
    "report.html": ("text", "html"),
    "report.xlsx": ("application", "vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


class Picture(NamedTuple):
    caption: str
    drawing: Drawing
    png: bytes

    @property
    def content_id(self) -> str:
        return f"{sha256(self.caption.encode() + self.png).hexdigest()[:24]}@classlens"


def compose(results: Results, language: str, *, attach_limit: int) -> EmailMessage:
    """The message about the newest term, still without From, To, Date and Message-ID.

    The report, and then its workbook, are attached while together within `attach_limit` bytes.
    """
    words = words_for(language)
    cohorts = current(cohorts_of(results, words))
    heading = heading_of(results, cohorts, words)
    attachments = _attachments(results, language, attach_limit)
    pictures = [
        Picture(caption, drawing, to_png(drawing))
        for caption, drawing in _charts(cohorts, results.district, words)
    ]
    content = {
        "heading": heading,
        "invented": results.invented,
        "answers": first_screen(results, cohorts, words),
        "pictures": pictures,
        "closing": _closing(bool(attachments), words),
    }

    message = EmailMessage()
    subject = " · ".join(filter(None, [heading.title, heading.owner, heading.term]))
    message["Subject"] = _header_text(subject)
    text = render_page("templates/email.txt.jinja", language, **content)
    message.set_content(text, cte="quoted-printable")
    page = inline(render_page("templates/email.html.jinja", language, **content))
    message.add_alternative(page, subtype="html", cte="quoted-printable")
    *_, body = message.iter_parts()
    for number, picture in enumerate(pictures, start=1):
        body.add_related(
            picture.png,
            "image",
            "png",
            cid=f"<{picture.content_id}>",
            filename=f"chart-{number}.png",
            disposition="inline",
        )
    for name, file in attachments.items():
        charset = {"charset": "utf-8"} if name.endswith(".html") else {}
        message.add_attachment(file, *_TYPES[name], filename=name, params=charset)
    message["Content-Language"] = language  # last, or it would move into the first part
    return message


def _header_text(text: str) -> str:
    """On one line, and with nothing that a mail program would decode as an encoded word."""
    printable = "".join(each if each.isprintable() else " " for each in text)
    return " ".join(printable.replace("=?", "= ?").split())


def _attachments(results: Results, language: str, limit: int) -> dict[str, bytes]:
    attached = {}
    for name, render in [("report.html", render_report), ("report.xlsx", render_workbook)]:
        file = render(results, language)
        limit -= len(file)
        if limit < 0:
            break
        attached[name] = file
    return attached


def _closing(attached: bool, words: Words) -> str:
    if attached:
        return words.say("The full report is attached. Open report.html in any browser.")
    return words.say("The full report is too large to attach. Ask the sender for a copy.")


def _charts(cohorts: list[CohortView], district: bool, words: Words) -> list[tuple[str, Drawing]]:
    """At most two, with their captions. Cohorts whose classes differ come first."""
    if district and cohorts:
        drawing = verdicts_chart(cohorts, words)
        return [(drawing.title, drawing)]
    shown = sorted((each for each in cohorts if each.compared), key=lambda each: not each.groups)
    charts = []
    for cohort in shown[:2]:
        subject = cohort.telling_subject
        caption = words.say("{subject}: each dot is a class’s average", subject=subject.name)
        prefix = f"{cohort.name} · " if len(cohorts) > 1 else ""
        charts.append((prefix + caption, dots_chart(cohort, subject)))
        if len(shown) == 1:
            caption = words.say("{subject}: how the marks are spread", subject=subject.name)
            charts.append((prefix + caption, spread_chart(cohort, subject)))
    return charts
