"""Gives flows a Prefect server: a private one on loopback, or the one that the config names."""

import logging
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from classlens.configs.running import PrefectServer
from classlens.flows.server.history import DATABASE
from classlens.tasks import NO_TELEMETRY
from classlens.tasks.errors import RunError

_SECONDS_TO_START = 180
#: Prefect imports these late. Importing them while the server starts costs no time.
_NEEDED_BY_THE_FIRST_FLOW = ("fastapi.encoders", "prefect.flow_engine", "prefect.task_engine")
_CLIENT = {
    "PREFECT_API_KEY": "",
    "PREFECT_CLIENT_METRICS_ENABLED": "false",
    # Only `tasks.run_log` speaks: Prefect's own lines hold tracebacks.
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_TO_API_ENABLED": "true",
    "PREFECT_RESULTS_PERSIST_BY_DEFAULT": "false",
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
    "PREFECT_TASKS_DISABLE_CACHING": "false",
    "DASK_LOGGING__DISTRIBUTED": "critical",
    # Scheduled runs print through a pipe, for which Windows picks a code page with no Vietnamese.
    "PYTHONIOENCODING": "utf-8",
}
#: The only settings of the caller's that are kept: what makes a school's own server trusted.
_INHERITED = ("PREFECT_API_SSL_CERT_FILE",)
_SERVER = {
    "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": "false",
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_EVENTS_STREAM_OUT_ENABLED": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    # With Prefect's batch of one, most of a quick run's task history never reaches the database.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}


@dataclass(frozen=True)
class Server:
    url: str
    #: `user:password`
    login: str
    process: subprocess.Popen[bytes] | None = None
    log: Path | None = None

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Waits for the server; flows called inside then use it."""
        from prefect.context import SettingsContext, get_settings_context
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker
        from prefect.settings import Settings

        for name in _NEEDED_BY_THE_FIRST_FLOW:
            import_module(name)
        # Prefect may have been imported, and so have read its settings, before ours were set.
        logger = logging.getLogger("prefect")
        level = logger.level
        with SettingsContext(profile=get_settings_context().profile, settings=Settings()):
            self._wait()
            logger.setLevel(logging.CRITICAL)
            try:
                yield
            finally:
                APILogWorker.drain_all(timeout=60, at_exit=False)
                EventsWorker.drain_all(timeout=60, at_exit=False)
                logger.setLevel(level)

    def _wait(self) -> None:
        if self.process is None:
            return self._check_own_server()
        port = int(self.url.rpartition(":")[2].removesuffix("/api"))
        deadline = time.monotonic() + _SECONDS_TO_START
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
                return None
            time.sleep(0.02)
        raise RunError(
            f"The Prefect server did not start; see {self.log}. Check the disk's free space. "
            "If the database beside that log is damaged, delete it; it holds only history."
        )

    def _check_own_server(self) -> None:
        from prefect.client.orchestration import get_client

        try:
            with get_client(sync_client=True) as client:
                client.hello().raise_for_status()
        except Exception as error:
            raise RunError(
                f"The Prefect server at {self.url} did not answer ({type(error).__name__}). "
                "Check `prefect.url`, and the login in the variable that `prefect.auth_env` names. "
                "Prefect Cloud is not supported."
            ) from None


@contextmanager
def prefect_server(
    home: Path, own: PrefectServer | None = None, *, schedules: bool = False, ui_port: int = 0
) -> Iterator[Server]:
    """Starts a server and returns at once, so that the caller can import and read meanwhile."""
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    settings = NO_TELEMETRY | _CLIENT | {"PREFECT_HOME": str(home)}
    with ExitStack() as stack:
        if own:
            login = os.environ.get(own.auth_env or "", "")
            settings |= {"PREFECT_API_URL": own.url, "PREFECT_API_AUTH_STRING": login}
            stack.enter_context(_environment(settings))
            yield Server(own.url, login)
            return
        port, login = _free_port(ui_port), f"classlens:{secrets.token_hex(16)}"
        origin = f"http://127.0.0.1:{port}"
        settings |= _SERVER | {
            "PREFECT_API_URL": f"{origin}/api",
            "PREFECT_API_AUTH_STRING": login,
            "PREFECT_SERVER_API_AUTH_STRING": login,
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
            # Relative to the server's folder, whose own path might not survive in a URL.
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{DATABASE}",
            "PREFECT_SERVER_UI_ENABLED": str(bool(ui_port)),
            "PREFECT_SERVER_UI_API_URL": f"{origin}/api",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        }
        stack.enter_context(_environment(settings))
        process = stack.enter_context(_process(home, port, schedules=schedules))
        yield Server(f"{origin}/api", login, process, home / "server.log")


@contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    """A stray PREFECT_API_URL or proxy must not be able to draw a run off this machine."""
    original, had_prefect = os.environ.copy(), "prefect.context" in sys.modules
    for name in original:
        if name.upper().startswith("PREFECT_") and name not in _INHERITED:
            del os.environ[name]
    unproxied = original.get("no_proxy") or original.get("NO_PROXY")
    unproxied = ",".join(filter(None, ["127.0.0.1", unproxied]))
    os.environ.update(settings, NO_PROXY=unproxied, no_proxy=unproxied)
    try:
        yield
    finally:
        for name in os.environ.keys() - original.keys():
            del os.environ[name]
        os.environ.update(original)
        if "prefect.context" in sys.modules and not had_prefect:
            _restore_prefects_settings()


def _restore_prefects_settings() -> None:
    """Prefect keeps the settings that it was imported with. The caller's flows need their own."""
    from prefect import context
    from prefect.settings import Settings

    with suppress(ValueError):  # faulty settings of the caller's are no fault of this run
        settings = Settings()
        profile = context.GLOBAL_SETTINGS_CONTEXT.profile
        context.GLOBAL_SETTINGS_CONTEXT = context.SettingsContext(
            profile=profile, settings=settings
        )
        for name in ("prefect", "prefect.client", "prefect.extra", "prefect.infrastructure"):
            logging.getLogger(name).setLevel(settings.logging.level)


@contextmanager
def _process(home: Path, port: int, *, schedules: bool) -> Iterator[subprocess.Popen[bytes]]:
    kind = "schedules" if schedules else "runs"
    with (home / "server.log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "classlens.flows.server.process", str(port), kind],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            cwd=home,  # where no stray .env or prefect.toml is found
            env=os.environ | {"PREFECT_LOGGING_LEVEL": "ERROR"},
            # Ctrl-C is for the command, which then stops the server.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    try:
        yield process
    finally:
        process.communicate(b"stop")


def _free_port(wanted: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError):
        raise RunError(f"Port {wanted} cannot be used. Give `--ui` another one.") from None
