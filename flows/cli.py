"""The command line. It imports nothing heavy, so that `--help` is instant."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from classlens.flows.garbage import collecting_seldom


@collecting_seldom()
def main() -> None:
    os.umask(0o077)
    # A cohort's matrices are too small to share out among threads.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # Arrow's own allocator keeps what reading freed, where nothing else can use it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    code = run(sys.argv[1:])
    with suppress(OSError):  # the reader, such as `head`, has seen enough
        sys.stdout.flush()
    os._exit(code)  # all is saved and stopped; unloading Prefect would take another second


def run(argv: Sequence[str]) -> int:
    """Returns 0 on success, 2 for a fault in the config or the exports, and 1 otherwise."""
    arguments = vars(_parser().parse_args(argv))
    from classlens.configs import InputError
    from classlens.flows import commands
    from classlens.tasks.errors import safe_text
    from classlens.tasks.terminal import print_status

    try:
        return int(getattr(commands, arguments.pop("command").replace("-", "_"))(**arguments))
    except InputError as error:
        print_status("\n".join(fault.describe(with_value=True) for fault in error.faults))
        return 2
    except KeyboardInterrupt:
        print_status("Stopped.")
    except BrokenPipeError:
        pass
    except Exception as error:
        print_status(safe_text(error))
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="classlens",
        description="Turns grade exports into a plain report on which classes really differ.",
        epilog="Start with `classlens demo`, then `classlens init EXPORTS`.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, config: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        if config:
            added.add_argument("config_path", type=Path, metavar="CONFIG", help="the YAML config")
        return added

    def flag(to: argparse.ArgumentParser, name: str, summary: str) -> None:
        to.add_argument(name, action="store_true", help=summary)

    demo = command("demo", "run the whole job on an invented school", config=False)
    demo.add_argument("--out", type=Path, default=Path("demo"), metavar="DIR", help="default: demo")
    demo.add_argument("--language", choices=["en", "vi"], default="en")

    init = command("init", "look at the exports and write a config to start from", config=False)
    init.add_argument("exports", type=Path, metavar="EXPORTS", help="a folder or a file")
    init.add_argument("--config", type=Path, default=Path("config.yaml"), help="the file to write")

    check = command("check", "say what would be read and left out, and change nothing")
    flag(check, "--marks", "print only the marks as read, as CSV")

    job = command("run", "write the report and mail it once to each recipient")
    flag(job, "--no-email", "save the messages but send nothing")
    reprocess = command("reprocess", "recompute what a change affects, and show what changed")
    flag(reprocess, "--email", "also send the mail that is owed")
    for mailing in (job, reprocess):
        flag(mailing, "--resend", "mail even those who have had this term's report")
        flag(mailing, "--allow-partial", "mail even if the term looks incomplete")

    serve = command("serve", "run the config's schedule, and reprocess when the config changes")
    serve.add_argument(
        "--ui", type=int, nargs="?", const=4200, default=0, metavar="PORT",
        help="open Prefect's UI on this machine (default port: 4200)",
    )  # fmt: skip

    rebalance = command("rebalance", "propose balanced classes from the newest term")
    rebalance.add_argument("--max-moves", type=int, metavar="N", help="move at most N students")

    command("runs", "list the stored runs")
    purge = command("purge", "delete old runs, caches, saved mail and student-level data")
    purge.add_argument("--keep", type=int, default=1, metavar="N", help="runs to keep (default: 1)")
    flag(purge, "--dry-run", "only list what would be deleted")

    test = command("test-email", "send a test message")
    test.add_argument("--to", metavar="ADDRESS", help="default: the operator, or else the sender")
    return parser
