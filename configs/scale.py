"""The scale that marks are given on."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, TypeAdapter, model_validator

from classlens.configs.settings import Name, Settings

#: The key that gives the scale of every subject that has none of its own.
OTHER_SUBJECTS = "default"
#: The usual four-point table. E is the failing grade where F is not used.
GRADE_POINTS = {
    "A+": 4.3, "A": 4.0, "A-": 3.7, "B+": 3.3, "B": 3.0, "B-": 2.7, "C+": 2.3,
    "C": 2.0, "C-": 1.7, "D+": 1.3, "D": 1.0, "D-": 0.7, "E": 0.0, "F": 0.0,
}  # fmt: skip
GCSE_GRADES = {"U": 0.0} | {str(grade): float(grade) for grade in range(1, 10)}


class Scale(Settings):
    """`worst` exceeds `best` where low marks are good."""

    worst: float
    best: float
    #: The number that each letter grade stands for; empty for numeric marks.
    letters: dict[Name, float] = {}

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.worst == self.best:
            raise ValueError("worst and best are equal. Give the two ends of the scale")
        if not all(self.low <= points <= self.high for points in self.letters.values()):
            raise ValueError("a letter's number is outside the scale. Widen worst and best")
        return self

    @classmethod
    def of_letters(cls, letters: dict[str, float]) -> Self:
        return cls(worst=min(letters.values()), best=max(letters.values()), letters=letters)

    @property
    def is_gcse(self) -> bool:
        return self.letters == GCSE_GRADES

    @property
    def direction(self) -> int:
        """1 where high marks are good, -1 where low ones are."""
        return 1 if self.best > self.worst else -1

    @property
    def low(self) -> float:
        return min(self.worst, self.best)

    @property
    def high(self) -> float:
        return max(self.worst, self.best)


PERCENT = Scale(worst=0, best=100)


class ObservedScale(Scale):
    """Round numbers beyond the lowest and highest marks, which mean nothing to the school."""

    #: Round marks that cut the students into roughly four parts, to serve as grade bands.
    quarters: tuple[float, ...] = ()


StatedScale = Scale | Literal["letters", "observed"]


def _one_scale(value: object) -> object:
    if isinstance(value, dict):
        return Scale.model_validate(value)
    if value == "gcse":
        return Scale.of_letters(GCSE_GRADES)
    if isinstance(value, Scale) or value in ("letters", "observed"):
        return value
    raise ValueError(
        "this is not a scale. Write its two ends, as in {worst: 0, best: 10}, "
        "or `letters`, `gcse` or `observed`"
    )


def _one_or_per_subject(value: object) -> object:
    """Picks the form first, so that a mistake is reported once and not for every form."""
    if isinstance(value, dict) and value and not value.keys() & {"worst", "best"}:
        entry = Annotated[StatedScale, BeforeValidator(_one_scale)]
        return TypeAdapter(dict[Name, entry]).validate_python(value)
    return None if value is None else _one_scale(value)


ScaleSetting = Annotated[
    StatedScale | dict[str, StatedScale] | None, BeforeValidator(_one_or_per_subject)
]
