"""The sheets of a report's workbook: tidy tables with one header row, for every term."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from classlens.reports.findings import first_screen, word_finding
from classlens.reports.findings.summary import verdict_names
from classlens.reports.language import Words
from classlens.reports.methods.sheets import method_sheets, width_matrix, with_width_matrix
from classlens.reports.privacy import RecipientsCopy, has_lone_student, withheld
from classlens.reports.questions.gaps import gaps_table
from classlens.reports.questions.marking import marking_table
from classlens.reports.questions.sets import sets_table
from classlens.reports.results import ClassResult, Figures, Results, Subject
from classlens.reports.saved.progress import Progress
from classlens.reports.sections import sources
from classlens.reports.tables import Cell, Number, Table, percent, stack
from classlens.reports.view import (
    CohortView,
    band_names,
    cohorts_of,
    current,
    decimals,
    grade,
    subjects_of,
)

#: A sheet's title, and what gives one cohort's rows of it.
CohortSheet = tuple[str, Callable[[CohortView], Table]]


def sheets(results: RecipientsCopy, words: Words) -> Iterator[Table]:
    """A district's workbook stops at the classes' averages. Each school's own has the rest."""
    say, cohorts = words.say, cohorts_of(results, words)
    newest = current(cohorts)
    yield _first_screen(results, newest, words)
    yield _findings(results, newest, words)
    yield _schools(results, cohorts, words)
    yield _by_cohort((say("Classes by subjects"), _classes_by_subjects), newest, results.terms)
    yield _by_cohort((say("The classes"), _classes), cohorts, results.terms)
    if not results.district:
        for sheet in _school_sheets(words):
            yield _by_cohort(sheet, cohorts, results.terms)
        widths = (say("Width matrix"), width_matrix)
        yield _by_cohort(widths, with_width_matrix(cohorts), results.terms)
    yield sources.counts_table(results, cohorts, words)
    yield sources.left_out_table(results, cohorts, words)
    yield sources.notes_table(results, words)
    yield sources.provenance_table(results, words)


def _school_sheets(words: Words) -> list[CohortSheet]:
    say = words.say
    return [
        (say("Marks by class"), _class_marks),
        (say("Marks by group"), _group_marks),
        (say("Change since last term"), _shifts),
        (say("Marking"), marking_table),
        (say("Gaps"), gaps_table),
        (say("Ability sets"), sets_table),
        *method_sheets(words),
    ]


def _by_cohort(sheet: CohortSheet, cohorts: Sequence[CohortView], terms: Sequence[str]) -> Table:
    """Every row starts with its place. Terms do not sort by name, so their order is given too."""
    title, table_of = sheet
    parts = []
    for cohort in cohorts:
        say, now, table = cohort.words.say, cohort.now, table_of(cohort)
        place: dict[str, Cell] = {
            say("Term"): now.term,
            say("Term order"): terms.index(now.term) + 1,
            say("Year group"): now.year,
            say("Course"): now.course,
        }
        # A table of classes names each one's own school, since a cohort can span several.
        if say("School") not in table.header:
            place[say("School")] = now.school or None
        parts.append((place, table))
    return stack(title, parts).without_empty_columns()


def _first_screen(results: Results, cohorts: list[CohortView], words: Words) -> Table:
    rows = [
        [answer.question, text]
        for answer in first_screen(results, cohorts, words)
        for text in [answer.lead, *map(str, answer.points)]
        if text
    ]
    if results.invented:
        rows.insert(0, ["", words.say("Demonstration: the school and its marks are invented.")])
    return Table(words.say("Findings"), [words.say("Topic"), words.say("Finding")], rows)


def _findings(results: Results, cohorts: list[CohortView], words: Words) -> Table:
    say = words.say
    directions = {"up": say("up"), "down": say("down"), None: None}
    rows: list[list[Cell]] = [
        [
            place,
            finding.school or None,
            finding.year,
            finding.term,
            finding.class_name,
            finding.subject,
            finding.kind,
            directions[finding.direction],
            str(word_finding(finding, cohorts)),
        ]
        for place, finding in enumerate(results.findings, start=1)
    ]
    header = [say("Order"), say("School"), say("Year group"), say("Term"), say("Class")]
    header += [say("Subject"), say("Kind"), say("Direction"), say("Finding")]
    return Table(say("All findings"), header, rows)


def _schools(results: RecipientsCopy, cohorts: list[CohortView], words: Words) -> Table:
    """A district's schools, by term and subject."""
    say = words.say
    subjects = subjects_of(cohorts)
    progress = {
        (one.term, one.school, one.subject): one.progress for one in results.school_progress
    }
    rows: list[list[Cell]] = [
        [
            term,
            results.terms.index(term) + 1,
            school,
            subject,
            Number(average, decimals(subjects[subject])),
            *_progress_cells(progress.get((term, school, subject)), decimals(subjects[subject])),
        ]
        for (term, school), averages in results.school_averages.items()
        for subject, average in averages.items()
    ]
    header = [say("Term"), say("Term order"), say("School"), say("Subject"), say("Average")]
    header += _progress_headings(words)
    return Table(say("The schools"), header, rows).without_empty_columns()


def _class_headings(words: Words) -> list[str]:
    return [words.say("School"), words.say("Class"), words.say("Class key")]


def _class_cells(result: ClassResult) -> list[Cell]:
    return [result.school or None, result.name, result.key or None]


def _classes_by_subjects(cohort: CohortView) -> Table:
    """Each subject's average, with the progress beside it."""
    say = cohort.words.say
    header = [*_class_headings(cohort.words), say("Students")]
    for name in cohort.subjects:
        header += [name, say("{subject}: progress", subject=name)]
    rows = []
    for result in cohort.now.classes:
        row = [*_class_cells(result), result.students]
        for subject in cohort.now.by_subject:
            estimate = _estimate_cell(result.progress.get(subject.name), decimals(subject))
            row += [cohort.mark_cell(subject.name, result.means.get(subject.name)), estimate]
        rows.append(row)
    return Table("", header, rows)


def _classes(cohort: CohortView) -> Table:
    words, say = cohort.words, cohort.words.say
    verdict = verdict_names(words)[cohort.now.verdict] if cohort.compared else None
    rows: list[list[Cell]] = [
        [
            *_class_cells(result),
            result.enrolled,
            result.students,
            result.history.predecessor if result.history else None,
            verdict,
            cohort.letter(result) or None,
            percent(result.confidence) if cohort.groups else None,
            result.runner_up if cohort.groups else None,
            *(cohort.mark_cell(subject, result.means.get(subject)) for subject in cohort.subjects),
        ]
        for result in cohort.now.classes
    ]
    header = [*_class_headings(words), say("Enrolled"), say("Students"), say("Name last term")]
    header += [say("Finding"), say("Letter"), say("How sure"), say("Also close to")]
    return Table("", [*header, *cohort.subjects], rows)


def _class_marks(cohort: CohortView) -> Table:
    words, say, parts = cohort.words, cohort.words.say, []
    for subject in cohort.now.by_subject:
        digits = decimals(subject)
        rows = [
            [
                *_class_cells(result),
                subject.name,
                *_progress_cells(result.progress.get(subject.name), digits),
                _estimate_cell(result.progress_since_baseline.get(subject.name), digits),
                *_figure_cells(result.figures[subject.name], subject),
            ]
            for result in cohort.now.classes
            if subject.name in result.figures
        ]
        header = [*_class_headings(words), say("Subject"), *_progress_headings(words)]
        header += [say("Progress since the baseline"), *_figure_headings(subject, words)]
        parts.append(Table("", header, rows))
    return stack("", [({}, part) for part in parts])


def _progress_headings(words: Words) -> list[str]:
    say = words.say
    return [say("Progress"), say("Progress: likely from"), say("Progress: likely to")]


def _estimate_cell(progress: Progress | None, digits: int) -> Cell:
    return None if progress is None else Number(progress.estimate, digits, "signed")


def _progress_cells(progress: Progress | None, digits: int) -> list[Cell]:
    if progress is None:
        return [None] * 3
    return [Number(marks, digits, "signed") for marks in (progress.estimate, *progress.interval)]


def _group_marks(cohort: CohortView) -> Table:
    """Each group, and then the whole cohort."""
    words, say, parts = cohort.words, cohort.words.say, []
    for subject in cohort.now.by_subject:
        named = [(group.letter, group.figures.get(subject.name)) for group in cohort.groups]
        rows = [
            [name, subject.name, *_figure_cells(figures, subject)]
            for name, figures in [*named, (say("All classes"), subject.figures)]
            if figures
        ]
        header = [say("Group"), say("Subject"), *_figure_headings(subject, words)]
        parts.append(Table("", header, rows))
    return stack("", [({}, part) for part in parts])


def _figure_headings(subject: Subject, words: Words) -> list[str]:
    """Subjects with the same grade bands share those columns."""
    say = words.say
    header = [say("Students"), say("Average"), say("Likely from"), say("Likely to"), say("Spread")]
    edges = [grade(subject, edge, words) for edge in subject.band_edges]
    shares = [say("Share with {mark} or better", mark=edge) for edge in edges]
    return [*header, *band_names(subject, words), say("Band withheld"), *shares]


def _figure_cells(figures: Figures, subject: Subject) -> list[Cell]:
    digits, (low, high) = decimals(subject), figures.interval
    ends = max(low, subject.scale.low), min(high, subject.scale.high)
    marks: list[Cell] = [Number(mark, digits) for mark in (figures.mean, *ends, figures.sd)]
    if has_lone_student(figures.bands, figures.marks):
        marks[1:] = None, None, None
    hidden = withheld(figures)
    at_or_above = list(accumulate(figures.bands[:0:-1]))[::-1]
    # A nought beside withheld students may not be one.
    counts = [None if hidden and not count else count for count in figures.bands]
    shares = [
        None if hidden and not count else percent(round(count / figures.marks, 3))
        for count in at_or_above
    ]
    return [figures.marks, *marks, *counts, hidden or None, *shares]


def _shifts(cohort: CohortView) -> Table:
    say, since = cohort.words.say, cohort.now.since
    rows: list[list[Cell]] = []
    for name, shift in since.shifts.items() if since else ():
        digits = decimals(cohort.subjects[name])
        change = round(shift.after - shift.before, digits)
        rows.append(
            [
                name,
                Number(shift.before, digits),
                Number(shift.after, digits),
                *(Number(marks, digits, "signed") for marks in (change, *shift.interval)),
                say("yes") if shift.real else say("no"),
                say("students with both marks") if shift.same_students else say("all students"),
            ]
        )
    header = [say("Subject"), say("Last term"), say("This term"), say("Change")]
    header += [say("Likely from"), say("Likely to"), say("More than chance"), say("Checked on")]
    return Table("", header, rows)
