"""Joins all tables into one frame, with one spelling for each name, and keeps what is wanted."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import combinations

import numpy as np
import pandas as pd

from classlens.configs.faults import Fault
from classlens.tasks.exports.apply import EXAM_FIELDS, FIELDS, Batch
from classlens.tasks.exports.cells import (
    CellValue,
    CodedCells,
    Mask,
    cells_of,
    first_rows,
    number_groups,
)
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.problems import listed
from classlens.tasks.exports.year_groups import plain_year, with_years, year_of

#: What makes no other class: `7 A`, `7-A`, `07A` and `7A.` are 7A, but `1 1` is not 11.
_PADDING = re.compile(r"(?<=[^\W\d])[ ./-]+(?=\w)|[ ./-]+(?=[^\W\d])|\b\.$|^0(?=\d\D)| \B|\B ")
#: Shorter ids may be roll numbers, which every year group has.
_SHORTEST_OWN_ID = 4
_FIRST_YEAR = re.compile(r"y\D*0?1", re.IGNORECASE)


def combine(batches: list[Batch], job: ReadingJob) -> pd.DataFrame:
    """One row per entry, as categories of text, with the `file`, `where` and `row` it came from."""
    batches = _with_named_years(batches, job)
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
    classes = _one_spelling(classes, lambda pair: (pair[0], _PADDING.sub("", pair[1].casefold())))
    fields["class"], fields["year"] = with_years(
        classes.map(lambda pair: pair[1]),
        fields["year"],
        fields["term"].pair(fields["school"]),
        {name for batch in batches for name in batch.sets},
    )
    frame = pd.DataFrame({name: cells.categorical() for name, cells in fields.items()})
    return frame.assign(row=np.concatenate([batch.rows for batch in batches]), table=table)


def without_blank_labels(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """A few are students between classes. Many mean that the column is not what it seems."""
    labels = [name for name in ("class", "term", "subject") if "" in frame[name].cat.categories]
    if not labels:
        return frame
    is_blank = frame[labels].eq("").any(axis=1)
    shares = is_blank.groupby(frame["where"], observed=True).mean()
    for where, share in shares[shares > 0.25].items():
        first = frame[is_blank & (frame["where"] == where)].iloc[0]
        label = next(label for label in labels if not first[label])
        fix = f"Fill it in, or name another column with `columns: {{{label}: HEADER}}`."
        problem = f"{share:.0%} of the rows have no {label}"
        job.problems.refuse(first["file"], Fault(f"{where}, row {first['row']}", problem, fix))
    for label in labels:
        frame = leave_out(frame, (frame[label] == "").to_numpy(), f"no_{label}", "row", job)
    return frame


def in_wanted_subjects(frame: pd.DataFrame, job: ReadingJob) -> pd.DataFrame:
    """In the config's spelling, or else the earliest term's, so that a new term renames nothing."""
    own = [*job.settings.subjects, *job.settings.vocabulary.subjects]
    spelled = {job.subject_key(name): name for name in reversed(own)}
    subjects = cells_of(frame, "subject").map(
        lambda name: spelled.setdefault(job.subject_key(name), name)
    )
    listed_first = dict.fromkeys([*job.settings.subjects, *subjects.values])
    frame = frame.assign(subject=subjects.categorical().set_categories(list(listed_first)))
    return leave_out(frame, ~subjects.test(job.is_wanted), "unlisted_subjects", "subject", job)


def keep(frame: pd.DataFrame, rows: Mask) -> pd.DataFrame:
    return frame if rows.all() else frame[rows].reset_index(drop=True)


def leave_out(
    frame: pd.DataFrame, rows: Mask, code: str, column: str, job: ReadingJob
) -> pd.DataFrame:
    note_by_file(frame, rows, code, column, job)
    return keep(frame, ~rows)


def note_by_file(frame: pd.DataFrame, rows: Mask, code: str, column: str, job: ReadingJob) -> None:
    """Lists those rows' values in that column as the note's `names`, for each file and school."""
    if not rows.any():
        return
    own = keep(frame[["file", "school", column]], rows)
    own = own.iloc[first_rows(number_groups(own["file"], own["school"], own[column]))]
    for (file, school), names in own.astype(object).groupby(["file", "school"], sort=False)[column]:
        job.problems.note(str(file), code, str(school), names=listed(names))


def ask_by_file(frame: pd.DataFrame, rows: Mask, code: str, job: ReadingJob, **values: str) -> None:
    for file in frame.loc[rows, "file"].unique():
        job.problems.ask(file, code, **values)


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


def _with_named_years(batches: list[Batch], job: ReadingJob) -> list[Batch]:
    """`Year 2` in a file's name belongs to the term, if the students move up, or to the classes."""
    named = [batch for batch in batches if batch.year_group]
    years_by_term = defaultdict(set)
    for batch in named:
        years_by_term[batch["term"][0]].add(plain_year(batch.year_group))
    if len(set().union(*years_by_term.values())) < 2:
        return batches
    terms = {job.terms.parse(term) for batch in named for term in batch["term"].values}
    is_of_terms = all(term.unit and not term.year_text for term in terms) and _share_students(named)
    if not is_of_terms and all(len(years) == 1 for years in years_by_term.values()):
        return batches

    def with_own_year(batch: Batch) -> Batch:
        year = batch.year_group
        if is_of_terms:
            terms = batch["term"].map(lambda term: term and f"{year} {term}")
            return batch.with_field("term", terms)
        years = batch["class"].map(lambda name: year_of(name) or year)
        return batch.with_field("year", batch["year"].or_else(years))

    return [with_own_year(batch) if batch.year_group else batch for batch in batches]


def _share_students(batches: list[Batch]) -> bool:
    counts_from_one = any(_FIRST_YEAR.fullmatch(batch.year_group) for batch in batches)
    students: dict[str, set[object]] = defaultdict(set)
    for batch in batches:
        seats = batch["school"].pair(batch["student_id"]).pair(batch["class"].pair(batch["name"]))
        students[plain_year(batch.year_group)].update(
            (school, own_id) if len(own_id) >= _SHORTEST_OWN_ID else (school, own_id, seat)
            for (school, own_id), seat in seats.values
            if counts_from_one or len(own_id) >= _SHORTEST_OWN_ID
        )
    return any(
        2 * len(one & other) > min(len(one), len(other))
        for one, other in combinations(students.values(), 2)
    )
