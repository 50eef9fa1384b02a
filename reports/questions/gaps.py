"""Gaps between groups of students, by year group and subject, and never by class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from classlens.reports.language import Words
from classlens.reports.questions.ranges import (
    MOST_CHARTS,
    RangeRow,
    estimate_cells,
    interval_headings,
    ranges_chart,
)
from classlens.reports.results import Subject
from classlens.reports.saved.progress import Finding
from classlens.reports.saved.questions import Gap
from classlens.reports.sections.section import Section
from classlens.reports.tables import Cell, Number, Table
from classlens.reports.view import CohortView, decimals, subjects_of

#: The page shows a gap over this many terms; the workbook has them all.
_MOST_TERMS = 5

#: A column of `student_groups`, and one of its values.
_Group = tuple[str, str]
#: One group's gaps, by subject and then by term, the oldest first.
_Courses = dict[str, dict[str, Gap]]


def _gaps(cohort: CohortView) -> Iterator[tuple[str, Gap]]:
    for subject, gaps in cohort.now.questions.gaps.items():
        yield from ((subject, gap) for gap in gaps)


def _group_name(column: str | None, value: str | None) -> str:
    return f"{column} “{value}”"


def word_gap(finding: Finding, cohorts: Sequence[CohortView]) -> tuple[str, str]:
    """`cohorts` are those of its year group."""
    words, subjects = cohorts[0].words, subjects_of(cohorts)
    # Only subjects on one scale can be averaged.
    first = subjects[next(iter(finding.after))]
    names = [name for name in finding.after if subjects[name].scale == first.scale]
    before, after = (
        round(fmean(gaps[name] for name in names), decimals(first))
        for gaps in (finding.before, finding.after)
    )
    group = _group_name(finding.student_group, finding.student_group_value)
    about = {"group": group, "subject": finding.subject or words.say("their subjects overall")}
    if before * after < 0:
        title = words.say("The gap for {group} reversed in {subject}", **about)
    elif finding.direction == "up":
        title = words.say("The gap for {group} grew in {subject}", **about)
    else:
        title = words.say("The gap for {group} shrank in {subject}", **about)
    text = words.say(
        "In {subjects}, these students were {before} the others in {since}, "
        "and are now {after} them.",
        subjects=words.join(names, most=3),
        before=_standing(before, decimals(first), words),
        after=_standing(after, decimals(first), words),
        since=finding.since,
    )
    growth = abs(after) - abs(before)
    is_visible = before * after < 0 or (growth > 0 if finding.direction == "up" else growth < 0)
    if not is_visible:
        text += " " + words.say(
            "The change is judged by their places among the others, and these marks do not show it."
        )
    year = cohorts[0].year_name
    return f"{year}: {title}" if year else title, text


def _standing(gap: float, digits: int, words: Words) -> str:
    if not gap:
        return words.say("level with")
    marks = words.number(abs(gap), digits)
    return (
        words.say("{marks} marks ahead of", marks=marks)
        if gap > 0
        else words.say("{marks} marks behind", marks=marks)
    )


def gaps_section(cohorts: Sequence[CohortView]) -> Section | None:
    groups = _by_group(cohorts)
    if not groups:
        return None
    words, subjects = cohorts[0].words, subjects_of(cohorts)
    findings = [one for cohort in cohorts for one in cohort.findings if one.kind == "gap"]
    has_past = any(len(terms) > 1 for courses in groups.values() for terms in courses.values())
    if findings:
        lead = words.plural(
            "{n} gap changed by more than chance.",
            "{n} gaps changed by more than chance.",
            len(findings),
        )
    elif has_past and any(c.now.since and c.now.since.linked_by == "students" for c in cohorts):
        lead = words.say("No gap was found to have changed by more than chance.")
    else:
        lead = words.say(
            "Telling whether a gap changed takes two terms of the same students’ marks."
        )
    drawings = []
    for finding in findings:
        column, value = finding.student_group or "", finding.student_group_value or ""
        if finding.subject:
            terms = groups[column, value][finding.subject]
            rows = [
                RangeRow(t, gap.estimate, gap.interval, t == finding.term)
                for t, gap in terms.items()
            ]
            title = f"{_group_name(column, value)} · {finding.subject}"
            drawings.append(ranges_chart(title, rows, None, words))
    return Section(
        f"gaps-{cohorts[0].number}",
        words.say("How do groups of students compare?"),
        lead=lead,
        text=[". ".join(word_gap(finding, cohorts)) for finding in findings],
        drawings=drawings[:MOST_CHARTS],
        tables=[
            _course_table(group, courses, subjects, words) for group, courses in groups.items()
        ],
        help=[
            words.say(
                "A gap is a group’s average against that of all the year group’s other students. "
                "Plus means that the group is stronger. Ranges are 95% intervals: where one holds "
                "zero, the gap may be chance. Marks cannot say what causes a gap."
            ),
            words.say(
                "A paper that spreads the marks widely also widens every gap in marks, so a change "
                "is judged by the same students’ places among the others. Small groups are not "
                "shown, and nor is a group that would give one away."
            ),
        ],
    )


def _by_group(cohorts: Sequence[CohortView]) -> dict[_Group, _Courses]:
    """For the groups and subjects that are shown in the newest term."""
    groups: dict[_Group, _Courses] = defaultdict(lambda: defaultdict(dict))
    for cohort in cohorts:
        shown = {(gap.column, gap.value, subject) for subject, gap in _gaps(cohort)}
        for term in cohort.terms[-_MOST_TERMS:]:
            for subject, gap in _gaps(term):
                if (gap.column, gap.value, subject) in shown:
                    groups[gap.column, gap.value][subject][term.now.term] = gap
    return groups


def _course_table(
    group: _Group, courses: _Courses, subjects: dict[str, Subject], words: Words
) -> Table:
    longest_first = sorted(courses.values(), key=len, reverse=True)
    newest = list(longest_first[0])[-1]
    earlier = list(
        dict.fromkeys(term for terms in longest_first for term in terms if term != newest)
    )
    rows: list[list[Cell]] = []
    for subject, terms in courses.items():
        digits = decimals(subjects[subject])
        past = [
            Number(terms[t].estimate, digits, "signed") if t in terms else None for t in earlier
        ]
        rows.append([subject, *past, *estimate_cells(terms[newest], digits)])
    title = words.say("{group}: marks ahead of the other students", group=_group_name(*group))
    return Table(title, [words.say("Subject"), *earlier, newest, *interval_headings(words)], rows)


def gaps_table(cohort: CohortView) -> Table:
    say = cohort.words.say
    header = [say("Subject"), say("Students by"), say("Value"), say("Ahead of the other students")]
    rows: list[list[Cell]] = [
        [subject, gap.column, gap.value, *estimate_cells(gap, decimals(cohort.subjects[subject]))]
        for subject, gap in _gaps(cohort)
    ]
    return Table("", [*header, *interval_headings(cohort.words)], rows)
