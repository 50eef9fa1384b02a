"""Removes what a school need not keep. The record of sent mail always stays."""

from pathlib import Path

from classlens.tasks.store.runs import MARKS_FILE, list_runs, state_folder


def purgeable(output: Path, keep: int) -> list[Path]:
    """All but the newest `keep` runs; caches; Prefect's history; all that is about one student."""
    runs = list_runs(output)
    state = state_folder(output)
    paths = [
        *(run.folder for run in runs[:-keep]),
        *(run.folder / MARKS_FILE for run in runs[-keep:]),
        output / "runs" / ".draft",
        output / "rebalance",
        output / "mail",
        state / "cache",
        state / "dask",
        state / "prefect",
    ]
    return [path for path in paths if path.exists()]
