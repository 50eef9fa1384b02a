"""A year group's table of classes by subjects: averages, progress shaded and findings marked."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence

from classlens.reports.answers import BulletPoint
from classlens.reports.charts.palette import PROGRESS
from classlens.reports.findings import word_finding
from classlens.reports.findings.grouping import group_label, name_classes
from classlens.reports.findings.summary import verdict_names
from classlens.reports.language import Words, capital
from classlens.reports.results import ClassResult, Subject
from classlens.reports.saved.progress import Progress
from classlens.reports.sections.section import LegendEntry, Section
from classlens.reports.tables import Average, Averages, Badge, Cell, Link, Table
from classlens.reports.view import CohortView, YearGroup, decimals, low_is_good

#: The `Progress.unusualness` at which each deeper shade starts.
SHADE_STEPS = (2, 3, 4)
#: Among so few classes a slow slide is seldom a finding, so the table that shows it is open.
_FEW_CLASSES = 8


def averages_section(cohort: CohortView) -> Section:
    """For classes that take several subjects together."""
    return _section(
        cohort.anchor,
        cohort.words.say("Classes by subject"),
        [cohort],
        [_classes_table(cohort, baseline=False), _classes_table(cohort, baseline=True)],
    )


def courses_section(year: YearGroup) -> Section:
    """For a year's courses, which each have their own classes."""
    return _section(
        f"courses-{year.anchor}",
        year.courses[0].words.say("Classes by course"),
        year.courses,
        [_courses_table(year.courses, baseline=False), _courses_table(year.courses, baseline=True)],
    )


def _section(
    anchor: str, title: str, cohorts: Sequence[CohortView], tables: Sequence[Table | None]
) -> Section:
    words = cohorts[0].words
    has_progress = bool(_earlier_terms(cohorts, baseline=False))
    lead = words.say(
        "The small number is progress: how much better (+) or worse (−) a class did than students "
        "in the other classes who had the same marks before. It is no measure of a teacher."
    )
    shading = words.say(
        "Every class has good and bad terms, so a few cells are always shaded. Only a framed cell "
        "stands out once the whole report is taken into account. A deep shade with no frame is "
        "worth watching next term."
    )
    intake = words.say(
        "A class’s marks depend mostly on who is in it. They do not measure its teachers."
    )
    return Section(
        anchor,
        title,
        text=[lead] if has_progress else [],
        points=[*_framed(cohorts), *(point for cohort in cohorts for point in _cautions(cohort))],
        legend=shading_legend(words) if has_progress else [],
        tables=[table for table in tables if table],
        help=[shading, intake] if has_progress else [intake],
    )


def shading_legend(words: Words) -> list[LegendEntry]:
    return [
        LegendEntry(words.say("Less progress than is usual"), PROGRESS[-2], 12),
        LegendEntry(words.say("More progress than is usual"), PROGRESS[2], 12),
        LegendEntry(words.say("Framed: a finding")),
    ]


def _framed(cohorts: Sequence[CohortView]) -> Iterator[BulletPoint]:
    """So that a printed table can be read alone."""
    findings = [one for cohort in cohorts for one in cohort.findings if one.kind != "gap"]
    points = [word_finding(finding, cohorts) for finding in findings]
    if links := [Link(point.title, point.target) for point in points]:
        title = cohorts[0].words.say("Framed in the table")
        yield BulletPoint("; ".join(link.text for link in links) + ".", title=title, links=links)


def _cautions(cohort: CohortView) -> Iterator[BulletPoint]:
    words, classes = cohort.words, cohort.now.classes
    if selective := [result for result in classes if result.selective]:
        title = words.say("Chosen by selection, so a gap is to be expected")
        yield name_classes(cohort, selective, title)
    if lacking := [result for result in classes if result.lacks and cohort.compared]:
        missing = [name for name in cohort.subjects if any(name in one.lacks for one in lacking)]
        title = words.say(
            "Placed by the subjects that they have, with no marks in {subjects}",
            subjects=" / ".join(missing),
        )
        yield name_classes(cohort, lacking, title)
    if reversed_scales := [one.name for one in cohort.now.by_subject if low_is_good(one)]:
        subjects = words.join(reversed_scales, 8)
        yield BulletPoint(
            words.say("A lower mark is a better mark in {subjects}.", subjects=subjects)
        )


def _progress(result: ClassResult, *, baseline: bool) -> Mapping[str, Progress]:
    return result.progress_since_baseline if baseline else result.progress


def _earlier_terms(cohorts: Sequence[CohortView], *, baseline: bool) -> list[str]:
    terms = (
        progress.since
        for cohort in cohorts
        for result in cohort.now.classes
        for progress in _progress(result, baseline=baseline).values()
    )
    return list(dict.fromkeys(terms))


def _title(cohorts: Sequence[CohortView], *, baseline: bool) -> str | None:
    """None where a table since the baseline would have nothing to add."""
    words, terms = cohorts[0].words, _earlier_terms(cohorts, baseline=baseline)
    if baseline and terms in ([], _earlier_terms(cohorts, baseline=False)):
        return None
    if not terms:
        return words.say("Average marks")
    return words.say("Average marks, and progress since {terms}", terms=words.join(terms))


def _is_folded(cohorts: Sequence[CohortView], *, baseline: bool) -> bool:
    classes = [result for cohort in cohorts for result in cohort.now.classes]
    made = (one for result in classes for one in result.progress_since_baseline.values())
    shaded = any(abs(progress.unusualness) >= SHADE_STEPS[0] for progress in made)
    return baseline and not (shaded and len(classes) <= _FEW_CLASSES)


def _is_found(cohort: CohortView, result: ClassResult | None, subject: str) -> bool:
    """Whether a finding is about that class, or with None about all of them, in that subject."""
    return any(
        finding.subject in (None, subject) and cohort.class_of(finding) is result
        for finding in cohort.findings
        if finding.kind != "gap"
    )


def _average(cohort: CohortView, result: ClassResult, subject: str, *, baseline: bool) -> Average:
    found = _is_found(cohort, result, subject)
    made = _progress(result, baseline=baseline).get(subject)
    return average_cell(cohort, subject, result.means[subject], made, found=found)


def average_cell(
    cohort: CohortView, subject: str, mean: float, made: Progress | None, *, found: bool
) -> Average:
    mark = cohort.mark(subject, mean)
    if made is None:
        return Average(mark, found=found)
    estimate = cohort.words.number(made.estimate, decimals(cohort.subjects[subject]), signed=True)
    depth = bisect(SHADE_STEPS, abs(made.unusualness))
    return Average(mark, estimate, depth if made.unusualness > 0 else -depth, found)


def _overall(cohort: CohortView, subject: Subject) -> Average:
    found = _is_found(cohort, None, subject.name)
    return average_cell(cohort, subject.name, subject.figures.mean, None, found=found)


def _classes_table(cohort: CohortView, *, baseline: bool) -> Table | None:
    words, title = cohort.words, _title([cohort], baseline=baseline)
    if title is None:
        return None
    rows: list[list[Cell]] = []
    dividers = {}
    for letter, members in cohort.members.items():
        if letter:
            label = capital(group_label(cohort, letter))
            dividers[len(rows)] = Badge(letter, label, cohort.colour(letter))
        for result in members:
            averages = [
                _average(cohort, result, name, baseline=baseline) if name in result.means else None
                for name in cohort.subjects
            ]
            rows.append([cohort.link(result), result.students, *averages])
    overall = [_overall(cohort, subject) for subject in cohort.now.by_subject]
    rows.append([words.say("All classes"), cohort.students, *overall])
    header = [words.say("Class"), words.say("Students"), *cohort.subjects]
    folded = _is_folded([cohort], baseline=baseline)
    return Table(title, header, rows, folded, frozenset([len(rows) - 1]), dividers)


def _courses_table(courses: Sequence[CohortView], *, baseline: bool) -> Table | None:
    words, title = courses[0].words, _title(courses, baseline=baseline)
    if title is None:
        return None
    rows: list[list[Cell]] = []
    anchors = {}
    for cohort in courses:
        if cohort.now.classes and not baseline:
            anchors[len(rows)] = cohort.anchor
        for subject in cohort.now.by_subject:
            classes = [
                _average(cohort, result, subject.name, baseline=baseline)._replace(
                    owner=cohort.link(result), group=cohort.badge(result)
                )
                for result in cohort.now.classes
                if subject.name in result.means
            ]
            overall = _overall(cohort, subject)
            rows.append([subject.name, overall, Averages(classes), _outcome(cohort)])
    say = words.say
    header = [say("Course"), say("All classes"), say("Classes"), say("Comparison")]
    return Table(title, header, rows, _is_folded(courses, baseline=baseline), anchors=anchors)


def _outcome(cohort: CohortView) -> str | None:
    words = cohort.words
    if cohort.in_sets:
        return words.say("In ability sets")
    gaps = cohort.now.sensitivity.gap
    if cohort.now.verdict == "alike" and cohort.now.course in gaps:
        gap = cohort.mark(cohort.now.course, gaps[cohort.now.course])
        return words.say("No clear difference; a gap of up to {gap} is possible", gap=gap)
    return verdict_names(words).get(cohort.now.verdict)
