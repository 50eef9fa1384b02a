"""Sentences, numbers and lists in the reader's language.

A message is its own English text, with {placeholders}. Every catalogue of a language, in
`locales/<language>/LC_MESSAGES/`, is read as it stands, so there is nothing to compile.
"""

from collections.abc import Iterable
from datetime import datetime
from functools import cache
from io import BytesIO
from pathlib import Path

from babel import Locale
from babel.dates import format_date
from babel.lists import format_list
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import get_decimal_symbol, get_group_symbol
from babel.support import Translations

from classlens.reports.saved.base import Note

LOCALES = Path(__file__).parent / "locales"


class Words:
    """One language. All that it returns is plain text, which templates escape."""

    def __init__(self, language: str) -> None:
        self.language = language
        # The English is British, in its dates and lists as in its spelling.
        self._locale = Locale.parse("en_GB" if language == "en" else language)
        self._catalogue = _read_catalogues(language)
        self._symbols = str.maketrans(
            {".": get_decimal_symbol(self._locale), ",": get_group_symbol(self._locale), "-": "−"}
        )

    def phrase(self, message: str) -> str:
        """Translate a message that has no placeholders, or that is only known at run time."""
        return self._catalogue.gettext(message) if message else ""

    def say(self, message: str, /, **values: object) -> str:
        return self.phrase(message).format(**values)

    def plural(self, one: str, many: str, count: int, /, **values: object) -> str:
        """Say the form that suits `count`, which fills the placeholder {n}."""
        return self._catalogue.ngettext(one, many, count).format(n=self.number(count), **values)

    def note(self, note: Note) -> str:
        return self.say(note.message, **note.values)

    def number(self, value: float, digits: int = 0, *, signed: bool = False) -> str:
        sign = "+" if signed and round(value, digits) else ""
        return f"{value:{sign}z,.{digits}f}".translate(self._symbols)

    def short_number(self, value: float) -> str:
        """With no trailing zeros, as for a tick or the edge of a grade band."""
        return f"{round(value, 3):z,.10g}".translate(self._symbols)

    def percent(self, share: float) -> str:
        return f"{share:.0%}"

    def date(self, moment: str) -> str:
        """The day of an ISO 8601 time."""
        return format_date(datetime.fromisoformat(moment), "long", self._locale)

    def join(self, items: Iterable[str], most: int | None = None) -> str:
        """'a, b and c'. Past `most` items, the rest are counted."""
        shown = list(items)
        if most is not None and len(shown) > most + 1:
            shown[most:] = [self.say("{count} others", count=self.number(len(shown) - most))]
        return format_list(shown, locale=self._locale)

    def classes(self, count: int) -> str:
        return self.plural("{n} class", "{n} classes", count)

    def students(self, count: int) -> str:
        return self.plural("{n} student", "{n} students", count)


@cache
def words_for(language: str) -> Words:
    return Words(language)


def capital(text: str) -> str:
    """Raise the first letter and, unlike `str.capitalize`, leave the rest alone."""
    return text[:1].upper() + text[1:]


def _read_catalogues(language: str) -> Translations:
    merged = Translations()
    for path in sorted((LOCALES / language / "LC_MESSAGES").glob("*.po")):
        compiled = BytesIO()
        write_mo(compiled, read_po(BytesIO(path.read_bytes()), locale=language))
        compiled.seek(0)
        merged = Translations(compiled).merge(merged)
    return merged
