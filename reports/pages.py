"""Fills the Jinja templates. All but `*.txt.jinja` escape what is put into them."""

from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from classlens.reports.charts.palette import PROGRESS
from classlens.reports.language import words_for
from classlens.reports.tables import cell_text

#: A template is named by its path in this package, as in `templates/base.html.jinja`.
ROOT = Path(__file__).parent


def render_page(template: str, language: str, /, **context: object) -> str:
    """Templates can call `say` and `plural`, and the rest of `Words` through `words`."""
    return _environment(language).get_template(template).render(context)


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
    environment.filters.update(
        cell_text=partial(cell_text, words=words),
    )
    environment.tests["kind"] = lambda value, name: type(value).__name__ == name
    return environment
