import os

for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(name, "1")

import tempfile  # noqa: E402
from pathlib import Path  # noqa: E402

import pytest  # noqa: E402

from classlens.flows.server.launch import prefect_server  # noqa: E402 (also switches telemetry off)

_home = tempfile.TemporaryDirectory(prefix="classlens-tests-")
os.environ["PREFECT_HOME"] = _home.name


@pytest.fixture(scope="session")
def prefect():
    """The product's own private Prefect server, for flows that tests call directly."""
    with prefect_server(Path(_home.name)) as server, server.connected():
        yield server


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "prefect" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
