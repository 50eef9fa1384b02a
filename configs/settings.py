"""What every part of the config shares."""

import unicodedata
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo


class Settings(BaseModel):
    """Frozen, and strict about unknown keys, so that a typo is never a silent default."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, populate_by_name=True, defer_build=True
    )


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).resolve()


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


#: Lets a key that takes a list also take one bare value.
OneOrMany = BeforeValidator(_as_list)
#: A path written relative to the config file, held as an absolute one.
ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
#: A name that must match one in the exports, however its accents were typed.
Name = Annotated[str, AfterValidator(_composed)]
Language = Literal["en", "vi"]
