"""The flows, the command line and the private Prefect server."""

import classlens.tasks  # noqa: F401 (switches Prefect's telemetry off)
