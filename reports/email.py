"""The email: the findings first, a chart or two, and the report attached."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from email.message import EmailMessage
from hashlib import sha256
from typing import NamedTuple

from css_inline import inline

from classlens.reports.charts.averages import dots_chart
from classlens.reports.charts.drawing import PANEL, Axis, Box, Drawing, Label
from classlens.reports.charts.palette import INK, NEUTRAL
from classlens.reports.charts.png import to_png
from classlens.reports.findings import first_screen, leading_findings
from classlens.reports.findings.summary import verdict_counts
from classlens.reports.heading import heading_of
from classlens.reports.language import Words, words_for
from classlens.reports.pages import render_page
from classlens.reports.privacy import recipients_copy
from classlens.reports.questions.ranges import RangeRow, ranges_chart
from classlens.reports.render import PAGE, WORKBOOK, render_workbook, standalone_page, without_links
from classlens.reports.results import Results
from classlens.reports.scope import progress_behind
from classlens.reports.sections.findings import leading_charts, legend_of
from classlens.reports.view import CohortView, cohorts_of, current, school_name, subjects_of

_TYPES = {
    PAGE: ("text", "html"),
    WORKBOOK: ("application", "vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}
_MOST_CHARTS = 2
_MOST_CORRECTED = 20
_BAR_ROW = 40

#: A school, one of its classes, and a subject in which that class's marks changed.
CorrectedMarks = tuple[str, str, str]


class Picture(NamedTuple):
    drawing: Drawing
    png: bytes

    @property
    def content_id(self) -> str:
        return f"{sha256(self.drawing.title.encode() + self.png).hexdigest()[:24]}@classlens"


def compose(
    results: Results,
    language: str,
    *,
    attach_limit: int,
    stored: Mapping[str, bytes] | None = None,
    corrected: Collection[CorrectedMarks] | None = None,
) -> EmailMessage:
    """The message about the newest term, still without From, To, Date and Message-ID.

    The page, and then its workbook, are attached while together within `attach_limit` bytes.
    `stored` has them by name, if they are rendered already. With `corrected`, even if it is
    empty, the message is marked as a correction.
    """
    words, results = words_for(language), recipients_copy(results)
    cohorts = current(cohorts_of(results, words))
    heading = heading_of(results, cohorts, words)
    attachments = _attachments(results, language, stored, attach_limit)
    of_schools = _school_charts(results, cohorts, words)[:_MOST_CHARTS]
    of_classes = leading_charts(results, cohorts)[: _MOST_CHARTS - len(of_schools)]
    charts = of_schools + of_classes or _plain_charts(results, cohorts, words)
    pictures = [Picture(chart, to_png(chart)) for chart in charts]
    content = {
        "heading": heading,
        "correction": None if corrected is None else _correction(corrected, cohorts, words),
        "invented": results.invented,
        "answers": first_screen(results, cohorts, words),
        "pictures": pictures,
        "legend": legend_of(of_classes, words),
        "closing": _closing(bool(attachments), words),
    }

    message = EmailMessage()
    subject = " · ".join(filter(None, [heading.title, heading.owner, heading.term]))
    if corrected is not None:
        subject = words.say("Correction: {subject}", subject=subject)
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
    if pictures:
        body.set_param("type", "text/html")  # RFC 2387 asks for the type of the first part
    for name, file in attachments.items():
        charset = {"charset": "utf-8"} if name == PAGE else {}
        message.add_attachment(file, *_TYPES[name], filename=name, params=charset)
    message["Content-Language"] = language  # last, or it would move into the first part
    return message


def _header_text(text: str) -> str:
    """On one line, and with nothing that a mail program would decode as an encoded word."""
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.replace("=?", "= ?").split())


def _attachments(
    results: Results, language: str, stored: Mapping[str, bytes] | None, limit: int
) -> dict[str, bytes]:
    page = without_links(stored[PAGE]) if stored else standalone_page(results, language)
    if len(page) > limit:
        return {}
    workbook = stored[WORKBOOK] if stored else render_workbook(results, language)
    return {PAGE: page, WORKBOOK: workbook} if len(page) + len(workbook) <= limit else {PAGE: page}


def _correction(
    corrected: Collection[CorrectedMarks], cohorts: list[CohortView], words: Words
) -> list[str]:
    """What was corrected, of what this recipient may see. The old figures are not repeated."""
    changed, lines = set(corrected), []
    for cohort in cohorts:
        for result in cohort.now.classes:
            subjects = [one for one in result.means if (result.school, result.name, one) in changed]
            if subjects:
                name = cohort.label(result)
                if len({one.now.school for one in cohorts}) > 1:
                    name += f" ({school_name(result.school, words)})"
                lines.append(f"{name}: {words.join(subjects)}")
    if len(lines) > _MOST_CORRECTED:
        more = len(lines) - _MOST_CORRECTED
        lines[_MOST_CORRECTED:] = [words.plural("and {n} more class", "and {n} more classes", more)]
    return lines


def _closing(attached: bool, words: Words) -> str:
    if attached:
        return words.say("The full report is attached. Open report.html in any browser.")
    return words.say("The full report is too large to attach. Ask the sender for a copy.")


def _school_charts(results: Results, cohorts: list[CohortView], words: Words) -> list[Drawing]:
    """For each leading `school` finding, its progress in the subjects that share a scale."""
    subjects, charts = subjects_of(cohorts), []
    for finding in (one for one in leading_findings(results) if one.kind == "school"):
        scale = subjects[next(iter(finding.after))].scale
        rows = [
            RangeRow(name, made.estimate, made.interval, finding.subject in (None, name))
            for name, made in progress_behind(finding, results).items()
            if subjects[name].scale == scale
        ]
        who = school_name(finding.school or "", words)
        title = words.say(
            "{who}: progress against its district since {term}, in marks",
            who=who,
            term=finding.since,
        )
        charts += [ranges_chart(title, rows, None, words, PANEL)] if rows else []
    return charts


def _plain_charts(results: Results, cohorts: list[CohortView], words: Words) -> list[Drawing]:
    """How the classes compare, for a term with no finding to draw."""
    if results.district:
        return [_verdicts_chart(cohorts, words)] if any(one.compared for one in cohorts) else []
    return [_averages_chart(cohort) for cohort in cohorts[:_MOST_CHARTS] if cohort.now.classes]


def _averages_chart(cohort: CohortView) -> Drawing:
    subject = cohort.core[0]
    title = cohort.words.say("{subject}: each dot is a class’s average", subject=subject.name)
    prefix = f"{cohort.year_name} · " if cohort.year_name else ""
    return replace(dots_chart(cohort, subject), title=prefix + title)


def _verdicts_chart(cohorts: list[CohortView], words: Words) -> Drawing:
    """How many of a district's comparisons came out each way, as its first screen counts them."""
    counts = verdict_counts(cohorts, words)
    description = ", ".join(f"{name}: {words.number(count)}" for name, count in counts.items())
    title = words.say("What the comparisons found")
    drawing = Drawing(title, description, PANEL, len(counts) * _BAR_ROW)
    axis = Axis(0, max(*counts.values(), 1), 1, PANEL - 40)
    for row, (name, count) in enumerate(counts.items()):
        top, end = row * _BAR_ROW, axis.at(count)
        drawing.labels.append(Label(0, top + 8, name, "start"))
        drawing.boxes.append(Box(0, top + 18, end, 14, NEUTRAL, radius=2))
        drawing.labels.append(Label(end + 6, top + 25, words.number(count), "start", INK, True))
    return drawing
