"""Chooses the one column, or formula, that gives each subject's mark."""

from collections import defaultdict
from dataclasses import dataclass, replace

from classlens.configs.scale import Scale
from classlens.tasks.exports.findings import Refusal, listed
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.scores import is_no_mark, is_number, is_pass_fail, read_score
from classlens.tasks.exports.tables.columns import Roles
from classlens.tasks.exports.tables.formulas import Marks, circular_22, percent_of_points
from classlens.tasks.exports.tables.layout import Column
from classlens.tasks.exports.tables.offers import PARTS, TERM_MARKS, Offer, find_offers
from classlens.tasks.exports.tables.titles import Clues


@dataclass(frozen=True)
class Measure:
    """One subject's marks in one table. Subject and term are "" unless its header gives them."""

    subject: str
    term: str
    marks: Marks
    #: The columns that it comes from.
    columns: tuple[Column, ...]
    #: A note on how it was worked out, if it was.
    formula: str = ""
    #: The scale that its formula puts it on, if any.
    scale: Scale | None = None
    #: The second mark that the config asks for, and the header of one that it could ask for.
    exam: Column | None = None
    spare_exam: str = ""


def choose_measures(
    roles: Roles, title: Clues, is_filed_by_subject: bool, job: Job
) -> list[Measure]:
    if roles.points and not job.settings.columns.score:
        return _from_points(roles, job)
    is_long = "subject" in roles.labels
    offers = find_offers(roles, is_long or is_filed_by_subject or bool(title.subject), job)
    exams = [offer for offer in offers if offer.is_exam]
    # An exam still counts towards an average that is worked out from its parts.
    offers = [offer for offer in offers if not offer.is_exam or offer.kind in PARTS]
    if is_long or _is_one_subject(offers, title, job):
        offers = _for_one_subject(offers, title, job)
    else:
        offers = [offer for offer in offers if offer.subject and job.is_wanted(offer.subject)]
    rivals: dict[tuple[str | int, str], list[Offer]] = defaultdict(list)
    for offer in offers:
        rivals[job.subject_key(offer.subject), offer.term].append(offer)
    measures = [_choose(each, each[0].subject or title.subject, job) for each in rivals.values()]
    if any(each and each.formula for each in measures):
        _check_parts_are_headed(roles)
    spare = [offer for offer in offers if offer.kind == "final_exam" and not offer.is_empty]
    return [
        _with_exam(_without_excused(measure, roles, job), exams, spare, job)
        for measure in measures
        if measure
    ]


def _with_exam(measure: Measure, exams: list[Offer], spare: list[Offer], job: Job) -> Measure:
    def own(offers: list[Offer]) -> Column | None:
        columns = (
            offer.column
            for offer in offers
            if job.subject_key(offer.subject) == job.subject_key(measure.subject)
            and offer.term in ("", measure.term or offer.term)
            and measure.columns != (offer.column,)
        )
        return next(columns, None)

    other = own(spare)
    return replace(measure, exam=own(exams), spare_exam=other.words[-1] if other else "")


def _is_one_subject(offers: list[Offer], title: Clues, job: Job) -> bool:
    """Whether it is one subject's mark book, and not a table with a column for each subject."""
    named = [offer for offer in offers if offer.subject]
    unnamed = [offer for offer in offers if not offer.subject]
    if not named or any(offer.is_chosen for offer in unnamed):
        return True
    if any(job.is_subject(offer.subject) for offer in named):
        return False
    kinds = [offer.kind for offer in unnamed if not offer.is_empty]
    parts = sum(kind in PARTS for kind in kinds)
    results = {kind for kind in kinds if kind in TERM_MARKS}
    if parts > 1 or (results and (parts or title.subject)):
        return True
    # `Score` beside one unknown column is the mark. Beside several it sums them up.
    return len(named) == 1 and bool(results - {"overall"})


def _for_one_subject(offers: list[Offer], title: Clues, job: Job) -> list[Offer]:
    unnamed = [offer for offer in offers if not offer.subject]
    if not any(offer.kind != "assignment" or offer.is_chosen for offer in unnamed):
        # No header is understood, so the mark is whichever column holds marks.
        unnamed += [replace(offer, subject="") for offer in offers if offer.subject]
    if job.settings.columns.score and unnamed and not any(each.is_chosen for each in unnamed):
        raise Refusal(
            f"it has no column {listed(job.settings.columns.score)}",
            f"Add one of these to `columns: {{score: ...}}`: {_titles(unnamed)}.",
        )
    if any(offer.kind in PARTS for offer in unnamed) and title.term.is_numbered:
        # A second term's mark book repeats the first term's average, for reference.
        return [
            replace(offer, term="")
            for offer in unnamed
            if not job.terms.parse(offer.term).contradicts(title.term)
        ]
    chosen = [offer for offer in unnamed if offer.is_chosen]
    return chosen or [offer for offer in unnamed if offer.term] or unnamed


def _choose(rivals: list[Offer], subject: str, job: Job) -> Measure | None:
    filled = [offer for offer in rivals if not offer.is_empty]
    best = [offer for offer in rivals if offer.is_chosen] or _term_marks(filled, subject, job)
    if not best:
        if worked_out := _from_parts(rivals, subject, job):
            return worked_out
        is_only_exam = len(filled) == 1 and filled[0].kind in ("final_exam", "midterm")
        best = filled if is_only_exam else [each for each in rivals if each.kind in TERM_MARKS][:1]
    if not best:
        if not filled or (rivals[0].subject and all(each.kind == "assignment" for each in filled)):
            return None
        raise Refusal(
            "no column holds the term's mark",
            f"Say which to use with `columns: {{score: ...}}`, from: {_titles(filled)}.",
        )
    first = best[0]
    for other in best[1:]:
        if any(left != right for left, right in first.column.cells.pair(other.column.cells).values):
            raise _ambiguous(first, other)
    return Measure(first.subject, first.term, Marks.of(first.column), (first.column,))


def _term_marks(offers: list[Offer], subject: str, job: Job) -> list[Offer]:
    """The best-ranked columns, those on the stated scale first: a percent, say, over a letter."""
    offers = [offer for offer in offers if offer.kind in TERM_MARKS]
    if len(offers) < 2:
        return offers
    scale = job.scale_of(subject)

    def standing(offer: Offer) -> tuple[bool, int]:
        flawed = offer.column.cells.share(lambda text: read_score(text, scale, job).flaw)
        return flawed > 0.5, offer.rank

    standings = {offer: standing(offer) for offer in offers}
    return [offer for offer in standings if standings[offer] == min(standings.values())]


def _from_parts(rivals: list[Offer], subject: str, job: Job) -> Measure | None:
    regular, midterms, finals = (
        [offer.column for offer in rivals if offer.kind == kind]
        for kind in ("regular", "midterm", "final_exam")
    )
    if not regular or len(midterms) != 1 or len(finals) != 1:
        return None
    header = rivals[0].subject, rivals[0].term
    if is_pass_fail(finals[0].cells.values, subject, job):
        return Measure(*header, Marks.of(finals[0]), (finals[0],))
    marks = circular_22(regular, midterms[0], finals[0], job.scale_of(subject), job)
    formula = "circular_22"
    return Measure(*header, marks, (*regular, *midterms, *finals), formula)


def _check_parts_are_headed(roles: Roles) -> None:
    """An average that passed over a column of marks would be wrong, and look right."""
    for column in roles.others:
        if not column.words and column.cells.share(is_number) > 0.5:
            problem = "it holds numbers, but no header says whether they count towards the average"
            raise Refusal(problem, "Give it a header.", at=f"column {column.place}")


def _from_points(roles: Roles, job: Job) -> list[Measure]:
    scores = {each: read_score(roles.points[each.index], None, job) for each in roles.others}
    possible = {column: score.value for column, score in scores.items() if score.is_sound}
    if not possible:
        return []
    formula = "percent_of_points"
    marks = percent_of_points(possible, job)
    return [Measure("", "", marks, tuple(possible), formula, Scale(worst=0, best=100))]


def _without_excused(measure: Measure, roles: Roles, job: Job) -> Measure:
    """Systems store a 0 beside `W` or `exempt`. It is not a mark."""
    texts, own = measure.marks.texts, measure.columns[0].index
    grades = [each for each in roles.others if each.is_called("grade") and not measure.subject]
    for column in (each for each in (*roles.columns("status"), *grades) if each.index != own):
        is_excused = column.cells.test(job.words.cells["excused"].__contains__)
        if column.is_called("grade"):
            # Beside a pass, a percentage is real unless it is 0.
            is_zero = texts.test(lambda text: read_score(text, None, job).value == 0)
            is_excused |= is_zero & column.cells.test(lambda text: text and is_no_mark(text, job))
        texts = texts.blanked(is_excused)
    return replace(measure, marks=replace(measure.marks, texts=texts))


def _ambiguous(first: Offer, other: Offer) -> Refusal:
    return Refusal(
        f"both hold marks{f' for {first.subject}' if first.subject else ''}, and they differ",
        "Which one counts? Rename the other, or leave it out, "
        f"as in `columns: {{ignore: column {other.column.letter}}}`.",
        at=f"columns {first.column.place} and {other.column.place}",
    )


def _titles(offers: list[Offer]) -> str:
    return listed(offer.column.title for offer in offers)
