"""The report in a real Chromium. AXE_CORE may give the path of axe.min.js."""

import os
import shutil
from pathlib import Path

import pytest
from kits.places import ROOT

from classlens.reports.render import render_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
AXE = Path(os.getenv("AXE_CORE", ROOT / "build/node_modules/axe-core/axe.min.js"))
PAGES = [("demo", "en"), ("demo", "vi"), ("district", "vi"), ("awkward", "en")]

UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"
# A label's box includes its line spacing, so two may share a few pixels and still not touch.
CLASHING_LABELS = """[...document.querySelectorAll('figure svg')].flatMap(chart => {
    const frame = chart.getBoundingClientRect();
    const labels = [...chart.querySelectorAll('text')]
        .map(text => [text.textContent, text.getBoundingClientRect()]);
    const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
    return labels.filter(([, box], place) =>
        box.left < frame.left - 3 || box.right > frame.right + 3 ||
        labels.slice(0, place).some(([, other]) =>
            shared(box, other, 'left', 'right') > 4 && shared(box, other, 'top', 'bottom') > 5)
    ).map(([text]) => `${chart.ariaLabel}: ${text}`);
})"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, request, tmp_path):
    """Opens a school's report, and fails on any error or any request but the page's own."""
    page, events = browser.new_page(), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: events.append(sent.url))
    file = tmp_path / "report.html"

    def open_report(school, language, width):
        file.write_bytes(render_report(request.getfixturevalue(school), language))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.as_uri())
        assert events == [file.as_uri()]
        return page

    yield open_report
    page.close()


@pytest.mark.parametrize(("school", "language"), [*PAGES, ("large", "vi")])
def test_the_page_fits_a_phone_and_no_labels_clash(visit, school, language):
    page = visit(school, language, 375)
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.evaluate(CLASHING_LABELS) == []


def test_the_demo_s_findings_fit_the_first_screen(visit):
    box = visit("demo", "en", 1280).locator(".answers").bounding_box()
    assert box["y"] + box["height"] <= 800


@pytest.mark.skipif(not AXE.exists(), reason="no axe-core: npm install --prefix build axe-core")
@pytest.mark.parametrize(("school", "language"), [("demo", "en"), ("district", "vi")])
def test_axe_finds_nothing_serious(visit, school, language):
    page = visit(school, language, 375)
    page.evaluate(UNFOLD)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
