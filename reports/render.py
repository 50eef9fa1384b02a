"""Turns a saved result into the files that people read. Each is drawn from the recipients' copy."""

import re
import unicodedata
from collections.abc import Sequence
from hashlib import sha256

from classlens.reports.language import words_for
from classlens.reports.methods.page import render_methods_page
from classlens.reports.overview_page import render_overview_page
from classlens.reports.privacy import RecipientsCopy, recipients_copy
from classlens.reports.results import Results
from classlens.reports.school_page import render_school_page
from classlens.reports.sheets import sheets
from classlens.reports.tables import Link
from classlens.reports.workbook import write_workbook

PAGE, METHODS_PAGE, WORKBOOK = "report.html", "methods.html", "report.xlsx"


def top_files(results: Results, language: str) -> dict[str, bytes]:
    """One school's report, or a district's overview."""
    return _files(recipients_copy(results), language, links=[])


def reported_schools(results: Results) -> list[str]:
    """The schools that get a folder of their own."""
    analysed = {analysis.school for analysis in results.analyses}
    return [school for school in results.schools if results.district and school in analysed]


def school_files(own: Results, language: str) -> dict[str, bytes]:
    """The folder of one school of a district. `own` comes from `for_school`."""
    back = Link(words_for(language).say("District overview"), f"../../{PAGE}")
    files = _files(recipients_copy(own), language, [back])
    return {f"{school_folder(own.schools[0])}/{name}": file for name, file in files.items()}


def school_key(own: Results) -> str:
    """Equal keys give equal `school_files`, which show the day of a run but not its name."""
    day = own.provenance.created.partition("T")[0]
    # Only the overview shows `school_progress`, which any other school's marks would change.
    shown = own.model_dump_json(exclude={"provenance": {"run", "created"}, "school_progress": True})
    return sha256(f"{day}{shown}".encode()).hexdigest()


def school_folder(school: str) -> str:
    """Legal on any system. The digest keeps it unique, and the same whoever else is in the run."""
    plain = unicodedata.normalize("NFKD", school.lower().replace("đ", "d"))
    readable = re.findall("[a-z0-9]+", plain.encode("ascii", "ignore").decode()[:48])
    return "schools/" + "-".join([*readable, sha256(school.encode()).hexdigest()[:8]])


def standalone_page(results: Results, language: str) -> bytes:
    """The page alone, which links to no other file."""
    return without_links(_page(recipients_copy(results), language, links=[]))


def render_workbook(results: Results, language: str) -> bytes:
    return _workbook(recipients_copy(results), language)


def without_links(page: bytes) -> bytes:
    """A page for use away from the output folder. Links within the page stay."""
    page = re.sub(rb'<p class="pages">.*?</p>', b"", page, flags=re.DOTALL)
    return re.sub(rb'<a href="[^#"][^"]*">(.*?)</a>', rb"\1", page, flags=re.DOTALL)


def _files(copy: RecipientsCopy, language: str, links: Sequence[Link]) -> dict[str, bytes]:
    """`links` lead from both pages to those outside their folder."""
    words = words_for(language)
    from_methods = [Link(words.say("Back to the report"), PAGE), *links]
    to_methods = [] if copy.district else [Link(words.say("Every method’s groups"), METHODS_PAGE)]
    return {
        PAGE: _page(copy, language, [*links, *to_methods]),
        METHODS_PAGE: render_methods_page(copy, language, from_methods),
        WORKBOOK: _workbook(copy, language),
    }


def _page(copy: RecipientsCopy, language: str, links: Sequence[Link]) -> bytes:
    if copy.district:
        pages = {school: f"{school_folder(school)}/{PAGE}" for school in reported_schools(copy)}
        return render_overview_page(copy, language, links, pages)
    return render_school_page(copy, language, links)


def _workbook(copy: RecipientsCopy, language: str) -> bytes:
    words = words_for(language)
    return write_workbook(sheets(copy, words), words)
