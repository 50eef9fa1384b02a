"""What became of each message, in notes that the operator's mail can translate."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from classlens.reports.saved.base import N_, Note


class Status(StrEnum):
    SENT = "sent"
    ALREADY_SENT = "already sent"
    #: Written as a file only, because sending is off or not set up.
    SAVED = "saved"
    #: The newest term in the exports comes before one that was mailed.
    NOT_OWED = "not owed"
    #: The term has no marks in the recipient's part, as when a subject has ended.
    EMPTY = "empty"
    #: No scheduled date is for this term.
    NOT_DUE = "not due"
    HELD = "held"
    REFUSED = "refused"
    #: The server may have taken it. Only a person may decide to send it again.
    UNKNOWN = "unknown"
    #: Not sent, because the ledger could not take it.
    UNRECORDED = "unrecorded"
    FAILED = "failed"


FAILURES = frozenset({Status.REFUSED, Status.UNKNOWN, Status.UNRECORDED, Status.FAILED})

_WORDING = {
    Status.SENT: N_("Mail to {address} was sent."),
    Status.ALREADY_SENT: N_("Mail to {address} was sent earlier, and not again."),
    Status.SAVED: N_("Mail to {address} was saved, not sent."),
    Status.NOT_OWED: N_("There is no mail for {address}."),
    Status.EMPTY: N_("There is no mail for {address}."),
    Status.NOT_DUE: N_("Mail to {address} waits for its term and date."),
    Status.HELD: N_("Mail to {address} is held back."),
    Status.REFUSED: N_("Mail to {address} was refused."),
    Status.UNKNOWN: N_("Mail to {address} may or may not have arrived."),
    Status.UNRECORDED: N_("Mail to {address} was not sent."),
    Status.FAILED: N_("Mail to {address} was not sent."),
}

#: Sentences that are shown together.
OperatorLine = tuple[Note, ...]
#: When another try might work: a broken connection may mend at once, a server's limit takes longer.
Retry = Literal["never", "soon", "later"]


def sentence(message: str, /, **values: object) -> Note:
    return Note(message=message, values={name: str(value) for name, value in values.items()})


def untranslated(text: str) -> OperatorLine:
    return (sentence("{text}", text=text),)


def in_english(line: OperatorLine) -> str:
    return " ".join(map(str, line))


@dataclass(frozen=True)
class Outcome:
    address: str
    status: Status
    #: The cause, and what to do.
    detail: Note | None = None

    @property
    def line(self) -> OperatorLine:
        headline = sentence(_WORDING[self.status], address=self.address)
        return (headline, self.detail) if self.detail else (headline,)


@dataclass(frozen=True)
class Delivery:
    outcomes: tuple[Outcome, ...] = ()

    @property
    def ok(self) -> bool:
        """Nothing went wrong. Mail that was held or only saved was meant to be."""
        return all(outcome.status not in FAILURES for outcome in self.outcomes)

    @property
    def lines(self) -> list[str]:
        return [in_english(outcome.line) for outcome in self.outcomes]


class NotSent(Exception):
    """The message certainly did not leave. The text is for the user, and holds no secret."""

    def __init__(
        self, detail: Note, *, status: Status = Status.FAILED, retry: Retry = "never"
    ) -> None:
        super().__init__(str(detail))
        self.detail, self.status, self.retry = detail, status, retry

    def outcome(self, address: str) -> Outcome:
        return Outcome(address, self.status, self.detail)
