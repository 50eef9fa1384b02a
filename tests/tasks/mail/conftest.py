import pytest
from kits.mailbox_server import Mailbox

from classlens.tasks.mail import courier


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(courier, "RETRY_PAUSES", (0, 0))


@pytest.fixture
def mailbox():
    with Mailbox() as server:
        yield server
