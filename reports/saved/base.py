"""What every saved value is, and notes in a form that the report can translate."""

from pydantic import BaseModel, ConfigDict


class Saved(BaseModel):
    """Part of the saved result."""

    model_config = ConfigDict(
        frozen=True,
        populate_by_name=True,
        serialize_by_alias=True,
        allow_inf_nan=False,
        defer_build=True,
    )


def N_(message: str) -> str:
    """Marks a message for Babel. The report translates it."""
    return message


class Note(Saved):
    """An English sentence with {placeholders}, which is also its key in the catalogues.

    No value is ever a student's name, id or mark.
    """

    message: str
    #: What kind of note it is, for code that must tell them apart.
    code: str = ""
    values: dict[str, str | int] = {}
    #: True when someone should look; such notes reach the first screen and the run's summary.
    warning: bool = False
    #: The school that it concerns. None: all of them, so it must not name any one's data.
    school: str | None = None
    #: Whether it may leave the operator's hands. Such a note names no file, sheet or column.
    for_recipients: bool = False

    def __str__(self) -> str:
        return self.message.format(**self.values)
