"""What was read, what was left out, and how to get the same report again."""

from collections.abc import Iterator

from classlens.reports.language import Words
from classlens.reports.results import LeftOut, Results
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Table
from classlens.reports.view import CohortView

#: A longer table is folded.
_MOST_ROWS = 15


def reading_section(results: Results, cohorts: list[CohortView], words: Words) -> Section:
    """`cohorts` are those of every term."""
    lead = words.plural(
        "{marks} marks were read from {n} file. Check these counts against your own system.",
        "{marks} marks were read from {n} files. Check these counts against your own system.",
        len({file.file for file in results.files}),
        marks=words.number(sum(file.marks for file in results.files)),
    )
    privacy = words.say(
        "To protect students, no figure is shown that rests on fewer than {count} marks.",
        count=results.provenance.min_class_size,
    )
    return Section(
        "reading",
        words.say("What was read and left out"),
        lead,
        text=[privacy, *dict.fromkeys(_letter_grades(cohorts))],
        tables=[
            files_table(results, words),
            left_out_table(results, cohorts, words),
            notes_table(results, words),
        ],
    )


def _letter_grades(cohorts: list[CohortView]) -> Iterator[str]:
    for cohort in cohorts:
        for subject in cohort.now.by_subject:
            if letters := subject.scale.letters:
                words = cohort.words
                values = [f"{name} = {words.short_number(mark)}" for name, mark in letters.items()]
                yield words.say("Letter grades count as: {values}.", values="; ".join(values))


def _table(title: str, header: list[str], rows: list[list[Cell]]) -> Table:
    return Table(title, header, rows, folded=len(rows) > _MOST_ROWS).without_empty_columns()


def _school(results: Results, school: str | None) -> str | None:
    """Worth a column only where there are several."""
    return school if len(results.schools) > 1 else None


def files_table(results: Results, words: Words) -> Table:
    say = words.say
    rows: list[list[Cell]] = [
        [
            file.file,
            _school(results, file.school),
            words.join(file.terms, 4),
            words.join(file.subjects, 12),
            file.classes,
            file.students,
            file.marks,
            file.missing,
        ]
        for file in results.files
    ]
    header = [say("File"), say("School"), say("Term"), say("Subjects"), say("Classes")]
    return _table(say("Files"), [*header, say("Students"), say("Marks"), say("Missing")], rows)


def left_out_table(results: Results, cohorts: list[CohortView], words: Words) -> Table:
    say = words.say

    def reason(each: LeftOut) -> str:
        if each.reason == "lacks_subject":
            return say("Too few marks in {subjects}", subjects=words.join(each.lacks))
        return say(
            "Fewer than {count} students with marks", count=results.provenance.min_class_size
        )

    rows: list[list[Cell]] = [
        [
            each.name,
            _school(results, each.school),
            cohort.now.term,
            cohort.now.course,
            each.enrolled,
            reason(each),
        ]
        for cohort in reversed(cohorts)
        for each in cohort.now.left_out
    ]
    header = [say("Class"), say("School"), say("Term"), say("Subject"), say("Enrolled")]
    return _table(say("Classes left out"), [*header, say("Reason")], rows)


def notes_table(results: Results, words: Words) -> Table:
    """Warnings first."""
    say = words.say
    notes = [(note, note.school, None) for note in results.notes]
    in_files = [(note, file.school, file.file) for file in results.files for note in file.notes]
    rows: list[list[Cell]] = [
        [say("Held back"), _school(results, held.school), held.file, _faults(held.faults, words)]
        for held in results.held
    ]
    rows += [
        [
            say("Warning") if note.warning else say("Note"),
            _school(results, school),
            file,
            words.note(note),
        ]
        for note, school, file in sorted([*notes, *in_files], key=lambda row: not row[0].warning)
    ]
    return _table(say("Notes"), [say("Kind"), say("School"), say("File"), say("Note")], rows)


def _faults(count: int, words: Words) -> str:
    return words.plural("The file has {n} fault.", "The file has {n} faults.", count)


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
        [say("Run"), made.run],
        [say("Created"), made.created],
        [say("Random seed"), str(made.seed)],
        [say("Standardisation"), made.standardise],
        [say("Smallest class shown"), str(made.min_class_size)],
        [say("Settings (SHA-256)"), made.config_hash],
    ]
    rows += [[f"{name} (SHA-256)", digest] for name, digest in made.inputs.items()]
    rows += [[name, version] for name, version in made.versions.items()]
    return Table(say("Record of the run"), [say("Item"), say("Value")], rows, folded=True)
