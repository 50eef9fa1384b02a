"""The settings that decide how exports are read."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from classlens.configs.scale import Scale
from classlens.configs.settings import Name, OneOrMany, Settings


class ReadingSettings(Settings):
    #: The folder that holds the config file; set by the loader, not a key of the file.
    folder: Path = Field(default=Path(), exclude=True)
    exports: Annotated[tuple[str, ...], OneOrMany, Field(min_length=1)]
    scale: Scale | Literal["observed"] | None = None
    school: Name | None = None
    subjects: Annotated[tuple[Name, ...], OneOrMany] = ()
    terms: Annotated[tuple[Name, ...], OneOrMany] = ()
    compare_within: Annotated[tuple[Literal["school", "year"], ...], OneOrMany] = ("school", "year")
    on_bad_marks: Literal["stop", "drop"] = "stop"
    min_class_size: int = Field(default=10, ge=2)
