"""The flows, the command line and the private Prefect server."""
