"""The private Prefect server's own process. It ends when its standard input closes.

That happens when the process that started it ends in any way, a kill included, on every OS.
"""

import asyncio
import gc
import os
import sys
import threading
import time

_SECONDS_TO_STOP = 20
# Lets the last task states, already received, reach the recorder before it writes and stops.
_SECONDS_TO_SETTLE = 0.05

_serving, _stop = threading.Event(), threading.Event()


def _end_with_parent() -> None:
    asked_to_stop = os.read(sys.stdin.fileno(), 1)
    if asked_to_stop and _serving.is_set():
        _stop.set()
        time.sleep(_SECONDS_TO_STOP)
    os._exit(0)


async def _create_tables(*, schedules: bool) -> None:
    from prefect.server.database import provide_database_interface

    database = provide_database_interface()
    if schedules:
        await database.create_db()
        return
    # Replaying Prefect's migrations takes longer than all the rest of a run. A run's database
    # belongs to one Prefect version and needs only the tables, so they are made directly.
    for table in database.Base.metadata.tables.values():
        table.indexes = set({index.name: index for index in table.indexes}.values())  # one repeats
    async with (await database.engine()).begin() as connection:
        await connection.run_sync(database.Base.metadata.create_all)


async def _serve(port: int, *, schedules: bool) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    await _create_tables(schedules=schedules)
    app = create_app(ephemeral=not schedules)
    server = uvicorn.Server(
        uvicorn.Config(
            app, host="127.0.0.1", port=port, log_level="error", ws_per_message_deflate=False
        )
    )
    gc.freeze()
    gc.enable()
    serving = asyncio.create_task(server.serve())
    _serving.set()
    while not (_stop.is_set() or serving.done()):
        await asyncio.sleep(_SECONDS_TO_SETTLE)
    await asyncio.sleep(_SECONDS_TO_SETTLE)
    server.should_exit = True
    await serving
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()  # importing makes a million objects and no garbage
    asyncio.run(_serve(int(sys.argv[1]), schedules=sys.argv[2] == "schedules"))
