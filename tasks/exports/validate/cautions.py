"""Looks at whole classes and subjects: those that are empty, small, or taken by few."""

from collections import defaultdict

import numpy as np
import pandas as pd

from classlens.configs.faults import Fault
from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.cells import CodedCells, first_rows, number_groups
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import NO_MARKS, listed
from classlens.tasks.exports.validate.combine import keep
from classlens.tasks.exports.validate.scales import Scales


def without_empty_subjects(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Refuses a file with no marks, and says so where a term has none in one subject."""
    is_filled = (frame["score"].notna() | frame["is_bad"]).to_numpy()
    files = number_groups(frame["file"])
    for row in first_rows(files)[np.bincount(files, is_filled) == 0]:
        file = frame["file"].iloc[row]
        job.problems.refuse(file, Fault(file, *NO_MARKS))
    topic = number_groups(frame["term"], frame["subject"])
    is_empty = (np.bincount(topic, is_filled) == 0)[topic]
    for (file, school), rows in frame[is_empty].groupby(["file", "school"], observed=True):
        subjects = listed(rows["subject"].unique())
        job.problems.warn(
            str(file), "empty_subjects", str(school), file=str(file), subjects=subjects
        )
    for (term, school), rows in frame[is_empty].groupby(["term", "school"], observed=True):
        job.problems.unmarked[str(term), str(school)] = tuple(rows["subject"].unique())
    return keep(frame, ~is_empty)


def ask_of_unnamed_subjects(frame: pd.DataFrame, job: ReadingJob) -> None:
    """Where nothing names a table's subject it is called after its column, such as `Total`."""
    subjects = CodedCells.from_series(frame["subject"]).values
    for name in subjects if len(subjects) > 1 else ():
        if not job.is_subject(name) and any(name in words for words in job.words.measures.values()):
            question = (
                f"Is {quoted(name)} a subject? Nothing else names the subject of those marks. Put "
                "it in the name of the file or sheet, or take that table out of the exports."
            )
            for file in frame.loc[frame["subject"] == name, "file"].unique():
                job.problems.ask(file, f"subject {name}", question)


def refuse_fractions(frame: pd.DataFrame, scales: Scales, job: ReadingJob) -> None:
    """A cell that a spreadsheet shows as 87% holds 0.87, which a scale of 0 to 100 would pass."""
    percentages = [subject for subject, scale in scales.items() if scale and scale.high == 100]
    if not percentages or not frame["score"].between(0, 1, inclusive="neither").any():
        return
    papers = frame.groupby(["file", "subject", "class"], observed=True)["score"]
    highest = papers.agg(["max", "median"]).reset_index()
    is_fraction = highest["max"].le(1) & highest["median"].gt(0) & highest["median"].lt(1)
    fractions = highest[is_fraction & highest["subject"].isin(percentages)]
    for (file, subject), classes in fractions.groupby(["file", "subject"], observed=True)["class"]:
        problem = f"no {subject} mark of class {listed(classes)} exceeds 1, on a scale up to 100"
        fix = "If 0.85 stands for 85%, format the cells as percentages. Else check `scale`."
        job.problems.refuse(str(file), Fault(str(file), problem, fix))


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


def warn_of_electives(frame: pd.DataFrame, job: ReadingJob) -> None:
    """Where each class takes one course, as sections do, there is nothing to warn of."""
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
        job.problems.warn(None, "electives", school, terms=listed(terms), subjects=subjects)


def _by_school(rows: pd.DataFrame, column: str) -> dict[tuple[str, str], list[str]]:
    """For each school and list of names in that column, the terms that share the list."""
    names = defaultdict(list)
    for school, term, name in zip(rows["school"], rows["term"], rows[column], strict=True):
        names[school, term].append(name)
    terms = defaultdict(list)
    for (school, term), found in names.items():
        terms[school, listed(found)].append(term)
    return terms
