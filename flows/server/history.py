"""Keeps the private server's database from growing without bound."""

import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

#: Prefect's tables change from one version to the next, so each version gets a file of its own.
DATABASE = f"prefect-{version('prefect')}.db"

# A run's states and task runs go with it, by foreign key. Its log lines have no such key.
_PRUNE = """
PRAGMA foreign_keys = ON;
DELETE FROM flow_run WHERE id IN (
    SELECT id FROM (
        SELECT id, row_number() OVER (PARTITION BY flow_id ORDER BY updated DESC) AS age
        FROM flow_run WHERE state_type != 'SCHEDULED'
    ) WHERE age > {keep}
);
DELETE FROM log WHERE flow_run_id NOT IN (SELECT id FROM flow_run);
"""


def prune_history(home: Path, keep: int = 20) -> None:
    """Keeps the newest `keep` runs of each flow, and no database of another Prefect version."""
    for path in home.glob("prefect-[0-9]*.db*"):
        if not path.name.startswith(DATABASE):
            path.unlink()
    # Prefect saves each failed flow's error, whatever it is told, and nothing reads them again.
    for path in home.glob(f"storage/{'[0-9a-f]' * 32}"):
        path.unlink()
    with closing(sqlite3.connect(home / DATABASE, timeout=60)) as database:
        database.executescript(_PRUNE.format(keep=keep))
