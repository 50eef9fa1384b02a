"""Tells when two spellings are one name."""

import re
import unicodedata
from collections import Counter


class _PlainLetters(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        letter = chr(code).lower()[0].replace("đ", "d")
        base = unicodedata.normalize("NFKD", letter)[0]
        is_kept = unicodedata.category(letter)[0] in "LMN" or letter in "%#+"
        self[code] = (base if base.isascii() else letter) if is_kept else " "
        return self[code]


_PLAIN_LETTERS = _PlainLetters()


def fold(text: str) -> str:
    """Lower case, without accents or punctuation. Each character keeps its position."""
    return text.translate(_PLAIN_LETTERS)


def squeeze(text: str) -> str:
    """What two spellings of one name have in common."""
    return fold(text).replace(" ", "")


def name_key(text: str) -> str:
    """As `squeeze`, but numbers stay what they are: `1 1` is not `11`, and `-1` is not `1`."""
    sign = "-" if re.match(r"[-−]\d", text) else ""
    return sign + re.sub(r"(?<=\d) +(?=\d)", ".", fold(text)).replace(" ", "")


def accents(text: str) -> Counter[str]:
    """Wherever they stand, since Hóa and Hoá are one word."""
    return Counter(filter(unicodedata.combining, unicodedata.normalize("NFD", text)))
