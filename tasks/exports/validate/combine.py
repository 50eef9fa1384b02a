"""Joins all tables into one frame, with one spelling for each name, and keeps what is wanted."""

import re
from collections.abc import Callable, Hashable

import numpy as np
import pandas as pd

from classlens.configs.faults import Fault
from classlens.tasks.exports.batch import EXAM_FIELDS, FIELDS, Batch
from classlens.tasks.exports.cells import CellValue, CodedCells, Mask
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.validate.timeline import (
    in_time_order,
    rests_on_first_month,
    unordered_pairs,
    wanted_terms,
)
from classlens.tasks.exports.year_groups import with_years

#: Any but one between two digits: `7 A` is 7A, but `1 1` is not 11.
_SPACE = re.compile(r"(?<!\d) | (?!\d)")


def combine(batches: list[Batch], job: ReadingJob) -> pd.DataFrame:
    """One row per entry, as categories of text, with the `file`, `where` and `row` it came from."""
    attributes = [name for name in job.attributes if any(name in batch.fields for batch in batches)]
    attributes += EXAM_FIELDS if job.settings.columns.exam else ()
    fields = {
        name: CodedCells.join([batch[name] for batch in batches]) for name in (*FIELDS, *attributes)
    }
    table = np.repeat(np.arange(len(batches)), [len(batch.rows) for batch in batches])
    sources = CodedCells([batch.source for batch in batches], table)
    fields["file"] = sources.map(lambda source: source.file)
    fields["where"] = sources.map(lambda source: source.where)
    fields["sheet"] = sources.map(lambda source: source.sheet)

    fields["term"] = _name_only_term(_one_spelling(fields["term"], job.terms.identity), job)
    fields["school"] = _one_spelling(fields["school"], str.casefold)
    classes = fields["school"].pair(fields["class"])
    classes = _one_spelling(classes, lambda pair: (pair[0], _SPACE.sub("", pair[1].casefold())))
    fields["class"], fields["year"] = with_years(
        classes.map(lambda pair: pair[1]),
        fields["year"],
        fields["term"].pair(fields["school"]),
        {name for batch in batches for name in batch.sets},
    )
    frame = pd.DataFrame({name: cells.categorical() for name, cells in fields.items()})
    return frame.assign(row=np.concatenate([batch.rows for batch in batches]), table=table)


def keep_wanted(frame: pd.DataFrame, starts: dict[str, str], job: ReadingJob) -> pd.DataFrame:
    """The rows that have a place in the wanted terms and subjects, in time order."""
    frame = _without_blank_labels(frame, job)
    frame = _in_wanted_terms(frame, starts, job)
    frame = _name_subjects(frame, job)
    is_wanted = CodedCells.from_series(frame["subject"]).test(job.is_wanted)
    note_by_file(frame[~is_wanted], "subject", "unlisted_subjects", job)
    return keep(frame, is_wanted)


def keep(frame: pd.DataFrame, rows: Mask) -> pd.DataFrame:
    return frame if rows.all() else frame[rows].reset_index(drop=True)


def note_by_file(rows: pd.DataFrame, column: str, code: str, job: ReadingJob) -> None:
    """Lists the rows' values in that column as the note's `names`, for each file and school."""
    if rows.empty:
        return
    for (file, school), names in rows.groupby(["file", "school"], observed=True)[column]:
        job.problems.note(str(file), code, str(school), names=listed(names.unique()))


def _one_spelling(
    cells: CodedCells[CellValue], key: Callable[[CellValue], Hashable]
) -> CodedCells[CellValue]:
    first: dict[Hashable, CellValue] = {}
    return cells.map(lambda name: first.setdefault(key(name), name))


def _name_only_term(terms: CodedCells[str], job: ReadingJob) -> CodedCells[str]:
    """Files that name no term take the one that the config names."""
    if len(terms.values) == len(job.settings.terms) == 1 and not job.terms.parse(terms[0]).unit:
        return CodedCells.repeat(job.settings.terms[0], len(terms))
    return terms


def _name_subjects(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """The config's spelling, or else the earliest term's, so that a new term renames nothing."""
    own = [*job.settings.subjects, *job.settings.vocabulary.subjects]
    spelled = {job.subject_key(name): name for name in reversed(own)}
    subjects = CodedCells.from_series(frame["subject"])
    subjects = subjects.map(lambda name: spelled.setdefault(job.subject_key(name), name))
    listed_first = dict.fromkeys([*job.settings.subjects, *subjects.values])
    return frame.assign(subject=subjects.categorical().set_categories(list(listed_first)))


def _without_blank_labels(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    is_placed = np.ones(len(frame), dtype=np.bool_)
    for label in ("class", "term", "subject"):
        if "" in frame[label].cat.categories:
            is_blank = (frame[label] == "").to_numpy() & is_placed
            note_by_file(frame[is_blank], "row", f"no_{label}", job)
            is_placed &= ~is_blank
    if not is_placed.all():
        _refuse_many_blanks(frame, is_placed, job)
    return keep(frame, is_placed)


def _refuse_many_blanks(frame: pd.DataFrame, is_placed: Mask, job: ReadingJob) -> None:
    """A few are students between classes. Many mean that the column is not what it seems."""
    shares = pd.Series(~is_placed).groupby(frame["where"], observed=True).mean()
    for where, share in shares[shares > 0.25].items():
        first = frame[~is_placed & (frame["where"] == where)].iloc[0]
        label = next(label for label in ("class", "term", "subject") if not first[label])
        fix = f"Fill it in, or name another column with `columns: {{{label}: HEADER}}`."
        problem = f"{share:.0%} of the rows have no {label}"
        job.problems.refuse(first["file"], Fault(f"{where}, row {first['row']}", problem, fix))


def _in_wanted_terms(frame: pd.DataFrame, starts: dict[str, str], job: ReadingJob) -> pd.DataFrame:
    """Schools that are compared apart may each keep their own calendar."""
    schools = CodedCells.from_series(frame["school"])
    if "school" not in job.settings.compare_within:
        schools = CodedCells.repeat("", len(frame))
    seats = schools.pair(CodedCells.from_series(frame["term"]))
    found: dict[str, list[str]] = {}
    for school, term in seats.values:
        found.setdefault(school, []).append(term)
    wanted = {school: wanted_terms(terms, job) for school, terms in found.items()}
    for school, terms in wanted.items():
        ordered = in_time_order(terms, starts, job)
        for pair in unordered_pairs(ordered, starts, job):
            _refuse_order(frame[schools.test(school.__eq__)], pair, job)
        if rests_on_first_month(ordered, starts, job):
            question = (
                f"Does the school year start in August? The terms are read in the order "
                f"{listed(ordered)}. If it does not, add its first month, as in "
                "`school_year_starts: 1`."
            )
            for file in frame.loc[schools.test(school.__eq__), "file"].unique():
                job.problems.ask(file, "school year starts in August", question)
    is_wanted = seats.test(lambda seat: seat[1] in wanted[seat[0]])
    if job.settings.terms and not is_wanted.any():
        fix = f"List terms that they have: {listed(term for _, term in seats.values)}."
        job.problems.refuse(None, Fault("terms", "the exports have none of these terms", fix))
    code = "unlisted_terms" if job.settings.terms else "overlapping_terms"
    note_by_file(frame[~is_wanted], "term", code, job)
    frame = keep(frame, is_wanted)
    order = in_time_order(
        list(dict.fromkeys(term for own in wanted.values() for term in own)), starts, job
    )
    frame = frame.assign(term=frame["term"].cat.set_categories(order, ordered=True))
    if frame["term"].is_monotonic_increasing:
        return frame
    return frame.sort_values("term", kind="stable", ignore_index=True)


def _refuse_order(rows: pd.DataFrame, pair: tuple[str, str], job: ReadingJob) -> None:
    file = rows.loc[rows["term"] == pair[0], "file"].iloc[0]
    fault = Fault(
        file,
        f"nothing tells whether term {pair[0]} comes before or after term {pair[1]}",
        "Put the term's number and the school year in each file's name, or list the terms in "
        "order under `terms`. If these are not terms, say what they are with `file_names`. Take "
        "out a file or sheet that only repeats or averages the others.",
    )
    job.problems.refuse(file, fault)
