"""Progress goes to standard error, so that standard output holds only findings."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_SECONDS_BETWEEN_LINES = 3


def print_status(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def counted(items: Sequence[_Item], what: str) -> Iterator[_Item]:
    """Yields the items, and says how far it has got whenever they take a while."""
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            print_status(f"  {done} of {len(items)} {what}")
            last = time.monotonic()
        yield item
