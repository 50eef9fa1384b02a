"""Fills the Jinja templates. All but `*.txt.jinja` escape what is put into them."""

import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape

from classlens.reports.charts.palette import PROGRESS
from classlens.reports.charts.svg import to_svg
from classlens.reports.language import words_for
from classlens.reports.tables import Link, cell_text

#: A template is named by its path in this package, as in `templates/base.html.jinja`.
ROOT = Path(__file__).parent


def render_page(template: str, language: str, /, **context: object) -> str:
    """Templates can call `say` and `plural`, and the rest of `Words` through `words`."""
    return _environment(language).get_template(template).render(context)


def linked(text: str, links: Sequence[Link]) -> str:
    """The text, with a link wherever one of those names stands as a whole word."""
    targets = {name: target for name, target in links if target and name in text}
    if not targets:
        return text
    names = "|".join(map(re.escape, sorted(targets, key=len, reverse=True)))
    # A class called 1 is no part of 1.5 or 5.1.
    parts = re.split(rf"(?<![\w.,])({names})(?!\w|[.,]\d)", text)
    parts[1::2] = [
        Markup(f'<a href="{escape(targets[name])}">{escape(name)}</a>') for name in parts[1::2]
    ]
    return Markup().join(parts)


@cache
def _environment(language: str) -> Environment:
    words = words_for(language)
    environment = Environment(
        loader=FileSystemLoader(ROOT),
        autoescape=select_autoescape((), disabled_extensions=["txt.jinja"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(words=words, say=words.say, plural=words.plural, zip=zip)
    environment.globals["progress_colours"] = PROGRESS
    environment.filters.update(cell_text=partial(cell_text, words=words), linked=linked, svg=to_svg)
    environment.tests["kind"] = lambda value, name: type(value).__name__ == name
    return environment
