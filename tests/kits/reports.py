"""Invented schools, analysed by the real pipeline, and ways to read what is rendered from them."""

import re
from html.parser import HTMLParser
from io import BytesIO

import numpy as np
import openpyxl
from kits import schools

from classlens.configs import load_config
from classlens.reports.render import reported_schools, school_files, top_files
from classlens.reports.results import Results
from classlens.reports.scope import for_school
from classlens.tasks.analyse import analyse_exports

#: Names that a page, a template, a chart or a spreadsheet might take for something else.
AWKWARD_NAMES = {
    "10A1": "<script>alert(1)</script>",
    "10A2": "=1+1",
    "10A3": "$x^2$ {n} %s {{7*7}}",
    "10A4": '"><img src=x onerror=alert(1)>',
    "10A5": "<r>a&b</r>",
    "10A6": "Lớp" + "dài" * 30,
    "physics": "<b>Vật lí</b>",
    "Riverside": "Riverside</title>\r\nBcc: x@example.org =?utf-8?q?=0A?=",
}


def analysed(folder, terms, settings=""):
    return analyse_exports(load_config(schools.write_school(folder, terms, settings)))


def renamed(results, names):
    """The same results under other names, whatever the readers would make of those."""

    def rename(value):
        if isinstance(value, dict):
            return {rename(key): rename(each) for key, each in value.items()}
        if isinstance(value, list):
            return [rename(each) for each in value]
        return names.get(value, value) if isinstance(value, str) else value

    return Results.model_validate(rename(results.model_dump(mode="json")))


def awkward_school(folder):
    rng = np.random.default_rng(4)
    terms = {
        "Term 1": schools.term(rng, [-1.5, -1.5, -1.5, 1.5, 1.5, 1.5], sizes=30),
        "Term 2": schools.term(rng, [1.5, -1.5, -1.5, 1.5, 1.5, 1.5], sizes=30),
    }
    return renamed(analysed(folder, terms, "school: Riverside"), AWKWARD_NAMES)


class Page(HTMLParser):
    """The tags of a page, and the text that a reader sees."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html.decode() if isinstance(html, bytes) else html)
        # A link ends a text, but no reader sees a space between it and a full stop.
        self.text = re.sub(r" (?=[.,;](?: |$))", "", " ".join(" ".join(self.texts).split()))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self.texts.append(data)

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.tags if attribute in attrs]


def unlinked_classes(html, results):
    """The texts that name a class of the newest term outside a link, a chart or its own card."""
    newest = [one for one in results.analyses if one.term == results.terms[-1]]
    names = "|".join(re.escape(result.name) for one in newest for result in one.classes)
    html = re.sub(r"(?s)<(a|svg)\b.*?</\1>", "", html.decode())
    # A card starts with its own name, and its table has the names that it had before.
    html = re.sub(r'(?s)<p class="name">.*?</table>', "", html)
    html = re.sub(r'<p class="note"><strong>.*?</strong>', "", html)
    # Classes that were mixed afresh have no card, though a new class may have their name.
    html = re.sub(r"[Ll]ast term’s [^<]*?\.(?=[ <])", "", html)
    return [text for text in Page(html).texts if re.search(rf"\b({names})\b", text)]


def open_workbook(content):
    return openpyxl.load_workbook(BytesIO(content))


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def workbook_text(content):
    return " ".join(
        str(value) for sheet in open_workbook(content) for row in sheet.values for value in row
    )


def render_files(results, language):
    """Every file that a run publishes, with its path under the output folder."""
    yield from top_files(results, language).items()
    for school in reported_schools(results):
        yield from school_files(for_school(results, school), language).items()
