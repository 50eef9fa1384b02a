"""What became of each message."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    SENT = "sent"
    ALREADY_SENT = "already sent"
    #: Written as a file only, because sending is off or not set up.
    SAVED = "saved"
    HELD = "held"
    REFUSED = "refused"
    #: The server may have taken it. Only a person may decide to send it again.
    UNKNOWN = "unknown"
    FAILED = "failed"


_WORDING = {
    Status.SENT: "Mail to {} was sent.",
    Status.ALREADY_SENT: "Mail to {} was sent earlier, and not again.",
    Status.SAVED: "Mail to {} was saved, not sent.",
    Status.HELD: "Mail to {} is held back.",
    Status.REFUSED: "Mail to {} was refused.",
    Status.UNKNOWN: "Mail to {} may or may not have arrived.",
    Status.FAILED: "Mail to {} was not sent.",
}


@dataclass(frozen=True)
class Outcome:
    address: str
    status: Status
    #: Whole sentences: the cause, and what to do.
    detail: str = ""

    @property
    def line(self) -> str:
        return f"{_WORDING[self.status].format(self.address)} {self.detail}".strip()


@dataclass(frozen=True)
class Delivery:
    outcomes: tuple[Outcome, ...] = ()

    @property
    def ok(self) -> bool:
        """Nothing went wrong. Mail that was held or only saved was meant to be."""
        troubles = {Status.REFUSED, Status.UNKNOWN, Status.FAILED}
        return all(outcome.status not in troubles for outcome in self.outcomes)

    @property
    def lines(self) -> list[str]:
        return [outcome.line for outcome in self.outcomes]


class NotSent(Exception):
    """The message certainly did not leave. The text is for the user, and holds no secret."""

    def __init__(
        self, detail: str, *, status: Status = Status.FAILED, passing: bool = False
    ) -> None:
        super().__init__(detail)
        self.status = status
        #: Whether another try in a moment might work.
        self.passing = passing

    def outcome(self, address: str) -> Outcome:
        return Outcome(address, self.status, str(self))
