"""Takes apart the names of a file, its folders and its sheets."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from classlens.configs.reading import PATTERN_FIELD
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.exports.term_names import MASK, TermName, masked, with_year
from classlens.tasks.spelling import fold, squeeze

_EDGES = f" {MASK}-–_.,"
#: What a browser adds to the name of a second download.
_COPY_NUMBER = re.compile(r" ?\(\d{1,2}\)$")
_TERSE_SEMESTER = re.compile(r"[sh] ?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class NameParts:
    """One name, such as `so_diem_lop_10a1_mon_toan_HK1`, taken apart."""

    text: str = ""
    term: TermName = field(default_factory=TermName)
    class_name: str = ""
    #: As in `Khối 10`, `grade1` or `Y2`.
    year_group: str = ""
    #: What remains without those and without filler: a subject, a school or an unknown term.
    rest: str = ""


@once_per_job
def read_path(path: PurePosixPath, job: ReadingJob) -> list[NameParts]:
    """The file's name, then its folders from the inside out."""
    *names, root = (read_name(text, job) for text in (path.stem, *reversed(path.parts[:-1])))
    # Beside `HK1` or `Term 1`, the likes of `S2` are a school or a course.
    terse = [name for name in names if _TERSE_SEMESTER.fullmatch(name.term.part_text)]
    if any(name.term.unit in ("semester", "term") for name in names if name not in terse):
        names = [_without_term(name.text, job) if name in terse else name for name in names]
    # The exports folder may be called anything, so it counts only if it is a term and no more.
    is_term = not root.rest and (root.term.unit or root.term.year_text)
    return [*names, NameParts(term=root.term)] if is_term else names


def path_term(path: PurePosixPath, job: ReadingJob) -> TermName:
    return _filed_under(tuple(name.term for name in read_path(path, job)), job)


@once_per_job
def _filed_under(terms: tuple[TermName, ...], job: ReadingJob) -> TermName:
    part = next((term for term in terms if term.part_text), TermName())
    return job.terms.find(with_year(part, *terms))


@once_per_job
def read_name(text: str, job: ReadingJob) -> NameParts:
    text = _COPY_NUMBER.sub("", text)
    found = job.terms.find(text)
    parts = _take_apart(text, found, job)
    if not found.part_text or found.is_numbered or found.year_text or not parts.rest:
        return parts
    # Among other words, a season or a stage may be part of a name: Spring Hill, Pre-Algebra.
    whole = _without_term(text, job)
    is_term = job.words.subjects.search(parts.rest) and not job.is_subject(whole.rest)
    return parts if is_term else whole


def match_patterns(patterns: tuple[str, ...], path: PurePosixPath) -> dict[str, str]:
    """The fields of the first pattern, such as `<class> - <subject>`, that the path ends with."""
    if not patterns:
        return {}
    stem = _COPY_NUMBER.sub("", str(path.parent / path.stem))
    for pattern in patterns:
        expression = "".join(
            f"(?P<{piece}>[^/]+?)" if index % 2 else re.escape(piece).replace(r"\*", "[^/]*")
            for index, piece in enumerate(PATTERN_FIELD.split(pattern))
        )
        for text in (stem, str(path)):
            if match := re.search(f"(?:^|/){expression}$", text, re.IGNORECASE):
                return {name: value.strip() for name, value in match.groupdict().items()}
    return {}


def _without_term(text: str, job: ReadingJob) -> NameParts:
    return _take_apart(text, TermName(rest=text), job)


def _take_apart(text: str, term: TermName, job: ReadingJob) -> NameParts:
    rest, class_name, year_group = term.rest, "", ""
    if match := job.words.names["class"].search(rest):
        class_name, rest = text[slice(*match.span())], masked(rest, match.span())
    # Alone, `Y1` has been taken for a whole year's result.
    if match := job.words.names["year_group"].search(text if term.is_whole_year else rest):
        year_group, rest = text[slice(*match.span())], masked(rest, match.span())
    pieces = (_without_filler(piece, job) for piece in rest.split(MASK))
    return NameParts(text, term, class_name, year_group, " ".join(filter(squeeze, pieces)))


def _without_filler(text: str, job: ReadingJob) -> str:
    """Trims the ends only, so that a name keeps its inner words."""
    filler, endings = job.words.names["filler"].anywhere, job.words.names["endings"].anywhere
    text = text.strip(_EDGES)
    plain = fold(text)
    if (first := filler.match(plain)) and not plain[first.end() :].strip().isdecimal():
        return _without_filler(text[first.end() :], job)
    for match in (*filler.finditer(plain), *endings.finditer(plain)):
        if match.end() == len(plain):
            return _without_filler(text[: match.start()], job)
    return text
