"""The flows that `classlens serve` deploys."""

from datetime import UTC, datetime
from pathlib import Path

from prefect import flow
from prefect.runtime import flow_run

from classlens.configs import load_config
from classlens.flows.job import finish, run_job
from classlens.flows.term_report import run_term_report
from classlens.tasks.errors import safe_text, scrubbed
from classlens.tasks.mail.dispatch import MailOptions, warn_operator
from classlens.tasks.mail.timetable import Timetable, load_timetable
from classlens.tasks.store.runs import newest_run
from classlens.tasks.terminal import print_status


@flow(name="end-of-term", persist_result=False)
@scrubbed
def end_of_term(config_path: Path) -> None:
    """Runs the job for a date that has come. The date stays open until a new term is mailed."""
    config = load_config(config_path)
    # Prefect may start a run a moment before its time.
    now = max(datetime.now(UTC), flow_run.scheduled_start_time)
    timetable = load_timetable(config, now)
    due = config.schedule and timetable.waiting(config.schedule, now)
    if not (config.schedule and due):
        return  # Prefect and the timetable both catch up on a missed date; once is enough
    print_status(f"Running for {due:%Y-%m-%d %H:%M}.")
    still_open = timetable.model_copy(update={"tried": now})
    try:
        ending = run_job(config_path, run_flow=run_term_report)
    except Exception as error:
        print_status(safe_text(error))
        still_open.save(config.output)
        raise
    finish(ending)

    run = newest_run(config.output)
    terms = run.manifest().newest if run else {}
    no_new_term = terms.items() <= timetable.terms.items()
    if no_new_term:
        text = (
            f"The report was due on {due:%Y-%m-%d %H:%M}, but no new term's exports have arrived. "
            f"classlens looks again every {config.schedule.retry_hours:g} hours."
        )
        print_status("\n".join([text, *warn_operator(config, "is waiting for exports", text, due)]))
    if no_new_term or ending.mail_waits:
        still_open.save(config.output)
    else:
        Timetable(settled=now, terms=terms).save(config.output)


@flow(name="reprocess", persist_result=False)
@scrubbed
def reprocess(config_path: Path) -> None:
    """Brings the report up to date with the config and the exports, and mails nobody."""
    try:
        options = MailOptions(send=False)
        finish(run_job(config_path, options, show_changes=True, run_flow=run_term_report))
    except Exception as error:
        print_status(safe_text(error))
        raise
