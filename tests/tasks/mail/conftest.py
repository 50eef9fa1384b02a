import pytest
from kits.mail import Office
from kits.mailbox_server import Mailbox

from classlens.tasks.mail import smtp


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that a sender would have waited."""
    waited = []
    monkeypatch.setattr(smtp, "sleep", waited.append)
    return waited


@pytest.fixture
def mailbox():
    with Mailbox() as server:
        yield server


@pytest.fixture
def office(tmp_path, mailbox):
    return Office(tmp_path, mailbox)
