"""Every key of a config file."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from classlens.configs.email import EmailSettings
from classlens.configs.methods import ALL_METHODS, MethodList
from classlens.configs.reading import ReadingSettings
from classlens.configs.rebalance import RebalanceSettings
from classlens.configs.running import PrefectServer, Runner, RunnerSettings, Schedule
from classlens.configs.settings import ConfigPath, Language, Name, OneOrMany

EVERY_SUBJECT = "*"
#: Keys that decide how a result is computed and delivered, but not what it is.
_DELIVERY_KEYS = {"output", "email", "schedule", "runner", "prefect", "rebalance"}


def _auto_or_number(value: object) -> object:
    if value in ("auto", None):
        return None
    if not str(value).isdecimal() or int(str(value)) < 1:
        raise ValueError("this is not a number of groups. Write `auto` or a whole number from 1")
    return value


def _by_subject(value: object) -> object:
    return value if isinstance(value, dict) else {EVERY_SUBJECT: value}


BandEdges = Annotated[tuple[float, ...], OneOrMany, Field(min_length=1, max_length=9)]


class Config(ReadingSettings):
    output: ConfigPath = Field(default=Path("out"), validate_default=True)
    language: Language = "en"
    standardise: Literal["zscore", "scale", "rank"] = "zscore"
    methods: MethodList = ALL_METHODS
    #: None lets each method choose.
    groups: Annotated[int | None, BeforeValidator(_auto_or_number)] = None
    seed: int = Field(default=0, ge=0)
    #: The marks at which grade bands begin: one list, or a list per subject.
    grade_bands: Annotated[dict[Name, BandEdges], BeforeValidator(_by_subject)] = {}
    #: The grade bands' names, the weakest first.
    band_names: Annotated[tuple[Name, ...], OneOrMany] = ()
    #: The weakest mark that passes: one, or one per subject.
    pass_mark: Annotated[dict[Name, float], BeforeValidator(_by_subject)] = {}
    #: The term that long-run progress is measured from. By default, up to three terms back.
    baseline: Name | None = None
    #: Subjects that are taught in ability sets.
    sets: Annotated[tuple[Name, ...], OneOrMany] = ()
    #: Facts about classes, such as stream or shift, by class name or `school/class`.
    class_attributes: dict[Name, dict[Name, Name]] = {}
    #: Classes chosen by ability, which are expected to differ.
    selective: Annotated[tuple[Name, ...], OneOrMany] = ()
    #: Labels the report as made from invented marks.
    invented: bool = False
    email: EmailSettings | None = None
    schedule: Schedule | None = None
    runner: Runner = Field(default_factory=RunnerSettings)
    prefect: PrefectServer | None = None
    rebalance: RebalanceSettings = Field(default_factory=RebalanceSettings)

    def report_settings(self) -> str:
        """The settings that shape the report, as JSON."""
        return self.model_dump_json(exclude=_DELIVERY_KEYS, by_alias=True)
