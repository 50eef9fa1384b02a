"""Settles which classes exist for one subject only: `Set 1` in maths is not `Set 1` in English."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

#: Students who change class in mid-term can be in one class's maths list and another's physics.
_STRAYS = 0.1


def with_courses(marks: pd.DataFrame) -> pd.DataFrame:
    """Adds `course`: the subject where the class is a teaching group, and "" for a form class."""
    students = marks["student"].to_numpy()
    classes, subjects = (marks[name].cat.codes.to_numpy() for name in ("class", "subject"))
    is_marked = marks["score"].notna().to_numpy()
    names = marks["subject"].cat.categories
    codes = np.zeros(len(marks), np.intp)
    year_groups = marks.groupby(["term", "school", "year"], observed=True).indices.values()
    for rows in map(np.asarray, year_groups):
        marked = rows[is_marked[rows]]
        in_forms = _form_subjects(students[marked], classes[marked], subjects[marked], len(names))
        codes[rows] = np.where(in_forms[subjects[rows]], 0, subjects[rows].astype(np.intp) + 1)
    marks = marks.assign(course=pd.Categorical.from_codes(codes, pd.Index(["", *names])))
    return _without_courses_not_taken(marks) if codes.any() and not is_marked.all() else marks


def _form_subjects(
    students: NDArray[np.integer],
    classes: NDArray[np.integer],
    subjects: NDArray[np.integer],
    subject_count: int,
) -> NDArray[np.bool_]:
    """Which subjects one year group is taught in its form classes. The arrays have a mark a row."""
    in_forms = np.ones(subject_count, bool)
    columns, present = pd.factorize(subjects, sort=True)
    if len(present) < 2:
        return in_forms
    rows, class_numbers = pd.factorize(students)[0], pd.factorize(classes)[0]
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
