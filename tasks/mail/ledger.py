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

from classlens.configs.email import Recipient
from classlens.reports.saved.base import N_
from classlens.tasks.mail.message import safe_name
from classlens.tasks.mail.outcomes import NotSent, Outcome, Status, sentence
from classlens.tasks.store.files import write_atomically

_FORMAT = b'{"format": 1}\n'
_NO_ANSWER = N_(
    "No answer from the server is on record. Ask the recipient: if it arrived, change the ending "
    "of {path} to .sent; if not, delete that file and run again."
)
_UNWRITABLE = N_("The record of sent mail in {folder} could not be written: {reason}.")
_OTHER_FORMAT = N_(
    "{path} is damaged or from a newer classlens, so what was sent is not known. "
    "Upgrade classlens or, if no newer one has run here, delete that one file."
)


@dataclass(frozen=True)
class LedgerEntry:
    """One message's place in the ledger."""

    output: Path
    kind: Literal["reports", "notices"]
    #: What a report's term is filed under, or a notice's key.
    topic: str
    address: str
    #: The part of the report, as `part_name` gives it.
    part: str | None = None

    @property
    def is_sent(self) -> bool:
        return self._file("sent").exists() and not self._file("sending").exists()

    def earlier_outcome(self) -> Outcome | None:
        """None when the message has certainly never left."""
        if self.is_sent:
            return Outcome(self.address, Status.ALREADY_SENT)
        return self.unknown_outcome() if self._file("sending").exists() else None

    def unknown_outcome(self) -> Outcome:
        detail = sentence(_NO_ANSWER, path=self._file("sending"))
        return Outcome(self.address, Status.UNKNOWN, detail)

    def begin(self) -> None:
        """Raises `NotSent` unless the attempt is safely on disk."""
        facts = {
            "topic": self.topic,
            "address": self.address,
            "part": self.part,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        try:
            self._check_format()
            write_atomically(self._file("sending"), json.dumps(facts).encode())
            _flush_folder(self._file("sending").parent)
        except OSError as error:
            detail = sentence(_UNWRITABLE, folder=self._folder, reason=error.strerror)
            raise NotSent(detail, status=Status.UNRECORDED) from None

    def confirm(self) -> None:
        self._file("sending").replace(self._file("sent"))

    def withdraw(self) -> None:
        self._file("sending").unlink()

    @property
    def _folder(self) -> Path:
        return ledger_folder(self.output)

    def _file(self, state: Literal["sending", "sent"]) -> Path:
        name = safe_name(addressee(self.address, self.part))
        return self._folder / self.kind / safe_name(self.topic) / f"{name}.{state}"

    def _check_format(self) -> None:
        marker = self._folder / "format.json"
        if not marker.exists():
            write_atomically(marker, _FORMAT)
        elif marker.read_bytes().split() != _FORMAT.split():
            raise NotSent(sentence(_OTHER_FORMAT, path=marker), status=Status.UNRECORDED)


def ledger_folder(output: Path) -> Path:
    return output / "state" / "mail"


def last_sent(output: Path, topic: str) -> str | None:
    """When a term's mail last left, as an ISO time."""
    records = (ledger_folder(output) / "reports" / safe_name(topic)).glob("*.sen*")
    times = [record.stat().st_mtime for record in records]
    return datetime.fromtimestamp(max(times), UTC).isoformat() if times else None


def part_name(recipient: Recipient, school: str | None) -> str | None:
    """Tells apart the listings of one address. None for the whole report."""
    lists = {"year": recipient.year, "subject": recipient.subject}
    parts = [] if recipient.school is None else [school or ""]
    parts += [f"{key} {' + '.join(sorted(names)).lower()}" for key, names in lists.items() if names]
    return " - ".join(parts) if parts else None


def addressee(address: str, part: str | None) -> str:
    return address.lower() if part is None else f"{address.lower()} ({part})"


def _flush_folder(folder: Path) -> None:
    """Makes a new file's name outlast a power cut. Windows and some network drives cannot."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
