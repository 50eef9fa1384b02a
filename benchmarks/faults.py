"""Kills runs at random moments and tries other mishaps, checking that each leaves nothing broken.

python benchmarks/faults.py [KILLS]

The full disk is a small tmpfs, so that part needs Linux and root, and is skipped otherwise.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from kits import mishaps
from kits.installed import analyses

DISK_BYTES = 20_000_000


def full_disk(school, clean, *, free):
    kept = school.output.rename(school.folder / "kept")
    school.output.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", school.output]
    if subprocess.run(mount, capture_output=True).returncode:
        return "skipped: no tmpfs could be mounted"
    try:
        shutil.copytree(kept, school.output, symlinks=True, dirs_exist_ok=True)
        filler = school.output / "filler"
        filler.write_bytes(bytes(shutil.disk_usage(school.output).free - free))
        with school.mailbox:
            code = school.run().returncode
            filler.unlink()
            school.check_recovery(clean, unsure=2)
    finally:
        subprocess.run(["umount", school.output], check=True)
    return f"ok (the run exited with {code})"


def main(kills=36):
    with tempfile.TemporaryDirectory() as scratch:
        ready = mishaps.School(Path(scratch, "ready")).folder
        reference = mishaps.School(Path(scratch, "clean"), ready)
        started = time.monotonic()
        reference.run("--no-email")
        seconds, clean = time.monotonic() - started, analyses(reference.output)

        # Most of a run is start-up, so half of the kills are aimed at publishing and mailing.
        trials = [
            partial(mishaps.killed, after=random.uniform(0, seconds))
            if number % 2
            else partial(mishaps.killed, after=random.uniform(0, 0.8), once=mishaps.is_writing)
            for number in range(kills)
        ]
        trials += [partial(full_disk, free=kb * 1000) for kb in (0, 100, 300, 600, 900, 1500)]
        trials += [partial(mishaps.file_size_limit, limit=kb * 1000) for kb in (20, 100)]
        for mishap in (
            mishaps.damaged_cache,
            mishaps.two_at_once,
            mishaps.mail_server_down,
            mishaps.mail_server_slow,
            mishaps.recipient_refused,
        ):
            trials.append(partial(mishap))
        for number, trial in enumerate(trials):
            details = {
                k: getattr(v, "__name__", None) or round(v, 2) for k, v in trial.keywords.items()
            }
            print(f"{trial.func.__name__} {details or ''}", end=" ", flush=True)
            print(trial(mishaps.School(Path(scratch, str(number)), ready), clean) or "ok")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
