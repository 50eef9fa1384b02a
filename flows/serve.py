"""`classlens serve`: one process that keeps a Prefect server and the schedule running."""

from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from classlens.configs import Config
from classlens.flows.job import require_dask_if_asked
from classlens.flows.server.launch import prefect_server
from classlens.tasks.errors import RunError
from classlens.tasks.mail.timetable import load_timetable
from classlens.tasks.store.runs import check_output, state_folder
from classlens.tasks.terminal import print_status


def serve_schedule(config_path: Path, config: Config, ui_port: int) -> None:
    require_dask_if_asked(config)
    check_output(config.output)
    state = state_folder(config.output)
    try:
        only_one = FileLock(state / "serve.lock", mode=0o600).acquire(timeout=0)
    except Timeout:
        raise RunError(
            f"Another `classlens serve` is using {config.output}. Stop it first."
        ) from None
    # Its server has a home of its own, so that `classlens run` can still be used meanwhile.
    launch = prefect_server(state / "serve", config.prefect, schedules=True, ui_port=ui_port)
    with only_one, launch as server:
        load_timetable(config, datetime.now(UTC))
        print_status("Starting Prefect.")
        from classlens.flows.end_of_term import serve_deployments

        with server.connected():
            if ui_port and server.process:
                print_status(
                    f"Prefect's UI: http://127.0.0.1:{ui_port} (sign in with {server.login})"
                )
            serve_deployments(config_path, config)
