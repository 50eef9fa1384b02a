"""What follows a published run: its mail, a word to the operator, and the exit code."""

from dataclasses import dataclass
from datetime import date

from classlens.configs import Config
from classlens.tasks.errors import safe_text
from classlens.tasks.mail import Delivery, Status, deliver, owed, tell_operator
from classlens.tasks.store.files import write_atomically
from classlens.tasks.store.fingerprint import digest
from classlens.tasks.store.manifest import Manifest
from classlens.tasks.store.runs import Run


@dataclass(frozen=True)
class MailOptions:
    send: bool = True
    #: Also to those who have had this term's mail.
    resend: bool = False
    #: Even when the term looks incomplete.
    allow_partial: bool = False


@dataclass(frozen=True)
class JobResult:
    lines: tuple[str, ...]
    #: What the operator must look at.
    troubles: tuple[str, ...]
    exit_code: int
    #: Whether a later try might send mail that did not go now.
    mail_waits: bool = False
    #: Whether a message was refused, could not be sent, or may not have arrived.
    mail_failed: bool = False


def dispatch(config: Config, run: Run, options: MailOptions) -> JobResult:
    manifest = run.manifest()
    delivery = _deliver(config, run, manifest, options)
    statuses = {outcome.status for outcome in delivery.outcomes}
    lines = delivery.lines
    troubles = [*manifest.held_faults, *(f"Method {text}" for text in manifest.failed_methods)]
    if Status.HELD in statuses:
        troubles += [f"{gap.school}: {gap}" if gap.school else str(gap) for gap in manifest.gaps]
        troubles.append("Add the missing exports, or send as it is with `--allow-partial`.")
    if Status.HELD in statuses or not delivery.ok:
        troubles, lines = [*lines, *troubles], []
    elif options.send and config.email and config.email.smtp and config.email.to and not lines:
        lines = ["Every recipient has had this term's mail. `--resend` sends it again."]
    if troubles and options.send:
        lines += warn_operator(config, "needs attention", "\n".join(troubles), manifest.newest)
    return JobResult(
        lines=tuple(lines),
        troubles=tuple(troubles),
        exit_code=2 if manifest.held_faults else 1 if troubles else 0,
        mail_waits=bool(statuses & {Status.HELD, Status.FAILED}),
        mail_failed=not delivery.ok,
    )


def _deliver(config: Config, run: Run, manifest: Manifest, options: MailOptions) -> Delivery:
    """Does nothing when no mail is owed and the saved messages are those of this run and config."""
    stamp, saved_for = config.output / "mail" / ".saved", digest(run.folder.name, config.email)
    are_saved = stamp.exists() and stamp.read_text() == saved_for
    unsent = owed(config.email, config.output, manifest.newest, resend=options.resend)
    if are_saved and not (options.send and unsent):
        return Delivery()
    hold = {note.school or "" for note in manifest.gaps} | set(manifest.held_schools)
    if "" in manifest.held_schools:
        hold |= _schools_behind(manifest)
    delivery = deliver(
        config.email,
        config.output,
        run.results(),
        config.language,
        send=options.send,
        resend=options.resend,
        hold=() if options.allow_partial else hold,
    )
    if delivery.ok and not are_saved:
        write_atomically(stamp, saved_for.encode())
    return delivery


def _schools_behind(manifest: Manifest) -> set[str]:
    """A file too damaged to tell its school most likely belongs to one that lacks a term."""
    newest = next(reversed(manifest.newest.values()), None)
    return {school for school, term in manifest.newest.items() if term != newest}


def warn_operator(config: Config, subject: str, text: str, occasion: object) -> list[str]:
    """Mails the operator, once for each text and `occasion`. Returns lines for the terminal."""
    body = f"{text}\n\nConfig folder: {config.folder}\nOutput folder: {config.output}\n"
    key = digest(text, occasion)[:16]
    return tell_operator(config.email, config.output, key, f"classlens {subject}", body).lines


def report_failure(config: Config, error: Exception) -> list[str]:
    return warn_operator(config, "run failed", safe_text(error), date.today())
