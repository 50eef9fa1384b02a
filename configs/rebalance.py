"""What a proposal for new classes must respect."""

from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from classlens.configs.settings import ConfigPath, Name, OneOrMany, Settings

#: The key of `classes` that stands for every year group.
EVERY_YEAR = "all"


def _several(students: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(students)) < 2:
        raise ValueError("a set needs two or more different students. Write it as [id, id]")
    return students


def _list_of_sets(value: object) -> object:
    is_one_set = isinstance(value, list) and value and all(isinstance(v, str) for v in value)
    return [value] if is_one_set else value


def _bare_student(value: object) -> object:
    return {"student": value} if isinstance(value, str) else value


def _by_year(value: object) -> object:
    return value if isinstance(value, dict) else {EVERY_YEAR: value}


StudentSets = Annotated[
    tuple[Annotated[tuple[Name, ...], AfterValidator(_several)], ...],
    BeforeValidator(_list_of_sets),
]


class Pin(Settings):
    student: Name = Field(repr=False)
    #: None: the class that the student is in now.
    to_class: Name | None = Field(default=None, alias="class")


class RebalanceSettings(Settings):
    """`together`, `apart` and `pinned` hold student ids, which only the terminal may show."""

    #: The most students moved, over all schools and years. None: as many as it takes.
    max_moves: int | None = Field(default=None, ge=0)
    together: StudentSets = Field(default=(), repr=False)
    apart: StudentSets = Field(default=(), repr=False)
    pinned: Annotated[tuple[Annotated[Pin, BeforeValidator(_bare_student)], ...], OneOrMany] = ()
    #: A CSV file with more rules of those three kinds.
    rules: ConfigPath | None = None
    #: Classes that keep their students and take no others.
    leave_out: Annotated[tuple[Name, ...], OneOrMany] = ()
    #: Also mix the classes that the config marks as `selective`.
    include_selective: bool = False
    min_size: PositiveInt | None = None
    max_size: PositiveInt | None = None
    #: The new number of classes: one number for every year group, or one per year.
    classes: Annotated[dict[Name, PositiveInt], BeforeValidator(_by_year)] = Field(default={})
    #: Columns of the exports, such as gender, to spread evenly as well.
    balance_on: Annotated[tuple[Name, ...], OneOrMany] = ()

    @model_validator(mode="after")
    def _sizes_in_order(self) -> Self:
        if self.min_size and self.max_size and self.min_size > self.max_size:
            raise ValueError(
                f"min_size {self.min_size} is above max_size {self.max_size}. Swap them"
            )
        return self
