"""How many marks a report rests on, what was left out, and how to get the same report again."""

from collections import Counter

from classlens.reports.findings.summary import READING_ANCHOR, letter_values, named_in_notes
from classlens.reports.language import Words
from classlens.reports.results import Results
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Table
from classlens.reports.view import CohortView, current, school_name

#: A longer table is folded.
_MOST_ROWS = 6


def reading_section(results: Results, cohorts: list[CohortView], words: Words) -> Section:
    """`cohorts` are those of every term."""
    lead = words.say(
        "This term’s figures rest on {marks} marks. Check the counts against your own system.",
        marks=words.number(sum(map(_marks, current(cohorts)))),
    )
    privacy = words.say(
        "To protect students, averages are rounded, and none is shown that rests on fewer than "
        "{count} marks.",
        count=results.provenance.min_class_size,
    )
    return Section(
        READING_ANCHOR,
        words.say("What was read and left out"),
        lead,
        text=[privacy, *letter_values(cohorts, words)],
        tables=[
            counts_table(results, cohorts, words),
            left_out_table(results, cohorts, words),
            notes_table(results, words),
        ],
        links=[] if results.district else named_in_notes(results, current(cohorts)),
    )


def _marks(cohort: CohortView) -> int:
    return sum(subject.figures.marks for subject in cohort.now.by_subject)


def _table(title: str, header: list[str], rows: list[list[Cell]]) -> Table:
    return Table(title, header, rows, folded=len(rows) > _MOST_ROWS).without_empty_columns()


def _school(results: Results, school: str | None, words: Words) -> str | None:
    """Worth a column only where there are several."""
    return school_name(school, words) if school and len(results.schools) > 1 else None


def counts_table(results: Results, cohorts: list[CohortView], words: Words) -> Table:
    """A row for each school and term, the newest first."""
    say = words.say
    students: Counter[tuple[str | None, str]] = Counter()
    for count in results.head_counts:
        students[count.school, count.term] += count.students
        students[None, count.term] += count.students
    by_term: dict[tuple[str | None, str], list[CohortView]] = {}
    for cohort in reversed(cohorts):
        by_term.setdefault((cohort.now.school, cohort.now.term), []).insert(0, cohort)
    rows: list[list[Cell]] = [
        [
            term,
            _school(results, school, words),
            sum(len(cohort.now.classes) for cohort in together),
            students[school, term] or None,
            len({subject for cohort in together for subject in cohort.subjects}),
            sum(map(_marks, together)),
        ]
        for (school, term), together in by_term.items()
    ]
    header = [say("Term"), say("School"), say("Classes"), say("Students"), say("Subjects")]
    return _table(say("Marks counted"), [*header, say("Marks")], rows)


def left_out_table(results: Results, cohorts: list[CohortView], words: Words) -> Table:
    say = words.say
    reason = say("Fewer than {count} students with marks", count=results.provenance.min_class_size)
    rows: list[list[Cell]] = [
        [
            small.name or say("(no name shown)"),
            _school(results, small.school, words),
            cohort.now.term,
            cohort.now.course,
            small.enrolled,
            say("Too few marks in {subjects}", subjects=words.join(small.lacks))
            if small.reason == "lacks_subject"
            else reason,
        ]
        for cohort in reversed(cohorts)
        for small in cohort.now.left_out
    ]
    header = [say("Class"), say("School"), say("Term"), say("Subject"), say("Enrolled")]
    return _table(say("Classes left out"), [*header, say("Reason")], rows)


def notes_table(results: Results, words: Words) -> Table:
    """Schools that are held back, then warnings, then the other notes."""
    say = words.say
    faulty = say("An export has faults. Its school’s report waits until they are corrected.")
    rows: list[list[Cell]] = [
        [say("Held back"), _school(results, school, words), faulty]
        for school in dict.fromkeys(file.school for file in results.held)
    ]
    rows += [
        [
            say("Warning") if note.warning else say("Note"),
            _school(results, note.school, words),
            words.note(note),
        ]
        for note in sorted(results.notes, key=lambda note: not note.warning)
    ]
    return _table(say("Notes"), [say("Kind"), say("School"), say("Note")], rows)


def provenance_section(results: Results, words: Words) -> Section:
    lead = words.say(
        "Made on {date}. The same files and settings always give the same findings.",
        date=words.date(results.provenance.created),
    )
    tables = [provenance_table(results, words)]
    return Section("provenance", words.say("About this report"), lead, tables=tables)


def provenance_table(results: Results, words: Words) -> Table:
    say, made = words.say, results.provenance
    rows: list[list[Cell]] = [
        [say("Created"), words.date(made.created)],
        [say("Random seed"), str(made.seed)],
        [say("Standardisation"), made.standardise],
        [say("Smallest class shown"), str(made.min_class_size)],
        [say("Settings (SHA-256)"), made.config_hash],
    ]
    rows += [[name, version] for name, version in made.versions.items()]
    return Table(say("Record of the run"), [say("Item"), say("Value")], rows, folded=True)
