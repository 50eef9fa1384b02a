"""A method's options as data, and their checking. Values may arrive as text."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

#: Checked options, with every default that applies filled in. Plain JSON.
Options = Mapping[str, Any]

_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def known_word(given: object, valid: Collection[str], what: str) -> str:
    """The valid word that `given` spells, in any letter case; else an error with the nearest."""
    word = str(given).strip().lower().replace("-", "_").replace(" ", "_")
    if word in valid:
        return word
    nearest = get_close_matches(word, valid, n=1)
    hint = f"Did you mean '{nearest[0]}'? " if nearest else ""
    raise ValueError(f"'{given}' is not {what}. {hint}Use one of: {', '.join(valid)}.")


@dataclass(frozen=True)
class Option:
    """One option: a switch if its default is one, else a word, a number or either."""

    #: None for an option that does nothing, and is not saved, unless it is given.
    default: str | bool | int | float | None
    choices: tuple[str, ...] = ()
    #: The least and the greatest number allowed.
    limits: tuple[float, float] | None = None
    whole: bool = False
    #: Earlier options that would contradict this one.
    not_with: tuple[str, ...] = ()
    #: An earlier option, and the values of it beside which this one means something.
    only_with: tuple[str, tuple[str, ...]] | None = None
    #: Why the choices are so few, where a user would expect more.
    because: str = ""

    def read(self, given: object, name: str) -> str | bool | int | float:
        if isinstance(self.default, bool):
            return _SWITCH[known_word(given, _SWITCH, f"a value for {name}")]
        if self.limits is None or (self.choices and str(given).strip()[:1].isalpha()):
            kind = "a number or a choice" if self.limits else "a choice"
            return known_word(given, self.choices, f"{kind} for {name}{self.because}")
        least, greatest = self.limits
        try:
            number = int(str(given)) if self.whole else float(str(given))
        except ValueError:
            number = math.nan
        if not least <= number <= greatest:
            kind = "a whole number" if self.whole else "a number"
            raise ValueError(f"{name} cannot be '{given}'. Use {kind} from {least} to {greatest}.")
        return number


def read_options(
    method: str, known: Mapping[str, Option], given: Mapping[str, object]
) -> dict[str, Any]:
    """Check `given` against a method's options, and fill in the defaults that apply."""
    if given and not known:
        raise ValueError(f"{method} has no options. Remove {', '.join(map(str, given))}.")
    given = {known_word(key, known, f"an option of {method}"): given[key] for key in given}
    options: dict[str, Any] = {}
    for key, option in known.items():
        if option.only_with and options.get(option.only_with[0]) not in option.only_with[1]:
            if key in given:
                other, values = option.only_with
                raise ValueError(
                    f"{key} means nothing to {method} with this {other}. "
                    f"Remove it, or set {other} to one of: {', '.join(values)}."
                )
        elif key in given:
            if clashes := [other for other in option.not_with if other in given]:
                raise ValueError(f"{method} cannot have both {clashes[0]} and {key}. Remove one.")
            options[key] = option.read(given[key], f"{method}'s {key}")
        elif option.default is not None:
            options[key] = option.default
    return options
