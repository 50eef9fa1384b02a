"""The Prefect server behind a run. Only this package touches Prefect's internals."""
