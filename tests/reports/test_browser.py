"""The report in a real Chromium, and in Firefox where that is installed.

AXE_CORE may give the path of axe.min.js.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from kits.places import ROOT
from PIL import Image, ImageColor

from classlens.reports.charts.palette import ACCENT, PROGRESS
from classlens.reports.render import standalone_page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
AXE = Path(os.getenv("AXE_CORE", ROOT / "build/node_modules/axe-core/axe.min.js"))
PAGES = [("demo", "vi"), ("district", "vi"), ("awkward", "en"), ("sets_school", "en")]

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
BARE_HEADINGS = """[...document.querySelectorAll('section')]
    .filter(part => part.checkVisibility() && part.innerText.trim() == part.children[0].innerText)
    .map(part => part.id)"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no chromium on PATH")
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
        file.write_bytes(standalone_page(request.getfixturevalue(school), language))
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


def test_a_whole_school_s_findings_fit_the_first_screen_and_lead_to_cards(visit):
    page = visit("whole_school", "en", 1280)
    box = page.locator(".answers").bounding_box()
    assert box["y"] + box["height"] <= 800
    page.locator(".answers").get_by_role("link", name="10A2 lost ground in Chemistry").click()
    assert page.locator(".card:target .name strong").inner_text() == "10A2"
    page.get_by_role("link", name="Top").click()
    assert page.evaluate("scrollY") == 0


@pytest.mark.parametrize(
    ("school", "language", "most"), [("whole_school", "vi", 12), ("sets_school", "en", 4)]
)
def test_a_school_prints_in_a_few_pages_with_nothing_cut_off(visit, school, language, most):
    # The width of A4 within its margins, in pixels.
    page = visit(school, language, 695)
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 695
    assert page.evaluate(BARE_HEADINGS) == []
    assert page.locator("td .found, td.found").first.is_visible()
    assert 1 < len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) <= most


@pytest.mark.skipif(not FIREFOX, reason="no firefox on PATH")
def test_firefox_draws_the_charts_and_the_shading(demo, tmp_path):
    file, picture = tmp_path / "report.html", tmp_path / "report.png"
    file.write_bytes(standalone_page(demo, "vi"))
    # A new profile would otherwise call its makers' servers.
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);', encoding="utf-8")
    command = [FIREFOX, "--headless", "--profile", tmp_path, "--window-size=1100,5000"]
    subprocess.run([*command, "--screenshot", picture, file.as_uri()], check=True, timeout=120)
    with Image.open(picture) as drawn:
        colours = {colour for _, colour in drawn.convert("RGB").getcolors(2**24)}
    assert {ImageColor.getrgb(ACCENT), ImageColor.getrgb(PROGRESS[-3])} <= colours


@pytest.mark.skipif(not AXE.exists(), reason="no axe-core: npm install --prefix build axe-core")
@pytest.mark.parametrize(("school", "language"), [("demo", "en"), ("district", "vi")])
def test_axe_finds_nothing_serious(visit, school, language):
    page = visit(school, language, 375)
    page.evaluate(UNFOLD)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
