"""The email."""

from email.message import EmailMessage

from classlens.reports.findings import headlines
from classlens.reports.render import render_files
from classlens.reports.results import Results


def compose(results: Results, language: str, *, attach_limit: int) -> EmailMessage:
    message = EmailMessage()
    message["Subject"] = " ".join(f"How the classes compare: {results.terms[-1]}".split())
    message.set_content("\n".join(headlines(results, language)))
    name, page = next(render_files(results, language))
    if len(page) <= attach_limit:
        message.add_attachment(page, "text", "html", filename=name)
    return message
