"""Who is owed the newest term's report, and getting it to them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from classlens.configs import Config
from classlens.configs.email import DEFAULT_ATTACH_LIMIT_MB, EmailSettings, Recipient
from classlens.configs.settings import Language
from classlens.reports.results import Results
from classlens.reports.saved.base import N_
from classlens.reports.scope import Part, for_part
from classlens.tasks.mail.known_terms import KnownTerm, KnownTerms, report_record
from classlens.tasks.mail.ledger import addressee, part_name
from classlens.tasks.mail.message import addressed, flatten, safe_name
from classlens.tasks.mail.outcomes import NotSent, Outcome, Status, sentence
from classlens.tasks.mail.recognition import changed_subjects
from classlens.tasks.mail.smtp import SmtpSender
from classlens.tasks.spelling import squeeze
from classlens.tasks.store.files import OwnFiles
from classlens.tasks.store.fingerprint import digest
from classlens.tasks.store.folders import saved_mail
from classlens.tasks.store.runs import Run

#: School, class and subject.
Corrections = frozenset[tuple[str, str, str]]

#: Says which run and settings the saved messages are of, so that they are not composed again.
_STAMP = ".saved"

_OLDER_TERM = N_("{term} comes before a term that was mailed. `--resend` sends it all the same.")
_ACROSS_SCHOOLS = N_(
    "It is limited to {school}, but the report compares classes across schools. "
    "Add `school` to `compare_within`, or remove the recipient's `school`."
)
_ACROSS_YEARS = N_(
    "It is limited to a year group, but the report has none. Add `year` to `compare_within`, "
    "or remove the recipient's `year`."
)
_MISSPELT = N_("No {key} is called {name}. Did you mean {nearest}?")
_UNKNOWN_NAME = N_("No {key} is called {name}. Write the name as the exports do.")


@dataclass(frozen=True)
class MailOptions:
    send: bool = True
    #: Also to those who have had this term's mail.
    resend: bool = False
    #: Even when the term looks unfinished or wrong, or a question about the exports is open.
    allow_partial: bool = False


def deliver(
    config: Config,
    run: Run,
    known: KnownTerms,
    options: MailOptions,
    *,
    held: Collection[str | None] = (),
    due: Collection[str] | None = None,
    whole: Results | None = None,
) -> tuple[Outcome, ...]:
    """Sends the mail that is owed, and saves each message that has not gone before.

    `held` has the schools whose mail must wait, and None if the whole report's must. The caller
    must have the output to itself meanwhile.
    """
    email = config.email
    sender = SmtpSender(email, email.smtp) if options.send and email and email.smtp else None
    messages = _Messages(config, run, whole, is_sending=sender is not None)
    if email is None or not email.to:
        messages.save_preview(known.newest_of_all[0].latest.term)
        return ()

    def outcome_for(recipient: Recipient) -> Outcome:
        address, terms = recipient.address, known.newest_for(recipient)
        if not terms:
            raise _without_a_term(recipient.school or "", run, known, recipient.school in held)
        record = report_record(config.output, recipient, terms[0])
        name = terms[0].latest.term
        earlier = record.earlier_outcome()
        if sender and due is not None and record.topic not in due:
            return Outcome(address, Status.NOT_DUE)
        if sender and not options.resend:
            if earlier:
                return earlier
            if all(term.followed_by for term in terms):
                return Outcome(address, Status.NOT_OWED, sentence(_OLDER_TERM, term=name))
        corrected = _corrected_marks(terms) if earlier else None
        if sender and recipient.school not in held:
            return sender.send(messages.save(email, recipient, name, corrected), address, record)
        if not messages.are_saved:
            messages.save(email, recipient, name, corrected)
        if sender:
            return Outcome(address, Status.HELD)
        path = config.output / "mail" / _saved_name(email, recipient, name)
        return Outcome(address, Status.SAVED, sentence(N_("See {path}"), path=path))

    outcomes, all_saved = [], True
    for recipient in email.to:
        try:
            outcomes.append(outcome_for(recipient))
        except NotSent as failure:
            all_saved = False
            # Where nothing is being sent, nothing has failed.
            status = failure.status if sender else Status.EMPTY
            outcomes.append(Outcome(recipient.address, status, failure.detail))
    if all_saved and due is None:
        messages.note_saved()
    return tuple(outcomes)


def saved_names(config: Config, newest_term: str, by_school: Mapping[str, str]) -> Iterator[str]:
    """What `deliver` may write under `mail/`, given the newest term of all and each school's."""
    yield _STAMP
    if config.email is None or not config.email.to:
        yield _preview_name(newest_term)
        return
    for recipient in config.email.to:
        if term := by_school.get(recipient.school) if recipient.school else newest_term:
            yield _saved_name(config.email, recipient, term)


def _saved_name(email: EmailSettings, recipient: Recipient, term: str) -> str:
    listings = sum(other.address.lower() == recipient.address.lower() for other in email.to)
    part = part_name(recipient, recipient.school) if listings > 1 else None
    return f"{safe_name(term)}/{safe_name(addressee(recipient.address, part))}.eml"


def _preview_name(term: str) -> str:
    return f"{safe_name(term)}/preview.eml"


def _corrected_marks(terms: Iterable[KnownTerm]) -> Corrections | None:
    """None when the marks are those that were mailed."""
    changed = [(term.as_mailed, term.latest) for term in terms if term.as_mailed]
    if not changed:
        return None
    return frozenset(
        (new.school, name, subject)
        for old, new in changed
        for name, subjects in changed_subjects(old, new).items()
        for subject in subjects
    )


def _without_a_term(school: str, run: Run, known: KnownTerms, is_held: bool) -> NotSent:
    if school in run.manifest().held_schools:
        detail = sentence(N_("{school} has a faulty export, and so no report."), school=school)
        return NotSent(detail, status=Status.HELD)
    if is_held:
        detail = sentence(N_("No export names a school called {school}."), school=school)
        return NotSent(detail, status=Status.HELD)
    return _no_such_name("school", school, known.by_school)


def _no_such_name(key: str, name: str, names: Iterable[str]) -> NotSent:
    if nearest := get_close_matches(name, list(names), n=1):
        return NotSent(sentence(_MISSPELT, key=key, name=name, nearest=nearest[0]))
    return NotSent(sentence(_UNKNOWN_NAME, key=key, name=name))


class _Messages:
    """Composes and saves a run's messages. Its results are opened only if one needs them."""

    def __init__(
        self, config: Config, run: Run, whole: Results | None, *, is_sending: bool
    ) -> None:
        self._config, self._run, self._whole = config, run, whole
        self._composed: dict[tuple[Part, Language, Corrections | None], bytes] = {}
        # A sending run leaves out those who have had their mail, so its stamp promises less.
        previews = digest(run.folder.name, config.email)
        self._stamp = digest(previews) if is_sending else previews
        stamp = config.output / "mail" / _STAMP
        self.are_saved = stamp.is_file() and stamp.read_text("latin-1") in (previews, self._stamp)

    def save(
        self, email: EmailSettings, recipient: Recipient, term: str, corrected: Corrections | None
    ) -> bytes:
        language = recipient.language or self._config.language
        content = self._content(self._part_for(recipient, term), language, corrected)
        message = addressed(content, email, recipient.address)
        self._files.write(_saved_name(email, recipient, term), message)
        return message

    def save_preview(self, term: str) -> None:
        if not self.are_saved:
            content = self._content(Part(), self._config.language, None)
            self._files.write(_preview_name(term), content)
            self.note_saved()

    def note_saved(self) -> None:
        if not self.are_saved and self._composed:
            self._files.write(_STAMP, self._stamp.encode())

    def _part_for(self, recipient: Recipient, term: str) -> Part:
        """The recipient's part, under the result's own spellings."""
        if not (recipient.school or recipient.year or recipient.subject):
            return Part()
        results, school = self._results, recipient.school
        if school and not results.district and len(results.schools) > 1:
            raise NotSent(sentence(_ACROSS_SCHOOLS, school=school))
        if not (recipient.year or recipient.subject):
            return Part(school)
        years = {analysis.year for analysis in results.analyses if analysis.year}
        subjects = {one.name for analysis in results.analyses for one in analysis.by_subject}
        if recipient.year and not years:
            raise NotSent(sentence(_ACROSS_YEARS))
        from classlens.tasks.exports.year_groups import plain_year  # late, since it loads pandas

        asked = (name if name in years else plain_year(name) for name in recipient.year)
        part = Part(
            school,
            tuple(_spelt("year", name, years) for name in asked),
            tuple(_spelt("subject", name, subjects) for name in recipient.subject),
        )
        terms = for_part(results, part).terms
        if term not in terms:
            message = N_("{term} has no marks for this part of the report: {part}.")
            detail = sentence(message, term=term, part=part_name(recipient, school))
            raise NotSent(detail, status=Status.EMPTY if terms else Status.FAILED)
        return part

    def _content(self, part: Part, language: Language, corrected: Corrections | None) -> bytes:
        # Imported late: they load the charts, which a run with no mail to write does not need.
        from classlens.reports.email import compose
        from classlens.reports.render import PAGE, WORKBOOK, school_folder

        key = part, language, corrected
        if key not in self._composed:
            folder, stored = self._run.folder, None
            if part.school and self._results.district:
                folder /= school_folder(part.school)
            if part == Part(part.school) and language == self._config.language and folder.exists():
                stored = {name: (folder / name).read_bytes() for name in (PAGE, WORKBOOK)}
            email = self._config.email
            limit = int(1_000_000 * (email.attach_limit_mb if email else DEFAULT_ATTACH_LIMIT_MB))
            shown = self._whole if self._whole and part == Part() else for_part(self._results, part)
            self._composed[key] = flatten(
                compose(shown, language, attach_limit=limit, stored=stored, corrected=corrected)
            )
        return self._composed[key]

    @cached_property
    def _results(self) -> Results:
        return self._run.results()

    @cached_property
    def _files(self) -> OwnFiles:
        return saved_mail(self._config.output)


def _spelt(key: str, name: str, names: Collection[str]) -> str:
    """Case and accents may differ, as long as only one name fits."""
    alike = [name] if name in names else [own for own in names if squeeze(own) == squeeze(name)]
    if len(alike) != 1:
        raise _no_such_name(key, name, names)
    return alike[0]
