"""Which messages have gone: one small file for each, under `<output>/state/mail/`.

`NAME.sending` is written just before the server is asked to accept a message. It is then renamed
to `NAME.sent`, or removed. Neither of those steps needs free space, and whenever the run dies, a
message that may have left has one of the two files.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from classlens.tasks.mail.letters import safe_name
from classlens.tasks.mail.outcomes import NotSent, Outcome, Status
from classlens.tasks.store.files import write_atomically

_FORMAT = b'{"format": 1}\n'


@dataclass(frozen=True)
class Record:
    """One message's place in the ledger."""

    output: Path
    kind: Literal["reports", "notices"]
    #: A report's term, or a notice's key.
    topic: str
    address: str
    school: str | None = None

    @property
    def is_sent(self) -> bool:
        return self._file("sent").exists() and not self._file("sending").exists()

    def earlier_outcome(self) -> Outcome | None:
        """None when the message has certainly never left."""
        if self.is_sent:
            return Outcome(self.address, Status.ALREADY_SENT)
        return self.unknown_outcome() if self._file("sending").exists() else None

    def unknown_outcome(self) -> Outcome:
        return Outcome(
            self.address,
            Status.UNKNOWN,
            f"No answer from the server is on record. Ask the recipient: if it arrived, change the "
            f"ending of {self._file('sending')} to .sent; if not, delete that file and run again.",
        )

    def begin(self) -> None:
        """Raises `NotSent` unless the attempt is safely on disk."""
        facts = {
            "topic": self.topic,
            "address": self.address,
            "school": self.school,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        try:
            self._check_format()
            write_atomically(self._file("sending"), json.dumps(facts).encode())
            _flush_folder(self._file("sending").parent)
        except OSError as error:
            raise NotSent(
                f"The record of sent mail in {self._folder} could not be written: {error.strerror}."
            ) from None

    def confirm(self) -> None:
        self._file("sending").replace(self._file("sent"))

    def withdraw(self) -> None:
        self._file("sending").unlink()

    @property
    def _folder(self) -> Path:
        return self.output / "state" / "mail"

    def _file(self, state: Literal["sending", "sent"]) -> Path:
        name = safe_name(addressee(self.address, self.school))
        return self._folder / self.kind / safe_name(self.topic) / f"{name}.{state}"

    def _check_format(self) -> None:
        marker = self._folder / "format.json"
        if not marker.exists():
            write_atomically(marker, _FORMAT)
        elif marker.read_bytes().split() != _FORMAT.split():
            raise NotSent(
                f"{marker} is damaged or from a newer classlens, so what was sent is not known. "
                "Upgrade classlens or, if no newer one has run here, delete that one file."
            )


def addressee(address: str, school: str | None) -> str:
    return address.lower() if school is None else f"{address.lower()} ({school})"


def _flush_folder(folder: Path) -> None:
    """Makes a new file's name outlast a power cut. Windows and some network drives cannot."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
