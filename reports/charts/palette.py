"""Colours. A letter, a sign, a dash or a shade always goes with one."""

from functools import cache

INK = "#1d2733"
MUTED = "#566270"
FAINT = "#aab3bd"
GRID = "#e2e6ea"
WASH = "#f4f6f9"
WHITE = "#fff"
#: Draws the eye to one line or dot among many.
ACCENT = "#b03a64"
#: Classes that are in no group.
NEUTRAL = "#4a627c"
#: The shading of progress, from the most unusual loss to the most unusual gain.
PROGRESS = {-3: "#f3b27a", -2: "#f9d2ac", -1: "#fdeedd", 1: "#e3eefa", 2: "#bcd7f3", 3: "#8fbbe8"}

# Each is dark enough to carry white text.
_GROUPS = ("#2563a8", "#0e7a6b", "#ad5d08", "#8a4a9e", "#0b6f8f", "#66700f", "#7a5238", "#4b5563")
_DASHES = ("", "7 3", "2 3", "9 3 2 3")
_LIGHTEST, _DARKEST = (214, 225, 237), (30, 62, 100)


def key_colour(key: int) -> str:
    """The colour of the group with this `Group.key`, which is the same in every term."""
    return _GROUPS[key % len(_GROUPS)]


def key_dash(key: int) -> str:
    return _DASHES[key % len(_DASHES)]


@cache
def shades(count: int) -> tuple[str, ...]:
    """From light to dark, so that they still differ on a black-and-white print."""
    steps = [place / max(count - 1, 1) for place in range(count)]
    return tuple(
        "#"
        + "".join(
            f"{round(light + (dark - light) * step):02x}"
            for light, dark in zip(_LIGHTEST, _DARKEST, strict=True)
        )
        for step in steps
    )
