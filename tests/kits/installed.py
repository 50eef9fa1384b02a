"""Runs the installed `classlens` command on an invented school, and looks at what it leaves."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
from kits import schools

#: Set CLASSLENS to try another installation, such as one from a wheel.
SCRIPT = os.environ.get("CLASSLENS") or shutil.which("classlens", path=Path(sys.executable).parent)
#: An installation into a plain folder has no script.
MAIN = "from classlens.flows.cli import main; main()"
COMMAND = [SCRIPT] if SCRIPT else [sys.executable, "-c", MAIN]
RECIPIENTS = ["head@school.example", "deputy@school.example"]
OPERATOR = "it@school.example"


def classlens(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)


def start(*arguments, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **options)


def terms(count=2, seed=0):
    rng = np.random.default_rng(seed)
    levels = [1, 1, 0, 0, -1, -1]
    return {f"Term {n + 1}": schools.term(rng, levels, sizes=30) for n in range(count)}


def mail_settings(mailbox, **smtp):
    email = {"from": "data@school.example", "to": RECIPIENTS, "operator": OPERATOR}
    return f"email: {json.dumps(email | {'smtp': mailbox.settings(**smtp)})}\n"


def reports_received(mailbox):
    return sorted(address for address in mailbox.recipients if address != OPERATOR)


def notices(mailbox):
    messages = (mail.message for mail in mailbox.received if mail.recipients == [OPERATOR])
    return [" ".join(message.get_content().split()) for message in messages]


def analyses(output):
    return json.loads((output / "results.json").read_bytes())["analyses"]


def prefect_rows(output, query, home="prefect"):
    (database,) = (output / "state" / home).glob("*.db")
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchall()


def servers_of(output):
    """The Prefect servers that are running for this output folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_server = "classlens.flows.server.process" in process.cmdline()
            if is_server and Path(process.cwd()).is_relative_to(output.resolve()):
                found.append(process)
    return found


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result
