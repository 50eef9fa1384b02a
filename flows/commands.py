"""One function per command. Each returns the exit code, and imports heavy libraries late."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from classlens.configs import Config, Fault, InputError, load_config
from classlens.flows.job import finish, run_job
from classlens.flows.server.launch import prefect_server
from classlens.tasks.errors import RunError
from classlens.tasks.mail import send_test
from classlens.tasks.mail.dispatch import JobResult, MailOptions
from classlens.tasks.mail.notices import reporting_failure
from classlens.tasks.store.folders import PROPOSAL_NAMES, proposal_files
from classlens.tasks.store.purge import purge_output
from classlens.tasks.store.runs import (
    check_output,
    list_runs,
    output_lock,
    require_parent,
    state_folder,
)
from classlens.tasks.terminal import print_status

if TYPE_CHECKING:
    from classlens.tasks.exports import Reading


def demo(out: Path, language: str) -> int:
    from classlens.tasks.demo import write_demo

    if out.is_dir():
        check_output(out)
    return _finish_with_faults(run_job(write_demo(out, language), MailOptions(send=False)))


def init(exports: Path, config: Path) -> int:
    from classlens.tasks.exports import draft_config

    if config.exists():
        fix = "Move it away, or name another file with `--config`."
        raise InputError([Fault(str(config), "there is a config already", fix)])
    draft = draft_config(exports.resolve(), config.resolve().parent)
    print(draft.seen)
    text = draft.text
    if sys.stdin and sys.stdin.isatty():
        answer = input(f"Is the scale {draft.scale}? Press Enter if so, or type WORST BEST: ")
        while answer.strip().lower() not in ("", "y", "yes"):
            if ends := re.fullmatch(r"\s*(-?\d+(?:\.\d+)?)[\s,-]+(\d+(?:\.\d+)?)\s*", answer):
                scale = f"{{worst: {ends[1]}, best: {ends[2]}}}"
                text = text.replace(f"\nscale: {draft.scale}", f"\nscale: {scale}")
                break
            answer = input("Type the worst mark and the best, such as 0 10: ")
    else:
        print(f"Please confirm that the scale is {draft.scale}, or correct it in the config.")
    config.write_text(text, encoding="utf-8")
    print(f"Wrote {config}. Next: classlens check {config}")
    if draft.faults:
        raise InputError(draft.faults)
    return 0


def check(config_path: Path, marks: bool) -> int:
    from classlens.tasks.exports import describe_reading, marks_csv, read_exports

    config = load_config(config_path)
    reading = read_exports(config, skip=config.output)
    if marks:
        sys.stdout.buffer.write(marks_csv(reading).encode())
    else:
        print(describe_reading(reading))
    if reading.held_faults:
        raise InputError(reading.held_faults)
    _refuse_as_run_would(reading, config)
    return 0


def _refuse_as_run_would(reading: "Reading", config: Config) -> None:
    """The analysis is slow to import, so each part is asked only when it could object."""
    from classlens.tasks.analysis.standardise import MAX_CLASSES, standardised_cohorts
    from classlens.tasks.store.obstacles import refuse_obstacles

    refuse_obstacles(config)
    if reading.marks.groupby(["school", "class"], observed=True).ngroups > MAX_CLASSES:
        standardised_cohorts(reading, config)
    if config.sets or config.student_groups:
        from classlens.tasks.analysis.questions import check_questions

        check_questions(reading, config)
    if config.baseline:
        from classlens.tasks.analysis.progress import baseline_term

        baseline_term(config, [term.name for term in reading.terms])


def run(config_path: Path, no_email: bool, resend: bool, allow_partial: bool) -> int:
    return _finish_with_faults(
        run_job(config_path, MailOptions(not no_email, resend, allow_partial))
    )


def reprocess(config_path: Path, email: bool, resend: bool, allow_partial: bool) -> int:
    options = MailOptions(email or resend, resend, allow_partial)
    return _finish_with_faults(run_job(config_path, options, show_changes=True))


def _finish_with_faults(result: JobResult) -> int:
    """A faulty cell's value is for the operator's terminal, so scheduled runs do not print it."""
    for fault in result.faults:
        if fault.found:
            print_status(fault.describe(with_value=True))
    return finish(result)


def serve(config_path: Path, ui: int) -> int:
    from classlens.flows.serve import serve_schedule

    with reporting_failure(config_path):
        config = load_config(config_path)
        if config.schedule is None:
            fix = 'Add `schedule: {dates: ["2027-05-28 17:00"], timezone: Asia/Ho_Chi_Minh}`.'
            raise InputError([Fault(config_path.name, "there is no schedule to serve", fix)])
        serve_schedule(config_path.resolve(), config, ui)
    return 0


def rebalance(config_path: Path, max_moves: int | None) -> int:
    if max_moves is not None and max_moves < 0:
        raise InputError([Fault("--max-moves", "it is negative", "Give 0 or more.")])
    config = load_config(config_path)
    proposal_files(config.output).refuse_others(PROPOSAL_NAMES)
    home = state_folder(config.output) / "prefect"
    with output_lock(config.output), prefect_server(home, config.prefect) as server:
        print_status("Starting Prefect.")
        from classlens.flows.rebalance import rebalance as propose

        with server.connected():
            print("\n".join(propose(config_path.resolve(), max_moves)))
    return 0


def runs(config_path: Path) -> int:
    output = load_config(config_path).output
    require_parent(output)
    stored = list_runs(output)
    print(f"Runs in {output / 'runs'}, oldest first:" if stored else "There are no runs yet.")
    for stored_run in stored:
        try:
            manifest = stored_run.manifest()
        except RunError as error:
            print(f"{stored_run.folder.name}  {error}")
            continue
        term = next(reversed(manifest.newest.values()), "no term")
        made_from = f"{len(manifest.inputs)} exports, classlens {manifest.versions['classlens']}"
        print(f"{stored_run.folder.name}  {manifest.created}  {term}  ({made_from})")
    return 0


def purge(config_path: Path, keep: int, dry_run: bool) -> int:
    if keep < 1:
        raise InputError([Fault("--keep", "the newest run always stays", "Give 1 or more.")])
    output = load_config(config_path).output
    lines = purge_output(output, keep, dry_run=dry_run)
    print("\n".join(lines) or "There is nothing to delete.")
    return 0


def test_email(config_path: Path, to: str | None) -> int:
    config = load_config(config_path)
    if config.email is None:
        fix = "Add `email`, with `from`, `to` and `smtp`."
        raise InputError([Fault(config_path.name, "mail is not set up", fix)])
    delivery = send_test(config.email, to, config.language)
    print("\n".join(delivery.lines))
    return 0 if delivery.ok else 1
