"""Settles what the classes are and what they are called, and tells of small ones and electives."""

import re
from collections import Counter, defaultdict
from itertools import count

import numpy as np
import pandas as pd

from classlens.tasks.exports.cells import (
    Indices,
    Mask,
    cells_of,
    codes_of,
    first_rows,
    number_groups,
    pairs,
    rows_by_group,
)
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.validate.combine import ask_by_file
from classlens.tasks.spelling import fold

#: Under `confirmed`, this lets reports show such names.
_NAMED_AFTER_PEOPLE = "classes named after people"
#: `Anna Holt`, `Holt, Anna` or `A. Holt`.
_NAME_PART = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*[.,]?")
#: Students who change class in mid-term can be in one class's maths list and another's physics.
_STRAYS = 0.1


def with_sections_apart(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Section 1 of Algebra and section 1 of Biology are two classes if their students differ."""
    is_numbered = cells_of(frame, "class").test(job.words.names["numbered_section"].__contains__)
    if not is_numbered.any():
        return frame
    rows = frame[is_numbered & (frame["followed"] | frame["name_hash"].ne(0)).to_numpy()]
    if rows["subject"].nunique() < 2:
        return frame
    name = ["term", "school", "year", "class"]
    students = rows.groupby(name, observed=True)["student"].nunique()
    by_subject = rows.groupby([*name, "subject"], observed=True).size()
    # A form class has some subject that nearly all of it takes.
    is_shared = by_subject.groupby(name, observed=True).max() < 0.8 * students
    shares = is_shared.groupby("school", observed=True).mean()
    is_section = is_numbered & frame["school"].isin(shares.index[shares >= 0.5]).to_numpy()
    qualified = pairs(frame, "subject", "class").map(" ".join)
    names = qualified.where(is_section, cells_of(frame, "class"))
    return frame.assign(**{"class": names.categorical()})


def without_peoples_names(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Until the config allows their names, such classes are numbered as they first appear."""
    is_asked_for = any(map(job.words.not_marks.search, job.settings.columns.class_))
    if is_asked_for or _NAMED_AFTER_PEOPLE in job.settings.confirmed:
        return frame
    classes = cells_of(frame, "class")
    starts = {
        name: start for name in classes.values if (start := _before_person(name, job)) is not None
    }
    if not starts:
        return frame
    uses = Counter([*starts.values(), *classes.values])
    numbers = (number for number in count(1) if f"Class {number}" not in uses)
    plain = {
        name: start if start and uses[start] == 1 else f"Class {next(numbers)}"
        for name, start in starts.items()
    }
    seats = first_rows(number_groups(classes.codes, frame["student"]))
    is_shown = np.bincount(classes.codes[seats])[classes.codes] > 2
    is_shown &= classes.test(plain.__contains__)
    ask_by_file(frame, is_shown, "peoples_names", job, entry=_NAMED_AFTER_PEOPLE)
    return frame.assign(**{"class": classes.map(lambda name: plain.get(name, name)).categorical()})


def _before_person(name: str, job: ReadingJob) -> str | None:
    """The 7A of `7A (Mrs Holt)`, or "" for `Anna Holt`. None if it names no person."""
    words = job.words.names
    honorific = words["honorifics"].search(name)
    if honorific and re.match(r" +[^\W\d]", fold(name)[honorific.end() :]):
        return name[: honorific.start()].strip(" -–:,(/")
    parts = name.split()
    if not 2 <= len(parts) <= 5 or not all(_NAME_PART.fullmatch(part) for part in parts):
        return None
    is_word = (part in words["class_words"] and not part.endswith(".") for part in parts)
    is_capitalised = all(part[0].isupper() for part in (parts[0], parts[-1]))
    return "" if is_capitalised and not (any(is_word) or job.words.subjects.search(name)) else None


def with_courses(marks: pd.DataFrame) -> pd.DataFrame:
    """Adds `course`: the subject where the class is a teaching group, and "" for a form class.

    `Set 1` in maths is not `Set 1` in English.
    """
    students = marks["student"].to_numpy()
    classes, subjects = (codes_of(marks[name]) for name in ("class", "subject"))
    is_marked = marks["score"].notna().to_numpy()
    names = marks["subject"].cat.categories
    codes = np.zeros(len(marks), np.intp)
    for rows in rows_by_group(number_groups(marks["term"], marks["school"], marks["year"])):
        marked = rows[is_marked[rows]]
        in_forms = _form_subjects(students[marked], classes[marked], subjects[marked], len(names))
        codes[rows] = np.where(in_forms[subjects[rows]], 0, subjects[rows].astype(np.intp) + 1)
    marks = marks.assign(course=pd.Categorical.from_codes(codes, pd.Index(["", *names])))
    return _without_courses_not_taken(marks) if codes.any() and not is_marked.all() else marks


def _form_subjects(
    students: Indices, classes: Indices, subjects: Indices, subject_count: int
) -> Mask:
    """Which subjects one year group is taught in its form classes. The arrays have a mark a row."""
    in_forms = np.ones(subject_count, bool)
    present = np.flatnonzero(np.bincount(subjects))
    if len(present) < 2:
        return in_forms
    columns = np.searchsorted(present, subjects)
    rows, class_numbers = number_groups(students - students.min()), number_groups(classes)
    seats = np.full((rows.max() + 1, len(present)), -1, np.int32)
    seats[rows, columns] = class_numbers
    has_marks = np.zeros((class_numbers.max() + 1, len(present)), bool)
    has_marks[class_numbers, columns] = True

    # Two subjects go together when they share classes, and students who take both stay in one.
    together = has_marks.T @ has_marks
    is_seated = seats >= 0
    if (is_seated & (seats != seats.max(axis=1, keepdims=True))).any():
        for column in range(len(present)):
            takers = seats[is_seated[:, column]]
            elsewhere = (takers >= 0) & (takers != takers[:, [column]])
            together[column] &= elsewhere.sum(axis=0) <= _STRAYS * (takers >= 0).sum(axis=0)

    marks_together = together @ np.bincount(columns)
    largest = together[marks_together.argmax()]
    # Three sciences taught in the same groups do not make those groups the year's form classes.
    are_forms = largest.sum() > 1 and 2 * marks_together.max() >= len(columns)
    in_forms[:] = are_forms
    in_forms[present] &= largest
    return in_forms


def _without_courses_not_taken(marks: pd.DataFrame) -> pd.DataFrame:
    """A wide sheet gives a maths section an empty cell for physics. That is no physics section."""
    a_class = ["term", "school", "class"]
    in_course = marks.groupby([*a_class, "subject"], observed=True)["score"].transform("count")
    in_seat = marks.groupby([*a_class, "student"], observed=True)["score"].transform("count")
    is_empty_cell = (marks["course"] != "") & (in_course == 0) & (in_seat > 0)
    return marks[~is_empty_cell].reset_index(drop=True)


def warn_of_small_classes(frame: pd.DataFrame, job: ReadingJob) -> None:
    classroom = number_groups(frame["term"], frame["school"], frame["class"])
    seat = number_groups(classroom, frame["student"])
    has_mark = np.bincount(seat, frame["score"].notna()) > 0
    sizes = np.bincount(classroom[first_rows(seat)], has_mark)
    small = frame.iloc[first_rows(classroom)[sizes < job.settings.min_class_size]]
    for (school, classes), terms in _by_school(small, "class").items():
        size = job.settings.min_class_size
        job.problems.warn(
            None, "small_classes", school, terms=listed(terms), size=size, classes=classes
        )


def note_electives(frame: pd.DataFrame, job: ReadingJob) -> None:
    """Where each class takes one course, as sections do, there is nothing to tell."""
    topic = number_groups(frame["term"], frame["school"], frame["class"], frame["subject"])
    taken = frame.iloc[first_rows(topic)[np.bincount(topic, frame["score"].notna()) > 0]]
    if taken.empty:
        return
    cohort = number_groups(taken["term"], taken["school"], taken["year"])
    classroom, subject = (number_groups(cohort, taken[key]) for key in ("class", "subject"))
    classes = np.bincount(cohort[first_rows(classroom)])
    are_sections = np.bincount(cohort) == classes
    is_elective = (np.bincount(subject)[subject] < classes[cohort]) & ~are_sections[cohort]
    for (school, subjects), terms in _by_school(taken[is_elective], "subject").items():
        job.problems.note(None, "electives", school, terms=listed(terms), subjects=subjects)


def _by_school(rows: pd.DataFrame, column: str) -> dict[tuple[str, str], list[str]]:
    """For each school and list of names in that column, the terms that share the list."""
    names = defaultdict(list)
    for school, term, name in zip(rows["school"], rows["term"], rows[column], strict=True):
        names[school, term].append(name)
    terms = defaultdict(list)
    for (school, term), found in names.items():
        terms[school, listed(found)].append(term)
    return terms
