"""The sheets of a report's workbook: the report's tables, for every term."""

from collections.abc import Callable, Iterator

from classlens.reports.findings import changes, first_screen, sentences
from classlens.reports.findings.summary import verdict_names
from classlens.reports.language import Words
from classlens.reports.results import Figures, Results, Subject
from classlens.reports.sections import sources
from classlens.reports.sections.groups import figure_cells, figure_headings, group_rows
from classlens.reports.sections.likeness import all_pairs_table
from classlens.reports.sections.methods import labels_table, methods_table
from classlens.reports.sections.overview import schools_table
from classlens.reports.sections.terms import shifts_table
from classlens.reports.tables import Cell, Table, percent, stack
from classlens.reports.view import CohortView, band_names, cohorts_of, current, real_change


def sheets(results: Results, words: Words) -> Iterator[Table]:
    say, cohorts = words.say, cohorts_of(results, words)

    def for_every_term(title: str, table: Callable[[CohortView], Table]) -> Table:
        return stack(title, [(_labels(each, results.district), table(each)) for each in cohorts])

    yield _findings(results, current(cohorts), words)
    if results.district:
        yield schools_table(current(cohorts), {}, words)
    yield for_every_term(say("The classes"), _classes).without_empty_columns()
    if not results.district:
        yield for_every_term(say("Marks by class"), _class_marks)
        yield for_every_term(say("Marks by group"), _group_marks)
        yield for_every_term(say("Change since last term"), shifts_table)
        yield for_every_term(say("Real changes"), _real_changes)
        yield for_every_term(say("Overlap"), all_pairs_table)
        yield for_every_term(say("Methods"), methods_table)
        yield for_every_term(say("Groups by method"), labels_table)
    yield sources.counts_table(results, cohorts, words)
    yield sources.left_out_table(results, cohorts, words)
    yield sources.notes_table(results, words)
    yield sources.provenance_table(results, words)


def _labels(cohort: CohortView, district: bool) -> dict[str, str]:
    say = cohort.words.say
    school = {say("School"): cohort.now.school or ""} if district else {}
    return {**school, say("Term"): cohort.now.term, say("Year group"): cohort.name}


def _findings(results: Results, cohorts: list[CohortView], words: Words) -> Table:
    rows = [
        [answer.question, text]
        for answer in first_screen(results, cohorts, words)
        for text in [answer.lead, *map(str, answer.points)]
    ]
    if results.invented:
        rows.insert(0, ["", words.say("Demonstration: the school and its marks are invented.")])
    return Table(words.say("Findings"), [words.say("Topic"), words.say("Finding")], rows)


def _classes(cohort: CohortView) -> Table:
    words, say = cohort.words, cohort.words.say
    traits = {group.letter: sentences.group_traits(cohort, group) for group in cohort.groups}
    finding = verdict_names(words)[cohort.now.verdict]
    rows: list[list[Cell]] = [
        [
            cohort.label(each),
            each.enrolled,
            each.students,
            finding,
            cohort.letter(each) or None,
            traits.get(each.group),
            percent(each.confidence) if traits else None,
            each.runner_up,
            " ".join([changes.class_change(cohort, each), *changes.origin(cohort, each)]).strip()
            or None,
            sentences.halves(cohort, each.name, each.halves) if each.halves else None,
            *(cohort.mark_cell(subject, each.means.get(subject)) for subject in cohort.subjects),
        ]
        for each in cohort.now.classes
    ]
    header = [say("Class"), say("Enrolled"), say("Students"), say("Finding"), say("Letter")]
    header += [say("Description"), say("How sure"), say("Also close to"), say("What changed")]
    return Table("", [*header, say("Halves"), *cohort.subjects], rows)


def _real_changes(cohort: CohortView) -> Table:
    say = cohort.words.say
    rows: list[list[Cell]] = [
        [
            cohort.label(each),
            changes.class_change(cohort, each),
            *(cohort.mark_cell(name, change.gains.get(name)) for name in cohort.now.subjects),
        ]
        for each in cohort.changed
        if (change := real_change(each))
    ]
    gains = [
        say("Gain on a typical class: {subject}", subject=name) for name in cohort.now.subjects
    ]
    return Table("", [say("Class"), say("What changed"), *gains], rows)


def _class_marks(cohort: CohortView) -> Table:
    return _marks(
        cohort,
        cohort.words.say("Class"),
        lambda subject: [
            (cohort.label(each), each.figures[subject.name])
            for each in cohort.now.classes
            if subject.name in each.figures
        ],
    )


def _group_marks(cohort: CohortView) -> Table:
    return _marks(
        cohort,
        cohort.words.say("Group"),
        lambda subject: [(name.text, figures) for name, figures in group_rows(cohort, subject)],
    )


def _marks(
    cohort: CohortView, heading: str, named: Callable[[Subject], list[tuple[str, Figures]]]
) -> Table:
    """Subjects with the same grade bands share those columns."""
    words, parts = cohort.words, []
    for subject in cohort.now.by_subject:
        header = [heading, *figure_headings(cohort), *band_names(subject, words)]
        rows: list[list[Cell]] = [
            [name, *figure_cells(cohort, subject.name, figures), *figures.bands]
            for name, figures in named(subject)
        ]
        parts.append(({words.say("Subject"): subject.name}, Table("", header, rows)))
    return stack("", parts)
