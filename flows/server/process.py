"""The private Prefect server's own process. It ends when its standard input closes.

That happens when the process that started it ends in any way, a kill included, on every OS.
"""

import asyncio
import gc
import os
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from classlens.flows.server.history import prune_history

if TYPE_CHECKING:
    from uvicorn import Server

_SECONDS_TO_STOP = 20
_SECONDS_BETWEEN_LOOKS = 0.01
_SECONDS_BETWEEN_PRUNINGS = 3600

_serving = threading.Event()


async def _serve(port: int, *, schedules: bool) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    threading.Thread(target=_end_with_parent, args=[loop, stop], daemon=True).start()
    await (_serve_schedules if schedules else _serve_one_run)(port, stop)
    os._exit(0)  # all is saved; unloading Prefect would keep the command waiting


def _end_with_parent(loop: asyncio.AbstractEventLoop, stop: asyncio.Event) -> None:
    if os.name == "nt":
        _serving.wait()  # there, a blocked read of a pipe can hang the loading of a library
    asked_to_stop = os.read(sys.stdin.fileno(), 1)
    if asked_to_stop and _serving.is_set():
        loop.call_soon_threadsafe(stop.set)
        time.sleep(_SECONDS_TO_STOP)
    os._exit(0)


async def _serve_schedules(port: int, stop: asyncio.Event) -> None:
    """Prefect's whole server, with its scheduler and, if asked for, its UI."""
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface

    await provide_database_interface().create_db()
    pruning = asyncio.create_task(_keep_pruning())
    server = _web_server(create_app(), port, lifespan="on")
    serving = asyncio.create_task(server.serve())
    await _wait_for(stop, serving)
    pruning.cancel()
    server.should_exit = True
    await serving


async def _keep_pruning() -> None:
    while True:
        await asyncio.to_thread(prune_history, Path())
        await asyncio.sleep(_SECONDS_BETWEEN_PRUNINGS)


async def _serve_one_run(port: int, stop: asyncio.Event) -> None:
    """Prefect's API and its recorder of task runs. The other services only slow start and stop."""
    from prefect.server import api
    from prefect.server.services.task_run_recorder import TaskRunRecorder

    # FastAPI prepares each router when a request first passes it, so those of a run go first.
    first = (api.flows, api.flow_runs, api.admin, api.events, api.logs)
    routers = (*(module.router for module in first), *api.server.API_ROUTERS)
    api.server.API_ROUTERS = tuple({id(router): router for router in routers}.values())  # type: ignore[assignment]

    await _create_tables()
    prune_history(Path())
    recorder: Any = TaskRunRecorder()  # type: ignore[no-untyped-call]
    recording = asyncio.create_task(recorder.start())
    server = _web_server(api.server.create_app(ephemeral=True), port, lifespan="off")
    await _wait_for(stop, asyncio.create_task(server.serve()))

    for connection in list(server.server_state.connections):
        connection.shutdown()
    # The last task states are still on their way, from the socket through a queue.
    while server.server_state.tasks or not recorder.consumer.subscription._queue.empty():
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
    await recorder.stop()
    await recording


async def _create_tables() -> None:
    """Replaying Prefect's migrations would take longer than all the rest of a run."""
    from prefect.server.database import provide_database_interface

    database = provide_database_interface()
    for table in database.Base.metadata.tables.values():
        table.indexes = set({index.name: index for index in table.indexes}.values())  # one repeats
    async with (await database.engine()).begin() as connection:
        await connection.run_sync(database.Base.metadata.create_all)


def _web_server(app: Any, port: int, *, lifespan: Literal["on", "off"]) -> "Server":
    from uvicorn import Config, Server

    config = Config(
        app, "127.0.0.1", port, lifespan=lifespan, log_level="error", ws_per_message_deflate=False
    )
    gc.freeze()
    gc.enable()
    _serving.set()
    return Server(config)


async def _wait_for(stop: asyncio.Event, serving: asyncio.Task[None]) -> None:
    """Until told to stop, or until the web server fails."""
    serving.add_done_callback(lambda _: stop.set())
    await stop.wait()


if __name__ == "__main__":
    gc.disable()  # importing makes a million objects and no garbage
    asyncio.run(_serve(int(sys.argv[1]), schedules=sys.argv[2] == "schedules"))
