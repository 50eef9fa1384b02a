"""The scale that marks are given on."""

from typing import Self

from pydantic import model_validator

from classlens.configs.settings import Settings


class Scale(Settings):
    """`worst` exceeds `best` where low marks are good."""

    worst: float
    best: float
    #: The number that each letter grade stands for; empty for numeric marks.
    letters: dict[str, float] = {}

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.worst == self.best:
            raise ValueError("worst and best are equal. Give the two ends of the scale")
        return self
