"""What was read and left out, in a form that the report can translate."""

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
    values: dict[str, str | int] = {}
    #: True when someone should look; such notes reach the first screen and the run's summary.
    warning: bool = False
    #: The school that it concerns. None: all of them, so it must not name any one's data.
    school: str | None = None

    def __str__(self) -> str:
        return self.message.format(**self.values)


class FileCounts(Saved):
    """What one file gave for one school, in counts to match against the grade system."""

    file: str
    school: str
    terms: tuple[str, ...]
    subjects: tuple[str, ...]
    classes: int
    students: int
    marks: int
    #: Blank, absent, exempt or withdrawn.
    missing: int
    notes: tuple[Note, ...] = ()


class HeldFile(Saved):
    """A faulty file in a district. Its school gets no report; the other schools do."""

    file: str
    #: None when the file is too damaged to tell.
    school: str | None
    faults: int
