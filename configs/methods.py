"""The config's `methods` key: `all`, or a list of ids and of `{name: id, option: value}`."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, JsonValue, model_validator

from classlens.algorithms.registry import METHODS, resolve
from classlens.configs.settings import OneOrMany, Settings


class MethodChoice(Settings):
    """One method to run, with every option that applies to it."""

    name: str
    options: dict[str, JsonValue]
    #: Its key in the results: the id, with what sets it apart if the id is listed twice.
    label: str

    @model_validator(mode="before")
    @classmethod
    def _from_config(cls, entry: object) -> object:
        given: dict[str, Any] = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
        if not isinstance(given.get("name"), str):
            raise ValueError(
                "This entry names no method. "
                "Write an id such as ward, or {name: average, distance: chebyshev}."
            )
        if isinstance(given.get("options"), Mapping):
            # The form in which a run saves its config. The label is always worked out afresh.
            given.pop("label", None)
            given |= given.pop("options")
        name, options = resolve(given.pop("name"), given)
        return {"name": name, "options": options, "label": name}

    def _described(self) -> "MethodChoice":
        known = METHODS[self.name].all_options
        changes = ", ".join(
            f"{key}={str(value).lower()}"
            for key, value in self.options.items()
            if value != known[key].default
        )
        return self.model_copy(update={"label": f"{self.name}({changes})"}) if changes else self


def _spell_out_all(entries: list[object]) -> list[object]:
    if not entries:
        raise ValueError("No method is listed. Write all, or a list such as [ward, kmeans].")
    is_all = [str(entry).strip().lower() == "all" for entry in entries]
    if not any(is_all):
        return entries
    # Other entries keep their places, so that a fault in one is reported at its own line.
    first, *rest = METHODS
    return [first if every else entry for entry, every in zip(entries, is_all, strict=True)] + rest


def _label(choices: tuple[MethodChoice, ...]) -> tuple[MethodChoice, ...]:
    distinct = [choice for place, choice in enumerate(choices) if choice not in choices[:place]]
    listed = Counter(choice.name for choice in distinct)
    return tuple(choice._described() if listed[choice.name] > 1 else choice for choice in distinct)


MethodList = Annotated[
    tuple[MethodChoice, ...], BeforeValidator(_spell_out_all), OneOrMany, AfterValidator(_label)
]

ALL_METHODS = tuple(
    MethodChoice.model_construct(name=name, options=resolve(name, {})[1], label=name)
    for name in METHODS
)
