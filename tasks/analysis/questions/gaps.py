"""Gaps between the groups of students that `student_groups` lists, and their changes."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from classlens.algorithms.arrays import Flags, Floats, Ints
from classlens.algorithms.progress.comparison import normal_scores
from classlens.algorithms.questions.averages import difference, student_means
from classlens.algorithms.questions.gaps import (
    GapChanges,
    changed_gaps,
    gap_changes,
    groups_to_show,
)
from classlens.configs import Config, Fault
from classlens.reports.saved.progress import Finding
from classlens.reports.saved.questions import Gap
from classlens.tasks.analysis.questions.school import SchoolTerms, earlier_shares
from classlens.tasks.exports import Reading

#: Columns of the marks table that are no facts about students.
OWN_COLUMNS = {"term", "school", "year", "class", "course", "subject", "score", "exam"}
OWN_COLUMNS |= {"student", "student_id", "followed", "name_hash"}
#: A column with more values than this in one school's term is no grouping of students.
_MOST_VALUES = 40
#: A gap is set against its average over up to this many earlier terms.
_EARLIER_TERMS = 3
_MOST_OF_IT = 0.75


def number_values(values: "pd.Series[str]", terms: Ints | int = 0) -> tuple[Ints, list[str]]:
    """Each value's number, from the commonest, and its usual spelling. A blank or dash is -1.

    Both go by the first of `terms` to have the value, so that a later term changes neither.
    Letter case makes no difference, and nor does the order of the rows.
    """
    found = pd.DataFrame({"label": values.fillna("").astype(str).str.strip(), "term": terms})
    found["key"] = found["label"].str.casefold()
    given = found[~found["key"].isin(["", "-"])].groupby(["term", "key", "label"]).size()
    spellings = given.reset_index(name="rows")
    spellings["group"] = spellings.groupby(["term", "key"])["rows"].transform("sum")
    commonest_first = spellings.sort_values(
        ["group", "key", "rows"], ascending=[False, True, False]
    )
    groups = commonest_first.sort_values("term", kind="stable").drop_duplicates("key")
    return pd.Index(groups["key"]).get_indexer(pd.Index(found["key"])), groups["label"].tolist()


def student_group_faults(reading: Reading, config: Config) -> Iterator[Fault]:
    """No value is shown: a column with so many may hold names or ids."""
    for column in (name for name in config.student_groups if name in reading.marks):
        if column in OWN_COLUMNS:
            problem = f"`{column}` is the name of something that classlens reads anyway"
            yield Fault("student_groups", problem, "List a fact about students, such as gender.")
            continue
        terms = reading.marks.groupby(["term", "school"], observed=True)
        values, students = terms[column].nunique(), terms["student"].nunique()
        too_many = values[(values > _MOST_VALUES) | (values > np.maximum(students / 2, 5))]
        if len(too_many):
            problem = f"`{column}` has {too_many.max()} different values, too many to be groups"
            fix = "List a column with a few values, such as gender, and never a name or an id."
            yield Fault("student_groups", problem, fix)


class StudentGroups(NamedTuple):
    """One column of `student_groups` in one school."""

    #: For each cohort, its rows' places in `labels`, or -1.
    numbers: list[Ints]
    labels: list[str]


#: By the column's name.
_Columns = dict[str, StudentGroups]


def student_groups(school: SchoolTerms, column: str) -> StudentGroups:
    """Where a cohort's exports lack the column, its students have their latest value elsewhere."""
    rows = pd.concat([cohort.students for cohort in school.cohorts], ignore_index=True)
    sizes = [len(cohort.students) for cohort in school.cohorts]
    terms = pd.factorize(pd.Index([analysis.term for analysis in school.analyses]))[0]
    numbers, labels = number_values(
        rows.get(column, pd.Series("", rows.index)), terms.repeat(sizes)
    )
    students, is_given = pd.factorize(rows["student"])[0], numbers >= 0
    latest = np.full(students.max() + 1, -1)
    latest[students[is_given]] = numbers[is_given]
    ends = np.cumsum(sizes)[:-1]
    parts = zip(np.split(numbers, ends), np.split(latest[students], ends), strict=True)
    return StudentGroups([own if own.max() >= 0 else elsewhere for own, elsewhere in parts], labels)


def measure_gaps(
    school: SchoolTerms, columns: _Columns, fewest: int
) -> list[dict[str, tuple[Gap, ...]]]:
    """For each cohort, by subject."""
    measured = []
    for at, cohort in enumerate(school.cohorts):
        by_subject = {}
        for subject, scores in zip(cohort.subjects, cohort.scores.T, strict=True):
            is_marked = np.isfinite(scores)
            marks = subject.direction * scores[is_marked]
            groups = [numbers[at][is_marked] for numbers, _ in columns.values()]
            shown = groups_to_show(groups, cohort.classes[is_marked], fewest)
            gaps = [
                _gap(column, columns[column].labels[group], marks, numbers == group)
                for column, numbers, own in zip(columns, groups, shown, strict=True)
                for group in own
            ]
            if gaps:
                by_subject[subject.name] = tuple(gaps)
        measured.append(by_subject)
    return measured


def _gap(column: str, value: str, marks: Floats, in_group: Flags) -> Gap:
    found = difference(marks, in_group)
    estimate, low, high = (round(figure, 4) for figure in (found.estimate, *found.interval))
    return Gap(column=column, value=value, estimate=estimate, interval=(low, high))


class _Paper(NamedTuple):
    """One subject of one cohort in the newest term."""

    at: int
    subject: str
    #: For each of the cohort's rows, in student SDs.
    gains: Floats


class _Question(NamedTuple):
    """Did the gap of one group change, in one year group?"""

    column: str
    value: str
    #: Those in which the gap is shown, one for each column of `changes`.
    papers: list[_Paper]
    changes: GapChanges


def gap_findings(school: SchoolTerms, columns: _Columns, fewest: int) -> Iterator[Finding]:
    questions = list(_questions(school, columns, fewest)) if columns else []
    changed = changed_gaps([question.changes for question in questions])
    findings = [
        _finding(school, question, subject, change.estimate)
        for question, changes in zip(questions, changed, strict=True)
        for subject, change in changes.items()
    ]
    # One group's fall lifts the others of its column, so only the largest change is told.
    told: set[tuple[str | None, ...]] = set()
    for finding in sorted(filter(None, findings), key=lambda finding: -finding.size):
        topic = (finding.year, finding.student_group)
        if not told & {(*topic, finding.subject), (*topic, None)}:
            told.add((*topic, finding.subject))
            yield finding


def _questions(school: SchoolTerms, columns: _Columns, fewest: int) -> Iterator[_Question]:
    """A year group's subjects are taken together, though each may have classes of its own."""
    asked = defaultdict(list)
    for at in school.newest:
        analysis = school.analyses[at]
        for paper in _papers(school, at):
            for gap in analysis.questions.gaps.get(paper.subject, ()):
                asked[analysis.year, gap.column, gap.value].append(paper)
    for (_, column, value), papers in asked.items():
        numbers, labels = columns[column]
        students = [school.cohorts[paper.at].students["student"].to_numpy() for paper in papers]
        everyone = np.unique(np.concatenate(students))
        gains = np.full((len(everyone), len(papers)), np.nan)
        classes, in_group = np.zeros(gains.shape, np.intp), np.zeros(len(everyone), bool)
        for place, (paper, own) in enumerate(zip(papers, students, strict=True)):
            cohort, rows = school.cohorts[paper.at], np.searchsorted(everyone, own)
            gains[rows, place] = paper.gains
            # Where the column also serves as the class, its "classes" are not taught together.
            if all(member.key.name != value for member in cohort.members):
                classes[rows, place] = cohort.classes
            in_group[rows] |= numbers[paper.at] == labels.index(value)
        changes = gap_changes(gains, in_group, classes, fewest)
        yield _Question(column, value, papers, changes)


def _papers(school: SchoolTerms, at: int) -> Iterator[_Paper]:
    """Ranks stand in for marks, so that a wider or an easier paper changes no gap."""
    cohort = school.cohorts[at]
    earlier = [
        earlier_shares(cohort, school.cohorts[then])
        for then in islice(school.earlier(at), _EARLIER_TERMS)
    ]
    for column, subject in enumerate(cohort.subjects if earlier else ()):
        gains = []
        for now, before in ((cohort.shares[:, column], shares[:, column]) for shares in earlier):
            in_both = np.isfinite(now + before)
            now, before = (normal_scores(np.where(in_both, term, np.nan)) for term in (now, before))
            gains.append(now - before)
        yield _Paper(at, subject.name, student_means(np.column_stack(gains)))


def _finding(
    school: SchoolTerms, question: _Question, place: int | None, change: float
) -> Finding | None:
    """None unless the published gaps, too, moved the way that the students' gains say."""
    places = question.changes.by_subject if place is None else [place]
    papers = [question.papers[at] for at in places]
    # By term, the newest first, and then by subject.
    in_marks: dict[str, dict[str, float]] = defaultdict(dict)
    in_sds: dict[str, dict[str, float]] = defaultdict(dict)
    for at, name, _ in papers:
        for then in (at, *islice(school.earlier(at), _EARLIER_TERMS)):
            analysis = school.analyses[then]
            for gap in analysis.questions.gaps.get(name, ()):
                if (gap.column, gap.value) == (question.column, question.value):
                    sd = next(one.figures.sd for one in analysis.by_subject if one.name == name)
                    in_marks[analysis.term][name] = gap.estimate
                    in_sds[analysis.term][name] = gap.estimate / (sd or 1)

    analysis = school.analyses[papers[0].at]
    now = in_sds.pop(analysis.term)
    ends = {
        term: (fmean(then.values()), fmean(now[name] for name in then))
        for term, then in in_sds.items()
    }
    shown = {term: (after - before) / change for term, (before, after) in ends.items()}
    # The latest term that shows most of the change: an older one would hide how fresh it is.
    since = next(
        (term for term in shown if shown[term] >= _MOST_OF_IT * max(shown.values()) > 0), None
    )
    if since is None:
        return None
    before, after = ends[since]
    schools = {entry.school for entry in analysis.classes}
    return Finding(
        kind="gap",
        school=schools.pop() if len(schools) == 1 else None,
        year=analysis.year,
        subject=None if place is None else papers[0].subject,
        direction="up" if abs(after) > abs(before) else "down",
        term=analysis.term,
        cohort=analysis.cohort,
        since=since,
        before=in_marks[since],
        after={name: in_marks[analysis.term][name] for name in in_marks[since]},
        size=round(abs(change), 2),
        student_group=question.column,
        student_group_value=question.value,
    )
