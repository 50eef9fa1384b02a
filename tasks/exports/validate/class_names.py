"""Keeps apart classes that share a number, and keeps people's names out of the classes'."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from classlens.tasks.exports.cells import CodedCells, first_rows, number_groups, pairs
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.spelling import fold

#: Under `confirmed`, this lets reports show such names.
_NAMED_AFTER_PEOPLE = "classes named after people"
_NUMBERED_SECTION = re.compile(r"(?i)(?:(?:section|sec|period|per|block|p)\.? ?)?(?:\d{1,3}|[a-h])")
#: `Anna Holt`, `Holt, Anna` or `A. Holt`.
_NAME_PART = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*[.,]?")


def with_sections_apart(frame: pd.DataFrame) -> pd.DataFrame:
    """Section 1 of Algebra and section 1 of Biology are two classes if their students differ."""
    is_numbered = CodedCells.from_series(frame["class"]).test(_NUMBERED_SECTION.fullmatch)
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
    names = qualified.where(is_section, CodedCells.from_series(frame["class"]))
    return frame.assign(**{"class": names.categorical()})


def without_peoples_names(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """Until the config allows their names, such classes are numbered as they first appear."""
    is_asked_for = any(map(job.words.not_marks.search, job.settings.columns.class_))
    if is_asked_for or _NAMED_AFTER_PEOPLE in job.settings.confirmed:
        return frame
    classes = CodedCells.from_series(frame["class"])
    starts = {
        name: start for name in classes.values if (start := _before_person(name, job)) is not None
    }
    if not starts:
        return frame
    uses = Counter([*starts.values(), *classes.values])
    numbers = (
        number for number in range(1, len(uses) + len(starts) + 1) if f"Class {number}" not in uses
    )
    plain = {
        name: start if start and uses[start] == 1 else f"Class {next(numbers)}"
        for name, start in starts.items()
    }
    seats = first_rows(number_groups(classes.codes, frame["student"]))
    is_shown = np.bincount(classes.codes[seats])[classes.codes] > 2
    question = (
        "Some classes' names look like people's. Is it right to call them Class 1, Class 2 and so "
        "on, in the order of the exports? To show their names in reports instead, list "
        f'"{_NAMED_AFTER_PEOPLE}" under `confirmed`.'
    )
    for file in frame.loc[classes.test(plain.__contains__) & is_shown, "file"].unique():
        job.problems.ask(file, "classes numbered to hide names", question)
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
    return (
        "" if is_capitalised and not any(is_word) and not job.words.subjects.search(name) else None
    )
