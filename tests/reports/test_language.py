from collections import defaultdict
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from kits.reports import Page

import classlens.flows
import classlens.tasks
from classlens.algorithms.registry import METHODS, REMARKS, RULES, VIEWS
from classlens.reports.language import LOCALES, words_for
from classlens.reports.pages import ROOT
from classlens.reports.render import standalone_page

CATALOGUES = {
    path.stem: read_po(path.read_bytes().splitlines())
    for path in Path(LOCALES, "vi", "LC_MESSAGES").glob("*.po")
}
TRANSLATED = [each for catalogue in CATALOGUES.values() for each in catalogue if each.id]


@pytest.fixture(scope="module")
def in_use():
    """Every message in the code and the templates. One with a plural is a pair."""
    sources = [("**.py", "python"), ("**.jinja", "jinja2")]
    keywords = {"say": (1,), "plural": (1, 2), "N_": (1,)}
    messages = {
        message
        for folder in (ROOT, *classlens.tasks.__path__, *classlens.flows.__path__)
        for _, _, message, _, _ in extract_from_dir(folder, sources, keywords=keywords)
    }
    messages |= {text for method in METHODS.values() for text in (method.title, method.summary)}
    return messages | {*VIEWS.values(), *RULES.values(), *REMARKS}


def first(text):
    return text if isinstance(text, str) else text[0]


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(first(text)) if name}


def test_every_message_is_translated(in_use):
    done = {each.id for each in TRANSLATED if first(each.string) and not each.fuzzy}
    assert len(in_use) > 300
    assert in_use - done == set()


def test_no_translation_is_left_over(in_use):
    assert {each.id for each in TRANSLATED} - in_use == set()


def test_catalogues_that_share_a_message_agree_on_it():
    """They are merged, so the one that is read first would silently win."""
    translations = defaultdict(set)
    for each in TRANSLATED:
        translations[first(each.id)].add(first(each.string))
    assert {message: texts for message, texts in translations.items() if len(texts) > 1} == {}


def test_translations_keep_their_placeholders():
    for each in TRANSLATED:
        assert placeholders(each.string) - {"n"} == placeholders(each.id) - {"n"}, each.id


@pytest.mark.parametrize("school", ["demo", "district"])
def test_no_english_slips_past_the_catalogues(school, request):
    page = Page(standalone_page(request.getfixturevalue(school), "vi"))
    seen = " ".join([page.text, *page.values("aria-label")]).lower().split()
    assert page.values("lang") == ["vi"]
    assert not {"the", "and", "of", "class", "classes", "students", "group", "year"} & set(seen)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["1,234.5", "−0.3", "+0.3", "0.0", "6.5", "a, b and 2 others", "2 January 2027"]),
        ("vi", ["1.234,5", "−0,3", "+0,3", "0,0", "6,5", "a, b và 2 mục khác", "2 tháng 1, 2027"]),
    ],
)
def test_numbers_lists_and_dates_follow_the_language(language, expected):
    words = words_for(language)
    assert [
        words.number(1234.5, 1),
        *(words.number(value, 1, signed=True) for value in (-0.3, 0.3, -0.01)),
        words.short_number(6.50),
        words.join("abcd", 2),
        words.date("2027-01-02T09:00:00+00:00"),
    ] == expected
