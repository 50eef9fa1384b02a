"""What follows a published run: its mail, a word to the operator, and the exit code."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches

from classlens.configs import Config, Fault
from classlens.reports.results import Results
from classlens.reports.saved.base import N_, Note
from classlens.reports.saved.reading import Question, describe_questions
from classlens.tasks.mail.known_terms import KnownTerm, KnownTerms
from classlens.tasks.mail.notices import NEEDS_ATTENTION, tell_operator
from classlens.tasks.mail.outcomes import (
    FAILURES,
    OperatorLine,
    Outcome,
    Status,
    in_english,
    sentence,
    untranslated,
)
from classlens.tasks.mail.recognition import are_of_a_size, changed_subjects
from classlens.tasks.mail.report_mail import MailOptions, deliver
from classlens.tasks.mail.term_intake import recognise_terms
from classlens.tasks.store.manifest import Manifest, export_of
from classlens.tasks.store.runs import Run

__all__ = ["JobResult", "MailOptions", "dispatch"]

_STOPPED = {*FAILURES, Status.HELD}

_FEWER_STUDENTS = N_("{term} looks incomplete: it has far fewer students than {previous}.")
_STILL_THE_OLD_TERM = N_("{term} has new students in other schools, but not yet in this one.")
_AWAITED_SCHOOL = N_("The config lists a recipient for this school, but it has no exports yet.")
_HOW_TO_RELEASE = N_("Put that right, or send the report as it is with `--allow-partial`.")
_CHANGED = N_("The marks of {term} have changed since it was mailed.")
_CHANGED_IN = N_("The marks of {term} have changed since it was mailed, in {classes}.")
_HOW_TO_CORRECT = N_(
    "Nothing is sent by itself: `classlens run --resend` mails the newest term as a correction. "
    "If these are the marks of a new term, put its school year or its own name in the file names."
)
_OUT_OF_ORDER = N_(
    "{term} has arrived, but by its name it comes before a term that was mailed, so it is not "
    "mailed. If it is the newer one, put the school year in the file names, as in 2026-2027."
)


@dataclass(frozen=True)
class JobResult:
    lines: tuple[str, ...]
    #: What the operator must look at.
    troubles: tuple[str, ...]
    exit_code: int
    #: What became of each recipient's mail, in the config's order.
    outcomes: tuple[Outcome, ...] = ()
    #: The faults that kept a school out. They hold cell values, so only the command prints them.
    faults: tuple[Fault, ...] = ()

    @property
    def mail_failed(self) -> bool:
        """Whether a message was refused, could not be sent, or may not have arrived."""
        return any(outcome.status in FAILURES for outcome in self.outcomes)


def dispatch(
    config: Config,
    run: Run,
    options: MailOptions,
    *,
    now: datetime | None = None,
    due: Collection[str] | None = None,
    whole: Results | None = None,
) -> JobResult:
    """`due` limits the mail to the terms with those topics, as the schedule does.

    `whole` is the recipients' copy of the run's results, if the caller has it at hand. The stored
    ones are then opened only for a recipient who gets a part.
    """
    manifest = run.manifest()
    known = recognise_terms(config, run, now or datetime.now(UTC))
    questions = _open_questions(manifest, known)
    reasons = [*manifest.gaps, *_reasons_from_history(config, manifest, known)]
    held = set() if options.allow_partial else _held_schools(reasons, questions, manifest, known)
    outcomes = deliver(config, run, known, options, held=held, due=due, whole=whole)
    _note_sent(config, known, outcomes, questions, options)

    doubts = [_about(reason.school, reason) for reason in reasons]
    doubts += [untranslated(describe_questions(questions))] if questions else []
    lines = [outcome.line for outcome in outcomes if outcome.status not in _STOPPED]
    troubles = [outcome.line for outcome in outcomes if outcome.status in _STOPPED]
    troubles += map(untranslated, manifest.held_faults)
    troubles += (untranslated(f"Method {text}") for text in manifest.failed_methods)
    if any(outcome.status == Status.HELD for outcome in outcomes):
        troubles += [*doubts, (sentence(_HOW_TO_RELEASE),)]
    else:
        lines = [*doubts, *lines]
    lines += _changes([term for term in known.newest_by_school if term.as_mailed])

    printed = [*manifest.warnings, *map(in_english, lines)]
    if options.send:
        printed += _tell_news(config, known)
        empty = [outcome.line for outcome in outcomes if outcome.status == Status.EMPTY]
        if troubles or empty:
            topic = known.newest_of_all[0].topic
            printed += tell_operator(config, NEEDS_ATTENTION, [*troubles, *empty], topic).lines
    return JobResult(
        lines=tuple(printed),
        troubles=tuple(map(in_english, troubles)),
        exit_code=2 if manifest.held_faults else 1 if troubles else 0,
        outcomes=outcomes,
    )


def _open_questions(manifest: Manifest, known: KnownTerms) -> list[Question]:
    """What an earlier mailed run used counts as confirmed."""
    mailed = set(known.confirmed_exports)
    used = {
        question.key
        for question in manifest.questions
        for file in question.files
        if manifest.inputs.get(export_of(file, manifest.inputs) or "") in mailed
    }
    known.confirmed = sorted({*known.confirmed, *used})
    return [question for question in manifest.questions if question.key not in known.confirmed]


def _reasons_from_history(config: Config, manifest: Manifest, known: KnownTerms) -> Iterator[Note]:
    """The reasons to hold a school's mail that the exports alone do not show."""
    newest = known.newest_of_all[0]
    # Some schools keep only the newest term's exports.
    taken_out = [term for term in known.terms if term.is_mailed and not term.is_present]
    taken_out.sort(key=lambda term: term.arrived)
    last_mailed = {term.latest.school: term.latest for term in taken_out}
    for school, terms in known.by_school.items():
        term, old = terms[-1].latest, last_mailed.get(school)
        if term.term == newest.latest.term and terms[-1].topic != newest.topic:
            yield _reason(school, _STILL_THE_OLD_TERM, term=term.term)
        is_alone = len(terms) == 1 and not terms[0].is_reported
        if old and is_alone and term.students < old.students and not are_of_a_size(old, term):
            yield _reason(school, _FEWER_STUDENTS, term=term.term, previous=old.term)
    # In a district's first term, only the recipients tell which schools there are.
    if config.email and all(len(terms) == 1 for terms in known.by_school.values()):
        named = {recipient.school for recipient in config.email.to if recipient.school}
        unnamed = known.by_school.keys() - named
        for school in sorted(named - known.by_school.keys() - set(manifest.held_schools)):
            if not get_close_matches(school, unnamed):  # else it is misspelt
                yield _reason(school, _AWAITED_SCHOOL)


def _reason(school: str, message: str, **values: str) -> Note:
    return Note(message=message, values=values, school=school)


def _held_schools(
    reasons: list[Note], questions: list[Question], manifest: Manifest, known: KnownTerms
) -> set[str | None]:
    """None stands for the whole report, which any reason holds."""
    held = {reason.school for reason in reasons} | {question.school for question in questions}
    held.update(manifest.held_schools)
    if None in held:
        held |= known.by_school.keys()
    if "" in manifest.held_schools:
        # A file too damaged to tell its school most likely belongs to one that lacks a term.
        held |= known.by_school.keys() - {term.latest.school for term in known.newest_of_all}
    return held | {None} if held else held


def _note_sent(
    config: Config,
    known: KnownTerms,
    outcomes: tuple[Outcome, ...],
    questions: list[Question],
    options: MailOptions,
) -> None:
    known.note_mailed(config)
    served = list(zip(config.email.to if config.email else (), outcomes, strict=True))
    sent = {recipient.school for recipient, outcome in served if outcome.status == Status.SENT}
    for question in questions if sent else ():
        if question.school is None or sent & {None, question.school}:
            known.confirmed = sorted({*known.confirmed, question.key})
    # Until a correction has reached everyone, another `--resend` is a correction too.
    reached = (Status.SENT, Status.EMPTY)
    missed = {recipient.school for recipient, outcome in served if outcome.status not in reached}
    for term in known.newest_by_school:
        readers = {None, term.latest.school}
        if options.resend and sent & readers and not missed & readers:
            term.as_mailed, term.is_news = None, False
    known.save(config.output)


def _tell_news(config: Config, known: KnownTerms) -> list[str]:
    """Tells the operator once of changed marks, and of a term that arrived out of order."""
    news = [term for term in known.terms if term.is_news and term.is_present]
    if not news:
        return []
    out_of_order = [
        _about(term.latest.school, sentence(_OUT_OF_ORDER, term=term.latest.term))
        for term in news
        if not term.as_mailed
    ]
    changed = [term for term in news if term.as_mailed]
    lines = [*out_of_order, *_changes(changed)]
    subject = N_("classlens found changes in the exports")
    delivery = tell_operator(config, subject, lines, [term.latest.digest for term in news])
    if delivery.ok:
        for term in news:
            term.is_news = False
        known.save(config.output)
    # The terminal has had the newest terms' changes already.
    older = [term for term in changed if term is not known.by_school[term.latest.school][-1]]
    return [*map(in_english, [*out_of_order, *map(_change, older)]), *delivery.lines]


def _changes(terms: list[KnownTerm]) -> list[OperatorLine]:
    return [*map(_change, terms), (sentence(_HOW_TO_CORRECT),)] if terms else []


def _change(term: KnownTerm) -> OperatorLine:
    assert term.as_mailed
    changed = changed_subjects(term.as_mailed, term.latest)
    classes = "; ".join(f"{name} ({', '.join(subjects)})" for name, subjects in changed.items())
    note = sentence(_CHANGED_IN if changed else _CHANGED, term=term.latest.term, classes=classes)
    return _about(term.latest.school, note)


def _about(school: str | None, note: Note) -> OperatorLine:
    return (*untranslated(f"{school}:"), note) if school else (note,)
